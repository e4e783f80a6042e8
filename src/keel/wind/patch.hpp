#pragma once

#include "keel/wind/tensor.hpp"

namespace keel::wind {

/// A point's share of the boundary: the parts of neighbouring faces that lie in one plane.
struct Patch {
  Vec3 area;      ///< Outward.
  Vec3 position;  ///< Of its node, which may be a periodic image.
  double weight;  ///< A.A / A.d, where d comes from the opposite point.
  double height;  ///< Of the opposite point above it.
  int point;
  int link;  ///< The place in the point's row of the link to the opposite point.
  int side_set;
  int condition;
};

/// A point of another rank, by its number there.
struct Ghost {
  int rank;
  int number;

  friend bool operator==(const Ghost&, const Ghost&) = default;
  friend bool operator<(const Ghost& a, const Ghost& b) {
    return a.rank != b.rank ? a.rank < b.rank : a.number < b.number;
  }
};

}  // namespace keel::wind
