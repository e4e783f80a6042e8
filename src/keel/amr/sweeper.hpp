// Takes the fluxes of one tile along one axis: gather, reconstruct, solve.
#pragma once

#include "keel/amr/law.hpp"
#include "keel/amr/stage.hpp"
#include "keel/amr/sweep_plan.hpp"
#include "keel/mesh/gather.hpp"

namespace keel::amr {

/// Components go through scratch in groups: the coupled ones, then the scalars a few at a time.
template <class L>
struct Group {
  static constexpr int width = L::size > 0 ? L::size : 5;
  int first;
  int count;
  bool is_coupled;

  KEEL_INLINE static Group coupled() { return {0, L::size, true}; }

  KEEL_INLINE Group next(int scalars) const {
    return {first + count, min(width, L::size + scalars - (first + count)), false};
  }

  KEEL_INLINE bool exists() const { return is_coupled || count > 0; }

  /// Where a component sits in scratch: the normal one trades places with the vector's first.
  KEEL_INLINE int place(int member, int axis) const {
    if (!is_coupled || axis >= L::vector_size) return member;
    if (member == L::first_vector) return member + axis;
    return member == L::first_vector + axis ? L::first_vector : member;
  }

  /// Calls `visit(member)` for each, unrolled.
  template <class Visit>
  KEEL_INLINE void for_each(const Visit& visit) const {
    KEEL_UNROLL
    for (int member = 0; member < width; ++member) {
      if (member < count) visit(member);
    }
  }
};

KEEL_INLINE int dot(const Int3& a, const Int3& b) { return a[0] + a[1] * b[1] + a[2] * b[2]; }

template <class L, class Team>
struct Sweeper {
  using Real = Pack<double>;
  using State = Array<Real, L::size>;
  static constexpr int width = Group<L>::width;

  const L& law;
  const Stage& stage;
  const Team& team;
  const ScratchLayout& layout;
  const Sweep& sweep;
  View<double> scratch;
  Group<L> group;
  int axis;
  int weights_at;

  /// Leaves the fluxes of the tile at `lower` where flux_at() says.
  KEEL_INLINE void take_fluxes(int block, const Int3& lower) const {
    if (group.count > 0) {
      gather(block, mesh::replaced(lower, axis, mesh::along(lower, axis) - depth()));
      team.barrier();
      reconstruct_all();
    }
    team.barrier();
    for_each_pack(sweep.face_values - sweep.step, [&](int face) {
      if (group.is_coupled) {
        solve_coupled(face);
      } else {
        carry_scalars(face);
      }
    });
    team.barrier();
  }

  /// The flux through the lower face of a cell, counted from the tile's corner.
  KEEL_INLINE int flux_at(int member, const Int3& cell) const {
    return upper_at(group.place(member, axis)) + dot(cell, sweep.face_stride);
  }

 private:
  KEEL_INLINE int depth() const { return stage.depth(); }
  KEEL_INLINE int cells_at(int place) const { return place * layout.cell_room; }
  KEEL_INLINE int lower_at(int place) const { return layout.lower_at + place * layout.face_room; }
  KEEL_INLINE int upper_at(int place) const { return layout.upper_at + place * layout.face_room; }
  KEEL_INLINE int face_marks_at() const { return layout.marks_at + layout.cell_room; }

  template <class Visit>
  KEEL_INLINE void for_each_pack(int values, const Visit& visit) const {
    team.for_each(ceil_div(values, lanes<double>), [&](int pack) { visit(pack * lanes<double>); });
  }

  KEEL_INLINE State state_at(int first, int room) const {
    State state;
    KEEL_UNROLL
    for (int c = 0; c < L::size; ++c) state[c] = load(scratch, first + c * room);
    return state;
  }

  KEEL_INLINE void gather(int block, const Int3& lower) const {
    const int origin = dot(lower, sweep.cell_stride);
    mesh::gather(
        team, stage.in, block, lower, sweep.padded,
        [&](const Int3& cell, const mesh::Cursor& from, int count) {
          const auto component = [&](int c) { return load(from.values, from.at(c), count); };
          Array<Real, width> values{};
          group.for_each([&](int member) { values[member] = component(group.first + member); });
          if constexpr (L::size > 0) {
            if (group.is_coupled) values = law.primitive(values);
          }
          if constexpr (L::carrier >= 0) {
            if (!group.is_coupled) {
              const Real per_density = reciprocal(component(L::carrier));
              group.for_each([&](int member) { values[member] *= per_density; });
            }
          }
          const int at = dot(cell, sweep.cell_stride) - origin;
          group.for_each([&](int member) {
            store(scratch, cells_at(group.place(member, axis)) + at, values[member], count);
          });
        });
    if (!HasAdmissibleStates<L> || !stage.has_marks()) return;
    mesh::gather(team, stage.marks, block, lower, sweep.padded,
                 [&](const Int3& cell, const mesh::Cursor& from, int count) {
                   store(scratch, layout.marks_at + dot(cell, sweep.cell_stride) - origin,
                         load(from.values, from.at(0), count), count);
                 });
  }

