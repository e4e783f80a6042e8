// Takes the fluxes of one tile along one axis: gather, reconstruct, solve.
#pragma once

#include "keel/amr/law.hpp"
#include "keel/amr/stage.hpp"
#include "keel/amr/sweep_plan.hpp"
#include "keel/mesh/gather.hpp"
#include "keel/runtime/team_threads.hpp"

namespace keel::amr {

/// Components go through scratch in groups: the coupled ones, then the scalars a few at a time.
template <class L, bool coupled>
struct Group {
  static constexpr bool is_coupled = coupled;
  static constexpr int width = group_width(L::size);
  int first = 0;
  int scalars = 0;

  KEEL_INLINE int count() const { return coupled ? L::size : scalars; }

  /// The group after this one, of a law with so many scalars. It may be empty.
  KEEL_INLINE Group<L, false> next(int all_scalars) const {
    return {first + count(), min(width, L::size + all_scalars - first - count())};
  }

  /// The member that takes a place during a sweep, or the place of a member: the component along
  /// the axis trades places with the vector's first.
  KEEL_INLINE static int turned(int place, int axis) {
    const int within = place - L::first_vector;
    if (!coupled || within < 0 || within >= L::vector_size || axis >= L::vector_size) return place;
    return L::first_vector + (within == 0 ? axis : within == axis ? 0 : within);
  }

  /// Calls `visit(number)` for each, unrolled.
  template <class Visit>
  KEEL_INLINE void for_each(const Visit& visit) const {
    KEEL_UNROLL
    for (int number = 0; number < width; ++number) {
      if (number < count()) visit(number);
    }
  }
};

template <class L, class Visit>
KEEL_INLINE void for_each_group(int scalars, const Visit& visit) {
  visit(Group<L, true>{});
  if constexpr (CarriesScalars<L>) {
    for (auto group = Group<L, true>{}.next(scalars); group.count() > 0;
         group = group.next(scalars))
      visit(group);
  }
}

/// A group's values in scratch. A CPU wants each component's cells side by side, for its packs. A
/// GPU wants each cell's components so, which makes their offsets constants.
template <int width>
struct GroupArray {
  View<double> scratch;
  int start;
  int room;

  KEEL_INLINE int at(int number, int index) const {
    return lanes<double> == 1 ? start + index * interleaved_width(width) + number
                              : start + number * room + index;
  }
  KEEL_INLINE Pack<double> get(int number, int index) const {
    return load(scratch, at(number, index));
  }
  KEEL_INLINE void set(int number, int index, const Pack<double>& value,
                       int count = lanes<double>) const {
    store(scratch, at(number, index), value, count);
  }
};

KEEL_INLINE int offset_in(const Int3& cell, const Int3& stride) {
  return cell[0] + cell[1] * stride[1] + cell[2] * stride[2];
}

/// The zones below, of and above a block along each axis, in scratch. Streaming cells through a
/// GPU's cache evicts the halo's table, so looking there for each cell would triple the wait.
KEEL_INLINE View<mesh::Zone> zones_in(View<double> scratch, const ScratchLayout& layout) {
  return scratch.sub(layout.zones_at, zone_room).as<mesh::Zone>();
}

template <class Team>
KEEL_INLINE void look_up_zones(const Team& team, const mesh::HaloView& field, int block,
                               const ScratchLayout& layout) {
  team.for_each(3 * field.dimensions, [&](int number) {
    const Int3 offset = mesh::replaced({}, number / 3, number % 3 - 1);
    zones_in(team.template scratch<double>(), layout)[number] =
        field.storage.zone(field.link(block, offset));
  });
  team.barrier();
}

template <class L, class Team, class Members>
struct Sweeper {
  using Real = Pack<double>;
  using State = Array<Real, L::size>;
  using Values = Array<Real, Members::width>;
  using Scratch = GroupArray<Members::width>;

  const L& law;
  const Stage& stage;
  const Team& team;
  const ScratchLayout& layout;
  const Sweep& sweep;
  View<double> scratch;
  Members group;
  int axis;
  int weights_at;

  /// A GPU starts to copy the cells of the tile at `corner`, and has other work to do until they
  /// are there. The zones must have been looked up.
  KEEL_INLINE void request_cells(const Int3& corner) const {
    if constexpr (lanes<double> == 1) {
      const Int3 first = padded_corner(corner);
      team.for_each(sweep.padded.volume(), [&](int at) {
        const Int3 turned = sweep.in_scratch_order.cell(at);
        const Int3 cell =
            mesh::shifted(first, axis == 1 ? Int3{turned[0], turned[2], turned[1]} : turned);
        const mesh::Cursor from = zone_of(mesh::offset_of(cell, stage.in.block_size)).cursor(cell);
        group.for_each([&](int place) {
          start_value_copy(scratch[cells().at(place, at)], from[component(place)]);
        });
        if constexpr (is_per_density)
          start_value_copy(scratch[layout.densities_at + at], from[L::carrier]);
      });
    }
  }

