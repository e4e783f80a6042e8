// What every kernel does with a new state: test it, and find the rate that limits the next step.
#pragma once

#include "keel/amr/law.hpp"
#include "keel/amr/stage.hpp"
#include "keel/runtime/lanes.hpp"
#include "keel/runtime/reduce.hpp"

namespace keel::amr {

/// 1 in the lanes of a run of `count` cells where `condition` holds, else 0.
template <class Mask>
KEEL_INLINE Pack<double> indicator(const Mask& condition, int count) {
  return select(condition && lane_numbers<double>() < count, Pack<double>(1), 0);
}

template <class Mask>
KEEL_INLINE void report_unless(const Mask& is_fine, int count, const Reporter& reporter, int block,
                               const Int3& cell) {
  if (!any_of(!is_fine && lane_numbers<double>() < count)) return;
  const Pack<double> failed = indicator(!is_fine, count);
  int first = 0;
  while (lane(failed, first) == 0) ++first;
  reporter.report_unsound(block, mesh::shifted(cell, {first, 0, 0}));
}

/// The largest crossing rate that a team has seen.
class FastestSignal {
 public:
  KEEL_INLINE FastestSignal(const mesh::BlockInfo& block, int dimensions)
      : inverse_width_{block.inverse_width[0], dimensions > 1 ? block.inverse_width[1] : 0,
                       dimensions > 2 ? block.inverse_width[2] : 0} {}

  template <class L>
  KEEL_INLINE void add(const L& law, const Array<Pack<double>, L::size>& u, int count) {
    const Pack<double> rate = crossing_rate(law, law.primitive(u), inverse_width_);
    fastest_ = select(rate > fastest_ && lane_numbers<double>() < count, rate, fastest_);
  }

  template <class Team>
  KEEL_INLINE void report(const Team& team, const Reporter& reporter) const {
    double fastest = 0;
    for (int number = 0; number < lanes<double>; ++number)
      fastest = max(fastest, lane(fastest_, number));
    fastest = team.reduce(fastest, Max{});
    if (team.rank() == 0) atomic_max(reporter.clock[0].findings.fastest, ordered_bits(fastest));
  }

 private:
  Real3 inverse_width_;
  Pack<double> fastest_ = 0;
};

}  // namespace keel::amr
