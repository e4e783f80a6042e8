#include "keel/output/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "keel/output/canvas.hpp"
#include "keel/runtime/error.hpp"

namespace keel {
namespace {

constexpr Colour ink{32, 32, 40};
constexpr Colour faint{222, 222, 228};
constexpr Colour solid_grey{150, 150, 156};
constexpr double text_height = 12;
constexpr int tick_length = 6;
constexpr int longest_side = 896;

/// From dark violet through teal to yellow. The path is laid in the Oklab colour space with
/// lightness rising evenly, so equal steps of value look equal, in grey too.
Colour colour_of(double share) {
  const double lightness = 0.27 + 0.66 * share;
  const double hue = 5.35 - 3.55 * share;
  const double chroma = 0.09 + 0.085 * share * share * share + 0.03 * std::pow(1 - share, 3);
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.3963 * a + 0.2158 * b, 3);
  const double m = std::pow(lightness - 0.1056 * a - 0.0639 * b, 3);
  const double s = std::pow(lightness - 0.0895 * a - 1.2915 * b, 3);
  const auto encode = [](double linear) {
    return static_cast<std::uint8_t>(255 * std::pow(std::clamp(linear, 0.0, 1.0), 1 / 2.2));
  };
  return {encode(4.0767 * l - 3.3077 * m + 0.2310 * s),
          encode(-1.2684 * l + 2.6098 * m - 0.3413 * s),
          encode(-0.0042 * l - 0.7034 * m + 1.7076 * s)};
}

struct ValueRange {
  double low, high;
  double share(double value) const { return (value / 2 - low / 2) / (high / 2 - low / 2); }
};

/// The range of the finite values, widened if they differ by no more than rounding.
ValueRange finite_range(const std::vector<double>& values) {
  ValueRange range{HUGE_VAL, -HUGE_VAL};
  for (const double value : values) {
    if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  }
  if (range.low > range.high) return {0, 1};
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  if (size < 1e-290) return {-1, 1};
  if (range.high - range.low > 1e-13 * size) return range;
  return {range.low - size / 16, range.high + size / 16};
}

/// Values as they are drawn, and the range that is shown of them.
struct Scaled {
  Scaled(std::vector<double> given, const ValueScale& scale)
      : values(std::move(given)), is_logarithmic(scale.is_logarithmic) {
    const auto drawn = [&](double value) {
      return !is_logarithmic ? value : value > 0 ? std::log10(value) : NAN;
    };
    std::transform(values.begin(), values.end(), values.begin(), drawn);
    range = finite_range(
        scale.range ? std::vector{drawn(scale.range->first), drawn(scale.range->second)} : values);
  }

  std::vector<Tick> labelled(std::vector<Tick> ticks) const {
    for (Tick& tick : ticks) {
      if (is_logarithmic) tick.label = fmt::format("{:.3g}", std::pow(10, tick.value));
    }
    return ticks;
  }

  std::vector<double> values;
  bool is_logarithmic;
  ValueRange range{};
};

int widest_label(const std::vector<Tick>& ticks) {
  double width = 0;
  for (const Tick& tick : ticks) width = std::max(width, letter(tick.label).width);
  return static_cast<int>(std::ceil(width * text_height));
}

/// A plot area on a canvas that has room for its labels.
struct Axes {
  Axes(const Extent& extent, int area_width, int area_height, int right_margin,
       const Scaled* heights = nullptr)
      : x_range{extent.x_min, extent.x_max},
        y_range{extent.y_min, extent.y_max},
        width(area_width),
        height(area_height),
        x_ticks(round_ticks(extent.x_min, extent.x_max, std::max(3, width / 100))),
        y_ticks(ticks_up(extent, heights)),
        left(56 + widest_label(y_ticks)),
        canvas(left + width + right_margin, top + height + 66) {}

  std::vector<Tick> ticks_up(const Extent& extent, const Scaled* heights) const {
    const std::vector<Tick> ticks =
        round_ticks(extent.y_min, extent.y_max, std::max(3, height / 70));
    return heights != nullptr ? heights->labelled(ticks) : ticks;
  }

  double column(double x) const { return left - 0.5 + x_range.share(x) * width; }
  double row(double y) const { return top - 0.5 + (1 - y_range.share(y)) * height; }

  void box(int box_left, int box_width) {
    for (const int y : {top - 1, top + height}) canvas.fill(box_left - 1, y, box_width + 2, 1, ink);
    for (const int x : {box_left - 1, box_left + box_width}) canvas.fill(x, top, 1, height, ink);
  }

