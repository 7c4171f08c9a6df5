// Reading the calls of a PLINK .bed file, which stay at two bits each.
#include <cstdint>
#include <fstream>

#include "r_call.h"
#include "r_objects.h"

namespace princax {
namespace {

constexpr size_t kHeaderBytes = 3;

// Exchanges the codes of the two homozygotes, 0 and 3, which are those whose two bits agree.
std::uint8_t swap_alleles(unsigned byte) {
  const unsigned agree = ~(byte ^ byte >> 1U) & 0x55U;
  return static_cast<std::uint8_t>(byte ^ agree * 3);
}

// Packs the calls of some samples, numbered from 1.
void pick_calls(const std::uint8_t* from, const Rcpp::IntegerVector& samples, std::uint8_t* to) {
  std::fill_n(to, divide_up(length_of(samples), 4), 0);
  size_t place = 0;
  for (const int sample : samples) {
    const auto row = static_cast<size_t>(sample - 1);
    to[place / 4] |= (from[row / 4] >> row % 4 * 2 & 3U) << place % 4 * 2;
    ++place;
  }
}

}  // namespace
}  // namespace princax

// The bytes of some samples' calls, for one variant after another. The caller has checked that
// `samples` and `variants` are in the file.
// [[Rcpp::export(rng = false)]]
Rcpp::RawVector cpp_read_calls(const std::string& path, size_t count,
                               const Rcpp::IntegerVector& samples,
                               const Rcpp::IntegerVector& variants,
                               const Rcpp::LogicalVector& swapped) {
  using princax::length_of;
  const size_t stride = princax::divide_up(count, 4);
  const size_t kept = princax::divide_up(length_of(samples), 4);
  const bool keeps_all =
      length_of(samples) == count &&
      std::adjacent_find(samples.begin(), samples.end(), std::greater_equal<>()) == samples.end();
  Rcpp::RawVector bytes(Rcpp::unwindProtect(
      [&] { return Rf_allocVector(RAWSXP, static_cast<R_xlen_t>(kept) * variants.size()); }));
  std::vector<std::uint8_t> whole(stride);
  std::ifstream file(path, std::ios::binary);
  std::uint8_t* to = bytes.begin();
  for (R_xlen_t j = 0; j < variants.size(); ++j, to += kept) {
    if (j == 0 || variants[j] != variants[j - 1] + 1) {
      file.seekg(static_cast<std::streamoff>(princax::kHeaderBytes + stride * (variants[j] - 1)));
    }
    file.read(reinterpret_cast<char*>(keeps_all ? to : whole.data()),
              static_cast<std::streamsize>(stride));
    if (!file) throw princax_error("The file " + path + " ends early or cannot be read.");
    if (!keeps_all) princax::pick_calls(whole.data(), samples, to);
    if (swapped[j] != 0) std::transform(to, to + kept, to, princax::swap_alleles);
    if (j % 4096 == 4095) Rcpp::checkUserInterrupt();
  }
  return bytes;
}
