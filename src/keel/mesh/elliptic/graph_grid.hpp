// One grid of GraphMultigrid, on the host: a graph whose vertices are boxes.
#pragma once

#include <vector>

#include "keel/mesh/mesh.hpp"
#include "keel/runtime/exchange.hpp"

namespace keel::mesh {

struct GraphGrid {
  static constexpr int none = -1;

  struct Bounds {
    Real3 lower;
    Real3 upper;
  };

  /// An edge to no vertex stands for a side of the domain, or if it has no axis either, for mass.
  struct Edge {
    Index target;  ///< Numbered through all ranks.
    int axis;
    double span;  ///< The widths of its vertices along the axis, added.
  };

  /// A part of an edge's weight: a multiple of that of an edge of the finer grid.
  struct Source {
    int edge;
    float factor;
  };

  /// Values that belong to the items of another list.
  template <class T>
  struct Lists {
    std::vector<int> starts{0};
    std::vector<T> values;

    void end_list() { starts.push_back(static_cast<int>(values.size())); }
  };

  /// How vertices of other ranks that ours have edges to, the ghosts, get their values.
  struct Border {
    std::vector<Index> ghosts;  ///< In order.
    std::vector<int> sent;
    std::vector<Exchange::Message> sends;
    std::vector<Exchange::Message> receives;
  };

  /// The first vertex of each rank that has a part, and the end. A grid that every rank holds whole
  /// has one part.
  std::vector<Index> firsts;
  std::vector<Bounds> bounds;  ///< Of our vertices.
  Lists<Edge> edges;
  Lists<Source> sources;  ///< Of each edge.
  Lists<int> children;
  std::vector<int> parents;  ///< Set by coarsened().
  Border border;             ///< Set by find_border().

  bool is_whole() const { return firsts.size() == 2; }
  Index first() const;
  int size() const { return static_cast<int>(bounds.size()); }
  Index total() const { return firsts.back(); }

  void find_border();

  /// Where a target's value is kept: our vertices come first, then the ghosts.
  int place_of(Index target) const;

  /// Joins our vertices whose centres lie in one box of this width; nothing if no rank joins any.
  /// Collective, unless the grid is whole.
  std::optional<GraphGrid> coarsened(const Real3& width);

  /// The same grid, whole on every rank, where each edge is its own source. Collective.
  GraphGrid gathered() const;
};

}  // namespace keel::mesh
