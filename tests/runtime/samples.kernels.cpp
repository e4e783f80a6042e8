#include "runtime/samples.hpp"

#include "keel/runtime/kernel.hpp"
#include "keel/runtime/reduce.hpp"

namespace keel::test {

struct BaselTerm {
  KEEL_HD double operator()(Index i) const {
    const auto n = static_cast<double>(i + 1);
    return 1 / (n * n);
  }
};

struct Reciprocals {
  View<double> values;

  KEEL_HD void operator()(Index pack) const {
    const Index at = pack * lanes<double>;
    const int count = static_cast<int>(min<Index>(lanes<double>, values.size() - at));
    const Pack<double> x = load(values, at, count);
    store(values, at, reciprocal(x) + reciprocal_sqrt(x), count);
  }
};

KEEL_LAUNCHES double basel_sum(Index count) {
  return Reduction<double>()({.count = count, .bytes = 8 * count}, BaselTerm{});
}

KEEL_LAUNCHES void apply_reciprocals(View<double> values) {
  for_each({.count = ceil_div<Index>(values.size(), pack_size<double>()), .bytes = 0},
           Reciprocals{values});
}

}  // namespace keel::test

KEEL_KERNEL(keel::test::AddIndex);
KEEL_KERNEL(keel::test::CountFrom);
KEEL_KERNEL(keel::test::ReverseTiles);
