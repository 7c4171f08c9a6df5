// What a solver may ask of its data.
#pragma once

#include <functional>
#include <memory>

#include "../kernels/operand.h"

namespace princax {

// The work that a matrix takes, in operations of the dense kernel, for choosing between solvers.
struct Effort {
  double bundle_product;  // multiplying eight vectors
  double cross_product;
};

// The centred, scaled and weighted matrix A. It is never formed: each product reads the raw cells.
class Data {
 public:
  virtual ~Data() = default;

  virtual size_t rows() const = 0;
  virtual size_t cols() const = 0;

  virtual std::unique_ptr<Data> transposed() const = 0;
  virtual std::unique_ptr<Data> slice(Range rows) const = 0;

  // out = A * b. If `row_squares` is given, each row's squared length is added to it.
  virtual void times(ConstView b, View out, Write write, double* row_squares) const = 0;
  // out = A' * A
  virtual void cross(View out) const = 0;
  virtual void copy_to(View out) const = 0;

  // How many rows to take at a time when multiplying by this many vectors.
  virtual size_t panel_rows(size_t vectors) const = 0;
  virtual Effort effort() const = 0;
  // A bound on the rounding error in A' * A, relative to its largest eigenvalue.
  virtual double rounding() const = 0;
};

using PanelVisitor = std::function<void(const Data& panel, Range rows)>;
using PanelAdder = std::function<void(const Data& panel, View sum)>;

// Visits the data's rows a panel at a time, in parallel.
void for_each_panel(const Data& data, size_t vectors, const PanelVisitor& visit);

// Sets `out` to the sum of what `add` adds for each panel.
void sum_over_panels(const Data& data, size_t vectors, View out, const PanelAdder& add);

// out = A' * (A * b). The second product finds each panel still in cache.
void cross_times(const Data& data, ConstView b, View out);

}  // namespace princax
