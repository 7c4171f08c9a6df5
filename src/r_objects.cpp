#include "r_objects.h"

#include <cstring>
#include <string>

#include "r_call.h"
#include "runtime/memory.h"
#include "runtime/threads.h"

namespace princax {
namespace {

size_t length_of(SEXP object) { return static_cast<size_t>(Rf_xlength(object)); }

[[noreturn]] void refuse_edited(const char* name) {
  throw princax_error(std::string("The fit's `") + name +
                      "` has the wrong type or size. Fit again instead of editing a fit.");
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

Cells read_dense_matrix(SEXP matrix) {
  Cells cells;
  cells.rows = static_cast<size_t>(Rf_nrows(matrix));
  cells.cols = static_cast<size_t>(Rf_ncols(matrix));
  const Column first = read_column(matrix);
  const size_t column_bytes = cells.rows * (first.is_integer ? sizeof(int) : sizeof(double));
  cells.columns.assign(cells.cols, first);
  for (size_t col = 0; col < cells.cols; ++col) {
    cells.columns[col].cells = static_cast<const char*>(first.cells) + col * column_bytes;
  }
  return cells;
}

Cells read_column_list(SEXP list) {
  Cells cells;
  cells.cols = length_of(list);
  for (size_t col = 0; col < cells.cols; ++col) {
    SEXP column = VECTOR_ELT(list, static_cast<R_xlen_t>(col));
    if (col == 0) cells.rows = length_of(column);
    if (length_of(column) != cells.rows) throw princax_error("The columns differ in length.");
    cells.columns.push_back(read_column(column));
  }
  return cells;
}

void require_sound(bool is_sound) {
  if (is_sound) return;
  throw princax_error(
      "The sparse matrix is malformed: its slots disagree with each other. "
      "`methods::validObject()` tells how; build it again with `Matrix::sparseMatrix()`.");
}

void check_structure(const Compressed& matrix, size_t entries) {
  require_sound(matrix.starts[0] == 0 &&
                std::is_sorted(matrix.starts, matrix.starts + matrix.lines + 1) &&
                static_cast<size_t>(matrix.starts[matrix.lines]) <= entries);
  parallel_ranges({0, matrix.lines}, 50 * static_cast<double>(entries), [&](Range lines) {
    for (size_t line = lines.begin; line < lines.end; ++line) {
      const int* begin = matrix.positions + matrix.starts[line];
      const int* end = matrix.positions + matrix.starts[line + 1];
      if (begin == end) continue;
      require_sound(*begin >= 0 && static_cast<size_t>(end[-1]) < matrix.line_length &&
                    std::adjacent_find(begin, end, std::greater_equal<>()) == end);
    }
  });
}

Cells read_sparse(SEXP matrix) {
  const auto slot = [&](const char* name) { return Rf_getAttrib(matrix, Rf_install(name)); };
  Cells cells;
  cells.lines_are_rows = Rf_isNull(slot("i")) != FALSE;
  SEXP size = slot("Dim");
  SEXP starts = slot("p");
  SEXP positions = slot(cells.lines_are_rows ? "j" : "i");
  SEXP values = slot("x");
  require_sound(TYPEOF(size) == INTSXP && TYPEOF(starts) == INTSXP && TYPEOF(positions) == INTSXP);
  require_sound(length_of(size) == 2 && INTEGER(size)[0] >= 0 && INTEGER(size)[1] >= 0);
  cells.rows = static_cast<size_t>(INTEGER(size)[0]);
  cells.cols = static_cast<size_t>(INTEGER(size)[1]);
  const size_t lines = cells.lines_are_rows ? cells.rows : cells.cols;
  const bool is_pattern = Rf_isNull(values) != FALSE;
  require_sound(length_of(starts) == lines + 1 &&
                (is_pattern || length_of(values) == length_of(positions)));
  cells.sparse = Compressed{lines, cells.lines_are_rows ? cells.cols : cells.rows,
                            static_cast<const int*>(read_column(starts).cells),
                            static_cast<const int*>(read_column(positions).cells),
                            is_pattern ? Column() : read_column(values)};
  check_structure(*cells.sparse, length_of(positions));
  return cells;
}

SEXP allocate_doubles(void* length) {
  return Rf_allocVector(REALSXP, static_cast<R_xlen_t>(*static_cast<size_t*>(length)));
}

SEXP give_null(SEXP /*error*/, void* /*data*/) { return R_NilValue; }

}  // namespace

SEXP field(SEXP list, const char* name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; TYPEOF(list) == VECSXP && i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

Cells read_cells(SEXP cells) {
  if (TYPEOF(cells) == S4SXP) return read_sparse(cells);
  return TYPEOF(cells) == VECSXP ? read_column_list(cells) : read_dense_matrix(cells);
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
  const auto read = [&](const char* name) {
    return read_optional(field(standard, name), cols, name);
  };
  Standard result{read("center"), read("center_low"), read("scale"), read("column_sdev"), {}};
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
  prefer_large_pages(vector.begin(), length * sizeof(double));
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
  if (Rf_isNull(progress) == FALSE) Rcpp::Function{progress}(fraction, stage);
}

}  // namespace princax
