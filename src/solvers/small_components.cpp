#include "small_components.h"

#include "../runtime/watch.h"
#include "accuracy.h"
#include "symmetric.h"

namespace princax {
namespace {

// The first eigenvalue from `first` on that this much noise leaves unresolved.
size_t first_unresolved(const arma::vec& values, size_t first, double noise) {
  while (first < values.n_elem && is_resolved(values[first], noise, values[0])) ++first;
  return first;
}

// The rounding error of A' * (A * v), for a unit v that is orthogonal to the eigenvectors above
// `top`. A * v has length sqrt(top), and A' has norm sqrt(first_value). `first_value` is zero if
// nothing has been deflated.
double deflated_noise(const Data& data, double top, double first_value) {
  if (first_value == 0) return data.rounding() * top;
  return data.rounding() * std::max(top, std::sqrt(std::max(top, 0.0) * first_value) / 8);
}

// One step of power iteration on the leading vectors. Their errors would otherwise leak large
// variance into the orthogonal complement, where the small components are sought.
void sharpen(const Data& data, Eigenpairs& pairs, Range cols, Random& random) {
  arma::mat block = borrow_cols(pairs.vectors, cols);
  block = cross_times(data, block);
  orthonormalise(pairs.vectors, {0, cols.end}, random);
}

// Whether the data have only rounding left beyond the first `count` eigenvectors, by power
// iteration on a random block. Its estimate is within a small factor of the largest value left.
bool is_rest_negligible(const Data& data, const Eigenpairs& pairs, size_t count, Random& random) {
  const ConstView leading = view(pairs.vectors).col_block({0, count});
  const double negligible = std::pow(kAbsolute / 8, 2) * pairs.values[0];
  arma::mat probe(data.cols(), 8, arma::fill::none);
  random.fill(view(probe));
  for (int pass = 0; pass < 2; ++pass) {
    for (int twice = 0; twice < 2; ++twice) project_out(leading, probe);
    probe =
        cross_times(data, probe.each_row() / arma::sqrt(arma::sum(arma::square(probe)) + 1e-300));
    for (int twice = 0; twice < 2; ++twice) project_out(leading, probe);
    if (arma::sum(arma::square(probe)).max() > negligible * negligible) return false;
  }
  return true;
}

// Solves the eigenproblem of the scores on the vectors from `first` on. Rounding has left a trace
// of the leading components in those scores, which `regresses` takes out first.
bool rotate_trailing(const Data& data, Eigenpairs& pairs, size_t first, bool regresses) {
  const size_t size = data.cols();
  const size_t count = size - first;
  arma::mat leading = borrow_cols(pairs.vectors, {0, first});
  arma::mat trailing = borrow_cols(pairs.vectors, {first, size});

  // With the scores T = A * trailing, the top of `sums` is A' * T and the bottom T' * T.
  arma::mat sums = uninitialised(size + count, count);
  sum_over_panels(data, count, view(sums), [&](const Data& panel, View sum) {
    arma::mat scores(panel.rows(), count, arma::fill::none);
    panel.times(view(trailing).read_only(), view(scores), Write::kSet, nullptr);
    if (regresses) {
      panel.transposed()->times(view(scores).read_only(), sum.row_block({0, size}), Write::kAdd,
                                nullptr);
    }
    multiply(Operand(view(scores)).t(), view(scores), sum.row_block({size, size + count}),
             Write::kAdd);
  });
  arma::mat scatter = sums.tail_rows(count);
  if (regresses) {
    const arma::mat coupling = inner_product(view(leading), sums.head_rows(size));
    const arma::mat slopes = coupling.each_col() / pairs.values.head(first);
    scatter -= inner_product(view(coupling), slopes);
    // For slopes S below 1e-8, [I -S; S' I] is orthogonal to within S'S, which is below rounding.
    multiply(view(leading), view(slopes), view(trailing), Write::kSubtract);
    multiply(view(trailing), Operand(view(slopes)).t(), view(leading), Write::kAdd);
  }
  const std::optional<Eigenpairs> inner = eigen_sym(arma::symmatu(scatter));
  if (!inner) return false;
  multiply_in_place(view(trailing), inner->vectors);
  pairs.values.tail(count) = inner->values;
  return true;
}

}  // namespace

bool resolve_by_rotation(const Data& data, Eigenpairs& pairs, size_t count) {
  const arma::vec& values = pairs.values;
  Random random;
  for (size_t top = 0;;) {
    const double noise = data.rounding() * values[top];
    if (first_unresolved(values, top, noise) >= count) break;
    begin_stage("small components");
    size_t first = top + 1;
    while (first < values.n_elem && 2 * kRelative * values[first] >= noise) ++first;
    // The leading components' trace adds at most 2e-8 of the noise to an eigenvalue, which is
    // within the promise for those well above the noise.
    const bool reaches_noise = top > 0 || values[count - 1] < 16 * noise;
    // Data of low rank are common, and far cheaper to confirm than to solve again.
    if (reaches_noise && top == 0 && 2 * first < values.n_elem) {
      sharpen(data, pairs, {0, first}, random);
      // The leading vectors moved by at most 1e-8, so one projection restores orthonormality
      // to 1e-16.
      arma::mat trailing = borrow_cols(pairs.vectors, {first, values.n_elem});
      project_out(view(pairs.vectors).col_block({0, first}).read_only(), trailing);
      if (is_rest_negligible(data, pairs, first, random)) {
        pairs.values.tail(trailing.n_cols).zeros();
        break;
      }
    }
    if (!rotate_trailing(data, pairs, first, reaches_noise)) return false;
    top = first;
  }
  pairs.sort();
  return true;
}

bool resolve_by_deflation(const Data& data, Eigenpairs& pairs, double budget) {
  const size_t count = pairs.values.n_elem;
  Random random;
  for (size_t top = 0;;) {
    const double noise = deflated_noise(data, pairs.values[top], top == 0 ? 0 : pairs.values[0]);
    const size_t first = first_unresolved(pairs.values, top + 1, noise);
    if (first == count) break;
    begin_stage("small components");
    sharpen(data, pairs, {top, first}, random);
    if (is_rest_negligible(data, pairs, first, random)) {
      pairs.values.tail(count - first).zeros();
      orthonormalise(pairs.vectors, {first, count}, random);
      break;
    }
    const std::optional<Eigenpairs> rest = krylov(
        problem_on_data(data, {count - first}, budget,
                        view(pairs.vectors).col_block({0, first}).read_only(), pairs.values[0]));
    if (!rest) return false;
    pairs.values.tail(count - first) = rest->values;
    pairs.vectors.tail_cols(count - first) = rest->vectors;
    top = first;
  }
  pairs.sort();
  return true;
}

KrylovProblem problem_on_data(const Data& data, const Wanted& wanted, double budget,
                              ConstView locked, double first_value) {
  KrylovProblem problem;
  problem.size = data.cols();
  problem.times = [&data](const arma::mat& block) { return cross_times(data, block); };
  problem.wanted = wanted;
  problem.tolerance = [&data, first_value](double value, double top) {
    const double noise = deflated_noise(data, top, first_value);
    const bool counts = value >= top || is_resolved(value, noise, std::max(top, first_value));
    return counts ? kResidual * std::abs(value) + noise / 16 : HUGE_VAL;
  };
  problem.locked = locked;
  problem.product_cost = 2 * data.effort().octet_product;
  problem.budget = budget;
  problem.vectors_per_pass = data.effort().vectors_per_pass;
  return problem;
}

}  // namespace princax
