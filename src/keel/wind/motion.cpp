#include "keel/wind/motion.hpp"

#include <cmath>

namespace keel::wind {
namespace {

Pose pose_of(const Movement& movement, double time) {
  Pose pose;
  if (time < movement.start_time) return pose;
  const double elapsed = std::min(time, movement.end_time) - movement.start_time;
  switch (movement.kind) {
    case Movement::Kind::rotation:
      pose.turn = rotation_about(movement.direction, movement.angle + movement.omega * elapsed);
      pose.shift = movement.centre - dot(pose.turn, movement.centre);
      pose.spin = movement.omega * movement.direction;
      pose.drift = -cross(pose.spin, movement.centre);
      break;
    case Movement::Kind::translation:
      pose.shift = movement.displacement + elapsed * movement.velocity;
      pose.drift = movement.velocity;
      break;
    case Movement::Kind::oscillation:
      for (int k = 0; k < movement.periods.size(); ++k) {
        const double rate = 2 * std::numbers::pi / movement.periods[k];
        pose.shift += movement.amplitudes[k] * std::sin(rate * elapsed) * movement.direction;
        pose.drift += movement.amplitudes[k] * rate * std::cos(rate * elapsed) * movement.direction;
      }
      break;
    case Movement::Kind::scaling:
      pose.turn = {
          {movement.factors.x, 0, 0}, {0, movement.factors.y, 0}, {0, 0, movement.factors.z}};
      pose.shift = movement.centre - dot(pose.turn, movement.centre);
      break;
  }
  if (time > movement.end_time) pose.spin = pose.drift = {};
  return pose;
}

}  // namespace

Mat3 rotation_about(const Vec3& axis, double radians) {
  const Mat3 along = outer(axis, axis);
  return along + std::cos(radians) * (identity() - along) + std::sin(radians) * cross_matrix(axis);
}

Pose Body::pose_at(double time) const {
  Pose whole;
  for (const Movement& movement : movements) {
    const Pose next = pose_of(movement, time);
    const Vec3 carried_spin = dot(next.turn, whole.spin);
    whole = {.turn = dot(next.turn, whole.turn),
             .shift = next.placed(whole.shift),
             .spin = next.spin + carried_spin,
             .drift = next.drift + dot(next.turn, whole.drift) - cross(carried_spin, next.shift)};
  }
  return whole;
}

std::vector<Pose> poses_at(const std::vector<Body>& bodies, double time) {
  std::vector<Pose> poses(1);
  for (const Body& body : bodies) poses.push_back(body.pose_at(time));
  return poses;
}

}  // namespace keel::wind