  void label(const PictureLabels& labels) {
    box(left, width);
    for (const auto& [value, text] : x_ticks) {
      const int x = std::lround(column(value));
      canvas.fill(x, top + height, 1, tick_length, ink);
      canvas.write(x, top + height + 19, text, {text_height, 0.5}, ink);
    }
    for (const auto& [value, text] : y_ticks) {
      const int y = std::lround(row(value));
      canvas.fill(left - tick_length, y, tick_length, 1, ink);
      canvas.write(left - 12, y, text, {text_height, 1}, ink);
    }
    const double middle = left + width / 2.0;
    const double fitting = (width + 2 * left - 20) / (letter(labels.title).width + 1);
    canvas.write(middle, top / 2.0, labels.title, {std::min(15.0, fitting), 0.5}, ink);
    canvas.write(middle, top + height + 45, labels.x, {text_height, 0.5}, ink);
    canvas.write(20, top + height / 2.0, labels.y, {text_height, 0.5, true}, ink);
  }

  static constexpr int top = 50;
  ValueRange x_range, y_range;
  int width, height;
  std::vector<Tick> x_ticks, y_ticks;
  int left;
  Canvas canvas;
};

void draw_colour_bar(Axes& axes, const ValueRange& range, const std::vector<Tick>& ticks) {
  constexpr int bar_width = 20;
  const int left = axes.left + axes.width + 24;
  for (int y = 0; y < axes.height; ++y) {
    axes.canvas.fill(left, Axes::top + y, bar_width, 1, colour_of(1 - (y + 0.5) / axes.height));
  }
  axes.box(left, bar_width);
  for (const auto& [value, text] : ticks) {
    const int y = std::lround(Axes::top - 0.5 + (1 - range.share(value)) * axes.height);
    axes.canvas.fill(left + bar_width, y, tick_length, 1, ink);
    axes.canvas.write(left + bar_width + 12, y, text, {text_height, 0}, ink);
  }
}

/// The first of `count` pixels whose centre is at or past `share` of the way along them.
int first_pixel(double share, int count) {
  return static_cast<int>(std::clamp(std::ceil(share * count - 0.5), 0.0, 1.0 * count));
}

struct PixelBox {
  PixelBox(const Extent& part, const Extent& whole, int width, int height)
      : left(first_pixel(ValueRange{whole.x_min, whole.x_max}.share(part.x_min), width)),
        right(first_pixel(ValueRange{whole.x_min, whole.x_max}.share(part.x_max), width)),
        bottom(first_pixel(ValueRange{whole.y_min, whole.y_max}.share(part.y_min), height)),
        top(first_pixel(ValueRange{whole.y_min, whole.y_max}.share(part.y_max), height)) {}

  int left, right, bottom, top;  // Right and top lie just outside.
};

}  // namespace

PlotRequest::Slice parse_slice(const std::string& text) {
  if (text.size() > 2 && text[0] >= 'x' && text[0] <= 'z' && text[1] == '=') {
    double position = 0;
    const char* const end = text.data() + text.size();
    const auto [last, error] = std::from_chars(&text[text[2] == '+' ? 3 : 2], end, position);
    if (error == std::errc() && last == end && std::isfinite(position)) {
      return {text[0] - 'x', position};
    }
  }
  throw Error(Status::bad_input, fmt::format("--slice \"{}\" does not name a plane", text),
              "Give x, y or z and a position, as in --slice z=0.5.");
}

PlotRequest::Slice slice_within(const PlotRequest& request, const Real3& lower,
                                const Real3& upper) {
  const auto [axis, position] =
      request.slice.value_or(PlotRequest::Slice{2, (lower[2] + upper[2]) / 2});
  if (position >= lower[axis] && position <= upper[axis]) return {axis, position};
  throw Error(Status::bad_input,
              fmt::format("the slice {} = {} misses the domain", "xyz"[axis], position),
              fmt::format("Choose from {} to {}.", lower[axis], upper[axis]));
}

std::vector<Tick> round_ticks(double low, double high, int most) {
  const double least_step = high / most - low / most;
  const int exponent = static_cast<int>(std::floor(std::log10(least_step)));
  double step = 0;
  for (const int factor : {10, 5, 2, 1}) {
    const double candidate = factor * std::pow(10.0, exponent);
    if (candidate >= least_step * (1 - 1e-9)) step = candidate;
  }
  const int last_digit = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  const int first_digit = static_cast<int>(std::floor(std::log10(std::max(-low, high)) + 1e-9));
  const bool plain = first_digit >= -3 && first_digit < 6;
  const double first = std::ceil(low / step - 1e-9);
  std::vector<Tick> ticks;
  for (int i = 0; i <= most && first + i <= high / step + 1e-9; ++i) {
    const double value = (first + i) * step;
    ticks.push_back(
        {value, value == 0 ? "0"
                : plain    ? fmt::format("{:.{}f}", value, std::max(0, -last_digit))
                           : fmt::format("{:.{}e}", value, std::max(0, first_digit - last_digit))});
  }
  return ticks;
}

