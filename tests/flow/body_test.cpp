#include <fmt/format.h>

#include <numbers>
#include <random>

#include "flow/decks.hpp"
#include "keel/flow/cut_grid.hpp"
#include "keel/flow/stl_file.hpp"
#include "keel/flow/vectors.hpp"

namespace keel::test {
namespace {

using namespace flow;
using namespace flow::vectors;
using std::numbers::pi;

struct Measures {
  double solid_volume = 0;
  double wall = 0;
  double volume_by_wall = 0;  ///< The solid's again, by the divergence theorem.
  Real3 fluid_moment{};
  double smallest_fraction = 1;
};

void expect_consistent(CutGrid& grid, CutGrid& other, const Int3& index, const CutCell& cell,
                       int dimensions) {
  for (int axis = 0; axis < dimensions; ++axis) {
    Int3 next = index;
    ++next[axis];
    CutFace face = other.cell(next).faces[axis][0];
    face.centroid[axis] = 0.5;
    ASSERT_TRUE(face.aperture == cell.faces[axis][1].aperture &&
                face.centroid == cell.faces[axis][1].centroid);
    ASSERT_EQ(cell.wall_area[axis], cell.faces[axis][0].aperture - face.aperture);
    ASSERT_TRUE(cell.kind != CellKind::solid || (face.aperture == 0 && cell.wall_area[axis] == 0));
  }
  const CellKind bound = grid.kind_of(index, {1, 1, 1});
  ASSERT_TRUE(bound == CellKind::cut || bound == cell.kind);
  ASSERT_GE(cell.wall_size, length(cell.wall_area) - 1e-14);
}

/// Also checks each cell against its neighbours.
Measures measure(const Settings& settings) {
  const Domain& domain = settings.domain;
  CutGrid grid(Body(settings.body, domain), domain);
  CutGrid other = grid;
  const double h = domain.spacing(0);
  const double volume = std::pow(h, domain.dimensions);
  Measures sums;
  for (int n = 0;
       n < domain.cells[0] * domain.cells[1] * domain.cells[2] && !testing::Test::HasFatalFailure();
       ++n) {
    const Int3 index{n % domain.cells[0], n / domain.cells[0] % domain.cells[1],
                     n / domain.cells[0] / domain.cells[1]};
    const CutCell cell = grid.cell(index);
    expect_consistent(grid, other, index, cell, domain.dimensions);
    const Real3 centre = domain.lower + h * Real3{index[0] + 0.5, index[1] + 0.5, index[2] + 0.5};
    sums.solid_volume += volume * (1 - cell.volume_fraction);
    sums.wall += volume / h * cell.wall_size;
    sums.volume_by_wall -=
        volume / h * dot(cell.wall_area, centre + h * cell.wall_centroid) / domain.dimensions;
    sums.fluid_moment =
        sums.fluid_moment + volume * cell.volume_fraction * (centre + h * cell.centroid);
    if (cell.kind == CellKind::cut)
      sums.smallest_fraction = std::min(sums.smallest_fraction, cell.volume_fraction);
  }
  return sums;
}

Measures measure(int dimensions, int cells, const std::string& lines) {
  return measure(
      flow_settings(dimensions, fmt::format("amr.n_cell = {0} {0} {0}\n{1}", cells, lines)));
}

const std::string ball =
    "eb2.geom_type = sphere eb2.sphere_radius = 0.3 eb2.sphere_center = 0.5 0.5 0.5\n";
const std::string walls = "geometry.is_periodic = 0 0 0 ns.lo_bc = 4 4 4 ns.hi_bc = 4 4 4\n";

TEST(CutCells, ConvergeAtSecondOrder) {
  struct Case {
    int dimensions;
    std::string lines;
    double volume;
    double area;
  };
  for (const auto& [dimensions, lines, volume, area] : std::vector<Case>{
           {2, ball, pi * 0.09, pi * 0.6},
           {3, ball, pi * 0.036, pi * 0.36},
           {3,
            "eb2.geom_type = cylinder eb2.cylinder_radius = 0.3 eb2.cylinder_center = 0.49 7 0.52 "
            "eb2.cylinder_direction = 1",
            pi * 0.09, pi * 0.6},
           {3,
            "eb2.geom_type = torus eb2.torus_center = 0.5 0.5 0.51 eb2.torus_small_radius = 0.15 "
            "eb2.torus_large_radius = 0.3 eb2.torus_has_fluid_inside = 0",
            2 * pi * pi * 0.3 * 0.0225, 4 * pi * pi * 0.3 * 0.15},
           {2,
            "eb2.geom_type = parser eb2.parser_function = \"R = 0.3; R^2 - (x - 0.47)^2 - (y - "
            "0.5)^2\"",
            pi * 0.09, pi * 0.6}}) {
    SCOPED_TRACE(lines);
    const int cells = dimensions == 2 ? 32 : 12;
    const Measures coarse = measure(dimensions, cells, lines);
    const Measures fine = measure(dimensions, 4 * cells, lines);
    EXPECT_NEAR(std::log2((volume - coarse.solid_volume) / (volume - fine.solid_volume)) / 2, 2,
                0.15);
    EXPECT_NEAR(std::log2((area - coarse.wall) / (area - fine.wall)) / 2, 2, 0.15);
    EXPECT_NEAR(fine.solid_volume, volume, 5e-3 * volume);
  }
}

TEST(CutCells, AreExactForAPlane) {
  // The solid is the simplex with legs 0.9, 0.45 and 0.3 at the origin.
  const Measures sums = measure(
      3, 7, walls + "eb2.geom_type = plane eb2.plane_point = 0.9 0 0 eb2.plane_normal = -1 -2 -3");
  const double volume = 0.9 * 0.45 * 0.3 / 6;
  EXPECT_NEAR(sums.solid_volume, volume, 1e-14);
  EXPECT_NEAR(sums.volume_by_wall, volume, 1e-14);
  EXPECT_NEAR(sums.wall, 3 * volume / (0.9 / std::sqrt(14)), 1e-14);
  EXPECT_LT(length(sums.fluid_moment - (Real3{0.5, 0.5, 0.5} - volume / 4 * Real3{0.9, 0.45, 0.3})),
            1e-14);
}

TEST(CutCells, GiveIamrsFluidVolumes) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/expected.json");
  int compared = 0;
  for (const auto& item : expected_flow_cases()) {
    Settings settings = settings_of_case(item);
    if (!settings.body.exists()) continue;
    Domain& domain = settings.domain;
    for (int d = 0; d < 2; ++d) domain.cells[d] <<= settings.refinement.max_level;
    const Real3 size = domain.upper - domain.lower;
    const double expected = item["initial"]["fluid_volume"];
    // AMReX finds each crossing only to 1e-12.
    EXPECT_NEAR(size[0] * size[1] - measure(settings).solid_volume, expected, 1e-11 * expected)
        << item["deck"];
    ++compared;
  }
  EXPECT_EQ(compared, 6);
}

TEST(CutCells, CloseSmallCellsFromBothSides) {
  for (const int dimensions : {2, 3}) {
    EXPECT_LT(measure(dimensions, 24, ball).smallest_fraction, 0.02);
    const Measures sums = measure(dimensions, 24, ball + "eb2.small_volfrac = 0.02");
    EXPECT_GE(sums.smallest_fraction, 0.02);
    EXPECT_NEAR(sums.wall, dimensions == 2 ? pi * 0.6 : pi * 0.36, 0.03);
  }
}

TEST(CutCells, StayConsistentOnBodiesThatTheGridCannotResolve) {
  for (const int dimensions : {2, 3}) {
    for (const std::string formula :
         {"sin(917 * x * y + 411 * z + 233 * y)", "0.02 - abs(x - y + 0.3 * z)", "x - 0.5",
          "(x < 0.5) - 0.5"}) {
      SCOPED_TRACE(formula);
      const Measures sums =
          measure(dimensions, 12, "eb2.geom_type = parser eb2.parser_function = " + formula);
      EXPECT_GE(sums.smallest_fraction, 1e-14);
      EXPECT_GT(sums.solid_volume, 0);
    }
  }
  EXPECT_THAT(
      error_of(Status::bad_input,
               [] { measure(2, 4, "eb2.geom_type = parser eb2.parser_function = sqrt(x - 0.5)"); }),
      HasSubstr("is not a number at (0, 0, 0)"));
}

TEST(CutCells, HaveAVolumeWhateverTheirCorners) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share(0.01, 0.99);
  for (int trial = 0; trial < 254 * 50; ++trial) {
    CellCorners corners;
    for (int corner = 0; corner < 8; ++corner) {
      corners.is_solid[corner] = ((1 + trial % 254) >> corner & 1) != 0;
      for (auto& crossings : corners.crossings) crossings[corner] = share(random);
    }
    const CutCell cell = cut_cell(corners);
    ASSERT_GT(cell.volume_fraction, 1e-6 / 6);
    ASSERT_LT(cell.volume_fraction, 1);
    ASSERT_GE(cell.wall_size, length(cell.wall_area) - 1e-14);
  }
}

