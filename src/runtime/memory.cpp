#include "memory.h"

#include <array>
#include <cstdint>
#include <cstdio>
#include <limits>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#include "cgroup.h"
#include "failure.h"
#include "threads.h"

namespace princax {

double memory_limit() {
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  return GlobalMemoryStatusEx(&status) ? static_cast<double>(status.ullTotalPhys)
                                       : std::numeric_limits<double>::infinity();
#else
  double limit =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0) {
    limit = std::min(limit, static_cast<double>(address_space.rlim_cur));
  }
  // A container past its limit is killed, not told, so ask first.
  return std::min(limit, cgroup_memory_bytes());
#endif
}

namespace {

constexpr size_t kLargePage = size_t{2} << 20U;

std::string gigabytes(double bytes) {
  std::array<char, 48> text{};
  static_cast<void>(std::snprintf(text.data(), text.size(), "%.1f GB", bytes / 1e9));
  return text.data();
}

}  // namespace

bool fits_in_memory(double bytes) {
  constexpr double kTooSmallToAsk = 64e6;
  return bytes < kTooSmallToAsk || bytes < memory_limit();
}

void require_memory(double bytes, const std::string& remedy) {
  if (fits_in_memory(bytes)) return;
  throw princax_error("This needs about " + gigabytes(bytes) + " of memory, and there is " +
                      gigabytes(memory_limit()) + ". " + remedy);
}

void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes >= 2 * kLargePage && std::align(kLargePage, kLargePage, memory, bytes) != nullptr) {
    madvise(memory, bytes / kLargePage * kLargePage, MADV_HUGEPAGE);
  }
#endif
}

// A task is one large page. In a virtual machine some pages take fifty times as long as others.
void claim_pages(double* cells, size_t count) {
  constexpr size_t kLarge = kLargePage / sizeof(double);
  constexpr size_t kSmall = 4096 / sizeof(double);
  if (count < 2 * kLarge) return;
  prefer_large_pages(cells, count * sizeof(double));
  const size_t before = reinterpret_cast<std::uintptr_t>(cells) / sizeof(double) % kLarge;
  const size_t threads = threads_for(30 * static_cast<double>(count));
  parallel_for(divide_up(before + count, kLarge), threads, [&](size_t page) {
    const Range own = Range{0, before + count}.from(page * kLarge, kLarge);
    for (size_t i = std::max(own.begin, before); i < own.end; i += kSmall) cells[i - before] = 0;
  });
}

}  // namespace princax
