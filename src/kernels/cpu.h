// One source for every CPU. A kernel is a struct with a function template `run<Width>`, written
// with vectors of Width doubles. on_cpu() inlines it into a function compiled for the instructions
// that this CPU has, so no compiler flag is needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// gcc on Windows spills wide registers to a misaligned stack (gcc bug 54412).
#if defined(__x86_64__) && !defined(_WIN32)
#define PRINCAX_WIDE_VECTORS 1
#endif

#define PRINCAX_INLINE inline __attribute__((always_inline))
#define PRINCAX_UNROLL _Pragma("GCC unroll 8")

namespace princax {

enum class CpuPath : std::uint8_t { kPortable, kAvx2, kAvx512 };

CpuPath cpu_path();

// The doubles in one vector of the current path: 2, 4 or 8.
inline std::size_t vector_width() { return std::size_t{2} << static_cast<unsigned>(cpu_path()); }

// About how many times longer arithmetic takes on the current path than with AVX-512.
inline double cpu_slowdown() {
  return cpu_path() == CpuPath::kPortable ? 5 : 8 / static_cast<double>(vector_width());
}

// The names of the paths that this CPU can run, fastest first.
std::vector<std::string> cpu_path_names();
void choose_cpu_path(const std::string& name);

#ifdef PRINCAX_WIDE_VECTORS
template <class Kernel, class... Arguments>
__attribute__((target("avx512f,avx512dq,avx512vl,avx2,fma"))) void on_avx512(
    Arguments&... arguments) {
  Kernel::template run<8>(arguments...);
}

template <class Kernel, class... Arguments>
__attribute__((target("avx2,fma"))) void on_avx2(Arguments&... arguments) {
  Kernel::template run<4>(arguments...);
}
#endif

template <class Kernel, class... Arguments>
void on_cpu(Arguments&&... arguments) {
#ifdef PRINCAX_WIDE_VECTORS
  if (cpu_path() == CpuPath::kAvx512) return on_avx512<Kernel>(arguments...);
  if (cpu_path() == CpuPath::kAvx2) return on_avx2<Kernel>(arguments...);
#endif
  Kernel::template run<2>(arguments...);
}

}  // namespace princax
