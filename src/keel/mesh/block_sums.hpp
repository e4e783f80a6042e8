// Sums over a field in an order that is the same for any number of ranks and threads: within tiles
// on the device, then over the tiles of the whole mesh in leaf order.
#pragma once

#include <vector>

#include "keel/mesh/halo.hpp"
#include "keel/mesh/tiling.hpp"
#include "keel/runtime/launch.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/reduce.hpp"

namespace keel::mesh {

/// Reduces `terms(cell, position)` over each tile. `Terms` gives the type `Result`, and `combine`.
template <class Terms>
struct ReduceBlocks {
  using Result = typename Terms::Result;
  static constexpr int team_size = 128;
  Terms terms;
  Result identity;
  HaloView field;
  View<const BlockInfo> blocks;
  Tiling tiling;
  Extent extent;
  View<Result> results;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const Tiling::Tile tile = tiling.tile(team.tile());
    const BlockInfo& info = blocks[tile.item];
    const Zone stored = field.storage.zone(field.link(info.block, {}));
    // A CPU thread takes a whole tile, and one long sum would lose digits.
    constexpr int longest_sum = 128;
    Result result = identity;
    Result part = identity;
    int terms_in_part = 0;
    team.for_each(extent.volume(), [&](int number) {
      const Int3 cell = shifted(tile.lower, extent.cell(number));
      const Int3& first = tile.first_owned;
      if (cell[0] < first[0] || cell[1] < first[1] || cell[2] < first[2]) return;
      const Real3 position{info.centre(0, cell[0]), info.centre(1, cell[1]),
                           info.centre(2, cell[2])};
      part = Terms::combine(part, terms(stored.cursor(cell), position));
      if (++terms_in_part % longest_sum != 0) return;
      result = Terms::combine(result, part);
      part = identity;
    });
    result = Terms::combine(result, part);
    result =
        team.reduce(result, [](const Result& a, const Result& b) { return Terms::combine(a, b); });
    if (team.rank() == 0) results[Index{info.block} * tiling.per_item() + tile.number] = result;
  }
};

/// Combines all ranks' values along a binary tree over their places, of which this rank's first is
/// `first`. That keeps the rounding error small and the same on any ranks, which send only the
/// roots of their whole subtrees. Collective.
template <class Terms, class Result>
Result combine_in_pairs(const std::vector<Result>& values, Index first) {
  struct Subtree {
    Index first;
    Index size;
    Result result;
  };
  std::vector<Subtree> roots;
  const auto add = [&](Subtree tree) {
    for (; !roots.empty() && roots.back().size == tree.size &&
           roots.back().first % (2 * tree.size) == 0;
         roots.pop_back())
      tree = {roots.back().first, 2 * tree.size, Terms::combine(roots.back().result, tree.result)};
    roots.push_back(tree);
  };
  for (const Result& value : values) add({first++, 1, value});
  for (const Subtree& tree : ranks::gather(std::exchange(roots, {}))) add(tree);
  Result total = roots.back().result;
  for (auto root = roots.rbegin() + 1; root != roots.rend(); ++root)
    total = Terms::combine(root->result, total);
  return total;
}

/// The combination of the terms of all cells, on every rank. `Terms::weighted(result, volume)`
/// applies a cell's volume. Collective.
template <class Terms>
typename Terms::Result reduce_field(const Mesh& mesh, const BlockField& field, Halo& halo,
                                    const Terms& terms,
                                    const typename Terms::Result& identity = {}) {
  using Result = typename Terms::Result;
  const Geometry& geometry = mesh.geometry();
  const Tiling tiling(geometry.interior(), slab_of(geometry.block_size, 1 << 14));
  Buffer<Result> of_tiles("partial sums", tiling.count(mesh.blocks()));
  for_each_tile({.count = of_tiles.size(),
                 .bytes = mesh.blocks() * geometry.cells_per_block() * terms.bytes_per_cell(),
                 .threads = static_cast<int>(volume_of(tiling.size()))},
                ReduceBlocks<Terms>{terms, identity, halo.view(field), halo.blocks().all(), tiling,
                                    Extent(tiling.size()), of_tiles.view()});

  std::vector<Result> partial = download(of_tiles.view());
  for (Index tile = 0; tile < std::ssize(partial); ++tile) {
    const int level = mesh.location(static_cast<int>(tile / tiling.per_item())).level;
    partial[tile] = Terms::weighted(partial[tile], geometry.cell_volume(level));
  }
  return combine_in_pairs<Terms>(partial, Index{mesh.first_leaf()} * tiling.per_item());
}

/// The base of Terms whose result is N integrals over the volume.
template <int N>
struct Integrals {
  using Result = Array<double, N>;

  KEEL_INLINE static Result combine(const Result& a, const Result& b) { return Sum{}(a, b); }

  static Result weighted(Result result, double volume) {
    for (double& value : result) value *= volume;
    return result;
  }
};

/// The integrals of one component's first three powers, and its extremes.
struct Statistics {
  struct Result {
    Array<double, 3> powers;
    double least;
    double most;
  };

  int component;

  static Index bytes_per_cell() { return bytes_of<double>; }

  KEEL_INLINE Result operator()(const Cursor& cell, const Real3& /*position*/) const {
    const double q = cell[component];
    return {{q, q * q, q * q * q}, q, q};
  }

  KEEL_INLINE static Result combine(const Result& a, const Result& b) {
    return {Integrals<3>::combine(a.powers, b.powers), min(a.least, b.least), max(a.most, b.most)};
  }

  static Result weighted(const Result& result, double volume) {
    return {Integrals<3>::weighted(result.powers, volume), result.least, result.most};
  }
};

inline Statistics::Result statistics_of(const Mesh& mesh, const BlockField& field, Halo& halo,
                                        int component) {
  return reduce_field(mesh, field, halo, Statistics{component}, {{}, HUGE_VAL, -HUGE_VAL});
}

}  // namespace keel::mesh