  /// Leaves the fluxes of the requested tile in fluxes(). `request_next` is called as soon as the
  /// cells' room is free.
  template <class Request>
  KEEL_INLINE void take_fluxes(int block, const Int3& corner, const Request& request_next) const {
    if (group.count() > 0) {
      gather(block, padded_corner(corner));
      team.barrier();
      reconstruct_all();
    }
    team.barrier();
    request_next();
    for_each_pack(sweep.face_values - sweep.step, [&](int face) {
      if constexpr (Members::is_coupled) {
        solve_coupled(face);
      } else {
        carry_scalars(face);
      }
    });
    team.barrier();
  }

  /// By turned place. A flux replaces the value below its face, which nothing else reads.
  KEEL_INLINE Scratch fluxes() const { return upper(); }

  /// The index of the lower face of a cell, counted from the tile's corner.
  KEEL_INLINE int face_of(const Int3& cell) const { return offset_in(cell, sweep.face_stride); }

 private:
  static constexpr bool is_per_density = !Members::is_coupled && L::carrier >= 0;

  KEEL_INLINE int component(int place) const { return group.first + group.turned(place, axis); }

  KEEL_INLINE Int3 padded_corner(const Int3& corner) const {
    return mesh::replaced(corner, axis, mesh::along(corner, axis) - stage.depth());
  }

  KEEL_INLINE const mesh::Zone& zone_of(const Int3& offset) const {
    return zones_in(scratch, layout)[3 * axis + 1 + mesh::along(offset, axis)];
  }

  KEEL_INLINE Scratch cells() const { return {scratch, 0, layout.cell_room}; }
  KEEL_INLINE Scratch lower() const { return {scratch, layout.lower_at, layout.face_room}; }
  KEEL_INLINE Scratch upper() const { return {scratch, layout.upper_at, layout.face_room}; }
  KEEL_INLINE int face_marks_at() const { return layout.marks_at + layout.cell_room; }

  template <class Visit>
  KEEL_INLINE void for_each_pack(int values, const Visit& visit) const {
    team.for_each(ceil_div(values, lanes<double>), [&](int pack) { visit(pack * lanes<double>); });
  }

  KEEL_INLINE static State state_in(const Scratch& array, int index) {
    State state{};
    KEEL_UNROLL
    for (int c = 0; c < L::size; ++c) state[c] = array.get(c, index);
    return state;
  }

  template <class ValueAt, class Density>
  KEEL_INLINE void keep_primitive(int at, int count, const ValueAt& value_at,
                                  const Density& density) const {
    Values values{};
    group.for_each([&](int place) { values[place] = value_at(place); });
    if constexpr (Members::is_coupled && L::size > 0) {
      values = law.primitive(values);
    } else if constexpr (is_per_density) {
      const Real per_density = reciprocal(density());
      group.for_each([&](int place) { values[place] *= per_density; });
    }
    group.for_each([&](int place) { cells().set(place, at, values[place], count); });
  }

  KEEL_INLINE void gather(int block, const Int3& corner) const {
    const int origin = offset_in(corner, sweep.cell_stride);
    if constexpr (lanes<double> == 1) {
      finish_scratch_copies();
      team.for_each(sweep.padded.volume(), [&](int at) {
        keep_primitive(
            at, 1, [&](int place) { return cells().get(place, at); },
            [&] { return load(scratch, layout.densities_at + at); });
      });
    } else {
      mesh::gather(
          team, stage.in.block_size, [&](const Int3& offset) { return zone_of(offset); }, corner,
          sweep.padded,
          [&](const Int3& cell, const mesh::Cursor& from, int count) {
            const auto stored = [&](int c) { return load(from.values, from.at(c), count); };
            keep_primitive(
                offset_in(cell, sweep.cell_stride) - origin, count,
                [&](int place) { return stored(component(place)); },
                [&] { return stored(L::carrier); });
          });
    }
    const auto keep_marks = [&](const Int3& cell, const mesh::Cursor& from, int count) {
      store(scratch, layout.marks_at + offset_in(cell, sweep.cell_stride) - origin,
            load(from.values, from.at(0), count), count);
    };
    if (HasAdmissibleStates<L> && stage.has_marks()) {
      mesh::gather(team, stage.marks, block, corner, sweep.padded, keep_marks);
    }
  }

  /// Calls `visit(face, cell)` with the indices of each cell that needs face values.
  template <class Visit>
  KEEL_INLINE void for_each_reconstructed(const Visit& visit) const {
    const int first = (stage.depth() - 1) * sweep.step;
    for_each_pack(sweep.face_values, [&](int face) {
      const int row = lanes<double> == 1 ? sweep.face_row.divide(face).quotient : 0;
      visit(face, first + face + row * sweep.skipped_per_row);
    });
  }