/// The surface of the cube from -1 to 1, in `cuts` by `cuts` squares a face, with each corner
/// moved.
std::vector<Triangle> cube_facets(int cuts, const std::function<Real3(const Real3&)>& move) {
  std::vector<Triangle> facets;
  for (int face = 0; face < 6; ++face) {
    const int sign = face < 3 ? 1 : -1;
    for (int square = 0; square < cuts * cuts; ++square) {
      const auto corner = [&](int du, int dv) {
        const int row = square / cuts;
        Real3 point;
        point[face % 3] = sign;
        point[(face + 1) % 3] = sign * (2.0 * (square % cuts + du) - cuts) / cuts;
        point[(face + 2) % 3] = (2.0 * (row + dv) - cuts) / cuts;
        return move(point);
      };
      facets.push_back({corner(0, 0), corner(1, 0), corner(1, 1)});
      facets.push_back({corner(0, 0), corner(1, 1), corner(0, 1)});
    }
  }
  return facets;
}

std::string ascii_stl(const std::vector<Triangle>& facets) {
  std::string text = "solid my facet\r\n";
  for (const Triangle& facet : facets) {
    text += " facet normal 0 0 nan\r\n  outer loop\r\n";
    for (const Real3& corner : facet)
      text += fmt::format("   VERTEX {}\r\n", fmt::join(corner, " "));
    text += "  endloop\r\n endfacet\r\n";
  }
  return text + "endsolid my facet";
}

