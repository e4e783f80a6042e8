#include "keel/wind/exodus_reader.hpp"

#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <cmath>

#include "keel/output/files.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel::wind {
namespace {

constexpr Index most_parts = 100'000;
constexpr Index longest_name = 4096;

std::filesystem::path checked_as_netcdf(const std::filesystem::path& path) {
  const OpenFile readable(path, OpenFile::Mode::read);
  const std::string start = start_of_file(path, 4);
  if (!start.starts_with("CDF") && start != "\x89HDF") {
    refuse_file(path, "it is not an Exodus II file",
                "Unpack it if it is compressed, or convert it, as with meshio.");
  }
  return path;
}

}  // namespace

ExodusReader::ExodusReader(const std::filesystem::path& path) : file_(checked_as_netcdf(path)) {
  if (!is_exodus(file_)) {
    refuse_file(path, "it is a netCDF file, but holds no Exodus II mesh", "Check the path.");
  }
  nodal_names_ = names("name_nod_var", count("num_nod_var"));
}

bool ExodusReader::is_exodus(const Netcdf& file) {
  return file.find_dimension("num_nodes") && file.find_dimension("num_dim");
}

void ExodusReader::refuse(const std::string& cause) const {
  refuse_file(file_.path(), "the file is damaged: " + cause, "Export or copy it again.");
}

Index ExodusReader::count(const std::string& dimension) const {
  const std::optional<int> id = file_.find_dimension(dimension);
  const Index length = id ? file_.dimension(*id).length : 0;
  if (length < 0 || length > most_nodes) {
    refuse_file(file_.path(), fmt::format("{} is {}", dimension, length),
                fmt::format("The limit is {}.", most_nodes));
  }
  return length;
}

/// A length of -1 stands for any.
Netcdf::Variable ExodusReader::variable(const std::string& name,
                                        const std::vector<Index>& lengths) const {
  const std::optional<Netcdf::Variable> found = file_.find_variable(name);
  if (!found) refuse(fmt::format("it lacks the variable {}", name));
  const auto fits = [&](int id, Index length) {
    return length < 0 || file_.dimension(id).length == length;
  };
  if (!std::equal(found->dimensions.begin(), found->dimensions.end(), lengths.begin(),
                  lengths.end(), fits)) {
    refuse(fmt::format("{} has the wrong size", name));
  }
  return *found;
}

/// The first dimensions are read in `runs`, and the others whole.
template <class T>
std::vector<T> ExodusReader::read(const std::string& name, const std::vector<Index>& lengths,
                                  const std::vector<Portion::Run>& runs) const {
  const int id = variable(name, lengths).id;
  std::vector<std::size_t> starts;
  std::vector<std::size_t> counts;
  Index size = 1;
  for (std::size_t d = 0; d < lengths.size(); ++d) {
    const Portion::Run run = d < runs.size() ? runs[d] : Portion{}.of(lengths[d]);
    starts.push_back(run.first);
    counts.push_back(run.count);
    size = checked_product({size, run.count});
  }
  if (size == 0) return {};
  require_host_memory(checked_product({size, 2 * bytes_of<T>}), file_.path().string());
  std::vector<T> values(size);
  if constexpr (std::is_same_v<T, int>) {
    file_.check(nc_get_vara_int(file_.id(), id, starts.data(), counts.data(), values.data()), name);
  } else {
    file_.check(nc_get_vara_double(file_.id(), id, starts.data(), counts.data(), values.data()),
                name);
  }
  return values;
}

std::vector<Index> ExodusReader::integers(const std::string& name, Index length,
                                          const Portion& portion) const {
  const std::vector<double> values = read<double>(name, {length}, {portion.of(length)});
  if (!std::all_of(values.begin(), values.end(), [](double v) { return std::abs(v) < 0x1p53; })) {
    refuse(fmt::format("{} holds a number past 2^53", name));
  }
  return {values.begin(), values.end()};
}

/// Turns numbers from 1 to `limit` into numbers from 0.
std::vector<int> ExodusReader::numbers_below(Index limit, const std::string& name,
                                             const std::vector<Index>& lengths,
                                             const Portion::Run& rows) const {
  std::vector<int> numbers = read<int>(name, lengths, {rows});
  for (Index i = 0; i < std::ssize(numbers); ++i) {
    if (numbers[i] < 1 || numbers[i] > limit) {
      refuse(fmt::format("entry {} of {} is {}, outside 1 to {}",
                         std::ssize(numbers) / rows.count * rows.first + i + 1, name, numbers[i],
                         limit));
    }
    --numbers[i];
  }
  return numbers;
}

