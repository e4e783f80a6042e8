#pragma once

#include "keel/amr/criterion.hpp"
#include "keel/amr/survey_kernels.hpp"

namespace keel::amr {

/// Applies one criterion to each tile.
template <class L>
struct Tag {
  using Real = Pack<double>;
  using Measure = Criterion::Measure;
  static constexpr int team_size = 256;

  L law;
  Criterion criterion;
  mesh::HaloView field;
  mesh::Tiling tiling;
  mesh::Extent extent;
  mesh::Extent padded;
  View<unsigned char> evidence;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const mesh::Tiling::Tile tile = tiling.tile(team.tile());
    Real largest = -HUGE_VAL;
    Real smallest = HUGE_VAL;
    const auto weigh = [&](const Real& measure, int count) {
      const auto in_run = lane_numbers<double>() < count;
      largest = select(in_run && measure > largest, measure, largest);
      smallest = select(in_run && measure < smallest, measure, smallest);
    };

    if (criterion.is_pointwise()) {
      mesh::gather(team, field, tile.item, tile.lower, extent,
                   [&](const Int3& /*cell*/, const mesh::Cursor& stored, int count) {
                     for (int c = 0; c < criterion.components; ++c)
                       weigh(quantity(stored, c, count), count);
                   });
    } else {
      const View<double> scratch = team.template scratch<double>();
      const mesh::Link place =
          mesh::Link::packed(0, 0, mesh::Box{tile.lower, extent.size()}.grown(1, field.dimensions));
      const Int3 lower = mesh::Box{tile.lower}.grown(1, field.dimensions).lower;
      mesh::gather(team, field, tile.item, lower, padded,
                   [&](const Int3& cell, const mesh::Cursor& stored, int count) {
                     for (int c = 0; c < criterion.components; ++c) {
                       store(scratch, place.at(cell) + c * place.component_stride,
                             quantity(stored, c, count), count);
                     }
                   });
      team.barrier();
      mesh::for_each_owned_run(team, tile, extent, [&](const Int3& cell, int count) {
        weigh(measure_at({scratch, place.at(cell), place.component_stride},
                         {1, place.y_stride, place.z_stride}, count),
              count);
      });
    }
    int found = (any_of(largest > criterion.refine_above) ? some_above : 0) |
                (any_of(smallest < criterion.coarsen_below) ? some_below : 0) |
                (any_of(largest >= criterion.coarsen_below) ? some_not_below : 0);
    found = team.reduce(found, [](int a, int b) { return a | b; });
    if (team.rank() == 0) evidence[team.tile()] = static_cast<unsigned char>(found);
  }

 private:
  KEEL_INLINE Real quantity(const mesh::Cursor& stored, int number, int count) const {
    const int component = criterion.component + number;
    const auto conserved = [&](int c) { return load(stored.values, stored.at(c), count); };
    if (!criterion.is_primitive) return conserved(component);
    if (component >= L::size) {
      return L::carrier >= 0 ? conserved(component) / conserved(max(L::carrier, 0))
                             : conserved(component);
    }
    const auto w = law.primitive(coupled_state<L>(stored, count));
    Real value = 0;
    KEEL_UNROLL
    for (int c = 0; c < L::size; ++c) value = c == component ? w[c] : value;
    return value;
  }

  KEEL_INLINE Real measure_at(const mesh::Cursor& cell, const Int3& stride, int count) const {
    constexpr double tiny = 1e-20;
    const auto q = [&](int c, int offset) { return load(cell.values, cell.at(c) + offset, count); };
    const auto slope = [&](int c, int d) -> Real {
      return d < field.dimensions ? 0.5 * (q(c, stride[d]) - q(c, -stride[d])) : Real(0);
    };
    const Real centre = q(0, 0);
    if (criterion.measure == Measure::shear) {
      return sqrt(slope(0, 1) * slope(0, 1) + slope(1, 0) * slope(1, 0));
    }
    if (criterion.measure == Measure::second_derivative) {
      Real largest = 0;
      KEEL_UNROLL
      for (int d = 0; d < 3; ++d) {
        if (d >= field.dimensions) continue;
        const Real mean = 0.5 * (q(0, stride[d]) + q(0, -stride[d]));
        largest = max(largest, abs(mean - centre) / (abs(mean) + abs(centre) + tiny));
      }
      return largest;
    }
    const Real x = slope(0, 0);
    const Real y = slope(0, 1);
    const Real z = slope(0, 2);
    if (criterion.measure == Measure::relative_gradient)
      return sqrt(x * x + y * y + z * z) / centre;
    return max(abs(x), max(abs(y), abs(z))) / (abs(centre) + tiny);
  }
};

}  // namespace keel::amr
