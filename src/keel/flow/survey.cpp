#include "keel/flow/survey.hpp"

#include <fmt/format.h>

#include "keel/mesh/tiling.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {

std::string Survey::describe_unsound(const Extremes& extremes) {
  const mesh::Geometry& geometry = grid_.geometry();
  const Index number = static_cast<Index>(extremes.unsound) - 1;
  const int leaf = static_cast<int>(number / geometry.cells_per_block());
  const Index within = number % geometry.cells_per_block();
  std::vector<double> values;
  for (int c = 0; c < grid_.fields().advected && grid_.mesh().owns(leaf); ++c) {
    const mesh::Slot slot = grid_.state().field.slots()[leaf - grid_.mesh().first_leaf()];
    values.push_back(download(slot.sub(c * geometry.cells_per_block() + within, 1))[0]);
  }
  values = ranks::gather(values);
  const mesh::Location& location = grid_.mesh().tree().location(leaf);
  const Int3 cell = mesh::Extent(geometry.block_size).cell(static_cast<int>(within));
  std::vector<double> position(geometry.dimensions);
  for (int d = 0; d < geometry.dimensions; ++d) position[d] = geometry.centre(location, d, cell[d]);
  std::string text = fmt::format("the cell at ({:.6g}) on level {} has", fmt::join(position, ", "),
                                 location.level);
  for (int c = 0; c < grid_.fields().advected; ++c) {
    text += fmt::format("{} {} = {:.6g}", c > 0 ? "," : "", name_of(grid_.fields().quantities()[c]),
                        values[c]);
  }
  return text;
}

}  // namespace keel::flow
