#pragma once

#include <memory>
#include <new>
#include <string>

#include "range.h"

namespace princax {

// The bytes that the machine, its control groups and the process's own limits allow.
double memory_limit();

bool fits_in_memory(double bytes);

// Refuses a request that does not fit, with a remedy for the user.
void require_memory(double bytes, const std::string& remedy);

// Fresh memory is several times quicker to touch in large pages, where the system has them.
void prefer_large_pages(void* memory, size_t bytes);

// The same for memory that is about to be written, which it then touches on all threads. Threads
// that met on a fresh page in the midst of their work would each wait for the system to clear it.
void claim_pages(double* cells, size_t count);

// Uninitialised doubles that begin on a cache line.
class Buffer {
 public:
  explicit Buffer(size_t count) : storage_(new double[count + kLine]) {
    void* start = storage_.get();
    size_t space = (count + kLine) * sizeof(double);
    aligned_ = static_cast<double*>(
        std::align(kLine * sizeof(double), count * sizeof(double), start, space));
    claim_pages(aligned_, count);
  }
  double* data() const { return aligned_; }

 private:
  static constexpr size_t kLine = 8;
  std::unique_ptr<double[]> storage_;
  double* aligned_;
};

}  // namespace princax
