// What is to be done with each field of a netCDF file.
#pragma once

#include <vector>

#include "keel/spectral/tools/netcdf_output.hpp"

namespace keel::spectral {

/// One variable, or the two that make a vector, and what comes of them.
struct NetcdfJob {
  std::vector<Netcdf::Variable> inputs;
  std::vector<NetcdfResult> results;
};

/// In the order of the file's variables.
std::vector<NetcdfJob> plan_jobs(const Conversion& conversion, const Netcdf& file,
                                 const NetcdfFields& found);

}  // namespace keel::spectral
