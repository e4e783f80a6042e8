// Builds, once, the trees in which kernels look for cells and surfaces. Rigid motion leaves them
// valid.
#pragma once

#include "keel/runtime/memory.hpp"
#include "keel/wind/search_kernels.hpp"
#include "keel/wind/share.hpp"

namespace keel::wind {

class Trees {
 public:
  struct Item {
    Bounds box;
    int number;
  };

  Trees() = default;
  explicit Trees(std::vector<std::vector<Item>> groups);

  Forest view() const { return {nodes_.view(), roots_.view()}; }

 private:
  Buffer<TreeNode> nodes_{"search trees"};
  Buffer<int> roots_{"roots of search trees"};
};

class CellSearch {
 public:
  /// Cell n is element n of the share.
  CellSearch(const Share& share, const std::vector<int>& group_of_block, int groups);

  Cells view() const { return {trees_.view(), cells_.view(), vertices_.view(), points_.view()}; }

 private:
  Trees trees_;
  Buffer<Cell> cells_{"cells to search"};
  Buffer<Vec3> vertices_{"vertices to search"};
  Buffer<int> points_{"points of vertices"};
};

class SurfaceSearch {
 public:
  SurfaceSearch() = default;

  /// Every rank gets the whole of the side sets. Collective.
  SurfaceSearch(const Share& share, const std::vector<int>& group_of_block, int groups,
                const std::vector<int>& side_sets);

  Surfaces view() const { return {trees_.view(), triangles_.view()}; }

 private:
  Trees trees_;
  Buffer<Triangle> triangles_{"triangles to search"};
};

}  // namespace keel::wind
