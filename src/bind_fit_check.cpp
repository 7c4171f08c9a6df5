// Whether the parts of a fit still agree. Every use of a fit asks, and in R the asking would take
// longer than the prediction of a row.
#include <algorithm>
#include <cmath>
#include <string>

#include "r_objects.h"

namespace princax {
namespace {

bool is_absent(SEXP value) { return TYPEOF(value) == NILSXP; }
bool is_list(SEXP value) { return TYPEOF(value) == VECSXP; }

bool is_false(SEXP value) {
  return TYPEOF(value) == LGLSXP && Rf_xlength(value) == 1 && LOGICAL_ELT(value, 0) == 0;
}

bool is_doubles(SEXP values, R_xlen_t count) {
  return TYPEOF(values) == REALSXP && Rf_xlength(values) == count;
}

// So many doubles, each at least `least` and none NA.
bool is_complete(SEXP values, R_xlen_t count, double least = -HUGE_VAL) {
  if (!is_doubles(values, count)) return false;
  const double* begin = REAL_RO(values);
  return std::all_of(begin, begin + count, [least](double value) { return value >= least; });
}

R_xlen_t rows_if_cols(SEXP matrix, R_xlen_t cols) {
  return Rf_isMatrix(matrix) != FALSE && Rf_ncols(matrix) == cols ? Rf_nrows(matrix) : -1;
}

bool has_column_names(SEXP matrix) {
  SEXP names = Rf_getAttrib(matrix, R_DimNamesSymbol);
  return is_list(names) && !is_absent(VECTOR_ELT(names, 1));
}

bool is_frame(SEXP value) { return is_list(value) && Rf_inherits(value, "data.frame") != FALSE; }

bool is_varimax(SEXP turned, R_xlen_t d, R_xlen_t k) {
  return is_complete(field(turned, "sdev"), k) && is_complete(field(turned, "turn"), k * k) &&
         is_complete(field(turned, "rotation"), d * k);
}

std::string first_unsound_field(SEXP fit) {
  const char* unsound = nullptr;
  const auto require = [&](const char* name, auto is_sound) {
    if (unsound == nullptr && !is_sound(field(fit, name))) unsound = name;
  };
  const auto allow = [&](const char* name, auto is_sound) {
    require(name, [&](SEXP value) { return is_absent(value) || is_sound(value); });
  };

  const R_xlen_t k = Rf_xlength(field(fit, "sdev"));
  const R_xlen_t d = rows_if_cols(field(fit, "rotation"), k);
  const auto is_per_column = [d](SEXP values) { return is_complete(values, d); };
  require("sdev", [k](SEXP sdev) { return k > 0 && is_complete(sdev, k, 0); });
  require("rotation",
          [&](SEXP axes) { return d >= k && is_complete(axes, d * k) && has_column_names(axes); });
  for (const char* name : {"center", "scale"}) {
    require(name, [&](SEXP values) { return is_false(values) || is_per_column(values); });
  }
  require("column_sdev", is_per_column);
  allow("center_low", is_per_column);
  require("total_sdev", [](SEXP total) { return is_complete(total, 1, 5e-324); });
  for (const char* name : {"constant", "omitted"}) {
    require(name, [](SEXP positions) { return TYPEOF(positions) == INTSXP; });
  }
  allow("recipe", is_list);
  allow("summarised", is_list);
  allow("imputed", is_frame);
  allow("varimax", [&](SEXP turned) { return is_varimax(turned, d, k); });

  // Rows of weight zero do not count in n, but have a place in what is kept for each row.
  SEXP n = field(fit, "n");
  const double count = Rf_isNumeric(n) != FALSE && Rf_xlength(n) == 1 ? Rf_asReal(n) : 0;
  require("n", [count](SEXP /*n*/) { return count >= 2 && count < 0x1p62; });
  if (unsound != nullptr) return unsound;
  SEXP weights = field(fit, "weights");
  const R_xlen_t rows = is_absent(weights) ? static_cast<R_xlen_t>(count) : Rf_xlength(weights);
  allow("weights", [rows](SEXP values) { return is_complete(values, rows, 0); });
  allow("x", [&](SEXP scores) {
    return is_doubles(scores, rows * k) && rows_if_cols(scores, k) == rows;
  });
  require("residual_norm",
          [&](SEXP norms) { return is_absent(field(fit, "x")) || is_doubles(norms, rows); });
  allow("aside", [rows](SEXP frame) {
    return is_frame(frame) && Rf_xlength(Rf_getAttrib(frame, R_RowNamesSymbol)) == rows;
  });
  return unsound == nullptr ? "" : unsound;
}

}  // namespace
}  // namespace princax

// The name of the first field that princax cannot have made, or "".
// [[Rcpp::export(rng = false)]]
std::string cpp_unsound_field(SEXP fit) { return princax::first_unsound_field(fit); }
