#pragma once

#include <utility>

#include "data.h"

namespace princax {

// A part of a table, transposed or not. `rows` are always observations, and `cols` variables.
struct Window {
  Range rows;
  Range cols;
  bool transposed = false;

  size_t height() const { return (transposed ? cols : rows).size(); }
  size_t width() const { return (transposed ? rows : cols).size(); }
  Window t() const { return {rows, cols, !transposed}; }
  Window slice(Range part) const {
    return transposed ? Window{rows, cols.within(part), true} : Window{rows.within(part), cols};
  }
};

// Data that alter other data, which may be wrapped themselves. Slices and panels are those of the
// inner data, wrapped again, so `Derived` need only define its products on a window.
template <class Derived>
class Wrapper : public Data {
 public:
  size_t rows() const override { return window_.height(); }
  size_t cols() const override { return window_.width(); }

  std::unique_ptr<Data> transposed() const override {
    return std::make_unique<Derived>(around(inner_->transposed(), window_.t()));
  }
  std::unique_ptr<Data> slice(Range part) const override {
    return std::make_unique<Derived>(around(inner_->slice(part), window_.slice(part)));
  }
  void walk(size_t vectors, size_t lanes, const LaneVisitor& visit) const override {
    inner_->walk(vectors, lanes, [&](const Data& panel, Range part, size_t lane) {
      const std::shared_ptr<const Data> borrowed(std::shared_ptr<void>(), &panel);
      visit(around(borrowed, window_.slice(part)), part, lane);
    });
  }

  size_t panel_rows(size_t vectors) const override { return inner_->panel_rows(vectors); }

 protected:
  explicit Wrapper(std::shared_ptr<const Data> inner)
      : inner_(std::move(inner)), window_{{0, inner_->rows()}, {0, inner_->cols()}} {}

  const Data& inner() const { return *inner_; }
  const Window& window() const { return window_; }

 private:
  Derived around(const std::shared_ptr<const Data>& inner, Window window) const {
    Derived wrapped = static_cast<const Derived&>(*this);
    wrapped.inner_ = inner;
    wrapped.window_ = window;
    return wrapped;
  }

  std::shared_ptr<const Data> inner_;
  Window window_;
};

}  // namespace princax
