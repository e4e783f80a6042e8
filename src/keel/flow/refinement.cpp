#include "keel/flow/refinement.hpp"

#include <unordered_set>

#include "keel/flow/layout.hpp"

namespace keel::flow {
namespace {

/// The blocks that must have children.
class Parents {
 public:
  Parents(const mesh::Geometry& geometry, int finest)
      : geometry_(geometry), of_level_(finest + 1) {}

  bool contains(int level, const Int3& at) const { return of_level_[level].contains(at); }

  /// All that touch these cells of a level, or come within `buffer` of them.
  void add(int level, const CellRange& cells, int buffer) {
    mesh::Box blocks{.size = {1, 1, 1}};
    for (int d = 0; d < geometry_.dimensions; ++d) {
      const int size = geometry_.block_size[d];
      const int across = static_cast<int>(geometry_.blocks_across(level, d));
      const bool wraps = geometry_.sides[d][0] == mesh::Side::periodic;
      const auto block_of = [&](Index cell) {
        const Index block = cell >= 0 ? cell / size : -((size - 1 - cell) / size);
        return static_cast<int>(wraps ? std::clamp<Index>(block, -across, 2 * Index{across})
                                      : std::clamp<Index>(block, 0, across - 1));
      };
      blocks.lower[d] = block_of(Index{cells.first[d]} - buffer);
      blocks.size[d] =
          std::min(across, block_of(Index{cells.last[d]} + buffer) - blocks.lower[d] + 1);
    }
    for_each_cell(blocks, [&](Int3 at) {
      for (int d = 0; d < geometry_.dimensions; ++d) {
        const Index across = geometry_.blocks_across(level, d);
        at[d] = static_cast<int>((at[d] + across) % across);
      }
      for (int ancestor = level; ancestor >= 0 && of_level_[ancestor].insert(at).second;
           --ancestor) {
        at = {at[0] / 2, at[1] / 2, at[2] / 2};
      }
    });
  }

 private:
  const mesh::Geometry& geometry_;
  std::vector<std::unordered_set<Int3, WallSurvey::Hash>> of_level_;
};

void add_fixed_grids(const Refinement& refinement, int dimensions, Parents& parents) {
  for (int level = 0; level < std::ssize(*refinement.fixed_grids) && level < refinement.max_level;
       ++level) {
    const int shift = refinement.ratios[level] / 2 - 1;
    for (CellRange cells : (*refinement.fixed_grids)[level]) {
      for (int d = 0; d < dimensions; ++d) {
        cells.first[d] <<= shift;
        cells.last[d] = ((cells.last[d] + 1) << shift) - 1;
      }
      parents.add(tree_level(refinement, level) + shift, cells, 0);
    }
  }
}

}  // namespace

std::optional<mesh::Tree> adapted_tree(const mesh::Tree& tree, const Settings& settings,
                                       Walls& walls, std::span<const TaggedBox> tags,
                                       bool may_merge) {
  const Refinement& refinement = settings.refinement;
  const int finest = finest_tree_level(refinement);
  Parents parents(tree.geometry(), finest);
  if (refinement.fixed_grids) {
    add_fixed_grids(refinement, settings.domain.dimensions, parents);
  } else {
    for (const auto& [level, cells] : tags) {
      const int named = deck_level(refinement, level);
      parents.add(level, cells,
                  refinement.buffer_cells[named] << (level - tree_level(refinement, named)));
    }
  }
  const auto needs_children = [&](int level, const Int3& at) {
    return level < finest &&
           (parents.contains(level, at) || walls.kind_of({level, at}) == CellKind::cut);
  };
  std::vector<mesh::Wish> wishes(tree.size(), mesh::Wish::keep);
  for (int leaf = 0; leaf < tree.size(); ++leaf) {
    const auto& [level, at] = tree.location(leaf);
    if (needs_children(level, at)) {
      wishes[leaf] = mesh::Wish::split;
    } else if (may_merge && level > 0 &&
               !needs_children(level - 1, {at[0] / 2, at[1] / 2, at[2] / 2})) {
      wishes[leaf] = mesh::Wish::merge;
    }
  }
  return tree.adapted(wishes);
}

mesh::Tree static_tree(const mesh::Geometry& geometry, const Settings& settings, Walls& walls) {
  mesh::Tree tree(geometry, {});
  while (std::optional<mesh::Tree> finer = adapted_tree(tree, settings, walls, {}, false))
    tree = std::move(*finer);
  return tree;
}

}  // namespace keel::flow
