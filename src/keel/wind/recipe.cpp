#include "keel/wind/recipe.hpp"

#include <fmt/format.h>

#include <cmath>

#include "keel/input/keys.hpp"
#include "keel/wind/motion.hpp"

namespace keel::wind {
namespace {

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (true) {
    const std::size_t end = text.find(separator);
    parts.emplace_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

class RecipeReader {
 public:
  explicit RecipeReader(Place place) : place_(std::move(place)) {}

  std::vector<Box> read(const std::string& recipe) const {
    std::vector<Box> boxes;
    for (const std::string& option : split_at(recipe, '|')) {
      const std::size_t colon = std::min(option.find(':'), option.size());
      const std::string name = lower_case(trimmed(option.substr(0, colon)));
      const std::string value = option.substr(std::min(colon + 1, option.size()));
      if (boxes.empty() || name == "and" || name == "joined") {
        boxes.push_back(box_of(value));
        boxes.back().is_joined = name == "joined";
        if (boxes.back().dimensions != boxes[0].dimensions) refuse(option, "Mix no 2-D with 3-D.");
      } else {
        apply(name, value, boxes.back());
      }
    }
    for (const Box& box : boxes) {
      for (int axis = 0; axis < box.dimensions; ++axis) {
        if (box.low[axis] == box.high[axis] && !(box.is_ring && axis == 1))
          refuse(recipe, "Give the low corner and then the high one, as in bbox:0,0,2,1.");
      }
    }
    return boxes;
  }

 private:
  [[noreturn]] void refuse(const std::string& part, const std::string& remedy) const {
    refuse_at(place_, fmt::format("cannot generate a mesh from \"{}\"", part), remedy);
  }

  std::vector<double> numbers(const std::string& text, char separator, int count) const {
    std::vector<double> values;
    for (const std::string& word : split_at(text, separator)) {
      values.push_back(parse_number(word).value_or(NAN));
      if (!std::isfinite(values.back())) refuse(text, fmt::format("\"{}\" is not a number.", word));
    }
    if (count > 0 && std::ssize(values) != count) {
      refuse(text, fmt::format("Give {} numbers, with commas between them.", count));
    }
    return values;
  }

  Vec3 vector(const std::string& text, const Box& box, double rest) const {
    const std::vector<double> v = numbers(text, ',', box.dimensions);
    return {v[0], v[1], box.dimensions == 3 ? v[2] : rest};
  }

  Box box_of(const std::string& text) const {
    const std::vector<double> counts = numbers(lower_case(text), 'x', 0);
    Box box{.dimensions = static_cast<int>(counts.size())};
    if (box.dimensions < 2 || box.dimensions > 3)
      refuse(text, "Give the cells as 10x20x5 or 10x20.");
    double nodes = 1;
    for (int axis = 0; axis < box.dimensions; ++axis) {
      nodes *= counts[axis] + 1;
      if (counts[axis] < 1 || counts[axis] != std::floor(counts[axis]) ||
          nodes > most_nodes / 8.0) {
        refuse(text,
               fmt::format("Give whole numbers from 1 up, for at most {} nodes.", most_nodes / 8));
      }
      box.cells[axis] = static_cast<int>(counts[axis]);
      box.high[axis] = counts[axis];
    }
    if (box.dimensions == 2) box.shape = Shape::quadrilateral;
    return box;
  }

  void apply(const std::string& name, const std::string& value, Box& box) const {
    const int n = box.dimensions;
    if (name == "bbox") {
      const std::vector<double> ends = numbers(value, ',', 2 * n);
      for (int axis = 0; axis < n; ++axis) {
        box.low[axis] = ends[axis];
        box.high[axis] = ends[n + axis];
      }
      box.offset = {};
    } else if (name == "ring") {
      const std::vector<double> radii = numbers(value, ',', 2);
      if (box.cells[1] < 3) refuse(name, "A ring needs 3 cells or more around it.");
      box.is_ring = true;
      box.low.x = radii[0];
      box.high.x = radii[1];
    } else if (name == "scale") {
      const Vec3 sizes = vector(value, box, 1);
      for (int axis = 0; axis < n; ++axis)
        box.high[axis] = box.low[axis] + sizes[axis] * box.cells[axis];
    } else if (name == "offset") {
      box.offset = dot(box.matrix, vector(value, box, 0) - (box.is_ring ? Vec3{} : box.low));
    } else if (name == "rotate") {
      rotate(value, box);
    } else if (name == "growth") {
      box.growth = vector(value, box, 1);
      if (min(box.growth.x, min(box.growth.y, box.growth.z)) <= 0)
        refuse(value, "Give ratios above 0.");
    } else if (name == "focus") {
      const std::vector<double> given = numbers(value, ',', n + 1);
      box.focus = {given[0], given[1], n == 3 ? given[2] : 0};
      box.focus_size = given[n];
    } else if (name == "distort") {
      box.distortion = numbers(value, ',', 1)[0];
    } else if (name == "sideset") {
      box.sides += trimmed(value);
      if (box.sides.find_first_not_of(n == 3 ? "xXyYzZ" : "xXyY") != std::string::npos) {
        refuse(value, "Name the faces by x, y and z at the low end, and X, Y and Z at the high.");
      }
    } else if (name == "names") {
      box.side_names = split_at(value, ',');
    } else if (name == "block") {
      box.name = trimmed(value);
    } else if (name == "tets" && n == 3) {
      box.shape = Shape::tetrahedron;
    } else if (name == "wedges" && n == 3) {
      box.shape = Shape::wedge;
    } else if (name == "pyramids" && n == 3) {
      box.shape = Shape::pyramid;
    } else if (name == "tris" && n == 2) {
      box.shape = Shape::triangle;
    } else if (name != "show" && name != "nodeset") {
      refuse(name,
             "The options are bbox, scale, offset, rotate, sideset, names, block, growth, focus, "
             "distort, "
             "ring, and, joined; tets, wedges and pyramids in 3-D; and tris in 2-D.");
    }
    if (box.focus_size > 0 && box.growth != Vec3{1, 1, 1})
      refuse(name, "Give growth or focus, not both.");
  }

  void rotate(const std::string& value, Box& box) const {
    const std::vector<std::string> words = split_at(lower_case(value), ',');
    for (std::size_t i = 0; i < words.size(); i += 2) {
      const std::size_t axis = std::string("xyz").find(words[i]);
      if (words[i].size() != 1 || axis > 2 || i + 1 == words.size() ||
          (box.dimensions == 2 && axis != 2)) {
        refuse(value, "Give pairs of an axis and degrees, as in rotate:z,30.");
      }
      Vec3 about{};
      about[static_cast<int>(axis)] = 1;
      const Mat3 turn =
          rotation_about(about, numbers(words[i + 1], ',', 1)[0] * radians_per_degree);
      box.matrix = dot(turn, box.matrix);
      box.offset = dot(turn, box.offset);
    }
  }

  Place place_;
};

}  // namespace

std::vector<Box> read_recipe(const std::string& recipe, const Place& place) {
  return RecipeReader(place).read(recipe);
}

}  // namespace keel::wind
