#include "completion.h"

#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "sweep.h"

namespace princax {
namespace {

// The rounds allowed, times the tolerance: cells that have drifted by this many standard deviations
// of the noise are not going to settle.
constexpr double kLongestDrift = 6;
// In the table's units, where the widest column has a spread of one.
constexpr double kRounding = 1e-14;
constexpr double kMeanPriorVariance = 1e4;
// How far collinearity may inflate a variance before a system counts as singular.
constexpr double kLargestInflation = 1e11;
// Rounding in nearly singular lines can keep the filled cells moving by this much for ever.
constexpr double kJitter = 1e-6;
// The small errors of singular lines must not pass for a component.
constexpr double kLeastComponentVariance = 1e-13;

// The posteriors of all rows, or of all columns: one column here for each. A row's factor is its
// scores and then 1; a column's is its loadings and then its mean. Their dot product is the cell.
struct Factors {
  arma::mat means;
  arma::mat moments;  // E[f f'], as the lower triangle by columns

  size_t order() const { return means.n_rows; }
  size_t rank() const { return order() - 1; }
};

size_t triangle_size(size_t order) { return order * (order + 1) / 2; }

size_t diagonal_position(size_t i, size_t order) {
  return triangle_size(order) - triangle_size(order - i);
}

// Calls visit(row, col, position) for each cell of a packed lower triangle.
template <class Visit>
void for_triangle(size_t order, Visit visit) {
  size_t position = 0;
  for (size_t j = 0; j < order; ++j) {
    for (size_t i = j; i < order; ++i) visit(i, j, position++);
  }
}

void unpack(const double* packed, View square) {
  for_triangle(square.rows,
               [&](size_t i, size_t j, size_t at) { square(i, j) = square(j, i) = packed[at]; });
}

arma::mat mean_moment(const Factors& factors) {
  const arma::vec packed = arma::mean(factors.moments, 1);
  arma::mat square(factors.order(), factors.order());
  unpack(packed.memptr(), view(square));
  return square;
}

Factors certain_factors(const arma::mat& means) {
  Factors factors{means, uninitialised(triangle_size(means.n_rows), means.n_cols)};
  for (size_t line = 0; line < means.n_cols; ++line) {
    for_triangle(means.n_rows, [&](size_t i, size_t j, size_t at) {
      factors.moments.at(at, line) = means.at(i, line) * means.at(j, line);
    });
  }
  return factors;
}

struct Prior {
  arma::vec variances;  // of the free coordinates: all of them, or all but the last
  double fixed;         // the last coordinate, where it is not free
  double noise;
};

// Solves one line's normal equations, whose sums are in `mean` and `moment`. False where they are
// singular to working precision.
bool sweep_line(const Prior& prior, double noise, size_t order, const double* mean,
                const double* moment, SmallSystem& system) {
  const size_t free = prior.variances.n_elem;
  for (size_t i = 0; i < free; ++i) system.b(i) = mean[i];
  for_triangle(order, [&](size_t i, size_t j, size_t at) {
    if (i < free) {
      system.a(i, j) = moment[at];
    } else if (j < free) {
      system.b(j) -= prior.fixed * moment[at];
    }
  });
  for (size_t i = 0; i < free; ++i) system.a(i, i) += noise / prior.variances[i];
  system.sweep();
  for (size_t i = 0; i < free; ++i) {
    const double inflation = -system.a(i, i) * moment[diagonal_position(i, order)];
    if (!(inflation >= 0 && inflation < kLargestInflation)) return false;
  }
  return true;
}

// Turns one line's sums into its posterior, in place. Returns the degrees of freedom that it took
// from the data.
double solve_line(const Prior& prior, size_t order, SmallSystem& system, double* mean,
                  double* moment) {
  const size_t free = prior.variances.n_elem;
  double noise = prior.noise;
  if (!sweep_line(prior, noise, order, mean, moment, system)) {
    // The cells leave a direction open, and the prior that should settle it is lost to rounding.
    for (size_t i = 0; i < free; ++i) {
      const double signal = moment[diagonal_position(i, order)] * prior.variances[i];
      noise = std::max(noise, signal / kLargestInflation);
    }
    sweep_line(prior, noise, order, mean, moment, system);
  }

  double freedom = 0;
  mean[order - 1] = prior.fixed;
  for (size_t i = 0; i < free; ++i) {
    mean[i] = system.b(i);
    freedom += 1 + noise * system.a(i, i) / prior.variances[i];
  }
  for_triangle(order, [&](size_t i, size_t j, size_t at) {
    moment[at] = mean[i] * mean[j] - (i < free ? noise * system.a(i, j) : 0);
  });
  return freedom;
}

// Regresses each column of `cells` on the other side's factors, over the cells that `observed`
// marks. The sums of all the regressions are two matrix products.
arma::vec regress(const Operand& cells, const Operand& observed, const Factors& other,
                  const Prior& prior, Factors& own) {
  const size_t lines = cells.cols();
  const size_t order = other.order();
  own.means.set_size(order, lines);
  own.moments.set_size(triangle_size(order), lines);
  multiply(view(other.means), cells, view(own.means));
  multiply(view(other.moments), observed, view(own.moments));

  arma::vec freedom(lines);
  const double operations = 8 * std::pow(order + 4, 3) * static_cast<double>(lines);
  parallel_ranges({0, lines}, operations, [&](Range range) {
    SmallSystem system(prior.variances.n_elem);
    for (size_t line = range.begin; line < range.end; ++line) {
      if (line % 256 == 0) checkpoint();
      freedom[line] =
          solve_line(prior, order, system, own.means.colptr(line), own.moments.colptr(line));
    }
  });
  return freedom;
}

// Replaces every factor f by map * f.
void transform(const arma::mat& map, Factors& factors) {
  const size_t lines = factors.means.n_cols;
  const size_t from = map.n_cols;
  const size_t to = map.n_rows;
  arma::mat moments = uninitialised(triangle_size(to), lines);
  const double operations = 40 * std::pow(from + 4, 2) * static_cast<double>(lines);
  parallel_ranges({0, lines}, operations, [&](Range range) {
    arma::mat square(from, from);
    for (size_t line = range.begin; line < range.end; ++line) {
      unpack(factors.moments.colptr(line), view(square));
      const arma::mat mapped = product(view(map), product(view(map), square).t());
      for_triangle(to,
                   [&](size_t i, size_t j, size_t at) { moments.at(at, line) = mapped.at(i, j); });
    }
  });
  factors = {product(view(map), factors.means), std::move(moments)};
}

// The map of the columns' factors to the equivalent model whose scores are centred and white and
// whose loadings are orthogonal. Alternating steps alone would take thousands of rounds to get
// there.
arma::mat principal_map(const arma::mat& row_moment, const arma::mat& column_moment, bool centre) {
  const size_t rank = row_moment.n_rows - 1;
  arma::mat map(rank + 1, rank + 1, arma::fill::eye);
  if (rank == 0) return map;
  const arma::span head(0, rank - 1);
  const arma::vec shift = row_moment(head, arma::span(rank)) * (centre ? 1 : 0);
  const arma::mat score_covariance = row_moment(head, head) - shift * shift.t();
  const arma::mat loading_moment = column_moment(head, head);
  arma::mat score_root;
  arma::mat loading_root;
  arma::mat left;
  arma::mat right;
  arma::vec strengths;
  // Where a factorisation fails the model is still right, and only slower to settle.
  if (arma::chol(score_root, score_covariance) && arma::chol(loading_root, loading_moment) &&
      arma::svd_econ(left, strengths, right, arma::mat(score_root * loading_root.t()))) {
    map(head, head) = left.t() * score_root;
    map(arma::span(rank), head) = shift.t();
  }
  return map;
}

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

class Completion {
 public:
  Completion(const GappedTable& table, const LowRankModel& start)
      : table_(table),
        cells_(uninitialised(table.cells.rows, table.cells.cols)),
        observed_(uninitialised(cells_.n_rows, cells_.n_cols)),
        fitted_(uninitialised(cells_.n_rows, cells_.n_cols)),
        columns_(certain_factors(arma::join_rows(start.loadings, start.means).t())),
        noise_(std::max(start.noise, kRounding * kRounding)) {
    for (size_t i = 0; i < cells_.n_elem; ++i) {
      const bool is_gap = std::isnan(table.cells.cells[i]);
      cells_[i] = is_gap ? 0 : table.cells.cells[i];
      observed_[i] = is_gap ? 0 : 1;
      if (is_gap) gaps_.push_back(i);
    }
    fill_.resize(gaps_.size());
    observed_weight_ = arma::accu(inner_product(view(observed_), table.weights));
  }

