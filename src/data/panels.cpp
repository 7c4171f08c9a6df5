#include "../kernels/sparse_product.h"
#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "data.h"

namespace princax {
namespace {

// The most doubles that the threads' own sums may take.
constexpr size_t kPartialSumCells = size_t{3} << 20U;

struct Panels {
  Range rows;
  size_t height;
  size_t count;
  size_t threads;

  Panels(const Data& data, size_t vectors)
      : rows{0, data.rows()},
        height(data.panel_rows(vectors)),
        count(divide_up(rows.end, height)),
        threads(threads_for(data.effort().bundle_product *
                            static_cast<double>(divide_up(vectors, kBundle)))) {
    // Too few panels would share out unevenly, so each product takes the threads instead.
    if (count < 4 * threads && count % threads != 0) threads = 1;
  }

  Range operator[](size_t index) const { return rows.from(index * height, height); }
};

void fill_zero(View out) {
  for (size_t j = 0; j < out.cols; ++j) std::fill_n(&out(0, j), out.rows, 0.0);
}

}  // namespace

void for_each_panel(const Data& data, size_t vectors, const PanelVisitor& visit) {
  const Panels panels(data, vectors);
  parallel_for(panels.count, panels.threads,
               [&](size_t index) { visit(*data.slice(panels[index]), panels[index]); });
}

void sum_over_panels(const Data& data, size_t vectors, View out, const PanelAdder& add) {
  const Panels panels(data, vectors);
  const size_t cells = out.rows * out.cols;
  const size_t parts = (panels.threads - 1) * cells <= kPartialSumCells ? panels.threads : 1;
  const Buffer partial((parts - 1) * cells);
  const auto sum = [&](size_t part) {
    return part == 0 ? out
                     : View{partial.data() + (part - 1) * cells, out.rows, out.cols, out.rows};
  };
  parallel_for(parts, parts, [&](size_t part) {
    fill_zero(sum(part));
    const Range own = Range{0, panels.count}.part(part, parts);
    for (size_t index = own.begin; index < own.end; ++index) {
      add(*data.slice(panels[index]), sum(part));
      checkpoint();
    }
  });
  for (size_t part = 1; part < parts; ++part) {
    const View other = sum(part);
    for (size_t j = 0; j < out.cols; ++j) {
      for (size_t i = 0; i < out.rows; ++i) out(i, j) += other(i, j);
    }
  }
}

void cross_times(const Data& data, ConstView b, View out) {
  sum_over_panels(data, b.cols, out, [&](const Data& panel, View sum) {
    const Buffer buffer(panel.rows() * b.cols);
    const View scores{buffer.data(), panel.rows(), b.cols, panel.rows()};
    panel.times(b, scores, Write::kSet, nullptr);
    panel.transposed()->times(scores.read_only(), sum, Write::kAdd, nullptr);
  });
}

}  // namespace princax
