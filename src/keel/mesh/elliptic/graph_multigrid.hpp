// The coarsest grids of a multigrid cycle. Here the cells of all blocks form a graph, and boxes of
// doubling size join them, so odd sizes and levels need no special care. Each rank joins its own
// until few are left. Then every rank takes them all, and one team runs the rest in one launch.
#pragma once

#include <deque>

#include "keel/mesh/elliptic/couplings.hpp"
#include "keel/mesh/elliptic/graph_grid.hpp"

namespace keel::mesh {

class GraphMultigrid {
 public:
  /// Vertices, and the edges that leave them, are numbered through all of this rank's grids.
  struct Vertex {
    int first_edge;
    int first_child;
    int parent;
  };

  struct Edge {
    int target;
    int first_source;
  };

  struct Range {
    int first;
    int count;
  };

  /// The values of one operator. They start with those of the cells' links, which are the sources
  /// of the finest grid.
  struct Weights {
    Buffer<float> edges{"multigrid"};
    Buffer<float> inverse_diagonal{"multigrid"};
  };

  /// Builds the grids for blocks of this shape. Collective.
  void assign(const Mesh& mesh, const Adjacency& adjacency, const FlatShape& shape);

  /// Collective.
  void weigh(const Couplings<float>& couplings, Weights& weights);

  /// x = an approximation of A^-1 b. Both hold this rank's cells. Collective.
  void cycle(const Weights& weights, View<const float> b, View<float> x);

  struct Tables {
    View<const Range> grids;
    View<const Vertex> vertices;
    View<const Edge> edges;
    View<const GraphGrid::Source> sources;
    View<const int> children;
    int link_count;
  };

  /// A cell has a link for each part of each face, and a last one for its mass. Its entry says
  /// where in a flat array the cell beyond it is, or is one of these.
  static constexpr int leads_nowhere = -1;
  static constexpr int is_unused = -2;

  /// The most vertices that the team holds in its scratch memory.
  static constexpr int most_in_team = 4095;

 private:
  struct Grid {
    Range vertices;
    Range edges;
    /// If the next grid is this one made whole, the place in it of our first vertex.
    std::optional<int> place_in_whole;
    Buffer<int> sent{"multigrid"};
    std::vector<Exchange::Message> sends;
    std::vector<Exchange::Message> receives;
  };

  std::vector<int> list_links(const Adjacency& adjacency, const FlatShape& shape);
  GraphGrid grid_of_cells(const Mesh& mesh, const Adjacency& adjacency, const FlatShape& shape);
  void store(const std::vector<GraphGrid>& grids);
  Tables tables() const;
  void fill_ghosts(const Grid& grid, View<float> values);
  void cycle_from(int number, const Weights& weights, View<const float> b, View<float> x);

  int dimensions_ = 0;
  int blocks_ = 0;
  int parts_ = 0;  ///< Of a face.
  int link_count_ = 0;
  int first_in_team_ = 0;
  std::deque<Grid> grids_;  ///< Only ever grows, to keep its memory.
  Buffer<Range> ranges_{"multigrid"};
  Buffer<Vertex> vertices_{"multigrid"};
  Buffer<Edge> edges_{"multigrid"};
  Buffer<GraphGrid::Source> sources_{"multigrid"};
  Buffer<int> children_{"multigrid"};
  Buffer<float> vectors_{"multigrid"};
  Buffer<float> outgoing_{"multigrid"};
  Buffer<int> links_{"multigrid"};
  Exchange exchange_;
};

}  // namespace keel::mesh
