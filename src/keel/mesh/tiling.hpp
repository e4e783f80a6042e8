// Cutting blocks into the tiles that teams work on.
#pragma once

#include "keel/mesh/box.hpp"
#include "keel/runtime/divisor.hpp"
#include "keel/runtime/math.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel::mesh {

/// The size of a box, ready for numbering its cells with x fastest.
class Extent {
 public:
  Extent() = default;
  explicit Extent(const Int3& size) : x_(size[0]), y_(size[1]), z_(size[2]) {}

  KEEL_INLINE Int3 size() const { return {x_.value(), y_.value(), z_}; }
  KEEL_INLINE int volume() const { return x_.value() * y_.value() * z_; }

  KEEL_INLINE Int3 cell(int number) const {
    const auto [row, i] = x_.divide(number);
    const auto [k, j] = y_.divide(row);
    return {i, j, k};
  }

 private:
  Divisor x_;
  Divisor y_;
  int z_ = 1;
};

/// Covers a box with tiles of one size. The last tile along an axis moves back to end with the box,
/// so it may overlap the one before; it owns only the cells that are its alone.
class Tiling {
 public:
  struct Tile {
    int item;  ///< Which of the launch's blocks or jobs.
    int number;
    Int3 lower;
    Int3 first_owned;
  };

  Tiling() = default;

  /// The fewest tiles within `largest`, made as small as that allows, in multiples of `granule`.
  Tiling(const Box& box, const Int3& largest, const Int3& granule = {1, 1, 1}) : box_(box) {
    Int3 counts{};
    for (int d = 0; d < 3; ++d) {
      const int even_share = ceil_div(box.size[d], ceil_div(box.size[d], largest[d]));
      size_[d] = min(box.size[d], round_up(even_share, granule[d]));
      counts[d] = ceil_div(box.size[d], size_[d]);
    }
    counts_ = Extent(counts);
    per_item_ = Divisor(counts_.volume());
  }

  KEEL_INLINE const Int3& size() const { return size_; }
  KEEL_INLINE int per_item() const { return per_item_.value(); }
  Index count(Index items) const { return checked_int(items * per_item(), "the number of tiles"); }

  KEEL_INLINE Tile tile(Index number) const {
    const auto [item, within] = per_item_.divide(static_cast<int>(number));
    const Int3 position = counts_.cell(within);
    Tile tile{.item = item, .number = within};
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      tile.first_owned[d] = box_.lower[d] + position[d] * size_[d];
      tile.lower[d] = min(tile.first_owned[d], box_.lower[d] + box_.size[d] - size_[d]);
    }
    return tile;
  }

 private:
  Box box_{};
  Int3 size_{};
  Extent counts_;
  Divisor per_item_;
};

/// A tile of about `cells` cells, with rows as long as they can be.
inline Int3 slab_of(const Int3& size, int cells) {
  Int3 slab{};
  for (int d = 0; d < 3; ++d) {
    slab[d] = min(size[d], cells);
    cells = max(1, cells / slab[d]);
  }
  return slab;
}

}  // namespace keel::mesh
