// Tests the layers below the solvers, which need neither R nor Armadillo, against plain loops. It
// is what runs where R cannot: under an emulator, for another CPU.
#include <cstdio>
#include <random>
#include <vector>

#include "../src/data/dense_cells.h"
#include "../src/data/sparse_cells.h"
#include "../src/data/standardised.h"
#include "../src/kernels/cpu.h"
#include "../src/kernels/float_matrix.h"
#include "../src/kernels/product.h"
#include "../src/kernels/whole_numbers.h"
#include "../src/runtime/threads.h"

namespace {

using namespace princax;

struct Matrix {
  size_t rows;
  size_t cols;
  std::vector<double> cells = std::vector<double>(rows * cols);

  double operator()(size_t row, size_t col) const { return cells[col * rows + row]; }
  View view() { return {cells.data(), rows, cols, rows}; }
};

// Small whole numbers, most of them zero, so that every product is exact.
Matrix whole_numbers(size_t rows, size_t cols) {
  static std::mt19937 generator(1);
  Matrix matrix{rows, cols};
  for (double& cell : matrix.cells) cell = std::max(0, static_cast<int>(generator() % 16) - 8);
  return matrix;
}

// a' * b
Matrix plain_inner_product(const Matrix& a, const Matrix& b) {
  Matrix out{a.cols, b.cols};
  for (size_t j = 0; j < b.cols; ++j) {
    for (size_t i = 0; i < a.cols; ++i) {
      for (size_t k = 0; k < a.rows; ++k) out.view()(i, j) += a(k, i) * b(k, j);
    }
  }
  return out;
}

// To this precision, beside the largest cell.
bool is_near(const Matrix& a, const Matrix& b, double precision) {
  const double largest = *std::max_element(b.cells.begin(), b.cells.end());
  return std::equal(a.cells.begin(), a.cells.end(), b.cells.begin(),
                    [&](double x, double y) { return std::abs(x - y) <= precision * largest; });
}

// One table as doubles, as integers and as a sparse matrix.
class Storages {
 public:
  explicit Storages(const Matrix& raw) : integers_(raw.cells.begin(), raw.cells.end()) {
    std::vector<Column> doubles;
    std::vector<Column> integers;
    for (size_t col = 0; col < raw.cols; ++col) {
      doubles.push_back({&raw.cells[col * raw.rows]});
      integers.push_back({&integers_[col * raw.rows], true});
      for (size_t row = 0; row < raw.rows; ++row) {
        if (raw(row, col) == 0) continue;
        positions_.push_back(static_cast<int>(row));
        values_.push_back(raw(row, col));
      }
      starts_.push_back(static_cast<int>(values_.size()));
    }
    const Compressed sparse{
        raw.cols, raw.rows, starts_.data(), positions_.data(), {values_.data()}};
    all_.push_back(std::make_unique<DenseCells>(raw.rows, doubles));
    all_.push_back(std::make_unique<DenseCells>(raw.rows, integers));
    all_.push_back(std::make_unique<SparseCells>(sparse, false));
  }

  const std::vector<std::unique_ptr<Cells>>& all() const { return all_; }

