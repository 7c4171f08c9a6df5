// Data on disk. Each product is a pass, in which every block is standardised as data in memory are.
#include <limits>

#include "blocks.h"
#include "dense.h"
#include "wrapper.h"

namespace princax {
namespace {

// Multiplying this many vectors takes about as long as reading the cells.
constexpr size_t kVectorsPerPass = 64;
// A cross-product without room is formed only where iterating would take more passes than this.
constexpr double kPassesForRoom = 100;

class BlockData final : public Data {
 public:
  BlockData(const BlockCells& cells, const Scaling& scaling, const Window& window)
      : cells_(&cells), scaling_(scaling), window_(window) {}

  size_t rows() const override { return window_.height(); }
  size_t cols() const override { return window_.width(); }

  std::unique_ptr<Data> transposed() const override {
    return std::make_unique<BlockData>(*cells_, scaling_, window_.t());
  }
  std::unique_ptr<Data> slice(Range part) const override {
    return std::make_unique<BlockData>(*cells_, scaling_, window_.slice(part));
  }

  void walk(size_t vectors, size_t lanes, const LaneVisitor& visit) const override {
    if (!has_row_blocks()) return visit(*this, {0, rows()}, 0);
    for_each_block(true, [&](const Data& block, Range part, Range /*cols*/) {
      block.walk(vectors, lanes, [&](const Data& panel, Range within, size_t lane) {
        visit(panel, part.within(within), lane);
      });
    });
  }

  void times(ConstView b, View out, Write write, double* row_squares) const override {
    if (write == Write::kSet) fill_zero(out);
    for_each_block(has_row_blocks(), [&](const Data& block, Range part, Range terms) {
      for_each_panel(block, b.cols, [&](const Data& panel, Range within) {
        const Range own = part.within(within);
        panel.times(b.row_block(terms), out.row_block(own),
                    write == Write::kSet ? Write::kAdd : write,
                    row_squares == nullptr ? nullptr : row_squares + own.begin);
      });
    });
  }

  void cross(View out) const override {
    if (has_early_cross()) return take_early_cross(out);
    fill_zero(out);
    const Scratch term(cols(), cols());
    for_each_block(true, [&](const Data& block, Range /*rows*/, Range /*cols*/) {
      block.cross(term.view);
      add_to(out, term.view.read_only());
    });
  }

  void copy_to(View out) const override {
    for_each_block(has_row_blocks(), [&](const Data& block, Range part, Range terms) {
      block.copy_to(out.block(part, terms));
    });
  }

  bool recall_row_squares(double* squares) const override {
    if (!is_whole() || window_.transposed || cells_->early == nullptr) return false;
    const std::vector<double>& diagonal = cells_->early->diagonal;
    std::copy(diagonal.begin(), diagonal.end(), squares);
    return !diagonal.empty();
  }

  size_t panel_rows(size_t /*vectors*/) const override { return row_cut().length; }

  Effort effort() const override {
    const BlockLayout& layout = cells_->layout;
    const double cells = static_cast<double>(rows()) * static_cast<double>(cols());
    const double pass = cells * (layout.by_rows ? layout.rows : layout.cols).cost;
    const Effort dense = DenseData::dense_effort(rows(), cols());
    const double stored = std::min(1.0, 4 * layout.density);
    const size_t vectors = pass > 4 * stored * dense.octet_product ? kVectorsPerPass : 8;
    // A' (A b) takes one pass over blocks of rows, and two over blocks of columns.
    const double reading = pass * 8 / static_cast<double>(vectors) / (has_row_blocks() ? 2 : 1);
    const double cross = stored * dense.cross_product + cells * row_cut().cost +
                         (layout.cross_fits ? 0 : kPassesForRoom * pass);
    return {stored * dense.octet_product + reading, has_early_cross() ? 0 : cross, vectors};
  }

  // That of sparse data, since any block may be sparse.
  double rounding() const override {
    return std::numeric_limits<double>::epsilon() * (128 + std::sqrt(static_cast<double>(rows())));
  }

 private:
  bool has_row_blocks() const { return cells_->layout.by_rows != window_.transposed; }
  Cut row_cut() const { return window_.transposed ? cells_->layout.cols : cells_->layout.rows; }
  bool is_whole() const {
    return window_.rows.size() == cells_->rows && window_.cols.size() == cells_->cols;
  }

  // The visitor gets each block the way round that these data are, with its place in them.
  void for_each_block(bool of_rows,
                      const std::function<void(const Data&, Range, Range)>& visit) const {
    const auto work_on = [&](const Cells& block, Range row_part, Range col_part) {
      const auto data = block.standardise(scaling_.from(row_part.begin, col_part.begin));
      const Range down{row_part.begin - window_.rows.begin, row_part.end - window_.rows.begin};
      const Range across{col_part.begin - window_.cols.begin, col_part.end - window_.cols.begin};
      window_.transposed ? visit(*data->transposed(), across, down) : visit(*data, down, across);
    };
    cells_->pass(window_.rows, window_.cols, of_rows != window_.transposed,
                 [&](const Cells& block, Range row_part, Range col_part) -> BlockCells::Work {
                   return [&, row_part, col_part] { work_on(block, row_part, col_part); };
                 });
  }

  bool has_early_cross() const {
    return cells_->early != nullptr && !cells_->early->cross.empty() && is_whole() &&
           has_row_blocks();
  }

  void take_early_cross(View out) const {
    EarlyCross& early = *cells_->early;
    const std::vector<double> cross = std::exchange(early.cross, {});
    // Among rows, the scatter is scaled, and gains that of the mean about the centre.
    std::vector<double> factor(cols(), scaling_.unit);
    std::vector<double> mean(cols());
    for (size_t j = 0; !window_.transposed && j < cols(); ++j) {
      const Column& terms = scaling_.columns[j];
      const ColumnStatistics& column = early.columns[j];
      factor[j] = terms.unit * terms.factor;
      mean[j] =
          std::sqrt(column.weight) * (terms.standardise(column.mean) + column.mean_low * factor[j]);
    }
    for (size_t j = 0; j < cols(); ++j) {
      for (size_t i = 0; i <= j; ++i) {
        out(i, j) = cross[j * cols() + i] * factor[i] * factor[j] + mean[i] * mean[j];
      }
      if (window_.transposed) early.diagonal.push_back(out(j, j));
    }
    mirror_upper(out);
  }

  const BlockCells* cells_;
  Scaling scaling_;
  Window window_;
};

}  // namespace

std::shared_ptr<const Data> BlockCells::standardise(const Scaling& scaling) const {
  return std::make_shared<BlockData>(*this, scaling, Window{{0, rows}, {0, cols}});
}

}  // namespace princax
