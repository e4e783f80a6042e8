#pragma once

#include "keel/solve/krylov.hpp"

namespace keel::test {

/// On each rank, row i is -(1 + drift) x[i - 1] + (2 + growth i) x[i] - (1 - drift) x[i + 1].
struct Tridiagonal {
  double drift = 0;
  double growth = 0;
  bool use_bicgstab = false;
  bool use_jacobi = false;
  bool use_floats = false;  ///< For the method's vectors.
};

/// Solves for `systems` right-hand sides, which lie one after another in `values`, in place.
solve::Report solve_tridiagonal(const Tridiagonal& problem, std::vector<double>& values,
                                int systems, const solve::Control& control);

}  // namespace keel::test
