// Meshes from a recipe: boxes of cells, which may be cut up, stretched, bent and moved.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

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

template <class Work>
void for_each_place(const Int3& counts, const Work& work) {
  for (int k = 0; k < counts[2]; ++k) {
    for (int j = 0; j < counts[1]; ++j) {
      for (int i = 0; i < counts[0]; ++i) work(Int3{i, j, k});
    }
  }
}

void add_side_sets(const Box& box, int first_element, Mesh& mesh) {
  const ShapeFacts& facts = facts_of(box.shape);
  const std::vector<int> cutting = cutting_of(box.shape);
  const int per_cell = static_cast<int>(cutting.size()) / facts.corners;
  for (std::size_t s = 0; s < box.sides.size(); ++s) {
    const int axis = lower_case(box.sides)[s] - 'x';
    const int end = box.sides[s] < 'a' ? 1 : 0;
    SideSet set{
        {s < box.side_names.size() ? box.side_names[s] : "", std::ssize(mesh.side_sets) + 1}};
    Int3 layer = box.cells;
    layer[axis] = 1;
    for (int piece = 0; piece < per_cell; ++piece) {
      for (int side = 0; side < std::ssize(facts.sides); ++side) {
        const auto is_on_face = [&](int corner) {
          const int of_cell = cutting[piece * facts.corners + corner];
          return of_cell < most_corners && end_of(of_cell, axis) == end;
        };
        if (!std::all_of(facts.sides[side].begin(), facts.sides[side].end(), is_on_face)) continue;
        for_each_place(layer, [&](Int3 at) {
          at[axis] = end * (box.cells[axis] - 1);
          const int cell = at[0] + box.cells[0] * (at[1] + box.cells[1] * at[2]);
          set.sides.push_back({first_element + cell * per_cell + piece, side});
        });
      }
    }
    mesh.side_sets.push_back(std::move(set));
  }
}

/// The nodes on the faces of the boxes so far, by their positions.
using Seams = std::map<std::array<double, 3>, int>;

void add_box(const Box& box, Mesh& mesh, Seams* seams) {
  const Int3 nodes{box.nodes_along(0), box.nodes_along(1), box.nodes_along(2)};
  const Mapping mapping(box);
  std::vector<int> numbers;
  for_each_place(nodes, [&](const Int3& at) {
    const Vec3 p = mapping.position(at);
    int number = mesh.nodes();
    bool is_on_face = false;
    for (int axis = 0; axis < box.dimensions; ++axis) is_on_face |= at[axis] % box.cells[axis] == 0;
    if (seams != nullptr && is_on_face) {
      const int earlier = seams->try_emplace({p.x, p.y, p.z}, number).first->second;
      if (box.is_joined) number = earlier;
    }
    if (number == mesh.nodes()) mesh.coordinates.push_back(p);
    numbers.push_back(number);
  });

  Block block{{box.name, std::ssize(mesh.blocks) + 1}, box.shape};
  const std::vector<int> cutting = cutting_of(box.shape);
  for_each_place(box.cells, [&](const Int3& at) {
    Array<int, most_corners + 1> corners{};
    Vec3 centre{};
    for (int c = 0; c < 1 << box.dimensions; ++c) {
      const auto along = [&](int axis) { return (at[axis] + end_of(c, axis)) % nodes[axis]; };
      corners[c] = numbers[along(0) + nodes[0] * (along(1) + nodes[1] * along(2))];
      centre += (1.0 / most_corners) * mesh.coordinates[corners[c]];
    }
    if (box.shape == Shape::pyramid) {
      corners[most_corners] = mesh.nodes();
      mesh.coordinates.push_back(centre);
    }
    for (const int corner : cutting) block.nodes.push_back(corners[corner]);
  });
  add_side_sets(box, mesh.elements(), mesh);
  mesh.blocks.push_back(std::move(block));
  mesh.count_elements();
}

}  // namespace

Mesh generate_mesh(const std::string& recipe, const Place& place) {
  const std::vector<Box> boxes = read_recipe(recipe, place);
  Index cells = 0;
  for (const Box& box : boxes) cells += Index{box.cells[0]} * box.cells[1] * box.cells[2];
  if (cells > most_nodes / 8) {
    refuse_at(place, fmt::format("the generated mesh has {} cells", cells),
              fmt::format("The limit is {}.", most_nodes / 8));
  }
  require_host_memory(cells * host_bytes_per_node, "the generated mesh");
  Mesh mesh{.name = "the generated mesh", .dimensions = boxes[0].dimensions};
  Seams seams;
  const bool has_seams =
      std::any_of(boxes.begin(), boxes.end(), [](const Box& box) { return box.is_joined; });
  for (const Box& box : boxes) add_box(box, mesh, has_seams ? &seams : nullptr);
  return mesh;
}

}  // namespace keel::wind
