// The unsplit Godunov scheme on one tile, in a team's scratch memory: it extrapolates one component
// from the cells to the faces at the middle of the step. Only kernel sources include this.
#pragma once

#include "keel/flow/gradients.hpp"
#include "keel/flow/layout.hpp"
#include "keel/flow/reconstruction.hpp"
#include "keel/mesh/gather.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::flow {

/// What all tiles of a launch share.
struct GodunovSetup {
  GridView grid;
  SidesView sides;
  mesh::HaloView state;
  mesh::HaloView work;
  double dt;
  double gravity;
  double viscosity;
  double dead_band;    ///< IAMR's 1e-8, and less where all speeds are below 1.
  unsigned diffusing;  ///< A bit for each component that has a diffusion term in `work`.
  bool uses_parabolas;
  bool has_forces_in_transverse;

  mesh::Tiling tiling;
  mesh::Extent own;
  mesh::Extent near;                 ///< The tile with one more layer,
  mesh::Extent wide;                 ///< and with three.
  Array<mesh::Extent, 3> own_faces;  ///< Across each axis.
  Array<mesh::Extent, 3> near_faces;

  static constexpr Index zone_values = 2 * 27 * sizeof(mesh::Zone) / sizeof(double);

  /// The scratch memory holds the arrays, and then the zones.
  KEEL_INLINE int array_values() const {
    return round_up(wide.volume() + (1 + 3 * grid.dimensions()) * near.volume(), 2);
  }
};

/// Cells are counted from the tile's corner. A face has the place of the cell above it.
template <int D, class Team>
class GodunovTile {
 public:
  using Real = Pack<double>;

  /// A run of cells or faces, with its places in the two sizes of array.
  struct Place {
    Int3 cell;
    int count;
    int near;
    int wide;
  };

