// Times the kernels without R, so that builds for different systems can be compared. bench/windows
// runs it. Each line is a CPU path, a kernel, and its GFLOP/s on two threads.
#include <chrono>
#include <cstdio>
#include <random>

#include "../src/data/dense.h"
#include "../src/runtime/team.h"
#include "../src/runtime/threads.h"

namespace {

using namespace princax;

void report(const char* kernel, double operations, const std::function<void()>& run) {
  std::chrono::duration<double> least(HUGE_VAL);
  for (int round = 0; round < 15; ++round) {
    const auto start = std::chrono::steady_clock::now();
    run();
    least =
        std::min<std::chrono::duration<double>>(least, std::chrono::steady_clock::now() - start);
  }
  std::printf("%s %s %.1f\n", cpu_target().name, kernel, operations / least.count() / 1e9);
}

}  // namespace

int main() {
  constexpr size_t kRows = 20000;
  constexpr size_t kCols = 500;
  set_thread_count(2);
  const Team team;
  std::mt19937 generator(1);
  std::normal_distribution<double> normal;
  std::vector<double> cells(kRows * kCols);
  for (double& cell : cells) cell = normal(generator);
  const ConstView a{cells.data(), kRows, kCols, kRows};
  const DenseData data(a);
  const Scratch square(kCols, kCols);
  const Scratch scores(kRows, 200);
  const auto vectors = [&](size_t count) { return a.block({0, kCols}, {0, count}); };
  constexpr double kCells = kRows * kCols;
  for (const std::string& path : cpu_path_names()) {
    choose_cpu_path(path);
    report("doubles", kCells * kCols, [&] { data.cross(square.view); });
    report("floats", kCells * kCols, [&] { data.rough_cross(square.view, Rough::kFloats); });
    report("shorts", kCells * kCols, [&] { data.rough_cross(square.view, Rough::kShorts); });
    report("scores", 400 * kCells, [&] { multiply(a, vectors(200), scores.view); });
    report("pass", 32 * kCells, [&] {
      data.cross_times(vectors(8), square.view.col_block({0, 8}));
    });
  }
}
