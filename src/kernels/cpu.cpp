#include "cpu.h"

#include <algorithm>
#include <array>

#include "../runtime/failure.h"

namespace princax {
namespace {

constexpr std::array<const char*, 3> kNames = {"portable", "avx2", "avx512"};

CpuPath fastest_path() noexcept {
#ifdef PRINCAX_WIDE_VECTORS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool has_avx512 = __builtin_cpu_supports("avx512f") &&
                            __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl");
    return has_avx512 ? CpuPath::kAvx512 : CpuPath::kAvx2;
  }
#endif
  return CpuPath::kPortable;
}

CpuPath current_path = fastest_path();

}  // namespace

CpuPath cpu_path() { return current_path; }

std::vector<std::string> cpu_path_names() {
  return {kNames.rend() - static_cast<int>(fastest_path()) - 1, kNames.rend()};
}

void choose_cpu_path(const std::string& name) {
  const auto position = std::find(kNames.begin(), kNames.end(), name) - kNames.begin();
  if (position > static_cast<int>(fastest_path())) {
    throw princax_error("This CPU has no path \"" + name + "\".");
  }
  current_path = static_cast<CpuPath>(position);
}

}  // namespace princax
