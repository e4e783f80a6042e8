// Draws a slice through a field that is stored in boxes of cells: as a plane, or as a line.
#pragma once

#include "keel/output/picture.hpp"
#include "keel/runtime/error.hpp"

namespace keel {

/// The Error for a field that a file lacks.
Error no_such_field(const PlotRequest& request, const std::vector<std::string>& fields);

class BoxSlice {
 public:
  /// The cells of one box that the slice cuts, x fastest.
  struct Piece {
    Real3 lower;
    Real3 upper;
    Int3 cells;
    std::vector<double> values;
    std::vector<double> volume_fractions;  ///< Empty without a body.
  };
  using Visit = std::function<void(const Piece&)>;

  /// Throws an Error with Status::bad_input if the slice misses the domain or is a single point.
  BoxSlice(const PlotRequest& request, const Real3& lower, const Real3& upper, int dimensions);

  int axis() const { return plane_.axis; }

  /// Which of `cells` layers across the domain it cuts. Every level takes the same share, so that
  /// no point is cut twice.
  Index layer(Index cells) const;

  /// Later pieces cover earlier ones.
  void draw(const std::string& field, double time,
            const std::function<void(const Visit&)>& for_each_piece) const;

 private:
  void draw_line(const PictureLabels& labels,
                 const std::function<void(const Visit&)>& pieces) const;
  void draw_plane(const PictureLabels& labels,
                  const std::function<void(const Visit&)>& pieces) const;

  PlotRequest request_;
  Real3 lower_;
  Real3 upper_;
  int dimensions_;
  PlotRequest::Slice plane_;
  std::vector<int> axes_;  ///< Those that it spans.
};

}  // namespace keel
