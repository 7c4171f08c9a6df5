// From a solver's eigenvectors to signed principal axes.
#include "../kernels/sign.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "accuracy.h"
#include "orthonormal.h"
#include "solve.h"

namespace princax {
namespace {

// A * A' has the eigenvector u where A' * A has A' * u / sigma. Dividing by a small sigma magnifies
// the rounding, which lies along the earlier axes, so Gram-Schmidt takes it out again.
void axes_from_rows(const Data& data, Solution& solution, View axes) {
  const arma::vec& values = solution.pairs.values;
  std::optional<Products>& kept = solution.products;
  arma::rowvec inverses(values.n_elem);
  size_t accurate = 0;
  for (size_t j = 0; j < values.n_elem; ++j) {
    const bool is_null = values[j] <= std::pow(kAbsolute / 16, 2) * values[0];
    inverses[j] = is_null ? 0 : 1 / std::sqrt(values[j]);
    if (solution.is_diagonal && values[j] >= 6e9 * data.rounding() * values[0]) accurate = j + 1;
  }
  begin_stage("axes");
  if (kept) kept->turn.each_row() %= inverses;
  if (kept && !kept->product.is_empty()) {
    multiply(view(kept->product).col_block({0, kept->turn.n_rows}), view(kept->turn), axes);
  } else {
    const arma::mat scaled = solution.pairs.vectors.each_row() % inverses;
    for_each_panel(*data.transposed(), axes.cols, [&](const Data& panel, Range rows) {
      panel.times(view(scaled), axes.row_block(rows), Write::kSet, nullptr);
    });
  }
  // The image over sigma gives the scores, but not of axes that Gram-Schmidt has moved.
  if (accurate < axes.cols) kept.reset();
  if (kept) kept->product = std::move(kept->image);
  arma::mat borrowed(axes.cells, axes.rows, axes.cols, false, true);
  Random random;
  orthonormalise(borrowed, {accurate, axes.cols}, random);
}

}  // namespace

void write_axes(const Data& data, Solution& solution, View axes) {
  if (solution.of_rows) {
    axes_from_rows(data, solution, axes);
  } else {
    copy_cells(view(solution.pairs.vectors), axes);
    solution.pairs.vectors.reset();
  }
  const arma::rowvec signs = fix_signs(axes).t();
  if (solution.of_rows) solution.pairs.vectors.each_row() %= signs;
  if (solution.products) solution.products->turn.each_row() %= signs;
}

arma::vec fix_signs(View vectors) {
  arma::vec signs(vectors.cols);
  const double operations = 100 * static_cast<double>(vectors.rows * vectors.cols);
  parallel_ranges({0, vectors.cols}, operations, [&](Range cols) {
    for (size_t j = cols.begin; j < cols.end; ++j)
      signs[j] = fix_sign(&vectors(0, j), vectors.rows);
  });
  return signs;
}

}  // namespace princax
