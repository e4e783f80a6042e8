#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "keel/mesh/geometry.hpp"
#include "keel/output/hdf5.hpp"

namespace keel::amr {

/// A dump or a checkpoint, keel's or Parthenon's. Blocks are numbered as the file has them.
class Dump {
 public:
  explicit Dump(const std::filesystem::path& path);

  const hdf5::Node& file() const { return file_; }
  const hdf5::Node& info() const { return info_; }

  /// Without its sides.
  const mesh::Geometry& geometry() const { return geometry_; }
  const std::vector<mesh::Location>& blocks() const { return blocks_; }

  /// Reads a box of some components of consecutive blocks, as [block][component][z][y][x].
  void read(const hdf5::Node& field, int first_block, int blocks, int first_component,
            int components, const mesh::Box& box, std::span<double> values) const;

 private:
  hdf5::Node file_;
  hdf5::Node info_;
  mesh::Geometry geometry_;
  int ghost_cells_ = 0;
  std::vector<mesh::Location> blocks_;
};

}  // namespace keel::amr
