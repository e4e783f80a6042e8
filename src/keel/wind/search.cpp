#include "keel/wind/search.hpp"

#include <algorithm>

#include "keel/runtime/median_split.hpp"
#include "keel/wind/geometry.hpp"

namespace keel::wind {
namespace {

/// The items take the 2 n - 1 nodes from `at` on.
void fill_subtree(std::span<Trees::Item> items, TreeNode* nodes, int at) {
  constexpr std::size_t least_for_a_task = 4096;
  TreeNode& node = nodes[at];
  node.after = at + static_cast<int>(2 * items.size() - 1);
  node.item = items.size() == 1 ? items[0].number : -1;
  if (items.size() == 1) {
    const auto& [low, high] = items[0].box;
    const double margin = 1e-5 * length(high - low);
    for (int c = 0; c < 3; ++c) {
      node.low[c] = std::nextafter(static_cast<float>(low[c] - margin), -HUGE_VALF);
      node.high[c] = std::nextafter(static_cast<float>(high[c] + margin), HUGE_VALF);
    }
    return;
  }
  split_at_median(items, [](const Trees::Item& item, int axis) {
    return item.box.low[axis] + item.box.high[axis];
  });
  const std::size_t half = items.size() / 2;
  const int second = at + static_cast<int>(2 * half);
  if (half < least_for_a_task) {
    fill_subtree(items.first(half), nodes, at + 1);
    fill_subtree(items.subspan(half), nodes, second);
  } else {
#pragma omp task
    fill_subtree(items.first(half), nodes, at + 1);
    fill_subtree(items.subspan(half), nodes, second);
#pragma omp taskwait
  }
  for (int c = 0; c < 3; ++c) {
    node.low[c] = min(nodes[at + 1].low[c], nodes[second].low[c]);
    node.high[c] = max(nodes[at + 1].high[c], nodes[second].high[c]);
  }
}

}  // namespace

Trees::Trees(std::vector<std::vector<Item>> groups) {
  std::vector<int> roots{0};
  for (const std::vector<Item>& items : groups) {
    roots.push_back(checked_int(roots.back() + max<Index>(2 * std::ssize(items) - 1, 0),
                                "the size of a search tree"));
  }
  std::vector<TreeNode> nodes(roots.back());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (!groups[group].empty()) fill_subtree(groups[group], nodes.data(), roots[group]);
  }
  nodes_.assign(nodes);
  roots_.assign(roots);
}

CellSearch::CellSearch(const Share& share, const std::vector<int>& group_of_block, int groups) {
  const Mesh& mesh = share.mesh;
  std::vector<std::vector<Trees::Item>> items(groups);
  std::vector<Cell> cells(mesh.elements());
  for (std::size_t b = 0; b < mesh.blocks.size(); ++b) {
    if (mesh.blocks[b].nodes.empty()) continue;
    std::vector<Trees::Item>& of_group = items[group_of_block[b]];
    const Index shift = std::ssize(of_group) - mesh.block_starts[b];
    of_group.resize(of_group.size() + mesh.blocks[b].size());
#pragma omp parallel for schedule(static)
    for (int e = mesh.block_starts[b]; e < mesh.block_starts[b + 1]; ++e) {
      const Element element = mesh.element(e);
      Trees::Item& item = of_group[e + shift] = {{}, e};
      cells[e] = {{}, element.shape, static_cast<float>(volume_of(mesh, element))};
      for (int c = 0; c < most_corners; ++c) {
        cells[e].vertices[c] = element.nodes[c < std::ssize(element.nodes) ? c : 0];
        item.box.add(mesh.coordinates[cells[e].vertices[c]]);
      }
    }
  }
  trees_ = Trees(std::move(items));
  cells_.assign(cells);
  vertices_.assign(mesh.coordinates);
  points_.assign(share.point_of);
}

SurfaceSearch::SurfaceSearch(const Share& share, const std::vector<int>& group_of_block, int groups,
                             const std::vector<int>& side_sets) {
  const Mesh& mesh = share.mesh;
  std::vector<Triangle> triangles;
  std::vector<int> group_of;
  for (const int set : side_sets) {
    for (const Side& side : mesh.side_sets[set].sides) {
      if (!share.owns(side)) continue;
      const std::vector<Vec3> ring = picked(mesh.coordinates, mesh.nodes_of(side));
      for (std::size_t last = min<std::size_t>(2, ring.size() - 1); last < ring.size(); ++last) {
        triangles.push_back({ring[0], ring[last - 1], ring[last]});
        group_of.push_back(group_of_block[mesh.element(side.element).block]);
      }
    }
  }
  triangles = ranks::gather(triangles);
  group_of = ranks::gather(group_of);
  std::vector<std::vector<Trees::Item>> items(groups);
  for (int t = 0; t < std::ssize(triangles); ++t) {
    Trees::Item& item = items[group_of[t]].emplace_back(Trees::Item{{}, t});
    for (const Vec3& corner : {triangles[t].a, triangles[t].b, triangles[t].c})
      item.box.add(corner);
  }
  trees_ = Trees(std::move(items));
  triangles_.assign(triangles);
}

}  // namespace keel::wind
