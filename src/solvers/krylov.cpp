// When to test the Lanczos basis, restart it, widen it or give it up.
#include "krylov.h"

#include <cstdint>
#include <string>

#include "../kernels/sparse_product.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "accuracy.h"
#include "cost.h"
#include "forecast.h"

namespace princax {
namespace {

constexpr double kBasisBytes = 40e6;

// What the Ritz pairs say about the search.
struct Outlook {
  size_t count;       // of the pairs that are wanted, as far as is known
  double steps_left;  // a low estimate; zero once converged
};

class Search {
 public:
  explicit Search(const KrylovProblem& problem) : problem_(problem) {}

  // A block of b vectors finds at most b copies of an eigenvalue. Whenever it finds that many, the
  // search starts over with a wider one.
  std::optional<Eigenpairs> run() {
    for (width_ = first_width();; width_ *= 2) {
      Lanczos lanczos(problem_, width_, random_);
      const std::optional<RitzPairs> ritz = converge(lanczos);
      if (!ritz) return std::nullopt;
      const size_t count = problem_.wanted.count_in(ritz->values);
      if (lanczos.spans_everything() || !may_lack_copies(ritz->values, count)) {
        return Eigenpairs{ritz->values.head(count), lanczos.vectors(*ritz, count)};
      }
    }
  }

  double forecast_cost() {
    constexpr size_t kSteps = 4;
    Lanczos lanczos(problem_, width_, random_);
    advance(lanczos, kSteps, std::min(room(), kSteps * width_));
    const std::optional<RitzPairs> ritz = lanczos.ritz_pairs();
    if (!ritz) return HUGE_VAL;
    // Data of so low a rank are spanned already.
    if (ritz->values.back() < 1e-10 * ritz->values.front()) return 0;
    const Outlook outlook = assess(*ritz);
    const double steps_left = std::max(outlook.steps_left, forecast(*ritz, outlook.count));
    // Half octets take more steps, and save about a fifth.
    return cost_of(steps_left + kSteps, outlook.count, 0) * (first_width() < kOctet ? 0.8 : 1);
  }

 private:
  size_t first_width() const {
    const Wanted& wanted = problem_.wanted;
    const bool wants_few = wanted.is_fixed() && wanted.most <= 12;
    if (wants_few && problem_.vectors_per_pass < kOctet) return problem_.vectors_per_pass;
    const bool wants_many = wanted.is_fixed() && wanted.most > 160;
    const size_t asked = std::min(problem_.vectors_per_pass, room() / 6 / kOctet * kOctet);
    return std::max(asked, wants_many ? 2 * kOctet : kOctet);
  }

  std::optional<RitzPairs> converge(Lanczos& lanczos) {
    size_t limit = basis_limit(problem_.wanted.is_fixed() ? problem_.wanted.most : width_);
    const size_t start = products_;
    size_t deadline = SIZE_MAX;
    for (size_t steps = kTrialSteps;;) {
      advance(lanczos, steps, limit);
      std::optional<RitzPairs> ritz = lanczos.ritz_pairs();
      if (!ritz || lanczos.spans_everything()) return ritz;
      spent_ += eigen_cost(lanczos.size());

      Outlook outlook = assess(*ritz);
      if (outlook.steps_left == 0) {
        // A hidden eigenvalue emerges in little over twice the steps that the tie took. Values
        // that are merely very close would go on splitting for much longer.
        deadline = std::min(deadline, products_ + 2 * (products_ - start));
        if (products_ >= deadline || !may_hide_larger(*ritz, outlook.count)) return ritz;
        outlook.steps_left = 1;
      }
      limit = std::max(basis_limit(outlook.count), lanczos.size());
      const double steps_left = std::max(outlook.steps_left, forecast(*ritz, outlook.count));
      if (should_give_way(cost_of(steps_left, outlook.count, lanczos.size()))) return std::nullopt;

      // A test may cost more than a step, so it waits for a few tests' worth of steps, and longer
      // in a long search.
      const double steps_per_test = eigen_cost(lanczos.size()) / step_cost(lanczos.size());
      const double wait = std::max(8 * steps_per_test, static_cast<double>(products_ - start) / 3);
      steps = static_cast<size_t>(
          std::max(1.0, std::min(outlook.steps_left, wait) + steps_per_test / 2));

      // A restart needs a test, so this one serves if the basis would soon be full.
      const size_t kept = outlook.count + std::max(width_, (limit - outlook.count) / 3);
      const size_t soon = std::min({steps - 1, static_cast<size_t>(steps_per_test), size_t{2}});
      if (kept < lanczos.size() && is_full(lanczos.size() + soon * width_, limit)) {
        lanczos.restart(*ritz, kept);
      }
    }
  }

  void advance(Lanczos& lanczos, size_t steps, size_t limit) {
    lanczos.reserve(limit);
    for (; steps > 0 && !lanczos.spans_everything() && !is_full(lanczos.size(), limit); --steps) {
      begin_stage("Krylov pass " + std::to_string(++products_));
      lanczos.step();
      spent_ += step_cost(lanczos.size());
      checkpoint();
    }
  }

  size_t room() const { return problem_.size - problem_.locked.cols; }

