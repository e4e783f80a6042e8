// The control volumes as kernels see them, and the kernels that concern only them.
//
// Every kernel has a thread for each point, which gathers over the point's links. An edge is two
// links, whose fluxes are worked out apart: that doubles the arithmetic, and needs no atomics.
#pragma once

#include <cstdint>

#include "keel/wind/field.hpp"
#include "keel/wind/graph.hpp"
#include "keel/wind/patch.hpp"
#include "keel/wind/physics.hpp"
#include "keel/wind/pose.hpp"

namespace keel::wind {

/// Bit u says that a boundary condition, or a pin, gives unknown u.
using Flags = std::uint8_t;
inline constexpr int open_bit = 6;
inline constexpr int blanked_bit = 7;  ///< A hole or a fringe of an overset grid.

struct DualView {
  Pattern links;
  In<Vec3> area;
  In<Vec3> span;
  In<double> weight;  ///< A.A / A.d
  In<double> volume;
  In<Vec3> position;
  View<const Flags> flags;
  View<const int> patch_starts;
  View<const Patch> patches;
  View<const Condition> conditions;
  In<Vec3> mesh_velocity;  ///< Empty on a fixed mesh, as is the next.

  /// The outflow of the mesh velocity, which only the discretisation keeps from being zero.
  /// Allowing for it keeps a uniform stream uniform on any moving mesh.
  In<double> swept_excess;

  KEEL_INLINE bool has(Index point, int bit) const { return (flags[point] >> bit & 1) != 0; }
  KEEL_INLINE bool is_solved(Index point, Unknown unknown) const {
    return (flags[point] & (1 << unknown | 1 << blanked_bit)) == 0;
  }

  /// Calls `work(number, patch, condition)` for each patch of a point.
  template <class Work>
  KEEL_INLINE void for_each_patch(Index point, const Work& work) const {
    const int end = patch_starts[point + 1];
    for (int n = patch_starts[point]; n < end; ++n)
      work(n, patches[n], conditions[patches[n].condition]);
  }

  KEEL_INLINE double modelled_area(Index point) const {
    double total = 0;
    for_each_patch(point, [&](int /*number*/, const Patch& patch, const Condition& condition) {
      if (condition.kind == Condition::Kind::modelled_wall) total += length(patch.area);
    });
    return total;
  }

  /// The place of the link to a patch's opposite point.
  KEEL_INLINE Index link_of(const Patch& patch) const {
    return Pattern::place(links.spans[patch.point], patch.link);
  }

  /// The velocity that a condition gives. A wall has its own, or else goes with the mesh.
  KEEL_INLINE Vec3 velocity_on(const Patch& patch, const Condition& condition, double time) const {
    const Vec3 own = condition.velocity(patch.position, time);
    return condition.is_wall() && !mesh_velocity.empty() ? own + mesh_velocity[patch.point] : own;
  }
};

struct PlacePoints {
  View<const int> bodies;
  View<const Pose> poses;
  In<Vec3> at_rest;
  Out<Vec3> position;
  Out<Vec3> velocity;

  KEEL_HD void operator()(Index point) const {
    const Pose& pose = poses[bodies[point]];
    const Vec3 placed = pose.placed(at_rest[point]);
    position.store(point, placed);
    velocity.store(point, pose.velocity_at(placed));
  }
};

/// Turns the links and patches of moving points, after PlacePoints.
struct TurnVolumes {
  DualView at_rest;
  View<const int> bodies;
  View<const Pose> poses;
  Out<Vec3> area;
  Out<Vec3> span;
  View<Patch> patches;
  Out<double> swept_excess;

  KEEL_HD void operator()(Index point) const {
    if (bodies[point] == 0) return;
    const Pose pose = poses[bodies[point]];
    const Vec3 own = at_rest.mesh_velocity[point];
    double excess = 0;
    at_rest.links.for_each(point, [&](Index at, Index other) {
      const Vec3 turned = dot(pose.turn, at_rest.area[at]);
      area.store(at, turned);
      span.store(at, dot(pose.turn, at_rest.span[at]));
      excess += dot(mean(own, at_rest.mesh_velocity[other]), turned);
    });
    at_rest.for_each_patch(point, [&](int n, const Patch& patch, const Condition& condition) {
      patches[n].area = dot(pose.turn, patch.area);
      patches[n].position = pose.placed(patch.position);
      if (condition.kind != Condition::Kind::watched) excess += dot(own, patches[n].area);
    });
    swept_excess.store(point, excess);
  }
};

/// Green and Gauss's gradient. A control volume is closed, so only differences from its own value
/// count.
template <class T>
struct TakeGradient {
  DualView dual;
  Pattern neighbours;
  In<Vec3> weights;
  double scale;
  View<const int> bodies;  ///< Empty unless the weights are those of a moving mesh at rest.
  View<const Pose> poses;
  Unknown unknown;
  double time;
  In<T> values;
  Out<GradientOf<T>> gradient;

  KEEL_HD void operator()(Index point) const {
    const T own = values[point];
    GradientOf<T> sum =
        scale * neighbours.sum<Tensor<T> ? 2 : 3>(point, [&](Index at, Index other) {
          return outer(values[other] - own, weights[at]);
        });
    if (!bodies.empty()) sum = dot(sum, transposed(poses[bodies[point]].turn));
    dual.for_each_patch(point, [&](int /*number*/, const Patch& patch, const Condition& condition) {
      if constexpr (Tensor<T>) {
        if (condition.kind != Condition::Kind::modelled_wall) return;
        sum += outer(dual.velocity_on(patch, condition, time) - own, patch.area);
      } else if (unknown == pressure && condition.kind == Condition::Kind::open) {
        sum += outer(condition.pressure - own, patch.area);
      }
    });
    gradient.store(point, (1 / dual.volume[point]) * sum);
  }
};

/// y = keep y + add x, for fields of any width.
struct MixFields {
  double keep;
  Out<double> y;
  double add;
  In<double> x;
  int width;

  KEEL_HD void operator()(Index point) const {
    for (int c = 0; c < width; ++c) y.at(point, c) = keep * y.at(point, c) + add * x.at(point, c);
  }
};

/// Gives the points that a condition fixes their values.
template <class T>
struct ImposeTargets {
  DualView dual;
  Unknown unknown;
  In<T> targets;
  Out<T> values;

  KEEL_HD void operator()(Index point) const {
    if (dual.has(point, unknown)) values.store(point, targets[point]);
  }
};

}  // namespace keel::wind
