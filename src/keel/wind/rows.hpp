// Lists of lists on the host: graphs and sparse matrices while they are being built.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "keel/runtime/portability.hpp"

namespace keel::wind {

template <class Entry>
struct Rows {
  std::vector<Index> starts{0};
  std::vector<Entry> entries;

  int size() const { return static_cast<int>(starts.size()) - 1; }
  void end_row() { starts.push_back(std::ssize(entries)); }

  std::span<const Entry> operator[](Index row) const {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }
  std::span<Entry> operator[](Index row) {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }

  void append(const Rows& more) {
    for (int row = 1; row <= more.size(); ++row)
      starts.push_back(std::ssize(entries) + more.starts[row]);
    entries.insert(entries.end(), more.entries.begin(), more.entries.end());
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