 private:
  std::vector<int> integers_;
  std::vector<int> starts_{0};
  std::vector<int> positions_;
  std::vector<double> values_;
  std::vector<std::unique_ptr<Cells>> all_;
};

bool means_are_right(const Cells& cells, const Matrix& raw) {
  const std::vector<ColumnStatistics> statistics = cells.statistics({});
  for (size_t col = 0; col < raw.cols; ++col) {
    double sum = 0;
    for (size_t row = 0; row < raw.rows; ++row) sum += raw(row, col);
    if (!(std::abs(statistics[col].mean - sum / static_cast<double>(raw.rows)) < 1e-14))
      return false;
  }
  return true;
}

bool products_are_right(size_t rows, size_t cols, size_t vectors) {
  const Matrix raw = whole_numbers(rows, cols);
  Matrix b = whole_numbers(cols, vectors);
  const std::vector<double> twos(cols, 2);
  std::vector<double> weights(rows);
  Matrix centred{rows, cols};
  for (size_t row = 0; row < rows; ++row) {
    const auto root = static_cast<double>((row + 1) % 3);
    weights[row] = root * root;
    for (size_t col = 0; col < cols; ++col)
      centred.view()(row, col) = root * (raw(row, col) - 2) / 2;
  }
  const Matrix cross = plain_inner_product(centred, centred);
  const Matrix cross_by_b = plain_inner_product(cross, b);

  const Storages storages(raw);
  Standard standard;
  standard.center = standard.scale = standard.sdev = twos.data();
  for (const std::unique_ptr<Cells>& cells : storages.all()) {
    const Standardised table(*cells, standard, weights.data());
    Matrix square{cols, cols};
    Matrix floats{cols, cols};
    Matrix shorts{cols, cols};
    Matrix image{cols, vectors};
    table.data().cross(square.view());
    table.data().rough_cross(floats.view(), Rough::kFloats);
    table.data().rough_cross(shorts.view(), Rough::kShorts);
    cross_times(table.data(), b.view().read_only(), image.view());
    if (square.cells != cross.cells || !is_near(floats, cross, 1e-5) ||
        !is_near(shorts, cross, 5e-4) || image.cells != cross_by_b.cells ||
        !means_are_right(*cells, raw)) {
      return false;
    }
  }
  return true;
}

// Unweighted doubles are read in place, and their whole numbers are multiplied as integers.
bool plain_products_are_right(size_t rows, size_t cols, size_t vectors) {
  Matrix raw = whole_numbers(rows, cols);
  Matrix b = whole_numbers(rows, vectors);
  std::vector<Column> columns;
  Matrix centred{rows, cols};
  for (size_t col = 0; col < cols; ++col) {
    const auto shift = static_cast<double>(col % 8) / 4;
    columns.push_back({&raw.cells[col * rows], false, 1, shift, 2, 0.5});
    for (size_t row = 0; row < rows; ++row)
      centred.view()(row, col) = (raw(row, col) - shift) * 2 - 0.5;
  }
  const Operand a(columns.data(), rows, cols, nullptr);
  Matrix square{cols, cols};
  Matrix overlap{cols, vectors};
  Matrix image{rows, vectors};
  Matrix squares{rows, 1};
  if (cross_of_whole_numbers(a, square.view()) != (rows >= 256 && cols >= 32)) return false;
  cross_product(a, square.view());
  multiply(a.t(), b.view(), overlap.view());
  multiply(a, overlap.view(), image.view(), Write::kSet, squares.cells.data());
  Matrix in_floats{rows, vectors};
  Matrix weights = whole_numbers(cols, vectors);
  Matrix exact{rows, vectors};
  FloatMatrix(raw.view().read_only(), 10).times(weights.view().read_only(), in_floats.view());
  multiply(raw.view(), weights.view(), exact.view());
  if (!is_near(in_floats, exact, 1e-5)) return false;
  Matrix turned{cols, rows};
  for (size_t i = 0; i < rows * cols; ++i) {
    turned.view()(i / rows, i % rows) = centred.cells[i];
    squares.cells[i % rows] -= centred.cells[i] * centred.cells[i];
  }
  return square.cells == plain_inner_product(centred, centred).cells &&
         overlap.cells == plain_inner_product(centred, b).cells &&
         image.cells == plain_inner_product(turned, overlap).cells &&
         squares.cells == std::vector<double>(rows);
}

// Genotypes with gaps, stored by variable and by observation.
bool calls_are_right(size_t rows, size_t cols) {
  const Matrix codes = whole_numbers(rows, cols);
  std::vector<std::vector<std::uint8_t>> bytes(cols, std::vector<std::uint8_t>((rows + 3) / 4));
  std::vector<Column> variables(cols);
  Matrix turned{cols, rows};
  Matrix centred{rows, cols};
  for (size_t col = 0; col < cols; ++col) {
    variables[col] = {bytes[col].data(), false, 1, 1, 2, 0, true, true, 5};
    for (size_t row = 0; row < rows; ++row) {
      const auto code = static_cast<unsigned>(codes(row, col)) % 4;
      const double copies[] = {2, NAN, 1, 0};
      bytes[col][row / 4] |= code << row % 4 * 2;
      turned.view()(col, row) = copies[code];
      centred.view()(row, col) = code == 1 ? 5 : 2 * (copies[code] - 1);
    }
  }
  std::vector<Column> observations;
  for (size_t row = 0; row < rows; ++row) observations.push_back({&turned.cells[row * cols]});
  const RowStandard standard(variables);
  const Matrix cross = plain_inner_product(centred, centred);
  for (const Operand& a : {Operand(variables.data(), rows, cols, nullptr),
                           Operand::of_observations(observations.data(), rows, standard)}) {
    Matrix square{cols, cols};
    Matrix copy = centred;
    Matrix shorts{cols, cols};
    cross_product(a, square.view());
    rough_cross_product(a, shorts.view(), Rough::kShorts);
    if (!is_near(shorts, cross, 5e-4)) return false;
    copy_cells(a.block({rows / 3, rows}, {0, cols}), copy.view().row_block({rows / 3, rows}));
    if (square.cells != cross.cells || copy.cells != centred.cells) return false;
  }
  return true;
}

}  // namespace

int main() {
  set_thread_count(2);
  int passed = 0;
  int failed = 0;
  const auto check = [&](size_t rows, size_t cols, size_t vectors) {
    const bool is_right = products_are_right(rows, cols, vectors) &&
                          plain_products_are_right(rows, cols, vectors) &&
                          calls_are_right(rows, cols);
    ++(is_right ? passed : failed);
    if (!is_right) std::printf("wrong: %zu x %zu by %zu\n", rows, cols, vectors);
  };
  for (const std::string& path : cpu_path_names()) {
    std::printf("path %s\n", path.c_str());
    choose_cpu_path(path);
    for (const size_t rows : {1, 2, 5, 6, 7, 23, 24, 25, 65, 257}) {
      for (const size_t cols : {1, 3, 4, 5, 8, 9, 25, 65}) {
        for (const size_t vectors : {1, 3, 8, 17, 60, 65}) check(rows, cols, vectors);
      }
    }
    check(40000, 30, 8);
    check(700, 500, 70);
    check(1203, 290, 12);
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed == 0 ? 0 : 1;
}
