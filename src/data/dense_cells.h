#pragma once

#include <utility>

#include "cells.h"

namespace princax {

// A Column for each variable: those of a matrix, of a data frame or of a PLINK file.
class DenseCells final : public Cells {
 public:
  DenseCells(size_t length, std::vector<Column> stored)
      : Cells(length, stored.size()), columns(std::move(stored)) {}

  Operand operand() const { return {columns.data(), rows, columns.size(), nullptr}; }

  double bytes() const override;
  std::vector<ColumnStatistics> statistics(const Counted& counted) const override;
  void for_each_non_finite(const CellVisitor& visit) const override;
  std::shared_ptr<const Data> standardise(const Scaling& scaling) const override;

  std::vector<Column> columns;
};

// A Column for each observation, as in a table with genes in rows.
class TransposedCells final : public Cells {
 public:
  explicit TransposedCells(DenseCells stored)
      : Cells(stored.cols, stored.rows), stored_(std::move(stored)) {}

  double bytes() const override { return stored_.bytes(); }
  std::vector<ColumnStatistics> statistics(const Counted& counted) const override;
  void for_each_non_finite(const CellVisitor& visit) const override;
  std::shared_ptr<const Data> standardise(const Scaling& scaling) const override;

 private:
  DenseCells stored_;
};

}  // namespace princax