  template <Reconstruction method>
  KEEL_INLINE void reconstruct_if_chosen() const {
    if (stage.reconstruction != method) return;
    for_each_reconstructed([&](int face, int cell) {
      const auto faces_of = [&](int place) {
        return reconstruct<method>(
            [&](int offset) { return cells().get(place, cell + offset * sweep.step); });
      };
      const auto keep = [&](int place, const FaceValues<Real>& faces) {
        lower().set(place, face, faces.lower);
        upper().set(place, face, faces.upper);
      };
      if constexpr (depth_of(method) < 3 && Members::is_coupled) {
        // All loads come before the first store, which would otherwise hold them back.
        Array<FaceValues<Real>, Members::width> faces{};
        group.for_each([&](int place) { faces[place] = faces_of(place); });
        group.for_each([&](int place) { keep(place, faces[place]); });
      } else {
        KEEL_NO_UNROLL
        for (int place = 0; place < group.count(); ++place) keep(place, faces_of(place));
      }
    });
  }

  KEEL_INLINE void reconstruct_all() const {
    reconstruct_if_chosen<Reconstruction::constant>();
    if constexpr (L::size > 0) {
      reconstruct_if_chosen<Reconstruction::van_leer>();
      reconstruct_if_chosen<Reconstruction::centred>();
      reconstruct_if_chosen<Reconstruction::ppm>();
      reconstruct_if_chosen<Reconstruction::weno_z>();
      reconstruct_if_chosen<Reconstruction::weno_blend>();
    }
    if constexpr (HasAdmissibleStates<L>) flatten();
  }

  /// Falls back to the cell's own value where a face value is unphysical, or a cell is marked.
  KEEL_INLINE void flatten() const {
    const bool may_overshoot = Members::is_coupled && depth_of(stage.reconstruction) > 2;
    if (!may_overshoot && !stage.has_marks()) return;
    for_each_reconstructed([&](int face, int cell) {
      Real lower_mark = 0;
      Real upper_mark = 0;
      if (stage.has_marks()) {
        const auto mark = [&](int at) { return load(scratch, layout.marks_at + at); };
        lower_mark = mark(cell) + mark(cell - sweep.step);
        upper_mark = mark(cell) + mark(cell + sweep.step);
        store(scratch, face_marks_at() + face, upper_mark);
      }
      if (may_overshoot) {
        const auto is_fine =
            law.admissible(state_in(lower(), face)) && law.admissible(state_in(upper(), face));
        lower_mark = select(is_fine, lower_mark, 1);
        upper_mark = select(is_fine, upper_mark, 1);
      }
      if (!any_of(lower_mark + upper_mark > 0)) return;
      KEEL_NO_UNROLL
      for (int place = 0; place < group.count(); ++place) {
        const Real own = cells().get(place, cell);
        lower().set(place, face, select(lower_mark > 0, own, lower().get(place, face)));
        upper().set(place, face, select(upper_mark > 0, own, upper().get(place, face)));
      }
    });
  }

  KEEL_INLINE void solve_coupled(int face) const {
    const State left = state_in(upper(), face);
    const State right = state_in(lower(), face + sweep.step);
    State flux = face_flux(law, left, right, axis);
    if constexpr (HasAdmissibleStates<L> && HasPhysicalFlux<L>) {
      if (stage.has_marks()) {
        // Read again, so that the usual path need not hold the states in registers until here.
        const State safe =
            rusanov_flux(law, state_in(upper(), face), state_in(lower(), face + sweep.step), axis);
        const auto is_marked = load(scratch, face_marks_at() + face) > 0;
        group.for_each([&](int c) { flux[c] = select(is_marked, safe[c], flux[c]); });
      }
    }
    group.for_each([&](int c) { fluxes().set(c, face, flux[c]); });
    if constexpr (CarriesScalars<L>) {
      if (stage.scalars == 0) return;
      if constexpr (L::carrier >= 0) {
        store(scratch, weights_at + face, flux[L::carrier]);
      } else {
        const ScalarWeights<Real> weights = law.scalar_weights(left, right, axis);
        store(scratch, weights_at + face, weights.left);
        store(scratch, weights_at + layout.face_room + face, weights.right);
      }
    }
  }

  KEEL_INLINE void carry_scalars(int face) const {
    const Real first = load(scratch, weights_at + face);
    const Real left = L::carrier >= 0 ? max(first, Real(0)) : first;
    const Real right =
        L::carrier >= 0 ? min(first, Real(0)) : load(scratch, weights_at + layout.face_room + face);
    Values flux{};
    group.for_each([&](int place) {
      flux[place] = left * upper().get(place, face) + right * lower().get(place, face + sweep.step);
    });
    group.for_each([&](int place) { fluxes().set(place, face, flux[place]); });
  }
};

}  // namespace keel::amr
