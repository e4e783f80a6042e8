#pragma once

#include "keel/lattice/random.hpp"

namespace keel::lattice {

/// Local updates for the Wilson gauge action, in the three SU(2) subgroups of Cabibbo and Marinari.
class HeatBath {
 public:
  HeatBath(const Lattice& lattice, double beta) : beta_(beta), staples_(lattice) {}

  /// Draws every link anew from its distribution. It takes uses 0 to 3 of the draw. Collective.
  void sweep(GaugeField& u, Draw draw);

  /// Reflects every link, which leaves the action as it is. Collective.
  void overrelax(GaugeField& u);

 private:
  double beta_;
  Field<ColourMatrix> staples_;
};

}  // namespace keel::lattice
