// How much of a wall another grid's wall lies on.
#pragma once

#include "keel/wind/patch.hpp"
#include "keel/wind/search_kernels.hpp"

namespace keel::wind {

/// The part of a face that belongs to one of its nodes, at rest.
struct FacePart {
  Patch patch;
  Vec3 ahead, centre, behind;  ///< Its other corners. In 2-D it is a segment, there and back.
  int grid;                    ///< Counted from the one with the finest walls.
  bool is_repeat;              ///< An earlier side set has the same face.
};

/// Places each part, and leaves it the area that also counts elsewhere.
struct MeasureOverlap {
  View<const FacePart> parts;
  Surfaces walls;
  View<const Pose> poses;  ///< Of each grid.
  View<Patch> overlap;

  KEEL_HD void operator()(Index number) const {
    const FacePart part = parts[number];
    const double share = part.is_repeat ? 1 : covered_share(part);
    Patch patch = part.patch;
    patch.area = share * dot(poses[part.grid].turn, patch.area);
    patch.position = poses[part.grid].placed(patch.position);
    if (share == 0) patch.side_set = -1;
    overlap[number] = patch;
  }

  /// Tries the points of a Fibonacci lattice, no two of which share a row or a column.
  KEEL_INLINE double covered_share(const FacePart& part) const {
    constexpr int samples = 34;
    constexpr int stride = 21;
    const Vec3 node = part.patch.position;
    const Pose pose = poses[part.grid];
    // Two meshes of a curved wall are nearer each other than a part is wide.
    const double reach = max(length(part.centre - node), length(part.behind - part.ahead));
    if (!is_near_finer_wall(part.grid, pose.placed(node), 2 * reach)) return 0;
    const Vec3 normal = dot(pose.turn, unit(part.patch.area));
    int covered = 0;
    for (int n = 0; n < samples; ++n) {
      const double u = (n + 0.5) / samples;
      const double v = (n * stride % samples + 0.5) / samples;
      const Vec3 sample = (1 - v) * ((1 - u) * node + u * part.ahead) +
                          v * ((1 - u) * part.behind + u * part.centre);
      covered += is_covered(part.grid, pose.placed(sample), normal, reach) ? 1 : 0;
    }
    return covered / double{samples};
  }

  KEEL_INLINE bool is_near_finer_wall(int own_grid, const Vec3& position, double reach) const {
    for (int grid = 0; grid < own_grid; ++grid) {
      if (walls.nearest2(grid, poses[grid].at_rest(position), reach * reach) < reach * reach)
        return true;
    }
    return false;
  }

  /// A finer wall along the normal is the same wall, unless one that faces the other way is nearer:
  /// the top of a body is not the ground beneath it.
  KEEL_INLINE bool is_covered(int own_grid, const Vec3& position, const Vec3& normal,
                              double reach) const {
    double to_same = HUGE_VAL;
    double to_opposite = reach;
    for (int grid = 0; grid < walls.forest.groups(); ++grid) {
      const Vec3 at = poses[grid].at_rest(position);
      const Vec3 direction = dot(normal, poses[grid].turn);
      const auto is_on_line = [&](const TreeNode& node) {
        return node.is_on_line(at, direction, reach);
      };
      walls.forest.walk(grid, is_on_line, [&](int number) {
        const Triangle triangle = walls.triangles[number];
        const double distance = triangle.distance_along(at, direction);
        if (dot(triangle.normal(), direction) < 0) {
          to_opposite = min(to_opposite, distance);
        } else if (grid < own_grid) {
          to_same = min(to_same, distance);
        }
      });
    }
    // The two sides of a thin wall are equally near.
    return to_same <= to_opposite + 1e-6 * reach;
  }
};

}  // namespace keel::wind
