#pragma once

#include <map>
#include <string>
#include <vector>

#include "keel/output/files.hpp"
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

/// A file in the layout of the input, with all its variables and attributes but the transformed
/// fields and their coordinates.
class NetcdfOutput {
 public:
  struct Shape {
    Grid grid;
    int truncation;
    double radius;
  };

  NetcdfOutput(const Conversion& conversion, const Netcdf& input, const NetcdfFields& found,
               const Shape& shape, const std::vector<NetcdfResult>& results);

  void write(std::size_t result, Index record, std::span<const double> values);
  void commit();

 private:
  void copy_the_rest();
  int copy_dimension(int id);
  int shared_dimension(const std::string& name, Index length);
  std::string add_coordinate(const std::string& name, int type, int dimension,
                             std::vector<double> values, const char* units);
  std::vector<int> add_horizontal();
  void add_result(const NetcdfResult& result, const std::vector<int>& horizontal);

  const Conversion& conversion_;
  const Netcdf& input_;
  const NetcdfFields& found_;
  Shape shape_;
  PendingFile pending_;
  Netcdf file_;
  std::map<std::string, std::string> grid_attributes_;
  std::vector<std::pair<Netcdf::Variable, std::vector<double>>> coordinates_;
  std::vector<std::pair<Netcdf::Variable, std::vector<Index>>> results_;
};

}  // namespace keel::spectral
