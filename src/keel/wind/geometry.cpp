// The median dual: each element is cut by facets through the middles of its edges, its sides and
// itself.
#include "keel/wind/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "keel/runtime/error.hpp"
#include "keel/wind/parallel_rows.hpp"

namespace keel::wind {
namespace {

constexpr int pyramid_corners = 5;

/// A piece of the surface of a corner's control volume.
struct Facet {
  Vec3 area;
  Vec3 centre;
  PerCorner<double> weights;  ///< Of the corners, in the value at the centre.
};

class Cutter {
 public:
  Cutter(const Mesh& mesh, const Element& element)
      : facts_(facts_of(element.shape)), corners_(mesh.corners_of(element)) {
    // Differences keep their digits in a mesh far from the origin.
    const Vec3 origin = corners_[0];
    for (int c = 0; c < facts_.corners; ++c) {
      corners_[c] -= origin;
      centre_ += (1.0 / facts_.corners) * corners_[c];
    }
  }

  const ShapeFacts& facts() const { return facts_; }
  Vec3 span(int from, int to) const { return corners_[to] - corners_[from]; }

  /// What a facet adds to its corner's volume, by the divergence theorem.
  double volume_under(const Facet& facet, int corner) const {
    return dot(facet.centre - corners_[corner], facet.area) / facts_.dimensions;
  }

  /// The facet that an edge crosses. From the other end its area is exactly the opposite.
  Facet across(int corner, const ShapeFacts::Edge& edge) const {
    const double share = facts_.dimensions == 2 ? 0.5 : 0.25;
    const Vec3 middle = mean(corners_[corner], corners_[edge.to]);
    Facet facet{};
    std::fill_n(facet.weights.begin(), facts_.corners, share / facts_.corners);
    for (const int end : {corner, edge.to}) facet.weights[end] += share / 2;
    if (facts_.dimensions == 2) {
      facet.area = cross(centre_ - middle, {0, 0, edge.left >= 0 ? 1.0 : -1.0});
      facet.centre = mean(centre_, middle);
      return facet;
    }
    const Vec3 left = add_side(edge.left, facet);
    const Vec3 right = add_side(edge.right, facet);
    facet.area = 0.5 * cross(centre_ - middle, left - right);
    facet.centre = 0.25 * (centre_ + middle + left + right);
    if (facts_.corners != pyramid_corners) return facet;
    // A pyramid's facets lie lopsidedly along their edges. Fluxes are taken at the middles of the
    // edges, so volumes and gradients must be too, or a linear field's divergence comes out wrong.
    facet.centre = middle;
    facet.weights = {};
    for (const int end : {corner, edge.to}) facet.weights[end] = 0.5;
    return facet;
  }

  /// The part of a side that belongs to the corner at one place in its ring.
  Facet on_side(int side, std::size_t place) const {
    const std::vector<int>& ring = facts_.sides[side];
    const int corner = ring[place];
    const int next = ring[(place + 1) % ring.size()];
    const int previous = ring[(place + ring.size() - 1) % ring.size()];
    Facet facet{};
    facet.weights[corner] = 0.5;
    for (const int other : {next, previous}) facet.weights[other] += 0.125;
    if (facts_.dimensions == 2) {
      facet.weights[corner] += 0.25;
      facet.area = cross(span(ring[0], ring[1]), {0, 0, 0.5});
    } else {
      facet.area = 0.25 * cross(add_side(side, facet) - corners_[corner], span(next, previous));
    }
    for (const int c : ring) facet.centre += facet.weights[c] * corners_[c];
    return facet;
  }

  /// The corner that an edge from `corner` reaches, leaving the side as straight as any.
  int opposite(int side, int corner, const Vec3& outward) const {
    const std::vector<int>& ring = facts_.sides[side];
    int best = -1;
    for (const ShapeFacts::Edge& edge : facts_.edges[corner]) {
      if (std::count(ring.begin(), ring.end(), edge.to) > 0) continue;
      if (best < 0 ||
          dot(unit(span(corner, edge.to)), outward) < dot(unit(span(corner, best)), outward)) {
        best = edge.to;
      }
    }
    return best;
  }

