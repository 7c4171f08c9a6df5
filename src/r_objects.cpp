#include "r_objects.h"

#include <cstring>
#include <string>

#include "r_call.h"
#include "runtime/memory.h"
#include "runtime/threads.h"

namespace princax {
namespace {

[[noreturn]] void refuse_edited(const char* name) {
  throw princax_error(std::string("The fit's `") + name +
                      "` has the wrong type or size. Fit again instead of editing a fit.");
}

SEXP allocate_doubles(void* length) {
  return Rf_allocVector(REALSXP, static_cast<R_xlen_t>(*static_cast<size_t*>(length)));
}

SEXP give_null(SEXP /*error*/, void* /*data*/) { return R_NilValue; }

Standard read_terms(SEXP standard, size_t cols) {
  const auto read = [&](const char* name) {
    return read_optional(field(standard, name), cols, name);
  };
  Standard result{
      read("center"), read("center_low"), read("scale"), read("column_sdev"), read("fill"), {}, {}};
  if (result.sdev == nullptr) refuse_edited("column_sdev");
  SEXP constant = field(standard, "constant");
  if (length_of(constant) > 0 && TYPEOF(constant) != INTSXP) refuse_edited("constant");
  for (R_xlen_t i = 0; i < Rf_xlength(constant); ++i) {
    const int position = INTEGER_ELT(constant, i);
    if (position < 1 || static_cast<size_t>(position) > cols) refuse_edited("constant");
    result.constant.push_back(static_cast<size_t>(position) - 1);
  }
  return result;
}

[[noreturn]] void refuse_conditions() {
  throw princax_error("This is not supported for a fit with `condition`.");
}

// A matrix of this size, or one without columns for NULL.
ConstView read_coefficients(SEXP matrix, size_t rows, size_t cols) {
  if (Rf_isNull(matrix) != FALSE) return {nullptr, rows, 0, rows};
  const ConstView cells = read_matrix(matrix, "standard");
  if (cells.rows != rows || cells.cols != cols) refuse_edited("standard");
  return cells;
}

Conditions read_conditions(SEXP condition, SEXP design, const Cells& cells) {
  if (Rf_isNull(design) != FALSE) refuse_conditions();
  SEXP level = field(design, "level");
  const size_t levels = length_of(field(condition, "level_values"));
  const ConstView covariates = read_matrix(field(design, "covariates"), "standard");
  const ConstView basis = read_matrix(field(design, "basis"), "standard");
  if (TYPEOF(level) != INTSXP || length_of(level) != cells.rows || basis.rows != cells.rows ||
      covariates.rows != cells.rows) {
    refuse_edited("standard");
  }
  const auto* codes = static_cast<const int*>(read_column(level).cells);
  const auto is_level = [&](int code) { return code >= 1 && static_cast<size_t>(code) <= levels; };
  const double* values = read_optional(field(condition, "level_values"), levels, "standard");
  const double* cancellation = read_optional(field(condition, "cancellation"), 1, "standard");
  if (!std::all_of(codes, codes + cells.rows, is_level) || values == nullptr ||
      cancellation == nullptr) {
    refuse_edited("standard");
  }
  return {codes,
          levels,
          values,
          covariates,
          basis,
          read_coefficients(field(condition, "coarse"), cells.cols, levels + covariates.cols),
          read_coefficients(field(condition, "effects"), cells.cols, levels + basis.cols),
          *cancellation};
}

}  // namespace

SEXP field(SEXP list, const char* name) {
  if (TYPEOF(list) == ENVSXP) return Rcpp::Environment(list).get(name);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  if (TYPEOF(list) != VECSXP || TYPEOF(names) != STRSXP) return R_NilValue;
  const SEXP* strings = STRING_PTR_RO(names);
  for (R_xlen_t i = 0, count = Rf_xlength(names); i < count; ++i) {
    const char* text = CHAR(strings[i]);
    if (text[0] == name[0] && std::strcmp(text, name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

// Asking for a compact sequence's memory makes R allocate it, which may fail.
Column read_column(SEXP vector) {
  const int type = TYPEOF(vector);
  if (type != REALSXP && type != INTSXP && type != LGLSXP) {
    throw princax_error("The data must hold numbers. Convert them with `as.numeric()`.");
  }
  Column column{nullptr, type != REALSXP};
  const auto locate = [&] {
    column.cells = DATAPTR_RO(vector);
    return R_NilValue;
  };
  ALTREP(vector) != 0 ? Rcpp::unwindProtect(locate) : locate();
  return column;
}

const double* read_optional(SEXP vector, size_t length, const char* name) {
  if (Rf_isNull(vector) != FALSE) return nullptr;
  if (TYPEOF(vector) == LGLSXP && length_of(vector) == 1 && LOGICAL(vector)[0] == 0) return nullptr;
  if (TYPEOF(vector) != REALSXP || length_of(vector) != length) refuse_edited(name);
  return static_cast<const double*>(read_column(vector).cells);
}

ConstView read_matrix(SEXP matrix, const char* name) {
  if (TYPEOF(matrix) != REALSXP || Rf_isMatrix(matrix) == FALSE) refuse_edited(name);
  const auto rows = static_cast<size_t>(Rf_nrows(matrix));
  return {static_cast<const double*>(read_column(matrix).cells), rows,
          static_cast<size_t>(Rf_ncols(matrix)), rows};
}

Standard read_standard(SEXP standard, size_t cols) {
  if (Rf_isNull(field(standard, "condition")) == FALSE) refuse_conditions();
  return read_terms(standard, cols);
}

Standard read_standard(SEXP standard, const Cells& cells, SEXP table) {
  Standard result = read_terms(standard, cells.cols);
  SEXP condition = field(standard, "condition");
  if (Rf_isNull(condition) != FALSE) return result;
  // The cells are read before the conditions are removed.
  result.sdev = read_optional(field(condition, "given_sdev"), cells.cols, "standard");
  if (result.sdev == nullptr) refuse_edited("standard");
  result.conditions = read_conditions(condition, field(table, "design"), cells);
  return result;
}

Rcpp::NumericVector new_vector(size_t length) {
  const double bytes = 8 * static_cast<double>(length);
  require_memory(bytes, "Ask for fewer rows or components at a time.");
  // Catching R's own error costs more than a small vector, which R can hardly be short of.
  const auto allocate = [&] {
    return bytes < 1e6 ? allocate_doubles(&length)
                       : R_tryCatchError(allocate_doubles, &length, give_null, nullptr);
  };
  SEXP allocated = Rcpp::unwindProtect(allocate);
  if (Rf_isNull(allocated) != FALSE) throw std::bad_alloc();
  Rcpp::NumericVector vector(allocated);
  claim_pages(vector.begin(), length);
  return vector;
}

RMatrix::RMatrix(size_t rows, size_t cols, SEXP row_names, SEXP col_names) {
  const auto fits = [](SEXP names, size_t count) {
    return Rf_isNull(names) != FALSE || (TYPEOF(names) == STRSXP && length_of(names) == count);
  };
  if (!fits(row_names, rows) || !fits(col_names, cols)) {
    throw princax_error("The data's names do not match their size. Build the data again.");
  }
  object = new_vector(rows * cols);
  object.attr("dim") = Rcpp::Dimension(rows, cols);
  if (Rf_isNull(row_names) == FALSE || Rf_isNull(col_names) == FALSE) {
    object.attr("dimnames") = Rcpp::List::create(row_names, col_names);
  }
  cells = {REAL(object), rows, cols, rows};
}

void apply_r_options() {
  static const size_t default_threads = default_thread_count();
  SEXP option = Rf_GetOption1(Rf_install("princax.threads"));
  if (Rf_isNull(option) != FALSE) return set_thread_count(default_threads);
  const bool is_number = TYPEOF(option) == REALSXP || TYPEOF(option) == INTSXP;
  const double count = is_number && length_of(option) == 1 ? Rf_asReal(option) : 0;
  if (!(count >= 1 && count <= 1024) || count != std::floor(count)) {
    throw princax_error("The option `princax.threads` must be a whole number from 1 to 1024.");
  }
  set_thread_count(static_cast<size_t>(count));
}

void consult_r(SEXP progress, const std::string& stage, double fraction) {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
  if (Rf_isNull(progress) == FALSE && !stage.empty()) Rcpp::Function{progress}(fraction, stage);
}

}  // namespace princax
