#include "gaps_model.h"

#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "gaps_posterior.h"

namespace princax {
namespace {

// The rounds allowed, times the tolerance: cells that have drifted by this many standard deviations
// of the noise are not going to settle.
constexpr double kLongestDrift = 6;
// In the table's units, where each column has a spread of about one.
constexpr double kRounding = 1e-14;
constexpr double kMeanPriorVariance = 1e4;
// Rounding in nearly singular lines can keep the filled cells moving by this much for ever.
constexpr double kJitter = 1e-6;
// The small errors of singular lines must not pass for a component.
constexpr double kLeastComponentVariance = 1e-13;
// Each column's own noise is shrunk towards the common one, as if by so many more rows.
constexpr double kNoisePriorRows = 8;
// Once the noise has levelled off, moves of this many times the tolerance no longer lower the
// error.
constexpr double kLooserOnceLevel = 5;
// Below this variance, rounding would decide how the columns' noises differ.
constexpr double kLeastUnequalNoise = 1e-9;

// On a complete table, a component that the iteration keeps has a squared singular value of at
// least noise * sqrt(n d). Those well below would only fade, and slowly, so they leave the map at
// once.
arma::mat without_fading_components(const arma::mat& map, const Factors& columns, double noise,
                                    double n) {
  const auto d = static_cast<double>(columns.means.n_cols);
  const arma::vec certain = arma::sum(arma::square(product(view(map), columns.means)), 1);
  const arma::vec whole = d * arma::sum(product(view(map), mean_moment(columns)) % map, 1);
  arma::vec squared_singular = n * arma::square(certain) / (whole + noise);
  squared_singular(arma::find(certain < kLeastComponentVariance)).zeros();
  squared_singular.back() = arma::datum::inf;  // the means always stay
  return map.rows(arma::find(squared_singular >= noise * std::sqrt(n * d) / 2));
}

double geometric_mean(const arma::vec& values) { return std::exp(arma::mean(arma::log(values))); }

// Calls visit(j) for each column of a matrix, on as many threads as a pass over it repays.
template <class Visit>
void for_columns(const arma::mat& matrix, Visit visit) {
  parallel_ranges({0, matrix.n_cols}, 50 * static_cast<double>(matrix.n_elem), [&](Range columns) {
    for (size_t j = columns.begin; j < columns.end; ++j) visit(j);
  });
}

void scale_columns(arma::mat& matrix, const arma::vec& factors) {
  for_columns(matrix, [&](size_t j) {
    arma::vec(matrix.colptr(j), matrix.n_rows, false, true) *= factors[j];
  });
}

// Each column is held in a unit of its own, in which all have the same noise.
class Completion {
 public:
  Completion(const GappedTable& table, const LowRankModel& start)
      : table_(table),
        cells_(uninitialised(table.cells.rows, table.cells.cols)),
        observed_(uninitialised(cells_.n_rows, cells_.n_cols)),
        fitted_(uninitialised(cells_.n_rows, cells_.n_cols)),
        unit_(cells_.n_cols, arma::fill::ones),
        columns_(certain_factors(arma::join_rows(start.loadings, start.means).t())) {
    for (size_t i = 0; i < cells_.n_elem; ++i) {
      const bool is_gap = std::isnan(table.cells.cells[i]);
      cells_[i] = is_gap ? 0 : table.cells.cells[i];
      observed_[i] = is_gap ? 0 : 1;
      if (is_gap) gaps_.push_back(i);
    }
    fill_.resize(gaps_.size());
    observed_weights_ = inner_product(view(observed_), table.weights);
    const arma::vec noise = arma::clamp(start.noise, kRounding * kRounding, arma::datum::inf);
    noise_ = geometric_mean(noise);
    is_unequal_ = noise.min() < noise.max();
    if (is_unequal_) equalise(noise);
  }

  // One round. Returns whether the model has settled.
  bool advance(double tolerance) {
    fit_rows();
    moved_ = refill();
    const arma::vec squares = residual_squares();
    const arma::vec spare = fit_columns();

    // A model with about as much freedom as cells overstates the noise, which would drop good
    // components. So the noise rises by steps, while the surplus ones go.
    const double before = noise_;
    const double estimate = arma::accu(squares) / std::max(arma::accu(spare), 1.0);
    const double highest =
        std::max(2 * noise_, arma::accu(squares) / arma::accu(observed_weights_));
    noise_ = std::max(std::min(estimate, highest), kRounding * kRounding);

    // While the noise falls fast the table may be of exactly low rank, and a column that fits badly
    // so far must not be written off as noisy.
    const bool was_unequal = is_unequal_;
    is_unequal_ = noise_ > kLeastUnequalNoise && estimate <= highest &&
                  (is_unequal_ || (rounds_ > 0 && noise_ > 0.9 * before));
    if (is_unequal_) equalise(column_noise(squares, spare));
    ++rounds_;
    const bool is_level = is_unequal_ && noise_ > 0.99 * before && !may_fade();
    const double allowed = (is_level ? kLooserOnceLevel : 1) * tolerance;
    return rounds_ > 2 && estimate <= highest && is_unequal_ == was_unequal &&
           moved_ <= allowed * std::sqrt(noise_) + kRounding;
  }

