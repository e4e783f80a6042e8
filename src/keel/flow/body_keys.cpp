#include <fmt/format.h>

#include "keel/flow/key_readers.hpp"

namespace keel::flow {
namespace {

using Shape = BodySettings::Shape;

/// The keys of one shape. They may be absent or unfit unless it is the chosen one.
class ShapeKeys {
 public:
  ShapeKeys(const Section& eb2, std::string prefix, bool is_chosen, int dimensions)
      : section(eb2.needed_if(is_chosen)),
        prefix_(std::move(prefix)),
        dimensions_(is_chosen ? dimensions : 0) {}

  Real3 point(const std::string& key, const std::string& help,
              std::optional<double> fallback = required) const {
    return read_point(section, prefix_ + key, fallback, help, dimensions_);
  }
  double length(const std::string& key, const std::string& help) {
    return section.real(prefix_ + key, required, help, dimensions_ > 0 ? Range::above(0) : Range{});
  }
  bool has_fluid_inside(bool fallback = false) {
    return section.flag(prefix_ + "has_fluid_inside", fallback,
                        "The fluid is inside it, and the solid around it.");
  }

  Section section;

 private:
  std::string prefix_;
  int dimensions_;
};

BodySettings read_shape(Shape shape, const Section& eb2, bool is_chosen, int dimensions) {
  const auto keys_of = [&](const std::string& prefix) {
    return ShapeKeys(eb2, prefix, is_chosen, dimensions);
  };
  BodySettings body{.shape = shape};
  if (shape == Shape::sphere) {
    ShapeKeys keys = keys_of("sphere_");
    body.centre = keys.point("center", "The centre of a sphere, or in 2D of a disc.");
    body.radius = keys.length("radius", "Its radius.");
    body.has_fluid_inside = keys.has_fluid_inside();
  } else if (shape == Shape::box) {
    ShapeKeys keys = keys_of("box_");
    body.box = {keys.point("lo", "The lower corner of a box."),
                keys.point("hi", "Its upper corner.")};
    body.has_fluid_inside = keys.has_fluid_inside();
    for (int d = 0; is_chosen && d < dimensions; ++d) {
      body.centre[d] = (body.box.lower[d] + body.box.upper[d]) / 2;
      if (body.box.lower[d] < body.box.upper[d] || !keys.section.sound({"box_lo"})) continue;
      keys.section.complain("box_hi", fmt::format("the box has no width along {}", "xyz"[d]),
                            "Put eb2.box_hi above eb2.box_lo.");
    }
  } else if (shape == Shape::cylinder) {
    ShapeKeys keys = keys_of("cylinder_");
    body.centre = keys.point("center", "The centre of a cylinder.");
    body.radius = keys.length("radius", "Its radius.");
    body.axis =
        static_cast<int>(keys.section.integer("cylinder_direction", required, "Its axis.", {0, 2}));
    body.height = keys.section.real("cylinder_height", -1, "Its length; endless if negative.");
    body.has_fluid_inside = keys.has_fluid_inside();
  } else if (shape == Shape::plane) {
    ShapeKeys keys = keys_of("plane_");
    body.centre = keys.point("point", "A point of a plane.");
    body.normal = keys.point("normal", "Its normal, which points into the solid.");
    if (is_chosen && body.normal == Real3{})
      keys.section.complain("plane_normal", "the plane's normal is 0", "Point it into the solid.");
  } else if (shape == Shape::torus) {
    ShapeKeys keys = keys_of("torus_");
    body.centre = keys.point("center", "The centre of a torus around the z axis.");
    body.radius = keys.length("small_radius", "The radius of its tube.");
    body.large_radius = keys.length("large_radius", "The radius of its ring.");
    body.has_fluid_inside = keys.has_fluid_inside(true);
  } else if (shape == Shape::formula) {
    ShapeKeys keys = keys_of("");
    body.formula = Formula::read(keys.section, "parser_function", required,
                                 "A formula of x, y and z that is positive in the solid.");
  } else if (shape == Shape::stl) {
    ShapeKeys keys = keys_of("stl_");
    body.stl_file =
        read_path(keys.section, "stl_file", required,
                  "A closed surface, as ASCII or binary STL. A 2D run takes its cut at z = 0.");
    body.stl_scale =
        keys.section.real("stl_scale", 1, "A factor on its coordinates.", Range::above(0));
    const auto shift =
        keys.section.reals("stl_center", std::vector{0.0, 0.0, 0.0}, "Where its origin goes.",
                           {static_cast<std::size_t>(dimensions), 3, true});
    std::copy(shift.begin(), shift.end(), body.centre.begin());
    body.has_fluid_inside = keys.section.flag(
        "stl_reverse_normal", false, "Swaps fluid and solid. Otherwise the facets face the fluid.");
  }
  return body;
}

}  // namespace

void read_body_keys(Keys& keys, Settings& settings) {
  Section eb2 = keys.section("eb2");
  const auto chosen = eb2.choice<Shape>(
      "geom_type", "all_regular", "The body, if any.",
      {{"all_regular", "sphere", "box", "cylinder", "plane", "torus", "parser", "stl"},
       {"combustor", "Piston-Cylinder", "Line-Piston-Cylinder", "Inflow-Pipe", "Mixing-Pipe",
        "Square-Grid"}});
  if (eb2.exists() && !eb2.has("geom_type"))
    settings.notes.emplace_back("there is no body, as the deck has no eb2.geom_type.");
  for (const Shape shape : {Shape::sphere, Shape::box, Shape::cylinder, Shape::plane, Shape::torus,
                            Shape::formula, Shape::stl}) {
    BodySettings body = read_shape(shape, eb2, shape == chosen, settings.domain.dimensions);
    if (shape == chosen) settings.body = std::move(body);
  }
  settings.body.small_volume_fraction = eb2.real(
      "small_volfrac", 1e-14, "A cell with a smaller share of fluid becomes solid.", {0, 0.1});
  eb2.ignore(
      {"max_grid_size", "maxiter", "cover_multiple_cuts", "extend_domain_face", "num_coarsen_opt"});
  // The sizes of IAMR's hard-coded shapes, which geom_type refuses.
  for (const char* block : {"combustor", "pipe", "square_grid"}) keys.section(block).ignore_all();
}

}  // namespace keel::flow
