// Centring would fill a sparse matrix S, so it is applied after each product instead:
//   A = R (S F - 1 o') + H
// R and F are the diagonal row and column factors and o holds the scaled centres. H holds the few
// columns for which that subtraction would cancel; they are kept dense and have a zero in F and o.
#include "sparse.h"

#include <array>
#include <limits>

#include "../kernels/product.h"
#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"

namespace princax {
namespace {

// A stored entry times a bundle takes as long as this many operations of the dense kernel, and so
// does each row or column of the bundle.
constexpr double kOperationsPerEntry = 100;
constexpr double kOperationsPerLine = 700;

class SparseStore {
 public:
  SparseStore(const Cells& raw, const std::vector<Column>& columns, const double* spreads,
              const double* weights)
      : cells(without_hidden_gaps(raw, weights)),
        banded(*cells.sparse),
        row_factors(weights),
        factors(raw.cols),
        offsets(raw.cols) {
    for (size_t col = 0; col < raw.cols; ++col) {
      const Column& column = columns[col];
      if (column.unit != 1 || needs_explicit_centring(column.shift, spreads[col])) {
        full_cols.push_back(col);
        full_columns_.push_back(column);
      } else {
        factors[col] = column.factor;
        offsets[col] = -column.standardise(0);
      }
    }
    fill_full_columns();
  }

  double row_factor(size_t row) const { return row_factors == nullptr ? 1 : row_factors[row]; }

  // Which of the full columns lie in `cols`.
  Range full_within(Range cols) const {
    const auto place = [&](size_t col) {
      return static_cast<size_t>(std::lower_bound(full_cols.begin(), full_cols.end(), col) -
                                 full_cols.begin());
    };
    return {place(cols.begin), place(cols.end)};
  }

  Operand full() const { return {full_columns_.data(), cells.rows, full_cols.size(), row_factors}; }

 private:
  // A row of weight zero may hold NaN, which a product would spread. Only then are values copied.
  Cells without_hidden_gaps(Cells raw, const double* weights) {
    Compressed& matrix = *raw.sparse;
    const auto count = static_cast<size_t>(raw.stored_count());
    for (size_t entry = 0; weights != nullptr && entry < count; ++entry) {
      if (std::isfinite(matrix.value(entry))) continue;
      finite_values_.resize(count);
      for (size_t i = 0; i < count; ++i) {
        finite_values_[i] = std::isfinite(matrix.value(i)) ? matrix.value(i) : 0;
      }
      matrix.values = Column{finite_values_.data()};
      break;
    }
    return raw;
  }

  void fill_full_columns() {
    require_memory(8.0 * static_cast<double>(cells.rows) * static_cast<double>(full_cols.size()),
                   "Many sparse columns lie far from their centres; check `center`.");
    full_cells_.resize(cells.rows * full_cols.size());
    for (size_t i = 0; i < full_cols.size(); ++i) {
      double* filled = full_cells_.data() + i * cells.rows;
      cells.for_each_entry({0, cells.rows}, {full_cols[i], full_cols[i] + 1},
                           [&](size_t row, size_t /*col*/, double value) { filled[row] = value; });
      full_columns_[i].cells = filled;
    }
  }

  std::vector<double> finite_values_;
  std::vector<double> full_cells_;
  std::vector<Column> full_columns_;

 public:
  Cells cells;
  Banded banded;
  const double* row_factors;
  std::vector<double> factors;
  std::vector<double> offsets;
  std::vector<size_t> full_cols;
};

// A window on the store, transposed or not.
class SparseData final : public Data {
 public:
  SparseData(std::shared_ptr<const SparseStore> store, Range rows, Range cols, bool transposed)
      : store_(std::move(store)), rows_(rows), cols_(cols), transposed_(transposed) {}

  size_t rows() const override { return (transposed_ ? cols_ : rows_).size(); }
  size_t cols() const override { return (transposed_ ? rows_ : cols_).size(); }

  std::unique_ptr<Data> transposed() const override {
    return std::make_unique<SparseData>(store_, rows_, cols_, !transposed_);
  }

  std::unique_ptr<Data> slice(Range rows) const override {
    return std::make_unique<SparseData>(store_, transposed_ ? rows_ : rows_.within(rows),
                                        transposed_ ? cols_.within(rows) : cols_, transposed_);
  }

