// How files tell that a field is a component of a vector. Such a field has no limit at the poles,
// so it is transformed with its partner, through their curl and divergence.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace keel::spectral {

/// ECMWF's parameter numbers. ecCodes maps those of the WMO to them, and CDO calls them codes.
constexpr std::array<long, 2> wind_parameters{131, 132};
constexpr std::array<long, 2> curl_parameters{138, 155};

/// Whether a code in this table is one of ECMWF's. CDO writes 0 or 255 when it has no table.
constexpr bool has_usual_codes(long table) { return table == 0 || table == 128 || table == 255; }

struct Component {
  std::string vector;  ///< The same for both components.
  int which;           ///< 0 for eastward or the curl, 1 for northward or the divergence.
  bool is_wind = false;
  long height = 0;  ///< In metres, if the parameter implies it.
};

std::optional<Component> component_of_parameter(long parameter, bool spectral);

/// From a text such as "10 metre U wind component" or "surface_downward_northward_stress".
std::optional<Component> component_described(const std::string& description);

/// Whether a text speaks of something, such as a variance, that is no vector whatever it is of.
bool describes_no_vector(const std::string& description);

}  // namespace keel::spectral
