#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "keel/flow/plotfile_reader.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

/// The cells of one box that a slice cuts.
struct Piece {
  const Domain& grid;
  PlotBox box;
  std::vector<double> values;
  std::vector<double> volume_fractions;  ///< Empty without a body.

  double edge(int axis, int cell) const {
    return grid.lower[axis] + (box.lower[axis] + cell) * grid.spacing(axis);
  }
  bool is_solid(Index cell) const {
    return !volume_fractions.empty() && volume_fractions[cell] == 0;
  }

  Index cell_at(int axis, double position) const {
    return static_cast<Index>(
        std::clamp((position - edge(axis, 0)) / grid.spacing(axis), 0.0, box.size[axis] - 1.0));
  }
};

class Slice {
 public:
  explicit Slice(const PlotRequest& request)
      : file_(request.file),
        domain_(file_.levels()[0].grid),
        plane_(slice_within(request, domain_.lower, domain_.upper)),
        field_(request.field.empty() ? 0 : number_of(request.field)) {
    if (field_ < 0) {
      throw Error(Status::bad_input,
                  fmt::format("{} has no field \"{}\"", request.file.string(), request.field),
                  fmt::format("It has: {}.", fmt::join(file_.fields(), ", ")));
    }
    for (int d = 0; d < domain_.dimensions; ++d) {
      if (d != plane_.axis) axes.push_back(d);
    }
  }

  const Domain& domain() const { return domain_; }

  PictureLabels labels() const {
    const std::string& name = file_.fields()[field_];
    std::string title = fmt::format("{} at t = {:.4g}", name, file_.time());
    if (plane_.axis < domain_.dimensions)
      title += fmt::format(", {} = {:.4g}", "xyz"[plane_.axis], plane_.position);
    return {title, std::string(1, "xyz"[axes[0]]),
            axes.size() > 1 ? std::string(1, "xyz"[axes[1]]) : name};
  }

  /// Coarse levels first, so that finer ones can be drawn over them.
  void for_each_piece(const std::function<void(const Piece&)>& visit) const {
    const int axis = plane_.axis;
    const int fraction = number_of("vfrac");
    const double share =
        (plane_.position - domain_.lower[axis]) / (domain_.upper[axis] - domain_.lower[axis]);
    for (const Plotfile::Level& level : file_.levels()) {
      const int layer =
          std::min(level.grid.cells[axis] - 1, static_cast<int>(share * level.grid.cells[axis]));
      for (const Plotfile::Patch& patch : level.patches) {
        PlotBox box = patch.box;
        if (layer < box.lower[axis] || layer >= box.lower[axis] + box.size[axis]) continue;
        box.lower[axis] = layer;
        box.size[axis] = 1;
        visit({level.grid, box, file_.read(level, patch, field_, box),
               fraction < 0 ? std::vector<double>() : file_.read(level, patch, fraction, box)});
      }
    }
  }

  std::vector<int> axes;  ///< Those that the slice spans.

 private:
  int number_of(const std::string& field) const {
    const auto found = std::find(file_.fields().begin(), file_.fields().end(), field);
    return found == file_.fields().end() ? -1 : static_cast<int>(found - file_.fields().begin());
  }

  Plotfile file_;
  const Domain& domain_;
  PlotRequest::Slice plane_;
  int field_;
};

void draw_line(const Slice& slice, const PlotRequest& request) {
  const int axis = slice.axes[0];
  std::map<double, double> points;
  Curve curve;
  slice.for_each_piece([&](const Piece& piece) {
    points.erase(points.lower_bound(piece.edge(axis, 0)),
                 points.upper_bound(piece.edge(axis, piece.box.size[axis])));
    for (int i = 0; i < piece.box.size[axis]; ++i) {
      points[(piece.edge(axis, i) + piece.edge(axis, i + 1)) / 2] =
          piece.is_solid(i) ? NAN : piece.values[i];
    }
    if (request.mesh)
      curve.marks.insert(curve.marks.end(),
                         {piece.edge(axis, 0), piece.edge(axis, piece.box.size[axis])});
  });
  for (const auto& [x, y] : points) {
    curve.x.push_back(x);
    curve.y.push_back(y);
  }
  write_line_plot(request.output, slice.labels(), curve);
}

void draw_plane(const Slice& slice, const PlotRequest& request) {
  const int a = slice.axes[0];
  const int b = slice.axes[1];
  const Domain& domain = slice.domain();
  Picture picture(slice.labels(),
                  {domain.lower[a], domain.upper[a], domain.lower[b], domain.upper[b]});
  slice.for_each_piece([&](const Piece& piece) {
    const Int3& size = piece.box.size;
    const Extent part{piece.edge(a, 0), piece.edge(a, size[a]), piece.edge(b, 0),
                      piece.edge(b, size[b])};
    const auto cell = [&](double x, double y) {
      return piece.cell_at(a, x) + size[a] * piece.cell_at(b, y);
    };
    picture.sample(part, [&](double x, double y) { return piece.values[cell(x, y)]; });
    picture.mark_solid(part, [&](double x, double y) { return piece.is_solid(cell(x, y)); });
    if (request.mesh) picture.outline(part);
  });
  picture.write(request.output);
}

}  // namespace

void plot(const PlotRequest& request) {
  ranks::on_root([&] {
    if (!is_plotfile(request.file)) {
      throw Error(Status::bad_input, fmt::format("{} is not a plotfile", request.file.string()),
                  "To draw a checkpoint, first write its plotfile: keel run --restart CHECKPOINT "
                  "max_step=0.");
    }
    const Slice slice(request);
    (slice.axes.size() == 1 ? draw_line : draw_plane)(slice, request);
  });
}

}  // namespace keel::flow
