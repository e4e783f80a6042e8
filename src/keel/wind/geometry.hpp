// The median dual of a rank's own points, on the host.
#pragma once

#include "keel/wind/domain.hpp"

namespace keel::wind {

/// An edge seen from one end.
struct Link {
  int column;
  Vec3 area;  ///< Of the facets that it crosses.
  Vec3 span;
};

/// What a neighbour's value adds to a gradient with shape functions, times the volume.
struct GradientWeight {
  int column;
  Vec3 weight;
};

struct Geometry {
  Rows<Link> links;
  Rows<GradientWeight> gradient_weights;  ///< Empty rows unless asked for.
  Rows<Patch> patches;
  std::vector<double> volumes;
};

/// The control volumes of a rank's own points. Throws an Error for an inverted element.
Geometry geometry_of(const Domain& domain, bool with_gradient_weights);

/// The volume of an element.
double volume_of(const Mesh& mesh, const Element& element);

}  // namespace keel::wind
