#include "keel/wind/shape.hpp"

#include <array>

namespace keel::wind {
namespace {

ShapeFacts with_edges(ShapeFacts facts) {
  facts.edges.resize(facts.corners);
  const auto edge = [&](int from, int to) -> ShapeFacts::Edge& {
    for (ShapeFacts::Edge& known : facts.edges[from]) {
      if (known.to == to) return known;
    }
    return facts.edges[from].emplace_back(ShapeFacts::Edge{to, -1, -1});
  };
  for (int side = 0; side < std::ssize(facts.sides); ++side) {
    const std::vector<int>& ring = facts.sides[side];
    const std::size_t edges = facts.dimensions == 2 ? 1 : ring.size();
    for (std::size_t k = 0; k < edges; ++k) {
      const int next = ring[(k + 1) % ring.size()];
      edge(ring[k], next).left = side;
      edge(next, ring[k]).right = side;
    }
  }
  return facts;
}

}  // namespace

const ShapeFacts& facts_of(Shape shape) {
  static const std::array all{
      with_edges(
          {"HEX8",
           3,
           8,
           {{0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {0, 4, 7, 3}, {0, 3, 2, 1}, {4, 5, 6, 7}}}),
      with_edges({"TETRA", 3, 4, {{0, 1, 3}, {1, 2, 3}, {0, 3, 2}, {0, 2, 1}}}),
      with_edges({"WEDGE", 3, 6, {{0, 1, 4, 3}, {1, 2, 5, 4}, {0, 3, 5, 2}, {0, 2, 1}, {3, 4, 5}}}),
      with_edges({"PYRAMID", 3, 5, {{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {0, 4, 3}, {0, 3, 2, 1}}}),
      with_edges({"QUAD4", 2, 4, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}}),
      with_edges({"TRI3", 2, 3, {{0, 1}, {1, 2}, {2, 0}}})};
  return all[static_cast<std::size_t>(shape)];
}

}  // namespace keel::wind
