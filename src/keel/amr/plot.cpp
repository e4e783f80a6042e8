#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "keel/amr/dump_reader.hpp"
#include "keel/amr/engine.hpp"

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
  throw Error(Status::bad_input,
              fmt::format("{} has no field \"{}\"", request.file.string(), request.field),
              fmt::format("It has: {}.", fmt::join(names, ", ")));
}

class SliceReader {
 public:
  SliceReader(const Dump& dump, const PlotRequest& request)
      : dump_(dump),
        geometry_(dump.geometry()),
        component_(find_component(dump, request)),
        dataset_(dump.file().open(component_.dataset)),
        slice_(slice_within(request, geometry_.lower, geometry_.upper)) {
    const int axis = slice_.axis;
    for (int d = 0; d < geometry_.dimensions; ++d) {
      if (d != axis) axes_.push_back(d);
    }
    if (axes_.empty())
      throw Error(Status::bad_input, "a slice across a 1D mesh is a single point",
                  "Leave out --slice.");
  }

  /// Those that the slice spans.
  const std::vector<int>& axes() const { return axes_; }

  PictureLabels labels() const {
    std::string title =
        fmt::format("{} at t = {:.4g}", component_.name, dump_.info().number<double>("Time"));
    if (slice_.axis < geometry_.dimensions)
      title += fmt::format(", {} = {:.4g}", "xyz"[slice_.axis], slice_.position);
    return {title, std::string(1, "xyz"[axes_[0]]),
            axes_.size() > 1 ? std::string(1, "xyz"[axes_[1]]) : component_.name};
  }

  /// Calls `visit(block, its values in the slice)` for the blocks that the slice cuts.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    const int axis = slice_.axis;
    std::vector<double> values;
    for (int number = 0; number < std::ssize(dump_.blocks()); ++number) {
      const mesh::Location& block = dump_.blocks()[number];
      const Index layer = cell_at(block.level, axis, slice_.position) -
                          Index{block.at[axis]} * geometry_.block_size[axis];
      if (layer < 0 || layer >= geometry_.block_size[axis]) continue;
      const mesh::Box box{mesh::replaced({}, axis, static_cast<int>(layer)),
                          mesh::replaced(geometry_.block_size, axis, 1)};
      values.resize(box.volume());
      dump_.read(dataset_, number, 1, component_.number, 1, box, values);
      visit(block, values);
    }
  }

  int cell_in(const mesh::Location& block, int axis, double position) const {
    const Index size = geometry_.block_size[axis];
    return static_cast<int>(std::clamp<Index>(
        cell_at(block.level, axis, position) - block.at[axis] * size, 0, size - 1));
  }

 private:
  /// Counted across the domain. The same share on every level, so that a slice cuts no point twice.
  Index cell_at(int level, int axis, double position) const {
    const double share =
        (position - geometry_.lower[axis]) / (geometry_.upper[axis] - geometry_.lower[axis]);
    const Index cells = geometry_.blocks_across(level, axis) * geometry_.block_size[axis];
    return std::min(cells - 1, static_cast<Index>(share * static_cast<double>(cells)));
  }

  const Dump& dump_;
  const mesh::Geometry& geometry_;
  Component component_;
  hdf5::Node dataset_;
  PlotRequest::Slice slice_;
  std::vector<int> axes_;
};

void plot_line(const SliceReader& slice, const mesh::Geometry& geometry,
               const PlotRequest& request) {
  const int axis = slice.axes()[0];
  std::vector<std::pair<double, double>> points;
  Curve curve;
  slice.for_each_block([&](const mesh::Location& block, const std::vector<double>& values) {
    for (int i = 0; i < std::ssize(values); ++i)
      points.emplace_back(geometry.centre(block, axis, i), values[i]);
    if (request.mesh) curve.marks.push_back(geometry.face(block, axis, 0));
  });
  std::sort(points.begin(), points.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [x, y] : points) {
    curve.x.push_back(x);
    curve.y.push_back(y);
  }
  write_line_plot(request.output, slice.labels(), curve);
}

void plot_plane(const SliceReader& slice, const mesh::Geometry& geometry,
                const PlotRequest& request) {
  const int a = slice.axes()[0];
  const int b = slice.axes()[1];
  const Int3& size = geometry.block_size;
  Picture picture(slice.labels(),
                  {geometry.lower[a], geometry.upper[a], geometry.lower[b], geometry.upper[b]});
  slice.for_each_block([&](const mesh::Location& block, const std::vector<double>& values) {
    const Extent part{geometry.face(block, a, 0), geometry.face(block, a, size[a]),
                      geometry.face(block, b, 0), geometry.face(block, b, size[b])};
    picture.sample(part, [&](double x, double y) {
      return values[slice.cell_in(block, a, x) + Index{size[a]} * slice.cell_in(block, b, y)];
    });
    if (request.mesh) picture.outline(part);
  });
  picture.write(request.output);
}

}  // namespace

void plot(const PlotRequest& request) {
  const Dump dump(request.file);
  const SliceReader slice(dump, request);
  (slice.axes().size() == 1 ? plot_line : plot_plane)(slice, dump.geometry(), request);
}

}  // namespace keel::amr
