// The vectors of Iteration, as solve/sweep.hpp describes them. They share one length, which changes
// from solve to solve, and are read four values at a time.
#pragma once

#include "keel/runtime/lanes.hpp"
#include "keel/solve/sweep.hpp"

namespace keel::mesh {

struct Quad {
  static constexpr int size = 4;
  Array<double, size> values;
};

KEEL_INLINE Quad add_scaled(Quad y, double a, const Quad& x) {
  KEEL_UNROLL
  for (int i = 0; i < Quad::size; ++i) y.values[i] += a * x.values[i];
  return y;
}

KEEL_INLINE solve::Coefficient summed_dot(const Quad& x, const Quad& y) {
  const auto term = [&](int i) { return x.values[i] * y.values[i]; };
  return {(term(0) + term(2)) + (term(1) + term(3)), 0};
}

KEEL_INLINE double summed_norm2(const Quad& x) { return summed_dot(x, x).re; }

struct QuadLayout {
  int systems = 1;
  Index items = 0;

  KEEL_INLINE static Index place(int /*system*/, Index item) { return item; }
};

template <class T>
struct QuadView {
  using Stored = Chunk<std::remove_const_t<T>, Quad::size>;
  View<T> values;

  template <std::same_as<const T> Const>
  KEEL_INLINE operator QuadView<Const>() const {
    return {values};
  }

  KEEL_INLINE Quad load(Index at) const {
    const Stored stored =
        *reinterpret_cast<const Stored*>(values.address(at * Quad::size, Quad::size));
    return {{stored.values[0], stored.values[1], stored.values[2], stored.values[3]}};
  }

  KEEL_INLINE void store(Index at, const Quad& quad) const {
    Stored stored;
    KEEL_UNROLL
    for (int i = 0; i < Quad::size; ++i) stored.values[i] = static_cast<T>(quad.values[i]);
    *reinterpret_cast<Stored*>(values.address(at * Quad::size, Quad::size)) = stored;
  }
};

/// The values that count come first. Those of other ranks' blocks follow.
struct VectorLength {
  Index own = 0;
  Index all = 0;
};

template <class T>
class QuadVector {
 public:
  /// `length` must outlive the vector.
  explicit QuadVector(const VectorLength& length) : length_(&length) {}

  template <class Other>
  static QuadVector shaped_like(const QuadVector<Other>& other) {
    return QuadVector(other.length());
  }
  QuadVector like() const { return shaped_like(*this); }

  /// Also takes on the present length.
  void clear() {
    values_.reset(round_up<Index>(length_->all, Quad::size));
    zero(values_.view());
  }

  const VectorLength& length() const { return *length_; }
  Index bytes() const { return length_->own * bytes_of<T>; }
  QuadLayout layout() const { return {1, ceil_div<Index>(length_->own, Quad::size)}; }
  QuadView<T> view() { return {values_.view()}; }
  QuadView<const T> view() const { return {values_.view()}; }

  /// Operators fill the halo of what they are applied to.
  View<T> values() const { return values_.view(); }

 private:
  const VectorLength* length_;
  mutable Buffer<T> values_{"Krylov vector"};
};

}  // namespace keel::mesh
