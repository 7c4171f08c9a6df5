// The data are reduced to a triangle with the same singular values and axes, a panel at a time, and
// the triangle is decomposed. Nothing is squared, so nothing needs repair.
#include <limits>

#include "../data/dense.h"
#include "../factor/factor.h"
#include "../factor/workspace.h"
#include "../runtime/watch.h"
#include "products.h"
#include "solvers.h"

namespace princax {
namespace {

// The R of all the rows added so far. Rows wait until there are enough to repay a QR decomposition.
class RunningTriangle {
 public:
  RunningTriangle(size_t size, size_t height)
      : height_(height), stack_(height + size, size), triangle_(size, size, arma::fill::zeros) {}

  void add(const Data& rows) {
    for (size_t first = 0; first < rows.rows();) {
      const Range taken = Range{0, rows.rows()}.from(first, height_ - waiting_);
      rows.slice(taken)->copy_to(stack_.row_block({waiting_, waiting_ + taken.size()}));
      waiting_ += taken.size();
      first = taken.end;
      if (waiting_ == height_) reduce();
    }
  }

  arma::mat finish() {
    if (waiting_ > 0) reduce();
    return std::move(triangle_);
  }

 private:
  // With the triangle below the new rows, its zeros are at the foot of each column.
  void reduce() {
    const size_t size = triangle_.n_cols;
    copy_cells(view(triangle_), stack_.row_block({waiting_, waiting_ + size}));
    std::vector<size_t> heights(size);
    for (size_t j = 0; j < size; ++j) heights[j] = waiting_ + (is_empty_ ? 0 : j + 1);
    triangular_factor(stack_.row_block({0, waiting_ + size}), heights, view(triangle_));
    waiting_ = 0;
    is_empty_ = false;
  }

  size_t height_;
  size_t waiting_ = 0;
  bool is_empty_ = true;
  Workspace stack_;
  arma::mat triangle_;
};

// Where the triangles are small, each thread reduces rows of its own and they are merged at the
// end.
arma::mat reduce_to_triangle(const Data& data) {
  const size_t size = data.cols();
  const size_t height = std::min(data.rows(), std::clamp<size_t>(4 * size, 512, size + 2048));
  const auto bytes = 8 * static_cast<double>(size) * static_cast<double>(height + 2 * size);
  require_memory(bytes + 8 * std::pow(static_cast<double>(size), 2),
                 "Ask for a few components with `k`, and leave `solver` at \"auto\".");
  begin_stage("QR decomposition", 2 * data.effort().cross_product);
  const size_t threads = threads_for(4 * data.effort().cross_product);
  const bool has_lanes =
      data.rows() >= 4 * threads * height && static_cast<double>(threads) * bytes < 64e6;
  std::vector<std::optional<RunningTriangle>> lanes(has_lanes ? threads : 1);
  lanes[0].emplace(size, height);
  data.walk(size, lanes.size(), [&](const Data& panel, Range /*rows*/, size_t lane) {
    if (!lanes[lane]) lanes[lane].emplace(size, height);
    lanes[lane]->add(panel);
  });
  for (size_t lane = 1; lane < lanes.size(); ++lane) {
    if (!lanes[lane]) continue;
    const arma::mat triangle = lanes[lane]->finish();
    lanes[0]->add(DenseData(view(triangle)));
  }
  return lanes[0]->finish();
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

std::optional<Eigenpairs> by_bidiagonal(arma::mat& triangle, size_t count) {
  begin_stage("singular vectors");
  Eigenpairs pairs{arma::vec(count), uninitialised(triangle.n_rows, count)};
  if (!right_singular_pairs(view(triangle), pairs.values.memptr(), view(pairs.vectors))) {
    return std::nullopt;
  }
  pairs.values = arma::square(pairs.values);
  return pairs;
}

}  // namespace

std::optional<Eigenpairs> solve_svd(const Data& data, const Wanted& wanted) {
  arma::mat triangle = reduce_to_triangle(data);
  std::optional<Eigenpairs> pairs;
  if (data.cols() <= kGradedColumns) pairs = by_jacobi(triangle);
  if (!pairs) pairs = by_bidiagonal(triangle, wanted.most);
  if (pairs) pairs->keep_first(wanted.count_in(pairs->values));
  return pairs;
}

}  // namespace princax
