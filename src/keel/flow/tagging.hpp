#pragma once

#include "keel/flow/sampling.hpp"

namespace keel::flow {

/// The cells of one level that a test has tagged within one leaf, as the box around them.
struct TaggedBox {
  int level;
  CellRange cells;
};

class Tagger {
 public:
  explicit Tagger(Grid& grid) : grid_(grid) {}

  /// The tags of this rank's leaves. Each leaf is tested on its own level, for whether to split,
  /// and on the level below, for whether to stay.
  std::vector<TaggedBox> tag(const QuantityView& view, double time);

  /// One indicator on one of the tree's levels.
  struct Test {
    int level;
    Indicator::Test kind;
    Sampled sampled;
    double threshold;
    Region region;
  };

 private:
  Grid& grid_;
  Buffer<Test> tests_{"refinement tags"};
  Buffer<unsigned long long> bounds_{"refinement tags"};
};

}  // namespace keel::flow
