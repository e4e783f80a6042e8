// Builds, once, the trees in which kernels look for cells and surfaces. Rigid motion leaves them
// valid.
#pragma once

#include "keel/runtime/memory.hpp"
#include "keel/wind/mesh.hpp"
#include "keel/wind/search_kernels.hpp"

namespace keel::wind {

class Trees {
 public:
  struct Item {
    Vec3 low;
    Vec3 high;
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
  /// Cell n is `elements[n]`. Stencils name a node as `point_of[node]`.
  CellSearch(const Mesh& mesh, const std::vector<int>& elements,
             const std::vector<int>& group_of_block, int groups, const std::vector<int>& point_of);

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
  SurfaceSearch(const Mesh& mesh, const std::vector<int>& group_of_block, int groups,
                const std::vector<int>& wall_sets, const std::vector<int>& other_sets = {});

  Surfaces view() const { return {trees_.view(), triangles_.view()}; }

 private:
  Trees trees_;
  Buffer<Triangle> triangles_{"triangles to search"};
};

}  // namespace keel::wind
