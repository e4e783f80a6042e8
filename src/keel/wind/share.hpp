// One rank's share of the domain and of its median dual, on the host.
#pragma once

#include "keel/wind/domain.hpp"
#include "keel/wind/patch.hpp"

namespace keel::wind {

/// A rank numbers its own points first, and then the ghosts that share an element with them.
struct Share {
  Share(const Domain& domain, std::vector<int> owners_of_points, int rank);

  int size() const { return static_cast<int>(points.size()); }

  /// The elements whose first point is this rank's. It has all their points.
  std::vector<int> elements(const Domain& domain) const;

  std::vector<int> owners;    ///< Of all points.
  std::vector<int> local_of;  ///< For all points; -1 for those that are not here.
  std::vector<int> points;
  int owned = 0;
  std::vector<Ghost> ghosts;
};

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
Geometry geometry_of(const Domain& domain, const Share& share, bool with_gradient_weights);

/// The volume of an element.
double volume_of(const Mesh& mesh, const Element& element);

}  // namespace keel::wind
