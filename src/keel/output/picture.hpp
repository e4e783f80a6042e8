// Pictures of scalar fields and of curves, as PNG files.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "keel/runtime/array.hpp"

namespace keel {

/// How values turn into colours, or into the heights of a curve.
struct ValueScale {
  bool is_logarithmic = false;                     ///< Values of 0 or less are then left out.
  std::optional<std::pair<double, double>> range;  ///< Absent for that of the values.
};

/// What `keel plot` asks of the engine that owns the file.
struct PlotRequest {
  /// The plane on which coordinate `axis` (0, 1 or 2 for x, y or z) equals `position`.
  struct Slice {
    int axis;
    double position;
  };

  std::filesystem::path file;
  std::filesystem::path output;
  std::string field;           ///< Empty for the file's first.
  std::optional<Slice> slice;  ///< Absent for the engine's choice.
  bool mesh = false;           ///< Whether to outline the blocks of the mesh.
  ValueScale scale;
};

/// Reads a slice such as "z=0.5". Throws an Error with Status::bad_input for anything else.
PlotRequest::Slice parse_slice(const std::string& text);

/// The slice that is asked for, or else the middle one across z. Throws an Error with
/// Status::bad_input if it misses the domain.
PlotRequest::Slice slice_within(const PlotRequest& request, const Real3& lower, const Real3& upper);

/// A rectangle in physical coordinates.
struct Extent {
  double x_min, x_max, y_min, y_max;
};

struct PictureLabels {
  std::string title;
  std::string x;
  std::string y;
};

/// A scalar field in colours, with axes and a colour bar that spans its finite values.
class Picture {
 public:
  Picture(PictureLabels labels, const Extent& extent);

  /// The size of the plot area in pixels. Its shape is the extent's, up to 4 to 1.
  int width() const { return width_; }
  int height() const { return height_; }

  /// The coordinates of a pixel's centre. Column 0 is at x_min and row 0 at y_min.
  double x_of(int column) const;
  double y_of(int row) const;

  /// A pixel's value. It starts as NaN, which is drawn as background.
  double& at(int column, int row) { return values_[row * width_ + column]; }

  /// Sets the pixels whose centres lie in `part` to `value(x, y)`. Parts that share an edge share
  /// no pixel and leave none out.
  void sample(const Extent& part, const std::function<double(double, double)>& value);

  /// Says for each pixel in `part` whether it is in a body. If so, it loses its value and is grey.
  void mark_solid(const Extent& part, const std::function<bool(double, double)>& is_solid);

  /// All values, row after row, for combining the parts that several ranks drew.
  std::vector<double>& values() { return values_; }

  void outline(const Extent& rectangle) { outlines_.push_back(rectangle); }

  /// The file appears whole or not at all. Call this on one rank.
  void write(const std::filesystem::path& path, const ValueScale& scale = {}) const;

 private:
  PictureLabels labels_;
  Extent extent_;
  int width_;
  int height_;
  std::vector<double> values_;
  std::vector<bool> is_solid_;
  std::vector<Extent> outlines_;
};

/// Values along a line. One that is not finite leaves a gap.
struct Curve {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> marks;  ///< Positions of faint vertical lines, such as the edges of blocks.
};

/// The file appears whole or not at all. Call this on one rank.
void write_line_plot(const std::filesystem::path& path, const PictureLabels& labels,
                     const Curve& curve, const ValueScale& scale = {});

struct Tick {
  double value;
  std::string label;
};

/// At most `most` + 1 multiples of 1, 2 or 5 times a power of ten, from `low` to `high`.
std::vector<Tick> round_ticks(double low, double high, int most);

}  // namespace keel
