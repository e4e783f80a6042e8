#include "keel/amr/plane_wave.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace keel::amr {

PlaneWave::PlaneWave(Section& section, const mesh::Geometry& geometry) {
  constexpr double automatic = -999.9;
  double angle2 = section.real(
      "ang_2", automatic, "The wave's angle out of the xy plane; -999.9 fits it to the domain.");
  double angle3 = section.real("ang_3", automatic,
                               "The wave's angle about the z axis; -999.9 fits it to the domain.");
  const bool along_z = section.flag("ang_2_vert", false, "Points the wave along z.");
  const bool along_y = section.flag("ang_3_vert", false, "Points the wave along y.");

  Real3 side{};
  for (int d = 0; d < 3; ++d) side[d] = geometry.upper[d] - geometry.lower[d];
  if (angle3 == automatic) angle3 = std::atan(side[0] / side[1]);
  sin3_ = along_y ? 1 : std::sin(angle3);
  cos3_ = along_y ? 0 : std::cos(angle3);
  if (angle2 == automatic) angle2 = std::atan(0.5 * (side[0] * cos3_ + side[1] * sin3_) / side[2]);
  sin2_ = along_z ? 1 : std::sin(angle2);
  cos2_ = along_z ? 0 : std::cos(angle2);

  const Real3 span{side[0] * cos2_ * cos3_, side[1] * cos2_ * sin3_, side[2] * sin2_};
  wavelength_ = span[0];
  if (geometry.dimensions > 1 && angle3 != 0) wavelength_ = std::min(wavelength_, span[1]);
  if (geometry.dimensions > 2 && angle2 != 0) wavelength_ = std::min(wavelength_, span[2]);
  if (along_y) wavelength_ = span[1];
  if (along_z) wavelength_ = span[2];
}

double PlaneWave::sine(const Real3& position) const {
  const double along = cos2_ * (position[0] * cos3_ + position[1] * sin3_) + position[2] * sin2_;
  return std::sin(2 * std::numbers::pi / wavelength_ * along);
}

Real3 PlaneWave::turned(const Real3& vector) const {
  const double in_plane = vector[0] * cos2_ - vector[2] * sin2_;
  return {in_plane * cos3_ - vector[1] * sin3_, in_plane * sin3_ + vector[1] * cos3_,
          vector[0] * sin2_ + vector[2] * cos2_};
}

}  // namespace keel::amr
