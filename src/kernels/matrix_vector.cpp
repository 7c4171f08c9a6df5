#include "matrix_vector.h"

#include "lanes.h"

namespace princax {
namespace {

// Runs a kernel on four columns at a time, and then on the rest singly.
template <class Kernel>
struct ByColumns {
  template <size_t Width>
  PRINCAX_INLINE static void run(const View& a, const double* x, double* y) {
    size_t col = 0;
    for (; col + 4 <= a.cols; col += 4) Kernel::template run<Width, 4>(a, col, x, y);
    for (; col < a.cols; ++col) Kernel::template run<Width, 1>(a, col, x, y);
  }
};

struct Dots {
  template <size_t Width, size_t Cols>
  PRINCAX_INLINE static void run(View a, size_t first, const double* x, double* y) {
    Vector<Width> sums[Cols]{};
    size_t row = 0;
    for (; row + Width <= a.rows; row += Width) {
      Vector<Width> factors;
      load(factors, x + row);
      PRINCAX_UNROLL
      for (size_t j = 0; j < Cols; ++j) {
        Vector<Width> cells;
        load(cells, &a(row, first + j));
        sums[j] += cells * factors;
      }
    }
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) {
      double sum = sum_lanes<Width>(sums[j]);
      for (size_t i = row; i < a.rows; ++i) sum += a(i, first + j) * x[i];
      y[first + j] = sum;
    }
  }
};

struct Subtract {
  template <size_t Width, size_t Cols>
  PRINCAX_INLINE static void run(View a, size_t first, const double* x, double* y) {
    double factors[Cols];
    load(factors, x + first);
    size_t row = 0;
    for (; row + Width <= a.rows; row += Width) at<Vector<Width>>(a, row, first, factors, y);
    for (; row < a.rows; ++row) at<double>(a, row, first, factors, y);
  }

  template <class Value, size_t Cols>
  PRINCAX_INLINE static void at(View a, size_t row, size_t first, const double (&factors)[Cols],
                                double* y) {
    Value sum;
    load(sum, y + row);
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) {
      Value cells;
      load(cells, &a(row, first + j));
      sum -= cells * factors[j];
    }
    store(sum, y + row);
  }
};

// Each cell is read once and used twice: for its row of y, and as its mirror image for its column.
struct SymmetricProduct {
  template <size_t Width>
  PRINCAX_INLINE static void run(const View& a, Range cols, bool backwards, const double* x,
                                 double* y) {
    constexpr size_t kCols = Width == 8 ? 8 : 4;
    for (size_t done = 0; done < cols.size(); done += kCols) {
      strip<Width, kCols>(a, backwards ? cols.end - done - kCols : cols.begin + done, x, y);
    }
  }

  template <size_t Width, size_t Cols>
  PRINCAX_INLINE static void strip(View a, size_t first, const double* x, double* y) {
    double column_factors[Cols];
    load(column_factors, x + first);
    Vector<Width> dots[Cols]{};
    for (size_t row = first; row < a.rows; row += Width) {
      Vector<Width> row_factors;
      Vector<Width> sum;
      load(row_factors, x + row);
      load(sum, y + row);
      PRINCAX_UNROLL
      for (size_t j = 0; j < Cols; ++j) {
        Vector<Width> cells;
        load(cells, &a(row, first + j));
        dots[j] += cells * row_factors;
        sum += cells * column_factors[j];
      }
      // The square on the diagonal is its own mirror image.
      if (row >= first + Cols) store(sum, y + row);
    }
    PRINCAX_UNROLL
    for (size_t j = 0; j < Cols; ++j) y[first + j] += sum_lanes<Width>(dots[j]);
  }
};

}  // namespace

void column_dots(View a, const double* x, double* y) { on_cpu<ByColumns<Dots>>(a, x, y); }

void subtract_columns(View a, const double* x, double* y) { on_cpu<ByColumns<Subtract>>(a, x, y); }

void add_symmetric_product(View a, Range cols, bool backwards, const double* x, double* y) {
  on_cpu<SymmetricProduct>(a, cols, backwards, x, y);
}

}  // namespace princax
