// A' * A for sparse data: the products of the stored entries, and then the centring.
#include <numeric>

#include "../kernels/product.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "sparse.h"

namespace princax {

void SparseData::cross(View out) const {
  // The entries are sorted this many at a time, which bounds the memory.
  constexpr double kEntries = 3e5;
  const auto height =
      static_cast<size_t>(1 + kEntries / (1 + entry_count()) * static_cast<double>(rows()));
  sum_over_panels(*this, cols(), out, [&](const Data& panel, View sum) {
    const Range all{0, panel.rows()};
    const size_t parts = divide_up(all.end, height);
    for (size_t part = 0; part < parts; ++part) {
      const SparseData rows = static_cast<const SparseData&>(panel).window(all.part(part, parts));
      rows.add_entry_products(sum);
      count_operations(rows.effort().cross_product);
    }
  });
  centre_cross(out);
  mirror_upper(out);
  add_full_cross(out);
}

// Gustavson's product, for the upper triangle: each entry of a column meets the entries of its own
// row up to itself.
void SparseData::add_entry_products(View sum) const {
  struct Entry {
    size_t col;
    double value;
  };
  std::vector<size_t> row_starts(rows() + 2);
  std::vector<size_t> col_starts(cols() + 2);
  for_each_entry([&](size_t row, size_t col, double /*value*/) {
    ++row_starts[row + 2];
    ++col_starts[col + 2];
  });
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  std::partial_sum(col_starts.begin(), col_starts.end(), col_starts.begin());
  const std::vector<size_t> first_of_row(row_starts.begin() + 1, row_starts.end());
  const std::unique_ptr<Entry[]> by_row(new Entry[row_starts.back()]);
  std::vector<Range> partners(row_starts.back());  // by column
  for_each_entry([&](size_t row, size_t col, double value) {
    const size_t place = row_starts[row + 1]++;
    by_row[place] = {col, value};
    partners[col_starts[col + 1]++] = {first_of_row[row], place + 1};
  });

  parallel_ranges({0, cols()}, effort().cross_product, [&](Range range) {
    // Equal terms round alike, so their errors add up unless the runs are short.
    constexpr size_t kRun = 512;
    std::vector<double> run(range.end);
    for (size_t col = range.begin; col < range.end; ++col) {
      for (size_t first = col_starts[col]; first < col_starts[col + 1]; first += kRun) {
        for (size_t i = first; i < std::min(first + kRun, col_starts[col + 1]); ++i) {
          const Range row = partners[i];
          const double value = by_row[row.end - 1].value;
          for (size_t j = row.begin; j < row.end; ++j)
            run[by_row[j].col] += value * by_row[j].value;
        }
        for (size_t i = 0; i <= col; ++i) sum(i, col) += std::exchange(run[i], 0);
      }
    }
  });
}

// With m = A' * u, centring takes m v' + v m' + (u' u) v v' from the entries' products.
void SparseData::centre_cross(View out) const {
  std::vector<double> u(rows());
  for (size_t row = 0; row < rows(); ++row) u[row] = row_terms(row).centring;
  const ConstView column{u.data(), u.size(), 1, u.size()};
  double squares = 0;
  cross_product(column, {&squares, 1, 1, 1});
  std::vector<double> m(cols());
  t().times(column, {m.data(), m.size(), 1, m.size()}, Write::kSet, nullptr);
  for (size_t j = 0; j < cols(); ++j) {
    const double vj = col_terms(j).centring;
    for (size_t i = 0; i <= j; ++i) {
      const double vi = col_terms(i).centring;
      out(i, j) -= m[i] * vj + vi * m[j] + squares * vi * vj;
    }
  }
}

// Transposed, the full columns are rows, which add their own cross-product. Otherwise they have
// rows and columns of the result to themselves.
void SparseData::add_full_cross(View out) const {
  const Range full = store_->full_within(cols_);
  if (transposed_) {
    const Operand columns = store_->full().block(rows_, full);
    multiply(columns, columns.t(), out, Write::kAdd);
    return;
  }
  for (size_t first = full.begin; first < full.end; first += kBundle) {
    const Range bundle = full.from(first, kBundle);
    std::vector<double> cells((rows() + cols()) * bundle.size());
    const View both{cells.data(), rows() + cols(), bundle.size(), rows() + cols()};
    const View columns = both.row_block({0, rows()});
    const View products = both.row_block({rows(), both.rows});
    copy_cells(store_->full().block(rows_, bundle), columns);
    t().times(columns.read_only(), products, Write::kSet, nullptr);
    for (size_t v = 0; v < bundle.size(); ++v) {
      const size_t col = store_->full_col(first + v) - cols_.begin;
      for (size_t i = 0; i < cols(); ++i) out(i, col) = out(col, i) = products(i, v);
    }
  }
}

}  // namespace princax
