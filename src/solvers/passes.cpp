#include "passes.h"

#include "products.h"

namespace princax {

Passes::Passes(const Data& data, Keep keep, size_t room) : data_(data), keep_(keep) {
  if (keep == Keep::kNothing) return;
  basis_ = reserved(data.cols(), room);
  kept_.image = reserved(data.cols(), room);
  kept_.product = reserved(data.rows(), room);
  if (keep == Keep::kRowSquares) kept_.squares.zeros(data.rows());
}

arma::mat Passes::times(const arma::mat& block) {
  const size_t width = block.n_cols;
  if (count_ + width > basis_.n_cols) {
    basis_.reset();
    kept_ = {};
    return cross_times(data_, block);
  }
  const Range place{count_, count_ + width};
  claim_pages(kept_.product.colptr(count_), data_.rows() * width);
  const bool adds_rows = count_ == 0 && keep_ == Keep::kRowSquares;
  const bool adds_cols = count_ == 0 && keep_ == Keep::kColumnSquares;
  // One more column of the sum collects the columns' squares.
  arma::mat image = uninitialised(data_.cols(), width + (adds_cols ? 1 : 0));
  sum_over_panels(data_, width, view(image), [&](const Data& panel, Range rows, View sum) {
    const View product = view(kept_.product).block(rows, place);
    panel.times(view(block), product, Write::kSet,
                adds_rows ? &kept_.squares[rows.begin] : nullptr);
    panel.transposed()->times(product.read_only(), sum.col_block({0, width}), Write::kAdd,
                              adds_cols ? &sum(0, width) : nullptr);
  });
  if (adds_cols) {
    kept_.squares = image.col(width);
    image.shed_col(width);
  }
  basis_.cols(place.begin, place.end - 1) = block;
  kept_.image.cols(place.begin, place.end - 1) = image;
  count_ = place.end;
  return image;
}

// A restart or a later repair leaves vectors that this basis does not rebuild.
Found Passes::finish(Eigenpairs pairs) {
  if (basis_.is_empty()) return {std::move(pairs)};
  const ConstView basis = view(basis_).col_block({0, count_}).read_only();
  kept_.turn = inner_product(basis, pairs.vectors);
  const arma::mat missed = product(basis, kept_.turn) - pairs.vectors;
  if (!(arma::sum(arma::square(missed)).max() < 1e-28)) return {std::move(pairs)};
  return {std::move(pairs), std::move(kept_)};
}

}  // namespace princax
