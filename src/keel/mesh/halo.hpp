#pragma once

#include "keel/mesh/block_field.hpp"
#include "keel/mesh/halo_plan.hpp"

namespace keel::mesh {

/// The fluxes that finer neighbours supply for a block's faces.
struct LevelFluxes {
  View<const Link> links;
  View<double> buffer;
  int dimensions;

  /// At the face of `cell` on one side of its block. BlockInfo says which faces have them.
  KEEL_INLINE Cursor cursor(int block, int axis, int side, const Int3& cell) const {
    const Link link = links[2 * (Index{block} * dimensions + axis) + side];
    return {buffer, link.at(replaced(cell, axis, 0)), link.component_stride};
  }
};

/// Makes the cells around each block readable, for one field at a time.
class Halo {
 public:
  /// Keeps its memory from one mesh to the next.
  void assign(const Mesh& mesh, const HaloShape& shape, const HaloPlan& plan);
  void assign(const Mesh& mesh, const HaloShape& shape) { assign(mesh, shape, {mesh, shape}); }

  /// The early phase sends to other ranks and fills the halos that need nothing from them. The late
  /// phase waits for their messages and fills the rest.
  void fill(const BlockField& field, Phase phase);
  void fill(const BlockField& field) {
    fill(field, Phase::early);
    fill(field, Phase::late);
  }

  /// Call it once the fluxes of all level faces are queued, and before the late blocks use them.
  void exchange_fluxes();

  HaloView view(const BlockField& field);
  LevelFluxes level_fluxes() { return {flux_links_.view(), buffer_.view(), geometry_.dimensions}; }

  const HaloShape& shape() const { return shape_; }
  const JobBuffer<LevelFace>& level_faces() const { return level_faces_; }

  /// A block is early if its halo and its level fluxes need nothing from other ranks.
  const JobBuffer<BlockInfo>& blocks() const { return blocks_; }

 private:
  struct Route {
    JobBuffer<Transfer> transfers;
    std::vector<Exchange::Message> sends;
    std::vector<Exchange::Message> receives;
    Exchange exchange;

    void assign(const Shipment& shipment);
  };

  void transfer(const Jobs<Transfer>& jobs, const LinkedStorage& storage) const;
  void start(Route& route);

  Geometry geometry_;
  HaloShape shape_;
  Buffer<double> buffer_{"halos"};
  Buffer<Link> links_{"mesh tables"};
  Buffer<Link> coarse_links_{"mesh tables"};
  Buffer<Link> flux_links_{"mesh tables"};
  JobBuffer<Transfer> restrictions_;
  JobBuffer<Prolongation> prolongations_;
  JobBuffer<WallFill> wall_fills_;
  JobBuffer<LevelFace> level_faces_;
  JobBuffer<BlockInfo> blocks_;
  Route values_;
  Route fluxes_;
};

}  // namespace keel::mesh
