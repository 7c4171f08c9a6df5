// Bayesian regressions of every line of a table, that is every row or every column, on the factors
// of the other side.
#pragma once

#include "../runtime/threads.h"
#include "gaps_sweep.h"
#include "products.h"

namespace princax {

// How far collinearity may inflate a variance before a system counts as singular.
constexpr double kLargestInflation = 1e11;

// The posteriors of all rows, or of all columns: one column here for each. A row's factor is its
// scores and then 1; a column's is its loadings and then its mean. Their dot product is the cell.
struct Factors {
  arma::mat means;
  arma::mat moments;  // E[f f'], as the lower triangle by columns

  size_t order() const { return means.n_rows; }
  size_t rank() const { return order() - 1; }
};

inline size_t triangle_size(size_t order) { return order * (order + 1) / 2; }

inline size_t diagonal_position(size_t i, size_t order) {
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

inline void unpack(const double* packed, View square) {
  for_triangle(square.rows,
               [&](size_t i, size_t j, size_t at) { square(i, j) = square(j, i) = packed[at]; });
}

inline arma::mat mean_moment(const Factors& factors) {
  const arma::vec packed = arma::mean(factors.moments, 1);
  arma::mat square(factors.order(), factors.order());
  unpack(packed.memptr(), view(square));
  return square;
}

inline Factors certain_factors(const arma::mat& means) {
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
inline bool sweep_line(const Prior& prior, double noise, size_t order, const double* mean,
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
inline double solve_line(const Prior& prior, size_t order, SmallSystem& system, double* mean,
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

// The sums for regressing each column of `cells` on the other side's factors, over the cells that
// `observed` marks. Two matrix products give them for all the regressions.
inline void sum_equations(const Operand& cells, const Operand& observed, const Factors& other,
                          Factors& own) {
  own.means.set_size(other.order(), cells.cols());
  own.moments.set_size(triangle_size(other.order()), cells.cols());
  multiply(view(other.means), cells, view(own.means));
  multiply(view(other.moments), observed, view(own.moments));
}

// Turns all lines' sums into posteriors, and returns each line's degrees of freedom.
inline arma::vec solve_equations(const Prior& prior, Factors& own) {
  const size_t lines = own.means.n_cols;
  const size_t order = own.order();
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
inline void transform(const arma::mat& map, Factors& factors) {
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
inline arma::mat principal_map(const arma::mat& row_moment, const arma::mat& column_moment,
                               bool centre) {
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

}  // namespace princax
