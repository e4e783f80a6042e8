#include "keel/flow/grid.hpp"

#include "keel/flow/layout.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {

Grid::Grid(const Settings& settings, const Int3& block_size)
    : settings_(settings),
      fields_(settings),
      geometry_(geometry_of(settings.domain, block_size)),
      walls_(settings, block_size),
      sides_(settings, fields_),
      state_pool_("state", fields_.count * geometry_.cells_per_block()),
      work_pool_("work space", fields_.work_count * geometry_.cells_per_block()) {}

mesh::HaloShape Grid::state_halo(const Fields& fields) {
  return {.components = {fields.count}, .depth = halo_depth, .has_corners = true};
}

mesh::HaloShape Grid::work_halo(const Fields& fields) {
  return {.components = {fields.work_count}, .depth = 1, .has_corners = true, .has_fluxes = true};
}

void Grid::assign(const mesh::Mesh& mesh) {
  state_->field.release(state_pool_);
  lay_out(mesh);
  state_->field.allocate(state_pool_, blocks());
}

void Grid::regrid(const mesh::Mesh& after) {
  regridder_.plan(*mesh_, after, fields_.count);
  next_->field.release(state_pool_);
  ranks::together([&] { state_pool_.reserve(Index{blocks()} + after.blocks()); });
  regridder_.run(state_->field, state_->halo, state_pool_);
  lay_out(after);
}

void Grid::lay_out(const mesh::Mesh& mesh) {
  mesh_ = mesh;

  ranks::together([&] {
    adjacency_.assign(*mesh_);
    shape_ = adjacency_.shape(geometry_.block_size);
    walls_.assign(*mesh_);
    friction_.reset(walls_.cut_cells().size());
    zero(friction_.view());
    sides_.assign(*mesh_);

    state_pool_.reserve(2 * Index{blocks()});
    work_pool_.reserve(blocks());
    next_->field.allocate(state_pool_, blocks());
    work_.field.allocate(work_pool_, blocks());

    const mesh::HaloPlan plan(*mesh_, state_halo(fields_));
    state_->halo.assign(*mesh_, state_halo(fields_), plan);
    next_->halo.assign(*mesh_, state_halo(fields_), plan);
    const mesh::HaloPlan work_plan(*mesh_, work_halo(fields_));
    work_.halo.assign(*mesh_, work_halo(fields_), work_plan);

    std::vector<mesh::Link> targets(adjacency_.has_levels() ? 6 * Index{blocks()} : 0);
    for (const auto* faces : {&work_plan.level_faces.early, &work_plan.level_faces.late}) {
      for (const mesh::LevelFace& face : *faces) {
        targets[6 * Index{face.block} + 2 * face.axis + face.side] = face.to;
      }
    }
    flux_targets_.assign(targets);
  });
}

void Grid::advance() {
  std::swap(state_, next_);
  state_->fill_halo();
}

Real3 Grid::finest_widths() const {
  return {geometry_.cell_width(finest_level(), 0), geometry_.cell_width(finest_level(), 1),
          geometry_.cell_width(finest_level(), 2)};
}

GridView Grid::view() const {
  const Domain& domain = settings_.domain;
  return {adjacency_.view(), shape_,
          fields_,           walls_.view(),
          domain.lower,      {domain.spacing(0), domain.spacing(1), domain.spacing(2)}};
}

}  // namespace keel::flow
