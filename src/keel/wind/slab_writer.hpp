#pragma once

#include <optional>

#include "keel/output/files.hpp"
#include "keel/output/netcdf.hpp"

namespace keel::wind {

/// Lets each rank write its own run of a variable, straight into a classic netCDF file that the
/// root has laid out. Variables with records get the next one, which counts only once a
/// RecordWriter has finished it. The library must not have the file open for writing meanwhile. All
/// of it is collective.
class SlabWriter {
 public:
  explicit SlabWriter(const std::filesystem::path& path);

  /// Writes the values from `first` on. The variable must be of that type.
  void write(const std::string& variable, Index first, std::vector<double> values);
  void write(const std::string& variable, Index first, std::vector<int> values);

  /// Waits until all is on disk.
  void sync();

 private:
  template <class T>
  void write_as(int type, const std::string& name, Index first, std::vector<T>& values);

  std::optional<Netcdf> header_;
  Netcdf::Layout layout_;
  std::optional<OpenFile> file_;
};

}  // namespace keel::wind
