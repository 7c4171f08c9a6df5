#pragma once

#ifdef __ELF__
// Weak, so they are null under any other BLAS.
extern "C" __attribute__((weak)) int openblas_get_num_threads();
extern "C" __attribute__((weak)) void openblas_set_num_threads(int count);
#endif

namespace princax {

// Holds OpenBLAS to one thread while it lives. After even a small call its threads spin for tens of
// milliseconds, on the cores that our own threads need next.
class SerialBlas {
 public:
  SerialBlas() : threads_(exchange_threads(1)) {}
  ~SerialBlas() { exchange_threads(threads_); }
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;

 private:
  static int exchange_threads(int count) {
#ifdef __ELF__
    if (openblas_get_num_threads != nullptr && openblas_set_num_threads != nullptr) {
      const int before = openblas_get_num_threads();
      if (before != count) openblas_set_num_threads(count);
      return before;
    }
#endif
    return count;
  }

  int threads_;
};

}  // namespace princax
