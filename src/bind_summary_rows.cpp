// A quick screen for the summary rows of R/table-roles.R. Every fit of a data frame asks, and in R
// the asking would take as long as a small fit.
#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace {

bool has_word(SEXP label, SEXP words) {
  std::string text = CHAR(label);
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  const SEXP* first = STRING_PTR_RO(words);
  return std::any_of(first, first + Rf_xlength(words),
                     [&](SEXP word) { return text.find(CHAR(word)) != std::string::npos; });
}

// Whether a column of text or a factor has one of the words in one of the rows.
bool has_word(SEXP column, const std::vector<R_xlen_t>& rows, SEXP words) {
  const bool is_factor = Rf_isFactor(column) != FALSE;
  SEXP text = is_factor ? Rf_getAttrib(column, R_LevelsSymbol) : column;
  return TYPEOF(text) == STRSXP && std::any_of(rows.begin(), rows.end(), [&](R_xlen_t row) {
           if (row >= Rf_xlength(column)) return false;
           const R_xlen_t at = is_factor ? R_xlen_t{INTEGER_ELT(column, row)} - 1 : row;
           return at >= 0 && at < Rf_xlength(text) && has_word(STRING_ELT(text, at), words);
         });
}

// A cell's absolute value, or zero for a gap.
double size_of(SEXP column, R_xlen_t row) {
  if (TYPEOF(column) == REALSXP) return std::fmax(std::abs(REAL_ELT(column, row)), 0.0);
  const int cell = TYPEOF(column) == INTSXP ? INTEGER_ELT(column, row) : NA_INTEGER;
  return cell == NA_INTEGER ? 0 : std::abs(cell);
}

// Which of the `rows` exceeds all others among up to 1,000 evenly spaced cells, or -1.
R_xlen_t find_largest(SEXP column, const std::vector<R_xlen_t>& rows) {
  const R_xlen_t length = Rf_xlength(column);
  R_xlen_t best = -1;
  double size = 0;
  for (const R_xlen_t row : rows) {
    if (row >= length || size_of(column, row) <= size) continue;
    best = row;
    size = size_of(column, row);
  }
  const R_xlen_t step = 1 + length / 1000;
  for (R_xlen_t other = 0; other < length && best >= 0; other += step) {
    if (other != best && size_of(column, other) >= size) best = -1;
  }
  return best;
}

}  // namespace

// Whether one of the `rows` has one of the `words` in its name or in the `labels`, or exceeds the
// other rows in two of the first `probed` columns.
// [[Rcpp::export(rng = false)]]
bool cpp_may_be_summary(SEXP columns, SEXP row_names, SEXP labels, const std::vector<int>& rows,
                        SEXP words, R_xlen_t probed) {
  std::vector<R_xlen_t> from_zero;
  from_zero.reserve(rows.size());
  for (const int row : rows) from_zero.push_back(row - 1);
  if (has_word(row_names, from_zero, words)) return true;
  for (R_xlen_t j = 0; j < Rf_xlength(labels); ++j) {
    if (has_word(VECTOR_ELT(labels, j), from_zero, words)) return true;
  }
  std::vector<R_xlen_t> largest;
  for (R_xlen_t j = 0; j < std::min(probed, Rf_xlength(columns)); ++j) {
    const R_xlen_t row = find_largest(VECTOR_ELT(columns, j), from_zero);
    if (std::find(largest.begin(), largest.end(), row) != largest.end()) return true;
    if (row >= 0) largest.push_back(row);
  }
  return false;
}
