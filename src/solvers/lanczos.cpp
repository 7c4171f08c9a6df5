#include "lanczos.h"

#include "symmetric.h"

namespace princax {

Lanczos::Lanczos(const KrylovProblem& problem, size_t width, Random& random)
    : problem_(problem),
      random_(random),
      locked_(problem.locked.cols),
      next_width_(std::min(width, problem.size - locked_)),
      first_width_(next_width_),
      store_(problem.size, locked_ + next_width_) {
  if (locked_ > 0) copy_cells(problem.locked, view(store_));
  orthonormalise(store_, stored(0, next_width_), random_);
}

void Lanczos::reserve(size_t size) {
  const size_t cols = std::min(problem_.size, locked_ + size + next_width_);
  if (cols <= store_.n_cols) return;
  require_memory(
      8.0 * static_cast<double>(problem_.size) * static_cast<double>(cols + store_.n_cols),
      "Ask for fewer components with `k`.");
  arma::mat larger = reserved(problem_.size, cols);
  copy_cells(view(store_).col_block({0, locked_ + size_ + next_width_}), view(larger));
  store_ = std::move(larger);
}

void Lanczos::step() {
  const size_t first = size_;
  reserve(size_ + next_width_);
  size_ += next_width_;
  arma::mat image = problem_.times(borrow_cols(store_, stored(first, size_)));
  project_out(problem_.locked, image);

  const View coupled = view(store_).col_block(stored(first_coupled_, size_));
  const arma::mat overlap = inner_product(coupled, image);
  multiply(coupled, view(overlap), view(image), Write::kSubtract);
  projected_.resize(size_, size_);
  projected_.submat(first_coupled_, first, size_ - 1, size_ - 1) = overlap;
  first_coupled_ = first;

  next_width_ = std::min(next_width_, problem_.size - locked_ - size_);
  arma::mat next = borrow_cols(store_, stored(size_, size_ + next_width_));
  next = image.head_cols(next_width_);
  // Within the block first, which is cheap, so that one round against the basis usually does.
  orthonormalise(next, {0, next_width_}, random_);
  orthonormalise(store_, stored(size_, size_ + next_width_), random_);
  coupling_ = inner_product(view(next), image);
}

std::optional<RitzPairs> Lanczos::ritz_pairs() const {
  std::optional<Eigenpairs> pairs = eigen_sym(arma::symmatu(projected_));
  if (!pairs) return std::nullopt;
  const arma::mat outside = product(view(coupling_), pairs->vectors.tail_rows(coupling_.n_cols));
  RitzPairs ritz{std::move(pairs->values), std::move(pairs->vectors), arma::vec(size_), {}};
  if (!spans_everything()) ritz.residuals = arma::sqrt(arma::sum(arma::square(outside), 0)).t();
  if (first_width_ > 0) {
    ritz.multiplicities =
        arma::mean(arma::square(ritz.coordinates.head_rows(first_width_)), 0).t() *
        static_cast<double>(problem_.size - locked_);
  }
  return ritz;
}

void Lanczos::restart(const RitzPairs& ritz, size_t count) {
  multiply_in_place(view(store_).col_block(stored(0, size_)), ritz.coordinates.head_cols(count));
  for (size_t j = 0; j < next_width_; ++j) {
    store_.swap_cols(locked_ + count + j, locked_ + size_ + j);
  }
  projected_ = arma::diagmat(ritz.values.head(count));
  size_ = count;
  first_coupled_ = 0;
  first_width_ = 0;
}

arma::mat Lanczos::vectors(const RitzPairs& ritz, size_t count) const {
  return product(view(store_).col_block(stored(0, size_)), ritz.coordinates.head_cols(count));
}

}  // namespace princax
