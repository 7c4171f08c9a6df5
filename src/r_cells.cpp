// Each of R's storages as Cells.
#include "data/sparse_cells.h"
#include "r_call.h"
#include "r_objects.h"
#include "runtime/threads.h"

namespace princax {
namespace {

DenseCells read_dense_matrix(SEXP matrix) {
  const auto rows = static_cast<size_t>(Rf_nrows(matrix));
  const Column first = read_column(matrix);
  const size_t column_bytes = rows * (first.is_integer ? sizeof(int) : sizeof(double));
  std::vector<Column> columns(static_cast<size_t>(Rf_ncols(matrix)), first);
  for (size_t col = 0; col < columns.size(); ++col) {
    columns[col].cells = static_cast<const char*>(first.cells) + col * column_bytes;
  }
  return {rows, std::move(columns)};
}

DenseCells read_column_list(SEXP list) {
  const size_t rows = length_of(list) == 0 ? 0 : length_of(VECTOR_ELT(list, 0));
  std::vector<Column> columns;
  columns.reserve(length_of(list));
  for (R_xlen_t col = 0; col < Rf_xlength(list); ++col) {
    SEXP column = VECTOR_ELT(list, col);
    if (length_of(column) != rows) throw princax_error("The columns differ in length.");
    columns.push_back(read_column(column));
  }
  return {rows, std::move(columns)};
}

DenseCells read_calls(SEXP cells) {
  const Rcpp::NumericVector size(field(cells, "size"));
  const Rcpp::RawVector bytes(field(cells, "bytes"));
  const auto rows = static_cast<size_t>(size[0]);
  std::vector<Column> columns(static_cast<size_t>(size[1]));
  const size_t stride = divide_up(rows, 4);
  if (length_of(bytes) != stride * columns.size()) throw princax_error("The calls are cut off.");
  for (size_t col = 0; col < columns.size(); ++col) {
    columns[col].cells = bytes.begin() + col * stride;
    columns[col].is_calls = true;
  }
  return {rows, std::move(columns)};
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

SparseCells read_sparse(SEXP matrix, bool transpose) {
  const auto slot = [&](const char* name) { return Rf_getAttrib(matrix, Rf_install(name)); };
  const bool by_rows = Rf_isNull(slot("i")) != FALSE;
  SEXP size = slot("Dim");
  SEXP starts = slot("p");
  SEXP positions = slot(by_rows ? "j" : "i");
  SEXP values = slot("x");
  require_sound(TYPEOF(size) == INTSXP && TYPEOF(starts) == INTSXP && TYPEOF(positions) == INTSXP);
  require_sound(length_of(size) == 2 && INTEGER(size)[0] >= 0 && INTEGER(size)[1] >= 0);
  const auto lines = static_cast<size_t>(INTEGER(size)[by_rows ? 0 : 1]);
  const auto line_length = static_cast<size_t>(INTEGER(size)[by_rows ? 1 : 0]);
  const bool is_pattern = Rf_isNull(values) != FALSE;
  require_sound(length_of(starts) == lines + 1 &&
                (is_pattern || length_of(values) == length_of(positions)));
  const Compressed compressed{lines, line_length,
                              static_cast<const int*>(read_column(starts).cells),
                              static_cast<const int*>(read_column(positions).cells),
                              is_pattern ? Column() : read_column(values)};
  check_structure(compressed, length_of(positions));
  return {compressed, by_rows != transpose};
}

}  // namespace

DenseCells read_dense(SEXP cells) {
  if (TYPEOF(cells) == S4SXP || TYPEOF(cells) == ENVSXP) {
    throw princax_error("This needs a dense matrix in memory. Convert it with `as.matrix()`.");
  }
  return TYPEOF(cells) == VECSXP ? read_column_list(cells) : read_dense_matrix(cells);
}

std::unique_ptr<Cells> read_cells(SEXP cells, bool transpose) {
  const auto is = [cells](const char* name) { return Rf_inherits(cells, name) != FALSE; };
  if (TYPEOF(cells) == S4SXP) return std::make_unique<SparseCells>(read_sparse(cells, transpose));
  if (is("princax_transposed")) return read_cells(field(cells, "stored"), !transpose);
  if (is("princax_blocks")) return read_blocks(cells, transpose);
  DenseCells dense = is("princax_calls") ? read_calls(cells) : read_dense(cells);
  if (transpose) return std::make_unique<TransposedCells>(std::move(dense));
  return std::make_unique<DenseCells>(std::move(dense));
}

}  // namespace princax
