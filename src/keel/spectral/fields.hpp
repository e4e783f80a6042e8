// How callers describe their arrays. Each may be in host memory (a span) or on the device (a View).
#pragma once

#include <array>
#include <span>
#include <type_traits>

#include "keel/runtime/view.hpp"

namespace keel::spectral {

/// An array on the host or on the device.
template <class T>
struct Memory {
  Memory() = default;

  template <class Host>
    requires std::is_convertible_v<Host&&, std::span<T>>
  Memory(Host&& host)  // NOLINT(bugprone-forwarding-reference-overload): it is constrained.
      : data(std::span<T>(host).data()), size(std::ssize(std::span<T>(host))) {}

  template <class U>
    requires std::is_convertible_v<U*, T*>
  Memory(View<U> view) : data(view.data()), size(view.size()), on_device(true) {}

  template <class U>
    requires std::is_same_v<const U, T>
  Memory(const Memory<U>& other) : data(other.data), size(other.size), on_device(other.on_device) {}

  Memory from(Index offset) const {
    Memory rest = *this;
    if (offset > size) offset = size;
    rest.data += offset;
    rest.size -= offset;
    return rest;
  }

  T* data = nullptr;
  Index size = 0;
  bool on_device = false;
};

/// Spectral fields in C order [value][field]: value i of field f is at `i * stride + f`.
template <class T>
struct SpectralFields {
  Memory<T> memory;
  int count = 0;
  Index stride = count;

  SpectralFields slice(int first, int fields) const { return {memory.from(first), fields, stride}; }

  operator SpectralFields<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {memory, count, stride};
  }
};

/// Grid fields in C order [block][field][nproma]: point p of field f is at
/// `p / nproma * block_stride + f * nproma + p % nproma`. Nothing else is read or written.
template <class T>
struct GridFields {
  Memory<T> memory;
  int count = 0;
  Index nproma = 0;
  Index block_stride = count * nproma;

  GridFields slice(int first, int fields) const {
    return {memory.from(first * nproma), fields, nproma, block_stride};
  }

  operator GridFields<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {memory, count, nproma, block_stride};
  }
};

/// The spectral side of a transform. Groups that are not wanted stay empty.
template <class T>
struct Spectra {
  SpectralFields<T> vorticity;
  SpectralFields<T> divergence;
  SpectralFields<T> scalars;

  /// Cuts one array into the groups, in the order above.
  static Spectra packed(const SpectralFields<T>& all, int wind_levels, int scalar_count) {
    return {all.slice(0, wind_levels), all.slice(wind_levels, wind_levels),
            all.slice(2 * wind_levels, scalar_count)};
  }

  operator Spectra<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {vorticity, divergence, scalars};
  }
};

/// What an inverse transform gives besides winds and scalars.
struct Extras {
  bool vorticity_and_divergence = false;
  bool scalar_derivatives = false;
  bool wind_derivatives = false;

  int field_count(int wind_levels, int scalars) const {
    return wind_levels * 2 * (1 + vorticity_and_divergence + wind_derivatives) +
           scalars * (scalar_derivatives ? 3 : 1);
  }
};

/// The grid side of a transform. Derivatives are per metre, towards the north or the east.
template <class T>
struct Grids {
  GridFields<T> vorticity;
  GridFields<T> divergence;
  GridFields<T> u;
  GridFields<T> v;
  GridFields<T> scalars;
  GridFields<T> scalars_north;
  GridFields<T> u_east;
  GridFields<T> v_east;
  GridFields<T> scalars_east;

  /// Cuts one array into the groups, in the order above, with absent groups closed up.
  static Grids packed(const GridFields<T>& all, int wind_levels, int scalar_count,
                      const Extras& extras = {}) {
    int next = 0;
    const auto take = [&](int fields, bool present) {
      if (!present) return GridFields<T>{};
      next += fields;
      return all.slice(next - fields, fields);
    };
    return {take(wind_levels, extras.vorticity_and_divergence),
            take(wind_levels, extras.vorticity_and_divergence),
            take(wind_levels, true),
            take(wind_levels, true),
            take(scalar_count, true),
            take(scalar_count, extras.scalar_derivatives),
            take(wind_levels, extras.wind_derivatives),
            take(wind_levels, extras.wind_derivatives),
            take(scalar_count, extras.scalar_derivatives)};
  }

  std::array<GridFields<T>, 9> groups() const {
    return {vorticity, divergence, u, v, scalars, scalars_north, u_east, v_east, scalars_east};
  }

  operator Grids<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {vorticity, divergence, u, v, scalars, scalars_north, u_east, v_east, scalars_east};
  }
};

}  // namespace keel::spectral
