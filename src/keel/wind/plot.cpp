#include <fmt/format.h>

#include <algorithm>

#include "keel/input/complaints.hpp"
#include "keel/wind/engine.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/geometry.hpp"

namespace keel::wind {
namespace {

/// The last record of a file.
class LastRecord {
 public:
  explicit LastRecord(const std::filesystem::path& path) : reader_(path), times_(reader_.times()) {}

  const ExodusReader& reader() const { return reader_; }
  bool is_empty() const { return times_.empty() || reader_.nodal_names().empty(); }
  double time() const { return times_.back(); }

  /// Empty if the file lacks it.
  std::vector<double> read(const std::string& name) const {
    const std::optional<int> variable = reader_.find_nodal(name);
    if (!variable || is_empty()) return {};
    std::vector<double> values(reader_.count("num_nodes"));
    reader_.read_nodal(*variable, std::ssize(times_) - 1, 0, values);
    return values;
  }

  /// A variable, or the magnitude of a vector.
  std::vector<double> field(const std::string& name) const {
    std::vector<double> values = read(name);
    if (!values.empty()) return values;
    for (const char* end : {"_x", "_y", "_z"}) {
      const std::vector<double> component = read(name + end);
      values.resize(std::max(values.size(), component.size()));
      for (std::size_t i = 0; i < component.size(); ++i)
        values[i] = std::hypot(values[i], component[i]);
    }
    if (!values.empty()) return values;
    refuse_file(reader_.file().path(), fmt::format("it has no field \"{}\"", name),
                is_empty()
                    ? "It holds only a mesh; leave out --field to draw the sizes of its elements."
                    : fmt::format("{}It has: {}.", suggestion(name, reader_.nodal_names()),
                                  fmt::join(reader_.nodal_names(), ", ")));
  }

 private:
  ExodusReader reader_;
  std::vector<double> times_;
};

/// By default across the middle of the mesh's shortest side.
PlotRequest::Slice slice_for(const PlotRequest& request, const Mesh& mesh, const Bounds& bounds) {
  if (mesh.dimensions == 2) {
    if (request.slice)
      refuse_file(request.file, "its mesh is 2-D, and is drawn whole", "Leave out --slice.");
    return {2, 0};
  }
  const Vec3 size = bounds.high - bounds.low;
  const int thinnest = size.z <= min(size.x, size.y) ? 2 : size.y <= size.x ? 1 : 0;
  if (!request.slice) return {thinnest, bounds.middle()[thinnest]};
  return slice_within(request, {bounds.low.x, bounds.low.y, bounds.low.z},
                      {bounds.high.x, bounds.high.y, bounds.high.z});
}

/// Paints elements into a picture. Where grids overlap, the finer one shows.
class Painter {
 public:
  Painter(const Mesh& mesh, const PlotRequest::Slice& slice, const Bounds& bounds,
          const std::string& title)
      : mesh_(mesh),
        slice_(slice),
        across_(slice.axis == 0 ? 1 : 0),
        up_(slice.axis == 2 ? 1 : 2),
        extent_{bounds.low[across_], bounds.high[across_], bounds.low[up_], bounds.high[up_]},
        picture_({title, std::string(1, "xyz"[across_]), std::string(1, "xyz"[up_])}, extent_),
        volumes_(picture_.values().size(), HUGE_VAL),
        elements_(volumes_.size(), -1) {}

