// The Krylov loops of solve/, compiled for fields at points.
#pragma once

#include "keel/solve/krylov.hpp"
#include "keel/wind/field.hpp"

namespace keel::wind {

template <class T>
using Operator = solve::Operator<Field<T>>;

/// Improves x, its first argument. It keeps its work space from call to call.
template <class T>
using Krylov = std::function<solve::Report(Field<T>&, const Field<T>&, const solve::Control&)>;

Krylov<double> conjugate_gradients(const Field<double>& shape, const Operator<double>& matrix,
                                   const Operator<double>& preconditioner);
Krylov<double> bicgstab(const Field<double>& shape, const Operator<double>& matrix,
                        const Operator<double>& preconditioner);
Krylov<Vec3> bicgstab(const Field<Vec3>& shape, const Operator<Vec3>& matrix,
                      const Operator<Vec3>& preconditioner);
Krylov<double> orthomin(const Field<double>& shape, const Operator<double>& matrix,
                        const Operator<double>& preconditioner);
Krylov<Vec3> orthomin(const Field<Vec3>& shape, const Operator<Vec3>& matrix,
                      const Operator<Vec3>& preconditioner);

// What the loops ask of a value.
KEEL_INLINE Vec3 add_scaled(const Vec3& y, double a, const Vec3& x) { return y + a * x; }
KEEL_INLINE Vec3 add_scaled(const Vec3& y, const solve::Coefficient& a, const Vec3& x) {
  return y + a.re * x;
}
KEEL_INLINE Vec3 scaled(double a, const Vec3& x) { return a * x; }
KEEL_INLINE solve::Coefficient summed_dot(const Vec3& x, const Vec3& y) { return {dot(x, y), 0}; }
KEEL_INLINE double summed_norm2(const Vec3& x) { return dot(x, x); }

}  // namespace keel::wind
