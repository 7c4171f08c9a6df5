// In the basis of its halves' vectors the joint problem is D + z z'. What deflates is set apart,
// the secular equation solves the rest, and two products lead back to the original basis.
#include <limits>
#include <numeric>

#include "secular.h"
#include "workspace.h"

namespace princax {
namespace {

// Turns two basis vectors so that z vanishes on the first.
struct Rotation {
  size_t first;
  size_t second;
  double cosine;
  double sine;
};

// Where an eigenpair comes from: a half's vector as it is, a rotated one, or a secular root.
enum class Source : std::uint8_t { kKept, kRotated, kRoot };

struct Pair {
  double value;
  Source source;
  size_t index;  // of the basis vector or the root
};

class Merge {
 public:
  Merge(const Half& upper, const Half& lower, Values kind)
      : halves_{upper.vectors, lower.vectors}, cut_(upper.vectors.rows), kind_(kind) {
    for (size_t j = 0; j < cut_; ++j) {
      d_.push_back(upper.values[j]);
      z_.push_back(upper.weight * upper.vectors(cut_ - 1, j));
    }
    for (size_t j = 0; j < lower.vectors.rows; ++j) {
      d_.push_back(lower.values[j]);
      z_.push_back(lower.weight * lower.vectors(0, j));
    }
    normalise(std::hypot(upper.weight, lower.weight));
  }

  bool run(double* values, View vectors) {
    deflate();
    Secular secular(at_poles(d_), at_poles(z_), kind_);
    if (!secular.solve()) return false;
    for (size_t root = 0; root < poles_.size(); ++root) {
      pairs_.push_back({secular.value(root), Source::kRoot, root});
    }
    std::stable_sort(pairs_.rbegin(), pairs_.rend(),
                     [](const Pair& a, const Pair& b) { return a.value < b.value; });
    std::vector<size_t> kept;
    std::vector<size_t> mixed;
    for (size_t j = 0; j < vectors.cols; ++j) {
      values[j] = pairs_[j].value / unit_;
      (pairs_[j].source == Source::kKept ? kept : mixed).push_back(j);
    }
    parallel_ranges({0, kept.size()}, 30 * static_cast<double>(kept.size() * d_.size()),
                    [&](Range range) {
                      for (size_t j = range.begin; j < range.end; ++j) copy_kept(kept[j], vectors);
                    });
    list_mixing_vectors();
    const auto operations = static_cast<double>(mixed.size() * d_.size() * (poles_.size() + 100));
    parallel_strips(mixed.size(), operations, [&](Range strip) {
      write_mixed(secular, &mixed[strip.begin], strip.size(), vectors);
    });
    return true;
  }

 private:
  // A power of four brings the norm near 1, so that no square leaves the range.
  void normalise(double z_length) {
    const bool is_eigen = kind_ == Values::kEigen;
    double norm = is_eigen ? z_length * z_length : z_length;
    for (const double value : d_) norm = std::max(norm, std::abs(value));
    const double root = std::ldexp(1.0, -std::ilogb(std::max(norm, 1e-290)) / 2);
    unit_ = root * root;
    for (double& value : d_) value *= unit_;
    for (double& cell : z_) cell *= is_eigen ? root : unit_;
    tolerance_ = 2 * std::numeric_limits<double>::epsilon() * std::max(norm * unit_, 0.25);
    z_effect_ = is_eigen ? z_length * root : 1;
  }

  bool is_kept(size_t j) const { return std::abs(z_[j]) * z_effect_ <= tolerance_; }

  // A basis vector is an eigenvector already if its cell of z is negligible, or if a rotation with
  // a neighbour of nearly the same value makes it so.
  void deflate() {
    std::vector<size_t> rising(d_.size());
    std::iota(rising.begin(), rising.end(), 0);
    std::stable_sort(rising.begin(), rising.end(),
                     [&](size_t a, size_t b) { return d_[a] < d_[b]; });
    for (const size_t j : rising) {
      if (is_kept(j)) {
        pairs_.push_back({d_[j], Source::kKept, j});
        continue;
      }
      if (!poles_.empty() && rotate_away(poles_.back(), j)) poles_.pop_back();
      poles_.push_back(j);
    }
  }