  void times(ConstView b, View out, Write write, double* row_squares) const override {
    const size_t bundles = divide_up(b.cols, kBundle);
    const size_t threads = threads_for(effort().bundle_product * static_cast<double>(bundles));
    parallel_for(bundles, threads, [&](size_t bundle) {
      const Range vectors = Range{0, b.cols}.from(bundle * kBundle, kBundle);
      times_bundle(b.col_block(vectors), out.col_block(vectors), write);
      count_operations(effort().bundle_product);
    });
    add_full_columns(b, out, write == Write::kSet ? Write::kAdd : write);
    if (row_squares != nullptr) add_row_squares(row_squares);
  }

  // Eight columns at a time are written out and multiplied by those up to them.
  void cross(View out) const override {
    const std::unique_ptr<Data> turned = transposed();
    const size_t bundles = divide_up(cols(), kBundle);
    parallel_for(bundles, threads_for(effort().cross_product), [&](size_t bundle) {
      const Range strip = Range{0, cols()}.from((bundles - 1 - bundle) * kBundle, kBundle);
      const Buffer buffer(rows() * strip.size());
      const View columns{buffer.data(), rows(), strip.size(), rows()};
      turned->slice(strip)->transposed()->copy_to(columns);
      const Range upper{0, reads_whole_lines() ? cols() : strip.end};
      turned->slice(upper)->times(columns.read_only(), out.block(upper, strip), Write::kSet,
                                  nullptr);
    });
    mirror_upper(out);
  }

  void copy_to(View out) const override {
    const SparseStore& store = *store_;
    const auto cell = [&](size_t row, size_t col) -> double& {
      return transposed_ ? out(col - cols_.begin, row - rows_.begin)
                         : out(row - rows_.begin, col - cols_.begin);
    };
    for (size_t col = cols_.begin; col < cols_.end; ++col) {
      const double empty = -store.offsets[col];
      for (size_t row = rows_.begin; row < rows_.end; ++row) {
        cell(row, col) = empty * store.row_factor(row);
      }
    }
    store.cells.for_each_entry(rows_, cols_, [&](size_t row, size_t col, double value) {
      const double factor = store.row_factor(row);
      if (factor != 0) cell(row, col) = (value * store.factors[col] - store.offsets[col]) * factor;
    });
    const Range full = store.full_within(cols_);
    for (size_t i = full.begin; i < full.end; ++i) {
      const Operand column = store.full().block(rows_, {i, i + 1});
      copy_cells(transposed_ ? column.t() : column,
                 {&cell(rows_.begin, store.full_cols[i]), transposed_ ? 1 : rows_.size(),
                  transposed_ ? rows_.size() : 1, out.stride});
    }
  }

  // Panels across the stored lines are the bands. Each panel costs a pass over the vectors, so
  // panels of whole lines are few.
  size_t panel_rows(size_t /*vectors*/) const override {
    if (!rows_are_lines()) return store_->banded.band_length();
    return divide_up(rows(), 2 * threads_for(effort().bundle_product));
  }

  Effort effort() const override {
    const Cells& cells = store_->cells;
    const double share = static_cast<double>(rows_.size()) / static_cast<double>(cells.rows) *
                         static_cast<double>(cols_.size()) / static_cast<double>(cells.cols);
    const double bundle = kOperationsPerEntry * share * cells.stored_count() +
                          kOperationsPerLine * static_cast<double>(rows() + cols());
    const double bundles = static_cast<double>(divide_up(cols(), kBundle));
    return {bundle, bundle * bundles * (reads_whole_lines() ? 1 : 0.7)};
  }

  // These sums are not blocked as tightly as the dense ones, and the centring cancels a little.
  double rounding() const override {
    return std::numeric_limits<double>::epsilon() * (128 + std::sqrt(static_cast<double>(rows())));
  }

 private:
  bool rows_are_lines() const { return store_->cells.lines_are_rows != transposed_; }

  // Skipping part of each line would cost a search in each.
  bool reads_whole_lines() const { return rows_are_lines(); }

