#include "residuals.h"

#include "../kernels/product.h"
#include "../runtime/memory.h"
#include "wrapper.h"

namespace princax {
namespace {

class Residuals final : public Wrapper<Residuals> {
 public:
  Residuals(std::shared_ptr<const Data> data, const Design& design, ConstView effects,
            double cancellation)
      : Wrapper(std::move(data)),
        design_(&design),
        effects_(effects),
        cancellation_(cancellation),
        all_rows_(rows()) {}

  void times(ConstView b, View out, Write write, double* row_squares) const override {
    if (row_squares != nullptr && design_->prefers_copies(inner())) {
      return times_copies(b, out, write, row_squares);
    }
    inner().times(b, out, write, row_squares);
    const Scratch small(design_->cols(), b.cols);
    if (window().transposed) {
      fill_zero(small.view);
      design_->add_transposed_product(window().rows, b, small.view);
    } else {
      multiply(Operand(effects()).t(), b, small.view);
    }
    for (size_t v = 0; write == Write::kSubtract && v < b.cols; ++v) {
      for (size_t i = 0; i < design_->cols(); ++i) small.view(i, v) *= -1;
    }
    if (window().transposed) {
      multiply(effects(), small.view, out, Write::kSubtract);
    } else {
      design_->subtract_product(window().rows, small.view.read_only(), out);
    }
    if (row_squares != nullptr) correct_row_squares(row_squares);
  }

  void cross(View out) const override {
    correct_cross(out, [&] { inner().cross(out); });
  }
  void rough_cross(View out, Rough scalar) const override {
    correct_cross(out, [&] { inner().rough_cross(out, scalar); });
  }

  void copy_to(View out) const override {
    inner().copy_to(out);
    if (!window().transposed) return design_->subtract_effects(window().rows, effects(), out);
    const Scratch turned(cols(), rows());
    fill_zero(turned.view);
    design_->subtract_effects(window().rows, effects(), turned.view);
    for (size_t j = 0; j < out.cols; ++j) {
      for (size_t i = 0; i < out.rows; ++i) out(i, j) += turned.view(j, i);
    }
  }

  // A rough cross-product has no digits to spare for cancellation.
  Effort effort() const override {
    Effort effort = inner().effort();
    if (cancellation_ > 32) effort.cross_in_floats = effort.cross_in_shorts = HUGE_VAL;
    return effort;
  }
  double rounding() const override { return inner().rounding() * cancellation_; }

 private:
  ConstView effects() const { return effects_.row_block(window().cols); }

  void times_copies(ConstView b, View out, Write write, double* row_squares) const {
    if (write == Write::kSet) fill_zero(out);
    for_each_tile(*this, [&](View tile, Range rows, Range cols) {
      multiply(tile, b.row_block(cols), out.row_block(rows),
               write == Write::kSet ? Write::kAdd : write, row_squares + rows.begin);
    });
  }

  // With E = A' Q over all the rows, R' R = A' A - E E' and R R' = (I - Q Q') A A' (I - Q Q').
  void correct_cross(View out, const std::function<void()>& form_inner) const {
    if (window().rows.size() < all_rows_) return cross_of_copies(*this, out);
    form_inner();
    if (window().transposed) {
      project_both_sides(out);
    } else {
      multiply(effects(), Operand(effects()).t(), out, Write::kSubtract);
    }
    mirror_upper(out);
  }

  // |a - E q|^2 = |a|^2 + q . (E' E q - 2 E' a). Only projections ask, which do not transpose.
  void correct_row_squares(double* squares) const {
    const size_t count = design_->cols();
    const Scratch products(rows(), count);
    const Scratch half_cross(count, count);
    inner().times(effects(), products.view, Write::kSet, nullptr);
    cross_product(effects(), half_cross.view);
    for (size_t i = 0; i < count * count; ++i) half_cross.view.cells[i] /= 2;
    design_->subtract_product(window().rows, half_cross.view.read_only(), products.view);
    std::vector<double> half(rows());
    design_->add_row_products(window().rows, products.view.read_only(), half.data());
    for (size_t i = 0; i < rows(); ++i) {
      // A row that the conditions fit exactly, such as the only one of its level, leaves rounding.
      const double left = squares[i] - 2 * half[i];
      squares[i] = left <= 1e-14 * squares[i] ? 0 : left;
    }
  }

  // Projects the columns, transposes, and projects the columns again.
  void project_both_sides(View square) const {
    const Scratch small(design_->cols(), square.cols);
    for (int side = 0; side < 2; ++side) {
      fill_zero(small.view);
      design_->add_transposed_product(window().rows, square.read_only(), small.view);
      design_->subtract_product(window().rows, small.view.read_only(), square);
      for (size_t j = 0; side == 0 && j < square.cols; ++j) {
        for (size_t i = 0; i < j; ++i) std::swap(square(i, j), square(j, i));
      }
    }
  }

  const Design* design_;
  ConstView effects_;
  double cancellation_;
  size_t all_rows_;
};

}  // namespace

std::shared_ptr<const Data> subtract_effects(std::shared_ptr<const Data> data, const Design& design,
                                             ConstView effects, double cancellation) {
  return std::make_shared<Residuals>(std::move(data), design, effects, cancellation);
}

}  // namespace princax
