#include <cstdint>
#include <cstring>

#include "../kernels/product.h"
#include "../runtime/memory.h"
#include "dense.h"
#include "residuals.h"
#include "wrapper.h"

namespace princax {
namespace {

// A double as its leading 26 bits and the rest. The product of two leading parts is exact (Dekker).
struct Halves {
  explicit Halves(double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    bits &= ~std::uint64_t{0} << 27U;
    std::memcpy(&high, &bits, sizeof bits);
    low = value - high;
  }
  double high = 0;
  double low = 0;
};

class ExactResiduals final : public Wrapper<ExactResiduals> {
 public:
  ExactResiduals(std::shared_ptr<const Data> raw, const Scaling& scaling,
                 const Conditions& conditions)
      : Wrapper(std::move(raw)), scaling_(scaling), conditions_(conditions) {}

  void times(ConstView b, View out, Write write, double* row_squares) const override {
    if (write == Write::kSet) fill_zero(out);
    for_each_tile(*this, [&](View tile, Range rows, Range cols) {
      multiply(tile, b.row_block(cols), out.row_block(rows),
               write == Write::kSet ? Write::kAdd : write,
               row_squares == nullptr ? nullptr : row_squares + rows.begin);
    });
  }

  void cross(View out) const override { cross_of_copies(*this, out); }

  void copy_to(View out) const override {
    inner().copy_to(out);
    const Window& part = window();
    for (size_t j = 0; j < out.cols; ++j) {
      for (size_t i = 0; i < out.rows; ++i) {
        out(i, j) = residual(out(i, j), part.rows.begin + (part.transposed ? j : i),
                             part.cols.begin + (part.transposed ? i : j));
      }
    }
  }

  Effort effort() const override {
    const Effort dense = DenseData::dense_effort(rows(), cols());
    const double subtraction = static_cast<double>(rows()) * static_cast<double>(cols()) * 200 *
                               static_cast<double>(2 + conditions_.covariates.cols);
    Effort total = inner().effort();
    total.octet_product += dense.octet_product + subtraction;
    total.cross_product = std::max(total.cross_product, dense.cross_product + subtraction);
    total.cross_in_floats = total.cross_in_shorts = HUGE_VAL;
    return total;
  }

  double rounding() const override { return inner().rounding(); }

 private:
  double residual(double cell, size_t row, size_t col) const {
    const Column& terms = scaling_.columns[col];
    const double weight = scaling_.row_factors == nullptr ? 1 : scaling_.row_factors[row];
    if (weight == 0 || (terms.factor == 0 && std::isfinite(cell))) return 0;
    ExactSum left{cell, 0};
    left.add(-conditions_.coarse(col, static_cast<size_t>(conditions_.level[row] - 1)));
    for (size_t j = 0; j < conditions_.covariates.cols; ++j) {
      const Halves covariate(conditions_.covariates(row, j));
      const Halves slope(conditions_.coarse(col, conditions_.levels + j));
      left.add(-covariate.high * slope.high);
      left.low -= covariate.high * slope.low + covariate.low * (slope.high + slope.low);
    }
    return left.value() * terms.unit * terms.factor * weight;
  }

  Scaling scaling_;
  Conditions conditions_;
};

// Terms that leave each cell as it is, but for filling gaps.
std::vector<Column> raw_terms(const Column* terms, size_t cols) {
  std::vector<Column> raw(cols);
  for (size_t col = 0; col < cols; ++col) {
    raw[col].fills_gaps = terms[col].fills_gaps;
    raw[col].fill = raw_fill(terms[col]);
  }
  return raw;
}

struct RawAndResiduals {
  RawAndResiduals(const Cells& cells, const Scaling& scaling, const Conditions& conditions)
      : terms(raw_terms(scaling.columns, cells.cols)),
        data(cells.standardise({terms.data(), scaling.spreads, nullptr}), scaling, conditions) {}

  std::vector<Column> terms;
  ExactResiduals data;
};

}  // namespace

std::shared_ptr<const Data> subtract_exactly(const Cells& cells, const Scaling& scaling,
                                             const Conditions& conditions) {
  return make_data<RawAndResiduals>(cells, scaling, conditions);
}

}  // namespace princax
