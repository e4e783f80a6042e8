#pragma once

#include <concepts>

#include "keel/runtime/memory.hpp"

namespace keel::solve {

struct DenseLayout {
  int systems;
  Index items;

  KEEL_INLINE Index place(int system, Index item) const { return system * items + item; }
};

template <class T>
struct DenseView {
  View<T> values;

  template <std::same_as<const T> Const>
  KEEL_INLINE operator DenseView<Const>() const {
    return {values};
  }
  KEEL_INLINE double load(Index at) const { return values[at]; }
  KEEL_INLINE void store(Index at, double value) const { values[at] = static_cast<T>(value); }
};

/// This rank's values of one or more real systems, one system after another. T is how they are
/// stored; the arithmetic is in double.
template <class T>
class DenseVector {
 public:
  explicit DenseVector(Index size, int systems = 1)
      : layout_{systems, size}, values_("Krylov vector", checked_product({size, systems})) {
    clear();
  }

  DenseVector like() const { return DenseVector(layout_.items, layout_.systems); }
  void clear() { zero(values_.view()); }
  Index bytes() const { return values_.size() * bytes_of<T>; }
  DenseLayout layout() const { return layout_; }
  DenseView<T> view() { return {values_.view()}; }
  DenseView<const T> view() const { return {values_.view()}; }

 private:
  DenseLayout layout_;
  Buffer<T> values_;
};

}  // namespace keel::solve
