// Dirac matrices in Grid's chiral basis, where gamma5 = diag(1, 1, -1, -1). Each row of each
// matrix has one entry, a power of i.
#pragma once

#include "keel/lattice/tensor.hpp"

namespace keel::lattice {

/// gamma_x to gamma_t are 0 to 3.
inline constexpr int gamma5 = 5;

KEEL_INLINE constexpr int gamma_column(int mu, int row) {
  return mu == gamma5 ? row : mu < 2 ? 3 - row : row ^ 2;
}

KEEL_INLINE constexpr int gamma_power(int mu, int row) {
  const bool is_outer = row == 0 || row == 3;
  if (mu == 0) return row < 2 ? 1 : 3;
  if (mu == 1) return is_outer ? 2 : 0;
  if (mu == 2) return is_outer ? 1 : 3;
  return mu == gamma5 && row >= 2 ? 2 : 0;
}

template <class R>
KEEL_INLINE Complex<R> times_power_of_i(const Complex<R>& z, int power) {
  const Complex<R> turned = power % 2 == 0 ? z : times_i(z);
  return power % 4 < 2 ? turned : -turned;
}

/// An entry of gamma_mu psi. A half spinor serves for the lower two rows.
template <class R, int Rows>
KEEL_INLINE Complex<R> gamma_entry(int mu, const Tensor<R, Rows, 3>& psi, int spin, int colour) {
  return times_power_of_i(psi(gamma_column(mu, spin), colour), gamma_power(mu, spin));
}

template <int mu, class R>
KEEL_INLINE SpinorOf<R> times_gamma(const SpinorOf<R>& psi) {
  static_assert((mu >= 0 && mu < 4) || mu == gamma5);
  return SpinorOf<R>::from([&](int i) { return gamma_entry(mu, psi, i / 3, i % 3); });
}

/// The upper two spins of (1 + sign gamma_mu) psi, which determine the lower two.
template <class R>
KEEL_INLINE Tensor<R, 2, 3> project(int mu, const R& sign, const SpinorOf<R>& psi) {
  return Tensor<R, 2, 3>::from(
      [&](int i) { return psi.entries[i] + sign * gamma_entry(mu, psi, i / 3, i % 3); });
}

/// The same where mu is known only at run time.
template <class R>
KEEL_INLINE Tensor<R, 2, 3> project_along(int mu, const R& sign, const SpinorOf<R>& psi) {
  return mu == 0   ? project(0, sign, psi)
         : mu == 1 ? project(1, sign, psi)
         : mu == 2 ? project(2, sign, psi)
                   : project(3, sign, psi);
}

/// Adds `weight` times the whole spinor that a projected one stands for.
template <class R>
KEEL_INLINE void add_reconstructed(SpinorOf<R>& sum, int mu, const R& sign, const R& weight,
                                   const Tensor<R, 2, 3>& half) {
  KEEL_UNROLL
  for (int i = 0; i < 6; ++i) {
    sum.entries[i] = sum.entries[i] + weight * half.entries[i];
    sum.entries[6 + i] =
        sum.entries[6 + i] + (sign * weight) * gamma_entry(mu, half, 2 + i / 3, i % 3);
  }
}

/// upper P+ psi + lower P- psi
template <class R>
KEEL_INLINE SpinorOf<R> weigh_chiralities(const R& upper, const R& lower, const SpinorOf<R>& psi) {
  return SpinorOf<R>::from([&](int i) { return (i < 6 ? upper : lower) * psi.entries[i]; });
}

}  // namespace keel::lattice
