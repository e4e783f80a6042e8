#pragma once

#include <optional>

#include "keel/output/netcdf.hpp"
#include "keel/wind/mesh.hpp"

namespace keel::wind {

/// One Exodus II file. Whatever is wrong with it becomes an Error with Status::bad_input.
class ExodusReader {
 public:
  explicit ExodusReader(const std::filesystem::path& path);

  /// False for a netCDF file of another kind.
  static bool is_exodus(const Netcdf& file);

  const Netcdf& file() const { return file_; }

  /// A portion of the nodes, of the elements and of each side set. It names nodes and elements by
  /// their numbers in the whole mesh.
  Mesh mesh(const Portion& portion = {}) const;

  /// The length of a dimension, or 0 if there is none of that name.
  Index count(const std::string& dimension) const;

  std::vector<double> times() const;
  const std::vector<std::string>& nodal_names() const { return nodal_names_; }

  /// The number of a nodal variable, whatever the case of its name.
  std::optional<int> find_nodal(const std::string& name) const;

  /// Reads a nodal variable at the nodes from `first` on.
  void read_nodal(int number, Index record, Index first, std::span<double> values) const;

  /// One record of a variable that has time as the first of its two dimensions.
  std::vector<double> read_record(const std::string& name, Index record) const;

  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  Netcdf::Variable variable(const std::string& name, const std::vector<Index>& lengths) const;
  template <class T>
  std::vector<T> read(const std::string& name, const std::vector<Index>& lengths,
                      const std::vector<Portion::Run>& runs) const;
  std::vector<Index> integers(const std::string& name, Index length, const Portion& portion) const;
  std::vector<int> numbers_below(Index limit, const std::string& name,
                                 const std::vector<Index>& lengths, const Portion::Run& rows) const;
  std::vector<std::string> names(const std::string& name, Index count) const;
  std::vector<Part> parts(const std::string& prefix, const std::string& dimension) const;
  void read_coordinates(Mesh& mesh, const Portion& portion) const;
  Block read_block(const Part& part, const Mesh& mesh, const Portion::Run& rows) const;
  SideSet read_side_set(const Part& part, const Mesh& mesh, const std::vector<Index>& block_ends,
                        const Portion& portion) const;

  Netcdf file_;
  std::vector<std::string> nodal_names_;
};

}  // namespace keel::wind
