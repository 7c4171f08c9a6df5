#include "sparse_product.h"

#include "../runtime/threads.h"
#include "lanes.h"

namespace princax {
namespace {

constexpr size_t kShortestBand = 8192;
// The values in one cache line.
constexpr int kStride = 8;
// With fewer entries of a line in a band, finding them costs more than the cache saves.
constexpr size_t kFewestEntries = 64;

// The entries of consecutive lines within one band.
struct Segments {
  size_t count;
  const int* begins;
  const int* ends;
  const int* positions;
  Column values;
  size_t first_position;

  // Where an entry's part of an octet begins.
  size_t place(int entry) const { return (positions[entry] - first_position) * kOctet; }
};

struct Ones {
  double operator[](int /*entry*/) const { return 1; }
};

template <size_t Width>
struct Octet {
  Vector<Width> parts[kOctet / Width];

  PRINCAX_INLINE void add(double factor, const void* from) {
    PRINCAX_UNROLL
    for (size_t v = 0; v < kOctet / Width; ++v) {
      Vector<Width> vector;
      load(vector, static_cast<const double*>(from) + v * Width);
      parts[v] += vector * factor;
    }
  }

  PRINCAX_INLINE void add_to(double factor, double* to) const {
    PRINCAX_UNROLL
    for (size_t v = 0; v < kOctet / Width; ++v) {
      Vector<Width> vector;
      load(vector, to + v * Width);
      vector += parts[v] * factor;
      store(vector, to + v * Width);
    }
  }
};

// A band's segments lie apart in memory, so the CPU cannot guess the next. This cursor walks them
// as the kernel will, one cache line of values a step, and fetches them kAhead steps early.
class Prefetcher {
 public:
  PRINCAX_INLINE explicit Prefetcher(const Segments& segments) : segments_(segments) {
    constexpr int kAhead = 96;
    for (int step = 0; step < kAhead; ++step) advance();
  }

  PRINCAX_INLINE void advance() {
    if (entry_ >= end_ && next_line_ < segments_.count) {
      entry_ = static_cast<size_t>(segments_.begins[next_line_]);
      end_ = static_cast<size_t>(segments_.ends[next_line_++]) + kStride;
    }
    prefetch(segments_.values, entry_);
    prefetch(Column{segments_.positions, true}, entry_);
    entry_ += kStride;
  }

  // A segment takes one step more than it has whole or broken strides, since it is not aligned.
  PRINCAX_INLINE void finish_segment(int length) {
    advance();
    if (length % kStride != 0) advance();
  }

 private:
  const Segments& segments_;
  size_t next_line_ = 0;
  size_t entry_ = 0;
  size_t end_ = 0;
};

struct Gather {
  template <size_t Width, class Values>
  PRINCAX_INLINE static void run(const Segments& segments, Values values, const double* in,
                                 double* out) {
    // Several sums run side by side to hide an addition's latency, and short runs limit rounding.
    constexpr int kSums = Width == 2 ? 2 : 4;
    constexpr int kRun = 1024;
    const Segments s = segments;
    Prefetcher ahead(s);
    for (size_t line = 0; line < s.count; ++line) {
      for (int entry = s.begins[line]; entry < s.ends[line];) {
        const int end = entry + std::min(s.ends[line] - entry, kRun);
        Octet<Width> sums[kSums] = {};
        for (; end - entry >= kStride; entry += kStride) {
          ahead.advance();
          PRINCAX_UNROLL
          for (int i = 0; i < kStride; ++i)
            sums[i % kSums].add(values[entry + i], in + s.place(entry + i));
        }
        for (; entry < end; ++entry) sums[0].add(values[entry], in + s.place(entry));
        PRINCAX_UNROLL
        for (int i = 1; i < kSums; ++i) {
          PRINCAX_UNROLL
          for (size_t v = 0; v < kOctet / Width; ++v) sums[0].parts[v] += sums[i].parts[v];
        }
        sums[0].add_to(1, out + line * kOctet);
      }
      ahead.finish_segment(s.ends[line] - s.begins[line]);
    }
  }
};

struct Scatter {
  template <size_t Width, class Values>
  PRINCAX_INLINE static void run(const Segments& segments, Values values, const double* in,
                                 double* out) {
    const Segments s = segments;
    Prefetcher ahead(s);
    for (size_t line = 0; line < s.count; ++line) {
      Octet<Width> source = {};
      source.add(1, in + line * kOctet);
      const int end = s.ends[line];
      int entry = s.begins[line];
      for (; end - entry >= kStride; entry += kStride) {
        ahead.advance();
        PRINCAX_UNROLL
        for (int i = 0; i < kStride; i += Width) add_several(s, values, entry + i, source, out);
      }
      for (; entry < end; ++entry) source.add_to(values[entry], out + s.place(entry));
      ahead.finish_segment(end - s.begins[line]);
    }
  }

