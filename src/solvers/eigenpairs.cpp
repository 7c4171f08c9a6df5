#include "eigenpairs.h"

#include "products.h"

namespace princax {

void Eigenpairs::keep_first(size_t count) {
  if (count == values.n_elem) return;
  values.resize(count);
  arma::mat kept = uninitialised(vectors.n_rows, count);
  copy_cells(view(vectors).col_block({0, count}), view(kept));
  vectors = std::move(kept);
}

}  // namespace princax
