// Lists of lists on the host: graphs and sparse matrices while they are being built.
#pragma once

#include <sys/mman.h>

#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "keel/runtime/portability.hpp"

namespace keel::wind {

/// Leaves new values unset, so that the threads that fill them are the first to touch their memory.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  template <class U>
  struct rebind {                     // NOLINT(readability-identifier-naming)
    using other = UnsetAllocator<U>;  // NOLINT(readability-identifier-naming)
  };

  /// Huge pages spare a fault for every 4 KB.
  T* allocate(std::size_t count) {
    constexpr std::size_t huge_page = 2 << 20;
    T* const values = std::allocator<T>::allocate(count);
    void* start = values;
    if (std::size_t bytes = count * sizeof(T);
        std::align(huge_page, 16 * huge_page, start, bytes) != nullptr)
      madvise(start, bytes, MADV_HUGEPAGE);
    return values;
  }

  void construct(T* /*place*/) {}
  void construct(T* place, const T& value) { *place = value; }
};

template <class T>
using UnsetVector = std::vector<T, UnsetAllocator<T>>;

template <class Entry>
struct Rows {
  std::vector<Index> starts{0};
  UnsetVector<Entry> entries;

  int size() const { return static_cast<int>(starts.size()) - 1; }
  void end_row() { starts.push_back(std::ssize(entries)); }

  std::span<const Entry> operator[](Index row) const {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }
  std::span<Entry> operator[](Index row) {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }
};

/// Sorts into rows what `visit(put)` gives to `put(row, entry)`. It is called twice.
template <class Entry, class Visit>
Rows<Entry> sort_into_rows(int count, const Visit& visit) {
  Rows<Entry> rows{std::vector<Index>(count + 2)};
  visit([&](int row, const Entry& /*entry*/) { ++rows.starts[row + 2]; });
  std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
  rows.entries.resize(rows.starts.back());
  visit([&](int row, const Entry& entry) { rows.entries[rows.starts[row + 1]++] = entry; });
  rows.starts.pop_back();
  return rows;
}

}  // namespace keel::wind