  bool rotate_away(size_t first, size_t second) {
    const double length = std::sqrt(z_[first] * z_[first] + z_[second] * z_[second]);
    const double cosine = z_[second] / length;
    const double sine = z_[first] / length;
    const double gap = d_[second] - d_[first];
    if (std::abs(gap * cosine * sine) > tolerance_) return false;
    rotations_.push_back({first, second, cosine, sine});
    pairs_.push_back({d_[first] + gap * sine * sine, Source::kRotated, first});
    d_[second] = std::max(d_[first], d_[second] - gap * sine * sine);
    z_[second] = length;
    return true;
  }

  std::vector<double> at_poles(const std::vector<double>& cells) const {
    std::vector<double> chosen(poles_.size());
    for (size_t i = 0; i < poles_.size(); ++i) chosen[i] = cells[poles_[i]];
    return chosen;
  }

  void copy_kept(size_t col, View vectors) const {
    const size_t index = pairs_[col].index;
    const View half = halves_[index < cut_ ? 0 : 1];
    const size_t first = index < cut_ ? 0 : cut_;
    std::fill_n(&vectors(0, col), vectors.rows, 0.0);
    std::copy_n(&half(0, index - first), half.rows, &vectors(first, col));
  }

  // The basis vectors that were not kept enter the products, those of the upper half first.
  void list_mixing_vectors() {
    slots_.resize(d_.size());
    for (size_t j = 0; j < d_.size(); ++j) {
      if (is_kept(j)) continue;
      slots_[j] = mixing_[0].size() + mixing_[1].size();
      mixing_[j < cut_ ? 0 : 1].push_back(
          {j < cut_ ? &halves_[0](0, j) : &halves_[1](0, j - cut_)});
    }
  }

  void write_coordinates(const Secular& secular, const Pair& pair, View column,
                         std::vector<double>& on_poles) const {
    double* out = column.cells;
    std::fill_n(out, column.rows, 0.0);
    if (pair.source == Source::kRoot) {
      const double factor = 1 / secular.write_vector(pair.index, on_poles.data());
      for (size_t i = 0; i < poles_.size(); ++i) out[slots_[poles_[i]]] = on_poles[i] * factor;
    } else {
      out[slots_[pair.index]] = 1;
    }
    for (auto turn = rotations_.rbegin(); turn != rotations_.rend(); ++turn) {
      double& first = out[slots_[turn->first]];
      double& second = out[slots_[turn->second]];
      first = turn->cosine * first +
              turn->sine * std::exchange(second, turn->cosine * second - turn->sine * first);
    }
  }

  void write_mixed(const Secular& secular, const size_t* cols, size_t count, View vectors) const {
    const size_t upper = mixing_[0].size();
    const size_t lower = mixing_[1].size();
    const Workspace coordinates(upper + lower, count);
    std::vector<double> on_poles(poles_.size());
    for (size_t j = 0; j < count; ++j) {
      write_coordinates(secular, pairs_[cols[j]], coordinates.col_block({j, j + 1}), on_poles);
    }
    // Kept vectors may lie between these columns, and a product needs them side by side.
    const bool is_run = cols[count - 1] - cols[0] == count - 1;
    const Workspace apart(vectors.rows, is_run ? 0 : count);
    const View out = is_run ? vectors.col_block({cols[0], cols[0] + count}) : View(apart);
    multiply({mixing_[0].data(), cut_, upper, nullptr}, coordinates.row_block({0, upper}),
             out.row_block({0, cut_}));
    multiply({mixing_[1].data(), out.rows - cut_, lower, nullptr},
             coordinates.row_block({upper, upper + lower}), out.row_block({cut_, out.rows}));
    for (size_t j = 0; j < apart.cols; ++j) std::copy_n(&out(0, j), out.rows, &vectors(0, cols[j]));
  }

  View halves_[2];
  size_t cut_;
  Values kind_;
  std::vector<double> d_;
  std::vector<double> z_;
  double unit_ = 1;
  double tolerance_ = 0;
  double z_effect_ = 1;  // how far the matrix moves for each unit of z that is dropped
  std::vector<size_t> poles_;
  std::vector<Rotation> rotations_;
  std::vector<Pair> pairs_;
  std::vector<Column> mixing_[2];
  std::vector<size_t> slots_;  // each basis vector's place among the mixing ones
};

}  // namespace

bool merge_halves(const Half& upper, const Half& lower, Values kind, double* values, View vectors) {
  return Merge(upper, lower, kind).run(values, vectors);
}

}  // namespace princax
