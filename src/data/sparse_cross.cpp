// A' * A for sparse data: the products of the stored entries, and then the centring.
#include <numeric>

#include "../kernels/cpu.h"
#include "../kernels/product.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "sparse.h"

namespace princax {

void SparseData::cross(View out) const {
  strips_cost() < pairs_cost() ? cross_by_strips(out) : cross_by_pairs(out);
  centre_cross(out);
  mirror_upper(out);
  add_full_cross(out);
}

// Both costs are measured times, as numbers of the dense kernel's operations.
double SparseData::pairs_cost() const {
  const double entries = entry_count();
  const auto height = static_cast<double>(rows());
  const auto width = static_cast<double>(cols());
  return entries * (2400 + 50 * entries / height) + 14000 * (height + width) +
         40 * width * width * (1 + height / 8192);
}

double SparseData::strips_cost() const {
  const auto height = static_cast<double>(round_up(rows(), kStripRows));
  const auto width = static_cast<double>(cols());
  return entry_count() * (1000 + 1.5 * cpu_slowdown() * width) +
         height * width * (20 + 0.015 * cpu_slowdown() * width) + 200 * width * width;
}

// The columns from the fullest to the emptiest, as judged by a sample of the rows.
std::vector<size_t> SparseData::fullest_first() const {
  constexpr size_t kSamples = 8;
  std::vector<size_t> counts(cols());
  for (size_t i = 0; i < kSamples; ++i) {
    const Range part = Range{0, rows()}.part(i, kSamples);
    window(part.from(part.begin, 128))
        .for_each_entry([&](size_t /*row*/, size_t col, double /*value*/) { ++counts[col]; });
  }
  std::vector<size_t> order(cols());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return counts[a] > counts[b]; });
  return order;
}

// Copies the entries by a counting sort, so that column j becomes column ranks[j].
void SparseData::sort_entries(const std::vector<size_t>& ranks, SparseRows& block) const {
  std::vector<size_t>& starts = block.starts;
  starts.assign(cols() + 2, 0);
  for_each_entry([&](size_t /*row*/, size_t col, double /*value*/) { ++starts[ranks[col] + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  block.rows.resize(starts.back());
  block.values.resize(starts.back());
  for_each_entry([&](size_t row, size_t col, double value) {
    const size_t place = starts[ranks[col] + 1]++;
    block.rows[place] = static_cast<int>(row);
    block.values[place] = value;
  });
}

void SparseData::cross_by_strips(View out) const {
  const std::vector<size_t> order = fullest_first();
  std::vector<size_t> ranks(cols());
  for (size_t rank = 0; rank < cols(); ++rank) ranks[order[rank]] = rank;

  const size_t threads = threads_for(strips_cost());
  std::vector<SparseRows> blocks;
  fill_zero(out);
  for (size_t first = 0; first < rows(); first += threads * kStripRows) {
    const Range batch = Range{0, rows()}.from(first, threads * kStripRows);
    blocks.resize(divide_up(batch.size(), kStripRows));
    parallel_for(blocks.size(), threads, [&](size_t i) {
      window(batch.from(first + i * kStripRows, kStripRows)).sort_entries(ranks, blocks[i]);
    });
    add_strip_products(blocks, order, threads, out);
    count_operations(window(batch).strips_cost());
  }

  // Each pair now stands in the column of its emptier member, at the rank of the other.
  std::vector<double> ranked(cols());
  for (size_t j = 0; j < cols(); ++j) {
    std::copy_n(&out(0, j), cols(), ranked.begin());
    for (size_t i = 0; i < cols(); ++i) out(i, j) = ranked[ranks[i]];
  }
  for (size_t j = 0; j < cols(); ++j) {
    for (size_t i = 0; i < j; ++i) out(i, j) = ranks[i] < ranks[j] ? out(i, j) : out(j, i);
  }
}

void SparseData::cross_by_pairs(View out) const {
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
      count_operations(rows.pairs_cost());
    }
  });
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

  parallel_ranges({0, cols()}, pairs_cost(), [&](Range range) {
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
  sum_over_panels(*this, 1, {m.data(), m.size(), 1, m.size()},
                  [&](const Data& panel, Range own, View sum) {
                    panel.transposed()->times(column.row_block(own), sum, Write::kAdd, nullptr);
                  });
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
  for (size_t first = full.begin; first < full.end; first += kOctet) {
    const Range octet = full.from(first, kOctet);
    std::vector<double> cells((rows() + cols()) * octet.size());
    const View both{cells.data(), rows() + cols(), octet.size(), rows() + cols()};
    const View columns = both.row_block({0, rows()});
    const View products = both.row_block({rows(), both.rows});
    copy_cells(store_->full().block(rows_, octet), columns);
    t().times(columns.read_only(), products, Write::kSet, nullptr);
    for (size_t v = 0; v < octet.size(); ++v) {
      const size_t col = store_->full_col(first + v) - cols_.begin;
      for (size_t i = 0; i < cols(); ++i) out(i, col) = out(col, i) = products(i, v);
    }
  }
}

}  // namespace princax
