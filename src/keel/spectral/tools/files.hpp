// Transforms and pictures of netCDF and GRIB files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "keel/output/picture.hpp"
#include "keel/output/summary.hpp"

namespace keel::spectral {

struct Conversion {
  bool inverse = true;  ///< From spectral to grid fields.
  std::filesystem::path input;
  std::filesystem::path output;
  std::string grid;               ///< For the inverse. Empty: the file's, else cubic octahedral.
  std::optional<int> truncation;  ///< For the direct. Absent: the file's, else the grid's usual.
  std::optional<double> radius;   ///< Absent: the file's, else that of the Earth.
  bool derivatives = false;
  bool single_precision = false;
  bool scalars = false;  ///< Whether the components of vectors, too, are taken for scalars.
};

/// Writes a file of the input's format and layout, whole or not at all. Collective.
void convert(const Conversion& conversion, Summary& summary);

/// Whether a file starts as netCDF or GRIB does.
bool is_field_file(const std::filesystem::path& path);

/// Draws a global map of a grid field. A slice z=K picks the field's Kth level or time, from 0.
void plot(const PlotRequest& request);

}  // namespace keel::spectral
