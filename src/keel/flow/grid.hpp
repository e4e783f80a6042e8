// The mesh of a run with all that lives on it: the state, the body and the sides.
#pragma once

#include <memory>

#include "keel/flow/sides.hpp"
#include "keel/flow/walls.hpp"
#include "keel/mesh/adjacency.hpp"
#include "keel/mesh/regrid.hpp"

namespace keel::flow {

/// One cell's components in a field without its halo.
struct Cells {
  View<const mesh::Slot> slots;
  mesh::FlatShape shape;

  KEEL_INLINE mesh::Cursor operator()(int block, const Int3& cell) const {
    return {slots[block], shape.cell(0, cell), shape.cells_per_block()};
  }
};

struct GridView {
  mesh::AdjacencyView adjacency;
  mesh::FlatShape shape;
  Fields fields;
  WallsView walls;
  Real3 origin;
  Real3 spacing;  ///< Of level 0. In 2D, z has a depth of 1.

  KEEL_INLINE int dimensions() const { return fields.dimensions; }
  KEEL_INLINE int level(int block) const { return adjacency.locations[block].level; }

  /// The widths of a block's cells.
  KEEL_INLINE Real3 widths(int block) const {
    const double factor = 1 / static_cast<double>(1 << level(block));
    return {spacing[0] * factor, spacing[1] * factor, dimensions() > 2 ? spacing[2] * factor : 1};
  }

  KEEL_INLINE double cell_volume(int block) const {
    const Real3 width = widths(block);
    return width[0] * width[1] * width[2];
  }

  /// Of a point that lies `offset` cells from a cell's centre.
  KEEL_INLINE Real3 position(int block, const Int3& cell, const Real3& offset = {}) const {
    const Real3 width = widths(block);
    Real3 point{};
    for (int d = 0; d < dimensions(); ++d) {
      const int index = adjacency.locations[block].at[d] * shape.cells()[d] + cell[d];
      point[d] = origin[d] + (index + 0.5 + offset[d]) * width[d];
    }
    return point;
  }

  KEEL_INLINE bool is_at_end(const Int3& cell, int axis, int side) const {
    return mesh::along(cell, axis) == side * (mesh::along(shape.cells(), axis) - 1);
  }

  /// How the leaf beyond one of a cell's faces compares with its own.
  KEEL_INLINE mesh::Relation beyond(int block, const Int3& cell, int axis, int side) const {
    return is_at_end(cell, axis, side) ? adjacency.across(block, axis, side).relation
                                       : mesh::Relation::same;
  }

  KEEL_INLINE bool is_on_side(int block, const Int3& cell, int axis, int side) const {
    return beyond(block, cell, axis, side) == mesh::Relation::outside;
  }
};

/// A field with its own halo.
class Sheet {
 public:
  mesh::BlockField field;
  mesh::Halo halo;

  void fill_halo() { halo.fill(field); }
  mesh::HaloView around() { return halo.view(field); }
};

class Grid {
 public:
  /// It has no mesh until assign().
  Grid(const Settings& settings, const Int3& block_size);

  /// Takes a mesh. The state is then undefined. Collective.
  void assign(const mesh::Mesh& mesh);

  /// Takes a mesh that differs by at most one level, and carries the state, but not its halo, to
  /// it. Collective.
  void regrid(const mesh::Mesh& after);

  /// The next state becomes the present one, and gets its halo.
  void advance();

  const Settings& settings() const { return settings_; }
  const Fields& fields() const { return fields_; }
  const mesh::Geometry& geometry() const { return geometry_; }
  const mesh::Mesh& mesh() const { return *mesh_; }
  int blocks() const { return mesh_->blocks(); }
  Index own_cells() const { return blocks() * geometry_.cells_per_block(); }
  int finest_level() const { return mesh_->tree().finest_level(); }
  const mesh::FlatShape& shape() const { return shape_; }
  mesh::Adjacency& adjacency() { return adjacency_; }
  Walls& walls() { return walls_; }
  Sides& sides() { return sides_; }
  GridView view() const;

  /// Whether all cells are alike: one level, and no body.
  bool is_plain() const { return !adjacency_.has_levels() && !walls_.exist(); }
  Real3 finest_widths() const;

  Sheet& state() { return *state_; }
  Sheet& next() { return *next_; }
  Sheet& work() { return work_; }
  Cells cells(const Sheet& sheet) const { return {sheet.field.view(), shape_}; }

  /// The momentum per time that the last viscous solve gave to the wall in each cut cell.
  View<Real3> friction() { return friction_.view(); }

  /// For each side of each block that borders a coarser one, where its averaged fluxes go.
  View<const mesh::Link> flux_targets() const { return flux_targets_.view(); }

  static mesh::HaloShape state_halo(const Fields& fields);
  static mesh::HaloShape work_halo(const Fields& fields);

 private:
  void lay_out(const mesh::Mesh& mesh);

  const Settings& settings_;
  Fields fields_;
  mesh::Geometry geometry_;
  std::optional<mesh::Mesh> mesh_;

  mesh::Adjacency adjacency_;
  mesh::FlatShape shape_;
  Walls walls_;
  Sides sides_;
  mesh::BlockPool state_pool_;
  mesh::BlockPool work_pool_;
  std::unique_ptr<Sheet> state_ = std::make_unique<Sheet>();
  std::unique_ptr<Sheet> next_ = std::make_unique<Sheet>();
  Sheet work_;
  Buffer<mesh::Link> flux_targets_{"mesh tables"};
  Buffer<Real3> friction_{"body"};
  mesh::Regridder regridder_;
};

}  // namespace keel::flow
