#include "keel/amr/dump_reader.hpp"
#include "keel/amr/engine.hpp"
#include "keel/output/box_slice.hpp"

namespace keel::amr {
namespace {

struct Component {
  std::string dataset;
  int number;
  std::string name;
};

/// By its own name, by its label without the field's name before it, or by that of its field.
Component find_component(const Dump& dump, const PlotRequest& request) {
  const std::vector<std::string> datasets = dump.info().texts("OutputDatasetNames");
  const std::vector<std::string> names = dump.info().texts("ComponentNames");
  const auto counts = dump.info().numbers<int>("NumComponents", std::ssize(datasets));
  std::vector<Component> components;
  for (std::size_t n = 0; n < datasets.size(); ++n) {
    for (int c = 0; c < counts[n] && components.size() < names.size(); ++c) {
      components.push_back(
          {datasets[n], c, counts[n] == 1 ? datasets[n] : names[components.size()]});
    }
  }
  for (const bool exactly : {true, false}) {
    for (std::size_t n = 0; n < components.size(); ++n) {
      const Component& component = components[n];
      if (request.field.empty() || request.field == component.name) return component;
      if (!exactly && (request.field == names[n] || request.field == component.dataset ||
                       component.dataset + "_" + request.field == names[n])) {
        return component;
      }
    }
  }
  throw no_such_field(request, names);
}

}  // namespace

void plot(const PlotRequest& request) {
  const Dump dump(request.file);
  const mesh::Geometry& geometry = dump.geometry();
  const Component component = find_component(dump, request);
  const hdf5::Node dataset = dump.file().open(component.dataset);
  const BoxSlice slice(request, geometry.lower, geometry.upper, geometry.dimensions);
  const int axis = slice.axis();
  const Index depth = geometry.block_size[axis];
  slice.draw(component.name, dump.info().number<double>("Time"), [&](const BoxSlice::Visit& visit) {
    BoxSlice::Piece piece{.cells = mesh::replaced(geometry.block_size, axis, 1)};
    piece.values.resize(mesh::volume_of(piece.cells));
    for (int number = 0; number < std::ssize(dump.blocks()); ++number) {
      const mesh::Location& block = dump.blocks()[number];
      const Index layer =
          slice.layer(geometry.blocks_across(block.level, axis) * depth) - block.at[axis] * depth;
      if (layer < 0 || layer >= depth) continue;
      for (int d = 0; d < 3; ++d) {
        piece.lower[d] = geometry.face(block, d, 0);
        piece.upper[d] = geometry.face(block, d, geometry.block_size[d]);
      }
      dump.read(dataset, number, 1, component.number, 1,
                {mesh::replaced({}, axis, static_cast<int>(layer)), piece.cells}, piece.values);
      visit(piece);
    }
  });
}

}  // namespace keel::amr
