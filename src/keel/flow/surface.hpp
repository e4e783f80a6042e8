#pragma once

#include <optional>
#include <string>
#include <vector>

#include "keel/flow/settings.hpp"
#include "keel/flow/stl_file.hpp"

namespace keel::flow {

/// A closed surface of triangles, in a tree of boxes that answers each question in logarithmic
/// time.
class Surface {
 public:
  /// Throws an Error with Status::bad_input, naming `file`, if it has holes or no volume.
  Surface(std::vector<Triangle> triangles, const std::string& file);

  /// Whether the triangles' corners run anticlockwise when seen from outside.
  bool faces_outwards() const { return faces_outwards_; }

  /// Whether the point lies on a triangle, to within rounding.
  bool touches(const Real3& point) const;

  /// Either answer is possible for a point that touches the surface.
  bool encloses(const Real3& point) const;

  /// False only if no triangle meets the region.
  bool may_meet(const Region& region) const;

  /// Whether a triangle lies within `slack` of a plane across `axis`, and has the outside of the
  /// surface towards `direction`, which is 1 or -1.
  bool has_cap(int axis, double plane, int direction, double slack) const;

  const Region& bounds() const { return nodes_[0].bounds; }

  /// The coordinate of the crossing nearest to `start`, on the way along `axis` to `end`.
  std::optional<double> first_crossing(const Real3& start, int axis, double end) const;

 private:
  /// Its first child follows it. A leaf has no second child.
  struct Node {
    Region bounds;
    int first;
    int count;
    int second_child = 0;
  };

  void build(int first, int count);
  void check_closed(const std::string& file);

  template <class Visit>
  bool any_near(const Region& region, const Visit& visit, int node = 0) const;

  bool has_odd_crossings(const Real3& point, int axis) const;

  std::vector<Triangle> triangles_;
  std::vector<Node> nodes_;
  double size_ = 0;
  bool faces_outwards_ = true;
  bool has_cracks_ = false;
};

}  // namespace keel::flow
