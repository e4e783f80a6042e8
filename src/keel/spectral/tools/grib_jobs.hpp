// What is to be done with each message of a GRIB file.
#pragma once

#include <vector>

#include "keel/spectral/tools/grib.hpp"

namespace keel::spectral {

struct GribShape {
  int truncation;
  Grid grid;
};

/// One message, or the two that make a wind.
struct GribJob {
  static constexpr int copy = -1;

  std::vector<GribReader::Position> messages;
  int shape;  ///< Its place among the shapes, or `copy`.
};

struct GribJobs {
  /// The ranks share out the reading of all headers, so that a fault in any is found before work
  /// starts. Collective.
  GribJobs(const Conversion& conversion, GribReader& reader);

  std::vector<GribJob> jobs;
  std::vector<GribShape> shapes;
};

}  // namespace keel::spectral
