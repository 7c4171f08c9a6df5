#include "mixed_precision.h"

#include "../kernels/cpu.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "accuracy.h"
#include "orthonormal.h"
#include "symmetric.h"

namespace princax {
namespace {

// Random vectors that measure E.
constexpr size_t kProbes = 4;

// Spare vectors put a gap between the wanted eigenvalues and those outside the basis.
size_t basis_size(size_t count) { return round_up(count + 4 + count / 32, 4); }

// The exact pass, whose arithmetic grows with the vectors, and a dozen products with F.
double finishing_cost(size_t size, size_t count, const Effort& effort) {
  const auto vectors = static_cast<double>(basis_size(count) + kProbes);
  const auto order = static_cast<double>(size);
  return effort.octet_product * (1 + 0.19 * vectors) + 5e7 +
         30 * cpu_slowdown() * order * order * static_cast<double>(count);
}

arma::rowvec column_norms(const arma::mat& m) { return arma::sqrt(arma::sum(arma::square(m))); }

// The basis after the exact pass: its Ritz pairs, A'A v - value * v for each, and a bound on the
// norm of E for vectors orthogonal to the basis.
struct Measured {
  Eigenpairs pairs;
  arma::mat residuals;
  double error;
};

std::optional<Measured> measure(const Data& data, const arma::mat& rough, const arma::mat& basis,
                                Random& random) {
  arma::mat probes(basis.n_rows, kProbes, arma::fill::none);
  random.fill(view(probes));
  project_out(view(basis), probes);
  arma::mat image = cross_times(data, arma::join_rows(basis, probes));

  // For cells g of variance 1/3, |E g|^2 averages a third of |E|^2 in Frobenius' norm. Rounding
  // errors have no common direction, so that norm is far above the 2-norm that matters. Eight times
  // the estimate falls short with a chance of 1 in 2,000 even if E has rank one.
  const arma::mat errors = product(view(rough), probes) - image.tail_cols(kProbes);
  const double error = 8 * std::sqrt(3 * arma::accu(arma::square(errors)) / kProbes);

  image.shed_cols(basis.n_cols, image.n_cols - 1);
  const std::optional<Eigenpairs> ritz =
      eigen_sym(arma::symmatu(inner_product(view(basis), image)));
  if (!ritz) return std::nullopt;
  Eigenpairs pairs{ritz->values, product(view(basis), ritz->vectors)};
  arma::mat residuals =
      product(view(image), ritz->vectors) - pairs.vectors.each_row() % pairs.values.t();
  return Measured{std::move(pairs), std::move(residuals), error};
}

// Solves (value - F) step = residual outside the basis, for each of the first pairs, by conjugate
// gradients. `residuals` become what is left of them.
arma::mat newton_steps(const arma::mat& rough, const Eigenpairs& pairs, arma::mat& residuals) {
  constexpr int kMostIterations = 100;
  const arma::rowvec values = pairs.values.head(residuals.n_cols).t();
  const arma::rowvec goals = arma::square(kResidual / 4 * values);
  arma::rowvec squares = arma::sum(arma::square(residuals));
  arma::mat directions = residuals;
  arma::mat steps(arma::size(residuals), arma::fill::zeros);
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const arma::uvec open = arma::find(squares > goals);
    if (open.is_empty()) break;
    arma::mat images = product(view(rough), directions.cols(open));
    project_out(view(pairs.vectors), images);
    for (size_t i = 0; i < open.n_elem; ++i) {
      const size_t j = open[i];
      const arma::vec image = values[j] * directions.col(j) - images.col(i);
      const double length = squares[j] / arma::accu(directions.col(j) % image);
      steps.col(j) += length * directions.col(j);
      residuals.col(j) -= length * image;
      const double before = std::exchange(squares[j], arma::accu(arma::square(residuals.col(j))));
      directions.col(j) = residuals.col(j) + squares[j] / before * directions.col(j);
    }
    checkpoint();
  }
  return steps;
}

// Improves the first `count` pairs, and tells whether they are now sure to keep the promise.
bool improve(const arma::mat& rough, Measured& measured, size_t count, Random& random) {
  Eigenpairs& pairs = measured.pairs;
  const arma::rowvec values = pairs.values.head(count).t();
  arma::mat left = measured.residuals.head_cols(count);
  const arma::mat steps = newton_steps(rough, pairs, left);
  pairs.values.head(count) += arma::sum(measured.residuals.head_cols(count) % steps).t();
  pairs.vectors.head_cols(count) += steps;
  orthonormalise(pairs.vectors, {0, pairs.vectors.n_cols}, random);

  // A step adds to its pair's residual in three ways: through E, along the basis, and by the
  // Gram-Schmidt that follows it.
  const double growth = measured.error + arma::norm(measured.residuals, "fro") +
                        arma::norm(steps.each_row() % values, "fro");
  return arma::all(column_norms(left) + growth * column_norms(steps) <= kResidual * values);
}

}  // namespace

double cross_cost(size_t size, size_t count, const Effort& effort) {
  const double mixed = effort.rough_cross_product + finishing_cost(size, count, effort);
  return 2 * basis_size(count) < size ? std::min(effort.cross_product, mixed)
                                      : effort.cross_product;
}

// A share of the variance leaves the count open, and with it whether the exact pass would pay.
std::optional<Eigenpairs> solve_in_mixed_precision(const Data& data, const Wanted& wanted) {
  const Effort effort = data.effort();
  const size_t count = wanted.most;
  if (!wanted.is_fixed() || cross_cost(data.cols(), count, effort) == effort.cross_product) {
    return std::nullopt;
  }
  begin_stage("cross-product", effort.cross_product);
  arma::mat rough = uninitialised(data.cols(), data.cols());
  data.rough_cross(view(rough));
  const double trace = arma::trace(rough);
  std::optional<Eigenpairs> pairs =
      std::isfinite(trace) ? eigen_sym(rough, {basis_size(count)}) : std::nullopt;
  if (!pairs) return std::nullopt;
  pairs->keep_first(basis_size(count));

  // No eigenvalue of F outside the basis is above `outside`. Ties with it, a steep spectrum or a
  // low rank leave a gap that floats cannot see.
  const double outside = pairs->values.back();
  if (!(pairs->values[count - 1] - outside > 1e-8 * trace)) return std::nullopt;

  begin_stage("exact pass");
  Random random;
  const bool affords_two = finishing_cost(data.cols(), count, effort) < effort.cross_product / 2;
  for (int round = 0; round < (affords_two ? 2 : 1); ++round) {
    std::optional<Measured> measured = measure(data, rough, pairs->vectors, random);
    if (!measured) break;
    // By Weyl's inequality, such a gap shows that no wanted eigenvalue lies outside the basis.
    const arma::vec& values = measured->pairs.values;
    const double doubt = measured->error + 2 * arma::norm(measured->residuals, "fro");
    if (!(values[count - 1] - outside > doubt) ||
        !is_resolved(values[count - 1], 8 * data.rounding() * values[0], values[0])) {
      break;
    }
    const bool is_certain = improve(rough, *measured, count, random);
    pairs = std::move(measured->pairs);
    if (!is_certain) continue;
    pairs->keep_first(count);
    pairs->sort();
    return pairs;
  }
  return std::nullopt;
}

}  // namespace princax
