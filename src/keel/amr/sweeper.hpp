// Takes the fluxes of one tile along one axis: gather, reconstruct, solve.
#pragma once

#include "keel/amr/law.hpp"
#include "keel/amr/stage.hpp"
#include "keel/amr/sweep_plan.hpp"
#include "keel/mesh/gather.hpp"

namespace keel::amr {

/// Components go through scratch in groups: the coupled ones, then the scalars a few at a time.
template <class L, bool coupled>
struct Group {
  static constexpr bool is_coupled = coupled;
  static constexpr int width = group_width(L::size);
  int first = 0;
  int scalars = 0;

  KEEL_INLINE int count() const { return coupled ? L::size : scalars; }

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
    constexpr int width = group_width(L::size);
    for (int done = 0; done < scalars; done += width) {
      visit(Group<L, false>{L::size + done, min(width, scalars - done)});
    }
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

  /// Leaves the fluxes of the tile at `corner` in fluxes(). The zones must have been looked up.
  KEEL_INLINE void take_fluxes(int block, const Int3& corner) const {
    if (group.count() > 0) {
      gather(block, mesh::replaced(corner, axis, mesh::along(corner, axis) - stage.depth()));
      team.barrier();
      reconstruct_all();
    }
    team.barrier();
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

  KEEL_INLINE void gather(int block, const Int3& corner) const {
    const int origin = offset_in(corner, sweep.cell_stride);
    const auto keep_values = [&](const Int3& cell, const mesh::Cursor& from, int count) {
      const auto component = [&](int c) { return load(from.values, from.at(c), count); };
      Values values{};
      group.for_each(
          [&](int place) { values[place] = component(group.first + group.turned(place, axis)); });
      if constexpr (Members::is_coupled && L::size > 0) {
        values = law.primitive(values);
      } else if constexpr (L::carrier >= 0) {
        const Real per_density = reciprocal(component(L::carrier));
        group.for_each([&](int place) { values[place] *= per_density; });
      }
      const int at = offset_in(cell, sweep.cell_stride) - origin;
      group.for_each([&](int place) { cells().set(place, at, values[place], count); });
    };
    const auto keep_marks = [&](const Int3& cell, const mesh::Cursor& from, int count) {
      store(scratch, layout.marks_at + offset_in(cell, sweep.cell_stride) - origin,
            load(from.values, from.at(0), count), count);
    };
    const auto zone_of = [&](const Int3& offset) {
      return zones_in(scratch, layout)[3 * axis + 1 + mesh::along(offset, axis)];
    };
    mesh::gather(team, stage.in.block_size, zone_of, corner, sweep.padded, keep_values);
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
      ScalarWeights<Real> weights{};
      if constexpr (L::carrier >= 0) {
        weights = {max(flux[L::carrier], Real(0)), min(flux[L::carrier], Real(0))};
      } else {
        weights = law.scalar_weights(left, right, axis);
      }
      store(scratch, weights_at + face, weights.left);
      store(scratch, weights_at + layout.face_room + face, weights.right);
    }
  }

  KEEL_INLINE void carry_scalars(int face) const {
    const Real left = load(scratch, weights_at + face);
    const Real right = load(scratch, weights_at + layout.face_room + face);
    Values flux{};
    group.for_each([&](int place) {
      flux[place] = left * upper().get(place, face) + right * lower().get(place, face + sweep.step);
    });
    group.for_each([&](int place) { fluxes().set(place, face, flux[place]); });
  }
};

}  // namespace keel::amr
