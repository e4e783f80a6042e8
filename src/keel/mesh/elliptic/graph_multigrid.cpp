#include "keel/mesh/elliptic/graph_multigrid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "keel/runtime/ranks.hpp"

namespace keel::mesh {
namespace {

using Vertex = GraphMultigrid::Vertex;

/// Works out the tables on the host.
class GraphBuilder {
 public:
  GraphBuilder(const Mesh& mesh, const Int3& size)
      : tree_(mesh.tree()), size_(size), dimensions_(mesh.geometry().dimensions) {
    const int cells = static_cast<int>(volume_of(size));
    raw_count_ = tree_.size() * cells * (2 * dimensions_ + 1);
    for (int leaf = 0; leaf < tree_.size(); ++leaf) add_cells(leaf);
    first_vertices = {0, static_cast<int>(vertices.size())};

    const int finest = static_cast<int>(tree_.blocks_per_level().size()) - 1;
    Real3 width{1, 1, 1};
    for (int d = 0; d < dimensions_; ++d) width[d] = width_of(finest, d);
    while (first_vertices.back() - first_vertices.end()[-2] > 1) {
      width = widened(width);
      add_grid(width);
    }
    vertices.push_back({static_cast<int>(edges.size()), static_cast<int>(children.size()), -1});
    edges.push_back({-1, static_cast<int>(sources.size())});
  }

  std::vector<int> first_vertices;
  std::vector<Vertex> vertices;
  std::vector<GraphMultigrid::Edge> edges;
  std::vector<GraphMultigrid::Source> sources;
  std::vector<int> children;

 private:
  struct Bounds {
    Real3 lower;
    Real3 upper;
  };

  static constexpr int no_axis = -1;

  double extent(int axis) const {
    return tree_.geometry().upper[axis] - tree_.geometry().lower[axis];
  }

  double width_of(int level, int axis) const {
    return extent(axis) /
           static_cast<double>(tree_.geometry().blocks_across(level, axis) * size_[axis]);
  }

  int vertex_of(int leaf, const Int3& cell) const {
    return ((leaf * size_[2] + cell[2]) * size_[1] + cell[1]) * size_[0] + cell[0];
  }

  void add_edge(int target, int axis) {
    edges.push_back({target, static_cast<int>(sources.size())});
    axes_.push_back(axis);
  }

  void add_cells(int leaf) {
    const Location& location = tree_.location(leaf);
    std::array<Tree::Found, 6> around{};
    for (int face = 0; face < 2 * dimensions_; ++face) {
      around[face] = tree_.neighbour(location, replaced({}, face / 2, 2 * (face % 2) - 1));
    }
    for_each_cell({.size = size_}, [&](const Int3& cell) {
      vertices.push_back({static_cast<int>(edges.size()), 0, -1});
      Bounds& box = bounds_.emplace_back();
      for (int d = 0; d < dimensions_; ++d) {
        const double width = width_of(location.level, d);
        box.lower[d] = (static_cast<double>(location.at[d]) * size_[d] + cell[d]) * width;
        box.upper[d] = box.lower[d] + width;
      }
      for (int face = 0; face < 2 * dimensions_; ++face) add_face(leaf, cell, face, around[face]);
      add_raw_edge(-1, no_axis, vertex_of(leaf, cell), 2 * dimensions_);
    });
  }

  void add_raw_edge(int target, int axis, int holder, int entry) {
    add_edge(target, axis);
    sources.push_back({holder * (2 * dimensions_ + 1) + entry, 1});
  }

  void add_face(int leaf, const Int3& cell, int face, const Tree::Found& found) {
    const int axis = face / 2;
    const int side = face % 2;
    const int self = vertex_of(leaf, cell);
    const auto join = [&](int other_leaf, const Int3& other) {
      const int target =
          vertex_of(other_leaf, replaced(other, axis, (1 - side) * (size_[axis] - 1)));
      const bool is_theirs = found.relation == Relation::finer;
      if (target != self)
        add_raw_edge(target, axis, is_theirs ? target : self, is_theirs ? face ^ 1 : face);
    };
    if (cell[axis] != side * (size_[axis] - 1)) {
      add_raw_edge(vertex_of(leaf, stepped(cell, axis, 2 * side - 1)), axis, self, face);
    } else if (found.relation == Relation::outside) {
      add_raw_edge(-1, axis, self, face);
    } else if (found.relation == Relation::finer) {
      for_each_cell({.size = replaced(tree_.halves().size, axis, 1)}, [&](const Int3& child) {
        Int3 fine = shifted(doubled(cell), child);
        Int3 half{};
        for (int d = 0; d < 3; ++d) half[d] = fine[d] / size_[d], fine[d] %= size_[d];
        join(tree_.child_leaf(found.node, replaced(half, axis, 1 - side)), fine);
      });
    } else {
      Int3 other = cell;
      for (int d = 0; d < 3 && found.relation == Relation::coarser; ++d) {
        other[d] = ((tree_.location(leaf).at[d] & 1) * size_[d] + cell[d]) / 2;
      }
      join(tree_.leaf(found.node), other);
    }
  }

  /// Doubles the narrowest axes. Jacobi smooths only along those.
  Real3 widened(Real3 width) const {
    double narrowest = HUGE_VAL;
    for (int d = 0; d < dimensions_; ++d) {
      if (width[d] < 0.999 * extent(d)) narrowest = std::min(narrowest, width[d]);
    }
    for (int d = 0; d < dimensions_; ++d) width[d] *= width[d] < 1.5 * narrowest ? 2 : 1;
    return width;
  }

