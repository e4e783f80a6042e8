// Trees of boxes over cells or triangles, which kernels walk without a stack.
#pragma once

#include "keel/runtime/view.hpp"
#include "keel/wind/pose.hpp"
#include "keel/wind/shape.hpp"

namespace keel::wind {

struct Segment {
  Vec3 middle;
  Vec3 direction;  ///< A unit vector.
  double reach;    ///< Half its length.
};

/// The nodes of a tree are stored depth first, so a first child follows its parent.
struct TreeNode {
  Array<float, 3> low;
  Array<float, 3> high;
  int after;  ///< The first node that is not below this one.
  int item;   ///< -1 unless it is a leaf.

  KEEL_INLINE double distance2(const Vec3& position) const {
    const Vec3 gap = max(
        max(Vec3{low[0], low[1], low[2]} - position, position - Vec3{high[0], high[1], high[2]}),
        Vec3{});
    return dot(gap, gap);
  }

  KEEL_INLINE bool meets(const Segment& segment) const {
    double from = -segment.reach;
    double to = segment.reach;
    for (int c = 0; c < 3; ++c) {
      const double first = (low[c] - segment.middle[c]) / segment.direction[c];
      const double second = (high[c] - segment.middle[c]) / segment.direction[c];
      from = max(from, min(first, second));
      to = min(to, max(first, second));
    }
    return from <= to;
  }
};

/// A tree for each group of items, in the frame where that group is at rest.
struct Forest {
  View<const TreeNode> nodes;
  View<const int> roots;  ///< With the end of the last tree.

  KEEL_INLINE int groups() const { return static_cast<int>(roots.size()) - 1; }
  KEEL_INLINE bool is_empty(int group) const { return roots[group] == roots[group + 1]; }
  KEEL_INLINE bool reaches(int group, const Vec3& position, double reach2) const {
    return !is_empty(group) && nodes[roots[group]].distance2(position) <= reach2;
  }
  KEEL_INLINE bool encloses(int group, const Vec3& position) const {
    return reaches(group, position, 0);
  }

  /// Calls `visit(item)` for the items whose boxes pass a test, as do all boxes around them.
  template <class Test, class Visit>
  KEEL_INLINE void walk(int group, const Test& test, const Visit& visit) const {
    const int end = roots[group + 1];
    for (int at = roots[group]; at < end;) {
      const TreeNode node = nodes[at];
      const bool passes = test(node);
      if (passes && node.item >= 0) visit(node.item);
      at = passes ? at + 1 : node.after;
    }
  }

  /// The same for those within `reach2`, which `visit` may lower.
  template <class Visit>
  KEEL_INLINE void walk(int group, const Vec3& position, const double& reach2,
                        const Visit& visit) const {
    walk(group, [&](const TreeNode& node) { return node.distance2(position) <= reach2; }, visit);
  }

  /// An item that is likely to be near, to begin a search with.
  KEEL_INLINE int guess(int group, const Vec3& position) const {
    int at = roots[group];
    while (nodes[at].item < 0) {
      const int second = nodes[at + 1].after;
      at = nodes[at + 1].distance2(position) <= nodes[second].distance2(position) ? at + 1 : second;
    }
    return nodes[at].item;
  }
};

struct Cell {
  PerCorner<int> vertices;  ///< Past the last corner, the first again.
  Shape shape;
  float volume;
};

/// How a value is interpolated.
struct Stencil {
  PerCorner<int> points;
  PerCorner<double> weights;
};

struct Cells {
  Forest forest;
  View<const Cell> cells;
  View<const Vec3> vertices;
  View<const int> points;  ///< Of each vertex.

  KEEL_INLINE int point_of(Index cell, int corner) const {
    return points[cells[cell].vertices[corner]];
  }

  KEEL_INLINE bool stencil_at(const Cell& cell, const Vec3& position, Stencil& stencil) const {
    PerCorner<Vec3> corners;
    KEEL_UNROLL
    for (int c = 0; c < most_corners; ++c) {
      corners[c] = vertices[cell.vertices[c]];
      stencil.points[c] = points[cell.vertices[c]];
    }
    return weights_at(cell.shape, corners, position, stencil.weights);
  }

  /// Calls `visit(number, stencil)` for each cell of a group that holds a position.
  template <class Visit>
  KEEL_INLINE void for_each_around(int group, const Vec3& position, const Visit& visit) const {
    forest.walk(group, position, 0.0, [&](int number) {
      if (Stencil stencil; stencil_at(cells[number], position, stencil)) visit(number, stencil);
    });
  }
};

/// In 2-D, a segment: two of its corners are the same.
struct Triangle {
  Vec3 a, b, c;

  /// Whether a segment leaves the fluid through it, at so small an angle to its normal.
  KEEL_INLINE bool is_left_by(const Segment& segment, double least_cosine) const {
    const Vec3 normal =
        unit(dot(b - a, b - a) == 0 ? cross(c - a, {0, 0, 1}) : cross(b - a, c - a));
    const double cosine = dot(segment.direction, normal);
    if (!(cosine > least_cosine)) return false;
    const double way = dot(a - segment.middle, normal) / cosine;
    const double slack = 1e-6 * length(c - a);
    return abs(way) <= segment.reach + slack &&
           distance2(segment.middle + way * segment.direction) <= slack * slack;
  }

  KEEL_INLINE double distance2(const Vec3& position) const {
    const Vec3 normal = cross(b - a, c - a);
    const auto is_within = [&](const Vec3& from, const Vec3& to) {
      return dot(cross(to - from, position - from), normal) > 0;
    };
    if (is_within(a, b) && is_within(b, c) && is_within(c, a)) {
      const double height = dot(position - a, normal);
      return height * height / dot(normal, normal);
    }
    const auto to_edge = [&](const Vec3& from, const Vec3& to) {
      const Vec3 along = to - from;
      const double share = dot(position - from, along) / max(dot(along, along), 1e-300);
      const Vec3 gap = position - from - min(max(share, 0.0), 1.0) * along;
      return dot(gap, gap);
    };
    return min(to_edge(a, b), min(to_edge(b, c), to_edge(c, a)));
  }
};

struct Surfaces {
  Forest forest;
  View<const Triangle> triangles;

  /// The squared distance to some near triangle of a group, which must not be empty.
  KEEL_INLINE double guess2(int group, const Vec3& position) const {
    return triangles[forest.guess(group, position)].distance2(position);
  }

  /// The squared distance to the nearest, or `most2` if that is less.
  KEEL_INLINE double least2(int group, const Vec3& position, double most2) const {
    forest.walk(group, position, most2,
                [&](int number) { most2 = min(most2, triangles[number].distance2(position)); });
    return most2;
  }

  /// The same, for any group and however large `most2` is.
  KEEL_INLINE double nearest2(int group, const Vec3& position, double most2) const {
    if (!forest.reaches(group, position, most2)) return most2;
    return least2(group, position, min(most2, guess2(group, position)));
  }

  KEEL_INLINE bool is_left_by(int group, const Segment& segment, double least_cosine) const {
    bool is_left = false;
    forest.walk(
        group, [&](const TreeNode& node) { return !is_left && node.meets(segment); },
        [&](int number) { is_left = triangles[number].is_left_by(segment, least_cosine); });
    return is_left;
  }
};

}  // namespace keel::wind
