#include "mixed_precision.h"

#include "../kernels/cpu.h"
#include "../runtime/watch.h"
#include "accuracy.h"
#include "newton.h"
#include "orthonormal.h"
#include "symmetric.h"

namespace princax {
namespace {

// Random vectors that measure E.
constexpr size_t kProbes = 4;

std::optional<Rough> forced_scalar;

// Spare vectors put a gap between the wanted eigenvalues and those outside the basis. The more
// there are of those, the closer they may lie.
size_t basis_size(size_t size, size_t count) {
  return round_up(count + 2 + count / 24 + size / 1024, 4);
}

// An exact pass, whose arithmetic grows with the vectors, and a dozen products with F.
double round_cost(size_t size, size_t count, const Effort& effort) {
  const auto vectors = static_cast<double>(basis_size(size, count) + kProbes);
  const auto order = static_cast<double>(size);
  return effort.octet_product + 2 * vectors * effort.further_vector + 5e7 +
         30 * cpu_slowdown() * order * order * static_cast<double>(count);
}

// Integers take a second round, but half of its pass is the scores'.
double cost_in(Rough scalar, size_t size, size_t count, const Effort& effort) {
  if (2 * basis_size(size, count) >= size) return HUGE_VAL;
  const double round = round_cost(size, count, effort);
  return scalar == Rough::kFloats ? effort.cross_in_floats + round
                                  : effort.cross_in_shorts + 1.7 * round;
}

arma::rowvec column_norms(const arma::mat& m) { return arma::sqrt(arma::sum(arma::square(m))); }

// A bound on a matrix's norm, from its product with the probes. For cells g of variance 1/3, the
// mean of |M g|^2 is a third of |M|^2 in Frobenius' norm. Rounding errors have no common direction,
// so that norm is far above the 2-norm that matters. Eight times the estimate falls short with a
// chance of 1 in 2,000 even if M has rank one.
double norm_bound(const arma::mat& images) {
  return 8 * std::sqrt(3 * arma::accu(arma::square(images)) / kProbes);
}

class Refinement {
 public:
  Refinement(const Data& data, const Symmetric& rough, Eigenpairs pairs, size_t count,
             double outside)
      : data_(data),
        rough_(rough),
        count_(count),
        outside_(outside),
        pairs_(std::move(pairs)),
        probes_(data.cols(), kProbes, arma::fill::none) {
    random_.fill(view(probes_));
  }

  // One exact pass, which leaves the basis' Ritz pairs and their residuals. False if they cannot be
  // told from what lies outside the basis.
  bool measure(Keep keep) {
    const size_t size = pairs_.vectors.n_cols;
    project_out(view(pairs_.vectors).read_only(), probes_);
    pass_.emplace(data_, keep, size + probes_.n_cols);
    const arma::mat images = pass_->times(arma::join_rows(pairs_.vectors, probes_));
    pass_->forget_last(probes_.n_cols);
    if (probes_.n_cols > 0) read_probes(images.tail_cols(kProbes));
    const ConstView image = view(images).col_block({0, size});
    const std::optional<Eigenpairs> ritz =
        eigen_sym(arma::symmatu(product(Operand(image).t(), pairs_.vectors)));
    if (!ritz) return false;
    pairs_ = {ritz->values, product(view(pairs_.vectors), ritz->vectors)};
    residuals_ = product(image, ritz->vectors) - pairs_.vectors.each_row() % pairs_.values.t();
    is_leading_ = is_leading();
    if (is_leading_) probes_.set_size(probes_.n_rows, 0);
    const double first = pairs_.values[0];
    return gap() > least_outside_error_ && is_resolved(last(), 8 * data_.rounding() * first, first);
  }

  bool has_converged() const {
    return is_leading_ && is_within_promise(column_norms(residuals_.head_cols(count_)));
  }

  // A Newton step. Tells whether the pairs are now sure to keep the promise.
  bool improve() {
    pass_.reset();
    // A spare that is nearly tied with the last wanted pair must be as good.
    size_t count = count_;
    while (count < residuals_.n_cols && 16 * coupling(count) > gap()) ++count;
    arma::mat left = residuals_.head_cols(count);
    const arma::mat steps = newton_steps(rough_, pairs_, left);
    pairs_.values.head(count) += arma::sum(residuals_.head_cols(count) % steps).t();
    pairs_.vectors.head_cols(count) += steps;
    orthonormalise(pairs_.vectors, {0, pairs_.vectors.n_cols}, random_);

    // A step adds to its pair's residual in three ways: through E, along the basis, and by the
    // Gram-Schmidt that follows it.
    const double growth = error_ + rough_.rounding() + arma::norm(residuals_, "fro") +
                          arma::norm(steps.each_row() % pairs_.values.head(count).t(), "fro");
    return is_leading_ && is_within_promise(column_norms(left) + growth * column_norms(steps));
  }

  Found finish() {
    pairs_.keep_first(count_);
    pairs_.sort();
    return pass_ ? pass_->finish(std::move(pairs_)) : Found{std::move(pairs_), std::nullopt, false};
  }

