// How much of a wall another grid's wall or body lies on.
#pragma once

#include "keel/wind/patch.hpp"
#include "keel/wind/search_kernels.hpp"

namespace keel::wind {

/// The part of a face that belongs to one of its nodes, at rest.
struct FacePart {
  Patch patch;
  Vec3 ahead, centre, behind;  ///< Its other corners. In 2-D it is a segment, there and back.
  double gap;                  ///< Two meshes of a curved wall are no further apart here.
  int grid;                    ///< It gives way to those with lower numbers.
  int body;
  bool is_repeat;  ///< An earlier side set has the same face.
};

/// Places each part, and leaves it the area that should not have counted.
struct MeasureOverlap {
  View<const FacePart> parts;
  Surfaces walls;  ///< Those of the sum.
  Surfaces cutting_walls;
  View<const int> body_of_grid;
  View<const Pose> poses;
  View<Patch> overlap;

  KEEL_HD void operator()(Index number) const {
    const FacePart part = parts[number];
    const double share = part.is_repeat ? 1 : covered_share(part);
    Patch patch = part.patch;
    patch.area = share * dot(poses[part.body].turn, patch.area);
    patch.position = poses[part.body].placed(patch.position);
    if (share == 0) patch.side_set = -1;
    overlap[number] = patch;
  }

  /// Tries the points of a Fibonacci lattice, no two of which share a row or a column.
  KEEL_INLINE double covered_share(const FacePart& part) const {
    constexpr int samples = 34;
    constexpr int stride = 21;
    const Pose pose = poses[part.body];
    const Vec3 node = pose.placed(part.patch.position);
    const Vec3 ahead = pose.placed(part.ahead);
    const Vec3 centre = pose.placed(part.centre);
    const Vec3 behind = pose.placed(part.behind);
    if (!is_near_walls(part.grid, node, length(centre - node) + length(ahead - behind))) return 0;
    const Vec3 normal = dot(pose.turn, unit(part.patch.area));
    int covered = 0;
    for (int n = 0; n < samples; ++n) {
      const double u = (n + 0.5) / samples;
      const double v = (n * stride % samples + 0.5) / samples;
      const Vec3 sample =
          (1 - v) * ((1 - u) * node + u * ahead) + v * ((1 - u) * behind + u * centre);
      const bool is_on_wall = meets(walls, part.grid, {sample, normal, part.gap}, 0.7);
      // The way from a node in the fluid, just above the wall, may lead into a body.
      const Segment way{mean(node, sample) - part.gap / 2 * normal, unit(sample - node),
                        length(sample - node) / 2};
      covered += is_on_wall || meets(cutting_walls, part.grid, way, 0) ? 1 : 0;
    }
    return covered / double{samples};
  }

  KEEL_INLINE bool is_near_walls(int grids, const Vec3& position, double reach) const {
    for (int grid = 0; grid < grids; ++grid) {
      const Vec3 at = poses[body_of_grid[grid]].at_rest(position);
      if (walls.nearest2(grid, at, reach * reach) < reach * reach) return true;
    }
    return false;
  }

  KEEL_INLINE bool meets(const Surfaces& surfaces, int grids, const Segment& segment,
                         double least_cosine) const {
    for (int grid = 0; grid < grids; ++grid) {
      const Pose& pose = poses[body_of_grid[grid]];
      const Segment at_rest{pose.at_rest(segment.middle), dot(segment.direction, pose.turn),
                            segment.reach};
      if (surfaces.is_left_by(grid, at_rest, least_cosine)) return true;
    }
    return false;
  }
};

}  // namespace keel::wind
