// Set-up on all of the host's threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <functional>

#include "keel/wind/rows.hpp"

namespace keel::wind {

/// Cuts the numbers below `count` into runs, and works on a wave of them at a time with
/// `fill(first, last, part)`. `join(parts)` then takes that wave's parts, and must empty them. They
/// are used again, because touching fresh memory costs more than most of the work.
template <class Part, class Fill, class Join>
void in_waves(Index count, const Fill& fill, const Join& join) {
  constexpr Index run = 2048;
  const Index runs = (count + run - 1) / run;
  std::vector<Part> parts(std::min<Index>(runs, Index{8} * omp_get_max_threads()));
  for (Index done = 0; done < runs; done += std::ssize(parts)) {
    const std::span wave(parts.data(), std::min(std::ssize(parts), runs - done));
#pragma omp parallel for schedule(dynamic) if (runs > 1)
    for (Index p = 0; p < std::ssize(wave); ++p) {
      const Index first = (done + p) * run;
      fill(static_cast<int>(first), static_cast<int>(std::min(first + run, count)), wave[p]);
    }
    join(wave);
  }
}

/// Moves the rows `rows_of(part)` of some parts to the end of `whole`, which will have `count`.
template <class Entry, class Part, class RowsOf>
void move_rows(std::span<Part> parts, const RowsOf& rows_of, Index count, Rows<Entry>& whole) {
  std::vector<Index> first_rows{whole.size()};
  std::vector<Index> first_entries{std::ssize(whole.entries)};
  for (Part& part : parts) {
    first_rows.push_back(first_rows.back() + std::invoke(rows_of, part).size());
    first_entries.push_back(first_entries.back() + std::ssize(std::invoke(rows_of, part).entries));
  }
  // Room that is never touched costs nothing.
  whole.starts.reserve(count + 1);
  if (const Index needed = first_entries.back();
      needed > static_cast<Index>(whole.entries.capacity()))
    whole.entries.reserve(needed + (count - first_rows.back()) *
                                       std::min<Index>(2 * needed / first_rows.back() + 1, 64));
  whole.starts.resize(first_rows.back() + 1);
  whole.entries.resize(first_entries.back());
#pragma omp parallel for schedule(dynamic) if (parts.size() > 1)
  for (std::size_t p = 0; p < parts.size(); ++p) {
    Rows<Entry>& rows = std::invoke(rows_of, parts[p]);
    std::copy(rows.entries.begin(), rows.entries.end(), whole.entries.begin() + first_entries[p]);
    for (int row = 1; row <= rows.size(); ++row)
      whole.starts[first_rows[p] + row] = first_entries[p] + rows.starts[row];
    rows.starts.resize(1);
    rows.entries.clear();
  }
}

/// The rows whose entries `add(row, entries)` appends, on all threads.
template <class Entry, class Add>
Rows<Entry> build_rows(Index count, const Add& add) {
  Rows<Entry> whole;
  in_waves<Rows<Entry>>(
      count,
      [&](int first, int last, Rows<Entry>& part) {
        for (int row = first; row < last; ++row, part.end_row()) add(row, part.entries);
      },
      [&](std::span<Rows<Entry>> parts) { move_rows(parts, std::identity{}, count, whole); });
  return whole;
}

}  // namespace keel::wind
