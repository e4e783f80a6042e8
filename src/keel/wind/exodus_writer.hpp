#pragma once

#include <map>
#include <optional>

#include "keel/output/files.hpp"
#include "keel/output/netcdf.hpp"
#include "keel/wind/mesh.hpp"

namespace keel::wind {

/// What an Exodus II file holds beside its mesh.
struct ExodusContents {
  std::vector<std::string> nodal;
  std::vector<std::string> elemental;
  std::map<std::string, Index>
      arrays;  ///< More values in each record, which other programs pass by.
  std::map<std::string, std::string> attributes;
};

/// Adds one record to a netCDF file. The count of records in its header is written last, so a run
/// that dies meanwhile leaves the earlier records sound.
class RecordWriter {
 public:
  explicit RecordWriter(const std::filesystem::path& path, const std::string& record_dimension);

  /// Writes the values from `first` on, of a variable that has records.
  void write(const std::string& variable, Index first, std::span<const double> values);

  /// Can wait until the record is on disk.
  void finish(bool waits);

 private:
  Netcdf file_;
  Index record_;
};

/// Writes the mesh and no record, whole or not at all.
void create_exodus(const std::filesystem::path& path, const Mesh& mesh,
                   const ExodusContents& contents);

}  // namespace keel::wind
