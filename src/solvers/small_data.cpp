#include "small_data.h"

#include <limits>

#include "../data/dense_cells.h"
#include "../runtime/serial_blas.h"
#include "accuracy.h"
#include "lesson.h"
#include "products.h"
#include "small_components.h"

namespace princax {
namespace {

constexpr size_t kMostRows = 1500;
constexpr size_t kMostCols = 100;

bool is_lesson_used = true;

// Whether products of a few such numbers stay far from overflow and underflow.
bool is_moderate(double value) { return value == 0 || std::abs(std::ilogb(value)) < 200; }

// The lesson knows only the rows' own mean. A standard may come from other rows, or skip gaps.
bool has_same_center(const Standard& standard, const arma::mat& x, const arma::mat& centred) {
  for (size_t j = 0; j < x.n_cols; ++j) {
    const double asked = x(0, j) - standard.center[j] - standard.center_low[j];
    const double rounding = 1e-14 * (std::abs(asked) + standard.sdev[j]);
    if (!(std::abs(centred(0, j) - asked) <= rounding)) return false;
  }
  return true;
}

void apply_scale(const PlainTable& table, arma::mat& centred) {
  const double* scale = table.standard.scale;
  for (size_t j = 0; j < centred.n_cols; ++j) {
    centred.col(j) *= table.unit / (scale == nullptr ? 1 : scale[j]);
  }
  for (const size_t j : table.standard.constant) centred.col(j).zeros();
}

// A BLAS may add a column's n products in one run, which rounds more than the kernels' blocked sums
// do. The repair of small components would trust an eigenvalue that only those sums can resolve.
bool needs_blocked_sums(const Data& data, const arma::vec& values) {
  const double plain_rounding =
      std::numeric_limits<double>::epsilon() * static_cast<double>(data.rows()) / 4;
  return std::any_of(values.begin(), values.end(), [&](double value) {
    return is_resolved(value, data.rounding() * values[0], values[0]) &&
           !is_resolved(value, plain_rounding * values[0], values[0]);
  });
}

}  // namespace

bool is_lesson_size(size_t rows, size_t cols) {
  return is_lesson_used && rows <= kMostRows && cols <= kMostCols;
}

void use_lesson(bool is_used) { is_lesson_used = is_used; }

std::optional<arma::mat> center_by_lesson(const PlainTable& table) {
  const Standard& standard = table.standard;
  const auto* dense = dynamic_cast<const DenseCells*>(&table.cells);
  if (dense == nullptr || !is_lesson_size(dense->rows, dense->cols)) return std::nullopt;
  if (standard.center == nullptr || standard.center_low == nullptr) return std::nullopt;
  if (standard.fill != nullptr || standard.conditions) return std::nullopt;
  const size_t cols = dense->cols;
  for (const double* values : {standard.center, standard.sdev, standard.scale}) {
    if (values != nullptr && !std::all_of(values, values + cols, is_moderate)) return std::nullopt;
  }
  arma::mat x = uninitialised(dense->rows, cols);
  copy_cells(dense->operand(), view(x));
  arma::mat centred = lesson::center_columns(x);
  if (!has_same_center(standard, x, centred)) return std::nullopt;
  apply_scale(table, centred);
  return centred;
}

std::optional<Eigenpairs> solve_by_lesson(const PlainTable& table, const Data& data, bool of_rows,
                                          const Wanted& wanted) {
  std::optional<arma::mat> centred = center_by_lesson(table);
  if (!centred) return std::nullopt;
  if (of_rows) arma::inplace_trans(*centred);
  const SerialBlas serial;
  std::optional<Eigenpairs> pairs = lesson::eigen_sym(lesson::covariance(*centred));
  if (!pairs) return std::nullopt;
  pairs->values *= static_cast<double>(data.rows() - 1);
  const size_t k = wanted.count_in(pairs->values);
  if (needs_blocked_sums(data, pairs->values.head(k))) return std::nullopt;
  if (!resolve_by_rotation(data, *pairs, k)) return std::nullopt;
  return lesson::keep_first(*pairs, k);
}

}  // namespace princax
