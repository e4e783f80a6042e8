// A link as 18, 12 or 8 reals. The two short forms hold only SU(3) matrices.
#pragma once

#include "keel/lattice/fermion.hpp"
#include "keel/lattice/fixed_point.hpp"
#include "keel/lattice/site.hpp"
#include "keel/lattice/su3.hpp"

namespace keel::lattice {

/// Eight reals for a matrix, with no square root or angle to undo and no ill-conditioned case.
///
/// The first row is a point on the sphere S^5, stored as its stereographic projection: 5 reals.
/// They also fix an orthonormal basis of the plane in which the second row lies. In that basis the
/// second row is a point on S^3, and its projection takes the other 3.
template <class R>
struct Stereographic {
  using Row = Tensor<R, 1, 3>;

  /// A point of the sphere, as (1 + i p0, p1 + i p2, ...) times `scale`, minus the first unit
  /// vector.
  template <int N>
  struct Point {
    Tensor<R, 1, N> direction;
    R scale;

    KEEL_INLINE Point(const Array<R, 8>& p, int first) {
      direction.entries[0] = {R(1), p[first]};
      R size2 = R(1) + p[first] * p[first];
      KEEL_UNROLL
      for (int i = 1; i < N; ++i) {
        const Complex<R> z{p[first + 2 * i - 1], p[first + 2 * i]};
        direction.entries[i] = z;
        size2 = size2 + z.re * z.re + z.im * z.im;
      }
      scale = R(2) * reciprocal(size2);
    }

    KEEL_INLINE Tensor<R, 1, N> on_sphere() const {
      Tensor<R, 1, N> point = scale * direction;
      point.entries[0].re -= R(1);
      return point;
    }
  };

  /// The row that has the coordinates `in_plane` in the plane orthogonal to the first.
  KEEL_INLINE static Row second_row(const Point<3>& first, const Tensor<R, 1, 2>& in_plane) {
    const Complex<R>* const w = first.direction.entries;
    const Complex<R> overlap =
        multiply_add(in_plane.entries[1], conj(w[2]), in_plane.entries[0] * conj(w[1]));
    const R inverse = -reciprocal(R(1) + w[0].im * w[0].im);
    const Complex<R> k = (first.scale * overlap) * Complex<R>{inverse, inverse * w[0].im};
    return {{k * w[0], multiply_add(k, w[1], in_plane.entries[0]),
             multiply_add(k, w[2], in_plane.entries[1])}};
  }

  KEEL_INLINE static MatrixOf<R> decode(const Array<R, 8>& p) {
    const Point<3> first(p, 0);
    return su3_from_rows(first.on_sphere(), second_row(first, Point<2>(p, 5).on_sphere()));
  }

  KEEL_INLINE static Array<R, 8> encode(const MatrixOf<R>& u) {
    Array<R, 8> p;
    project_point(row_of(u, 0), p, 0);
    const Point<3> first(p, 0);
    const Complex<R> one{R(1), R(0)};
    const Complex<R> none{R(0), R(0)};
    project_point(Tensor<R, 1, 2>{{dot(second_row(first, {{one, none}}), row_of(u, 1)),
                                   dot(second_row(first, {{none, one}}), row_of(u, 1))}},
                  p, 5);
    return p;
  }

  template <int N>
  KEEL_INLINE static void project_point(Tensor<R, 1, N> point, Array<R, 8>& p, int first) {
    // The pole itself moves aside by less than a rounding; 1 / nudge^2 still fits in a float.
    constexpr double nudge = 1e-17;
    const R height = point.entries[0].re;
    point.entries[0].re = 0;
    point.entries[0].im =
        select(height < 0 && squared_size(point) < nudge * nudge, R(nudge), point.entries[0].im);
    // Near the pole, 1 + height would cancel.
    const R factor = 1 / select(height < 0, squared_size(point) / (1 + abs(height)), 1 + height);
    KEEL_UNROLL
    for (int i = 1; i < 2 * N; ++i) {
      p[first + i - 1] = factor * Shape<Tensor<R, 1, N>>::real(point, i);
    }
  }
};

template <class P>
constexpr int link_words(int reals) {
  return std::is_same_v<P, Half> ? reals / 2 : reals;
}

/// The links of a hopping term: at each site, the eight that leave it.
template <class P, int reals>
struct LinkFormat {
  static constexpr bool is_fixed = std::is_same_v<P, Half>;
  static_assert(!is_fixed || reals == 12, "fixed point needs entries of at most 1");
  static constexpr int words = link_words<P>(reals);
  /// An entry of 1 just fits, and the last bits are zero as in fixed_point_step().
  static constexpr float step = 0x1.0008p-15F;
  using Word = RealOf<P>;

  template <class R>
  KEEL_INLINE static MatrixOf<R> load(const SiteView<const Word>& links, int site, int direction) {
    // Eight reals are for a single right-hand side, which reads each link once.
    constexpr Reuse reuse = reals == 8 ? Reuse::unlikely : Reuse::likely;
    const auto stored = load_words<words, width_of<R>, reuse>(links, site, direction);
    if constexpr (reals == 8) {
      return Stereographic<R>::decode(stored);
    } else {
      auto u = Shape<MatrixOf<R>>::build([&](int i) {
        if constexpr (is_fixed) {
          return unpack_one(stored[i % reals / 2], i % 2, R(step));
        } else {
          return stored[i % reals];
        }
      });
      if constexpr (reals == 12) complete_last_row(u);
      return u;
    }
  }

  template <class R>
  KEEL_INLINE static void store(const SiteView<Word>& links, int site, int direction,
                                const MatrixOf<R>& u) {
    if constexpr (reals == 8) {
      const Array<R, 8> p = Stereographic<R>::encode(u);
      store_value(links, site, direction,
                  Shape<Tensor<R, 1, 4>>::build([&](int i) { return p[i]; }));
    } else if constexpr (is_fixed) {
      Words<float, width_of<R>, words> stored;
      KEEL_UNROLL
      for (int i = 0; i < words; ++i) {
        stored[i] = pack_pair<Lanes<float, width_of<R>>>(
            convert_lanes<float>(u.entries[i].re), convert_lanes<float>(u.entries[i].im), 1 / step);
      }
      store_words(links, site, direction, stored);
    } else {
      store_value(links, site, direction,
                  Tensor<R, reals / 6, 3>::from([&](int i) { return u.entries[i]; }));
    }
  }
};

}  // namespace keel::lattice
