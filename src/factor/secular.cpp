#include "secular.h"

#include <atomic>
#include <limits>
#include <numeric>

#include "../kernels/lanes.h"
#include "../runtime/threads.h"

namespace princax {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

// Sums two quantities over a range. `terms` adds those of one index, or of a vector's worth.
struct SumTerms {
  template <size_t Width, class Terms>
  PRINCAX_INLINE static void run(const Terms& shared, Range range, double& first, double& second) {
    const Terms terms = shared;
    Vector<Width> sums[2]{};
    size_t i = range.begin;
    for (; i + Width <= range.end; i += Width) terms.add(i, sums[0], sums[1]);
    double rest[2] = {sum_lanes<Width>(sums[0]), sum_lanes<Width>(sums[1])};
    for (; i < range.end; ++i) terms.add(i, rest[0], rest[1]);
    first = rest[0];
    second = rest[1];
  }
};

// The secular function's terms at a point, and those of its derivative. The quotients z / (D - x)
// are an eigenvector where x is a root, and are written to `vector` if it is given.
struct SecularTerms {
  const double* poles;
  const double* z;
  Secular::Gap gap;
  double origin;
  double offset;
  double* vector = nullptr;

  template <class Value>
  PRINCAX_INLINE void add(size_t i, Value& value, Value& slope) const {
    Value pole;
    Value weight;
    Value distance;
    load(pole, poles + i);
    load(weight, z + i);
    gap(distance, pole, origin);
    const Value quotient = weight / (distance - offset);
    if (vector != nullptr) store(quotient, vector + i);
    value += weight * quotient;
    slope += quotient * quotient;
  }
};

// Multiplies `product` by (root[j] - D) / (D[j] - D) for each j, where D is that of one pole.
struct MultiplyRatios {
  const double* poles;
  const double* origins;
  const double* offsets;
  Secular::Gap gap;
  double pole;

  template <class Value>
  PRINCAX_INLINE void multiply(size_t j, Value& product) const {
    Value cells[3];
    load(cells[0], origins + j);
    load(cells[1], offsets + j);
    load(cells[2], poles + j);
    gap(cells[0], cells[0], pole);
    gap(cells[2], cells[2], pole);
    product *= (cells[0] + cells[1]) / cells[2];
  }

  template <size_t Width>
  PRINCAX_INLINE static void run(const MultiplyRatios& ratios, Range range, double& product) {
    Vector<Width> products = Vector<Width>{} + 1;
    size_t j = range.begin;
    for (; j + Width <= range.end; j += Width) ratios.multiply(j, products);
    for (; j < range.end; ++j) ratios.multiply(j, product);
    for (size_t lane = 0; lane < Width; ++lane) product *= products[lane];
  }
};

// The root between 0 and `width` of constant - near / x + far / (width - x).
double root_of_model(double constant, double near, double far, double width) {
  if (far == 0) return near / constant;
  const double middle = constant * width + near + far;
  const double root = std::sqrt(std::pow(middle - 2 * near, 2) + 4 * near * far);
  return middle > 0 ? 2 * near * width / (middle + root) : (middle - root) / (2 * constant);
}

}  // namespace

Secular::Secular(std::vector<double> poles, std::vector<double> z, Values kind)
    : poles_(std::move(poles)),
      z_(std::move(z)),
      gap_{kind == Values::kSingular ? 1.0 : 0.0},
      origins_(poles_.size()),
      offsets_(poles_.size()) {}

bool Secular::solve() {
  const Range all{0, poles_.size()};
  const double divisions = 30 * static_cast<double>(all.end * all.end);
  std::atomic<bool> has_failed{false};
  parallel_ranges(all, 6 * divisions, [&](Range roots) {
    for (size_t root = roots.begin; root < roots.end; ++root) {
      if (!find_root(root)) has_failed = true;
    }
  });
  parallel_ranges(all, divisions, [&](Range poles) {
    for (size_t pole = poles.begin; pole < poles.end; ++pole) fit_z(pole);
  });
  return !has_failed;
}

// Each step stands in one pole for all those on either side, matching the value and the slope, and
// goes to that model's root. x is the distance from the nearer pole, and stays within a bracket.
bool Secular::find_root(size_t root) {
  const size_t count = poles_.size();
  const bool is_last = root + 1 == count;
  // The last root lies at most sum(z^2) above its pole.
  double width = is_last ? 2 * std::inner_product(z_.begin(), z_.end(), z_.begin(), 0.0) : 0;
  if (!is_last) gap_(width, poles_[root + 1], poles_[root]);
  const double tolerance = kEpsilon * (2 + std::sqrt(static_cast<double>(count)) / 8);
  size_t near = 0;  // 0 for the side below the root, 1 for that above
  double sign = 1;
  double low = 0;
  double high = width;
  double x = width / 2;
  for (int step = 0; step < 400; ++step) {
    const SecularTerms terms{poles_.data(), z_.data(), gap_, poles_[root + near], sign * x};
    double sums[2];
    double slopes[2];
    on_cpu<SumTerms>(terms, Range{0, root + 1}, sums[0], slopes[0]);
    on_cpu<SumTerms>(terms, Range{root + 1, count}, sums[1], slopes[1]);
    const double value = 1 + sums[0] + sums[1];
    if (step == 0 && value < 0 && !is_last) {
      near = 1;
      sign = -1;
    }
    origins_[root] = poles_[root + near];
    offsets_[root] = sign * x;
    (sign * value > 0 ? high : low) = x;
    if (std::abs(value) <= tolerance * (1 - sums[0] + sums[1])) return true;
    if (high - low <= 2 * kEpsilon * high) return true;

    double near_weight = x * x * slopes[near];
    double far_weight = (width - x) * (width - x) * slopes[1 - near];
    // The two poles' own weights give a better first step, for a root that hugs one of them.
    if (step == 0 && !is_last) {
      near_weight = std::pow(z_[root + near], 2);
      far_weight = std::pow(z_[root + 1 - near], 2);
    }
    const double constant =
        sign * value + near_weight / x - (is_last ? 0 : far_weight / (width - x));
    x = root_of_model(constant, near_weight, far_weight, width);
    const bool is_slow = step > 12 && step % 2 == 0;
    if (is_slow || !(x > low && x < high)) x = low > 0 ? std::sqrt(low * high) : high / 16;
  }
  return false;
}

// Replaces z by the vector for which the computed roots are exact (Loewner's formula). That keeps
// the eigenvectors orthogonal however close their roots are, as Gu and Eisenstat showed.
void Secular::fit_z(size_t pole) {
  const MultiplyRatios ratios{poles_.data(), origins_.data(), offsets_.data(), gap_, poles_[pole]};
  double square = 0;
  gap_(square, origins_[pole], poles_[pole]);
  square += offsets_[pole];
  on_cpu<MultiplyRatios>(ratios, Range{0, pole}, square);
  on_cpu<MultiplyRatios>(ratios, Range{pole + 1, poles_.size()}, square);
  z_[pole] = std::copysign(std::sqrt(square), z_[pole]);
}

double Secular::value(size_t root) const {
  const double origin = origins_[root];
  return gap_.squares == 0 ? origin + offsets_[root] : std::sqrt(origin * origin + offsets_[root]);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the struct below
double Secular::write_vector(size_t root, double* out) const {
  const SecularTerms terms{poles_.data(), z_.data(), gap_, origins_[root], offsets_[root], out};
  double unused = 0;
  double squares = 0;
  on_cpu<SumTerms>(terms, Range{0, poles_.size()}, unused, squares);
  return std::sqrt(squares);
}

}  // namespace princax
