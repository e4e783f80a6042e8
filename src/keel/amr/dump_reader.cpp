#include "keel/amr/dump_reader.hpp"

#include <cmath>

namespace keel::amr {

Dump::Dump(const std::filesystem::path& path)
    : file_(hdf5::Node::open_file(path)), info_(file_.open("Info")) {
  const auto demand = [&](bool holds, const std::string& name) {
    if (!holds) file_.fail(name + " is out of range");
  };
  geometry_.dimensions = info_.number<int>("NumDims");
  demand(geometry_.dimensions >= 1 && geometry_.dimensions <= 3, "NumDims");
  if (info_.number<int>("IncludesGhost") != 0) ghost_cells_ = info_.number<int>("NGhost");
  demand(ghost_cells_ >= 0 && ghost_cells_ < 1024, "NGhost");
  const auto stored = info_.numbers<Index>("MeshBlockSize", 3);
  const auto root = info_.numbers<int>("RootGridSize", 3);
  const auto domain = info_.numbers<double>("RootGridDomain", 9);
  double cells = 1;
  for (int d = 0; d < 3; ++d) {
    const Index size = stored[d] - (d < geometry_.dimensions ? 2 * ghost_cells_ : 0);
    cells *= static_cast<double>(size);
    demand(size >= 1 && size <= root[d] && cells <= mesh::most_cells_in_block, "MeshBlockSize");
    geometry_.block_size[d] = static_cast<int>(size);
    geometry_.root_blocks[d] = root[d] / geometry_.block_size[d];
    geometry_.lower[d] = domain[3 * d];
    geometry_.upper[d] = domain[3 * d + 1];
    demand(domain[3 * d] < domain[3 * d + 1] && std::isfinite(domain[3 * d + 1] - domain[3 * d]),
           "RootGridDomain");
  }

  const int count = info_.number<int>("NumMeshBlocks");
  demand(count >= 1 && count <= mesh::most_blocks, "NumMeshBlocks");
  const auto levels = file_.read_dataset<int>("Levels", count);
  const auto places = file_.read_dataset<int>("LogicalLocations", Index{3} * count);
  for (std::size_t block = 0; block < levels.size(); ++block) {
    demand(levels[block] >= 0 && levels[block] <= mesh::deepest_level, "Levels");
    blocks_.push_back(
        {levels[block], {places[3 * block], places[3 * block + 1], places[3 * block + 2]}});
  }
}

void Dump::read(const hdf5::Node& field, int first_block, int blocks, int first_component,
                int components, const mesh::Box& box, std::span<double> values) const {
  hdf5::Shape corner{static_cast<hsize_t>(first_block)};
  hdf5::Shape extent{static_cast<hsize_t>(blocks)};
  if (field.shape().size() > 4) {
    corner.push_back(first_component);
    extent.push_back(components);
  }
  for (int d = 2; d >= 0; --d) {
    corner.push_back(box.lower[d] + (d < geometry_.dimensions ? ghost_cells_ : 0));
    extent.push_back(box.size[d]);
  }
  field.read(corner, extent, values);
}

}  // namespace keel::amr