std::string binary_stl(const std::vector<Triangle>& facets) {
  std::string bytes = fmt::format("{:80}", "solid, as some binary files start too");
  const auto append = [&](auto value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  append(static_cast<std::uint32_t>(facets.size()));
  for (const Triangle& facet : facets) {
    bytes.append(12, '\0');
    for (const Real3& corner : facet) {
      for (const double coordinate : corner) append(static_cast<float>(coordinate));
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

Measures measure_stl(int dimensions, const std::string& bytes, const std::string& lines) {
  const Folder folder;
  return measure(
      dimensions, 16,
      fmt::format("eb2.geom_type = stl eb2.stl_file = {}\neb2.stl_center = 0.5 0.5 {}\n{}",
                  folder.write("body.stl", bytes).string(), dimensions == 3 ? 0.5 : 0, lines));
}

const std::vector<Triangle> cube = cube_facets(1, std::identity());

TEST(Stl, GivesTheCellsOfTheAnalyticBodies) {
  const auto sphere =
      cube_facets(64, [](const Real3& point) { return (1 / length(point)) * point; });
  for (const int dimensions : {2, 3}) {
    const Measures exact = measure(dimensions, 16, ball);
    const Measures faceted = measure_stl(dimensions, binary_stl(sphere), "eb2.stl_scale = 0.3");
    EXPECT_NEAR(faceted.solid_volume, exact.solid_volume, 5e-4 * exact.solid_volume);
    EXPECT_NEAR(faceted.wall, exact.wall, 5e-4 * exact.wall);
    // The first cube lies on the grid's planes.
    for (const double half : {0.25, 0.3}) {
      const Measures box = measure(
          dimensions, 16,
          fmt::format("eb2.geom_type = box eb2.box_lo = {0} {0} {0} eb2.box_hi = {1} {1} {1}",
                      0.5 - half, 0.5 + half));
      const Measures stl =
          measure_stl(dimensions, ascii_stl(cube), fmt::format("eb2.stl_scale = {}", half));
      EXPECT_NEAR(stl.solid_volume, box.solid_volume, 1e-13) << dimensions << " " << half;
      EXPECT_NEAR(stl.wall, box.wall, 1e-13);
      if (half == 0.25) {
        EXPECT_DOUBLE_EQ(box.solid_volume, std::pow(0.5, dimensions));
      }
    }
  }
}

TEST(Stl, FacesTheFluidAndMayHaveCracksButNoHoles) {
  const std::string scale = "eb2.stl_scale = 0.3\n";
  const double volume = measure_stl(3, binary_stl(cube), scale).solid_volume;
  const auto mirrored = cube_facets(1, [](const Real3& point) { return -1.0 * point; });
  EXPECT_NEAR(measure_stl(3, binary_stl(mirrored), scale).solid_volume, 1 - volume, 1e-13);
  EXPECT_NEAR(measure_stl(3, binary_stl(cube), scale + "eb2.stl_reverse_normal = 1").solid_volume,
              1 - volume, 1e-13);

  std::vector<Triangle> patched(cube.begin() + 2, cube.end());
  EXPECT_THAT(error_of(Status::bad_input, [&] { measure_stl(3, ascii_stl(patched), scale); }),
              HasSubstr("body.stl: the surface is not closed"));
  const auto finer = cube_facets(2, std::identity());
  patched.insert(patched.end(), finer.begin(), finer.begin() + 8);
  EXPECT_NEAR(measure_stl(3, ascii_stl(patched), scale).solid_volume, volume, 1e-13);
}

TEST(Stl, SaysHowAFileIsDamaged) {
  const auto refusal = [](const std::string& bytes) {
    return error_of(Status::bad_input, [&] { parse_stl(bytes, "a.stl"); });
  };
  const std::string text = ascii_stl(cube);
  EXPECT_THAT(refusal(binary_stl(cube).substr(0, 600)),
              HasSubstr("with 12 facets it should have 684 bytes, but it has 600"));
  EXPECT_THAT(refusal(text.substr(0, text.find("endsolid"))), HasSubstr("ends without"));
  EXPECT_THAT(refusal(std::string(text).replace(text.find("VERTEX 1"), 8, "vertex 1,0")),
              HasSubstr("a.stl:4: a vertex needs"));
  EXPECT_THAT(refusal("solid\nendsolid"), HasSubstr("no facets"));
  EXPECT_EQ(parse_stl(text + "\n" + text, "two.stl").size(), 24);
}

/// A square of side 0.6, turned so that its walls are oblique, from `bottom` to `top` along z.
std::string prism_stl(double bottom, double top) {
  return binary_stl(cube_facets(1, [=](const Real3& point) {
    return Real3{0.24 * point[0] - 0.18 * point[1], 0.18 * point[0] + 0.24 * point[1],
                 point[2] < 0 ? bottom : top};
  }));
}

void expect_same(const Measures& found, const Measures& expected) {
  EXPECT_NEAR(found.solid_volume, expected.solid_volume, 1e-12);
  EXPECT_NEAR(found.wall, expected.wall, 1e-12);
}

TEST(Stl, KeepsItsOutlineWhereAnEndCapLiesInThePlaneOrInASide) {
  for (const std::string& lines : {walls, walls + "eb2.stl_reverse_normal = 1", std::string()}) {
    SCOPED_TRACE(lines);
    const Measures flat = measure_stl(2, prism_stl(-1, 1), lines);
    EXPECT_NEAR(std::min(flat.solid_volume, 1 - flat.solid_volume), 0.36, 0.004);
    for (const auto& [bottom, top] : {std::pair{0.0, 1.0}, {-1.0, 0.0}, {1e-8, 1.0}})
      expect_same(measure_stl(2, prism_stl(bottom, top), lines), flat);
    for (const double half : {0.5, 0.4999999})
      expect_same(measure_stl(3, prism_stl(-half, half), lines), flat);
  }
}

TEST(CutCells, AreThoseOfALongerBodyWhereOneIsFlushWithTheSides) {
  for (const std::string shape :
       {"eb2.geom_type = cylinder eb2.cylinder_radius = 0.3 eb2.cylinder_direction = 2 "
        "eb2.cylinder_center = 0.5 0.5 0.5 eb2.cylinder_height = {}",
        "eb2.geom_type = box eb2.box_lo = 0.2 0.2 0 eb2.box_hi = 0.7 0.7 {}",
        "eb2.geom_type = parser eb2.parser_function = "
        "min(0.09 - (x - 0.5)^2 - (y - 0.5)^2, {0} - z, {0} + z - 1)"}) {
    const auto with_top = [&](const std::string& top) {
      return measure(3, 16, walls + fmt::format(fmt::runtime(shape), top));
    };
    expect_same(with_top("1"), with_top("2"));
    expect_same(measure(2, 16, walls + fmt::format(fmt::runtime(shape), 1)), with_top("2"));
  }
}

TEST(Body, MustMatchOnPeriodicSides) {
  const auto check = [](int dimensions, const std::string& lines) {
    const Settings settings = flow_settings(dimensions, lines);
    Body(settings.body, settings.domain).require_periodic();
  };
  const std::string formula = "eb2.geom_type = parser eb2.parser_function = ";
  for (const int dimensions : {2, 3}) {
    for (const std::string& crossing :
         {ball + "eb2.sphere_center = 0.5 0.2 0.5", ball + "eb2.sphere_center = 0.5 0.8 0.5",
          formula + "0.2 - abs(x - 0.4 - 0.2 * y)"}) {
      EXPECT_THAT(error_of(Status::bad_input, [&] { check(dimensions, crossing); }),
                  HasSubstr("periodic sides along y"));
      check(dimensions, walls + crossing);
    }
    // These touch a side, come with their image, repeat, and differ by a sixth of a cell.
    check(dimensions, ball + "eb2.sphere_center = 0.5 0.3 0.5");
    check(dimensions, "eb2.geom_type = box eb2.box_lo = 0.2 0 0 eb2.box_hi = 0.7 0.5 1");
    check(dimensions, formula + "0.09 - (x - 0.5)^2 - min((y - 0.1)^2, (y - 1.1)^2)");
    check(dimensions, formula + "0.25 + 0.1 * sin(2 * pi * y) - abs(x - 0.5)");
    check(dimensions, formula + "0.245 + 0.01 * y - abs(x - 0.5)");
  }
  const Folder folder;
  const auto check_prism = [&](double bottom, double top) {
    check(3, "eb2.geom_type = stl eb2.stl_center = 0.5 0.5 0 eb2.stl_file = " +
                 folder.write("body.stl", prism_stl(bottom, top)).string());
  };
  check_prism(0, 1);
  check_prism(-1, 2);
  EXPECT_THAT(error_of(Status::bad_input, [&] { check_prism(0.5, 1.5); }), HasSubstr("along z"));
}

}  // namespace
}  // namespace keel::test
