#include "keel/amr/unsound_cell.hpp"

#include <fmt/format.h>

#include <cmath>

#include "keel/runtime/ranks.hpp"

namespace keel::amr {
namespace {

/// The first component that is not finite; or, if all are, the whole primitive state.
std::string describe_values(const Problem& problem, std::vector<double> cell) {
  for (const Field& field : problem.fields) {
    for (int c = 0; field.is_evolved() && c < field.components; ++c) {
      const double value = cell[field.first_evolved + c];
      if (!std::isfinite(value)) {
        return fmt::format("{} is {}", field.component_name(c),
                           std::isnan(value) ? "NaN" : "infinite");
      }
    }
  }
  problem.kernels->to_primitive(cell);
  std::vector<std::string> values;
  for (const Field& field : problem.fields) {
    for (int c = 0; field.is_primitive && c < field.components - problem.scalars; ++c) {
      values.push_back(fmt::format("{} = {:.6g}", field.labels[c], cell[c]));
    }
  }
  if (values.empty()) return "the state is about to overflow";
  return fmt::format("the state ({}) is not {}", fmt::join(values, ", "),
                     problem.admissible_states);
}

}  // namespace

void throw_unsound_cell(const Problem& problem, const mesh::Mesh& mesh,
                        const mesh::BlockField& field, Index number, const Clock& clock,
                        bool after_step) {
  const mesh::Geometry& geometry = mesh.geometry();
  const Index cells = geometry.cells_per_block();
  const int leaf = static_cast<int>(number / cells);
  ranks::together([&] {
    if (!mesh.owns(leaf)) return;
    const mesh::Slot& slot = field.slots()[leaf - mesh.first_leaf()];
    std::vector<double> values(problem.components.count);
    for (Index c = 0; c < std::ssize(values); ++c)
      values[c] = download(slot.sub(c * cells + number % cells, 1))[0];
    const mesh::Location& block = mesh.tree().location(leaf);
    const Int3 cell = mesh::Extent(geometry.block_size).cell(static_cast<int>(number % cells));
    std::vector<std::string> position(geometry.dimensions);
    for (int d = 0; d < geometry.dimensions; ++d) {
      position[d] = fmt::format("{} = {:.6g}", "xyz"[d], geometry.centre(block, d, cell[d]));
    }
    throw Error(Status::solution_failed,
                fmt::format("{} at {} (level {}, block {}, rank {}) {} step {}, time {:.6g}",
                            describe_values(problem, values), fmt::join(position, ", "),
                            block.level, leaf, mesh.rank(), after_step ? "in" : "after",
                            clock.cycle + (after_step ? 1 : 0), clock.time),
                !after_step && clock.cycle == 0
                    ? "Check the initial conditions."
                    : problem.remedy + " Earlier checkpoints are intact.");
  });
}

}  // namespace keel::amr
