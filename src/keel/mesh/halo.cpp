#include "keel/mesh/halo.hpp"

namespace keel::mesh {

void Halo::Route::assign(const Shipment& shipment) {
  transfers.assign(shipment.transfers);
  sends = shipment.sends;
  receives = shipment.receives;
}

void Halo::assign(const Mesh& mesh, const HaloShape& shape, const HaloPlan& plan) {
  geometry_ = mesh.geometry();
  shape_ = shape;
  buffer_.reset(plan.buffer_size);
  links_.assign(plan.links);
  coarse_links_.assign(plan.coarse_links);
  flux_links_.assign(plan.flux_links);
  restrictions_.assign(plan.restrictions);
  prolongations_.assign(plan.prolongations);
  wall_fills_.assign(plan.wall_fills);
  level_faces_.assign(plan.level_faces);
  blocks_.assign(plan.blocks);
  values_.assign(plan.values);
  fluxes_.assign(plan.fluxes);
}

HaloView Halo::view(const BlockField& field) {
  return {
      {field.view(), buffer_.view()}, links_.view(), geometry_.block_size, geometry_.dimensions};
}

void Halo::transfer(const Jobs<Transfer>& jobs, const LinkedStorage& storage) const {
  run_jobs(jobs, storage, storage, geometry_.dimensions, shape_.components.count);
}

void Halo::start(Route& route) {
  route.exchange.start(buffer_.view(), route.sends, buffer_.view(), route.receives);
}

void Halo::fill(const BlockField& field, Phase phase) {
  const HaloView values = view(field);
  if (phase == Phase::late) values_.exchange.finish();
  transfer(values_.transfers[phase], values.storage);
  if (phase == Phase::early) start(values_);
  transfer(restrictions_[phase], values.storage);

  const CoarseZones coarse{coarse_links_.view(), halved(geometry_.block_size)};
  run_jobs(prolongations_[phase], values, coarse, values.storage, shape_.components);
  run_jobs(wall_fills_[phase], values, shape_.components);
}

void Halo::exchange_fluxes() {
  start(fluxes_);
  fluxes_.exchange.finish();
  transfer(fluxes_.transfers[Phase::late], {.buffer = buffer_.view()});
}

}  // namespace keel::mesh
