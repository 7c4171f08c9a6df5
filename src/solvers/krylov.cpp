// When to test the Lanczos basis, restart it, widen it or give it up.
#include "krylov.h"

#include <string>

#include "../kernels/sparse_product.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "cost.h"
#include "lanczos.h"

namespace princax {
namespace {

// A random block can have a tiny residual where nearly all eigenvalues are equal, and yet hold
// next to nothing of the few that are not.
constexpr size_t kFewestSteps = 3;
constexpr double kBasisBytes = 40e6;

// What the Ritz pairs say about the search.
struct Outlook {
  size_t count;       // of the pairs that are wanted, as far as is known
  double steps_left;  // an optimist's estimate; zero once converged
};

class Search {
 public:
  explicit Search(const KrylovProblem& problem) : problem_(problem) {}

  // A block finds no more copies of an eigenvalue than it is wide, so whenever it finds that many
  // the search starts over with a wider one.
  std::optional<Eigenpairs> run() {
    const bool wants_many = problem_.wanted.is_fixed() && problem_.wanted.most > 160;
    for (width_ = wants_many ? 2 * kBundle : kBundle;; width_ *= 2) {
      Lanczos lanczos(problem_, width_, random_);
      const std::optional<RitzPairs> ritz = converge(lanczos);
      if (!ritz) return std::nullopt;
      const size_t count = problem_.wanted.count_in(ritz->values);
      if (lanczos.spans_everything() || !may_lack_copies(ritz->values, count)) {
        return Eigenpairs{ritz->values.head(count), lanczos.vectors(*ritz, count)};
      }
    }
  }

 private:
  std::optional<RitzPairs> converge(Lanczos& lanczos) {
    size_t count = problem_.wanted.is_fixed() ? problem_.wanted.most : width_;
    size_t steps = std::max(kFewestSteps, divide_up(count, width_) + 1);
    while (true) {
      lanczos.reserve(basis_limit(count));
      advance(lanczos, steps, basis_limit(count));
      std::optional<RitzPairs> ritz = lanczos.ritz_pairs();
      if (!ritz || lanczos.spans_everything()) return ritz;
      spent_ += eigen_cost(lanczos.size());

      const Outlook outlook = assess(*ritz);
      if (outlook.steps_left == 0) return ritz;
      count = outlook.count;
      const size_t limit = basis_limit(count);
      const double cost_left = outlook.steps_left * step_cost(limit) + eigen_cost(limit);
      if (cost_left > problem_.budget || spent_ > 1.5 * problem_.budget) return std::nullopt;

      // A test may cost more than a step, so the two are kept in balance.
      const double steps_per_test = eigen_cost(lanczos.size()) / step_cost(lanczos.size());
      steps = static_cast<size_t>(
          std::max(1.0, std::min(outlook.steps_left, 8 * steps_per_test) + steps_per_test / 2));
      if (lanczos.size() + width_ > limit && limit < room()) {
        lanczos.restart(*ritz, count + std::max(width_, (limit - count) / 3));
      }
    }
  }

  void advance(Lanczos& lanczos, size_t steps, size_t limit) {
    for (; steps > 0 && !lanczos.spans_everything(); --steps) {
      if (lanczos.size() + width_ > limit && limit < room()) return;
      begin_stage("Krylov pass " + std::to_string(++products_));
      lanczos.step();
      spent_ += step_cost(lanczos.size());
      checkpoint();
    }
  }

  size_t room() const { return problem_.size - problem_.locked.cols; }

  size_t basis_limit(size_t count) const {
    const auto affordable = static_cast<size_t>(kBasisBytes / 8) / problem_.size;
    const size_t least = count + count / 2 + 4 * width_;
    return std::min(room(), std::clamp(affordable, least, 2 * count + 14 * width_));
  }

  double step_cost(size_t basis) const {
    return static_cast<double>(divide_up(width_, kBundle)) *
           (problem_.product_cost + orthogonalising_cost(problem_.size, basis));
  }

  double tolerance(const arma::vec& values, size_t j) const {
    return problem_.tolerance(values[j],
                              std::max(std::abs(values.front()), std::abs(values.back())));
  }

  Outlook assess(const RitzPairs& ritz) const {
    const arma::vec& values = ritz.values;
    const size_t count = problem_.wanted.count_in(values);
    if (count + width_ > values.n_elem) return assess_shortfall(ritz);
    double steps_left = 0;
    for (size_t j = 0; j < count; ++j) {
      const double excess = ritz.residuals[j] / tolerance(values, j);
      if (!(excess > 1)) continue;
      // Each step divides the residual by the growth of a Chebyshev polynomial over the gap to the
      // eigenvalues that the block does not hold.
      const double beyond = values[count - 1 + width_];
      const double gap = (values[j] - beyond) / (beyond - values.back());
      const double rate = gap > 1e-3 ? std::acosh(1 + 2 * gap) : 0.06;
      steps_left = std::max({steps_left, 1.0, std::log(excess) / (1.5 * rate)});
    }
    return {count, steps_left};
  }

  // The basis does not yet hold the wanted variance. No eigenvalue beyond those that have settled
  // is larger than they are, which bounds from below how many are needed.
  Outlook assess_shortfall(const RitzPairs& ritz) const {
    const arma::vec& values = ritz.values;
    size_t settled = 0;
    while (settled + 1 < values.n_elem && ritz.residuals[settled] < 0.2 * values[settled])
      ++settled;
    const double missing = problem_.wanted.sum - arma::accu(values.head(settled));
    const double fewest = std::min(
        static_cast<double>(problem_.wanted.most),
        static_cast<double>(settled) + missing / (values[settled] + ritz.residuals[settled]));
    const double vectors_left = 2.5 * fewest - static_cast<double>(values.n_elem);
    return {std::min(problem_.wanted.most,
                     std::max<size_t>(values.n_elem, static_cast<size_t>(std::max(fewest, 0.0)))),
            std::max(1.0, vectors_left / static_cast<double>(width_))};
  }

  // More copies matter only if they would push a smaller eigenvalue out of the wanted ones.
  bool may_lack_copies(const arma::vec& values, size_t count) const {
    for (size_t j = 0; j + width_ < count; ++j) {
      const double allowed = tolerance(values, j);
      const bool fills_block = values[j] - values[j + width_ - 1] <= 100 * allowed;
      if (fills_block && values[j] - values[count - 1] > allowed) return true;
    }
    return false;
  }

  const KrylovProblem& problem_;
  Random random_;
  size_t width_ = kBundle;
  size_t products_ = 0;
  double spent_ = 0;
};

}  // namespace

std::optional<Eigenpairs> krylov(const KrylovProblem& problem) { return Search(problem).run(); }

}  // namespace princax
