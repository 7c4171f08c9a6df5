#include <optional>

#include "../kernels/product.h"
#include "../kernels/sparse_product.h"
#include "../runtime/memory.h"
#include "../runtime/threads.h"
#include "data.h"

namespace princax {
namespace {

// The most doubles that the threads' own sums may take.
constexpr size_t kPartialSumCells = size_t{3} << 20U;

size_t threads_to_multiply(const Data& data, size_t vectors) {
  return threads_for(data.effort().octet_product * static_cast<double>(divide_up(vectors, kOctet)));
}

}  // namespace

void fill_zero(View out) {
  for (size_t j = 0; j < out.cols; ++j) std::fill_n(&out(0, j), out.rows, 0.0);
}

void add_to(View out, ConstView term) {
  for (size_t j = 0; j < out.cols; ++j) {
    for (size_t i = 0; i < out.rows; ++i) out(i, j) += term(i, j);
  }
}

void Data::walk(size_t vectors, size_t lanes, const LaneVisitor& visit) const {
  const size_t height = panel_rows(vectors);
  const size_t count = divide_up(rows(), height);
  size_t threads = threads_to_multiply(*this, vectors);
  // Too few panels would divide unevenly, so each product takes the threads instead.
  if (count < 8 && count % threads != 0) threads = 1;
  lanes = threads == 1 ? 1 : std::min(lanes, count);
  parallel_for(lanes, threads, [&](size_t lane) {
    const Range own = Range{0, count}.part(lane, lanes);
    for (size_t index = own.begin; index < own.end; ++index) {
      const Range panel = Range{0, rows()}.from(index * height, height);
      visit(*slice(panel), panel, lane);
      checkpoint();
    }
  });
}

void for_each_panel(const Data& data, size_t vectors, const PanelVisitor& visit) {
  data.walk(vectors, data.rows(),
            [&](const Data& panel, Range rows, size_t /*lane*/) { visit(panel, rows); });
}

// Each lane has a sum of its own, and they are added in order, so the result repeats to the bit.
void sum_over_panels(const Data& data, size_t vectors, View out,
                     const std::function<void(const Data& panel, Range rows, View sum)>& add) {
  const size_t cells = out.rows * out.cols;
  const size_t threads = threads_to_multiply(data, vectors);
  // With room for under a third of the threads' sums, each product takes the threads instead.
  const size_t affordable = std::min(threads, 1 + kPartialSumCells / std::max<size_t>(1, cells));
  std::vector<std::optional<Buffer>> partial(3 * affordable > threads ? affordable : 1);
  const auto sum = [&](size_t lane) {
    return lane == 0 ? out : View{partial[lane]->data(), out.rows, out.cols, out.rows};
  };
  fill_zero(out);
  data.walk(vectors, partial.size(), [&](const Data& panel, Range rows, size_t lane) {
    if (lane > 0 && !partial[lane]) {
      partial[lane].emplace(cells);
      fill_zero(sum(lane));
    }
    add(panel, rows, sum(lane));
  });
  const auto operations = static_cast<double>(50 * cells * (partial.size() - 1));
  parallel_ranges({0, out.rows}, operations, [&](Range rows) {
    for (size_t lane = 1; lane < partial.size(); ++lane) {
      if (partial[lane]) add_to(out.row_block(rows), sum(lane).row_block(rows).read_only());
    }
  });
}

void sum_over_panels(const Data& data, size_t vectors, View out, const PanelAdder& add) {
  sum_over_panels(data, vectors, out,
                  [&](const Data& panel, Range /*rows*/, View sum) { add(panel, sum); });
}

void Data::cross_times(ConstView b, View out) const {
  sum_over_panels(*this, b.cols, out, [&](const Data& panel, View sum) {
    const Scratch scores(panel.rows(), b.cols);
    panel.times(b, scores.view, Write::kSet, nullptr);
    panel.transposed()->times(scores.view.read_only(), sum, Write::kAdd, nullptr);
  });
}

// A walk along each side in turn, since data on disk may have panels along only one.
void for_each_tile(const Data& data, const std::function<void(View, Range, Range)>& visit) {
  constexpr size_t kTileCells = 500000;
  data.walk(kOctet, 1, [&](const Data& panel, Range rows, size_t /*lane*/) {
    panel.transposed()->walk(kOctet, 1, [&](const Data& turned, Range cols, size_t /*lane*/) {
      const std::unique_ptr<Data> block = turned.transposed();
      const size_t height = std::max<size_t>(24, kTileCells / cols.size());
      const Scratch buffer(std::min(height, rows.size()), cols.size());
      for (size_t first = 0; first < rows.size(); first += height) {
        const Range part = Range{0, rows.size()}.from(first, height);
        const View tile = buffer.view.row_block({0, part.size()});
        block->slice(part)->copy_to(tile);
        visit(tile, rows.within(part), cols);
      }
    });
  });
}

void cross_of_copies(const Data& data, View out) {
  const size_t height = std::max<size_t>(256, kPartialSumCells / data.cols());
  sum_over_panels(data, data.cols(), out, [&](const Data& panel, View sum) {
    const Scratch buffer(std::min(height, panel.rows()), panel.cols());
    const Scratch product(sum.rows, sum.cols);
    for (size_t first = 0; first < panel.rows(); first += height) {
      const Range rows = Range{0, panel.rows()}.from(first, height);
      const View copy = buffer.view.row_block({0, rows.size()});
      panel.slice(rows)->copy_to(copy);
      cross_product(copy, product.view);
      add_to(sum, product.view.read_only());
    }
  });
}

}  // namespace princax
