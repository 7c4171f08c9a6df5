// The centre and spread of each column, unmoved by up to half of its values.
#include <algorithm>
#include <cmath>
#include <vector>

#include "r_call.h"
#include "r_objects.h"
#include "runtime/threads.h"

namespace princax {
namespace {

struct Estimate {
  double center;
  double scale;
};

// The part of the values that an estimate rests on, and the radius that holds so much of a
// standard normal distribution.
struct Coverage {
  double fraction;
  double normal_radius;
};

// The middle of the shortest interval with over that part of the values (for a half, the
// "shorth"), and its length as a normal standard deviation.
Estimate shortest_interval(const std::vector<double>& sorted, Coverage coverage) {
  const auto span = static_cast<size_t>(coverage.fraction * static_cast<double>(sorted.size()));
  const auto radius = [&](size_t first) { return sorted[first + span] / 2 - sorted[first] / 2; };
  size_t best = 0;
  for (size_t first = 1; first + span < sorted.size(); ++first) {
    if (radius(first) < radius(best)) best = first;
  }
  return {sorted[best] + radius(best), radius(best) / coverage.normal_radius};
}

// The mean and standard deviation of the values within 2.5 scales of the centre. A normal sample
// that is cut there keeps 0.9113 of its variance.
Estimate reweight(const std::vector<double>& values, Estimate start) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    const double z = (value - start.center) / start.scale;
    if (std::abs(z) > 2.5) continue;
    count += 1;
    sum += z;
    squares += z * z;
  }
  const double variance = (squares - sum * sum / count) / (count - 1) / 0.9113;
  if (!(variance > 1e-8)) return start;
  return {start.center + start.scale * sum / count, start.scale * std::sqrt(variance)};
}

Estimate estimate(std::vector<double>& values, Coverage coverage) {
  std::sort(values.begin(), values.end());
  Estimate found = shortest_interval(values, coverage);
  if (found.scale > 0) return reweight(values, found);
  // Most of the values are equal, as in a 0/1 column. The mean deviation still has a size.
  const auto count = static_cast<double>(values.size());
  for (const double value : values) found.scale += std::abs(value - found.center) / count;
  return found;
}

Rcpp::List robust_columns(ConstView cells, double fraction) {
  if (cells.rows == 0 || !(fraction > 0 && fraction < 1)) {
    throw princax_error("A robust centre needs rows, and a fraction between 0 and 1.");
  }
  const Coverage coverage{fraction, R::qnorm(0.5 + fraction / 2, 0, 1, 1, 0)};
  Rcpp::NumericVector center = new_vector(cells.cols);
  Rcpp::NumericVector scale = new_vector(cells.cols);
  double* centers = center.begin();
  double* scales = scale.begin();
  const double operations = 500.0 * static_cast<double>(cells.rows * cells.cols);
  parallel_ranges({0, cells.cols}, operations, [&](Range columns) {
    std::vector<double> values(cells.rows);
    for (size_t j = columns.begin; j < columns.end; ++j) {
      checkpoint();
      for (size_t i = 0; i < cells.rows; ++i) values[i] = cells(i, j);
      const Estimate found = estimate(values, coverage);
      centers[j] = found.center;
      scales[j] = found.scale;
    }
  });
  return Rcpp::List::create(Rcpp::Named("center") = center, Rcpp::Named("scale") = scale);
}

}  // namespace
}  // namespace princax

// `cells` is a matrix of finite doubles.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_robust_columns(SEXP cells, double fraction) {
  return princax::call_from_r(
      [&] { return princax::robust_columns(princax::read_matrix(cells, "cells"), fraction); });
}
