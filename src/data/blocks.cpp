// The passes over blocks: the loop itself, and the first pass.
#include "blocks.h"

#include <chrono>
#include <future>

#include "../kernels/product.h"
#include "../runtime/team.h"
#include "../runtime/threads.h"
#include "../runtime/watch.h"
#include "units.h"

namespace princax {
namespace {

// Within this range the products of any two columns neither overflow nor vanish.
bool is_moderate(double magnitude) { return unit_for(std::abs(magnitude), 200) == 1; }

// Adds a block's cross-product to `early`, or gives that up.
class CrossSummer {
 public:
  CrossSummer(EarlyCross& early, size_t size) : early_(early), term_(size, size) {
    early_.cross.assign(size * size, 0);
  }

  bool is_alive() const { return !early_.cross.empty(); }

  // The scatter of two sets of rows is the sum of theirs and of that between their means.
  void add_rows(const Cells& block, const double* weights, const std::vector<ColumnStatistics>& own,
                const ColumnStatistics* before) {
    std::vector<double> mean;
    std::vector<double> mean_low;
    std::vector<double> spread;
    std::vector<double> step;
    for (size_t j = 0; j < own.size(); ++j) {
      mean.push_back(own[j].mean);
      mean_low.push_back(own[j].mean_low);
      spread.push_back(own[j].spread);
      const double fraction = before[j].weight / (before[j].weight + own[j].weight);
      step.push_back(std::sqrt(own[j].weight * fraction) *
                     ((mean[j] - before[j].mean) + (mean_low[j] - before[j].mean_low)));
      if (std::isnan(step[j]) || !is_moderate(step[j]) || !is_moderate(spread[j])) return give_up();
    }
    const Standardised centred(
        block, {mean.data(), mean_low.data(), nullptr, spread.data(), nullptr, {}, {}}, weights);
    add(centred.data(), centred.unit());
    const ConstView column{step.data(), step.size(), 1, step.size()};
    if (is_alive()) multiply(column, Operand(column).t(), sum(), Write::kAdd);
  }

  void add_columns(const Cells& block, const double* weights, const Standard& standard) {
    const Standardised standardised(block, standard, weights);
    add(*standardised.data().transposed(), standardised.unit());
  }

  void give_up() { early_.cross = std::vector<double>(); }

 private:
  View sum() const { return {early_.cross.data(), size(), size(), size()}; }
  size_t size() const { return term_.view.rows; }

  void add(const Data& data, double unit) {
    if (!is_moderate(unit)) return give_up();
    data.cross(term_.view);
    const double factor = 1 / (unit * unit);
    for (size_t i = 0; i < early_.cross.size(); ++i)
      early_.cross[i] += term_.view.cells[i] * factor;
    // Among rows, a gap's mean is not known until the pass is over.
    for (size_t i = 0; i < size(); ++i) {
      if (!std::isfinite(term_.view(i, i))) return give_up();
    }
  }

  EarlyCross& early_;
  Scratch term_;
};

// `work` leads a team of its own, while this thread reads and then looks out for interrupts. If
// reading throws, the future's destructor waits for the work.
void overlap(const BlockCells::Work& work, const std::function<void()>& read) {
  const auto launch = threads_for(HUGE_VAL) > 1 ? std::launch::async : std::launch::deferred;
  std::future<void> running = std::async(launch, [&] {
    Team team;
    work();
  });
  read();
  while (running.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
    poll_watcher();
  }
  running.get();
}

}  // namespace

void BlockCells::pass(Range row_part, Range col_part, bool by_rows, const Prepare& prepare) const {
  const Range side = by_rows ? row_part : col_part;
  const size_t length = (by_rows ? layout.rows : layout.cols).length;
  // Blocks end where the table's own do, wherever the part begins.
  const auto block_at = [&](size_t first) {
    const Range lines = side.from(first, length - first % length);
    return by_rows ? std::pair{lines, col_part} : std::pair{row_part, lines};
  };
  const auto fetch = [&](size_t first) {
    reader_->fetch(block_at(first).first, block_at(first).second);
  };
  begin_stage("");  // the reader reports the progress
  bool is_fetched = false;
  for (size_t first = side.begin, count = 1; first < side.end; ++count) {
    if (!is_fetched) fetch(first);
    const auto [block_rows, block_cols] = block_at(first);
    first = (by_rows ? block_rows : block_cols).end;
    // R frees young objects cheaply, but not one that was in use at the last collection.
    is_fetched = first < side.end && count % layout.held != 0;
    {
      const std::shared_ptr<const Cells> block = reader_->open();
      const Work work = prepare(*block, block_rows, block_cols);
      is_fetched ? overlap(work, [&] { fetch(first); }) : work();
    }
    if (!is_fetched) reader_->collect();
    checkpoint();
  }
}

std::vector<ColumnStatistics> BlockCells::statistics(const Counted& counted) const {
  std::vector<ColumnStatistics> result(cols);
  std::optional<CrossSummer> summer;
  if (early != nullptr) summer.emplace(*early, layout.by_rows ? cols : rows);
  const auto is_summing = [&] { return summer && summer->is_alive(); };

  const Prepare of_rows = [&](const Cells& block, Range block_rows, Range /*cols*/) -> Work {
    return [&, own_rows = counted.from(block_rows.begin)] {
      if (total_weight(own_rows, block.rows).value() == 0) return;
      const std::vector<ColumnStatistics> own = block.statistics(own_rows);
      if (is_summing()) summer->add_rows(block, own_rows.weights, own, result.data());
      for (size_t col = 0; col < cols; ++col) result[col].merge(own[col]);
    };
  };
  const Prepare of_columns = [&](const Cells& block, Range /*rows*/, Range block_cols) -> Work {
    const std::vector<ColumnStatistics> own = block.statistics(counted);
    for (size_t j = 0; j < own.size(); ++j) {
      result[block_cols.begin + j] = own[j];
      if (summer && std::isnan(own[j].mean)) summer->give_up();
    }
    if (!is_summing()) return [] {};
    return [&, standard = early->standard_of(own, counted, rows, block_cols)] {
      summer->add_columns(block, counted.weights, standard);
    };
  };
  pass({0, rows}, {0, cols}, layout.by_rows, layout.by_rows ? of_rows : of_columns);
  if (early != nullptr) early->columns = result;
  return result;
}

void BlockCells::for_each_non_finite(const CellVisitor& visit) const {
  pass({0, rows}, {0, cols}, layout.by_rows,
       [&](const Cells& block, Range block_rows, Range block_cols) -> Work {
         return [&, block_rows, block_cols] {
           block.for_each_non_finite([&](size_t row, size_t col, double value) {
             visit(block_rows.begin + row, block_cols.begin + col, value);
           });
         };
       });
}

}  // namespace princax
