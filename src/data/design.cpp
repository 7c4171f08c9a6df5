#include "design.h"

#include "../kernels/product.h"
#include "../runtime/memory.h"

namespace princax {

Design::Design(const Conditions& conditions, const double* row_factors)
    : level_(conditions.level),
      levels_(conditions.levels),
      indicators_(conditions.basis.rows),
      row_factors_(row_factors) {
  for (size_t row = 0; row < indicators_.size(); ++row) {
    indicators_[row] =
        conditions.level_values[level(row)] * (row_factors == nullptr ? 1 : row_factors[row]);
  }
  for (size_t j = 0; j < conditions.basis.cols; ++j) {
    columns_.push_back({conditions.basis.col_block({j, j + 1}).cells});
  }
}

Operand Design::basis(Range rows) const {
  return Operand(columns_.data(), indicators_.size(), columns_.size(), row_factors_)
      .block(rows, {0, columns_.size()});
}

void Design::subtract_product(Range rows, ConstView b, View out) const {
  for (size_t v = 0; v < b.cols; ++v) {
    for (size_t row = rows.begin; row < rows.end; ++row) {
      out(row - rows.begin, v) -= indicators_[row] * b(level(row), v);
    }
  }
  multiply(basis(rows), b.row_block({levels_, cols()}), out, Write::kSubtract);
}

void Design::subtract_effects(Range rows, ConstView effects, View out) const {
  for (size_t j = 0; j < effects.rows; ++j) {
    for (size_t row = rows.begin; row < rows.end; ++row) {
      out(row - rows.begin, j) -= indicators_[row] * effects(j, level(row));
    }
  }
  multiply(basis(rows), Operand(effects.col_block({levels_, cols()})).t(), out, Write::kSubtract);
}

bool Design::prefers_copies(const Data& data) const {
  const auto rows = static_cast<double>(data.rows());
  const double per_level = data.effort().octet_product / 8 + 50 * rows;
  return per_level * static_cast<double>(levels_) > 300 * rows * static_cast<double>(data.cols());
}

void Design::add_transposed_product(Range rows, ConstView b, View out) const {
  // Along a row, so that consecutive additions do not wait for each other.
  for (size_t first = 0; first < b.cols; first += 8) {
    const Range vectors = Range{0, b.cols}.from(first, 8);
    for (size_t row = rows.begin; row < rows.end; ++row) {
      for (size_t v = vectors.begin; v < vectors.end; ++v) {
        out(level(row), v) += indicators_[row] * b(row - rows.begin, v);
      }
    }
  }
  multiply(basis(rows).t(), b, out.row_block({levels_, cols()}), Write::kAdd);
}

void Design::copy_to(Range rows, Range part, View out) const {
  fill_zero(out);
  for (size_t row = rows.begin; row < rows.end; ++row) {
    if (level(row) < part.begin || level(row) >= part.end) continue;
    out(row - rows.begin, level(row) - part.begin) = indicators_[row];
  }
  if (part.end <= levels_) return;
  const size_t first = std::max(part.begin, levels_);
  copy_cells(basis(rows).block({0, rows.size()}, {first - levels_, part.end - levels_}),
             out.col_block({first - part.begin, part.size()}));
}

void Design::add_row_products(Range rows, ConstView b, double* out) const {
  for (size_t i = 0; i < rows.size(); ++i) {
    out[i] += indicators_[rows.begin + i] * b(i, level(rows.begin + i));
  }
  std::vector<double> column(rows.size());
  for (size_t j = levels_; j < cols(); ++j) {
    copy_to(rows, {j, j + 1}, {column.data(), rows.size(), 1, rows.size()});
    for (size_t i = 0; i < rows.size(); ++i) out[i] += column[i] * b(i, j);
  }
}

void regress(const Data& data, const Design& design, View out) {
  if (design.prefers_copies(data)) {
    const Scratch turned(out.cols, out.rows);
    fill_zero(turned.view);
    for_each_tile(data, [&](View tile, Range rows, Range cols) {
      design.add_transposed_product(rows, tile.read_only(), turned.view.col_block(cols));
    });
    return copy_cells(Operand(turned.view).t(), out);
  }
  // So many columns of Q are formed at a time, for one panel's rows.
  constexpr size_t kGroup = 64;
  const size_t width = std::min(kGroup, design.cols());
  sum_over_panels(data, width, out, [&](const Data& panel, Range rows, View sum) {
    const Buffer buffer(rows.size() * width);
    for (size_t first = 0; first < design.cols(); first += width) {
      const Range part = Range{0, design.cols()}.from(first, width);
      const View columns{buffer.data(), rows.size(), part.size(), rows.size()};
      design.copy_to(rows, part, columns);
      panel.transposed()->times(columns.read_only(), sum.col_block(part), Write::kAdd, nullptr);
    }
  });
}

}  // namespace princax
