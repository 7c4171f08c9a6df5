#include "orthonormal.h"

#include "../runtime/failure.h"
#include "../runtime/serial_blas.h"
#include "../runtime/threads.h"

namespace princax {
namespace {

// Scales each column to length 1. An empty one is first filled at random.
void normalise(arma::mat& block, Random& random) {
  for (size_t j = 0; j < block.n_cols; ++j) {
    const auto length = [&] { return std::sqrt(arma::accu(arma::square(block.col(j)))); };
    double norm = length();
    if (norm < 1e-150) {
      random.fill(view(block).col_block({j, j + 1}));
      norm = length();
    }
    block.col(j) *= 1 / norm;
  }
}

// The Cholesky factor of block.t() * block. Where the columns are dependent, a small shift stands
// in for the missing pivot, and still magnifies whatever new direction such a column has.
arma::mat cholesky_factor(const arma::mat& block) {
  arma::mat gram(block.n_cols, block.n_cols, arma::fill::none);
  cross_product(view(block), view(gram));
  arma::mat factor;
  if (arma::chol(factor, gram)) return factor;
  gram.diag() += 1e-12;
  if (arma::chol(factor, gram)) return factor;
  throw princax_error("The data hold numbers that are too large to multiply. Rescale them first.");
}

// Cholesky QR loses digits as the columns lean together, so it repeats until they no longer do.
void orthonormalise_block(ConstView basis, arma::mat& block, Random& random) {
  constexpr int kPatience = 3;
  for (int round = 1; round <= 10 * kPatience; ++round) {
    normalise(block, random);
    project_out(basis, block);
    const arma::mat factor = cholesky_factor(block);
    const arma::mat inverse = arma::inv(arma::trimatu(factor));
    multiply_in_place(view(block), inverse);
    if (arma::accu(arma::square(inverse)) < 2.0 * static_cast<double>(block.n_cols)) return;
    for (size_t j = 0; j < block.n_cols && round % kPatience == 0; ++j) {
      if (factor(j, j) < 1e-4) block.col(j).zeros();
    }
  }
  throw princax_error("The axes could not be made orthogonal. Try `solver = \"svd\"`.");
}

}  // namespace

void Random::fill(View cells) {
  for (size_t j = 0; j < cells.cols; ++j) {
    for (size_t i = 0; i < cells.rows; ++i) {
      std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
      bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
      bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
      cells(i, j) = static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-52 - 1;
    }
  }
}

void project_out(ConstView basis, arma::mat& block) {
  if (basis.cols == 0) return;
  const arma::mat overlap = inner_product(basis, block);
  multiply(basis, view(overlap), view(block), Write::kSubtract);
}

void orthonormalise(arma::mat& q, Range cols, Random& random) {
  constexpr size_t kWidest = 96;
  const SerialBlas serial;
  for (size_t first = cols.begin; first < cols.end; first += kWidest) {
    arma::mat block = borrow_cols(q, cols.from(first, kWidest));
    orthonormalise_block(view(q).col_block({0, first}).read_only(), block, random);
  }
}

void multiply_in_place(View a, const arma::mat& b) {
  constexpr size_t kStrip = 960;
  const size_t strips = divide_up(a.rows, kStrip);
  const double operations = 2.0 * static_cast<double>(a.rows) * static_cast<double>(b.n_elem);
  parallel_for(strips, threads_for(operations), [&](size_t strip) {
    const View rows = a.row_block(Range{0, a.rows}.from(strip * kStrip, kStrip));
    const arma::mat result = product(rows, b);
    for (size_t j = 0; j < b.n_cols; ++j) std::copy_n(result.colptr(j), rows.rows, &rows(0, j));
  });
}

}  // namespace princax