  // Alternating least squares with a vanishing ridge, for as long as it gains fast. Returns whether
  // it fits the cells exactly, with some to spare.
  bool interpolate() {
    double checked = arma::datum::inf;
    for (size_t round = 1;; ++round) {
      checkpoint();
      fit_rows();
      refill();
      const double error = arma::accu(residual_squares()) / arma::accu(observed_weights_);
      const double spare = arma::accu(fit_columns());
      noise_ = std::max(error / 4, kRounding * kRounding);
      if (error < kJitter * kJitter) return spare > 2;
      if (round % 5 != 0) continue;
      if (!(error < 0.85 * checked)) return false;
      checked = error;
    }
  }

  LowRankModel settle(double tolerance) {
    const auto most_rounds = static_cast<size_t>(kLongestDrift / tolerance);
    bool settled = false;
    while (rounds_ < most_rounds && !settled) {
      checkpoint();
      settled = advance(tolerance);
    }
    fit_rows();
    const size_t rank = columns_.rank();
    arma::vec doubt(cells_.n_cols, arma::fill::zeros);
    for (size_t i = 0; i < rank && noise_ > kLeastUnequalNoise; ++i) {
      const arma::rowvec second_moment = columns_.moments.row(packed_position(i, i, rank + 1));
      doubt += (second_moment - arma::square(columns_.means.row(i))).t();
    }
    const arma::mat factors = (columns_.means.each_row() % unit_.t()).t();
    return {rows_.means.head_rows(rank).t(),
            factors.head_cols(rank),
            factors.col(rank),
            noise_ * arma::square(unit_),
            arma::clamp(doubt, 0, arma::datum::inf) % arma::square(unit_),
            settled || moved_ < kJitter};
  }

 private:
  // Whether the weakest component is near the least that can stay; see without_fading_components().
  bool may_fade() const {
    if (columns_.rank() == 0) return false;
    const double weakest = arma::accu(arma::square(columns_.means.row(columns_.rank() - 1)));
    return weakest < 4 * noise_ * std::sqrt(cells_.n_cols / arma::accu(table_.weights));
  }

  void fit_rows() {
    sum_equations(Operand(view(cells_)).t(), Operand(view(observed_)).t(), columns_, rows_);
    const Prior prior{arma::vec(columns_.rank(), arma::fill::ones), 1, noise_};
    const arma::vec freedom = solve_equations(prior, rows_, table_.weights.memptr());
    row_freedom_ = arma::dot(freedom, table_.weights);
  }

  // Returns the degrees of freedom that each column has left for its noise. Each component's prior
  // variance is its loadings' own mean square, so a weak one fades out.
  arma::vec fit_columns() {
    arma::vec variances = mean_moment(columns_).diag();
    variances.back() = kMeanPriorVariance;
    variances.resize(columns_.rank() + (table_.has_means ? 1 : 0));
    scale_columns(rows_.means, table_.weights);
    const arma::mat before = columns_.means;
    sum_equations(view(cells_), view(observed_), rows_, columns_);
    const arma::vec leverage = score_leverage(before);
    const arma::vec freedom = solve_equations({variances, 0, noise_}, columns_);

    const double n = arma::accu(table_.weights);
    const arma::mat row_moment = mean_moment(rows_) / arma::mean(table_.weights);
    const arma::mat map = principal_map(row_moment, mean_moment(columns_), table_.has_means);
    transform(without_fading_components(map, columns_, noise_, n), columns_);
    // Both sides count the freedom to mix the components, which changes no cell.
    return observed_weights_ - leverage - freedom % (1 - leverage / n);
  }