 private:
  /// Gives a quarter of the facet's weight to a side, and returns the side's centre.
  Vec3 add_side(int side, Facet& facet) const {
    const double share = 1 / static_cast<double>(facts_.sides[side].size());
    Vec3 sum{};
    for (const int c : facts_.sides[side]) {
      facet.weights[c] += share / 4;
      sum += corners_[c];
    }
    return share * sum;
  }

  const ShapeFacts& facts_;
  PerCorner<Vec3> corners_;
  Vec3 centre_{};
};

struct FaceCorner {
  int face;
  int place;
};

struct GeometryPart : Geometry {
  std::string first_fault;
};

/// Adds the control volumes of a run of points.
class VolumeBuilder {
 public:
  VolumeBuilder(const Domain& domain, bool with_weights, GeometryPart& result)
      : domain_(domain), with_weights_(with_weights), result_(result) {}

  void add(int point, std::span<const FaceCorner> faces) {
    point_ = point;
    volume_ = 0;
    links_.clear();
    weights_.clear();
    patches_.clear();
    for (const Corner& corner : domain_.corners[point_]) add_interior(corner);
    // In the order of the whole mesh, so that sums do not depend on the ranks.
    const auto by_column = [&](const auto& a, const auto& b) {
      return domain_.leaders[a.column] < domain_.leaders[b.column];
    };
    for (auto next = links_.begin(); next != links_.end(); ++next)  // Stable, without allocating.
      std::rotate(std::upper_bound(links_.begin(), next, *next, by_column), next, next + 1);
    for (const Link& link : links_) {
      if (!(dot(link.area, link.span) > 0))
        fault(domain_.corners[point_][0].element, "too distorted");
    }
    for (const FaceCorner& face : faces) add_boundary(domain_.faces[face.face], face.place);
    std::sort(weights_.begin(), weights_.end(), by_column);

    append(links_, result_.links);
    append(weights_, result_.gradient_weights);
    append(patches_, result_.patches);
    result_.volumes.push_back(volume_);
  }

 private:
  template <class Entry>
  static void append(const std::vector<Entry>& row, Rows<Entry>& rows) {
    rows.entries.insert(rows.entries.end(), row.begin(), row.end());
    rows.end_row();
  }

  void fault(int element, const char* what) {
    if (result_.first_fault.empty())
      result_.first_fault = domain_.mesh.describe_element(element) + ", is " + what;
  }

  /// A point can meet another twice in a periodic mesh, in different directions.
  Link* find_link(int column, const Vec3& span) {
    for (Link& link : links_) {
      if (link.column == column && length(link.span - span) < 0.25 * length(span)) return &link;
    }
    return nullptr;
  }

  void add_weights(const Element& element, const Facet& facet) {
    for (int c = 0; with_weights_ && c < std::ssize(element.nodes); ++c) {
      const int column = domain_.point_of[element.nodes[c]];
      if (column == point_ || facet.weights[c] == 0) continue;
      auto known = std::find_if(weights_.begin(), weights_.end(),
                                [&](auto& w) { return w.column == column; });
      if (known == weights_.end()) known = weights_.insert(known, {column, {}});
      known->weight += facet.weights[c] * facet.area;
    }
  }

  void add_interior(const Corner& corner) {
    const Element element = domain_.mesh.element(corner.element);
    if (std::count(element.nodes.begin(), element.nodes.end(), element.nodes[corner.corner]) > 1) {
      return fault(corner.element, "collapsed: it has a node twice");
    }
    const Cutter cutter(domain_.mesh, element);
    double part = 0;
    for (const ShapeFacts::Edge& edge : cutter.facts().edges[corner.corner]) {
      const Facet facet = cutter.across(corner.corner, edge);
      part += cutter.volume_under(facet, corner.corner);
      add_weights(element, facet);
      const int column = domain_.point_of[element.nodes[edge.to]];
      if (column == point_)
        continue;  // What leaves through one periodic face enters through the other.
      const Vec3 span = cutter.span(corner.corner, edge.to);
      Link* const known = find_link(column, span);
      (known != nullptr ? *known : links_.emplace_back(Link{column, {}, span})).area += facet.area;
    }
    if (!(part > 0)) fault(corner.element, "inverted or flat");
    volume_ += part;
  }

