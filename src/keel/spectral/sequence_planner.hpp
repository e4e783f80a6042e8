#pragma once

#include <complex>
#include <map>
#include <vector>

#include "keel/spectral/fourier_kernel.hpp"

namespace keel::spectral {

/// Chooses the passes for each ring length and collects their tables, in double precision.
class SequencePlanner {
 public:
  SequencePlan plan(int ring_length);

  std::vector<FourierPass> passes;
  std::vector<std::complex<double>> factors;
  std::vector<int> orders;

 private:
  /// Returns the position of the passes, which all sequences of this length share.
  int add_passes(int length, const std::vector<int>& radices);
  int add_filter(const SequencePlan& plan, const std::vector<int>& radices);
  int next_factor() const;

  template <class Entry>
  int add_table(int rows, int columns, const Entry& entry);

  std::map<int, SequencePlan> plans_;
  std::map<std::pair<int, std::vector<int>>, int> first_passes_;
};

}  // namespace keel::spectral