  // One round. Returns whether the model has settled.
  bool advance(double tolerance) {
    const double row_freedom = arma::dot(fit_rows(), table_.weights);
    moved_ = refill();
    const double squares = residual_squares();
    const double column_freedom = arma::accu(fit_columns());

    // Both sides count the freedom to mix the components, which changes no cell.
    const double shared = row_freedom / arma::accu(table_.weights) * column_freedom / cells_.n_cols;
    const double left_over =
        std::max(observed_weight_ - row_freedom - column_freedom + shared, 1.0);
    // A model with about as much freedom as cells overstates the noise, which would drop good
    // components. So the noise rises by steps, while the surplus ones go.
    const double estimate = squares / left_over;
    const double highest = std::max(2 * noise_, squares / observed_weight_);
    noise_ = std::max(std::min(estimate, highest), kRounding * kRounding);
    return estimate <= highest && moved_ <= tolerance * std::sqrt(noise_) + kRounding;
  }

  LowRankModel finish(bool settled) {
    fit_rows();
    const size_t rank = columns_.rank();
    return {rows_.means.head_rows(rank).t(), columns_.means.head_rows(rank).t(),
            columns_.means.row(rank).t(), noise_, settled || moved_ < kJitter};
  }

 private:
  arma::vec fit_rows() {
    const Prior prior{arma::vec(columns_.rank(), arma::fill::ones), 1, noise_};
    return regress(Operand(view(cells_)).t(), Operand(view(observed_)).t(), columns_, prior, rows_);
  }

