#include "projection.h"

#include "../kernels/product.h"
#include "../kernels/sparse_product.h"
#include "../runtime/memory.h"
#include "../runtime/watch.h"

namespace princax {
namespace {

// |row|^2 - |scores|^2 cancels. Below this fraction of |scores|^2 it has fewer than eight digits.
constexpr double kCancelled = 1e-7;

// The scores times `unit`. The result borrows `columns`.
Operand in_unit(ConstView scores, double unit, std::vector<Column>& columns) {
  for (size_t j = 0; j < scores.cols; ++j) columns[j] = {&scores(0, j), false, unit};
  return {columns.data(), scores.rows, scores.cols, nullptr};
}

// Sets the squared lengths of rows - scores * axes', by writing out the difference.
void subtract_explicitly(const Data& panel, ConstView axes, ConstView scores, double unit,
                         double* squares) {
  std::vector<Column> columns(scores.cols);
  const Operand scaled = in_unit(scores, unit, columns);
  std::fill_n(squares, panel.rows(), 0.0);
  for_each_tile(panel, [&](View tile, Range rows, Range cols) {
    multiply(scaled.block(rows, {0, scores.cols}), Operand(axes.row_block(cols)).t(), tile,
             Write::kSubtract);
    add_row_squares(tile, squares + rows.begin);
  });
}

// Turns the rows' squared lengths into the lengths of their residuals.
void finish_residuals(const Data& panel, ConstView axes, ConstView scores, double unit,
                      bool may_write_out, double* norms) {
  std::vector<double> explained(scores.rows);
  std::vector<Column> columns(scores.cols);
  add_row_squares(in_unit(scores, unit, columns), explained.data());
  bool cancels = false;
  for (size_t i = 0; i < scores.rows; ++i) {
    norms[i] -= explained[i];
    cancels = cancels || norms[i] < kCancelled * explained[i];
  }
  if (cancels && may_write_out) subtract_explicitly(panel, axes, scores, unit, norms);
  for (size_t i = 0; i < scores.rows; ++i) norms[i] = std::sqrt(norms[i] < 0 ? 0 : norms[i]) / unit;
}

// The operations of a projection, were the data dense and as they are.
struct Work {
  Work(const Data& data, ConstView axes)
      : dense(2.0 * static_cast<double>(data.rows()) * static_cast<double>(axes.rows * axes.cols)),
        actual(data.effort().octet_product * static_cast<double>(divide_up(axes.cols, kOctet))) {}

  // Writing out the rows of a large, very sparse table would cost far more than its fit.
  bool may_write_out() const { return dense < 1e9 + 20 * actual; }

  double dense;
  double actual;
};

}  // namespace

void project(const Standardised& cells, ConstView axes, View scores, double* residual_norms) {
  const Data& data = cells.data();
  const double unit = cells.unit();
  const Work work(data, axes);

  // The axes undo the data's unit.
  const Buffer buffer(unit == 1 ? 0 : axes.rows * axes.cols);
  const View undone{buffer.data(), axes.rows, axes.cols, axes.rows};
  for (size_t j = 0; unit != 1 && j < axes.cols; ++j) {
    for (size_t i = 0; i < axes.rows; ++i) undone(i, j) = axes(i, j) / unit;
  }

  begin_stage("scores", std::min(work.actual, work.dense));
  for_each_panel(data, axes.cols, [&](const Data& panel, Range rows) {
    double* norms = residual_norms == nullptr ? nullptr : residual_norms + rows.begin;
    if (norms != nullptr) std::fill_n(norms, rows.size(), 0.0);
    panel.times(unit == 1 ? axes : undone.read_only(), scores.row_block(rows), Write::kSet, norms);
    if (norms == nullptr) return;
    finish_residuals(panel, axes, scores.row_block(rows).read_only(), unit, work.may_write_out(),
                     norms);
  });
}

void residual_norms_from(const Standardised& cells, ConstView axes, ConstView scores,
                         double* squares) {
  const bool may_write_out = Work(cells.data(), axes).may_write_out();
  for_each_panel(cells.data(), axes.cols, [&](const Data& panel, Range rows) {
    finish_residuals(panel, axes, scores.row_block(rows), cells.unit(), may_write_out,
                     squares + rows.begin);
  });
}

}  // namespace princax
