#include <fmt/format.h>

#include <algorithm>

#include "keel/wind/domain.hpp"

namespace keel::wind {
namespace {

/// The middle of the box around some nodes.
Vec3 middle_of(const Mesh& mesh, const std::vector<int>& nodes) {
  Vec3 low = mesh.coordinates[nodes[0]];
  Vec3 high = low;
  for (const int node : nodes) {
    low = min(low, mesh.coordinates[node]);
    high = max(high, mesh.coordinates[node]);
  }
  return mean(low, high);
}

/// Nodes in their order along a line that no mesh follows, to find the nearest one quickly.
class NodeLine {
 public:
  NodeLine(const Mesh& mesh, const std::vector<int>& nodes) : mesh_(mesh) {
    for (const int node : nodes) sorted_.emplace_back(along(mesh.coordinates[node]), node);
    std::sort(sorted_.begin(), sorted_.end());
  }

  /// -1 if there is none within reach.
  int nearest(const Vec3& position, double reach) const {
    const double key = along(position);
    const Index start =
        std::lower_bound(sorted_.begin(), sorted_.end(), std::pair(key, 0)) - sorted_.begin();
    int found = -1;
    const auto tries = [&](Index at) {
      if (at < 0 || at >= std::ssize(sorted_) || std::abs(sorted_[at].first - key) > reach)
        return false;
      if (const double distance = length(mesh_.coordinates[sorted_[at].second] - position);
          distance <= reach) {
        reach = distance;
        found = sorted_[at].second;
      }
      return true;
    };
    for (Index step = 0;; ++step) {
      const bool goes_on = tries(start + step);
      if (!tries(start - 1 - step) && !goes_on) return found;
    }
  }

 private:
  static double along(const Vec3& position) {
    return dot(position, Vec3{0.6180339887, 0.4142135624, 0.5772156649});
  }

  const Mesh& mesh_;
  std::vector<std::pair<double, int>> sorted_;
};

}  // namespace

void merge_periodic_nodes(const Mesh& mesh, const PeriodicPair& pair, Groups& images) {
  const Place& place = pair.side_sets.place;
  const std::vector<int> sets = mesh.find_side_sets(pair.side_sets);
  if (sets.size() != 2)
    refuse_at(place, "a side set cannot be its own periodic image", "Name two.");
  const std::string first_name = name_of(mesh.side_sets[sets[0]]);
  const std::string second_name = name_of(mesh.side_sets[sets[1]]);
  const std::vector<int> first = mesh.nodes_of_side_sets({sets[0]});
  const std::vector<int> second = mesh.nodes_of_side_sets({sets[1]});
  if (first.size() != second.size() || first.empty()) {
    refuse_at(place,
              fmt::format("the periodic side sets do not match: {} has {} nodes and {} has {}",
                          first_name, first.size(), second_name, second.size()),
              "Mesh the two faces alike, and check that they are the opposite ones.");
  }
  const Vec3 shift = middle_of(mesh, first) - middle_of(mesh, second);
  const NodeLine line(mesh, first);
  std::vector<bool> is_taken(mesh.nodes());
  for (const int node : second) {
    const Vec3 expected = mesh.coordinates[node] + shift;
    const int image = line.nearest(expected, pair.tolerance);
    if (image < 0 || is_taken[image]) {
      refuse_at(place,
                fmt::format("the node at {} on {} has no periodic image on {} within {} of {}",
                            format_position(mesh.coordinates[node]), second_name, first_name,
                            pair.tolerance, format_position(expected)),
                "The faces must match under a translation. If they do, raise search_tolerance.");
    }
    is_taken[image] = true;
    images.merge(image, node);
  }
}

}  // namespace keel::wind