  // Each component's prior variance is its loadings' own mean square, so a weak one fades out.
  arma::vec fit_columns() {
    arma::vec variances = mean_moment(columns_).diag();
    variances.back() = kMeanPriorVariance;
    variances.resize(columns_.rank() + (table_.has_means ? 1 : 0));
    rows_.means.each_row() %= table_.weights.t();
    rows_.moments.each_row() %= table_.weights.t();
    arma::vec freedom =
        regress(view(cells_), view(observed_), rows_, {variances, 0, noise_}, columns_);

    const arma::mat row_moment = mean_moment(rows_) / arma::mean(table_.weights);
    const arma::mat map = principal_map(row_moment, mean_moment(columns_), table_.has_means);
    transform(without_fading_components(map, columns_, noise_, arma::accu(table_.weights)),
              columns_);
    return freedom;
  }

  // Returns how far the filled cells moved, as a root mean square.
  double refill() {
    multiply(Operand(view(rows_.means)).t(), view(columns_.means), view(fitted_));
    double squares = 0;
    for (size_t g = 0; g < gaps_.size(); ++g) {
      const double step = fitted_[gaps_[g]] - fill_[g];
      squares += step * step;
      fill_[g] = fitted_[gaps_[g]];
    }
    return std::sqrt(squares / static_cast<double>(std::max<size_t>(gaps_.size(), 1)));
  }

  double residual_squares() const {
    double squares = 0;
    for (size_t j = 0; j < cells_.n_cols; ++j) {
      squares += arma::accu(arma::square(cells_.col(j) - fitted_.col(j)) % observed_.col(j) %
                            table_.weights);
    }
    return squares;
  }

  const GappedTable& table_;
  arma::mat cells_;     // zero in the gaps
  arma::mat observed_;  // zero in the gaps, otherwise one
  arma::mat fitted_;
  std::vector<size_t> gaps_;
  std::vector<double> fill_;
  double observed_weight_ = 0;
  Factors rows_;
  Factors columns_;
  double noise_;
  double moved_ = 0;
};

}  // namespace

LowRankModel fit_observed_cells(const GappedTable& table, const LowRankModel& start,
                                double tolerance) {
  const double lines = static_cast<double>(table.cells.rows + 2 * table.cells.cols);
  const double moments = lines * static_cast<double>(triangle_size(start.loadings.n_cols + 1));
  require_memory(sizeof(double) * (4.0 * table.cells.rows * table.cells.cols + moments),
                 "Give a smaller `k`, or use `missing = \"omit\"`.");

  begin_stage("filling gaps with rank " + std::to_string(start.loadings.n_cols));
  Completion completion(table, start);
  const auto most_rounds = static_cast<size_t>(kLongestDrift / tolerance);
  bool settled = false;
  for (size_t round = 0; round < most_rounds && !settled; ++round) {
    checkpoint();
    settled = completion.advance(tolerance) && round > 1;
  }
  return completion.finish(settled);
}

}  // namespace princax
