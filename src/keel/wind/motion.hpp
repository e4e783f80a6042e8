// Rigid motion of parts of the mesh.
#pragma once

#include <limits>
#include <numbers>
#include <vector>

#include "keel/wind/mesh.hpp"
#include "keel/wind/pose.hpp"

namespace keel::wind {

inline constexpr double radians_per_degree = std::numbers::pi / 180;

struct Movement {
  enum class Kind { rotation, translation, oscillation, scaling };

  Kind kind = Kind::rotation;
  double start_time = 0;
  double end_time = std::numeric_limits<double>::infinity();
  Vec3 direction{};  ///< A unit vector: the axis, or the line of an oscillation.
  Vec3 centre{};
  double angle = 0;  ///< In radians.
  double omega = 0;
  Vec3 displacement{};
  Vec3 velocity{};
  Vec3 factors{1, 1, 1};
  Array<double, 2> amplitudes{};
  Array<double, 2> periods{1, 1};
};

/// Blocks that move as one.
struct Body {
  Targets blocks;
  std::vector<Movement> movements;  ///< Each acts on the result of those before it.

  Pose pose_at(double time) const;
};

/// Right-handed, about a unit vector.
Mat3 rotation_about(const Vec3& axis, double radians);

/// The pose of what does not move, and then each body's.
std::vector<Pose> poses_at(const std::vector<Body>& bodies, double time);

}  // namespace keel::wind
