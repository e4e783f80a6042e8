// The coarsest grids of a multigrid cycle. Here the cells of all blocks form one graph that every
// rank holds, and boxes of doubling size gather them, so odd sizes and levels need no special care.
// One team runs the whole cycle, in one launch.
#pragma once

#include <vector>

#include "keel/mesh/elliptic/couplings.hpp"

namespace keel::mesh {

class GraphMultigrid {
 public:
  /// Vertices, and the edges that leave them, are numbered through all grids.
  struct Vertex {
    int first_edge;
    int first_child;
    int parent;
  };

  /// An edge to no vertex stands for a side of the domain, or for mass.
  struct Edge {
    int target;
    int first_source;
  };

  /// A part of an edge's weight: a multiple of a finer edge's.
  struct Source {
    int edge;
    float factor;
  };

  /// The values of one operator. They start with each cell's faces and mass, which are the sources
  /// of the finest grid.
  struct Weights {
    Buffer<float> edges{"multigrid"};
    Buffer<float> inverse_diagonal{"multigrid"};
  };

  /// Builds the grids for blocks of this size.
  void assign(const Mesh& mesh, const Int3& block_size);

  /// Collective.
  void weigh(const Couplings<float>& couplings, Weights& weights);

  /// x = an approximation of A^-1 b. Both hold this rank's cells. Collective.
  void cycle(const Weights& weights, View<const float> b, View<float> x);

  struct Tables {
    View<const int> first_vertices;  ///< Of each grid, and the end.
    View<const Vertex> vertices;
    View<const Edge> edges;
    View<const Source> sources;
    View<const int> children;
    int raw_count;
  };

 private:
  Tables tables() const;

  /// The part of `all` that is this rank's is filled. Fills the others.
  void gather(View<float> all, int per_cell) const;

  int dimensions_ = 0;
  int blocks_ = 0;
  int cell_count_ = 0;
  int first_own_ = 0;
  int own_count_ = 0;
  Buffer<int> first_vertices_{"multigrid"};
  Buffer<Vertex> vertices_{"multigrid"};
  Buffer<Edge> edges_{"multigrid"};
  Buffer<Source> sources_{"multigrid"};
  Buffer<int> children_{"multigrid"};
  Buffer<float> vectors_{"multigrid"};
};

}  // namespace keel::mesh