  KEEL_INLINE GodunovTile(const GodunovSetup& setup, const Team& team)
      : setup_(setup),
        team_(team),
        tile_(setup.tiling.tile(team.tile())),
        scratch_(team.template scratch<double>()) {
    const Real3 width = setup.grid.widths(block());
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      step_per_width_[d] = setup.dt / width[d];
      KEEL_UNROLL
      for (int side = 0; side < 2; ++side) {
        if (setup.grid.adjacency.across(block(), d, side).slot < 0)
          outer_sides_ |= 1 << (2 * d + side);
      }
    }
    constexpr int count = mesh::zone_count(D);
    team.for_each(2 * count, [&](int i) {
      const mesh::HaloView& field = i < count ? setup.state : setup.work;
      zones()[i] = field.storage.zone(field.links[Index{block()} * count + i % count]);
    });
    team.barrier();
  }

  KEEL_INLINE int block() const { return tile_.item; }
  KEEL_INLINE const mesh::Tiling::Tile& tile() const { return tile_; }
  KEEL_INLINE Int3 in_block(const Int3& cell) const { return mesh::shifted(tile_.lower, cell); }
  KEEL_INLINE double step_per_width(int axis) const { return step_per_width_[axis]; }
  KEEL_INLINE bool touches_sides() const { return outer_sides_ != 0; }
  KEEL_INLINE int near_stride(int axis) const { return stride(setup_.near, axis); }

  /// The side of the domain that a face lies on, or -1.
  KEEL_INLINE int side_at(const Int3& cell, int axis) const {
    const int at = mesh::along(in_block(cell), axis);
    const int side = at == 0 ? 0 : at == mesh::along(setup_.grid.shape.cells(), axis) ? 1 : -1;
    return side >= 0 && (outer_sides_ >> (2 * axis + side) & 1) != 0 ? side : -1;
  }

  KEEL_INLINE View<double> values() const { return scratch_; }
  /// What sources add in half a step.
  KEEL_INLINE View<double> forcing() const { return near_array(0); }
  /// Velocities, as the share of a cell that they cross in a step.
  KEEL_INLINE View<double> courant(int axis) const { return near_array(1 + axis); }
  /// What advection along an axis takes from a cell in a step.
  KEEL_INLINE View<double> loss(int axis) const { return near_array(1 + D + axis); }
  /// Free for the caller once find_losses() is done.
  KEEL_INLINE View<double> fluxes(int axis) const { return near_array(1 + 2 * D + axis); }

  KEEL_INLINE Place place(const Int3& cell, int count = 1) const {
    return {cell, count, offset(setup_.near, cell, 1), offset(setup_.wide, cell, halo_depth)};
  }

  /// Shares out `visit(place)` over a box, in runs of up to `length`.
  template <int length = lanes<double>, class Visit>
  KEEL_INLINE void each(const mesh::Extent& extent, const Int3& lower, const Visit& visit) const {
    if constexpr (lanes<double> == 1) {
      team_.for_each(extent.volume(),
                     [&](int i) { visit(place(mesh::shifted(lower, extent.cell(i)))); });
    } else {
      const Int3 size = extent.size();
      for (int k = 0; k < size[2]; ++k) {
        for (int j = 0; j < size[1]; ++j) {
          int i = 0;
          for (; i + length <= size[0]; i += length)
            visit(place(mesh::shifted(lower, {i, j, k}), length));
          if (i < size[0]) visit(place(mesh::shifted(lower, {i, j, k}), size[0] - i));
        }
      }
    }
  }

  /// The velocity is `D` components of the work space or of the state, from `first` on.
  KEEL_INLINE void load_velocity(bool is_in_work, int first, double progress) const {
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      fill(courant(d), is_in_work, setup_.near, 1, [&](const Place& at, const mesh::Cursor& from) {
        return step_per_width_[d] * load(from.values, from.at(first + d), at.count);
      });
    }
    if (!touches_sides()) return;
    team_.barrier();
    each<1>(setup_.near, corner(1), [&](const Place& at) {
      KEEL_UNROLL
      for (int d = 0; d < D; ++d) {
        reflect(at.cell, d, courant(d)[at.near], [&](int axis, int side) {
          return step_per_width_[d] *
                 setup_.sides.value(block(), axis, side, in_block(at.cell), d, progress);
        });
      }
    });
  }

  /// Loads a component and its sources, and waits for the team.
  KEEL_INLINE void load_component(int c, bool times_density) const {
    const int density = setup_.grid.fields.density;
    fill(values(), false, setup_.wide, halo_depth, [&](const Place& at, const mesh::Cursor& from) {
      return load(from.values, from.at(c), at.count);
    });
    if (times_density) {
      fill(values(), false, setup_.wide, halo_depth,
           [&](const Place& at, const mesh::Cursor& from) {
             return load(values(), at.wide, at.count) *
                    load(from.values, from.at(density), at.count);
           });
    }
    fill<1>(forcing(), false, setup_.near, 1, [&](const Place& at, const mesh::Cursor& from) {
      return 0.5 * setup_.dt * source(c, times_density, at, from);
    });
    team_.barrier();
    if (!touches_sides()) return;
    each<1>(setup_.wide, corner(halo_depth), [&](const Place& at) {
      reflect(at.cell, c, values()[at.wide],
              [&](int axis, int side) { return given(at.cell, axis, side, c, times_density, 0); });
    });
    team_.barrier();
  }

  KEEL_INLINE double given(const Int3& cell, int axis, int side, int c, bool times_density,
                           double progress) const {
    const auto value = [&](int component) {
      return setup_.sides.value(block(), axis, side, in_block(cell), component, progress);
    };
    if (!times_density) return value(c);
    const int density = setup_.grid.fields.density;
    return value(c) * (setup_.sides.conditions[axis][side].gives(density)
                           ? value(density)
                           : cursor(false, cell)[density]);
  }

  /// Fills loss() along all axes but `skipped`, and waits for the team.
  KEEL_INLINE void find_losses(int skipped) const {
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      if (d == skipped) continue;
      each(setup_.near_faces[d], mesh::replaced(corner(1), d, 0), [&](const Place& at) {
        const Real speed = face_courant(d, at, 0);
        const auto from_below = speed > 0;
        Real value = traced(d, at, from_below, abs(speed));
        if (setup_.has_forces_in_transverse)
          value += pick(forcing(), at, at.near, from_below, -near_stride(d), 0);
        store(fluxes(d), at.near, speed * value, at.count);
      });
    }
    team_.barrier();
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      if (d == skipped) continue;
      each(setup_.near_faces[d], mesh::replaced(corner(1), d, 0), [&](const Place& at) {
        // There is one face more than there are cells.
        const int cells_left = setup_.own.size()[d] - at.cell[d];
        if (cells_left == 0) return;
        const int count = d == 0 ? min(at.count, cells_left) : at.count;
        const Place cells{at.cell, count, at.near, at.wide};
        const Real lower = face_courant(d, cells, 0);
        const Real upper = face_courant(d, cells, near_stride(d));
        const auto value = [&](int by) {
          return load(values(), at.wide + by * stride(setup_.wide, d), count);
        };
        const Real net =
            load(fluxes(d), at.near + near_stride(d), count) - load(fluxes(d), at.near, count);
        // Upwinding by the faces needs no dead band, but their speeds are smoothed. This undoes
        // that.
        const Real unsmoothed = load(courant(d), at.near, count) - 0.5 * (lower + upper);
        store(loss(d), at.near,
              net - (upper - lower) * value(0) + 0.5 * unsmoothed * (value(1) - value(-1)), count);
      });
    }
    team_.barrier();
  }

  /// The value at a face, from the cell below or above it. `share` of that cell moves to the face.
  template <class Mask>
  KEEL_INLINE Real face_value(int axis, const Place& at, const Mask& from_below,
                              const Real& share) const {
    const auto upwind = [&](View<double> array, int by) {
      return pick(array, at, at.near + by, from_below, -near_stride(axis), 0);
    };
    Real value = traced(axis, at, from_below, share) + upwind(forcing(), 0);
    KEEL_UNROLL
    for (int turn = 1; turn < D; ++turn) {
      const int across = (axis + turn) % D;
      const Real own = upwind(loss(across), 0);
      value -= 0.5 * own;
      if constexpr (D > 2) {
        // What arrives through the corners. Without it, 3D is stable only up to a CFL number of
        // 1/2.
        const int third = 3 - axis - across;
        const Real speed = upwind(courant(third), 0);
        const int stride = near_stride(third);
        const Real behind =
            either(speed > 0, -stride, stride, [&](int by) { return upwind(loss(across), by); });
        value += (1.0 / 6) * abs(speed) * (own - behind);
      }
    }
    return value;
  }

  /// The same near the wall, where `cell` lies on `side` of the face: a Taylor series about the
  /// centroid, with a limited least-squares slope.
  KEEL_INLINE double value_near_wall(const WallCell& wall, const Int3& cell, int axis,
                                     int side) const {
    const Place at = place(cell);
    const double centre = values()[at.wide];
    const WallFit fit(wall, D, centre, [&](int d, int s) {
      return values()[at.wide + (2 * s - 1) * stride(setup_.wide, d)];
    });
    double share = 1;
    KEEL_NO_UNROLL
    for (int number = 0; number < 2 * D; ++number) {
      const WallCell::Face& face = wall.faces[number / 2][number % 2];
      if (face.aperture == 0) continue;
      share = min(share,
                  allowed_share(centre, vectors::dot(fit.slope, face.reach), fit.least, fit.most));
    }
    Real3 reach = wall.faces[axis][side].reach;
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) reach[d] -= 0.5 * courant(d)[at.near];
    return centre + share * vectors::dot(fit.slope, reach) + forcing()[at.near];
  }

 private:
  KEEL_INLINE static int stride(const mesh::Extent& extent, int axis) {
    return axis == 0 ? 1 : axis == 1 ? extent.size()[0] : extent.size()[0] * extent.size()[1];
  }

  KEEL_INLINE static int offset(const mesh::Extent& extent, const Int3& cell, int depth) {
    const Int3 size = extent.size();
    return cell[0] + depth +
           size[0] * (cell[1] + depth + (D > 2 ? size[1] * (cell[2] + depth) : 0));
  }

  KEEL_INLINE static Int3 corner(int depth) { return {-depth, -depth, D > 2 ? -depth : 0}; }

  KEEL_INLINE View<double> near_array(int number) const {
    return scratch_.sub(setup_.wide.volume() + number * setup_.near.volume(), setup_.near.volume());
  }

  /// The links to the block's neighbours, followed once: the state's, then the work space's.
  KEEL_INLINE View<mesh::Zone> zones() const {
    return scratch_.sub(setup_.array_values(), GodunovSetup::zone_values).template as<mesh::Zone>();
  }

  KEEL_INLINE const mesh::Zone& zone(bool is_in_work, const Int3& offset) const {
    return zones()[(is_in_work ? mesh::zone_count(D) : 0) + mesh::zone_at(D, offset)];
  }

  KEEL_INLINE mesh::Cursor cursor(bool is_in_work, const Int3& cell) const {
    const Int3 at = in_block(cell);
    return zone(is_in_work, mesh::offset_of(at, setup_.grid.shape.cells())).cursor(at);
  }

  /// Sets an array to `value_of(place, cursor)`. A GPU thread has `batch` loads in flight.
  template <int batch = 4, class ValueOf>
  KEEL_INLINE void fill(View<double> array, bool is_in_work, const mesh::Extent& extent, int depth,
                        const ValueOf& value_of) const {
    if constexpr (lanes<double> == 1) {
      for (int first = team_.rank(); first < extent.volume(); first += batch * team_.size()) {
        Array<Real, batch> held;
        KEEL_UNROLL
        for (int i = 0; i < batch; ++i) {
          const int number = first + i * team_.size();
          const Int3 cell =
              mesh::shifted(corner(depth), extent.cell(number < extent.volume() ? number : first));
          held[i] = value_of(place(cell), cursor(is_in_work, cell));
        }
        KEEL_UNROLL
        for (int i = 0; i < batch; ++i) {
          if (first + i * team_.size() < extent.volume())
            store(array, first + i * team_.size(), held[i]);
        }
      }
    } else {
      mesh::gather(
          team_, setup_.grid.shape.cells(),
          [&](const Int3& offset) { return zone(is_in_work, offset); }, in_block(corner(depth)),
          extent,
          [&](const Int3& cell, const mesh::Cursor& from, int count) {
            const Place at = place(mesh::shifted(cell, mesh::negated(tile_.lower)), count);
            store(array, depth == 1 ? at.near : at.wide, value_of(at, from), count);
          });
    }
  }

  /// The halo beyond a side is a mirror image. Where a value is given, it must be odd about that.
  template <class Given>
  KEEL_INLINE void reflect(const Int3& cell, int c, double& value, const Given& given) const {
    const Int3 offset = mesh::offset_of(in_block(cell), setup_.grid.shape.cells());
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      const int side = (offset[d] + 1) / 2;
      if (offset[d] == 0 || (outer_sides_ >> (2 * d + side) & 1) == 0) continue;
      if (setup_.sides.conditions[d][side].gives(c)) value = 2 * given(d, side) - value;
    }
  }

  /// Over the density, how many times over the wall's friction would stop a whole cell in a step.
  KEEL_INLINE Real wall_stiffness(const Place& at) const {
    const WallsView& walls = setup_.grid.walls;
    const double factor = setup_.viscosity * step_per_width_[0] * step_per_width_[0] / setup_.dt;
    return mesh::generate_run<double>(at.count, [&](int lane) {
      const int id = walls.id(block(), in_block(mesh::stepped(at.cell, 0, lane)));
      return id >= 0 ? factor * walls.cells[id].wall_coupling : 0;
    });
  }

  KEEL_INLINE Real source(int c, bool times_density, const Place& at,
                          const mesh::Cursor& from) const {
    const Fields& fields = setup_.grid.fields;
    const auto stored = [&](int component) {
      return load(from.values, from.at(component), at.count);
    };
    Real rate = 0;
    if ((setup_.diffusing >> c & 1) != 0) {
      const mesh::Cursor term = cursor(true, at.cell);
      rate = load(term.values, term.at(c), at.count);
      if (fields.is_velocity(c) && setup_.grid.walls.patch(block()) >= 0)
        rate /= 1 + wall_stiffness(at) / stored(fields.density);
    }
    if (fields.is_velocity(c)) rate -= stored(fields.pressure_gradient + c);
    const double gravity = c == D - 1 ? setup_.gravity : 0;
    if (times_density) {
      rate += gravity * stored(fields.density);
    } else if (fields.is_velocity(c) || c == fields.temperature) {
      rate = rate * reciprocal(stored(fields.density)) + gravity;
    }
    if (fields.expansion != Fields::absent &&
        (times_density || (!fields.is_velocity(c) && fields.is_conserved(c)))) {
      rate -=
          stored(fields.expansion) * stored(c) * (times_density ? stored(fields.density) : Real(1));
    }
    return rate;
  }

  /// `value_at(if_true)` where the mask is set, and else `value_at(if_false)`. A GPU reads only
  /// one.
  template <class Mask, class ValueAt>
  KEEL_INLINE static Real either(const Mask& mask, int if_true, int if_false,
                                 const ValueAt& value_at) {
    if constexpr (std::is_same_v<Mask, bool>) {
      return value_at(mask ? if_true : if_false);
    } else {
      return select(mask, value_at(if_true), value_at(if_false));
    }
  }

  template <class Mask>
  KEEL_INLINE static Real pick(View<double> array, const Place& at, int centre, const Mask& mask,
                               int if_true, int if_false) {
    return either(mask, if_true, if_false,
                  [&](int by) { return load(array, centre + by, at.count); });
  }

  KEEL_INLINE Real face_courant(int axis, const Place& at, int by) const {
    return 0.5 * (load(courant(axis), at.near + by - near_stride(axis), at.count) +
                  load(courant(axis), at.near + by, at.count));
  }

  template <class Mask>
  KEEL_INLINE Real traced(int axis, const Place& at, const Mask& from_below,
                          const Real& share) const {
    const int step = stride(setup_.wide, axis);
    Array<Real, 5> line;
    KEEL_UNROLL
    for (int i = 0; i < 5; ++i)
      line[i] = pick(values(), at, at.wide, from_below, (i - 3) * step, (2 - i) * step);
    return setup_.uses_parabolas ? traced_parabola(line, share) : traced_line(line, share);
  }

  const GodunovSetup& setup_;
  const Team& team_;
  mesh::Tiling::Tile tile_;
  View<double> scratch_;
  Array<double, D> step_per_width_;
  int outer_sides_ = 0;
};

}  // namespace keel::flow
