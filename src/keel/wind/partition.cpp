// Recursive coordinate bisection. The points stay in their slabs, and only counts travel.
#include <fmt/core.h>

#include <bit>
#include <cstdint>

#include "keel/wind/share.hpp"

namespace keel::wind {
namespace {

using Sizes = Array<float, 3>;
using Key = std::uint64_t;

struct Point {
  Sizes position;  ///< From the mesh's low corner, so never negative.
  Sizes reach;     ///< The largest extents of its elements.
  int node;
  int group = 0;

  /// No two are equal, so any number of points can be cut off.
  Key key(int axis) const { return Key{std::bit_cast<std::uint32_t>(position[axis])} << 32 | node; }
};

/// Points that some neighbouring ranks will share.
struct Group {
  int first_rank;
  int ranks;
  Index points;

  Group low_half() const { return {first_rank, ranks / 2, points * (ranks / 2) / ranks}; }
  Group high_half() const {
    return {first_rank + ranks / 2, ranks - ranks / 2, points - low_half().points};
  }
};

std::vector<Sizes> reach_of_nodes(const MeshSlab& slab, const Chunk& chunk) {
  const auto widen = [](Sizes& reach, const auto& extents) {
    for (int c = 0; c < 3; ++c) reach[c] = max(reach[c], static_cast<float>(extents[c]));
  };
  const std::vector<Vec3> coordinates = chunk.homes.fetch(slab.coordinates);
  std::vector<Sizes> in_chunk(coordinates.size());
  for (int e = 0; e < chunk.mesh.elements(); ++e) {
    const std::span<const int> nodes = chunk.mesh.element(e).nodes;
    Bounds bounds;
    for (const int node : nodes) bounds.add(coordinates[node]);
    for (const int node : nodes) widen(in_chunk[node], bounds.high - bounds.low);
  }
  std::vector<Sizes> reach(slab.nodes());
  chunk.homes.push(std::move(in_chunk), [&](int node, const Sizes& s) { widen(reach[node], s); });
  return reach;
}

std::vector<Point> points_of(const MeshSlab& slab, const Chunk& chunk,
                             const std::vector<int>& leaders) {
  const std::vector<Sizes> reach = reach_of_nodes(slab, chunk);
  const Vec3 low = bounds_of_all(slab.coordinates).low;
  const Index first = slab.node_slabs.first();
  std::vector<Point> points;
  for (int node = 0; node < slab.nodes(); ++node) {
    if (leaders[node] != first + node) continue;
    Point& point = points.emplace_back(Point{.reach = reach[node], .node = leaders[node]});
    for (int c = 0; c < 3; ++c)
      point.position[c] = std::abs(static_cast<float>(slab.coordinates[node][c] - low[c]));
  }
  return points;
}

/// The least key of each group's high half, found a byte at a time.
std::vector<Key> find_cuts(const std::vector<Point>& points, const std::vector<Group>& groups,
                           int axis) {
  constexpr int bins = 256;
  std::vector<Key> cuts(groups.size());
  std::vector<Index> below = mapped(groups, [](const Group& g) { return g.low_half().points; });
  auto candidates = mapped(points, [&](const Point& p) { return std::pair(p.key(axis), p.group); });
  for (int shift = 56; shift >= 0; shift -= 8) {
    std::vector<Index> counts(groups.size() * bins);
    for (const auto& [key, group] : candidates)
      ++counts[Index{group} * bins + (key >> shift) % bins];
    ranks::sum_counts(counts);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      Key bin = 0;
      while (below[g] >= counts[g * bins + bin]) below[g] -= counts[g * bins + bin++];
      cuts[g] |= bin << shift;
    }
    std::erase_if(candidates,
                  [&](const auto& c) { return (c.first ^ cuts[c.second]) >> shift != 0; });
  }
  return cuts;
}

/// Counts the points beside each cut. Multigrid coarsens within a rank, so the short edges of flat
/// cells count many times.
std::vector<Index> costs_of(const std::vector<Point>& points, const std::vector<Key>& cuts,
                            int axis) {
  constexpr float heaviest = 50;
  std::vector<Index> costs(cuts.size());
  for (const Point& point : points) {
    const float gap = point.position[axis] -
                      std::bit_cast<float>(static_cast<std::uint32_t>(cuts[point.group] >> 32));
    const float reach = point.reach[axis];
    if (!(-reach < 2 * gap && 2 * gap <= reach)) continue;
    const float ratio = max(point.reach[0], max(point.reach[1], point.reach[2])) / reach;
    costs[point.group] += std::lround(8 * (ratio * ratio < heaviest ? ratio * ratio : heaviest));
  }
  ranks::sum_counts(costs);
  return costs;
}

/// Halves each group that has several ranks, across the axis where that costs least.
void bisect(std::vector<Point>& points, std::vector<Group>& groups, int dimensions) {
  struct Choice {
    Index cost = std::numeric_limits<Index>::max();
    int axis = 0;
    Key cut = 0;
    int low_group = 0;
  };
  std::vector<Choice> choices(groups.size());
  for (int axis = dimensions - 1; axis >= 0; --axis) {
    const std::vector<Key> cuts = find_cuts(points, groups, axis);
    const std::vector<Index> costs = costs_of(points, cuts, axis);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (costs[g] < choices[g].cost) choices[g] = {costs[g], axis, cuts[g]};
    }
  }
  std::vector<Group> halves;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    // The low half of a single rank's group is empty, and is left out.
    if (groups[g].ranks > 1) halves.push_back(groups[g].low_half());
    choices[g].low_group = static_cast<int>(halves.size()) - 1;
    halves.push_back(groups[g].high_half());
  }
  for (Point& point : points) {
    const Choice& choice = choices[point.group];
    point.group = choice.low_group + (point.key(choice.axis) >= choice.cut ? 1 : 0);
  }
  groups = std::move(halves);
}

}  // namespace

void require_enough_points(Index points, int ranks) {
  if (ranks == 1 || points / least_points_per_rank >= ranks) return;
  throw Error(Status::cannot_run, fmt::format("{} nodes are too few for {} ranks", points, ranks),
              fmt::format("Use at most {}.", max<Index>(1, points / least_points_per_rank)));
}

std::vector<int> partition(const MeshSlab& slab, const Chunk& chunk,
                           const std::vector<int>& leaders) {
  std::vector<int> owners = mapped(leaders, [](int leader) { return min(leader, 0); });
  if (ranks::size() == 1) return owners;
  std::vector<Point> points = points_of(slab, chunk, leaders);
  const Index count = ranks::sum(std::ssize(points));
  require_enough_points(count, ranks::size());
  std::vector<Group> groups{{0, ranks::size(), count}};
  while (std::ssize(groups) < ranks::size()) bisect(points, groups, slab.dimensions);

  const Index first = slab.node_slabs.first();
  for (const Point& point : points) owners[point.node - first] = point.group;
  std::vector<int> images;
  for (int node = 0; node < slab.nodes(); ++node) {
    if (leaders[node] >= 0 && leaders[node] != first + node) images.push_back(node);
  }
  const std::vector<int> of_images = Lookup(slab.node_slabs, picked(leaders, images)).fetch(owners);
  for (std::size_t i = 0; i < images.size(); ++i) owners[images[i]] = of_images[i];
  return owners;
}

}  // namespace keel::wind
