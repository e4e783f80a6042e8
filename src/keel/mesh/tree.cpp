#include "keel/mesh/tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "keel/runtime/error.hpp"

namespace keel::mesh {
namespace {

bool precedes_in_morton_order(const Int3& a, const Int3& b) {
  int axis = 0;
  int highest = 0;
  for (int d = 0; d < 3; ++d) {
    const int differing = a[d] ^ b[d];
    const bool has_lower_top_bit = differing < highest && differing < (differing ^ highest);
    if (!has_lower_top_bit) std::tie(axis, highest) = std::pair(d, differing);
  }
  return a[axis] < b[axis];
}

/// The first block along an axis whose upper edge satisfies `is_past`, or the last block.
template <class IsPast>
int first_block(const Geometry& geometry, int level, int axis, const IsPast& is_past) {
  const Index blocks = geometry.blocks_across(level, axis);
  Index low = 0;
  for (Index high = blocks - 1; low < high;) {
    const Index middle = (low + high) / 2;
    if (is_past(geometry.position(axis, middle + 1, blocks))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return static_cast<int>(low);
}

/// The blocks, one level above the region's, that must be split.
Box parents_of(const Geometry& geometry, const Region& region) {
  Box box{.size = {1, 1, 1}};
  for (int d = 0; d < geometry.dimensions; ++d) {
    const int first =
        first_block(geometry, region.level, d, [&](double x) { return x > region.lower[d]; });
    const int last =
        first_block(geometry, region.level, d, [&](double x) { return x >= region.upper[d]; });
    box.lower[d] = first / 2;
    box.size[d] = std::max(first, last) / 2 - first / 2 + 1;
  }
  return box;
}

double count_of(const Int3& size) { return static_cast<double>(size[0]) * size[1] * size[2]; }

void require_within_limit(double blocks) {
  if (blocks <= most_blocks) return;
  throw Error(
      Status::cannot_run,
      fmt::format("the mesh has at least {:.0f} blocks, past the limit of {}", blocks, most_blocks),
      "Use larger blocks, fewer levels or smaller refined regions.");
}

/// Each region is walked whole, so heaps of them on one spot would take long and add no block.
void require_little_overlap(const Geometry& geometry, std::span<const Region> regions) {
  constexpr Index most_covered = 4 * most_blocks;
  double covered = 0;
  for (const Region& region : regions)
    covered += count_of(parents_of(geometry, region).size) * geometry.children();
  if (covered <= most_covered) return;
  throw Error(
      Status::cannot_run,
      fmt::format("the refined regions cover {:.0f} blocks between them, past the limit of {}",
                  covered, most_covered),
      "Use fewer or smaller regions.");
}

}  // namespace

double Tree::least_blocks(const Geometry& geometry, std::span<const Region> regions) {
  double blocks = count_of(geometry.root_blocks);
  for (const Region& region : regions) {
    blocks = std::max(blocks, count_of(parents_of(geometry, region).size) * geometry.children());
  }
  return blocks;
}

Tree::Tree(const Geometry& geometry, std::span<const Region> regions) : geometry_(geometry) {
  require_within_limit(least_blocks(geometry, regions));
  require_little_overlap(geometry, regions);
  for_each_cell({.size = geometry.root_blocks},
                [&](const Int3& at) { nodes_.push_back({{0, at}}); });
  leaf_count_ = std::ssize(nodes_);
  roots_in_order_.resize(nodes_.size());
  std::iota(roots_in_order_.begin(), roots_in_order_.end(), 0);
  std::sort(roots_in_order_.begin(), roots_in_order_.end(), [&](int a, int b) {
    return precedes_in_morton_order(nodes_[a].location.at, nodes_[b].location.at);
  });
  for (const Region& region : regions) {
    for_each_cell(parents_of(geometry, region),
                  [&](const Int3& at) { refine_to({region.level, doubled(at)}); });
  }
  number_leaves();
}

std::optional<Tree> Tree::with_leaves(const Geometry& geometry, std::span<const Location> leaves) {
  if (least_blocks(geometry, {}) > static_cast<double>(leaves.size())) return std::nullopt;
  Tree tree(geometry, {});
  for (const Location& leaf : leaves) {
    if (leaf.level < 0 || leaf.level > deepest_level) return std::nullopt;
    for (int d = 0; d < 3; ++d) {
      const Index across = geometry.blocks_across(leaf.level, d);
      if (leaf.at[d] < 0 || leaf.at[d] >= across || across > most_blocks_across)
        return std::nullopt;
    }
    tree.refine_to(leaf);
    if (tree.leaf_count_ > std::ssize(leaves)) return std::nullopt;
  }
  tree.number_leaves();
  std::vector<bool> seen(leaves.size());
  for (const Location& leaf : leaves) {
    const Found found = tree.find(leaf);
    if (found.relation != Relation::same || seen[tree.leaf(found.node)]) return std::nullopt;
    seen[tree.leaf(found.node)] = true;
  }
  return tree;
}

std::optional<Tree> Tree::adapted(std::span<const Wish> wishes) const {
  std::vector<int> parents;
  for (int first = 0; first + geometry_.children() <= size(); ++first) {
    if (wishes[first] != Wish::merge) continue;
    const auto& [level, at] = location(first);
    if (level == 0 || ((at[0] | at[1] | at[2]) & 1) != 0) continue;
    bool may_merge = true;
    for (int leaf = first; may_merge && leaf < first + geometry_.children(); ++leaf) {
      may_merge = wishes[leaf] == Wish::merge && location(leaf).level == level;
    }
    for (int leaf = first; may_merge && leaf < first + geometry_.children(); ++leaf) {
      may_merge = !touches_finer(location(leaf));
    }
    if (may_merge) parents.push_back(find({level - 1, halved(at)}).node);
  }
  const std::size_t splits = std::count(wishes.begin(), wishes.end(), Wish::split);
  if (parents.empty() && splits == 0) return std::nullopt;

  // With room for the splits, and as many again for the balance, the nodes are copied only once.
  Tree next;
  next.nodes_.reserve(nodes_.size() + 2 * splits * geometry_.children());
  next = *this;
  for (int leaf = 0; leaf < size(); ++leaf) {
    if (wishes[leaf] == Wish::split) next.split(leaves_[leaf]);
  }
  for (const int parent : parents) {
    // A sibling that the balance has split counts as a finer neighbour of the others.
    const int first = nodes_[parent].first_child;
    if (std::any_of(&nodes_[first], &nodes_[first] + geometry_.children(),
                    [&](const Node& child) { return next.touches_finer(child.location); })) {
      continue;
    }
    next.nodes_[parent].first_child = -1;
    next.free_families_.push_back(first);
    next.leaf_count_ -= geometry_.children() - 1;
  }
  next.number_leaves();
  return next;
}

Tree::Found Tree::find(const Location& location) const {
  const auto [x, y, z] = location.at.values;
  const Int3& roots = geometry_.root_blocks;
  int shift = location.level;
  int node = (x >> shift) + roots[0] * ((y >> shift) + roots[1] * (z >> shift));
  while (shift-- > 0) {
    const int first_child = nodes_[node].first_child;
    if (first_child < 0) return {Relation::coarser, node, location};
    node = first_child + (x >> shift & 1) + 2 * (y >> shift & 1) + 4 * (z >> shift & 1);
  }
  return {nodes_[node].first_child < 0 ? Relation::same : Relation::finer, node, location};
}

Tree::Found Tree::neighbour(const Location& block, const Int3& offset) const {
  Location there{block.level, shifted(block.at, offset)};
  for (int d = 0; d < geometry_.dimensions; ++d) {
    const int across = geometry_.root_blocks[d] << block.level;
    if (there.at[d] >= 0 && there.at[d] < across) continue;
    if (geometry_.sides[d][0] != Side::periodic) return {Relation::outside, -1, there};
    there.at[d] -= offset[d] * across;
  }
  return find(there);
}

void Tree::split(int node) {
  if (nodes_[node].first_child >= 0) return;
  const Location parent = nodes_[node].location;
  leaf_count_ += geometry_.children() - 1;
  require_within_limit(static_cast<double>(leaf_count_));
  for_each_cell(neighbourhood(), [&](const Int3& offset) {
    const Found found = neighbour(parent, offset);
    if (found.relation == Relation::coarser) split(found.node);
  });

  if (free_families_.empty()) {
    free_families_.push_back(static_cast<int>(nodes_.size()));
    nodes_.resize(nodes_.size() + geometry_.children());
  }
  int child = nodes_[node].first_child = free_families_.back();
  free_families_.pop_back();
  for_each_cell(halves(), [&](const Int3& half) {
    nodes_[child++] = {{parent.level + 1, shifted(doubled(parent.at), half)}};
  });
}

void Tree::refine_to(const Location& location) {
  for (Found found = find(location); found.relation == Relation::coarser; found = find(location)) {
    split(found.node);
  }
}

bool Tree::touches_finer(const Location& block) const {
  bool touches = false;
  for_each_cell(neighbourhood(), [&](const Int3& offset) {
    touches = touches || neighbour(block, offset).relation == Relation::finer;
  });
  return touches;
}

void Tree::number_leaves() {
  leaves_.clear();
  leaves_.reserve(leaf_count_);
  blocks_per_level_.assign(deepest_level + 1, 0);
  const auto visit = [&](const auto& self, int node) -> void {
    const int first_child = nodes_[node].first_child;
    nodes_[node].leaf = first_child < 0 ? size() : -1;
    if (first_child < 0) {
      ++blocks_per_level_[nodes_[node].location.level];
      return leaves_.push_back(node);
    }
    for (int child = 0; child < geometry_.children(); ++child) self(self, first_child + child);
  };
  for (const int root : roots_in_order_) visit(visit, root);
  while (blocks_per_level_.back() == 0) blocks_per_level_.pop_back();
}

}  // namespace keel::mesh
