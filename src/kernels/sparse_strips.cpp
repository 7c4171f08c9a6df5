#include "sparse_strips.h"

#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "lanes.h"

namespace princax {
namespace {

// The vectors across a strip. Their sums take half of the registers of AVX2.
constexpr size_t kStripVectors = 8;

struct MultiplyStrip {
  template <size_t Width>
  PRINCAX_INLINE static void run(const SparseRows& block, Range cols, const double* strip,
                                 const std::vector<size_t>& places, View sum) {
    // Equal terms round alike, so their errors add up unless the runs are short.
    constexpr size_t kRun = 512;
    constexpr size_t kCols = kStripVectors * Width;
    const int* rows = block.rows.data();
    const double* values = block.values.data();
    for (size_t col = cols.begin; col < places.size(); ++col) {
      double* to = &sum(cols.begin, places[col]);
      const double* next = &sum(cols.begin, places[std::min(col + 2, places.size() - 1)]);
      for (size_t i = 0; i <= kCols; i += 8) prefetch(Column{next}, i);
      for (size_t entry = block.starts[col]; entry < block.starts[col + 1];) {
        Vector<Width> sums[kStripVectors] = {};
        for (const size_t end = std::min(entry + kRun, block.starts[col + 1]); entry < end;
             ++entry) {
          const double* row = strip + static_cast<size_t>(rows[entry]) * kCols;
          PRINCAX_UNROLL
          for (size_t v = 0; v < kStripVectors; ++v) {
            Vector<Width> cells;
            load(cells, row + v * Width);
            sums[v] += cells * values[entry];
          }
        }
        add<Width>(sums, cols.size(), to);
      }
    }
  }

  template <size_t Width>
  PRINCAX_INLINE static void add(const Vector<Width> (&sums)[kStripVectors], size_t count,
                                 double* to) {
    PRINCAX_UNROLL
    for (size_t v = 0; v < kStripVectors; ++v) {
      Vector<Width> cells = sums[v];
      if ((v + 1) * Width <= count) {
        load(cells, to + v * Width);
        store(cells + sums[v], to + v * Width);
      } else {
        for (size_t i = v * Width; i < count; ++i) to[i] += cells[i - v * Width];
      }
    }
  }
};

}  // namespace

void add_strip_products(const std::vector<SparseRows>& blocks, const std::vector<size_t>& places,
                        size_t threads, View sum) {
  const size_t width = kStripVectors * vector_width();
  parallel_for(divide_up(places.size(), width), threads, [&](size_t index) {
    const Range cols = Range{0, places.size()}.from(index * width, width);
    const Buffer strip(kStripRows * width);
    for (const SparseRows& block : blocks) {
      std::fill_n(strip.data(), kStripRows * width, 0.0);
      for (size_t col = cols.begin; col < cols.end; ++col) {
        for (size_t entry = block.starts[col]; entry < block.starts[col + 1]; ++entry) {
          strip.data()[block.rows[entry] * width + col - cols.begin] = block.values[entry];
        }
      }
      on_cpu<MultiplyStrip>(block, cols, strip.data(), places, sum);
    }
  });
}

}  // namespace princax
