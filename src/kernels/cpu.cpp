#include "cpu.h"

#include "../runtime/failure.h"

namespace princax {
namespace {

// How many of kTargets this CPU runs.
std::size_t usable_targets() noexcept {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return has_avx512 ? 3 : 2;
  }
#endif
  return 1;
}

const Target* current_target = &kTargets[usable_targets() - 1];

}  // namespace

const Target& cpu_target() { return *current_target; }

bool has_fused_pairs() {
#ifdef __x86_64__
  return vector_width() == 8 && __builtin_cpu_supports("avx512vnni");
#else
  return false;
#endif
}

std::vector<std::string> cpu_path_names() {
  std::vector<std::string> names;
  for (std::size_t i = usable_targets(); i > 0; --i) names.emplace_back(kTargets[i - 1].name);
  return names;
}

void choose_cpu_path(const std::string& name) {
  for (std::size_t i = 0; i < usable_targets(); ++i) {
    if (name != kTargets[i].name) continue;
    current_target = &kTargets[i];
    return;
  }
  throw princax_error("This CPU has no path \"" + name + "\".");
}

}  // namespace princax