  // The sparse part of A * b, for at most kBundle vectors.
  void times_bundle(ConstView b, View out, Write write) const {
    const SparseStore& store = *store_;
    const Buffer in(cols() * kBundle);
    const Buffer product(rows() * kBundle);
    std::fill_n(product.data(), rows() * kBundle, 0.0);

    // In A * b the centres give (o'b) 1, and in A' * b they give (1'R b) o.
    std::array<double, kBundle> centring{};
    for (size_t first = 0; first < cols(); first += 256) {
      std::array<double, kBundle> sums{};
      for (size_t i = first; i < std::min(cols(), first + 256); ++i) {
        const double factor =
            transposed_ ? store.row_factor(rows_.begin + i) : store.factors[cols_.begin + i];
        const double offset = transposed_ ? factor : store.offsets[cols_.begin + i];
        for (size_t v = 0; v < kBundle; ++v) {
          const double cell = v < b.cols ? b(i, v) : 0;
          in.data()[i * kBundle + v] = cell * factor;
          sums[v] += cell * offset;
        }
      }
      for (size_t v = 0; v < kBundle; ++v) centring[v] += sums[v];
    }

    const bool by_rows = store.cells.lines_are_rows;
    if (rows_are_lines()) {
      store.banded.gather(by_rows ? rows_ : cols_, by_rows ? cols_ : rows_, in.data(),
                          product.data());
    } else {
      store.banded.scatter(by_rows ? rows_ : cols_, by_rows ? cols_ : rows_, in.data(),
                           product.data());
    }

    const double sign = write == Write::kSubtract ? -1 : 1;
    for (size_t i = 0; i < rows(); ++i) {
      const double factor =
          transposed_ ? store.factors[cols_.begin + i] : store.row_factor(rows_.begin + i);
      const double offset = transposed_ ? store.offsets[cols_.begin + i] : factor;
      for (size_t v = 0; v < b.cols; ++v) {
        const double cell = product.data()[i * kBundle + v] * factor - centring[v] * offset;
        out(i, v) = write == Write::kSet ? cell : out(i, v) + sign * cell;
      }
    }
  }

  void add_full_columns(ConstView b, View out, Write write) const {
    const Range full = store_->full_within(cols_);
    if (full.size() == 0) return;
    const Operand columns = store_->full().block(rows_, full);
    const Buffer buffer(full.size() * b.cols);
    const View picked{buffer.data(), full.size(), b.cols, full.size()};
    if (transposed_) multiply(columns.t(), b, picked);
    const double sign = write == Write::kSubtract ? -1 : 1;
    for (size_t v = 0; v < b.cols; ++v) {
      for (size_t i = 0; i < full.size(); ++i) {
        const size_t col = store_->full_cols[full.begin + i] - cols_.begin;
        if (transposed_) {
          out(col, v) += sign * picked(i, v);
        } else {
          picked(i, v) = b(col, v);
        }
      }
    }
    if (!transposed_) multiply(columns, picked, out, write);
  }

  // Only projections ask for these, and their data are neither transposed nor weighted.
  void add_row_squares(double* squares) const {
    const SparseStore& store = *store_;
    double empty_row = 0;
    for (const double offset : store.offsets) empty_row += offset * offset;
    for (size_t i = 0; i < rows_.size(); ++i) squares[i] += empty_row;
    store.cells.for_each_entry(rows_, cols_, [&](size_t row, size_t col, double value) {
      const double scaled = value * store.factors[col];
      squares[row - rows_.begin] += scaled * (scaled - 2 * store.offsets[col]);
    });
    for (size_t i = 0; i < store.full_cols.size(); ++i) {
      const Column column = store.full().stored_column(i);
      for (size_t row = rows_.begin; row < rows_.end; ++row) {
        const double cell = column.standardise(column.cell(row));
        squares[row - rows_.begin] += cell * cell;
      }
    }
  }

  std::shared_ptr<const SparseStore> store_;
  Range rows_;
  Range cols_;
  bool transposed_;
};

}  // namespace

std::unique_ptr<Data> sparse_data(const Cells& cells, const std::vector<Column>& columns,
                                  const double* spreads, const double* row_factors) {
  return std::make_unique<SparseData>(
      std::make_shared<const SparseStore>(cells, columns, spreads, row_factors),
      Range{0, cells.rows}, Range{0, cells.cols}, false);
}

}  // namespace princax
