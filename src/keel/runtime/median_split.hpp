#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "keel/runtime/array.hpp"

namespace keel {

/// One step in building a tree of boxes: moves to the front the lower half of the items, along the
/// axis on which their centres spread most. `centre(item, axis)` may give any fixed multiple.
template <class Item, class Centre>
void split_at_median(std::span<Item> items, const Centre& centre) {
  Real3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Real3 high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const Item& item : items) {
    for (int d = 0; d < 3; ++d) {
      low[d] = std::min(low[d], centre(item, d));
      high[d] = std::max(high[d], centre(item, d));
    }
  }
  int axis = 0;
  for (int d = 1; d < 3; ++d) {
    if (high[d] - low[d] > high[axis] - low[axis]) axis = d;
  }
  std::nth_element(items.begin(), items.begin() + std::ssize(items) / 2, items.end(),
                   [&](const Item& a, const Item& b) { return centre(a, axis) < centre(b, axis); });
}

}  // namespace keel
