#include <fmt/core.h>
#include <metis.h>

#include <algorithm>

#include "keel/runtime/error.hpp"
#include "keel/wind/domain.hpp"
#include "keel/wind/parallel_rows.hpp"

namespace keel::wind {
namespace {

struct Neighbour {
  int point;
  double distance2;
};

Rows<Neighbour> neighbours_of_points(const Domain& domain) {
  return build_rows(domain.points(), [&](int first, int last) {
    Rows<Neighbour> rows;
    for (int point = first; point < last; ++point, rows.end_row()) {
      for (const Corner& corner : domain.corners[point]) {
        const Element element = domain.mesh.element(corner.element);
        for (const ShapeFacts::Edge& edge : facts_of(element.shape).edges[corner.corner]) {
          const int other = domain.point_of[element.nodes[edge.to]];
          const auto is_other = [&](const Neighbour& known) { return known.point == other; };
          if (other == point || std::any_of(rows.entries.begin() + rows.starts.back(),
                                            rows.entries.end(), is_other)) {
            continue;
          }
          const Vec3 span = domain.mesh.coordinates[element.nodes[edge.to]] -
                            domain.mesh.coordinates[element.nodes[corner.corner]];
          rows.entries.push_back({other, dot(span, span)});
        }
      }
    }
    return rows;
  });
}

/// Multigrid coarsens within a rank, so the short edges of flat cells should not be cut.
std::vector<idx_t> weights_of(const Rows<Neighbour>& graph) {
  std::vector<double> longest2(graph.size());
  for (int point = 0; point < graph.size(); ++point) {
    for (const Neighbour& other : graph[point])
      longest2[point] = max(longest2[point], other.distance2);
  }
  const double heaviest = std::clamp(1e9 / static_cast<double>(graph.entries.size()), 1.0, 50.0);
  std::vector<idx_t> weights;
  for (int point = 0; point < graph.size(); ++point) {
    for (const Neighbour& other : graph[point]) {
      const double ratio = min(longest2[point], longest2[other.point]) / other.distance2;
      weights.push_back(static_cast<idx_t>(ratio < heaviest ? max(ratio, 1.0) : heaviest));
    }
  }
  return weights;
}

}  // namespace

std::vector<int> partition(const Domain& domain, int ranks) {
  constexpr int least_points_per_rank = 8;
  if (ranks == 1) return std::vector<int>(domain.points());
  if (domain.points() / least_points_per_rank < ranks) {
    throw Error(Status::cannot_run,
                fmt::format("{} nodes are too few for {} ranks", domain.points(), ranks),
                fmt::format("Use at most {}.", max(1, domain.points() / least_points_per_rank)));
  }
  const Rows<Neighbour> graph = neighbours_of_points(domain);
  if (std::ssize(graph.entries) > std::numeric_limits<idx_t>::max()) {
    throw Error(Status::cannot_run, "the mesh has more edges than this METIS can count",
                "Build keel with a METIS that has 64-bit indices.");
  }
  std::vector<idx_t> starts(graph.starts.begin(), graph.starts.end());
  std::vector<idx_t> columns;
  columns.reserve(graph.entries.size());
  for (const Neighbour& other : graph.entries) columns.push_back(other.point);
  std::vector<idx_t> weights = weights_of(graph);
  std::vector<idx_t> owners(domain.points());
  idx_t points = domain.points();
  idx_t constraints = 1;
  idx_t parts = ranks;
  idx_t cut = 0;
  const auto method = ranks <= 8 ? METIS_PartGraphRecursive : METIS_PartGraphKway;
  if (method(&points, &constraints, starts.data(), columns.data(), nullptr, nullptr, weights.data(),
             &parts, nullptr, nullptr, nullptr, &cut, owners.data()) != METIS_OK) {
    throw Error(Status::cannot_run, "METIS could not partition the mesh",
                "It may be out of host memory. Use fewer ranks on the first node.");
  }
  return {owners.begin(), owners.end()};
}

}  // namespace keel::wind