  /// Calls `visit(face, cell)` with the offsets of each cell that needs face values.
  template <class Visit>
  KEEL_INLINE void for_each_reconstructed(const Visit& visit) const {
    const int first = (depth() - 1) * sweep.step;
    for_each_pack(sweep.face_values, [&](int face) {
      const int row = lanes<double> == 1 ? sweep.face_row.divide(face).quotient : 0;
      visit(face, first + face + row * sweep.skipped_per_row);
    });
  }

  template <Reconstruction method>
  KEEL_INLINE void reconstruct_with() const {
    for_each_reconstructed([&](int face, int cell) {
      const auto faces_of = [&](int place) {
        return reconstruct<method>([&](int offset) {
          return load(scratch, cells_at(place) + cell + offset * sweep.step);
        });
      };
      const auto keep = [&](int place, const FaceValues<Real>& faces) {
        store(scratch, lower_at(place) + face, faces.lower);
        store(scratch, upper_at(place) + face, faces.upper);
      };
      if constexpr (depth_of(method) < 3) {
        // All loads come before the first store, which would otherwise hold them back.
        Array<FaceValues<Real>, width> faces{};
        group.for_each([&](int place) { faces[place] = faces_of(place); });
        group.for_each([&](int place) { keep(place, faces[place]); });
      } else {
        for (int place = 0; place < group.count; ++place) keep(place, faces_of(place));
      }
    });
  }

  KEEL_INLINE void reconstruct_all() const {
    using enum Reconstruction;
    const Reconstruction method = stage.reconstruction;
    if (method == constant) reconstruct_with<constant>();
    if constexpr (L::size > 0) {
      if (method == van_leer) reconstruct_with<van_leer>();
      if (method == centred) reconstruct_with<centred>();
      if (method == ppm) reconstruct_with<ppm>();
      if (method == weno_z) reconstruct_with<weno_z>();
      if (method == weno_blend) reconstruct_with<weno_blend>();
    }
    flatten();
  }

  /// Falls back to the cell's own value where a face value is unphysical, or a cell is marked.
  KEEL_INLINE void flatten() const {
    if constexpr (HasAdmissibleStates<L>) {
      const bool may_overshoot = group.is_coupled && depth_of(stage.reconstruction) > 2;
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
          const auto is_fine = law.admissible(state_at(lower_at(0) + face, layout.face_room)) &&
                               law.admissible(state_at(upper_at(0) + face, layout.face_room));
          lower_mark = select(is_fine, lower_mark, 1);
          upper_mark = select(is_fine, upper_mark, 1);
        }
        if (!any_of(lower_mark + upper_mark > 0)) return;
        for (int place = 0; place < group.count; ++place) {
          const Real own = load(scratch, cells_at(place) + cell);
          const int lower = lower_at(place) + face;
          const int upper = upper_at(place) + face;
          store(scratch, lower, select(lower_mark > 0, own, load(scratch, lower)));
          store(scratch, upper, select(upper_mark > 0, own, load(scratch, upper)));
        }
      });
    }
  }

  /// The flux replaces the value below the face, which nothing else reads.
  KEEL_INLINE void solve_coupled(int face) const {
    const State left = state_at(upper_at(0) + face, layout.face_room);
    const State right = state_at(lower_at(0) + face + sweep.step, layout.face_room);
    State flux = face_flux(law, left, right, axis);
    if constexpr (HasAdmissibleStates<L> && HasPhysicalFlux<L>) {
      if (stage.has_marks()) {
        const auto is_marked = load(scratch, face_marks_at() + face) > 0;
        const State safe = rusanov_flux(law, left, right, axis);
        KEEL_UNROLL
        for (int c = 0; c < L::size; ++c) flux[c] = select(is_marked, safe[c], flux[c]);
      }
    }
    KEEL_UNROLL
    for (int c = 0; c < L::size; ++c) store(scratch, upper_at(c) + face, flux[c]);
    if (stage.scalars == 0) return;

    ScalarWeights<Real> weights{};
    if constexpr (L::carrier >= 0) {
      weights = {max(flux[L::carrier], Real(0)), min(flux[L::carrier], Real(0))};
    } else if constexpr (requires { law.scalar_weights(left, right, axis); }) {
      weights = law.scalar_weights(left, right, axis);
    }
    store(scratch, weights_at + face, weights.left);
    store(scratch, weights_at + layout.face_room + face, weights.right);
  }

  KEEL_INLINE void carry_scalars(int face) const {
    const Real left = load(scratch, weights_at + face);
    const Real right = load(scratch, weights_at + layout.face_room + face);
    Array<Real, width> flux{};
    group.for_each([&](int place) {
      flux[place] = left * load(scratch, upper_at(place) + face) +
                    right * load(scratch, lower_at(place) + face + sweep.step);
    });
    group.for_each([&](int place) { store(scratch, upper_at(place) + face, flux[place]); });
  }
};

}  // namespace keel::amr
