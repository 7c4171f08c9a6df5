// What a solver may ask of its data.
#pragma once

#include <functional>
#include <memory>

#include "../kernels/product.h"
#include "../runtime/memory.h"

namespace princax {

// The work that a matrix takes, in operations of the dense kernel, for choosing between solvers.
struct Effort {
  double octet_product;  // multiplying eight vectors
  double cross_product;
  // How many vectors a pass over the data should carry. Data on disk ask for more than eight,
  // because reading them costs the same however many there are. Where the arithmetic of eight
  // outlasts the reading, a search for a few components takes four.
  size_t vectors_per_pass = 8;
  // Of Data::rough_cross(), where that is the cheaper, and of each vector in the exact products
  // that then correct it.
  double cross_in_floats = HUGE_VAL;
  double cross_in_shorts = HUGE_VAL;
  double further_vector = HUGE_VAL;
};

class Data;
using LaneVisitor = std::function<void(const Data& panel, Range rows, size_t lane)>;

// The centred, scaled and weighted matrix A. It is never formed: each product reads the raw cells.
// What transposed() and slice() return may borrow from the Data that they came from.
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
  // The same to fewer digits, where that saves time.
  virtual void rough_cross(View out, Rough /*scalar*/) const { cross(out); }
  virtual void copy_to(View out) const = 0;

  // Visits the rows a panel at a time. Each panel belongs to one of `lanes`; lanes run in parallel,
  // and a lane's panels in order. The default cuts slices, and data on disk or wrappers have loops
  // of their own. Only the main thread may use whole data, since they may call R. Panels are in
  // memory, but where the disk has no blocks of rows the main thread gets the whole as one panel.
  virtual void walk(size_t vectors, size_t lanes, const LaneVisitor& visit) const;
  // out = A' * (A * b). By default the second product finds each panel still in cache.
  virtual void cross_times(ConstView b, View out) const;

  // Writes each row's squared length, if that is known without a pass over the data.
  virtual bool recall_row_squares(double* /*squares*/) const { return false; }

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
void sum_over_panels(const Data& data, size_t vectors, View out,
                     const std::function<void(const Data& panel, Range rows, View sum)>& add);

inline void cross_times(const Data& data, ConstView b, View out) { data.cross_times(b, out); }

// Visits dense copies of small parts of the data, one after another. A visitor may overwrite them.
void for_each_tile(const Data& data,
                   const std::function<void(View, Range rows, Range cols)>& visit);

// out = A' * A from dense copies of a few rows at a time, for data that have no better way.
void cross_of_copies(const Data& data, View out);

// An uninitialised matrix.
struct Scratch {
  Scratch(size_t rows, size_t cols) : buffer(rows * cols), view{buffer.data(), rows, cols, rows} {}
  Buffer buffer;
  View view;
};

void fill_zero(View out);
// out += term
void add_to(View out, ConstView term);

}  // namespace princax
