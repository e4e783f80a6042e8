// Finds the fields of a netCDF file, in either of two layouts.
//
// Flat: (..., nspec2) or (..., point), with the ring lengths in the variable pl.
// CDO's: (..., nsp, nc2), (..., lat, lon), or (..., rgrid) with the variable reduced_points.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "keel/output/netcdf.hpp"
#include "keel/spectral/tools/formats.hpp"

namespace keel::spectral {

/// A file's spectral fields, or its grid fields. All must have the same truncation or grid.
class NetcdfFields {
 public:
  NetcdfFields(const Netcdf& file, bool spectral);

  /// Gives grid points from north to south and from longitude 0, with NaN for missing values.
  void read(const Netcdf::Variable& field, Index record, std::span<double> values) const;

  Index record_count(const Netcdf::Variable& field) const {
    return file_.record_count(field, inner());
  }

  /// Of the dimensions that count a field's records.
  std::vector<Index> outer_lengths(const Netcdf::Variable& field) const {
    return file_.outer_lengths(field, inner());
  }

  /// The number of dimensions of one record.
  int inner() const { return static_cast<int>(dimensions_.size()); }

  /// Whether a variable depends on the fields' truncation or grid, as coordinates do.
  bool is_horizontal(const Netcdf::Variable& variable) const;

  std::vector<Netcdf::Variable> fields;
  bool flat = false;
  std::optional<int> truncation;  ///< Grid files may give one too, and spectral files a grid.
  std::optional<Grid> grid;

 private:
  std::vector<int> inner_dimensions(const Netcdf::Variable& variable, bool spectral) const;
  bool is_axis(int dimension, const char* name, const char* units) const;
  void check_not_transposed(const Netcdf::Variable& variable, bool spectral) const;
  void find_truncation(bool spectral);
  void find_reduced_grid(const std::string& variable, std::optional<Index> points);
  void find_regular_grid();
  void recall_earlier_transform(bool spectral);
  void check_latitudes(const std::string& variable);

  const Netcdf& file_;
  bool is_spectral_;
  std::vector<int> dimensions_;
  std::set<int> horizontal_;
  PointOrder order_;
};

}  // namespace keel::spectral
