#include "keel/flow/needs.hpp"

#include <fmt/core.h>

#include "keel/flow/grid.hpp"
#include "keel/mesh/block_stream.hpp"
#include "keel/mesh/elliptic/leaning.hpp"

namespace keel::flow {
namespace {

bool keeps_uniform_density(const Settings& settings) {
  using enum Problem;
  const InitialSettings& initial = settings.initial;
  for (const Problem problem : {heavy_drop, density_jump, hot_spot, rayleigh_taylor}) {
    if (initial.problem == problem) return false;
  }
  for (const auto& pair : settings.boundaries) {
    for (const Boundary& side : pair) {
      if (side.kind == BoundaryKind::inflow &&
          (side.density.formula ||
           side.density.constant != (initial.problem == rest ? 1 : initial.density)))
        return false;
    }
  }
  return !settings.physics.has_temperature &&
         !initial.formulas[static_cast<int>(Quantity::density)];
}

/// The flat arrays of the projections, the diffusion and their multigrid.
Index solver_bytes_per_block(const Settings& settings, const mesh::Geometry& geometry) {
  const int dimensions = geometry.dimensions;
  const Physics& physics = settings.physics;
  double cells = 1;
  double nodes = 1;
  double inner_nodes = 1;
  for (int d = 0; d < dimensions; ++d) {
    cells *= geometry.block_size[d];
    nodes *= geometry.block_size[d] + 1;
    inner_nodes *= geometry.block_size[d] - 1;
  }
  const bool has_levels = settings.refinement.max_level > 0;
  const double coarser = 1.0 / (geometry.children() - 1);  // The coarser grids, against the finest.
  const double krylov = 32;
  const double pressure = 8 + 20 + (has_levels ? 8 : 0);  // Its values, weights and work space.
  const double sharing = nodes + (nodes - inner_nodes) * 4 * geometry.children();
  double bytes =
      nodes * (krylov + pressure + 8 * dimensions) + sharing + cells * (8 + 12 * coarser);

  bytes += static_cast<double>(mesh::leaning_biases(geometry).size()) * (4 * nodes + 2 * cells);

  // Where all faces are alike, their couplings are constants.
  const double couplings = nodes * dimensions * (8 + 4 * (1 + 2 * coarser));
  const bool faces_differ =
      has_levels || settings.body.exists() || !keeps_uniform_density(settings);
  const bool diffuses = physics.viscosity > 0 || physics.conductivity > 0 ||
                        std::any_of(physics.tracers.begin(), physics.tracers.end(),
                                    [](const Tracer& tracer) { return tracer.diffusivity > 0; });
  if (faces_differ) bytes += couplings;
  if ((faces_differ && diffuses) || physics.les_model != LesModel::none)
    bytes += couplings + cells * (12 + 4 * coarser);
  return static_cast<Index>(bytes);
}

}  // namespace

std::vector<Index> cells_per_level(const mesh::Tree& tree) {
  std::vector<Index> counts = tree.blocks_per_level();
  for (std::size_t level = counts.size() - 1; level > 0; --level)
    counts[level - 1] += counts[level] / tree.geometry().children();
  for (Index& count : counts) count *= tree.geometry().cells_per_block();
  return counts;
}

Error too_few_blocks(int blocks, int ranks) {
  return {Status::cannot_run, fmt::format("the mesh has {} blocks for {} ranks", blocks, ranks),
          "Use fewer ranks, a smaller keel.block_size, or an amr.n_cell with more small factors."};
}

Error no_fluid(const BodySettings& body) {
  return {
      Status::bad_input, "the body leaves no fluid in the domain",
      body.formula ? "eb2.parser_function must be negative in the fluid; 0 counts as solid."
      : !body.stl_file.empty()
          ? "Check its units (eb2.stl_scale), its place, and eb2.stl_reverse_normal."
          : "Check its size and place, and which side of it is fluid (eb2.*_has_fluid_inside)."};
}

Index field_bytes(const Settings& settings, const mesh::Mesh& mesh) {
  const Fields fields(settings);
  const Index cells = mesh.geometry().cells_per_block();
  return mesh::BlockPool::bytes_for(fields.count * cells, 2 * Index{mesh.blocks()}) +
         mesh::BlockPool::bytes_for(fields.work_count * cells, mesh.blocks()) +
         checked_product({mesh.blocks(), solver_bytes_per_block(settings, mesh.geometry())});
}

Index run_bytes(const Settings& settings, const mesh::Tree& tree, int ranks) {
  constexpr int most_sampled = 16;
  const Fields fields(settings);
  const mesh::Mesh whole(tree, 0, 1);
  ranks = std::min(ranks, tree.size());
  Index most = 0;
  // The last rank has the most blocks, and others may have more neighbours.
  for (int rank = ranks - 1; rank >= 0; rank -= ceil_div(ranks, most_sampled)) {
    const mesh::Mesh mesh = whole.seen_by(rank, ranks);
    const Index halos = 2 * mesh::HaloPlan(mesh, Grid::state_halo(fields)).device_bytes() +
                        mesh::HaloPlan(mesh, Grid::work_halo(fields)).device_bytes();
    most = std::max(most, field_bytes(settings, mesh) + halos +
                              mesh::BlockStream::device_bytes(mesh, fields.count, 0) +
                              std::ssize(mesh::foreign_neighbours(mesh)) *
                                  solver_bytes_per_block(settings, tree.geometry()));
  }
  constexpr Index sums_and_coarsest_grids = 1 << 20;
  return most + sums_and_coarsest_grids;
}

}  // namespace keel::flow