  // Each column's part in the degrees of freedom that the scores took: the sum over its observed
  // cells of w' Cov(z) w / noise. `columns_` holds the sums of its equations.
  arma::vec score_leverage(const arma::mat& factors) const {
    arma::vec leverage = observed_weights_;
    for (size_t j = 0; j < leverage.n_elem && noise_ > kLeastUnequalNoise; ++j) {
      double expected_squares = 0;
      for_triangle(factors.n_rows, [&](size_t a, size_t b, size_t at) {
        expected_squares +=
            (a == b ? 1 : 2) * factors.at(a, j) * factors.at(b, j) * columns_.moments.at(at, j);
      });
      leverage[j] = std::max(expected_squares - fitted_squares_[j], 0.0) / noise_;
    }
    const double total = arma::accu(leverage);
    return total > 0 ? arma::vec(leverage * (row_freedom_ / total)) : leverage;
  }

  // Each column's noise is shrunk towards a common fraction of its variance. Shrinking logarithms
  // keeps a column from being explained without error (a Heywood case), since that leaves it no
  // freedom.
  arma::vec column_noise(const arma::vec& squares, const arma::vec& spare) const {
    const arma::vec rows = arma::clamp(spare, 1e-3, arma::datum::inf);
    const arma::vec shares = squares / rows % arma::square(unit_);
    const arma::vec own = arma::log(arma::clamp(shares, 1e-4 * arma::median(shares) + 1e-30, 4));
    const double common = arma::dot(own, rows) / arma::accu(rows);
    const arma::vec shrunk = (rows % own + kNoisePriorRows * common) / (rows + kNoisePriorRows);
    const arma::vec noise = arma::exp(shrunk) / arma::square(unit_);
    return noise * (arma::accu(squares / noise) / arma::accu(rows));
  }

  void equalise(const arma::vec& noise) {
    noise_ = geometric_mean(noise);
    const arma::vec factors = arma::sqrt(noise_ / noise);
    scale_columns(cells_, factors);
    scale_columns(columns_.means, factors);
    scale_columns(columns_.moments, arma::square(factors));
    unit_ /= factors;
  }

  // Returns how far the filled cells moved, as a root mean square.
  double refill() {
    multiply(Operand(view(rows_.means)).t(), view(columns_.means), view(fitted_));
    double squares = 0;
    for (size_t g = 0; g < gaps_.size(); ++g) {
      const double unit = unit_[gaps_[g] / cells_.n_rows];
      const double step = fitted_[gaps_[g]] - fill_[g] / unit;
      squares += step * step;
      fill_[g] = fitted_[gaps_[g]] * unit;
    }
    return std::sqrt(squares / static_cast<double>(std::max<size_t>(gaps_.size(), 1)));
  }

  // Each column's, over its observed cells. Sums the fitted squares on the way.
  arma::vec residual_squares() {
    arma::vec squares(cells_.n_cols);
    fitted_squares_.set_size(cells_.n_cols);
    for_columns(cells_, [&](size_t j) {
      double residuals = 0;
      double fitted = 0;
      for (size_t i = 0; i < cells_.n_rows; ++i) {
        const double weight = observed_.at(i, j) * table_.weights[i];
        const double residual = cells_.at(i, j) - fitted_.at(i, j);
        residuals += weight * residual * residual;
        fitted += weight * fitted_.at(i, j) * fitted_.at(i, j);
      }
      squares[j] = residuals;
      fitted_squares_[j] = fitted;
    });
    return squares;
  }

  const GappedTable& table_;
  arma::mat cells_;     // zero in the gaps
  arma::mat observed_;  // zero in the gaps, otherwise one
  arma::mat fitted_;
  arma::vec unit_;
  arma::vec observed_weights_;
  arma::vec fitted_squares_;
  std::vector<size_t> gaps_;
  std::vector<double> fill_;  // in the table's units
  Factors rows_;
  Factors columns_;
  double row_freedom_ = 0;
  double noise_ = 0;
  double moved_ = 0;
  size_t rounds_ = 0;
  bool is_unequal_ = false;  // whether each column's noise is estimated
};

}  // namespace

LowRankModel fit_observed_cells(const GappedTable& table, const LowRankModel& start,
                                double tolerance) {
  const double lines = static_cast<double>(table.cells.rows + 2 * table.cells.cols);
  const double moments = lines * static_cast<double>(triangle_size(start.loadings.n_cols + 1));
  require_memory(sizeof(double) * (4.0 * table.cells.rows * table.cells.cols + moments),
                 "Give a smaller `k`, or use `missing = \"omit\"`.");
  begin_stage("filling gaps with rank " + std::to_string(start.loadings.n_cols));
  return Completion(table, start).settle(tolerance);
}

std::optional<LowRankModel> fit_without_noise(const GappedTable& table, const LowRankModel& start,
                                              double tolerance) {
  Completion completion(table, start);
  if (!completion.interpolate()) return std::nullopt;
  return completion.settle(tolerance);
}

}  // namespace princax
