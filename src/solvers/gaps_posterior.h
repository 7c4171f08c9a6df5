// Bayesian regressions of every line of a table, that is every row or every column, on the factors
// of the other side.
#pragma once

#include <array>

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
  const size_t lines = factors.moments.n_cols;
  const arma::vec packed =
      product(view(factors.moments), arma::ones(lines)) / static_cast<double>(lines);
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

// The normal equations of Width consecutive lines, whose sums are in `factors`. Lanes past the
// last line repeat it.
template <size_t Width>
class LineEquations {
 public:
  LineEquations(const Prior& prior, Factors& factors)
      : prior_(prior),
        factors_(factors),
        order_(factors.order()),
        free_(prior.variances.n_elem),
        systems_(free_) {}

  // Turns the sums into posteriors, in place, and writes the degrees of freedom that each line
  // took from the data. Each line's moments are multiplied by its weight, if there are `weights`.
  PRINCAX_INLINE void solve(Range lines, const double* weights, double* freedom) {
    Vector<Width> noise = Vector<Width>{} + prior_.noise;
    Vector<Width> weight = Vector<Width>{} + 1;
    for (size_t lane = 0; lane < Width; ++lane) {
      const size_t line = std::min(lines.begin + lane, lines.end - 1);
      means_[lane] = factors_.means.colptr(line);
      moments_[lane] = factors_.moments.colptr(line);
      if (weights != nullptr) weight[lane] = weights[line];
    }
    sweep(noise);
    if (raise_where_singular(noise)) sweep(noise);

    const Vector<Width> fixed = Vector<Width>{} + prior_.fixed;
    Vector<Width> taken{};
    for (size_t j = 0, at = 0; j < order_; ++j) {
      const Vector<Width> mean = j < free_ ? systems_.b(j) : fixed;
      scatter(mean, means_, j);
      if (j < free_) taken += 1 + noise * systems_.a(j, j) / prior_.variances[j];
      for (size_t i = j; i < order_; ++i, ++at) {
        const Vector<Width> moment =
            i < free_ ? systems_.b(i) * mean - noise * systems_.a(i, j) : fixed * mean;
        scatter(moment * weight, moments_, at);
      }
    }
    for (size_t lane = 0; lane < lines.size(); ++lane) freedom[lines.begin + lane] = taken[lane];
  }

 private:
  using Lines = std::array<double*, Width>;

  PRINCAX_INLINE static void gather(Vector<Width>& cells, const Lines& lines, size_t at) {
    PRINCAX_UNROLL
    for (size_t lane = 0; lane < Width; ++lane) cells[lane] = lines[lane][at];
  }

  PRINCAX_INLINE static void scatter(const Vector<Width>& cells, const Lines& lines, size_t at) {
    PRINCAX_UNROLL
    for (size_t lane = 0; lane < Width; ++lane) lines[lane][at] = cells[lane];
  }

  PRINCAX_INLINE void sweep(const Vector<Width>& noise) {
    for (size_t j = 0; j < free_; ++j) {
      const size_t top = packed_position(j, j, order_) - j;
      for (size_t i = j; i < free_; ++i) gather(systems_.a(i, j), moments_, top + i);
      systems_.a(j, j) += noise / prior_.variances[j];
      Vector<Width> with_last{};
      if (free_ < order_) gather(with_last, moments_, top + free_);
      gather(systems_.b(j), means_, j);
      systems_.b(j) -= prior_.fixed * with_last;
    }
    systems_.sweep();
  }

  // Where the cells leave a direction open, the prior that should settle it can be lost to
  // rounding. More noise strengthens the prior. Returns whether any line needed that.
  PRINCAX_INLINE bool raise_where_singular(Vector<Width>& noise) {
    bool is_any_singular = false;
    for (size_t lane = 0; lane < Width; ++lane) {
      bool is_singular = false;
      double signal = 0;
      for (size_t i = 0; i < free_; ++i) {
        const double squares = moments_[lane][packed_position(i, i, order_)];
        const double inflation = -systems_.a(i, i)[lane] * squares;
        is_singular = is_singular || !(inflation >= 0 && inflation < kLargestInflation);
        signal = std::max(signal, squares * prior_.variances[i]);
      }
      if (is_singular) noise[lane] = std::max(prior_.noise, signal / kLargestInflation);
      is_any_singular = is_any_singular || is_singular;
    }
    return is_any_singular;
  }

  const Prior& prior_;
  Factors& factors_;
  size_t order_;
  size_t free_;
  SmallSystems<Width> systems_;
  Lines means_{};
  Lines moments_{};
};

struct SolveLines {
  template <size_t Width>
  PRINCAX_INLINE static void run(const Prior& prior, Factors& factors, Range lines,
                                 const double* weights, double* freedom) {
    LineEquations<Width> equations(prior, factors);
    for (size_t first = lines.begin; first < lines.end; first += Width) {
      if ((first - lines.begin) % 256 == 0) checkpoint();
      equations.solve(lines.from(first, Width), weights, freedom);
    }
  }
};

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
inline arma::vec solve_equations(const Prior& prior, Factors& own,
                                 const double* weights = nullptr) {
  const size_t lines = own.means.n_cols;
  arma::vec freedom(lines);
  const double operations = 4 * std::pow(own.order() + 4, 3) * static_cast<double>(lines);
  parallel_ranges({0, lines}, operations, [&](Range range) {
    on_cpu<SolveLines>(prior, own, range, weights, freedom.memptr());
  });
  return freedom;
}

// Replaces every factor f by map * f, and so its moments M by map * M * map'. The M of many lines
// stand side by side, so that two products serve them all.
inline void transform(const arma::mat& map, Factors& factors) {
  const size_t lines = factors.means.n_cols;
  const size_t from = map.n_cols;
  const size_t to = map.n_rows;
  const size_t step = divide_up(8192, from * from);
  arma::mat moments = uninitialised(triangle_size(to), lines);
  const double operations = 40 * std::pow(from + 4, 2) * static_cast<double>(lines);
  parallel_ranges({0, lines}, operations, [&](Range range) {
    for (size_t first = range.begin; first < range.end; first += step) {
      const size_t count = range.from(first, step).size();
      arma::mat squares = uninitialised(from, from * count);
      for (size_t line = 0; line < count; ++line) {
        unpack(factors.moments.colptr(first + line),
               {squares.colptr(line * from), from, from, from});
      }
      // Row i of a line's map * M becomes column line + count * i.
      arma::mat halfway = product(Operand(view(squares)).t(), map.t());
      halfway.reshape(from, count * to);
      const arma::mat mapped = product(view(map), halfway);
      for (size_t line = 0; line < count; ++line) {
        for_triangle(to, [&](size_t i, size_t j, size_t at) {
          moments.at(at, first + line) = mapped.at(i, line + count * j);
        });
      }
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
