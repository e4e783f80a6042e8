// What lies behind the handles of the C interface.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ectrans/transi.h"
#include "keel/spectral/transform.hpp"

namespace keel::spectral::transi {

struct Resolution {
  Transform<double> transform;
  double radius;
  std::map<std::string, std::vector<int>> integers;
  std::map<std::string, std::vector<double>> reals;
};

/// Ends a call with a code other than TRANS_ERROR, which is what any other exception gives.
struct Refusal {
  int code;
  std::string cause;
};

/// Runs a call of the interface, and turns its failure into a code.
int guarded(const std::function<void()>& call) noexcept;

/// Starts MPI and the device unless they run already, and returns the radius.
double start();

Resolution& resolution_of(const Trans_t* trans);

/// Sets the members that trans_setup() provides.
void describe(const Distribution& distribution, Trans_t& trans);

}  // namespace keel::spectral::transi
