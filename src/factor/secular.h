// The eigenpairs of D + z z', where D holds the poles or, for singular values, their squares. The
// eigenvalues are the roots of the secular equation 1 + sum(z[i]^2 / (D[i] - x)) = 0.
#pragma once

#include "../kernels/cpu.h"
#include "divide.h"

namespace princax {

class Secular {
 public:
  // The poles rise strictly, no cell of z is negligible, and the problem's norm is near 1.
  Secular(std::vector<double> poles, std::vector<double> z, Values kind);

  // False if a root does not converge.
  bool solve();
  double value(size_t root) const;
  // Writes an eigenvector, and returns its length.
  double write_vector(size_t root, double* out) const;

  // D[i] - D[j] from two poles, without cancellation.
  struct Gap {
    double squares;  // 1 or 0
    template <class Out, class A, class B>
    PRINCAX_INLINE void operator()(Out& gap, const A& a, const B& b) const {
      gap = (a - b) * ((a + b) * squares + (1 - squares));
    }
  };

 private:
  bool find_root(size_t root);
  void fit_z(size_t pole);

  std::vector<double> poles_;
  std::vector<double> z_;
  Gap gap_;
  // A root is kept as its nearest pole and the way from there, so that its distance to every pole
  // has full relative accuracy.
  std::vector<double> origins_;
  std::vector<double> offsets_;
};

}  // namespace princax
