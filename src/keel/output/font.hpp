// A small stroke font for the text in pictures, so that they need no font files.
#pragma once

#include <string_view>
#include <vector>

namespace keel {

/// A straight piece of a pen's path.
struct Stroke {
  double x0, y0, x1, y1;
};

/// A line of text. It starts at x = 0, y rises from the baseline, and capitals are 1 high.
struct Lettering {
  std::vector<Stroke> strokes;
  double width = 0;
};

/// Characters outside printable ASCII are shown as question marks.
Lettering letter(std::string_view text);

}  // namespace keel
