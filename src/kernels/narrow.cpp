// The Krylov solver multiplies the data by eight vectors. That uses each cell so few times that
// packing it costs as much as the product, so here it goes straight into registers.
#include "share.h"
#include "tile.h"

namespace princax {
namespace {

constexpr size_t kCols = 8;
// How many stored columns are read side by side, and how many rows ahead they are fetched.
constexpr size_t kStreams = 32;
constexpr size_t kLead = 128;

// Walks down a few stored columns, fetching further down or, at the end, the top of the next few.
template <size_t Most>
class Streams {
 public:
  PRINCAX_INLINE Streams(const Operand& whole, Range cols)
      : rows_(whole.stored_rows()), row_terms_(whole.row_terms()) {
    const size_t last = whole.stored_cols().end - 1;
    for (size_t k = 0; k < cols.size(); ++k) {
      now_[k] = whole.stored_column(cols.begin + k);
      next_[k] = whole.stored_column(std::min(cols.end + k, last));
    }
  }

  PRINCAX_INLINE void move_to(size_t row) {
    const size_t ahead = row + std::min(kLead, rows_.size());
    const bool wraps = ahead >= rows_.size();
    row_ = rows_.begin + row;
    fetched_ = wraps ? next_ : now_;
    fetched_row_ = rows_.begin + ahead - (wraps ? rows_.size() : 0);
  }

  template <size_t Width>
  PRINCAX_INLINE void read_into(Vector<Width>& vector, size_t k, size_t offset) const {
    prefetch(fetched_[k], fetched_row_ + offset);
    read<Width>(vector, now_[k], row_terms_, row_ + offset);
  }

 private:
  Range rows_;
  RowTerms row_terms_;
  Column now_[Most];
  Column next_[Most];
  const Column* fetched_ = nullptr;
  size_t row_ = 0;
  size_t fetched_row_ = 0;
};

// out = left[, terms] * right', where the rows of left lie along its stored columns.
struct MultiplyStraight {
  template <size_t Width>
  PRINCAX_INLINE static void run(const Operand& left, Range terms, Packed right, View out,
                                 Write write) {
    Streams<kStreams> streams(left, left.stored_cols().within(terms));
    size_t row = 0;
    for (; row + 3 * Width <= out.rows; row += 3 * Width) {
      tile<Width, 3>(streams, row, terms.size(), right, out, write);
    }
    for (; row < out.rows; row += Width)
      tile<Width, 1>(streams, row, terms.size(), right, out, write);
  }

  template <size_t Width, size_t Vectors>
  PRINCAX_INLINE static void tile(Streams<kStreams>& streams, size_t row, size_t depth,
                                  Packed right, View out, Write write) {
    Tile<Width, Vectors, kCols> sums;
    streams.move_to(row);
    for (size_t k = 0; k < depth; ++k) {
      Vector<Width> column[Vectors];
      PRINCAX_UNROLL
      for (size_t v = 0; v < Vectors; ++v) streams.read_into<Width>(column[v], k, v * Width);
      sums.add(column, right, k);
    }
    sums.write_to(out.row_block({row, row + Vectors * Width}), write);
  }
};

// out = left * right', where the rows of left are its stored columns.
struct MultiplyTransposed {
  template <size_t Width>
  PRINCAX_INLINE static void run(const Operand& left, Packed right, View out, Write write) {
    const size_t depth = left.cols();
    for (size_t first = 0; first < out.rows; first += Width) {
      const Range rows{first, first + Width};
      Streams<Width> streams(left, left.stored_cols().within(rows));
      Tile<Width, 1, kCols> sums;
      for (size_t term = 0; term < depth; term += Width) {
        streams.move_to(term);
        Vector<Width> square[Width];
        PRINCAX_UNROLL
        for (size_t k = 0; k < Width; ++k) streams.template read_into<Width>(square[k], k, 0);
        transpose<Width>(square);
        PRINCAX_UNROLL
        for (size_t k = 0; k < Width; ++k) sums.add(&square[k], right, term + k);
      }
      sums.write_to(out.row_block(rows), write);
    }
  }
};

Range whole_vectors(Range range) {
  return {range.begin, range.end - range.size() % vector_width()};
}

}  // namespace

// The narrower CPUs have too few registers for eight columns, and gain nothing.
bool is_narrow(const Share& share) {
  return tile_cols(vector_width()) == kCols && share.cols.size() == kCols && !share.symmetric &&
         share.row_squares == nullptr && share.rows.size() >= kCols && share.depth.size() >= kCols;
}

void multiply_narrow(const Share& share) {
  const bool is_transposed = share.left.is_transposed();
  const Range rows = whole_vectors(share.rows);
  const Range depth = is_transposed ? whole_vectors(share.depth) : share.depth;
  const size_t step = is_transposed ? 512 : kStreams;
  const PackedBuffer right(kCols, step);
  const View out = share.out.block(rows, share.cols);
  for (size_t p = depth.begin; p < depth.end; p += step) {
    const Range terms = depth.from(p, step);
    on_cpu<Pack>(share.right.block(share.cols, terms), right.at(0, 0), Ahead{step, 0});
    if (is_transposed) {
      on_cpu<MultiplyTransposed>(share.left.block(rows, terms), right.at(0, 0), out,
                                 share.write_from(p));
    } else {
      on_cpu<MultiplyStraight>(share.left.block(rows, {0, share.left.cols()}), terms,
                               right.at(0, 0), out, share.write_from(p));
    }
  }

  // What does not fill a vector takes the general way.
  Share rest = share;
  rest.rows = {rows.end, share.rows.end};
  if (rest.rows.size() > 0) multiply_blocked(rest);
  rest.rows = rows;
  rest.depth = {depth.end, share.depth.end};
  rest.write = share.write_from(depth.end);
  if (rest.depth.size() > 0) multiply_blocked(rest);
}

}  // namespace princax
