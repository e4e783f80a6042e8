#pragma once

#include <map>
#include <optional>

#include "keel/output/files.hpp"
#include "keel/output/netcdf.hpp"
#include "keel/wind/mesh_slab.hpp"

namespace keel::wind {

/// What an Exodus II file holds beside its mesh.
struct ExodusContents {
  std::vector<std::string> nodal;
  std::vector<std::string> elemental;
  std::map<std::string, Index>
      arrays;  ///< More values in each record, which other programs pass by.
  std::map<std::string, std::string> attributes;
};

/// Adds one record to a netCDF file, on one rank. The count of records in its header is written
/// last, so a run that dies meanwhile leaves the earlier records sound.
class RecordWriter {
 public:
  explicit RecordWriter(const std::filesystem::path& path, const std::string& record_dimension);

  void write(const std::string& variable, std::span<const double> values);

  /// Can wait until the record is on disk.
  void finish(bool waits);

 private:
  Netcdf file_;
  Index record_;
};

/// Writes the mesh, with these coordinates and no record, whole or not at all. Collective.
void create_exodus(const std::filesystem::path& path, const MeshSlab& slab,
                   const std::vector<Vec3>& coordinates, const ExodusContents& contents);

}  // namespace keel::wind
