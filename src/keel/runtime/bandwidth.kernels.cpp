#include "keel/runtime/kernel.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/profile.hpp"

namespace keel {

struct StreamingCopy {
  View<const double> from;
  View<double> to;

  KEEL_HD void operator()(Index pack) const {
    stream(to, pack * lanes<double>, load(from, pack * lanes<double>));
  }
};

KEEL_LAUNCHES double measure_copy_bandwidth() {
  const Index wanted = Index{device().is_gpu ? 1024 : 512} << 20;
  const Index count = min(wanted, available_device_bytes() / 4) / 1024 * 128;
  const Index bytes = 2 * count * bytes_of<double>;
  Buffer<double> from("bandwidth test", count);
  Buffer<double> to("bandwidth test", count);
  zero(from.view());
  zero(to.view());

  // The library's copy wins on a GPU and on some CPUs, streaming stores on others.
  double best = HUGE_VAL;
  for (int trial = 0; trial < (device().is_gpu ? 20 : 4); ++trial) {
    best = min(best, time_on_device([&] { copy(to.view(), from.view()); }));
    best = min(best, time_on_device([&] {
                 for_each({.count = count / pack_size<double>(), .bytes = bytes},
                          StreamingCopy{from.view(), to.view()});
               }));
  }
  return static_cast<double>(bytes) / best;
}

}  // namespace keel