  /// Without values, it paints the logarithm of the element's volume.
  void paint(int number, const std::vector<double>& values) {
    const Element element = mesh_.element(number);
    Bounds box;
    for (const int node : element.nodes) box.add(mesh_.coordinates[node]);
    if (box.low[slice_.axis] > slice_.position || box.high[slice_.axis] < slice_.position) return;
    const PerCorner<Vec3> corners = mesh_.corners_of(element);
    const double volume = std::abs(volume_of(mesh_, element));
    const auto column_at = [&](double x) {
      return pixel_at(x, extent_.x_min, extent_.x_max, picture_.width());
    };
    const auto row_at = [&](double y) {
      return pixel_at(y, extent_.y_min, extent_.y_max, picture_.height());
    };
    for (int row = row_at(box.low[up_]); row <= row_at(box.high[up_]); ++row) {
      for (int column = column_at(box.low[across_]); column <= column_at(box.high[across_]);
           ++column) {
        const Index pixel = row * picture_.width() + column;
        Vec3 position{};
        position[slice_.axis] = slice_.position;
        position[across_] = picture_.x_of(column);
        position[up_] = picture_.y_of(row);
        PerCorner<double> weights;
        if (volume >= volumes_[pixel] || !weights_at(element.shape, corners, position, weights))
          continue;
        double value = values.empty() ? std::log10(volume) : 0;
        for (int c = 0; c < std::ssize(element.nodes) && !values.empty(); ++c)
          value += weights[c] * values[element.nodes[c]];
        picture_.at(column, row) = value;
        volumes_[pixel] = volume;
        elements_[pixel] = number;
      }
    }
  }

  /// Clears the pixels at which one element gives way to another.
  void outline_elements() {
    for (std::size_t pixel = 0; pixel + picture_.width() < elements_.size(); ++pixel) {
      if (elements_[pixel] != elements_[pixel + 1] ||
          elements_[pixel] != elements_[pixel + picture_.width()]) {
        picture_.values()[pixel] = NAN;
      }
    }
  }

  const Picture& picture() const { return picture_; }

 private:
  static int pixel_at(double at, double low, double high, int pixels) {
    return std::clamp(static_cast<int>((at - low) / (high - low) * pixels), 0, pixels - 1);
  }

  const Mesh& mesh_;
  PlotRequest::Slice slice_;
  int across_;
  int up_;
  Extent extent_;
  Picture picture_;
  std::vector<double> volumes_;
  std::vector<int> elements_;
};

}  // namespace

void plot(const PlotRequest& request) {
  const LastRecord record(request.file);
  if (!record.reader().file().text(Netcdf::global, "keel_mesh_is_displaced").empty()) {
    refuse_file(request.file, "a restart file holds the mesh from before it was moved",
                "Draw the results, with mesh_displacement among their output_variables.");
  }
  Mesh mesh = record.reader().mesh();
  Bounds bounds;
  for (int axis = 0; axis < mesh.dimensions; ++axis) {
    const std::vector<double> shifts = record.read(std::string("mesh_displacement_") + "xyz"[axis]);
    for (std::size_t node = 0; node < shifts.size(); ++node) {
      if (!(std::abs(shifts[node]) < 1e30)) record.reader().refuse("a displacement is not finite");
      mesh.coordinates[node][axis] += shifts[node];
    }
  }
  for (const Vec3& position : mesh.coordinates) bounds.add(position);
  for (int axis = 0; axis < mesh.dimensions; ++axis) {
    if (!(bounds.high[axis] > bounds.low[axis])) record.reader().refuse("its mesh has no extent");
  }

  std::string name = request.field;
  if (name.empty() && !record.is_empty()) name = record.reader().nodal_names()[0];
  const std::vector<double> values = name.empty() ? std::vector<double>{} : record.field(name);
  const std::vector<double> iblank = record.read("iblank");
  const PlotRequest::Slice slice = slice_for(request, mesh, bounds);
  std::string title = name.empty() ? "log10 of element volume"
                                   : fmt::format("{} at t = {:.6g}", name, record.time());
  if (mesh.dimensions == 3)
    title += fmt::format(", {} = {:.6g}", "xyz"[slice.axis], slice.position);

  Painter painter(mesh, slice, bounds, title);
  for (int e = 0; e < mesh.elements(); ++e) {
    const std::span<const int> nodes = mesh.element(e).nodes;
    if (iblank.empty() ||
        std::none_of(nodes.begin(), nodes.end(), [&](int node) { return iblank[node] == 0; })) {
      painter.paint(e, values);
    }
  }
  if (request.mesh) painter.outline_elements();
  painter.picture().write(request.output, request.scale);
}

}  // namespace keel::wind