  size_t basis_limit(size_t count) const {
    const auto affordable = static_cast<size_t>(kBasisBytes / 8) / problem_.size;
    // Restarts cost passes, which are dearest where they are wide.
    const size_t blocks = problem_.vectors_per_pass > kOctet ? 8 : 4;
    const size_t least = count + count / 2 + blocks * width_;
    return std::min(room(), std::clamp(affordable, least, 2 * count + 14 * width_));
  }

  bool is_full(size_t basis, size_t limit) const {
    return basis + width_ > limit && limit < room();
  }

  // Half an octet still reads all the data.
  double step_cost(size_t basis) const {
    return std::max(0.65, static_cast<double>(width_) / kOctet) *
           (problem_.product_cost + orthogonalising_cost(problem_.size, basis));
  }

  // Forecasts improve with each step, so none is heeded while the search has cost next to nothing.
  bool should_give_way(double cost_left) const {
    const double budget = problem_.budget;
    return spent_ > 2 * budget || (spent_ > 0.08 * budget && cost_left > budget);
  }

  // The steps, a test for each restart, and three more tests near convergence.
  double cost_of(double steps, size_t count, size_t basis) const {
    const size_t limit = basis_limit(count);
    const double vectors = steps * static_cast<double>(width_);
    const double tests = 3 + vectors / (0.5 * static_cast<double>(limit - count + width_));
    const auto largest = static_cast<size_t>(
        std::min(static_cast<double>(limit), static_cast<double>(basis) + vectors));
    return steps * step_cost(largest / 2) + tests * eigen_cost(largest);
  }

  double tolerance(const arma::vec& values, size_t j) const {
    return problem_.tolerance(values[j],
                              std::max(std::abs(values.front()), std::abs(values.back())));
  }

  Outlook assess(const RitzPairs& ritz) const {
    const arma::vec& values = ritz.values;
    const Wanted& wanted = problem_.wanted;
    size_t count = wanted.count_in(values);
    if (count + width_ > values.n_elem) {
      if (!wanted.is_fixed()) {
        const double fewest =
            std::min(static_cast<double>(count), fewest_to_reach(ritz, wanted.sum));
        count = std::min(count, std::max<size_t>(values.n_elem, static_cast<size_t>(fewest)));
      }
      return {count, static_cast<double>(divide_up(count + width_ - values.n_elem, width_))};
    }
    double steps_left = 0;
    const double beyond = values[count - 1 + width_];
    for (size_t j = 0; j < count; ++j) {
      const double excess = ritz.residuals[j] / tolerance(values, j);
      const double gap = (values[j] - beyond) / (beyond - values.back());
      // The bound is too high, since the gap widens as neighbouring eigenvalues converge.
      if (excess > 1) steps_left = std::max({steps_left, 1.0, steps_to_shrink(excess, gap) / 1.5});
    }
    return {count, steps_left};
  }

  // Early Ritz values lie far apart even in a flat spectrum, so assess() is slow to see one.
  double forecast(const RitzPairs& ritz, size_t count) const {
    if (ritz.multiplicities.is_empty()) return 0;
    // Tied eigenvalues, and the zeros beyond the rank, have no gap either, yet converge at once.
    const arma::vec ranks = arma::cumsum(ritz.multiplicities);
    const auto last = static_cast<size_t>(
        std::lower_bound(ranks.begin(), ranks.end() - 1, static_cast<double>(count)) -
        ranks.begin());
    if (ritz.residuals[last] < 1e3 * tolerance(ritz.values, last)) return 0;
    const double gap = estimate_gap(ritz, count, width_);
    return steps_to_shrink(1 / kResidual, gap) -
           static_cast<double>(ritz.values.n_elem) / static_cast<double>(width_);
  }

  // Whether the block is full of copies of the `j`th eigenvalue, so that there may be more.
  bool fills_block(const arma::vec& values, size_t j) const {
    return values[j] - values[j + width_ - 1] <= 100 * tolerance(values, j);
  }

  // A random vector among m tied eigenvectors has a part of about 1 / sqrt(m) in each. If one of
  // them is larger by d, the residual is only d / sqrt(m), so a tie's must be that much smaller.
  bool may_hide_larger(const RitzPairs& ritz, size_t count) const {
    const double part = 0.1 / std::sqrt(static_cast<double>(room()));
    for (size_t j = 0; j < count; ++j) {
      if (!fills_block(ritz.values, j)) continue;
      const double allowed = std::max(part * tolerance(ritz.values, j), 1e-14 * ritz.values[0]);
      if (ritz.residuals.subvec(j, j + width_ - 1).max() > allowed) return true;
    }
    return false;
  }

  // More copies matter only if they would push a smaller eigenvalue out of the wanted ones.
  bool may_lack_copies(const arma::vec& values, size_t count) const {
    for (size_t j = 0; j + width_ < count; ++j) {
      const bool is_above_last = values[j] - values[count - 1] > tolerance(values, j);
      if (is_above_last && fills_block(values, j)) return true;
    }
    return false;
  }

  const KrylovProblem& problem_;
  Random random_;
  size_t width_ = kOctet;
  size_t products_ = 0;
  double spent_ = 0;
};

}  // namespace

std::optional<Eigenpairs> krylov(const KrylovProblem& problem) { return Search(problem).run(); }

double forecast_cost(const KrylovProblem& problem) { return Search(problem).forecast_cost(); }

}  // namespace princax
