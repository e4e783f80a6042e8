// All of a dump but the values of its fields.
#pragma once

#include <filesystem>
#include <string>

#include "keel/amr/solver.hpp"
#include "keel/output/hdf5.hpp"

namespace keel::amr {

/// The cells of a block that an output stores.
inline mesh::Box stored_box(const mesh::Geometry& geometry, const OutputSettings& output) {
  return geometry.interior().grown(output.ghost_cells, geometry.dimensions);
}

/// A dataset's extent, or a place in it: block, component if the field has that axis, z, y, x.
hdf5::Shape field_shape(const Field& field, Index blocks, Index components, const Int3& cells);

/// A dataset with a row for each block, of which a rank makes and writes only its own.
struct BlockTable {
  std::string name;
  hid_t type;
  hdf5::Shape shape;
  Index row_bytes;
  std::vector<std::byte> own_rows;
};

std::vector<BlockTable> block_tables(const OutputSettings& output, const Solver& solver);

/// The attributes, and the groups that the tables go in.
void write_layout(const hdf5::Node& file, const OutputSettings& output, const Solver& solver,
                  const std::string& deck_text, double wall_seconds);

/// Writes the XDMF file beside a dump. Collective.
void write_xdmf(const std::filesystem::path& dump, const OutputSettings& output,
                const Solver& solver);

}  // namespace keel::amr
