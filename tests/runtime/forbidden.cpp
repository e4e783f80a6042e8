// Mistakes that the types rule out. Each must fail to compile when its macro is defined.
#include <vector>

#include "keel/runtime/launch.hpp"
#include "keel/runtime/view.hpp"

namespace keel::test {

struct Fill {
#ifdef HOST_ARRAY_IN_KERNEL
  std::vector<double> values;
#elif defined(WRITE_TO_CONST_VIEW)
  View<const double> values;
#else
  View<double> values;
#endif
  void operator()(Index i) const { values[i] = 0; }
};

void fill(View<double> on_device, [[maybe_unused]] double* on_host) {
#ifdef LAMBDA_AS_KERNEL
  for_each({.count = 1, .bytes = 8}, [=](Index i) { on_device[i] = 0; });
#elif defined(HOST_POINTER_AS_VIEW)
  for_each({.count = 1, .bytes = 8}, Fill{{on_host, 1, "values"}});
#elif defined(HOST_ARRAY_IN_KERNEL)
  for_each({.count = 1, .bytes = 8}, Fill{});
#else
  for_each({.count = 1, .bytes = 8}, Fill{on_device});
#endif
}

}  // namespace keel::test
