// What each file format provides to files.cpp.
#pragma once

#include <span>
#include <vector>

#include "keel/output/netcdf.hpp"
#include "keel/spectral/grid.hpp"
#include "keel/spectral/tools/files.hpp"

namespace keel::spectral {

constexpr const char* regrid_remedy =
    "Bring it to a global Gaussian grid first, as with cdo remapcon,F128.";

/// One level of a grid field, with NaN where values are missing.
struct Map {
  Grid grid;
  std::vector<double> values;
  std::string title;
};

/// These return the number of fields that they transformed.
Index convert_netcdf(const Conversion& conversion, Summary& summary);
Index convert_grib(const Conversion& conversion, Summary& summary);

/// `name` is empty for the first field.
Map read_netcdf_map(const std::filesystem::path& path, const std::string& name, Index level);
Map read_grib_map(const std::filesystem::path& path, const std::string& name, Index level);

/// Refuses a field that has a value which is not finite.
void check_no_gaps(const std::filesystem::path& path, const std::string& field,
                   std::span<const double> values);
[[noreturn]] void refuse_no_fields(const std::filesystem::path& path, bool spectral);

/// Refuses a request for a picture unless `names` has `name`, with more than `level` levels.
void check_map_request(const std::filesystem::path& path, const std::vector<std::string>& names,
                       const std::string& name, Index level, Index levels);

/// Like Grid::named, but also knows the classic reduced grids that ecCodes has tables for.
Grid grid_named(const std::string& name);

/// The grid of a file's `pl`, which must add up to the number of values in a field.
Grid grid_of_file(const std::filesystem::path& path, std::vector<int> pl,
                  std::optional<Index> points);

/// The order in which a file holds the points of a grid.
struct PointOrder {
  bool south_first = false;
  bool westward = false;
  Index column_of_zero = 0;

  /// Finds longitude 0 on rings of `length` points that start at `degrees`, if it is one of them.
  bool start_rings_at(double degrees, Index length);

  /// Puts rings from north to south, each eastwards from longitude 0.
  void restore(const Grid& grid, std::span<double> values) const;
};

}  // namespace keel::spectral
