#pragma once

#include <string>

namespace keel::flow {

/// What can be plotted or tested for refinement, in the order and by the names of IAMR's plotfiles.
enum class Quantity {
  x_velocity,
  y_velocity,
  z_velocity,
  density,
  tracer,
  tracer2,
  temp,
  gradpx,
  gradpy,
  gradpz,
  divu,
  dsdt,
  // The derived fields.
  x_vel_average,
  y_vel_average,
  z_vel_average,
  x_vel_rms,
  y_vel_rms,
  z_vel_rms,
  energy,
  mag_vort,
  avg_pressure,
  vfrac,
};

inline std::string name_of(Quantity quantity) {
  constexpr const char* names[] = {
      "x_velocity",    "y_velocity",    "z_velocity",    "density",   "tracer",    "tracer2",
      "temp",          "gradpx",        "gradpy",        "gradpz",    "divu",      "dsdt",
      "x_vel_average", "y_vel_average", "z_vel_average", "x_vel_rms", "y_vel_rms", "z_vel_rms",
      "energy",        "mag_vort",      "avg_pressure",  "vfrac"};
  return names[static_cast<int>(quantity)];
}

}  // namespace keel::flow
