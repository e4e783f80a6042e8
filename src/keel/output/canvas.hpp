#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "keel/output/font.hpp"

namespace keel {

using Colour = std::array<std::uint8_t, 3>;

/// Pixels to draw on, white at first. x runs right and y down; pixel (i, j) is centred on (i, j).
/// Whatever falls outside is left out.
class Canvas {
 public:
  Canvas(int width, int height);

  void blend(int x, int y, Colour colour, double opacity = 1);
  void fill(int left, int top, int width, int height, Colour colour);

  /// Draws antialiased strokes with a round pen.
  void draw(const std::vector<Stroke>& strokes, double pen_width, Colour colour);

  struct TextStyle {
    double height;        ///< Of a capital, in pixels.
    double anchor;        ///< The share of the text that lies before the given point.
    bool upward = false;  ///< Turned to read from bottom to top.
  };

  /// Writes text whose capitals are centred across the line through (x, y).
  void write(double x, double y, std::string_view text, const TextStyle& style, Colour colour);

  /// Writes a PNG file, whole or not at all.
  void save(const std::filesystem::path& path) const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace keel
