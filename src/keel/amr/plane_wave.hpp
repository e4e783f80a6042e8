#pragma once

#include "keel/input/keys.hpp"
#include "keel/mesh/geometry.hpp"

namespace keel::amr {

/// A sine wave, by default along the diagonal that makes it periodic in the domain.
class PlaneWave {
 public:
  PlaneWave(Section& section, const mesh::Geometry& geometry);

  double wavelength() const { return wavelength_; }
  double sine(const Real3& position) const;

  /// A vector given along and across the wave, in the domain's axes.
  Real3 turned(const Real3& vector) const;

 private:
  double sin2_;
  double cos2_;
  double sin3_;
  double cos3_;
  double wavelength_;
};

}  // namespace keel::amr
