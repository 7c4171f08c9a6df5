#pragma once

#include "krylov.h"

namespace princax {

// The best estimates of eigenpairs within a basis.
struct RitzPairs {
  arma::vec values;
  arma::mat coordinates;  // of the vectors, in the basis
  arma::vec residuals;
  // About how many eigenvalues each stands for: its weight in the Gauss quadrature of the spectrum,
  // as seen from the random first block. Empty after a restart.
  arma::vec multiplicities;
};

// Block Lanczos with full reorthogonalisation. It keeps an orthonormal basis Q, a block N that is
// orthogonal to Q, and small matrices T and R with
//   C Q = Q T + N R E',
// where E' picks Q's last block.
class Lanczos {
 public:
  Lanczos(const KrylovProblem& problem, size_t width, Random& random);

  size_t size() const { return size_; }
  bool spans_everything() const { return next_width_ == 0; }

  void reserve(size_t size);

  // Takes N into the basis, for the price of one product.
  void step();

  std::optional<RitzPairs> ritz_pairs() const;

  // Shrinks the basis to its best `count` vectors (a thick restart).
  void restart(const RitzPairs& ritz, size_t count);

  arma::mat vectors(const RitzPairs& ritz, size_t count) const;

 private:
  // Columns of `store_`, counted from the first that is not locked.
  Range stored(size_t first, size_t end) const { return {locked_ + first, locked_ + end}; }

  const KrylovProblem& problem_;
  Random& random_;
  size_t locked_;
  size_t next_width_;
  size_t first_width_;  // of the random block, while Q still begins with it
  size_t size_ = 0;
  size_t first_coupled_ = 0;  // the first column of Q that C N has a part in
  arma::mat store_;           // the locked vectors, Q, and N
  arma::mat projected_;       // T
  arma::mat coupling_;        // R
};

}  // namespace princax