  void add_grid(const Real3& width) {
    const int first = first_vertices.end()[-2];
    const int end = first_vertices.back();
    std::vector<std::pair<std::array<int, 3>, int>> members;
    for (int vertex = first; vertex < end; ++vertex) {
      std::array<int, 3> box{};
      for (int d = 0; d < dimensions_; ++d) {
        const double centre = (bounds_[vertex].lower[d] + bounds_[vertex].upper[d]) / 2;
        box[2 - d] = static_cast<int>(centre / width[d] - 1e-6);
      }
      members.emplace_back(box, vertex);
    }
    std::sort(members.begin(), members.end());
    const auto is_same_box = [](const auto& a, const auto& b) { return a.first == b.first; };
    if (std::adjacent_find(members.begin(), members.end(), is_same_box) == members.end()) return;

    const int end_of_edges = static_cast<int>(edges.size());
    for (std::size_t i = 0; i < members.size(); ++i) {
      const int child = members[i].second;
      if (i == 0 || members[i].first != members[i - 1].first) {
        vertices.push_back({0, static_cast<int>(children.size()), -1});
        bounds_.push_back(bounds_[child]);
      }
      children.push_back(child);
      vertices[child].parent = static_cast<int>(vertices.size()) - 1;
      for (int d = 0; d < dimensions_; ++d) {
        bounds_.back().lower[d] = std::min(bounds_.back().lower[d], bounds_[child].lower[d]);
        bounds_.back().upper[d] = std::max(bounds_.back().upper[d], bounds_[child].upper[d]);
      }
    }
    first_vertices.push_back(static_cast<int>(vertices.size()));
    vertices[end].first_edge = end_of_edges;
    for (int parent = end; parent < first_vertices.back(); ++parent) add_coarse_edges(parent);
  }

  /// A coupling is an area over a distance: areas add up, and the distance grows.
  void add_coarse_edges(int parent) {
    const auto span = [&](int a, int b, int axis) {
      const auto width = [&](int v) {
        return v < 0 ? 0 : bounds_[v].upper[axis] - bounds_[v].lower[axis];
      };
      return width(a) + width(b);
    };
    const bool is_last = parent + 1 == std::ssize(vertices);
    const auto end_of_children = is_last ? std::ssize(children) : vertices[parent + 1].first_child;
    parts_.clear();
    for (Index i = vertices[parent].first_child; i < end_of_children; ++i) {
      const int child = children[i];
      for (int edge = vertices[child].first_edge; edge < vertices[child + 1].first_edge; ++edge) {
        const int fine_target = edges[edge].target;
        const int target = fine_target < 0 ? -1 : vertices[fine_target].parent;
        const int axis = axes_[edge];
        if (target == parent) continue;
        const double factor =
            axis == no_axis ? 1 : span(child, fine_target, axis) / span(parent, target, axis);
        parts_.push_back({target, axis, {raw_count_ + edge, static_cast<float>(factor)}});
      }
    }
    const auto key = [](const Part& part) { return std::pair(part.target, part.axis); };
    std::sort(parts_.begin(), parts_.end(), [&](const Part& a, const Part& b) {
      return std::pair(key(a), a.source.edge) < std::pair(key(b), b.source.edge);
    });
    vertices[parent].first_edge = static_cast<int>(edges.size());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (i == 0 || key(parts_[i]) != key(parts_[i - 1]))
        add_edge(parts_[i].target, parts_[i].axis);
      sources.push_back(parts_[i].source);
    }
  }

  struct Part {
    int target;
    int axis;
    GraphMultigrid::Source source;
  };

  const Tree& tree_;
  Int3 size_;
  int dimensions_;
  int raw_count_ = 0;
  std::vector<Bounds> bounds_;
  std::vector<int> axes_;
  std::vector<Part> parts_;
};

}  // namespace

void GraphMultigrid::assign(const Mesh& mesh, const Int3& block_size) {
  dimensions_ = mesh.geometry().dimensions;
  blocks_ = mesh.blocks();
  const Index cells = volume_of(block_size);
  checked_int(mesh.tree().size() * cells * 32, "the size of the coarsest grid");
  cell_count_ = static_cast<int>(mesh.tree().size() * cells);
  first_own_ = static_cast<int>(mesh.first_leaf() * cells);
  own_count_ = static_cast<int>(blocks_ * cells);

  const GraphBuilder built(mesh, block_size);
  first_vertices_.assign(built.first_vertices);
  vertices_.assign(built.vertices);
  edges_.assign(built.edges);
  sources_.assign(built.sources);
  children_.assign(built.children);
  vectors_.reset(3 * vertices_.size());
}

GraphMultigrid::Tables GraphMultigrid::tables() const {
  return {first_vertices_.view(), vertices_.view(), edges_.view(),
          sources_.view(),        children_.view(), cell_count_ * (2 * dimensions_ + 1)};
}

void GraphMultigrid::gather(View<float> all, int per_cell) const {
  if (ranks::size() == 1) return;
  const View<float> own = all.sub(Index{first_own_} * per_cell, Index{own_count_} * per_cell);
  upload(all.sub(0, Index{cell_count_} * per_cell), ranks::gather(download(own)));
}

}  // namespace keel::mesh
