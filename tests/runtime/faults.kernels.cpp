// A program that commits the fault that its argument names, for the tests of what keel then says.
#include <string>

#include "keel/runtime/kernel.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::test {

struct Innocent {
  View<double> values;
  KEEL_HD void operator()(Index i) const { values[i] = 0; }
};

struct WritesFarOutside {
  View<double> values;
  KEEL_HD void operator()(Index i) const { values[i + (Index{1} << 40)] = 1; }
};

}  // namespace keel::test

KEEL_LAUNCHES int main(int argc, char** argv) {
  using namespace keel;
  const std::string fault = argc > 1 ? argv[1] : "";
  const std::string option = argc > 2 ? argv[2] : "";
  try {
    ranks::start();
    select_device(
        {.share_gpu = option == "--share-gpu", .sync_kernels = option == "--sync-kernels"});
    Buffer<double> values("velocity", 16);
    for_each({.count = 16, .bytes = 0}, test::Innocent{values.view()});
    if (fault == "index") for_each({.count = 1, .bytes = 0}, test::WritesFarOutside{values.view()});
    if (fault == "some-ranks" && ranks::rank() > 0) {
      throw Error(Status::solution_failed, "a planted failure", "Ignore it.");
    }
    wait_for_device();
    ranks::barrier();
    ranks::finish();
    return 0;
  } catch (...) {
    ranks::exit_with(current_error());
  }
}
