// Tests run on the GPU if there is one. KEEL_DEVICE=cpu or gpu chooses, as it does for the program.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "keel/output/console.hpp"
#include "keel/runtime/device_choice.hpp"
#include "keel/runtime/ranks.hpp"

int main(int argc, char** argv) {
  using namespace keel;
  try {
    ranks::start();
    ::testing::InitGoogleTest(&argc, argv);
    select_device({.choice = device_choice_of_environment(), .share_gpu = true});
    say("Testing on " + describe_device());
    const int status = RUN_ALL_TESTS();
    ranks::finish();
    return status;
  } catch (...) {
    ranks::exit_with(current_error());
  }
}
