#include "keel/output/box_slice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace keel {
namespace {

double width_of(const BoxSlice::Piece& piece, int axis) {
  return (piece.upper[axis] - piece.lower[axis]) / piece.cells[axis];
}

Index cell_at(const BoxSlice::Piece& piece, int axis, double position) {
  return static_cast<Index>(std::clamp((position - piece.lower[axis]) / width_of(piece, axis), 0.0,
                                       piece.cells[axis] - 1.0));
}

bool is_solid(const BoxSlice::Piece& piece, Index cell) {
  return !piece.volume_fractions.empty() && piece.volume_fractions[cell] == 0;
}

}  // namespace

Error no_such_field(const PlotRequest& request, const std::vector<std::string>& fields) {
  return {Status::bad_input,
          fmt::format("{} has no field \"{}\"", request.file.string(), request.field),
          fmt::format("It has: {}.", fmt::join(fields, ", "))};
}

BoxSlice::BoxSlice(const PlotRequest& request, const Real3& lower, const Real3& upper,
                   int dimensions)
    : request_(request),
      lower_(lower),
      upper_(upper),
      dimensions_(dimensions),
      plane_(slice_within(request, lower, upper)) {
  for (int d = 0; d < dimensions; ++d) {
    if (d != axis()) axes_.push_back(d);
  }
  if (axes_.empty())
    throw Error(Status::bad_input, "a slice across a 1D mesh is a single point",
                "Leave out --slice.");
}

Index BoxSlice::layer(Index cells) const {
  const double share = (plane_.position - lower_[axis()]) / (upper_[axis()] - lower_[axis()]);
  return std::min(cells - 1, static_cast<Index>(share * static_cast<double>(cells)));
}

void BoxSlice::draw(const std::string& field, double time,
                    const std::function<void(const Visit&)>& for_each_piece) const {
  const auto name = [](int axis) { return std::string(1, "xyz"[axis]); };
  std::string title = fmt::format("{} at t = {:.4g}", field, time);
  if (axis() < dimensions_) title += fmt::format(", {} = {:.4g}", name(axis()), plane_.position);
  if (axes_.size() == 1) return draw_line({title, name(axes_[0]), field}, for_each_piece);
  draw_plane({title, name(axes_[0]), name(axes_[1])}, for_each_piece);
}

void BoxSlice::draw_line(const PictureLabels& labels,
                         const std::function<void(const Visit&)>& pieces) const {
  const int a = axes_[0];
  std::map<double, double> points;
  Curve curve;
  pieces([&](const Piece& piece) {
    points.erase(points.lower_bound(piece.lower[a]), points.upper_bound(piece.upper[a]));
    for (int i = 0; i < piece.cells[a]; ++i)
      points[piece.lower[a] + (i + 0.5) * width_of(piece, a)] =
          is_solid(piece, i) ? NAN : piece.values[i];
    if (request_.mesh) curve.marks.insert(curve.marks.end(), {piece.lower[a], piece.upper[a]});
  });
  for (const auto& [x, y] : points) {
    curve.x.push_back(x);
    curve.y.push_back(y);
  }
  write_line_plot(request_.output, labels, curve, request_.scale);
}

void BoxSlice::draw_plane(const PictureLabels& labels,
                          const std::function<void(const Visit&)>& pieces) const {
  const int a = axes_[0];
  const int b = axes_[1];
  Picture picture(labels, {lower_[a], upper_[a], lower_[b], upper_[b]});
  pieces([&](const Piece& piece) {
    const Extent part{piece.lower[a], piece.upper[a], piece.lower[b], piece.upper[b]};
    const auto cell = [&](double x, double y) {
      return cell_at(piece, a, x) + piece.cells[a] * cell_at(piece, b, y);
    };
    picture.sample(part, [&](double x, double y) { return piece.values[cell(x, y)]; });
    picture.mark_solid(part, [&](double x, double y) { return is_solid(piece, cell(x, y)); });
    if (request_.mesh) picture.outline(part);
  });
  picture.write(request_.output, request_.scale);
}

}  // namespace keel
