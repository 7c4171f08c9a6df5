// The lesson's algorithm in plain Armadillo.
#include <RcppArmadillo.h>

#include <cstdint>
#include <cstring>

namespace {

arma::mat read_cells(SEXP cells) {
  if (Rf_isMatrix(cells)) return Rcpp::as<arma::mat>(cells);
  const Rcpp::List columns(cells);
  arma::mat x(Rf_xlength(columns[0]), columns.size());
  for (arma::uword j = 0; j < x.n_cols; ++j) x.col(j) = Rcpp::as<arma::vec>(columns[j]);
  return x;
}

arma::vec read_weights(SEXP weights, arma::uword n) {
  return Rf_isNull(weights) ? arma::vec(n, arma::fill::ones) : Rcpp::as<arma::vec>(weights);
}

arma::mat standardise(const Rcpp::List& table, const Rcpp::List& standard) {
  arma::mat x = read_cells(table["cells"]);
  for (const char* name : {"center", "center_low"}) {
    if (Rf_isReal(standard[name])) x.each_row() -= Rcpp::as<arma::rowvec>(standard[name]);
  }
  if (Rf_isReal(standard["scale"])) x.each_row() /= Rcpp::as<arma::rowvec>(standard["scale"]);
  for (const int j : Rcpp::IntegerVector(standard["constant"])) x.col(j - 1) *= 0;
  return x;
}

void eigen_sym(const arma::mat& c, arma::vec& values, arma::mat& vectors) {
  arma::eig_sym(values, vectors, c);
  values = arma::reverse(values);
  vectors = arma::fliplr(vectors);
  vectors.each_col([](arma::vec& v) {
    const arma::uvec largest = arma::find(arma::abs(v) >= (1 - 1e-6) * arma::abs(v).max(), 1);
    if (v(largest(0)) < 0) v *= -1;
  });
}

Rcpp::NumericMatrix named(const arma::mat& x, SEXP rows, SEXP columns) {
  Rcpp::NumericMatrix result = Rcpp::wrap(x);
  if (!Rf_isNull(rows) || !Rf_isNull(columns)) {
    result.attr("dimnames") = Rcpp::List::create(rows, columns);
  }
  return result;
}

Rcpp::NumericVector as_vector(const arma::vec& x) { return {x.begin(), x.end()}; }

Rcpp::NumericVector residual_norm(const arma::mat& x, const arma::mat& axes) {
  return as_vector(arma::sqrt(arma::sum(arma::square(x - x * axes * axes.t()), 1)));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector integer64_to_double(const Rcpp::NumericVector& bits) {
  Rcpp::NumericVector values = Rcpp::clone(bits);
  values.attr("class") = R_NilValue;
  for (double& value : values) {
    std::int64_t integer = 0;
    std::memcpy(&integer, &value, sizeof integer);
    value = integer == INT64_MIN ? NA_REAL : static_cast<double>(integer);
  }
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_column_statistics(SEXP cells, SEXP weights) {
  arma::mat x = read_cells(cells);
  arma::vec w = read_weights(weights, x.n_rows);
  x.rows(arma::find(w == 0)).zeros();
  w /= arma::accu(w);
  arma::vec mean = x.t() * w;
  mean += (x.each_row() - mean.t()).t() * w;
  x.each_row() -= mean.t();
  const arma::vec low = x.t() * w;
  x.each_row() -= low.t();
  return Rcpp::List::create(Rcpp::Named("mean") = as_vector(mean),
                            Rcpp::Named("mean_low") = as_vector(low),
                            Rcpp::Named("spread") = as_vector(arma::sqrt(arma::square(x).t() * w)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_gaps(SEXP cells, SEXP weights) {
  arma::mat x = read_cells(cells);
  x.rows(arma::find(read_weights(weights, x.n_rows) == 0)).zeros();
  std::vector<int> infinite;
  if (x.has_inf()) {
    const arma::uword first = arma::uvec(arma::find(arma::abs(x) == arma::datum::inf, 1))(0);
    infinite = {static_cast<int>(first % x.n_rows + 1), static_cast<int>(first / x.n_rows + 1)};
  }
  arma::umat gaps(arma::size(x));
  gaps.elem(arma::find_nonfinite(x)).ones();
  const auto positions = [](const arma::uvec& found) {
    return arma::conv_to<std::vector<int>>::from(found + 1);
  };
  return Rcpp::List::create(Rcpp::Named("rows") = positions(arma::find(arma::any(gaps, 1))),
                            Rcpp::Named("columns") = positions(arma::find(arma::any(gaps, 0))),
                            Rcpp::Named("infinite") = infinite);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_center_columns(const Rcpp::List& table, const Rcpp::List& standard) {
  return named(standardise(table, standard), table["row_names"], table["names"]);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_covariance(const Rcpp::List& table, const Rcpp::List& standard) {
  const arma::mat x = standardise(table, standard);
  return named(x.t() * x / (x.n_rows - 1.0), table["names"], table["names"]);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_eigen_sym(const arma::mat& x, int k, SEXP names) {
  arma::vec values;
  arma::mat vectors;
  eigen_sym(x, values, vectors);
  return Rcpp::List::create(Rcpp::Named("values") = as_vector(values.head(k)),
                            Rcpp::Named("vectors") = named(vectors.head_cols(k), names, R_NilValue));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& table, const Rcpp::List& standard, SEXP weights,
                   const Rcpp::List& plan, SEXP progress) {
  const arma::mat x = standardise(table, standard);
  const arma::vec w = read_weights(weights, x.n_rows);
  arma::mat weighted = x.each_col() % arma::sqrt(w);
  weighted.rows(arma::find(w == 0)).zeros();
  arma::vec values;
  arma::mat vectors;
  eigen_sym(weighted.t() * weighted / Rcpp::as<double>(plan["divisor"]), values, vectors);
  int k = plan["k"];
  const double share = plan["share"];
  if (share > 0) {
    k = std::min<int>(k, 1 + arma::accu(arma::cumsum(values) < (share - 1e-12) * arma::accu(values)));
  }
  const arma::mat axes = vectors.head_cols(k);
  Rcpp::CharacterVector labels(k);
  for (int j = 0; j < k; ++j) labels[j] = "PC" + std::to_string(j + 1);
  Rcpp::List fit = Rcpp::List::create(
      Rcpp::Named("sdev") = as_vector(arma::sqrt(arma::clamp(values.head(k), 0, arma::datum::inf))),
      Rcpp::Named("rotation") = named(axes, table["names"], labels),
      Rcpp::Named("solver") = "covariance");
  if (Rcpp::as<bool>(plan["scores"])) {
    fit["x"] = named(x * axes, table["row_names"], labels);
    fit["residual_norm"] =
        k == Rcpp::as<int>(plan["limit"]) ? Rcpp::NumericVector(x.n_rows) : residual_norm(x, axes);
  }
  return fit;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_project(const Rcpp::List& table, const Rcpp::List& standard, SEXP axes,
                       bool residuals) {
  const arma::mat x = standardise(table, standard);
  const arma::mat v = Rcpp::as<arma::mat>(axes);
  Rcpp::List projected =
      Rcpp::List::create(Rcpp::Named("x") = named(x * v, table["row_names"], Rcpp::colnames(axes)),
                         Rcpp::Named("finite") = x.is_finite());
  if (residuals) projected["residual_norm"] = residual_norm(x, v);
  return projected;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_reconstruct(const Rcpp::List& scores, SEXP axes, SEXP center) {
  arma::mat x = read_cells(scores["cells"]) * Rcpp::as<arma::mat>(axes).t();
  if (!Rf_isNull(center)) x.each_row() += Rcpp::as<arma::rowvec>(center);
  return named(x, scores["row_names"], Rcpp::rownames(axes));
}
