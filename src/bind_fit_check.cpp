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

bool is_flag(SEXP value) {
  return TYPEOF(value) == LGLSXP && Rf_xlength(value) == 1 && LOGICAL_ELT(value, 0) != NA_LOGICAL;
}

bool is_text(SEXP value) { return TYPEOF(value) == STRSXP; }
bool is_positions(SEXP value) { return TYPEOF(value) == INTSXP; }

// A single number, or else NaN.
double number(SEXP value) {
  return Rf_isNumeric(value) != FALSE && Rf_xlength(value) == 1 ? Rf_asReal(value) : NAN;
}

// Checks a fit part by part, and remembers the first field that fails.
class FitCheck {
 public:
  // A fit of format version 1 has the documented fields, and no parts behind them.
  FitCheck(SEXP fit, bool has_parts)
      : fit_(fit),
        has_parts_(has_parts),
        k_(Rf_xlength(field(fit, "sdev"))),
        d_(rows_if_cols(field(fit, "rotation"), k_)) {
    check_basis();
    check_standard();
    check_rows();
    check_method();
  }

  const char* unsound() const { return unsound_ == nullptr ? "" : unsound_; }

 private:
  template <class Test>
  void require(const char* name, Test is_sound) {
    if (unsound_ == nullptr && !is_sound(field(fit_, name))) unsound_ = name;
  }

  template <class Test>
  void allow(const char* name, Test is_sound) {
    require(name, [&](SEXP value) { return is_absent(value) || is_sound(value); });
  }

  bool is_axes(SEXP axes) const {
    return is_complete(axes, d_ * k_) && rows_if_cols(axes, k_) == d_ && has_column_names(axes);
  }

  bool is_square(SEXP matrix) const {
    return is_complete(matrix, k_ * k_) && rows_if_cols(matrix, k_) == k_;
  }

  bool has_components(SEXP list) const {
    return is_complete(field(list, "sdev"), k_, 0) && is_axes(field(list, "rotation"));
  }

  void check_basis() {
    require("sdev", [&](SEXP sdev) { return k_ > 0 && is_complete(sdev, k_, 0); });
    require("rotation", [&](SEXP axes) { return d_ >= k_ && is_axes(axes); });
    require("total_sdev", [](SEXP total) { return is_complete(total, 1, 5e-324); });
    allow("varimax",
          [&](SEXP old) { return has_components(old) && is_square(field(old, "turn")); });
    if (!has_parts_) return;
    require("loadings",
            [&](SEXP axes) { return is_doubles(axes, d_ * k_) && rows_if_cols(axes, k_) == d_; });
    allow("phi", [&](SEXP phi) { return is_square(phi); });
    require("basis", [&](SEXP basis) {
      SEXP turn = field(basis, "turn");
      return is_flag(field(basis, "whole")) &&
             (is_absent(turn) || (is_square(turn) && has_components(field(basis, "principal"))));
    });
  }

  void check_standard() {
    const auto is_per_column = [&](SEXP values) { return is_complete(values, d_); };
    for (const char* name : {"center", "scale"}) {
      require(name, [&](SEXP values) { return is_false(values) || is_per_column(values); });
    }
    require("column_sdev", is_per_column);
    allow("center_low", is_per_column);
    require("constant", is_positions);
    allow("recipe", is_list);
    if (!has_parts_) return;
    require("standard", [](SEXP standard) { return is_flag(field(standard, "knows_mean")); });
  }

  void check_rows() {
    const double n = number(field(fit_, "n"));
    require("n", [n](SEXP /*n*/) { return n >= 2 && n < 0x1p62; });
    if (unsound_ != nullptr) return;
    // Rows of weight zero do not count in n, but have a place in what is kept for each row.
    SEXP weights = field(fit_, "weights");
    const double stated = has_parts_ ? number(field(field(fit_, "rows"), "count")) : n;
    const R_xlen_t rows = is_absent(weights) && stated >= n && stated < 0x1p62
                              ? static_cast<R_xlen_t>(stated)
                              : Rf_xlength(weights);
    require("omitted", is_positions);
    allow("summarised", is_list);
    allow("imputed", is_frame);
    if (has_parts_) {
      require("rows", [&](SEXP part) {
        return stated == static_cast<double>(rows) && number(field(part, "effective")) > 0 &&
               number(field(part, "dropped")) >= 0 && is_flag(field(part, "weighted")) &&
               is_text(field(part, "labels"));
      });
    }
    allow("weights", [rows](SEXP values) { return is_complete(values, rows, 0); });
    allow("x", [&](SEXP scores) {
      return is_doubles(scores, rows * k_) && rows_if_cols(scores, k_) == rows;
    });
    require("residual_norm",
            [&](SEXP norms) { return is_absent(field(fit_, "x")) || is_doubles(norms, rows); });
    allow("aside", [rows](SEXP frame) {
      return is_frame(frame) && Rf_xlength(Rf_getAttrib(frame, R_RowNamesSymbol)) == rows;
    });
  }

  void check_method() {
    if (!has_parts_) return;
    require("method", [](SEXP method) {
      return is_list(field(method, "options")) && number(field(method, "spent")) >= 0 &&
             is_flag(field(method, "nested"));
    });
  }

  SEXP fit_;
  bool has_parts_;
  R_xlen_t k_;
  R_xlen_t d_;
  const char* unsound_ = nullptr;
};

}  // namespace
}  // namespace princax

// The name of the first field that princax cannot have made, or "".
// [[Rcpp::export(rng = false)]]
std::string cpp_unsound_field(SEXP fit, bool has_parts) {
  return princax::FitCheck(fit, has_parts).unsound();
}
