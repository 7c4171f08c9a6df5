// A pass that multiplies by A' * A meets A times the vectors on its way. Where that is kept, the
// scores need no pass of their own.
#pragma once

#include <cstdint>
#include <optional>

#include "../data/data.h"
#include "eigenpairs.h"

namespace princax {

// Nothing, or A times the vectors, perhaps with the squared lengths of A's rows or columns.
enum class Keep : std::uint8_t { kNothing, kProduct, kRowSquares, kColumnSquares };

// For eigenvectors V, A * V is product * turn, and A' * A * V is image * turn. Columns beyond the
// rows of `turn` hold nothing, and a Gram matrix gives no `product`.
struct Products {
  arma::mat product;
  arma::mat image;
  arma::mat turn;
  arma::vec squares;
};

struct Found {
  Eigenpairs pairs;
  std::optional<Products> products = std::nullopt;
  // Whether V' * A' * A * V is diagonal but for rounding, and not only within the promise.
  bool is_diagonal = true;
};

class Passes {
 public:
  // Once more than `room` vectors have passed, nothing is kept.
  Passes(const Data& data, Keep keep, size_t room);

  // A' * A * block
  arma::mat times(const arma::mat& block);

  void forget_last(size_t count) { count_ -= std::min(count_, count); }

  // With products if the vectors so far are an orthonormal basis for those of `pairs`.
  Found finish(Eigenpairs pairs);

 private:
  const Data& data_;
  Keep keep_;
  size_t count_ = 0;
  arma::mat basis_;
  Products kept_;
};

}  // namespace princax
