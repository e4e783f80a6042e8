#include "keel/wind/exodus_writer.hpp"

#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <functional>

namespace keel::wind {
namespace {

constexpr int name_width = 256;

/// Defines variables, and keeps their values back until the header is complete.
class Definitions {
 public:
  explicit Definitions(Netcdf& file) : file_(file) {}

  int dimension(const std::string& name, Index length) {
    return file_.add_dimension({name, length, false});
  }

  int add(const std::string& name, int type, const std::vector<int>& dimensions,
          const std::function<std::vector<double>()>& values) {
    const int id = file_.add_variable(name, type, dimensions).id;
    writes_.emplace_back(
        [=, this] { file_.check(nc_put_var_double(file_.id(), id, values().data()), name); });
    return id;
  }

  /// A list with one value, `of(item)`, for each of `items`, which must outlive this.
  template <class Items, class Of>
  int add_list(const std::string& name, int type, const std::vector<int>& dimensions,
               const Items& items, const Of& of) {
    return add(name, type, dimensions, [&items, of] {
      std::vector<double> values(items.size());
      std::transform(items.begin(), items.end(), values.begin(), of);
      return values;
    });
  }

  void add_names(const std::string& name, int dimension, const std::vector<std::string>& names) {
    const int id =
        file_.add_variable(name, NC_CHAR, {dimension, *file_.find_dimension("len_name")}).id;
    std::string text(names.size() * name_width, '\0');
    for (std::size_t i = 0; i < names.size(); ++i)
      names[i].copy(&text[i * name_width], name_width - 1);
    writes_.emplace_back(
        [=, this] { file_.check(nc_put_var_text(file_.id(), id, text.data()), name); });
  }

  /// The ids and names of blocks or side sets.
  template <class P, class IsFilled>
  int add_parts(const std::string& prefix, const std::string& count, const std::vector<P>& parts,
                const IsFilled& is_filled) {
    const int along = dimension(count, std::ssize(parts));
    add_list(prefix + "_status", NC_INT, {along}, parts, is_filled);
    const int ids =
        add_list(prefix + "_prop1", NC_INT, {along}, parts, [](const P& p) { return p.id; });
    file_.set(ids, "name", "ID");
    std::vector<std::string> names;
    names.reserve(parts.size());
    for (const P& part : parts) names.push_back(name_of(part));
    add_names(prefix + "_names", along, names);
    return along;
  }

  void write() {
    file_.check(nc_enddef(file_.id()), "its header");
    for (const auto& write : writes_) write();
  }

