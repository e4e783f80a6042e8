#pragma once

#include <functional>

#include "keel/output/netcdf.hpp"
#include "keel/output/shared_file.hpp"

namespace keel::spectral {

/// A netCDF file of which each rank writes its own records: all at once in the classic formats, and
/// in turns in netCDF-4, whose library does not tell where they lie. Every call is collective.
class NetcdfRecords {
 public:
  /// Takes a variable of floats or doubles, and the rest as Netcdf::write_record() does.
  using Put = std::function<void(const std::string& variable, const std::vector<Index>& outer,
                                 Index record, std::span<const double> values)>;

  /// `lay_out` runs on the root, and must leave the draft at its full size if it is classic.
  NetcdfRecords(const std::filesystem::path& path,
                const std::function<void(const std::filesystem::path& draft)>& lay_out);

  /// `work` must not communicate.
  void write(const std::function<void(const Put&)>& work);
  void commit() { file_.commit(); }

 private:
  void put_classic(const OpenFile& file, const Netcdf::Variable& variable,
                   const std::vector<Index>& outer, Index record,
                   std::span<const double> values) const;

  SharedFile file_;
  std::optional<Netcdf> classic_;
  Netcdf::Layout layout_;
};

}  // namespace keel::spectral