 private:
  double last() const { return pairs_.values[count_ - 1]; }
  double gap() const { return last() - outside_; }

  bool is_within_promise(const arma::rowvec& residuals) const {
    return arma::all(residuals.head(count_) <= kResidual * pairs_.values.head(count_).t());
  }

  // With P the projection off the basis, the first pass bounds the norms of E P and P E P. A second
  // one multiplies by P E P again, which gives a far sharper bound by way of its square.
  void read_probes(const arma::mat& exact) {
    probes_ = inner_product(view(rough_.cells()), probes_) - exact;
    const bool is_first = error_ == HUGE_VAL;
    if (is_first) error_ = norm_bound(probes_);
    project_out(view(pairs_.vectors).read_only(), probes_);
    const double bound = norm_bound(probes_);
    if (is_first) {
      outside_error_ = bound;
      least_outside_error_ = bound / 2.5 / std::pow(static_cast<double>(data_.cols()), 0.25);
    } else {
      least_outside_error_ = outside_error_ = std::min(outside_error_, std::sqrt(bound));
      probes_.set_size(probes_.n_rows, 0);
    }
  }

  // By how much a spare pair can raise the eigenvalues outside, as seen from the last wanted one.
  double coupling(size_t spare) const {
    return arma::accu(arma::square(residuals_.col(spare))) /
           (last() * (1 + kResidual / 8) - pairs_.values[spare]);
  }

  // Whether nothing orthogonal to the wanted vectors has a larger Rayleigh quotient than the last
  // of them. It is so if the Schur complement of the spare pairs is negative definite.
  bool is_leading() const {
    double raised = outside_error_;
    for (size_t spare = count_; spare < residuals_.n_cols; ++spare) raised += coupling(spare);
    return raised < gap();
  }

  const Data& data_;
  const Symmetric& rough_;
  size_t count_;
  double outside_;  // no eigenvalue of F outside the basis is above it
  Eigenpairs pairs_;
  arma::mat residuals_;  // A'A v - value * v
  arma::mat probes_;
  std::optional<Passes> pass_;       // while the pairs are those that it measured
  double error_ = HUGE_VAL;          // bounds the norm of E P
  double outside_error_ = HUGE_VAL;  // bounds the norm of P E P
  double least_outside_error_ = 0;   // what a second pass would give if all errors were equal
  bool is_leading_ = false;
  Random random_;
};

}  // namespace

double cross_cost(size_t size, size_t count, const Effort& effort) {
  return std::min({effort.cross_product, cost_in(Rough::kFloats, size, count, effort),
                   cost_in(Rough::kShorts, size, count, effort)});
}

std::optional<Rough> choose_rough(size_t size, const Wanted& wanted, const Effort& effort) {
  if (!wanted.is_fixed()) return std::nullopt;
  if (forced_scalar && cost_in(*forced_scalar, size, wanted.most, effort) < HUGE_VAL) {
    return forced_scalar;
  }
  const double least = cross_cost(size, wanted.most, effort);
  if (least == effort.cross_product) return std::nullopt;
  return least == cost_in(Rough::kFloats, size, wanted.most, effort) ? Rough::kFloats
                                                                     : Rough::kShorts;
}

void force_rough(std::optional<Rough> scalar) { forced_scalar = scalar; }

std::optional<Found> solve_in_mixed_precision(const Data& data, size_t count, Rough scalar,
                                              Keep keep) {
  const Effort effort = data.effort();
  begin_stage("cross-product", effort.cross_product);
  arma::mat cells = uninitialised(data.cols(), data.cols());
  data.rough_cross(view(cells), scalar);
  const double trace = arma::trace(cells);
  if (!std::isnormal(trace * trace)) return std::nullopt;
  // F's products and eigenvectors need be no better than F.
  const bool in_floats = scalar == Rough::kFloats;
  const Symmetric rough(cells, !in_floats);
  const Tolerance tolerance = in_floats ? Tolerance{} : Tolerance{1e-6, 1e-11};
  const size_t size = basis_size(data.cols(), count);
  std::optional<Eigenpairs> pairs = eigen_sym(rough, {size}, tolerance);
  if (!pairs) return std::nullopt;
  pairs->keep_first(size);
  // Ties, a steep spectrum or a low rank leave a gap that so few digits cannot see.
  const double outside = pairs->values.back() + rough.rounding() +
                         100 * tolerance(pairs->values.back(), pairs->values.front());
  if (!(pairs->values[count - 1] - outside > 1e-8 * trace)) return std::nullopt;

  Refinement refinement(data, rough, std::move(*pairs), count, outside);
  const bool affords_more = round_cost(data.cols(), count, effort) < effort.cross_product / 2;
  const int rounds = (in_floats ? 1 : 2) + (affords_more ? 1 : 0);
  for (int round = 0; round < rounds; ++round) {
    begin_stage("exact pass");
    if (!refinement.measure(round == 0 ? Keep::kNothing : keep)) break;
    begin_stage("Newton step");
    if (refinement.has_converged() || refinement.improve()) return refinement.finish();
  }
  return std::nullopt;
}

}  // namespace princax