 private:
  Netcdf& file_;
  std::vector<std::function<void()>> writes_;
};

void define_id_map(Definitions& out, const std::string& name, int along,
                   const std::vector<Index>& ids) {
  const auto fits = [](Index id) { return id > 0 && id <= most_nodes; };
  if (ids.empty() || !std::all_of(ids.begin(), ids.end(), fits)) return;
  out.add_list(name, NC_INT, {along}, ids, [](Index id) { return id; });
}

void define_blocks(Netcdf& file, Definitions& out, const Mesh& mesh,
                   const std::vector<std::string>& variables, int time) {
  const auto is_filled = [](const Block& block) { return !block.nodes.empty(); };
  const int blocks = out.add_parts("eb", "num_el_blk", mesh.blocks, is_filled);
  for (std::size_t b = 1; b <= mesh.blocks.size(); ++b) {
    const Block& block = mesh.blocks[b - 1];
    if (!is_filled(block)) continue;
    const int elements = out.dimension(fmt::format("num_el_in_blk{}", b), block.size());
    const int corners =
        out.dimension(fmt::format("num_nod_per_el{}", b), facts_of(block.shape).corners);
    const int table = out.add_list(fmt::format("connect{}", b), NC_INT, {elements, corners},
                                   block.nodes, [](int node) { return node + 1; });
    file.set(table, "elem_type", facts_of(block.shape).name);
    for (std::size_t v = 1; v <= variables.size(); ++v) {
      file.add_variable(fmt::format("vals_elem_var{}eb{}", v, b), NC_DOUBLE, {time, elements});
    }
  }
  if (variables.empty()) return;
  const int along = out.dimension("num_elem_var", std::ssize(variables));
  out.add_names("name_elem_var", along, variables);
  std::vector<double> table;
  for (const Block& block : mesh.blocks)
    table.insert(table.end(), variables.size(), is_filled(block));
  out.add("elem_var_tab", NC_INT, {blocks, along}, [table] { return table; });
}

void define_side_sets(Definitions& out, const Mesh& mesh) {
  if (mesh.side_sets.empty()) return;
  out.add_parts("ss", "num_side_sets", mesh.side_sets,
                [](const SideSet& set) { return !set.sides.empty(); });
  for (std::size_t s = 1; s <= mesh.side_sets.size(); ++s) {
    const std::vector<Side>& sides = mesh.side_sets[s - 1].sides;
    if (sides.empty()) continue;
    const int along = out.dimension(fmt::format("num_side_ss{}", s), std::ssize(sides));
    out.add_list(fmt::format("elem_ss{}", s), NC_INT, {along}, sides,
                 [](const Side& side) { return side.element + 1; });
    out.add_list(fmt::format("side_ss{}", s), NC_INT, {along}, sides,
                 [](const Side& side) { return side.side + 1; });
  }
}

}  // namespace

void create_exodus(const std::filesystem::path& path, const Mesh& mesh,
                   const ExodusContents& contents) {
  constexpr int most_in_small_variable = 100'000'000;
  PendingFile pending(path);
  Netcdf file(pending.draft(), std::max(mesh.nodes(), mesh.elements()) > most_in_small_variable
                                   ? Netcdf::Writing::large_variables
                                   : Netcdf::Writing::small_variables);
  for (const char* name : {"api_version", "version"})
    file.set(Netcdf::global, name, NC_FLOAT, 8.03);
  file.set(Netcdf::global, "floating_point_word_size", NC_INT, sizeof(double));
  file.set(Netcdf::global, "file_size", NC_INT, 1);
  file.set(Netcdf::global, "maximum_name_length", NC_INT, name_width - 1);
  file.set(Netcdf::global, "int64_status", NC_INT, 0);
  file.set(Netcdf::global, "title", "keel wind");
  for (const auto& [name, text] : contents.attributes) file.set(Netcdf::global, name.c_str(), text);

  Definitions out(file);
  out.dimension("len_string", 33);
  out.dimension("len_line", 81);
  out.dimension("four", 4);
  out.dimension("len_name", name_width);
  const int time = file.add_dimension({"time_step", 0, true});
  const int axes = out.dimension("num_dim", mesh.dimensions);
  const int nodes = out.dimension("num_nodes", mesh.nodes());
  const int elements = out.dimension("num_elem", mesh.elements());
  file.add_variable("time_whole", NC_DOUBLE, {time});
  std::vector<std::string> axis_names;
  for (int axis = 0; axis < mesh.dimensions; ++axis) {
    axis_names.emplace_back(1, "xyz"[axis]);
    out.add_list("coord" + axis_names.back(), NC_DOUBLE, {nodes}, mesh.coordinates,
                 [axis](const Vec3& position) { return position[axis]; });
  }
  out.add_names("coor_names", axes, axis_names);
  define_id_map(out, "node_num_map", nodes, mesh.node_ids);
  define_id_map(out, "elem_num_map", elements, mesh.element_ids);
  define_blocks(file, out, mesh, contents.elemental, time);
  define_side_sets(out, mesh);
  if (!contents.nodal.empty()) {
    out.add_names("name_nod_var", out.dimension("num_nod_var", std::ssize(contents.nodal)),
                  contents.nodal);
  }
  for (std::size_t v = 1; v <= contents.nodal.size(); ++v) {
    file.add_variable(fmt::format("vals_nod_var{}", v), NC_DOUBLE, {time, nodes});
  }
  for (const auto& [name, size] : contents.arrays) {
    file.add_variable(name, NC_DOUBLE, {time, out.dimension("num_" + name, size)});
  }
  out.write();
  file.close();
  pending.commit();
}

RecordWriter::RecordWriter(const std::filesystem::path& path, const std::string& record_dimension)
    : file_(path, Netcdf::Writing::more_records),
      record_(file_.dimension(file_.find_dimension(record_dimension).value_or(-1)).length) {}

void RecordWriter::write(const std::string& variable, Index first, std::span<const double> values) {
  int id = 0;
  file_.check(nc_inq_varid(file_.id(), variable.c_str(), &id), variable);
  int rank = 0;
  std::vector<int> dimensions(NC_MAX_VAR_DIMS);
  file_.check(nc_inq_var(file_.id(), id, nullptr, nullptr, &rank, dimensions.data(), nullptr),
              variable);
  require(rank <= 3, "a record has at most two dimensions");
  const std::size_t inner = rank == 3 ? file_.dimension(dimensions[2]).length : 1;
  const std::size_t start[] = {static_cast<std::size_t>(record_), static_cast<std::size_t>(first),
                               0};
  const std::size_t counts[] = {1, values.size() / inner, inner};
  file_.check(nc_put_vara_double(file_.id(), id, start, counts, values.data()), variable);
}

void RecordWriter::finish(bool waits) {
  file_.close();
  if (waits) OpenFile(file_.path(), OpenFile::Mode::write).sync();
}

}  // namespace keel::wind
