// Pairs the nodes of periodic side sets. They meet on ranks that each take a piece of a line.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "keel/wind/share.hpp"

namespace keel::wind {
namespace {

/// The place on a line that no mesh follows. Two nodes are no nearer than their places.
double along(const Vec3& position) {
  return dot(position, Vec3{0.6180339887, 0.4142135624, 0.5772156649});
}

struct Node {
  Vec3 position;
  int number;
};

/// Nodes in their order along the line, to find the nearest one quickly.
class NodeLine {
 public:
  explicit NodeLine(std::vector<Node> nodes) : nodes_(std::move(nodes)) {
    for (int n = 0; n < std::ssize(nodes_); ++n) sorted_.emplace_back(along(nodes_[n].position), n);
    std::sort(sorted_.begin(), sorted_.end());
  }

  /// Its number, or -1 if there is none within reach.
  int nearest(const Vec3& position, double reach) const {
    const double key = along(position);
    const Index start =
        std::lower_bound(sorted_.begin(), sorted_.end(), std::pair(key, 0)) - sorted_.begin();
    int found = -1;
    const auto tries = [&](Index at) {
      if (at < 0 || at >= std::ssize(sorted_) || std::abs(sorted_[at].first - key) > reach)
        return false;
      const Node& node = nodes_[sorted_[at].second];
      if (const double distance = length(node.position - position); distance <= reach) {
        reach = distance;
        found = node.number;
      }
      return true;
    };
    for (Index step = 0;; ++step) {
      const bool goes_on = tries(start + step);
      if (!tries(start - 1 - step) && !goes_on) return found;
    }
  }

 private:
  std::vector<Node> nodes_;
  std::vector<std::pair<double, int>> sorted_;
};

/// The number of the node of `sources`, on any rank, that is nearest each position; or -1.
std::vector<int> nearest_nodes(const MeshSlab& slab, const std::vector<int>& sources,
                               const std::vector<Vec3>& positions, double reach) {
  const KeyRanges ranges(mapped(positions, along));
  std::vector<int> destinations;
  std::vector<Node> nodes;
  for (const int node : sources) {
    const double key = along(slab.coordinates[node]);
    for (int rank = ranges.rank_of(key - reach); rank <= ranges.rank_of(key + reach); ++rank) {
      destinations.push_back(rank);
      nodes.push_back({slab.coordinates[node], static_cast<int>(slab.node_slabs.first()) + node});
    }
  }
  const NodeLine line(ranks::Route(destinations).send(std::move(nodes)));
  const ranks::Route route(
      mapped(positions, [&](const Vec3& p) { return ranges.rank_of(along(p)); }));
  return route.reply(
      mapped(route.send(positions), [&](const Vec3& p) { return line.nearest(p, reach); }));
}

/// Nodes of this rank's slab, and the numbers of their images.
struct Images {
  std::vector<int> nodes;
  std::vector<int> images;
};

/// Adds each node of a pair's second side set, with its image on the first. Returns the period.
Vec3 add_images(const MeshSlab& slab, const Chunk& chunk, const PeriodicPair& pair, Images& all) {
  const Place& place = pair.side_sets.place;
  const std::vector<int> sets = slab.find_side_sets(pair.side_sets);
  if (sets.size() != 2)
    refuse_at(place, "a side set cannot be its own periodic image", "Name two.");
  const std::string first_name = name_of(slab.side_sets[sets[0]]);
  const std::string second_name = name_of(slab.side_sets[sets[1]]);
  const std::vector<int> first = chunk.at_home(slab, chunk.mesh.nodes_of_side_sets({sets[0]}));
  const std::vector<int> second = chunk.at_home(slab, chunk.mesh.nodes_of_side_sets({sets[1]}));
  std::array counts{std::ssize(first), std::ssize(second)};
  ranks::sum_counts(counts);
  if (counts[0] != counts[1] || counts[0] == 0) {
    refuse_at(place,
              fmt::format("the periodic side sets do not match: {} has {} nodes and {} has {}",
                          first_name, counts[0], second_name, counts[1]),
              "Mesh the two faces alike, and check that they are the opposite ones.");
  }
  std::vector<Vec3> expected = picked(slab.coordinates, second);
  const Vec3 shift =
      bounds_of_all(picked(slab.coordinates, first)).middle() - bounds_of_all(expected).middle();
  for (Vec3& position : expected) position += shift;
  const std::vector<int> images = nearest_nodes(slab, first, expected, pair.tolerance);
  const auto require_images = [&](const auto& has_one) {
    ranks::together([&] {
      for (std::size_t i = 0; i < second.size(); ++i) {
        if (has_one(i)) continue;
        refuse_at(place,
                  fmt::format("the node at {} on {} has no periodic image on {} within {} of {}",
                              format_position(slab.coordinates[second[i]]), second_name, first_name,
                              pair.tolerance, format_position(expected[i])),
                  "The faces must match under a translation. If they do, raise search_tolerance.");
      }
    });
  };
  require_images([&](std::size_t i) { return images[i] >= 0; });
  const Lookup homes(slab.node_slabs, images);
  std::vector<int> takers(slab.nodes());
  homes.push(images, [&](int node, int /*image*/) { ++takers[node]; });
  takers = homes.fetch(takers);
  require_images([&](std::size_t i) { return takers[i] == 1; });
  all.nodes.insert(all.nodes.end(), second.begin(), second.end());
  all.images.insert(all.images.end(), images.begin(), images.end());
  return shift;
}

}  // namespace

Periodicity find_periodicity(const MeshSlab& slab, const Chunk& chunk,
                             const std::vector<PeriodicPair>& pairs) {
  Images all;
  std::vector<Vec3> periods;
  periods.reserve(pairs.size());
  for (const PeriodicPair& pair : pairs) periods.push_back(add_images(slab, chunk, pair, all));

  // Of a set of images, the one on the fewest second side sets leads. Its label spreads to the
  // rest.
  constexpr Index demotion = Index{1} << 32;
  std::vector<Index> labels(slab.nodes(), -1);
  for (const int node : chunk.homes.named()) labels[node] = slab.node_slabs.first() + node;
  for (const int node : all.nodes) labels[node] += demotion;
  const Lookup homes(slab.node_slabs, all.images);
  for (Index changes = 1; changes > 0; changes = ranks::sum(changes)) {
    changes = 0;
    const auto lower = [&](int node, Index label) {
      if (label < labels[node]) labels[node] = label, ++changes;
    };
    const std::vector<Index> of_images = homes.fetch(labels);
    for (std::size_t i = 0; i < of_images.size(); ++i) lower(all.nodes[i], of_images[i]);
    homes.push(picked(labels, all.nodes), lower);
  }
  return {mapped(labels, [&](Index label) { return static_cast<int>(label % demotion); }), periods};
}

}  // namespace keel::wind