  void add_boundary(const BoundaryFace& face, int place) {
    const Element element = domain_.mesh.element(face.side.element);
    const Cutter cutter(domain_.mesh, element);
    const int corner = cutter.facts().sides[face.side.side][place];
    const Facet facet = cutter.on_side(face.side.side, place);
    if (domain_.conditions[face.condition].kind != Condition::Kind::watched) {
      volume_ += cutter.volume_under(facet, corner);
      add_weights(element, facet);
    }
    const int opposite = cutter.opposite(face.side.side, corner, facet.area);
    const Link* const link =
        find_link(domain_.point_of[element.nodes[opposite]], cutter.span(corner, opposite));
    if (link == nullptr || !(dot(link->span, facet.area) < 0)) {
      return fault(face.side.element, "too distorted at the boundary");
    }
    const Patch added{.position = domain_.mesh.coordinates[element.nodes[corner]],
                      .point = point_,
                      .link = static_cast<int>(link - links_.data()),
                      .side_set = face.side_set,
                      .condition = face.condition};
    auto patch = std::find_if(patches_.begin(), patches_.end(), [&](const Patch& known) {
      return known.link == added.link && known.condition == added.condition &&
             known.position == added.position &&
             length(unit(known.area) - unit(facet.area)) < 1e-10;
    });
    if (patch == patches_.end()) patch = patches_.insert(patch, added);
    patch->area += facet.area;
    patch->height = -dot(link->span, unit(patch->area));
    patch->weight = length(patch->area) / patch->height;
  }

  const Domain& domain_;
  bool with_weights_;
  GeometryPart& result_;
  int point_ = 0;
  double volume_ = 0;
  std::vector<Link> links_;
  std::vector<GradientWeight> weights_;
  std::vector<Patch> patches_;
};

}  // namespace

double volume_of(const Mesh& mesh, const Element& element) {
  const Cutter cutter(mesh, element);
  double volume = 0;
  for (int corner = 0; corner < cutter.facts().corners; ++corner) {
    for (const ShapeFacts::Edge& edge : cutter.facts().edges[corner]) {
      volume += cutter.volume_under(cutter.across(corner, edge), corner);
    }
  }
  return volume;
}

Geometry geometry_of(const Domain& domain, bool with_gradient_weights) {
  const Rows<FaceCorner> faces = sort_into_rows<FaceCorner>(domain.owned, [&](const auto& put) {
    for (int f = 0; f < std::ssize(domain.faces); ++f) {
      const std::vector<int> ring = domain.mesh.nodes_of(domain.faces[f].side);
      for (int place = 0; place < std::ssize(ring); ++place) {
        if (const int point = domain.point_of[ring[place]]; point < domain.owned)
          put(point, {f, place});
      }
    }
  });
  Geometry whole;
  whole.volumes.reserve(domain.owned);
  in_waves<GeometryPart>(
      domain.owned,
      [&](int first, int last, GeometryPart& part) {
        VolumeBuilder builder(domain, with_gradient_weights, part);
        for (int point = first; point < last; ++point) builder.add(point, faces[point]);
      },
      [&](std::span<GeometryPart> parts) {
        for (GeometryPart& part : parts) {
          if (!part.first_fault.empty()) {
            throw Error(Status::bad_input,
                        fmt::format("{}: {}", domain.mesh.name, part.first_fault),
                        "Repair the mesh there. Nodes must be in the order of Exodus II; a "
                        "mirrored mesh is "
                        "inverted throughout.");
          }
          whole.volumes.insert(whole.volumes.end(), part.volumes.begin(), part.volumes.end());
          part.volumes.clear();
        }
        move_rows(parts, &Geometry::links, domain.owned, whole.links);
        move_rows(parts, &Geometry::gradient_weights, domain.owned, whole.gradient_weights);
        move_rows(parts, &Geometry::patches, domain.owned, whole.patches);
      });
  return whole;
}

}  // namespace keel::wind