Picture::Picture(PictureLabels labels, const Extent& extent)
    : labels_(std::move(labels)), extent_(extent) {
  const double shape = (extent.x_max - extent.x_min) / (extent.y_max - extent.y_min);
  require(extent.x_max > extent.x_min && shape > 0 && std::isfinite(shape),
          "a picture needs a finite extent with an area");
  width_ = std::lround(longest_side * std::clamp(shape, 0.25, 1.0));
  height_ = std::lround(longest_side / std::clamp(shape, 1.0, 4.0));
  values_.assign(width_ * height_, NAN);
  is_solid_.resize(values_.size());
}

double Picture::x_of(int column) const {
  return std::lerp(extent_.x_min, extent_.x_max, (column + 0.5) / width_);
}

double Picture::y_of(int row) const {
  return std::lerp(extent_.y_min, extent_.y_max, (row + 0.5) / height_);
}

void Picture::sample(const Extent& part, const std::function<double(double, double)>& value) {
  const PixelBox box(part, extent_, width_, height_);
  for (int row = box.bottom; row < box.top; ++row) {
    for (int column = box.left; column < box.right; ++column) {
      at(column, row) = value(x_of(column), y_of(row));
    }
  }
}

void Picture::mark_solid(const Extent& part, const std::function<bool(double, double)>& is_solid) {
  const PixelBox box(part, extent_, width_, height_);
  for (int row = box.bottom; row < box.top; ++row) {
    for (int column = box.left; column < box.right; ++column) {
      is_solid_[row * width_ + column] = is_solid(x_of(column), y_of(row));
      if (is_solid_[row * width_ + column]) at(column, row) = NAN;
    }
  }
}

void Picture::write(const std::filesystem::path& path, const ValueScale& scale) const {
  // Neighbouring rectangles draw their shared edge on the same pixels, and only once.
  std::vector<bool> outlined(values_.size());
  const auto mark = [&](int column, int row) {
    if (column < width_ && row < height_) outlined[row * width_ + column] = true;
  };
  for (const Extent& rectangle : outlines_) {
    const PixelBox box(rectangle, extent_, width_, height_);
    for (int x = box.left; x <= box.right; ++x) mark(x, box.bottom), mark(x, box.top);
    for (int y = box.bottom; y <= box.top; ++y) mark(box.left, y), mark(box.right, y);
  }

  const Scaled scaled(values_, scale);
  const ValueRange& range = scaled.range;
  const std::vector<Tick> ticks =
      scaled.labelled(round_ticks(range.low, range.high, std::max(5, height_ / 70)));
  std::array<Colour, 512> palette{};
  for (std::size_t i = 0; i < palette.size(); ++i) palette[i] = colour_of(i / 511.0);
  Axes axes(extent_, width_, height_, 72 + widest_label(ticks));
  for (int i = 0; i < std::ssize(values_); ++i) {
    const int x = axes.left + i % width_;
    const int y = Axes::top + height_ - 1 - i / width_;
    const double value = scaled.values[i];
    const double share = std::isnan(value) ? 1 : std::clamp(range.share(value), 0.0, 1.0);
    if (!std::isnan(value)) axes.canvas.blend(x, y, palette[std::lround(share * 511)]);
    if (is_solid_[i]) axes.canvas.blend(x, y, solid_grey);
    if (outlined[i]) axes.canvas.blend(x, y, share < 0.6 ? faint : ink, 0.6);
  }
  axes.label(labels_);
  draw_colour_bar(axes, range, ticks);
  axes.canvas.save(path);
}

void write_line_plot(const std::filesystem::path& path, const PictureLabels& labels,
                     const Curve& curve, const ValueScale& scale) {
  require(curve.x.size() == curve.y.size(), "a curve needs one value for each position");
  const ValueRange x = finite_range(curve.x);
  const Scaled heights(curve.y, scale);
  const ValueRange& y = heights.range;
  const double margin = y.high / 20 - y.low / 20;
  Axes axes({x.low, x.high, y.low - margin, y.high + margin}, longest_side, longest_side / 2, 44,
            &heights);
  const auto row = [&](std::size_t i) {
    return axes.row(std::clamp(heights.values[i], y.low - margin, y.high + margin));
  };
  for (const double mark : curve.marks) {
    if (mark < x.low || mark > x.high) continue;
    axes.canvas.fill(std::lround(axes.column(mark)), Axes::top, 1, axes.height, faint);
  }
  const auto drawn = [&](std::size_t i) {
    return std::isfinite(curve.x[i]) && std::isfinite(heights.values[i]);
  };
  std::vector<Stroke> strokes;
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    if (!drawn(i)) continue;
    const std::size_t from = i > 0 && drawn(i - 1) ? i - 1 : i;
    strokes.push_back({axes.column(curve.x[from]), row(from), axes.column(curve.x[i]), row(i)});
  }
  axes.canvas.draw(strokes, 2, colour_of(0.3));
  axes.label(labels);
  axes.canvas.save(path);
}

}  // namespace keel
