// The pattern of a sparse matrix on the device, with a thread for each row.
//
// On a GPU the rows of a slice are interleaved, so that neighbouring threads read neighbouring
// entries. On the CPU each row's entries follow one another.
#pragma once

#include <algorithm>

#include "keel/runtime/device.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/wind/rows.hpp"
#include "keel/wind/tensor.hpp"

namespace keel::wind {

inline constexpr int gpu_slice = 32;

struct alignas(8) RowSpan {
  int first;
  int count;
};

/// Every so many entries of a row, when several threads work on it.
struct RowShare {
  int part = 0;
  int parts = 1;
};

struct Pattern {
  View<const RowSpan> spans;
  View<const int> columns;

  /// Where entry k of a row is stored.
  KEEL_INLINE static Index place(const RowSpan& span, int k) {
#ifdef KEEL_ON_GPU
    return span.first + k * gpu_slice;
#else
    return span.first + k;
#endif
  }

  /// Calls `work(place, column)` for each entry of a row.
  template <class Work>
  KEEL_INLINE void for_each(Index row, const Work& work) const {
    const RowSpan span = spans[row];
    KEEL_NO_UNROLL
    for (int k = 0; k < span.count; ++k) work(place(span, k), Index{columns[place(span, k)]});
  }

  /// Adds up `term(place, column)` over a share of a row. A GPU asks for `batch` terms at once, so
  /// that their loads overlap; past the row's end it repeats the last and gives it no weight.
  template <int batch, class Term>
  KEEL_INLINE auto sum(Index row, const Term& term, const RowShare& share = {}) const {
    decltype(term(0, 0)) total{};
    const RowSpan span = spans[row];
#ifdef KEEL_ON_GPU
    KEEL_NO_UNROLL
    for (int first = share.part; first < span.count; first += batch * share.parts) {
      KEEL_UNROLL
      for (int n = 0; n < batch; ++n) {
        const int k = first + n * share.parts;
        const Index at = place(span, min(k, span.count - 1));
        total += (k < span.count ? 1.0 : 0.0) * term(at, Index{columns[at]});
      }
    }
#else
    // Three terms at a time shorten the chain of additions, and spare tests for the row's end.
    const auto at = [&](int k) { return term(place(span, k), Index{columns[place(span, k)]}); };
    int k = share.part;
    for (; k + 2 * share.parts < span.count; k += 3 * share.parts)
      total += at(k) + at(k + share.parts) + at(k + 2 * share.parts);
    for (; k < span.count; k += share.parts) total += at(k);
#endif
    return total;
  }
};

class Graph {
 public:
  Graph() = default;

  /// The entries have a `column`.
  template <class Entry>
  explicit Graph(const Rows<Entry>& rows) : entries_(std::ssize(rows.entries)) {
    Index end = 0;
    host_spans_.reserve(rows.size());
    for (int first = 0; first < rows.size(); first += slice_) {
      Index longest = 0;
      for (int row = first; row < min(first + slice_, rows.size()); ++row) {
        host_spans_.push_back(
            {static_cast<int>(end + row - first), static_cast<int>(rows[row].size())});
        longest = max<Index>(longest, std::ssize(rows[row]));
      }
      end = checked_int(end + longest * slice_, "the number of edges on a rank");
    }
    places_ = end;
    spans_.assign(host_spans_);
    upload_to(columns_, rows, [](const Entry& entry) { return entry.column; });
  }

  Pattern pattern() const { return {spans_.view(), columns_.view()}; }
  Index rows() const { return spans_.size(); }
  Index entries() const { return entries_; }
  Index places() const { return places_; }

  /// The bytes of a pass that moves so much for each entry and for each row, beside the pattern.
  Index bytes(Index per_entry, Index per_row) const {
    return entries_ * (per_entry + bytes_of<int>)+rows() * (per_row + bytes_of<RowSpan>);
  }

  /// Calls `take(first place, values)` with `value_of(entry)` for each entry, in the order of the
  /// device and a few megabytes at a time.
  template <class T, class Entry, class ValueOf, class Take>
  void arrange(const Rows<Entry>& rows, const ValueOf& value_of, const Take& take) const {
    constexpr int batch = 4096 * gpu_slice;
    std::vector<T> values;
    for (Index first = 0; first < rows.size(); first += batch) {
      const Index last = min<Index>(first + batch, rows.size());
      const Index start = host_spans_[first].first;
      values.assign((last < rows.size() ? host_spans_[last].first : places_) - start, T{});
#pragma omp parallel for schedule(static) if (values.size() > 100'000)
      for (Index row = first; row < last; ++row) {
        for (int k = 0; k < host_spans_[row].count; ++k)
          values[host_spans_[row].first - start + Index{k} * slice_] =
              static_cast<T>(value_of(rows[row][k]));
      }
      take(start, std::span<const T>(values));
    }
  }

  template <class T, class Entry, class ValueOf>
  void upload_to(Buffer<T>& buffer, const Rows<Entry>& rows, const ValueOf& value_of) const {
    buffer.reset(places_);
    arrange<T>(rows, value_of, [&](Index first, std::span<const T> values) {
      upload(buffer.view().sub(first, std::ssize(values)), values);
    });
  }

  /// Calls `work(place)` for each entry of a row, on the host.
  template <class Work>
  void for_each_place(int row, const Work& work) const {
    for (int k = 0; k < host_spans_[row].count; ++k) work(host_spans_[row].first + k * slice_);
  }

 private:
  int slice_ = device().is_gpu ? gpu_slice : 1;
  Index entries_ = 0;
  Index places_ = 0;
  std::vector<RowSpan> host_spans_;
  Buffer<RowSpan> spans_{"rows"};
  Buffer<int> columns_{"columns"};
};

}  // namespace keel::wind
