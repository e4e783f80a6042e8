#include "keel/wind/exodus_writer.hpp"

#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <functional>

#include "keel/output/shared_file.hpp"
#include "keel/wind/slab_writer.hpp"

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

  int add(const std::string& name, const std::vector<int>& dimensions,
          const std::vector<Index>& values) {
    const int id = file_.add_variable(name, NC_INT, dimensions).id;
    writes_.emplace_back(
        [=, this] { file_.check(nc_put_var_long(file_.id(), id, values.data()), name); });
    return id;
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
  template <class P>
  int add_parts(const std::string& prefix, const std::string& count, const std::vector<P>& parts,
                const std::vector<Index>& sizes) {
    const int along = dimension(count, std::ssize(parts));
    add(prefix + "_status", {along}, mapped(sizes, [](Index size) { return min<Index>(size, 1); }));
    file_.set(add(prefix + "_prop1", {along}, mapped(parts, [](const P& p) { return p.id; })),
              "name", "ID");
    add_names(prefix + "_names", along, mapped(parts, [](const P& p) { return name_of(p); }));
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

/// What no rank can tell from its own slab.
struct Census {
  explicit Census(const MeshSlab& slab)
      : has_node_ids(are_usable(slab.node_ids)),
        has_element_ids(are_usable(slab.element_ids)),
        sides(mapped(slab.side_sets,
                     [](const SideSet& set) { return Slabs(std::ssize(set.sides)); })) {}

  static bool are_usable(const std::vector<Index>& ids) {
    const auto fits = [](Index id) { return id > 0 && id <= most_nodes; };
    return ranks::max(Index{ids.empty()                                 ? 0
                            : std::all_of(ids.begin(), ids.end(), fits) ? 1
                                                                        : 2}) == 1;
  }

  bool has_node_ids;
  bool has_element_ids;
  std::vector<Slabs> sides;
};

void define_blocks(Netcdf& file, Definitions& out, const Mesh& mesh,
                   const std::vector<std::string>& variables, int time) {
  const auto is_filled = [](const Block& block) { return block.total > 0; };
  const int blocks =
      out.add_parts("eb", "num_el_blk", mesh.blocks,
                    mapped(mesh.blocks, [](const Block& block) { return Index{block.total}; }));
  for (std::size_t b = 1; b <= mesh.blocks.size(); ++b) {
    const Block& block = mesh.blocks[b - 1];
    if (!is_filled(block)) continue;
    const int elements = out.dimension(fmt::format("num_el_in_blk{}", b), block.total);
    const int corners =
        out.dimension(fmt::format("num_nod_per_el{}", b), facts_of(block.shape).corners);
    const int table =
        file.add_variable(fmt::format("connect{}", b), NC_INT, {elements, corners}).id;
    file.set(table, "elem_type", facts_of(block.shape).name);
    for (std::size_t v = 1; v <= variables.size(); ++v) {
      file.add_variable(fmt::format("vals_elem_var{}eb{}", v, b), NC_DOUBLE, {time, elements});
    }
  }
  if (variables.empty()) return;
  const int along = out.dimension("num_elem_var", std::ssize(variables));
  out.add_names("name_elem_var", along, variables);
  std::vector<Index> table;
  for (const Block& block : mesh.blocks)
    table.insert(table.end(), variables.size(), is_filled(block));
  out.add("elem_var_tab", {blocks, along}, table);
}

void define_side_sets(Netcdf& file, Definitions& out, const Mesh& mesh, const Census& census) {
  if (mesh.side_sets.empty()) return;
  const std::vector<Index> sizes =
      mapped(census.sides, [](const Slabs& sides) { return sides.all(); });
  out.add_parts("ss", "num_side_sets", mesh.side_sets, sizes);
  for (std::size_t s = 1; s <= sizes.size(); ++s) {
    if (sizes[s - 1] == 0) continue;
    const int along = out.dimension(fmt::format("num_side_ss{}", s), sizes[s - 1]);
    for (const char* kind : {"elem", "side"})
      file.add_variable(fmt::format("{}_ss{}", kind, s), NC_INT, {along});
  }
}

/// Writes the header and the short lists, and leaves room for the slabs.
void lay_out(const std::filesystem::path& path, const MeshSlab& mesh, const Census& census,
             const ExodusContents& contents) {
  constexpr int most_in_small_variable = 100'000'000;
  Netcdf file(path, max(mesh.node_slabs.all(), mesh.element_slabs.all()) > most_in_small_variable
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
  const int nodes = out.dimension("num_nodes", mesh.node_slabs.all());
  const int elements = out.dimension("num_elem", mesh.element_slabs.all());
  file.add_variable("time_whole", NC_DOUBLE, {time});
  std::vector<std::string> axis_names;
  for (int axis = 0; axis < mesh.dimensions; ++axis) {
    axis_names.emplace_back(1, "xyz"[axis]);
    file.add_variable("coord" + axis_names.back(), NC_DOUBLE, {nodes});
  }
  out.add_names("coor_names", axes, axis_names);
  if (census.has_node_ids) file.add_variable("node_num_map", NC_INT, {nodes});
  if (census.has_element_ids) file.add_variable("elem_num_map", NC_INT, {elements});
  define_blocks(file, out, mesh, contents.elemental, time);
  define_side_sets(file, out, mesh, census);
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
}

void write_slabs(const std::filesystem::path& path, const MeshSlab& slab,
                 const std::vector<Vec3>& coordinates, const Census& census) {
  SlabWriter out(path);
  const Index first_node = slab.node_slabs.first();
  const auto first_element = static_cast<int>(slab.element_slabs.first());
  const auto narrowed = [](Index id) { return static_cast<int>(id); };
  for (int axis = 0; axis < slab.dimensions; ++axis) {
    out.write(fmt::format("coord{}", "xyz"[axis]), first_node,
              mapped(coordinates, [&](const Vec3& position) { return position[axis]; }));
  }
  if (census.has_node_ids) out.write("node_num_map", first_node, mapped(slab.node_ids, narrowed));
  if (census.has_element_ids)
    out.write("elem_num_map", first_element, mapped(slab.element_ids, narrowed));
  const std::vector<Index> firsts = slab.firsts_in_blocks();
  for (std::size_t b = 0; b < slab.blocks.size(); ++b) {
    const Block& block = slab.blocks[b];
    out.write(fmt::format("connect{}", b + 1), firsts[b] * corners_in(block.shape),
              mapped(block.nodes, [](int node) { return node + 1; }));
  }
  for (std::size_t s = 0; s < slab.side_sets.size(); ++s) {
    const std::vector<Side>& sides = slab.side_sets[s].sides;
    out.write(fmt::format("elem_ss{}", s + 1), census.sides[s].first(),
              mapped(sides, [&](const Side& side) { return first_element + side.element + 1; }));
    out.write(fmt::format("side_ss{}", s + 1), census.sides[s].first(),
              mapped(sides, [](const Side& side) { return side.side + 1; }));
  }
  if (ranks::size() > 1) out.sync();  // The commit syncs only the root's machine.
}

}  // namespace

void create_exodus(const std::filesystem::path& path, const MeshSlab& slab,
                   const std::vector<Vec3>& coordinates, const ExodusContents& contents) {
  const Census census(slab);
  SharedFile file(path);
  ranks::on_root([&] { lay_out(file.draft(), slab, census, contents); });
  write_slabs(file.draft(), slab, coordinates, census);
  file.commit();
}

RecordWriter::RecordWriter(const std::filesystem::path& path, const std::string& record_dimension)
    : file_(path, Netcdf::Writing::more_records),
      record_(file_.dimension(file_.find_dimension(record_dimension).value_or(-1)).length) {}

void RecordWriter::write(const std::string& variable, std::span<const double> values) {
  int id = 0;
  file_.check(nc_inq_varid(file_.id(), variable.c_str(), &id), variable);
  int rank = 0;
  std::vector<int> dimensions(NC_MAX_VAR_DIMS);
  file_.check(nc_inq_var(file_.id(), id, nullptr, nullptr, &rank, dimensions.data(), nullptr),
              variable);
  require(rank <= 3, "a record has at most two dimensions");
  const std::size_t inner = rank == 3 ? file_.dimension(dimensions[2]).length : 1;
  const std::size_t start[] = {static_cast<std::size_t>(record_), 0, 0};
  const std::size_t counts[] = {1, values.size() / inner, inner};
  file_.check(nc_put_vara_double(file_.id(), id, start, counts, values.data()), variable);
}

void RecordWriter::finish(bool waits) {
  file_.close();
  if (waits) OpenFile(file_.path(), OpenFile::Mode::write).sync();
}

}  // namespace keel::wind
