#include "sparse.h"

#include <limits>

#include "../kernels/product.h"
#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"

namespace princax {

// Vectors are interleaved this many rows at a time, which stay in cache and limit rounding.
constexpr size_t kRun = 256;

void SparseData::times(ConstView b, View out, Write write, double* row_squares) const {
  const size_t octets = divide_up(b.cols, kOctet);
  const double operations = effort().octet_product;
  parallel_for(octets, threads_for(operations * static_cast<double>(octets)), [&](size_t octet) {
    const Range vectors = Range{0, b.cols}.from(octet * kOctet, kOctet);
    times_octet(b.col_block(vectors), out.col_block(vectors), write);
    count_operations(operations);
  });
  add_full_product(b, out, write == Write::kSet ? Write::kAdd : write);
  if (row_squares != nullptr) add_row_squares(row_squares);
}

// diag(p) S diag(q) b - u (v' b), for at most kOctet vectors.
void SparseData::times_octet(ConstView b, View out, Write write) const {
  const Buffer in(cols() * kOctet);
  const Buffer product(rows() * kOctet);
  std::fill_n(product.data(), rows() * kOctet, 0.0);
  const Centring centring = write_octet(b, in.data());
  const Range lines = store_->cells().lines_are_rows ? rows_ : cols_;
  const Range span = store_->cells().lines_are_rows ? cols_ : rows_;
  if (rows_are_lines()) {
    store_->banded().gather(lines, span, in.data(), product.data());
  } else {
    store_->banded().scatter(lines, span, in.data(), product.data());
  }
  read_octet(product.data(), centring, out, write);
}

// Writes diag(q) b side by side, and returns v' b.
SparseData::Centring SparseData::write_octet(ConstView b, double* octet) const {
  if (b.cols < kOctet) std::fill_n(octet, cols() * kOctet, 0.0);
  std::array<Terms, kRun> terms{};
  Centring centring{};
  for (size_t first = 0; first < cols(); first += kRun) {
    const size_t count = std::min(kRun, cols() - first);
    for (size_t i = 0; i < count; ++i) terms[i] = col_terms(first + i);
    for (size_t v = 0; v < b.cols; ++v) {
      const double* from = &b(first, v);
      double* to = octet + first * kOctet + v;
      double sum = 0;
      for (size_t i = 0; i < count; ++i) {
        to[i * kOctet] = from[i] * terms[i].factor;
        sum += from[i] * terms[i].centring;
      }
      centring[v] += sum;
    }
  }
  return centring;
}

// Gives `out` the columns of diag(p) octet - u centring.
void SparseData::read_octet(const double* octet, const Centring& centring, View out,
                            Write write) const {
  const double sign = write == Write::kSubtract ? -1 : 1;
  std::array<Terms, kRun> terms{};
  for (size_t first = 0; first < rows(); first += kRun) {
    const size_t count = std::min(kRun, rows() - first);
    for (size_t i = 0; i < count; ++i) terms[i] = row_terms(first + i);
    for (size_t v = 0; v < out.cols; ++v) {
      const double* from = octet + first * kOctet + v;
      double* to = &out(first, v);
      const double shift = centring[v];
      for (size_t i = 0; i < count; ++i) {
        const double cell = from[i * kOctet] * terms[i].factor - shift * terms[i].centring;
        to[i] = write == Write::kSet ? cell : to[i] + sign * cell;
      }
    }
  }
}

void SparseData::add_full_product(ConstView b, View out, Write write) const {
  const Range full = store_->full_within(cols_);
  if (full.size() == 0) return;
  const Operand columns = store_->full().block(rows_, full);
  const Buffer buffer(full.size() * b.cols);
  const View picked{buffer.data(), full.size(), b.cols, full.size()};
  if (transposed_) multiply(columns.t(), b, picked);
  const double sign = write == Write::kSubtract ? -1 : 1;
  for (size_t v = 0; v < b.cols; ++v) {
    for (size_t i = 0; i < full.size(); ++i) {
      const size_t col = store_->full_col(full.begin + i) - cols_.begin;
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
void SparseData::add_row_squares(double* squares) const {
  double empty_row = 0;
  for (size_t col = 0; col < cols(); ++col) empty_row += std::pow(col_terms(col).centring, 2);
  for (size_t row = 0; row < rows(); ++row) squares[row] += empty_row;
  for_each_entry([&](size_t row, size_t col, double value) {
    squares[row] += value * (value - 2 * col_terms(col).centring);
  });
  princax::add_row_squares(store_->full().block(rows_, store_->full_within(cols_)), squares);
}

void SparseData::copy_to(View out) const {
  for (size_t col = 0; col < cols(); ++col) {
    const double centring = col_terms(col).centring;
    for (size_t row = 0; row < rows(); ++row)
      out(row, col) = 0 - row_terms(row).centring * centring;
  }
  for_each_entry([&](size_t row, size_t col, double value) { out(row, col) += value; });
  const Range full = store_->full_within(cols_);
  for (size_t i = full.begin; i < full.end; ++i) {
    const Operand column = store_->full().block(rows_, {i, i + 1});
    const size_t col = store_->full_col(i) - cols_.begin;
    if (transposed_) {
      copy_cells(column.t(), out.row_block({col, col + 1}));
    } else {
      copy_cells(column, out.col_block({col, col + 1}));
    }
  }
}

// Where rows cut across the stored lines, a panel is a band. Otherwise it is tall, because each
// panel interleaves all cols() rows of the vectors again.
size_t SparseData::panel_rows(size_t /*vectors*/) const {
  if (!rows_are_lines()) return store_->banded().band_length();
  const size_t panels = std::max<size_t>(1, rows() / std::max<size_t>(8192, 4 * cols()));
  return divide_up(rows(), round_up(panels, threads_for(effort().octet_product)));
}

double SparseData::entry_count() const {
  const SparseCells& cells = store_->cells();
  return static_cast<double>(cells.entry_count()) * static_cast<double>(rows_.size()) /
         static_cast<double>(cells.rows) * static_cast<double>(cols_.size()) /
         static_cast<double>(cells.cols);
}

// The factors are measured times for an entry and for a row of the vectors, as numbers of the dense
// kernel's operations.
Effort SparseData::effort() const {
  return {100 * entry_count() + 700 * static_cast<double>(rows() + cols()),
          std::min(pairs_cost(), strips_cost())};
}

// These sums are not blocked as tightly as the dense ones, and the centring cancels a little.
double SparseData::rounding() const {
  return std::numeric_limits<double>::epsilon() * (128 + std::sqrt(static_cast<double>(rows())));
}

}  // namespace princax
