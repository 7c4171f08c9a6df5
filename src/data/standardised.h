#pragma once

#include <optional>

#include "cells.h"
#include "design.h"

namespace princax {

// How to centre and scale, with one value for each column. All but `sdev` may be null.
struct Standard {
  const double* center = nullptr;
  const double* center_low = nullptr;
  const double* scale = nullptr;
  const double* sdev = nullptr;  // about the centre, in the column's own units
  const double* fill = nullptr;  // what a gap is read as
  std::vector<size_t> constant;  // columns that count as zero
  std::optional<Conditions> conditions;
};

// Whether the standardised columns' spreads lie orders of magnitude apart.
bool units_differ(const Standard& standard, size_t cols);

// A table's cells under a standard, which it keeps alive for its Data.
class Standardised {
 public:
  // `weights` may be null.
  Standardised(const Cells& cells, const Standard& standard, const double* weights);
  Standardised(const Standardised&) = delete;
  Standardised& operator=(const Standardised&) = delete;

  const Data& data() const { return *data_; }
  const std::optional<Design>& design() const { return design_; }

  // The data are this power of two times the standardised cells: see unit_for().
  double unit() const { return unit_; }

 private:
  void remove_conditions(const Cells& cells, const Scaling& scaling, const Conditions& conditions);

  double unit_;
  std::vector<Column> columns_;
  std::vector<double> spreads_;
  std::vector<double> row_factors_;
  std::optional<Design> design_;
  std::vector<double> effects_;
  std::shared_ptr<const Data> data_;
};

}  // namespace princax
