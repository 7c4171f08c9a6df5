// The data are reduced to a triangle with the same singular values and axes, a panel at a time, and
// the triangle is decomposed. Nothing is squared, so nothing needs repair.
#include <limits>

#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "lapack.h"
#include "products.h"
#include "solvers.h"

namespace princax {
namespace {

arma::mat triangular_factor(const Data& data) {
  const size_t size = data.cols();
  const size_t height = std::min(data.rows(), std::max<size_t>(4 * size, 4096));
  require_memory(8.0 * static_cast<double>(size) * static_cast<double>(8 * size + height),
                 "Ask for a few components with `k`, and leave `solver` at \"auto\".");
  begin_stage("QR decomposition", static_cast<double>(data.rows()));
  // The triangle so far stays at the top, with the next panel below it.
  arma::mat stack(size + height, size, arma::fill::zeros);
  size_t filled = 0;
  for (size_t first = 0; first < data.rows(); first += height) {
    const Range rows = Range{0, data.rows()}.from(first, height);
    data.slice(rows)->copy_to(view(stack).row_block({filled, filled + rows.size()}));
    reduce_to_triangle(view(stack).row_block({0, filled + rows.size()}));
    filled = size;
    count_operations(static_cast<double>(rows.size()));
    checkpoint();
  }
  return stack.head_rows(size);
}

// One-sided Jacobi: rotates pairs of columns until all are orthogonal. Each rotation's rounding is
// relative to the two columns, so a column in tiny units keeps its digits beside a huge one.
std::optional<Eigenpairs> by_jacobi(arma::mat columns) {
  const size_t size = columns.n_cols;
  const double tolerance = 4 * std::numeric_limits<double>::epsilon();
  arma::mat axes(size, size, arma::fill::eye);
  for (int sweep = 0; sweep < 60; ++sweep) {
    bool rotated = false;
    for (size_t p = 0; p < size; ++p) {
      for (size_t q = p + 1; q < size; ++q) {
        const double pp = arma::dot(columns.col(p), columns.col(p));
        const double qq = arma::dot(columns.col(q), columns.col(q));
        const double pq = arma::dot(columns.col(p), columns.col(q));
        if (std::min(pp, qq) <= 1e-200 * std::max(pp, qq)) continue;
        if (std::abs(pq) <= tolerance * std::sqrt(pp) * std::sqrt(qq)) continue;
        const double angle = pp == qq ? std::atan(1.0) : std::atan(2 * pq / (pp - qq)) / 2;
        for (arma::mat* matrix : {&columns, &axes}) {
          const arma::vec old = matrix->col(p);
          matrix->col(p) = std::cos(angle) * old + std::sin(angle) * matrix->col(q);
          matrix->col(q) = std::cos(angle) * matrix->col(q) - std::sin(angle) * old;
        }
        rotated = true;
      }
    }
    if (rotated) continue;
    Eigenpairs pairs{arma::sum(arma::square(columns)).t(), axes};
    pairs.sort();
    return pairs;
  }
  return std::nullopt;
}

std::optional<Eigenpairs> by_lapack(const arma::mat& triangle) {
  begin_stage("singular vectors");
  arma::mat left;
  Eigenpairs pairs;
  if (!arma::svd(left, pairs.values, pairs.vectors, triangle, "dc") &&
      !arma::svd(left, pairs.values, pairs.vectors, triangle, "std")) {
    return std::nullopt;
  }
  pairs.values = arma::square(pairs.values);
  return pairs;
}

}  // namespace

std::optional<Eigenpairs> solve_svd(const Data& data, const Wanted& wanted) {
  const arma::mat triangle = triangular_factor(data);
  std::optional<Eigenpairs> pairs;
  if (data.cols() <= kGradedColumns) pairs = by_jacobi(triangle);
  if (!pairs) pairs = by_lapack(triangle);
  if (pairs) pairs->keep_first(wanted.count_in(pairs->values));
  return pairs;
}

}  // namespace princax