  // A line's positions differ, so all the loads may go before the stores. Otherwise each load may
  // wait to learn the address of the store before it.
  template <size_t Width, class Values>
  PRINCAX_INLINE static void add_several(const Segments& s, Values values, int first,
                                         const Octet<Width>& source, double* out) {
    constexpr int kCount = Width;
    size_t places[kCount];
    Vector<Width> sums[kCount][kOctet / Width];
    PRINCAX_UNROLL
    for (int i = 0; i < kCount; ++i) {
      places[i] = s.place(first + i);
      PRINCAX_UNROLL
      for (size_t v = 0; v < kOctet / Width; ++v) {
        Vector<Width> cells;
        load(cells, out + places[i] + v * Width);
        sums[i][v] = cells + source.parts[v] * values[first + i];
      }
    }
    PRINCAX_UNROLL
    for (int i = 0; i < kCount; ++i) {
      PRINCAX_UNROLL
      for (size_t v = 0; v < kOctet / Width; ++v) {
        const Vector<Width> cells = sums[i][v];
        store(cells, out + places[i] + v * Width);
      }
    }
  }
};

// A logical matrix's NA must read as NaN.
struct Logicals {
  Column column;
  double operator[](int entry) const { return column.cell(static_cast<size_t>(entry)); }
};

// std::lower_bound, by steps that double from a guess. A good guess saves most cache misses.
const int* search_near(const int* begin, const int* end, size_t guess, size_t position) {
  const auto target = static_cast<int>(position);
  const int* low = begin + std::min(guess, static_cast<size_t>(end - begin));
  const int* high = low;
  for (std::ptrdiff_t step = 16; low > begin && low[-1] >= target; step *= 2) {
    high = low;
    low -= std::min(step, low - begin);
  }
  for (std::ptrdiff_t step = 16; high < end && *high < target; step *= 2) {
    low = high;
    high += std::min(step, end - high);
  }
  return std::lower_bound(low, high, target);
}

}  // namespace

Range Compressed::entries(size_t line, Range span) const {
  const int* begin = positions + starts[line];
  const int* end = positions + starts[line + 1];
  const auto count = static_cast<std::uint64_t>(end - begin);
  const auto expected = [&](size_t length) { return count * length / (line_length + 1); };
  if (span.begin > 0) begin = search_near(begin, end, expected(span.begin), span.begin);
  if (span.end < line_length) end = search_near(begin, end, expected(span.size()), span.end);
  return {static_cast<size_t>(begin - positions), static_cast<size_t>(end - positions)};
}

Banded::Banded(const Compressed& matrix) : matrix_(matrix) {
  const auto entries = static_cast<size_t>(matrix.starts[matrix.lines]);
  const size_t most_bands = std::max<size_t>(1, entries / (kFewestEntries * matrix.lines + 1));
  // Each thread should get the same number of bands.
  const size_t threads = threads_for(100 * static_cast<double>(entries));
  const size_t bands = round_up(
      std::clamp<size_t>(divide_up(matrix.line_length, kShortestBand), 1, most_bands), threads);
  band_length_ = std::max<size_t>(1, divide_up(matrix.line_length, bands));
  band_starts_.resize((bands + 1) * matrix.lines);
  parallel_ranges(
      {0, matrix.lines}, 4e3 * static_cast<double>(band_starts_.size()), [&](Range lines) {
        for (size_t line = lines.begin; line < lines.end; ++line) {
          for (size_t band = 0; band <= bands; ++band) {
            const Range rest{std::min(band * band_length_, matrix.line_length), matrix.line_length};
            band_starts_[band * matrix.lines + line] =
                static_cast<int>(matrix.entries(line, rest).begin);
          }
        }
      });
}

template <class Kernel>
void Banded::for_each_band(Range lines, Range span, const double* in, double* out) const {
  std::vector<int> begins;
  std::vector<int> ends;
  for (size_t band = span.begin / band_length_; band * band_length_ < span.end; ++band) {
    const int* starts = band_starts_.data() + band * matrix_.lines + lines.begin;
    Segments segments{lines.size(),      starts,         starts + matrix_.lines,
                      matrix_.positions, matrix_.values, span.begin};
    const Range whole = Range{0, matrix_.line_length}.from(band * band_length_, band_length_);
    if (span.begin > whole.begin || span.end < whole.end) {
      begins.resize(lines.size());
      ends.resize(lines.size());
      const Range part{std::max(span.begin, whole.begin), std::min(span.end, whole.end)};
      for (size_t i = 0; i < lines.size(); ++i) {
        const Range entries = matrix_.entries(lines.begin + i, part);
        begins[i] = static_cast<int>(entries.begin);
        ends[i] = static_cast<int>(entries.end);
      }
      segments.begins = begins.data();
      segments.ends = ends.data();
    }
    const Column& values = matrix_.values;
    if (values.cells == nullptr) {
      on_cpu<Kernel>(segments, Ones(), in, out);
    } else if (values.is_integer) {
      on_cpu<Kernel>(segments, Logicals{values}, in, out);
    } else {
      on_cpu<Kernel>(segments, static_cast<const double*>(values.cells), in, out);
    }
    checkpoint();
  }
}

void Banded::gather(Range lines, Range span, const double* in, double* out) const {
  for_each_band<Gather>(lines, span, in, out);
}

void Banded::scatter(Range lines, Range span, const double* in, double* out) const {
  for_each_band<Scatter>(lines, span, in, out);
}

}  // namespace princax
