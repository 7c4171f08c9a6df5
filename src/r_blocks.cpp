// Blocks that an R function reads: see R/blocks.R.
#include <cstdint>
#include <cstring>
#include <numeric>

#include "data/blocks.h"
#include "r_call.h"
#include "r_objects.h"

namespace princax {
namespace {

// As R's seq(), from 1.
Rcpp::IntegerVector positions(Range range) {
  return Rcpp::seq(static_cast<int>(range.begin + 1), static_cast<int>(range.end));
}

// A block's cells, and the R object whose memory they borrow.
struct HeldBlock {
  Rcpp::RObject object;
  std::unique_ptr<Cells> cells;
};

class RBlockSource final : public BlockSource {
 public:
  RBlockSource(SEXP cells, bool transpose) : fetch_(field(cells, "fetch")), transpose_(transpose) {}

  void fetch(Range rows, Range cols) override {
    size_ = {rows.size(), cols.size()};
    if (transpose_) std::swap(rows, cols);
    fetched_ = fetch_(positions(rows), positions(cols));
  }

  std::shared_ptr<const Cells> open() override {
    const auto block = std::make_shared<HeldBlock>();
    block->object = fetched_;
    fetched_ = R_NilValue;
    block->cells = read_cells(block->object, transpose_);
    if (std::pair{block->cells->rows, block->cells->cols} != size_) {
      throw princax_error("A block of the data has the wrong size.");
    }
    return {block, block->cells.get()};
  }

  void collect() override { Rcpp::Function("gc", R_BaseEnv)(false, false, false); }

 private:
  Rcpp::Function fetch_;
  bool transpose_;
  Rcpp::RObject fetched_;
  std::pair<size_t, size_t> size_;
};

BlockLayout read_layout(SEXP layout, bool transpose) {
  const Rcpp::NumericVector lengths(field(layout, "lengths"));
  const Rcpp::NumericVector costs(field(layout, "costs"));
  const auto cut = [&](int side) { return Cut{static_cast<size_t>(lengths[side]), costs[side]}; };
  return {cut(transpose ? 1 : 0),
          cut(transpose ? 0 : 1),
          (Rcpp::as<int>(field(layout, "side")) == 1) != transpose,
          Rcpp::as<size_t>(field(layout, "held")),
          Rcpp::as<double>(field(layout, "density")),
          Rcpp::as<bool>(field(layout, "cross_fits"))};
}

}  // namespace

std::unique_ptr<Cells> read_blocks(SEXP cells, bool transpose) {
  const Rcpp::NumericVector size(field(cells, "size"));
  SEXP early = field(cells, "early");
  return std::make_unique<BlockCells>(
      static_cast<size_t>(size[transpose ? 1 : 0]), static_cast<size_t>(size[transpose ? 0 : 1]),
      read_layout(field(cells, "layout"), transpose),
      std::make_unique<RBlockSource>(cells, transpose),
      Rf_isNull(early) != FALSE ? nullptr : Rcpp::XPtr<EarlyCross>(early).checked_get());
}

}  // namespace princax

// `standard_of(statistics, weights, columns)` gives the standard of some columns of the data.
// [[Rcpp::export(rng = false)]]
SEXP cpp_new_early_cross(const Rcpp::Function& standard_of) {
  const Rcpp::XPtr<princax::EarlyCross> early(new princax::EarlyCross);
  early->standard_of = [standard_of, kept = Rcpp::RObject()](
                           const std::vector<princax::ColumnStatistics>& columns,
                           const princax::Counted& counted, size_t rows,
                           princax::Range cols) mutable {
    const Rcpp::NumericVector weights(counted.weights,
                                      counted.weights + (counted.weights == nullptr ? 0 : rows));
    kept = standard_of(princax::list_statistics(columns, counted, rows), weights,
                       princax::positions(cols));
    return princax::read_standard(kept, cols.size());
  };
  return early;
}

// A number that changes with any byte of these vectors.
// [[Rcpp::export(rng = false)]]
double cpp_checksum(const Rcpp::List& vectors) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  std::array<std::uint64_t, 4> hashes{};
  const auto mix = [](std::uint64_t hash, std::uint64_t word) {
    return ((hash << 29U | hash >> 35U) ^ word) * kOdd + 1;
  };
  for (SEXP vector : vectors) {
    const size_t width = TYPEOF(vector) == RAWSXP ? 1 : sizeof(int);
    const size_t size = princax::length_of(vector) * (TYPEOF(vector) == REALSXP ? 8 : width);
    const auto* bytes = static_cast<const std::uint8_t*>(DATAPTR_RO(vector));
    std::array<std::uint64_t, 4> words{};
    size_t done = 0;
    for (; done + sizeof words <= size; done += sizeof words) {
      std::memcpy(words.data(), bytes + done, sizeof words);
      hashes = {mix(hashes[0], words[0]), mix(hashes[1], words[1]), mix(hashes[2], words[2]),
                mix(hashes[3], words[3])};
    }
    for (; done < size; ++done) hashes[0] = mix(hashes[0], bytes[done]);
  }
  return static_cast<double>(std::accumulate(hashes.begin(), hashes.end(), kOdd, mix) >> 11U);
}

// [[Rcpp::export(rng = false)]]
double cpp_memory_limit() { return princax::memory_limit(); }