std::vector<std::string> ExodusReader::names(const std::string& name, Index count) const {
  if (count > most_parts) {
    refuse_file(file_.path(), fmt::format("{} has {} entries", name, count),
                fmt::format("The limit is {}.", most_parts));
  }
  std::vector<std::string> all(count);
  if (count == 0 || !file_.find_variable(name)) return all;
  const Netcdf::Variable found = variable(name, {count, -1});
  const auto width = static_cast<std::size_t>(
      std::clamp<Index>(file_.dimension(found.dimensions[1]).length, 0, longest_name));
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::string text(width, '\0');
    const std::size_t start[] = {i, 0};
    const std::size_t counts[] = {1, width};
    file_.check(nc_get_vara_text(file_.id(), found.id, start, counts, text.data()), name);
    all[i] = trimmed(text.c_str());
  }
  return all;
}

std::vector<Part> ExodusReader::parts(const std::string& prefix,
                                      const std::string& dimension) const {
  std::vector<Part> all;
  for (const std::string& name : names(prefix + "_names", count(dimension))) {
    all.push_back({name, std::ssize(all) + 1});
  }
  if (all.empty() || !file_.find_variable(prefix + "_prop1")) return all;
  const std::vector<Index> ids = integers(prefix + "_prop1", std::ssize(all), {});
  for (std::size_t i = 0; i < all.size(); ++i) all[i].id = ids[i];
  return all;
}

void ExodusReader::read_coordinates(Mesh& mesh, const Portion& portion) const {
  const Index nodes = count("num_nodes");
  const Portion::Run run = portion.of(nodes);
  const bool is_joined = !file_.find_variable("coordx") && file_.find_variable("coord");
  for (int axis = 0; axis < mesh.dimensions; ++axis) {
    const std::vector<double> values =
        is_joined ? read<double>("coord", {mesh.dimensions, nodes}, {{axis, 1}, run})
                  : read<double>(fmt::format("coord{}", "xyz"[axis]), {nodes}, {run});
    mesh.coordinates.resize(run.count);
    for (Index node = 0; node < run.count; ++node) {
      // Values that were never written read as 1e37.
      if (!(std::abs(values[node]) < 1e30))
        refuse(fmt::format("node {} is at {}", run.first + node + 1, values[node]));
      mesh.coordinates[node][axis] = values[node];
    }
  }
}

/// The block that comes after those of `mesh`.
Block ExodusReader::read_block(const Part& part, const Mesh& mesh, const Portion::Run& rows) const {
  const std::size_t number = mesh.blocks.size() + 1;
  Block block{part, mesh.dimensions == 2 ? Shape::quadrilateral : Shape::hexahedron};
  const Index elements = count(fmt::format("num_el_in_blk{}", number));
  if (elements == 0) return block;
  const Index corners = count(fmt::format("num_nod_per_el{}", number));
  const std::string table = fmt::format("connect{}", number);
  const std::string type = file_.text(variable(table, {elements, corners}).id, "elem_type");
  for (const Shape shape : {Shape::hexahedron, Shape::tetrahedron, Shape::wedge, Shape::pyramid,
                            Shape::quadrilateral, Shape::triangle}) {
    const ShapeFacts& facts = facts_of(shape);
    if (lower_case(type).starts_with(lower_case(facts.name.substr(0, 3))) &&
        facts.corners == corners && facts.dimensions == mesh.dimensions) {
      block.shape = shape;
      block.nodes = numbers_below(count("num_nodes"), table, {elements, corners}, rows);
      return block;
    }
  }
  refuse_file(file_.path(),
              fmt::format("{} has elements of type \"{}\" with {} nodes, in {} dimensions",
                          name_of(block), type, corners, mesh.dimensions),
              "keel takes HEX8, TETRA4, WEDGE6 and PYRAMID5 in 3-D, and QUAD4 and TRI3 in 2-D.");
}

