#include "keel/wind/mesh.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "keel/input/complaints.hpp"
#include "keel/runtime/host.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel::wind {
namespace {

template <class P>
std::vector<int> find_parts(const Mesh& mesh, const std::vector<P>& parts, const Targets& targets,
                            const std::string& noun, const std::string& prefix) {
  std::vector<int> found;
  for (const std::string& wanted : targets.names) {
    const std::string name = lower_case(wanted);
    const auto has_name = [&](const P& part) { return lower_case(part.name) == name; };
    const bool is_name = std::any_of(parts.begin(), parts.end(), has_name);
    const auto matches = [&](const P& part) {
      return is_name ? has_name(part) : prefix + std::to_string(part.id) == name;
    };
    if (std::none_of(parts.begin(), parts.end(), matches)) {
      std::vector<std::string> names;
      names.reserve(parts.size());
      for (const P& part : parts) names.push_back(name_of(part));
      refuse_at(targets.place, fmt::format("{} has no {} \"{}\"", mesh.name, noun, wanted),
                names.empty() ? "It has none at all."
                              : fmt::format("{}It has: {}.", suggestion(wanted, names),
                                            fmt::join(names, ", ")));
    }
    for (int number = 0; number < std::ssize(parts); ++number) {
      if (matches(parts[number]) && std::count(found.begin(), found.end(), number) == 0)
        found.push_back(number);
    }
  }
  return found;
}

std::vector<int> marked_numbers(const std::vector<bool>& marks) {
  std::vector<int> numbers;
  for (int i = 0; i < std::ssize(marks); ++i) {
    if (marks[i]) numbers.push_back(i);
  }
  return numbers;
}

}  // namespace

std::string name_of(const Block& block) {
  return block.name.empty() ? fmt::format("block_{}", block.id) : block.name;
}

std::string name_of(const SideSet& set) {
  return set.name.empty() ? fmt::format("surface_{}", set.id) : set.name;
}

std::string format_position(const Vec3& position) {
  return fmt::format("({:.6g}, {:.6g}, {:.6g})", position.x, position.y, position.z);
}

void refuse_at(const Place& place, const std::string& cause, const std::string& remedy) {
  throw refusal_of({{place, cause, remedy}});
}

void require_host_memory(Index bytes, const std::string& purpose) {
  constexpr Index surely_free = 1 << 24;
  if (bytes <= surely_free || bytes <= host_available_bytes()) return;
  throw Error(Status::cannot_run,
              fmt::format("{} needs {} of host memory on each rank, and {} is free", purpose,
                          format_bytes(bytes), format_bytes(host_available_bytes())),
              "Spread the ranks over more machines, or use a smaller mesh.");
}

Bounds bounds_of_all(const std::vector<Vec3>& positions) {
  Bounds bounds;
  for (const Vec3& position : positions) bounds.add(position);
  for (const Bounds& other : ranks::gather(std::vector{bounds})) bounds.add(other);
  return bounds;
}

void Mesh::count_elements() {
  block_starts = {0};
  for (const Block& block : blocks) {
    block_starts.push_back(
        checked_int(Index{block_starts.back()} + block.size(), "the number of elements"));
  }
}

PerCorner<Vec3> Mesh::corners_of(const Element& element) const {
  PerCorner<Vec3> corners{};
  for (int c = 0; c < std::ssize(element.nodes); ++c) corners[c] = coordinates[element.nodes[c]];
  return corners;
}

std::vector<int> Mesh::nodes_of(const Side& side) const {
  const Element owner = element(side.element);
  std::vector<int> ring = facts_of(owner.shape).sides[side.side];
  for (int& corner : ring) corner = owner.nodes[corner];
  return ring;
}

std::string Mesh::describe_element(int number) const {
  const Element described = element(number);
  Vec3 sum{};
  for (const int node : described.nodes) sum += coordinates[node];
  return fmt::format("element {} of {}, at {}",
                     element_ids.empty() ? Index{number} + 1 : element_ids[number],
                     name_of(blocks[described.block]),
                     format_position((1.0 / static_cast<double>(described.nodes.size())) * sum));
}

std::vector<int> Mesh::find_blocks(const Targets& targets) const {
  for (const std::string& wanted : targets.names) {
    if (lower_case(wanted) == "all_blocks") return marked_numbers(std::vector(blocks.size(), true));
  }
  return find_parts(*this, blocks, targets, "block", "block_");
}

std::vector<int> Mesh::find_side_sets(const Targets& targets) const {
  return find_parts(*this, side_sets, targets, "side set", "surface_");
}

std::vector<int> Mesh::nodes_of_blocks(const std::vector<int>& numbers) const {
  std::vector<bool> marks(nodes());
  for (const int number : numbers) {
    for (const int node : blocks[number].nodes) marks[node] = true;
  }
  return marked_numbers(marks);
}

std::vector<int> Mesh::nodes_of_side_sets(const std::vector<int>& numbers) const {
  std::vector<bool> marks(nodes());
  for (const int number : numbers) {
    for (const Side& side : side_sets[number].sides) {
      for (const int node : nodes_of(side)) marks[node] = true;
    }
  }
  return marked_numbers(marks);
}

}  // namespace keel::wind
