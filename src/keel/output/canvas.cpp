#include "keel/output/canvas.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "keel/output/files.hpp"

namespace keel {
namespace {

double distance_to(const Stroke& stroke, double x, double y) {
  const double dx = stroke.x1 - stroke.x0;
  const double dy = stroke.y1 - stroke.y0;
  const double along = ((x - stroke.x0) * dx + (y - stroke.y0) * dy) / (dx * dx + dy * dy + 1e-12);
  const double t = std::clamp(along, 0.0, 1.0);
  return std::hypot(stroke.x0 + t * dx - x, stroke.y0 + t * dy - y);
}

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), pixels_(Index{width} * height, Colour{255, 255, 255}) {}

void Canvas::blend(int x, int y, Colour colour, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  Colour& pixel = pixels_[Index{y} * width_ + x];
  for (int c = 0; c < 3; ++c) pixel[c] = std::lround(pixel[c] + opacity * (colour[c] - pixel[c]));
}

void Canvas::fill(int left, int top, int width, int height, Colour colour) {
  for (int y = top; y < top + height; ++y) {
    for (int x = left; x < left + width; ++x) blend(x, y, colour);
  }
}

void Canvas::draw(const std::vector<Stroke>& strokes, double pen_width, Colour colour) {
  // A pixel takes the nearest stroke's cover, so that joints are no darker than the rest.
  std::map<std::pair<int, int>, double> cover;
  const double reach = pen_width / 2 + 0.5;
  const auto pixel_range = [&](double a, double b, int size) {
    return std::pair<int, int>(std::clamp(std::min(a, b) - reach, 0.0, 1.0 * size),
                               std::clamp(std::max(a, b) + reach, -1.0, size - 1.0));
  };
  for (const Stroke& stroke : strokes) {
    const auto [left, right] = pixel_range(stroke.x0, stroke.x1, width_);
    const auto [top, bottom] = pixel_range(stroke.y0, stroke.y1, height_);
    for (int y = top; y <= bottom; ++y) {
      for (int x = left; x <= right; ++x) {
        const double share = std::min(1.0, reach - distance_to(stroke, x, y));
        if (share > 0) cover[{x, y}] = std::max(cover[{x, y}], share);
      }
    }
  }
  for (const auto& [pixel, share] : cover) blend(pixel.first, pixel.second, colour, share);
}

void Canvas::write(double x, double y, std::string_view text, const TextStyle& style,
                   Colour colour) {
  Lettering line = letter(text);
  const auto place = [&](double& along, double& up) {
    const double forward = (along - style.anchor * line.width) * style.height;
    const double above = (up - 0.5) * style.height;
    along = style.upward ? x - above : x + forward;
    up = style.upward ? y - forward : y - above;
  };
  for (Stroke& stroke : line.strokes) {
    place(stroke.x0, stroke.y0);
    place(stroke.x1, stroke.y1);
  }
  draw(line.strokes, style.height / 8, colour);
}

void Canvas::save(const std::filesystem::path& path) const {
  PendingFile file(path);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width_),
                  .height = static_cast<png_uint_32>(height_),
                  .format = PNG_FORMAT_RGB};
  if (png_image_write_to_file(&image, file.draft().c_str(), 0, pixels_.data(), 0, nullptr) == 0) {
    throw write_failure(path, image.message);
  }
  file.commit();
}

}  // namespace keel
