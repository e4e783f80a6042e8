#include "keel/amr/dump_layout.hpp"

#include <algorithm>
#include <bit>
#include <climits>

#include "keel/amr/dump_writer.hpp"

namespace keel::amr {
namespace {

int root_level(const mesh::Geometry& geometry) {
  const int widest = *std::max_element(geometry.root_blocks.begin(), geometry.root_blocks.end());
  return static_cast<int>(std::bit_width(static_cast<unsigned>(widest - 1)));
}

int saturated(Index count) { return static_cast<int>(std::min<Index>(count, INT_MAX)); }

void write_grid_info(const hdf5::Node& info, const mesh::Mesh& mesh) {
  const mesh::Geometry& geometry = mesh.geometry();
  std::vector<int> root_cells;
  std::vector<double> domain;
  std::vector<std::string> sides;
  for (int d = 0; d < 3; ++d) {
    root_cells.push_back(geometry.root_blocks[d] * geometry.block_size[d]);
    domain.insert(domain.end(), {geometry.lower[d], geometry.upper[d], 1.0});
    for (const mesh::Side side : geometry.sides[d]) {
      sides.emplace_back(side == mesh::Side::periodic  ? "periodic"
                         : side == mesh::Side::outflow ? "outflow"
                                                       : "reflecting");
    }
  }
  std::vector<int> per_rank(mesh.ranks());
  for (int rank = 0; rank < mesh.ranks(); ++rank)
    per_rank[rank] = mesh.first_leaf(rank + 1) - mesh.first_leaf(rank);
  info.set("NumDims", geometry.dimensions);
  info.set("NumMeshBlocks", mesh.tree().size());
  info.set("MaxLevel", static_cast<int>(mesh.tree().blocks_per_level().size()) - 1);
  info.set("RootLevel", root_level(geometry));
  info.set("BlocksPerPE", per_rank);
  info.set("RootGridSize", root_cells);
  info.set("RootGridDomain", domain);
  info.set("Coordinates", std::string("UniformCartesian"));
  info.set("BoundaryConditions", sides);
  info.set("SwarmBoundaryConditions", sides);
}

void write_field_info(const hdf5::Node& file, const hdf5::Node& info, const OutputSettings& output,
                      const Solver& solver) {
  std::vector<std::string> names;
  std::vector<std::string> component_names;
  std::vector<std::string> sparse_names;
  std::vector<std::uint64_t> counts;
  for (const int number : output.fields) {
    const Field& field = solver.settings().problem.fields[number];
    names.push_back(field.name);
    counts.push_back(field.components);
    for (int c = 0; c < field.components; ++c) component_names.push_back(field.component_name(c));
    if (field.is_sparse) sparse_names.push_back(field.name);
  }
  info.set("OutputDatasetNames", names);
  info.set("NumComponents", counts);
  info.set("ComponentNames", component_names);
  if (sparse_names.empty()) return;
  const hdf5::Shape shape{static_cast<hsize_t>(solver.mesh().tree().size()), sparse_names.size()};
  file.write_dataset("SparseInfo", shape, std::vector<std::uint8_t>(shape[0] * shape[1], 1))
      .set("SparseFields", sparse_names);
  file.write_dataset("SparseDeallocCount", shape, std::vector<int>(shape[0] * shape[1]));
}

/// `add_row(leaf, values)` appends the `row` of one block.
template <class T, class AddRow>
BlockTable table_of(const std::string& name, const mesh::Mesh& mesh, const hdf5::Shape& row,
                    const AddRow& add_row) {
  std::vector<T> values;
  for (int block = 0; block < mesh.blocks(); ++block) add_row(mesh.first_leaf() + block, values);
  hdf5::Shape shape{static_cast<hsize_t>(mesh.tree().size())};
  shape.insert(shape.end(), row.begin(), row.end());
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  return {name,
          hdf5::type_of<T>(),
          shape,
          static_cast<Index>(sizeof(T) * (row.empty() ? 1 : row[0])),
          {bytes.begin(), bytes.end()}};
}

BlockTable coordinates_of(const mesh::Mesh& mesh, const mesh::Box& box, int axis, bool faces) {
  const int count = box.size[axis] + (faces ? 1 : 0);
  return table_of<double>(
      std::string(faces ? "Locations/" : "VolumeLocations/") + "xyz" [axis], mesh,
      { static_cast<hsize_t>(count) },
      [&](int leaf, std::vector<double>& values) {
        const mesh::Location& block = mesh.tree().location(leaf);
        for (int i = box.lower[axis]; i < box.lower[axis] + count; ++i) {
          values.push_back(faces ? mesh.geometry().face(block, axis, i)
                                 : mesh.geometry().centre(block, axis, i));
        }
      });
}

}  // namespace

hdf5::Shape field_shape(const Field& field, Index blocks, Index components, const Int3& cells) {
  hdf5::Shape shape{static_cast<hsize_t>(blocks)};
  if (field.has_component_axis) shape.push_back(components);
  for (int d = 2; d >= 0; --d) shape.push_back(cells[d]);
  return shape;
}

std::vector<BlockTable> block_tables(const OutputSettings& output, const Solver& solver) {
  const mesh::Mesh& mesh = solver.mesh();
  const mesh::Tree& tree = mesh.tree();
  const mesh::Geometry& geometry = mesh.geometry();
  const int ghost_cells = solver.settings().mesh.ghost_cells;
  const auto add_place = [&](int leaf, auto& values) {
    values.insert(values.end(), tree.location(leaf).at.begin(), tree.location(leaf).at.end());
  };
  std::vector<BlockTable> tables{
      table_of<Index>("Levels", mesh, {},
                      [&](int leaf, auto& values) { values.push_back(tree.location(leaf).level); }),
      table_of<Index>("LogicalLocations", mesh, {3}, add_place),
      table_of<Index>("Blocks/loc.lx123", mesh, {3}, add_place),
      table_of<int>("Blocks/loc.level-gid-lid-cnghost-gflag", mesh, {5},
                    [&](int leaf, auto& values) {
                      values.insert(values.end(),
                                    {tree.location(leaf).level + root_level(geometry), leaf,
                                     leaf - mesh.first_leaf(), (ghost_cells + 1) / 2 + 1, 0});
                    }),
      table_of<double>("Blocks/xmin", mesh, {static_cast<hsize_t>(geometry.dimensions)},
                       [&](int leaf, auto& values) {
                         for (int d = 0; d < geometry.dimensions; ++d)
                           values.push_back(geometry.face(tree.location(leaf), d, -ghost_cells));
                       }),
      table_of<int>("Blocks/derefinement_count", mesh, {1}, [&](int leaf, auto& values) {
        values.push_back(solver.adapter().merge_counts()[leaf]);
      })};
  for (int axis = 0; axis < 3; ++axis) {
    for (const bool faces : {true, false})
      tables.push_back(coordinates_of(mesh, stored_box(geometry, output), axis, faces));
  }
  return tables;
}

void write_layout(const hdf5::Node& file, const OutputSettings& output, const Solver& solver,
                  const std::string& deck_text, double wall_seconds) {
  const Settings& settings = solver.settings();
  const Clock& clock = solver.clock();
  const mesh::Box box = stored_box(settings.mesh.geometry, output);
  const hdf5::Node info = file.create_group("Info");
  info.set("OutputFormatVersion", 4);
  info.set("NCycle", saturated(clock.cycle));
  info.set("Time", clock.time);
  info.set("dt", clock.dt);
  info.set("WallTime", wall_seconds);
  info.set("MeshBlockSize", std::vector(box.size.begin(), box.size.end()));
  info.set("IncludesGhost", output.ghost_cells > 0 ? 1 : 0);
  info.set("NGhost", settings.mesh.ghost_cells);
  info.set("NBNew", saturated(solver.adapter().blocks_created()));
  info.set("NBDel", saturated(solver.adapter().blocks_destroyed()));
  info.set("Refine", settings.mesh.is_adaptive ? 1 : 0);
  info.set("Multilevel", settings.mesh.is_adaptive || settings.mesh.has_levels() ? 1 : 0);
  write_grid_info(info, solver.mesh());
  write_field_info(file, info, output, solver);
  for (const char* group : {"Locations", "VolumeLocations", "Blocks"}) file.create_group(group);
  file.create_group("Input").set("File", deck_text);
  const hdf5::Node parameters = file.create_group("Params");
  for (const auto& [name, value] : settings.problem.parameters) parameters.set(name, value);
  if (!output.schedule.is_checkpoint) return;

  const hdf5::Node own = file.create_group("Keel");
  own.set("FormatVersion", checkpoint_version);
  own.set("Cycle", clock.cycle);
  own.set("FastestRate", clock.fastest);
  own.set("OwesRegrid", solver.owes_regrid() ? 1 : 0);
  // A step that was cut short to land on tlim should not hold back a run that is extended.
  own.set("PreviousDt", clock.time >= settings.time.rules.end_time ? infinity : clock.previous_dt);
}

}  // namespace keel::amr
