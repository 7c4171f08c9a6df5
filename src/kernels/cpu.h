// One source for every CPU. A kernel is a struct with a function template `run<Width>`, written
// with vectors of Width doubles. on_cpu() inlines it into a function compiled for the instructions
// that this CPU has, so no compiler flag is needed.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

// Some versions of Apple's clang fuse a multiplication and an addition only when told to.
#ifdef __clang__
#pragma STDC FP_CONTRACT ON
#endif

#define PRINCAX_INLINE inline __attribute__((always_inline))
#define PRINCAX_UNROLL _Pragma("GCC unroll 16")
#define PRINCAX_AVX2 __attribute__((target("avx2,fma")))
#define PRINCAX_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx2,fma")))

// gcc on Windows spills wide registers with aligned moves to a stack that it does not align (gcc
// bug 54412). These assembler macros spell each aligned move as the unaligned one, which is as
// fast. Link-time optimisation parts functions from their file, so the kernels repeat them.
#if defined(__x86_64__) && defined(_WIN32) && !defined(__clang__)
#define PRINCAX_RESPELL(from, to) ".macro " from " operands:vararg\n" to " \\operands\n.endm\n"
// clang-format off
#define PRINCAX_UNALIGN_MOVES                                 \
  __asm__(".ifndef .Lunaligned\n.set .Lunaligned, 1\n"        \
          PRINCAX_RESPELL("vmovapd", "vmovupd")               \
          PRINCAX_RESPELL("vmovaps", "vmovups")               \
          PRINCAX_RESPELL("vmovdqa", "vmovdqu")               \
          PRINCAX_RESPELL("vmovdqa32", "vmovdqu32")           \
          PRINCAX_RESPELL("vmovdqa64", "vmovdqu64") ".endif");
// clang-format on
#else
#define PRINCAX_UNALIGN_MOVES
#endif

PRINCAX_UNALIGN_MOVES

namespace princax {

// A set of instructions that the kernels are compiled for.
struct Target {
  const char* name;
  std::size_t width;      // doubles in a vector
  std::size_t tile_cols;  // by three vectors, a tile of 8 fills 32 registers and one of 4 fills 16
  double slowdown;        // of arithmetic, beside AVX-512
  double short_cost;      // of a product of 16-bit integers, beside one of doubles
};

// Slowest first. Arm's costs are estimates for a core with four vector units.
#if defined(__x86_64__)
constexpr std::array<Target, 3> kTargets{
    {{"portable", 2, 4, 5, 0.25}, {"avx2", 4, 4, 2, 0.32}, {"avx512", 8, 8, 1, 0.29}}};
#elif defined(__aarch64__)
constexpr std::array<Target, 1> kTargets{{{"portable", 2, 8, 2.5, 0.8}}};
#else
constexpr std::array<Target, 1> kTargets{{{"portable", 2, 4, 5, 1}}};
#endif

template <std::size_t Width>
constexpr std::size_t kTileCols = kTargets[Width / 4].tile_cols;

// The target in use: the fastest that this CPU runs, unless choose_cpu_path() named another.
const Target& cpu_target();

inline std::size_t vector_width() { return cpu_target().width; }
// Whether the target is AVX-512, on a CPU with its VNNI extension.
bool has_fused_pairs();
// Cores with AVX-512 mostly have a second cache of 1 MB or more, and many reads in flight.
inline bool is_large_core() { return vector_width() == 8; }
inline double cpu_slowdown() { return cpu_target().slowdown; }

// The names of the targets that this CPU can run, fastest first.
std::vector<std::string> cpu_path_names();
void choose_cpu_path(const std::string& name);

#ifdef __x86_64__
template <class Kernel, class... Arguments>
PRINCAX_AVX512 void on_avx512(Arguments&... arguments) {
  PRINCAX_UNALIGN_MOVES
  Kernel::template run<8>(arguments...);
}

template <class Kernel, class... Arguments>
PRINCAX_AVX2 void on_avx2(Arguments&... arguments) {
  PRINCAX_UNALIGN_MOVES
  Kernel::template run<4>(arguments...);
}
#endif

template <class Kernel, class... Arguments>
void on_cpu(Arguments&&... arguments) {
#ifdef __x86_64__
  const std::size_t width = vector_width();
  if (width == 8) return on_avx512<Kernel>(arguments...);
  if (width == 4) return on_avx2<Kernel>(arguments...);
#endif
  Kernel::template run<2>(arguments...);
}

}  // namespace princax
