// Values at points or on links, on the device. On a GPU each component is a column of its own, so
// that neighbouring threads read neighbouring numbers. The CPU keeps a place's components together.
#pragma once

#include "keel/runtime/device.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/solve/dense_vector.hpp"
#include "keel/wind/tensor.hpp"

namespace keel::wind {

template <class T>
inline constexpr int width_of = std::is_same_v<T, Mat3>   ? 9
                                : std::is_same_v<T, Vec3> ? 3
                                                          : 1;

/// A kernel's access to a field of doubles, Vec3 or Mat3. It is empty if there is no such field.
template <class T, class Number>
struct FieldView {
  View<Number> values;
  Index stride = 0;  ///< Between the columns on a GPU, and between the places on the CPU.

  KEEL_INLINE bool empty() const { return values.empty(); }
  KEEL_INLINE T operator[](Index i) const { return read<T>(i, 0); }
  KEEL_INLINE T load(Index i) const { return read<T>(i, 0); }
  KEEL_INLINE T load_or(Index i, const T& absent) const { return empty() ? absent : read<T>(i, 0); }
  KEEL_INLINE void store(Index i, const T& value) const { write(i, 0, value); }

  /// One number of a field of any width.
  KEEL_INLINE Number& at(Index i, int column) const { return number(i, column, stride); }

  template <std::same_as<const Number> Const>
  KEEL_INLINE operator FieldView<T, Const>() const {
    return {values, stride};
  }

 private:
  KEEL_INLINE Number& number(Index i, int column, [[maybe_unused]] Index width) const {
#ifdef KEEL_ON_GPU
    return values[i + column * stride];
#else
    return values[i * width + column];
#endif
  }

  template <class Part>
  KEEL_INLINE Part read(Index i, int column) const {
    if constexpr (Tensor<Part>) {
      using Row = decltype(Part::x);
      return {read<Row>(i, column), read<Row>(i, column + width_of<Row>),
              read<Row>(i, column + 2 * width_of<Row>)};
    } else {
      return number(i, column, width_of<T>);
    }
  }

  template <class Part>
  KEEL_INLINE void write(Index i, int column, const Part& value) const {
    if constexpr (Tensor<Part>) {
      write(i, column, value.x);
      write(i, column + width_of<decltype(Part::x)>, value.y);
      write(i, column + 2 * width_of<decltype(Part::x)>, value.z);
    } else {
      number(i, column, width_of<T>) = value;
    }
  }
};

template <class T>
using In = FieldView<T, const double>;
template <class T>
using Out = FieldView<T, double>;

/// How many places a field has. Ghosts come after this rank's own.
struct Places {
  Index owned = 0;
  Index all = owned;
};

/// A field of any width. It starts at zero.
class Columns {
 public:
  Columns() = default;

  /// `name` must be a string literal.
  Columns(const char* name, const Places& places, int width)
      : name_(name), places_(places), width_(width), values_(name, height() * width) {
    clear();
  }

  bool empty() const { return width_ == 0; }
  int width() const { return width_; }
  const Places& places() const { return places_; }
  Index bytes() const { return places_.owned * width_ * bytes_of<double>; }
  void clear() { zero(values_.view()); }
  void assign(const Columns& other) { copy(values_.view(), other.values_.view()); }

  /// The first places of a field of width 1.
  View<double> first(Index count) { return values_.view().sub(0, count); }
  View<const double> first(Index count) const { return values_.view().sub(0, count); }

  /// One component at all places, ghosts included.
  std::vector<double> download_column(int c) const;

  /// Sets one component at the places from `first` on.
  void upload_column(int c, std::span<const double> values, Index first = 0);

  template <class T = double>
  In<T> in() const {
    return {values_.view(), stride()};
  }
  template <class T = double>
  Out<T> out() {
    return {values_.view(), stride()};
  }

 protected:
  const char* name() const { return name_; }

 private:
  /// Whole cache lines.
  Index height() const { return round_up<Index>(places_.all, 16); }
  Index stride() const { return device().is_gpu ? height() : width_; }

  const char* name_ = "";
  Places places_;
  int width_ = 0;
  Buffer<double> values_{""};
};

/// Also a vector for the Krylov loops, over the points that this rank owns.
template <class T>
class Field : public Columns {
 public:
  Field() = default;
  Field(const char* name, const Places& places) : Columns(name, places, width_of<T>) {}

  operator In<T>() const { return in<T>(); }
  operator Out<T>() { return out<T>(); }
  In<T> view() const { return in<T>(); }
  Out<T> view() { return out<T>(); }
  Field like() const { return {name(), places()}; }
  solve::DenseLayout layout() const { return {1, places().owned}; }

  /// Sets the first places to `value_of(i)`, for i below `count`.
  template <class ValueOf>
  void fill(Index count, const ValueOf& value_of) {
    std::vector<double> values(count);
    for (int c = 0; c < width(); ++c) {
#pragma omp parallel for schedule(static) if (count > 100'000)
      for (Index i = 0; i < count; ++i) {
        if constexpr (Tensor<T>) {
          values[i] = value_of(i)[c];
        } else {
          values[i] = value_of(i);
        }
      }
      upload_column(c, values);
    }
  }
};

}  // namespace keel::wind
