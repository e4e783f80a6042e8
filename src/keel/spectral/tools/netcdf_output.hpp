#pragma once

#include <map>
#include <string>
#include <vector>

#include "keel/spectral/tools/files.hpp"
#include "keel/spectral/tools/netcdf_fields.hpp"

namespace keel::spectral {

/// A variable of the output, and how its metadata follow from those of an input field.
struct NetcdfResult {
  Netcdf::Variable source;
  std::string name;
  std::map<std::string, std::string> attributes;  ///< If any, they replace those of the source.
  int code = 0;  ///< The parameter number, by which CDO knows winds.
};

struct NetcdfShape {
  Grid grid;
  int truncation;
  double radius;
};

/// Writes a file in the layout of the input, with all its variables and attributes but the
/// transformed fields and their coordinates. It leaves room for the results' values.
void lay_out_netcdf(const std::filesystem::path& draft, const Conversion& conversion,
                    const Netcdf& input, const NetcdfFields& found, const NetcdfShape& shape,
                    const std::vector<NetcdfResult>& results);

}  // namespace keel::spectral
