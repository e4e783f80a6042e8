#include <fmt/format.h>

#include <numeric>

#include "keel/amr/dump_layout.hpp"
#include "keel/output/shared_file.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::amr {
namespace {

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_markup = letter == '&' || letter == '<' || letter == '>' || letter == '"';
    safe += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return safe;
}

/// A box of a dataset, split where the block's number goes, so that it is laid out only once.
struct Hyperslab {
  std::string before;
  std::string after;
};

Hyperslab hyperslab(const std::string& source, const hdf5::Shape& whole, const hdf5::Shape& corner,
                    const hdf5::Shape& extent, int rank, int precision) {
  return {
      fmt::format(
          R"(<DataItem ItemType="HyperSlab" Dimensions="{}"><DataItem Dimensions="3 {}" NumberType="Int" Format="XML">)",
          fmt::join(extent.end() - rank, extent.end(), " "), whole.size()),
      fmt::format(
          R"( {} {} {}</DataItem><DataItem Format="HDF" Dimensions="{}" NumberType="Float" Precision="{}">{}</DataItem></DataItem>)",
          fmt::join(corner.begin() + 1, corner.end(), " "),
          fmt::join(hdf5::Shape(whole.size(), 1), " "), fmt::join(extent, " "),
          fmt::join(whole, " "), precision, escaped(source))};
}

/// The text of a block's grid; the block's number goes between each piece and the next.
std::vector<std::string> grid_pieces(const std::string& file, const OutputSettings& output,
                                     const Solver& solver) {
  const hsize_t blocks = solver.mesh().tree().size();
  const Int3 size = stored_box(solver.mesh().geometry(), output).size;
  std::vector<std::string> pieces{
      "<Grid GridType=\"Uniform\" Name=\"",
      fmt::format("\">\n <Topology TopologyType=\"3DRectMesh\" Dimensions=\"{} {} {}\"/>\n "
                  "<Geometry GeometryType=\"VXVYVZ\">\n",
                  size[2] + 1, size[1] + 1, size[0] + 1)};
  const auto add = [&](const std::string& opening, const Hyperslab& slab,
                       const std::string& closing) {
    pieces.back() += opening + slab.before;
    pieces.push_back(slab.after + closing + "\n");
  };
  for (int d = 0; d < 3; ++d) {
    const hsize_t faces = size[d] + 1;
    add("  ",
        hyperslab(
            file + ":/Locations/" + "xyz" [d], { blocks, faces }, {0, 0}, {1, faces}, 1, 8),
        "");
  }
  pieces.back() += " </Geometry>\n";
  for (const int number : output.fields) {
    const Field& field = solver.settings().problem.fields[number];
    for (int c = 0; c < field.components; ++c) {
      add(fmt::format(R"( <Attribute Name="{}" Center="Cell">)",
                      escaped(field.components == 1 ? field.name : field.component_name(c))),
          hyperslab(file + ":/" + field.name,
                    field_shape(field, static_cast<Index>(blocks), field.components, size),
                    field_shape(field, 0, c, {}), field_shape(field, 1, 1, size), 3,
                    output.is_single_precision ? 4 : 8),
          "</Attribute>");
    }
  }
  pieces.back() += "</Grid>\n";
  return pieces;
}

}  // namespace

void write_xdmf(const std::filesystem::path& dump, const OutputSettings& output,
                const Solver& solver) {
  const std::vector<std::string> pieces = grid_pieces(dump.filename(), output, solver);
  std::string text;
  if (ranks::is_root()) {
    text = fmt::format(
        "<?xml version=\"1.0\" ?>\n<Xdmf Version=\"3.0\">\n<Information "
        "Name=\"TimeVaryingMetaData\" "
        "Value=\"True\"/>\n<Domain>\n"
        "<Grid Name=\"Mesh\" GridType=\"Collection\">\n<Information Name=\"Cycle\" "
        "Value=\"{}\"/>\n<Time Value=\"{}\"/>\n",
        solver.clock().cycle, solver.clock().time);
  }
  const mesh::Mesh& mesh = solver.mesh();
  const std::string closing =
      ranks::rank() == ranks::size() - 1 ? "</Grid>\n</Domain>\n</Xdmf>\n" : "";
  // The text can outgrow the fields of small blocks, so it is measured first and written in pieces.
  const Index fixed_bytes = std::ssize(fmt::format("{}", fmt::join(pieces, "")));
  Index bytes = std::ssize(text) + std::ssize(closing);
  for (int block = 0; block < mesh.blocks(); ++block) {
    bytes += fixed_bytes +
             (std::ssize(pieces) - 1) * std::ssize(std::to_string(mesh.first_leaf() + block));
  }
  const std::vector<Index> sizes = ranks::gather(std::vector{bytes});
  Index offset = std::reduce(sizes.begin(), sizes.begin() + ranks::rank());

  SharedFile shared(std::filesystem::path(dump) += ".xdmf");
  shared.write([&](const OpenFile& file) {
    for (int block = 0; block < mesh.blocks(); ++block) {
      text += fmt::format("{}", fmt::join(pieces, std::to_string(mesh.first_leaf() + block)));
      if (text.size() < std::size_t{1} << 22) continue;
      file.write(offset, std::as_bytes(std::span(text)));
      offset += std::ssize(std::exchange(text, ""));
    }
    file.write(offset, std::as_bytes(std::span(text += closing)));
  });
  shared.commit();
}

}  // namespace keel::amr
