// Cells that are too many to hold, and are read again on each pass, a block at a time.
#pragma once

#include "standardised.h"

namespace princax {

// Only the main thread calls a reader, so it may call R.
class BlockSource {
 public:
  virtual ~BlockSource() = default;

  // Reads a block, while other threads may be at work on the one before.
  virtual void fetch(Range rows, Range cols) = 0;
  // Gives the block that was fetched. No other thread is at work.
  virtual std::shared_ptr<const Cells> open() = 0;
  // Frees the blocks that are no longer in use.
  virtual void collect() = 0;
};

// How one side of a table is cut into blocks.
struct Cut {
  size_t length;  // of a block
  double cost;    // of a pass, for each cell, in the units of Effort
};

// R/blocks-layout.R works these out.
struct BlockLayout {
  Cut rows;
  Cut cols;
  bool by_rows;     // whether passes go over blocks of rows, and not of columns
  size_t held;      // how many blocks may be read between two collections
  double density;   // the fraction of the cells that is stored
  bool cross_fits;  // whether there is room for the smaller cross-product
};

// The cross-product, formed in the pass that finds the statistics.
struct EarlyCross {
  // Over blocks of rows it is that of the centred rows, in their own units. Over blocks of columns
  // it is A A', and the caller must say how to standardise each block from its statistics.
  std::function<Standard(const std::vector<ColumnStatistics>&, const Counted&, size_t rows,
                         Range cols)>
      standard_of;
  std::vector<double> cross;  // empty where it could not be formed, and once it is used
  std::vector<double> diagonal;
  std::vector<ColumnStatistics> columns;
};

class BlockCells final : public Cells {
 public:
  // `early` may be null.
  BlockCells(size_t row_count, size_t col_count, const BlockLayout& block_layout,
             std::unique_ptr<BlockSource> reader, EarlyCross* early_cross)
      : Cells(row_count, col_count),
        layout(block_layout),
        early(early_cross),
        reader_(std::move(reader)) {}

  double bytes() const override { return 0; }
  std::vector<ColumnStatistics> statistics(const Counted& counted) const override;
  void for_each_non_finite(const CellVisitor& visit) const override;
  std::shared_ptr<const Data> standardise(const Scaling& scaling) const override;

  // One pass over a part of the table. `prepare` runs on the main thread, and the work that it
  // returns on others, while the next block is read. Blocks come in order, one at a time.
  using Work = std::function<void()>;
  using Prepare = std::function<Work(const Cells& block, Range rows, Range cols)>;
  void pass(Range row_part, Range col_part, bool by_rows, const Prepare& prepare) const;

  BlockLayout layout;
  EarlyCross* early;

 private:
  std::unique_ptr<BlockSource> reader_;
};

}  // namespace princax
