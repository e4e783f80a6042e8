// Meshes from a recipe: boxes of cells, which may be cut up, stretched, bent and moved.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <numbers>

#include "keel/runtime/sizes.hpp"
#include "keel/wind/recipe.hpp"

namespace keel::wind {
namespace {

/// Where the nodes of a box lie.
class Mapping {
 public:
  explicit Mapping(const Box& box) : box_(box) {
    for (int axis = 0; axis < box.dimensions && box.focus_size > 0; ++axis)
      widths_[axis] = focus_width(axis);
  }

  Vec3 position(const Int3& at) const {
    constexpr double turn = 2 * std::numbers::pi;
    Vec3 shares{};
    double bulge = box_.distortion;
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      shares[axis] = static_cast<double>(at[axis]) / box_.cells[axis];
      if (box_.cells[axis] > 2) bulge *= std::sin(turn * shares[axis]);
    }
    Vec3 p{};
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      if (box_.cells[axis] > 2 && at[axis] % box_.cells[axis] != 0) shares[axis] += bulge;
      p[axis] = coordinate(axis, shares[axis]);
    }
    if (box_.is_ring) p = {p.x * std::cos(turn * shares.y), p.x * std::sin(turn * shares.y), p.z};
    return dot(box_.matrix, p) + box_.offset;
  }

 private:
  double angle_to(double x, int axis, double width) const {
    return std::asinh((x - box_.focus[axis]) / width);
  }

  /// The a in x = focus + a sinh(s) that gives the cells at the focus their size, or 0 if they are
  /// that small anyway.
  double focus_width(int axis) const {
    const double wanted = box_.focus_size * box_.cells[axis];
    if (wanted >= box_.high[axis] - box_.low[axis]) return 0;
    double least = 1e-9 * wanted;
    double most = 1e9 * wanted;
    for (int step = 0; step < 80; ++step) {
      const double width = std::sqrt(least * most);
      const double reached =
          width * (angle_to(box_.high[axis], axis, width) - angle_to(box_.low[axis], axis, width));
      (reached < wanted ? least : most) = width;
    }
    return least;
  }

  double coordinate(int axis, double share) const {
    if (const double width = widths_[axis]; width > 0 && share > 0 && share < 1) {
      return box_.focus[axis] +
             width * std::sinh(std::lerp(angle_to(box_.low[axis], axis, width),
                                         angle_to(box_.high[axis], axis, width), share));
    }
    const double rate = box_.cells[axis] * std::log(box_.growth[axis]);
    return std::lerp(box_.low[axis], box_.high[axis],
                     rate == 0 ? share : std::expm1(rate * share) / std::expm1(rate));
  }

  const Box& box_;
  Vec3 widths_{};
};

/// The elements that fill a cell, by the cell's corners. Corner 8 is its centre.
std::vector<int> cutting_of(Shape shape) {
  switch (shape) {
    case Shape::tetrahedron:
      return {0, 1, 2, 6, 0, 2, 3, 6, 0, 3, 7, 6, 0, 7, 4, 6, 0, 4, 5, 6, 0, 5, 1, 6};
    case Shape::wedge:
      return {0, 1, 2, 4, 5, 6, 0, 2, 3, 4, 6, 7};
    case Shape::pyramid:
      return {4, 5, 1, 0, 8, 5, 6, 2, 1, 8, 6, 7, 3, 2, 8,
              3, 7, 4, 0, 8, 1, 2, 3, 0, 8, 7, 6, 5, 4, 8};
    case Shape::quadrilateral:
      return {0, 1, 2, 3};
    case Shape::triangle:
      return {0, 1, 2, 0, 2, 3};
    default:
      return {0, 1, 2, 3, 4, 5, 6, 7};
  }
}

/// 0 or 1: where a cell's corner lies along an axis.
int end_of(int corner, int axis) { return ((axis == 0 ? (corner + 1) >> 1 : corner >> axis) & 1); }

/// The place of an item in a box, where x counts fastest.
Int3 place_in(const Int3& counts, Index item) {
  const auto n = static_cast<int>(item);
  return {n % counts[0], n / counts[0] % counts[1], n / counts[0] / counts[1]};
}

