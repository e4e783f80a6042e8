// What `keel lattice flow` runs.
#pragma once

#include "keel/lattice/gauge.hpp"
#include "keel/output/summary.hpp"

namespace keel::lattice {

struct FlowSettings {
  double time = 0;
  double largest_step = 0.01;
  int measure_every = 10;
};

/// Flows u, and reports its plaquette, energy and charge along the way. Collective.
void measure_flow(GaugeField& u, const FlowSettings& settings, Summary& summary);

}  // namespace keel::lattice
