#include "keel/wind/search.hpp"

#include <algorithm>

#include "keel/wind/share.hpp"

namespace keel::wind {
namespace {

/// Halves the items along the axis on which their centres spread most.
void add_subtree(std::span<Trees::Item> items, std::vector<TreeNode>& nodes) {
  const std::size_t at = nodes.size();
  TreeNode node{.item = items.size() == 1 ? items[0].number : -1};
  nodes.push_back(node);
  if (items.size() == 1) {
    const double margin = 1e-5 * length(items[0].high - items[0].low);
    for (int c = 0; c < 3; ++c) {
      node.low[c] = std::nextafter(static_cast<float>(items[0].low[c] - margin), -HUGE_VALF);
      node.high[c] = std::nextafter(static_cast<float>(items[0].high[c] + margin), HUGE_VALF);
    }
  } else {
    Vec3 least = items[0].low + items[0].high;
    Vec3 most = least;
    for (const Trees::Item& item : items) {
      least = min(least, item.low + item.high);
      most = max(most, item.low + item.high);
    }
    const Vec3 spread = most - least;
    const int axis = spread.x >= max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2;
    const std::size_t half = items.size() / 2;
    std::nth_element(items.begin(), items.begin() + static_cast<Index>(half), items.end(),
                     [&](const Trees::Item& a, const Trees::Item& b) {
                       return a.low[axis] + a.high[axis] < b.low[axis] + b.high[axis];
                     });
    add_subtree(items.first(half), nodes);
    const std::size_t second = nodes.size();
    add_subtree(items.subspan(half), nodes);
    for (int c = 0; c < 3; ++c) {
      node.low[c] = min(nodes[at + 1].low[c], nodes[second].low[c]);
      node.high[c] = max(nodes[at + 1].high[c], nodes[second].high[c]);
    }
  }
  node.after = checked_int(std::ssize(nodes), "the size of a search tree");
  nodes[at] = node;
}

Trees::Item item_around(const Mesh& mesh, std::span<const int> nodes, std::size_t number) {
  Trees::Item item{mesh.coordinates[nodes[0]], mesh.coordinates[nodes[0]],
                   static_cast<int>(number)};
  for (const int node : nodes) {
    item.low = min(item.low, mesh.coordinates[node]);
    item.high = max(item.high, mesh.coordinates[node]);
  }
  return item;
}

}  // namespace

Trees::Trees(std::vector<std::vector<Item>> groups) {
  std::vector<TreeNode> nodes;
  std::vector<int> roots{0};
  for (std::vector<Item>& items : groups) {
    if (!items.empty()) add_subtree(items, nodes);
    roots.push_back(static_cast<int>(nodes.size()));
  }
  nodes_.assign(nodes);
  roots_.assign(roots);
}

CellSearch::CellSearch(const Mesh& mesh, const std::vector<int>& elements,
                       const std::vector<int>& group_of_block, int groups,
                       const std::vector<int>& point_of) {
  std::vector<std::vector<Trees::Item>> items(groups);
  std::vector<int> vertex_of(mesh.nodes(), -1);
  std::vector<Cell> cells;
  std::vector<Vec3> vertices;
  std::vector<int> points;
  for (const int number : elements) {
    const Element element = mesh.element(number);
    items[group_of_block[element.block]].push_back(item_around(mesh, element.nodes, cells.size()));
    Cell& cell = cells.emplace_back(Cell{{}, element.shape});
    for (int c = 0; c < most_corners; ++c) {
      const int node = element.nodes[c < std::ssize(element.nodes) ? c : 0];
      if (vertex_of[node] < 0) {
        vertex_of[node] = static_cast<int>(vertices.size());
        vertices.push_back(mesh.coordinates[node]);
        points.push_back(point_of[node]);
      }
      cell.vertices[c] = vertex_of[node];
    }
  }
#pragma omp parallel for schedule(static)
  for (std::size_t n = 0; n < cells.size(); ++n) {
    cells[n].volume = static_cast<float>(volume_of(mesh, mesh.element(elements[n])));
  }
  trees_ = Trees(std::move(items));
  cells_.assign(cells);
  vertices_.assign(vertices);
  points_.assign(points);
}

SurfaceSearch::SurfaceSearch(const Mesh& mesh, const std::vector<int>& group_of_block, int groups,
                             const std::vector<int>& wall_sets,
                             const std::vector<int>& other_sets) {
  std::vector<std::vector<Trees::Item>> items(groups);
  std::vector<Triangle> triangles;
  for (const auto* sets : {&wall_sets, &other_sets}) {
    for (const int set : *sets) {
      for (const Side& side : mesh.side_sets[set].sides) {
        const std::vector<int> ring = mesh.nodes_of(side);
        for (std::size_t last = min<std::size_t>(2, ring.size() - 1); last < ring.size(); ++last) {
          const std::vector<int> three{ring[0], ring[last - 1], ring[last]};
          items[group_of_block[mesh.element(side.element).block]].push_back(
              item_around(mesh, three, triangles.size()));
          triangles.push_back({mesh.coordinates[three[0]], mesh.coordinates[three[1]],
                               mesh.coordinates[three[2]], sets == &wall_sets});
        }
      }
    }
  }
  trees_ = Trees(std::move(items));
  triangles_.assign(triangles);
}

}  // namespace keel::wind