/// The side set that comes after those of `mesh`.
SideSet ExodusReader::read_side_set(const Part& part, const Mesh& mesh,
                                    const std::vector<Index>& block_ends,
                                    const Portion& portion) const {
  const std::size_t number = mesh.side_sets.size() + 1;
  SideSet set{part};
  const Index size = count(fmt::format("num_side_ss{}", number));
  if (size == 0) return set;
  const Portion::Run rows = portion.of(size);
  const std::vector<int> elements =
      numbers_below(count("num_elem"), fmt::format("elem_ss{}", number), {size}, rows);
  const std::vector<int> sides = numbers_below(6, fmt::format("side_ss{}", number), {size}, rows);
  for (Index i = 0; i < rows.count; ++i) {
    const Block& block =
        mesh.blocks[std::upper_bound(block_ends.begin(), block_ends.end(), elements[i]) -
                    block_ends.begin()];
    if (sides[i] >= std::ssize(facts_of(block.shape).sides)) {
      refuse(fmt::format("{} names side {} of element {} in the file, which is a {} of {}",
                         name_of(set), sides[i] + 1, elements[i] + 1, facts_of(block.shape).name,
                         name_of(block)));
    }
    set.sides.push_back({elements[i], sides[i]});
  }
  return set;
}

Mesh ExodusReader::mesh(const Portion& portion) const {
  Mesh mesh{.name = file_.path().string(),
            .dimensions = static_cast<int>(count("num_dim")),
            .files = {file_.path()}};
  if (mesh.dimensions != 2 && mesh.dimensions != 3) {
    refuse(fmt::format("it has {} dimensions", mesh.dimensions));
  }
  require_host_memory(portion.of(count("num_nodes")).count * host_bytes_per_node, mesh.name);
  read_coordinates(mesh, portion);
  const Index elements = count("num_elem");
  const Portion::Run run = portion.of(elements);
  std::vector<Index> block_ends;
  Index start = 0;
  for (const Part& part : parts("eb", "num_el_blk")) {
    const Index size = count(fmt::format("num_el_in_blk{}", mesh.blocks.size() + 1));
    const Index first = std::clamp<Index>(run.first - start, 0, size);
    const Index last = std::clamp<Index>(run.first + run.count - start, 0, size);
    mesh.blocks.push_back(read_block(part, mesh, {first, last - first}));
    block_ends.push_back(start += size);
  }
  if (start != elements)
    refuse(fmt::format("its blocks hold {} of its {} elements", start, elements));
  mesh.count_elements();
  if (file_.find_variable("node_num_map"))
    mesh.node_ids = integers("node_num_map", count("num_nodes"), portion);
  if (file_.find_variable("elem_num_map"))
    mesh.element_ids = integers("elem_num_map", elements, portion);
  for (const Part& part : parts("ss", "num_side_sets"))
    mesh.side_sets.push_back(read_side_set(part, mesh, block_ends, portion));
  return mesh;
}

std::vector<double> ExodusReader::times() const {
  const Index records = count("time_step");
  return records == 0 ? std::vector<double>{} : read<double>("time_whole", {records}, {});
}

std::optional<int> ExodusReader::find_nodal(const std::string& name) const {
  for (int v = 0; v < std::ssize(nodal_names_); ++v) {
    if (lower_case(nodal_names_[v]) == lower_case(name)) return v;
  }
  return std::nullopt;
}

void ExodusReader::read_nodal(int number, Index record, Index first,
                              std::span<double> values) const {
  if (values.empty()) return;
  const Index nodes = count("num_nodes");
  std::vector<std::size_t> start{static_cast<std::size_t>(record), static_cast<std::size_t>(first)};
  std::vector<std::size_t> counts{1, values.size()};
  // Old files keep all variables in one array.
  const bool is_joined = file_.find_variable("vals_nod_var").has_value();
  if (is_joined) {
    start.insert(start.begin() + 1, number);
    counts.insert(counts.begin(), 1);
  }
  const Netcdf::Variable found =
      is_joined ? variable("vals_nod_var", {-1, -1, nodes})
                : variable(fmt::format("vals_nod_var{}", number + 1), {-1, nodes});
  file_.check(nc_get_vara_double(file_.id(), found.id, start.data(), counts.data(), values.data()),
              nodal_names_[number]);
}

std::vector<double> ExodusReader::read_record(const std::string& name, Index record) const {
  const Netcdf::Variable found = variable(name, {-1, -1});
  std::vector<double> values(count(file_.dimension(found.dimensions[1]).name));
  const std::size_t start[] = {static_cast<std::size_t>(record), 0};
  const std::size_t counts[] = {1, values.size()};
  file_.check(nc_get_vara_double(file_.id(), found.id, start, counts, values.data()), name);
  return values;
}

}  // namespace keel::wind
