#pragma once

#include <algorithm>
#include <vector>

#include "keel/runtime/device.hpp"

namespace keel::spectral {

/// Reorders tiles whose work falls along the list. A GPU takes them as its units come free, so the
/// order is already good. The CPU gives each thread one run of the list, so they are dealt out.
template <class T>
std::vector<T> in_fair_order(const std::vector<T>& tiles) {
  const std::size_t hands = device().is_gpu ? 1 : device().units;
  std::vector<T> dealt;
  for (std::size_t hand = 0; hand < hands; ++hand) {
    for (std::size_t i = hand; i < tiles.size(); i += hands) dealt.push_back(tiles[i]);
  }
  return dealt;
}

}  // namespace keel::spectral