/// The nodes on the faces of the boxes so far, by their positions. Every rank holds them all.
using Seams = std::map<std::array<double, 3>, int>;

/// A box, and the numbers that its nodes and elements have in the whole mesh.
class Lattice {
 public:
  Lattice(const Box& box, const Lattice* previous, Seams* seams)
      : box_(box),
        mapping_(box),
        cutting_(cutting_of(box.shape)),
        counts_{box.nodes_along(0), box.nodes_along(1), box.nodes_along(2)},
        cells_(Index{box.cells[0]} * box.cells[1] * box.cells[2]),
        per_cell_(static_cast<int>(cutting_.size()) / corners_in(box.shape)),
        first_node_(previous != nullptr ? previous->end_of_nodes() : 0),
        first_element_(previous != nullptr ? previous->end_of_elements() : 0) {
    if (seams != nullptr) sew(*seams);
  }

  Index end_of_nodes() const {
    return first_centre() + (box_.shape == Shape::pyramid ? cells_ : 0);
  }
  Index end_of_elements() const { return first_element_ + cells_ * per_cell_; }

  /// Sets those coordinates of a run of nodes that are this box's.
  void place_nodes(const Portion::Run& run, std::vector<Vec3>& coordinates) const {
    const Index end = min(run.first + run.count, end_of_nodes());
#pragma omp parallel for schedule(static) if (run.count > 10'000)
    for (Index node = max(run.first, first_node_); node < end; ++node) {
      Vec3& position = coordinates[node - run.first];
      if (node < first_centre()) position = mapping_.position(place_of(node));
      for (int c = 0; c < most_corners && node >= first_centre(); ++c) {
        position += (1.0 / most_corners) *
                    mapping_.position(corner_of(place_in(box_.cells, node - first_centre()), c));
      }
    }
  }

  /// Adds the box's block and side sets, with those elements of a run that are in it.
  void add_elements(const Portion::Run& run, Mesh& mesh) const {
    const Index first = std::clamp(run.first, first_element_, end_of_elements()) - first_element_;
    const Index end =
        std::clamp(run.first + run.count, first_element_, end_of_elements()) - first_element_;
    const int corners = corners_in(box_.shape);
    Block& block =
        mesh.blocks.emplace_back(Block{{box_.name, std::ssize(mesh.blocks) + 1}, box_.shape});
    block.nodes.resize((end - first) * corners);
#pragma omp parallel for schedule(static) if (end - first > 10'000)
    for (Index e = first; e < end; ++e) {
      const Int3 cell = place_in(box_.cells, e / per_cell_);
      for (int c = 0; c < corners; ++c) {
        const int corner = cutting_[e % per_cell_ * corners + c];
        block.nodes[(e - first) * corners + c] =
            static_cast<int>(corner == most_corners ? first_centre() + e / per_cell_
                                                    : number_of(corner_of(cell, corner)));
      }
    }
    for (std::size_t s = 0; s < box_.sides.size(); ++s) {
      mesh.side_sets.push_back(
          {{s < box_.side_names.size() ? box_.side_names[s] : "", std::ssize(mesh.side_sets) + 1},
           sides_on(box_.sides[s], first, end)});
    }
  }

 private:
  /// A node that is one of an earlier box's.
  struct Merged {
    Index index;         ///< In this box.
    Index earlier_kept;  ///< How many nodes before it are not merged.
    int number;
  };

  Index index_of(const Int3& at) const {
    return at[0] + Index{counts_[0]} * (at[1] + Index{counts_[1]} * at[2]);
  }
  Index first_centre() const {
    return first_node_ + index_of({0, 0, counts_[2]}) - std::ssize(merged_);
  }

  Int3 corner_of(Int3 cell, int corner) const {
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      if (cell[axis] += end_of(corner, axis); cell[axis] == counts_[axis]) cell[axis] = 0;
    }
    return cell;
  }

  Index number_of(const Int3& at) const {
    const Index index = index_of(at);
    const auto next = std::partition_point(merged_.begin(), merged_.end(),
                                           [&](const Merged& m) { return m.index < index; });
    return next != merged_.end() && next->index == index
               ? next->number
               : first_node_ + index - (next - merged_.begin());
  }

  Int3 place_of(Index node) const {
    const Index kept = node - first_node_;
    const auto next = std::partition_point(merged_.begin(), merged_.end(),
                                           [&](const Merged& m) { return m.earlier_kept <= kept; });
    return place_in(counts_, kept + (next - merged_.begin()));
  }

  void sew(Seams& seams) {
    for (int k = 0; k < counts_[2]; ++k) {
      for (int j = 0; j < counts_[1]; ++j) {
        const bool is_on_face =
            j % box_.cells[1] == 0 || (box_.dimensions == 3 && k % box_.cells[2] == 0);
        for (int i = 0; i < counts_[0]; i += is_on_face ? 1 : box_.cells[0]) {
          const Vec3 p = mapping_.position({i, j, k});
          const Index kept = index_of({i, j, k}) - std::ssize(merged_);
          const auto [known, is_new] =
              seams.try_emplace({p.x, p.y, p.z}, static_cast<int>(first_node_ + kept));
          if (box_.is_joined && !is_new)
            merged_.push_back({index_of({i, j, k}), kept, known->second});
        }
      }
    }
  }

  /// The sides on one face of the box, of a run of its elements.
  std::vector<Side> sides_on(char face, Index first, Index last) const {
    const ShapeFacts& facts = facts_of(box_.shape);
    const int end = face < 'a' ? 1 : 0;
    const int axis = face - (end == 1 ? 'X' : 'x');
    std::vector<Side> of_cell;
    for (int piece = 0; piece < per_cell_; ++piece) {
      const auto is_on_face = [&](int corner) {
        const int in_cell = cutting_[piece * facts.corners + corner];
        return in_cell < most_corners && end_of(in_cell, axis) == end;
      };
      for (int side = 0; side < std::ssize(facts.sides); ++side) {
        if (std::all_of(facts.sides[side].begin(), facts.sides[side].end(), is_on_face))
          of_cell.push_back({piece, side});
      }
    }
    std::vector<Side> sides;
    for (Index cell = first / per_cell_; cell * per_cell_ < last; ++cell) {
      if (place_in(box_.cells, cell)[axis] != end * (box_.cells[axis] - 1)) continue;
      for (const Side& side : of_cell) {
        if (const Index e = cell * per_cell_ + side.element; e >= first && e < last)
          sides.push_back({static_cast<int>(first_element_ + e), side.side});
      }
    }
    return sides;
  }

  const Box& box_;
  Mapping mapping_;
  std::vector<int> cutting_;
  Int3 counts_;
  Index cells_;
  int per_cell_;
  Index first_node_;
  Index first_element_;
  std::vector<Merged> merged_;
};

}  // namespace

Mesh generate_mesh(const std::string& recipe, const Place& place, const Portion& portion) {
  const std::vector<Box> boxes = read_recipe(recipe, place);
  Index cells = 0;
  for (const Box& box : boxes) cells += Index{box.cells[0]} * box.cells[1] * box.cells[2];
  if (cells > most_nodes / 8) {
    refuse_at(place, fmt::format("the generated mesh has {} cells", cells),
              fmt::format("The limit is {}.", most_nodes / 8));
  }
  require_host_memory(portion.of(cells).count * host_bytes_per_node, "the generated mesh");
  Seams seams;
  const bool has_seams =
      std::any_of(boxes.begin(), boxes.end(), [](const Box& box) { return box.is_joined; });
  std::deque<Lattice> lattices;
  for (const Box& box : boxes)
    lattices.emplace_back(box, lattices.empty() ? nullptr : &lattices.back(),
                          has_seams ? &seams : nullptr);

  Mesh mesh{.name = "the generated mesh", .dimensions = boxes[0].dimensions};
  const Portion::Run nodes =
      portion.of(checked_int(lattices.back().end_of_nodes(), "the number of nodes"));
  mesh.coordinates.resize(nodes.count);
  for (const Lattice& lattice : lattices) {
    lattice.place_nodes(nodes, mesh.coordinates);
    lattice.add_elements(portion.of(lattices.back().end_of_elements()), mesh);
  }
  mesh.count_elements();
  return mesh;
}

}  // namespace keel::wind
