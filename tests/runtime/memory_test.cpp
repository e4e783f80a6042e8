#include "keel/runtime/memory.hpp"

#include "support/support.hpp"

namespace keel::test {
namespace {

TEST(Memory, TracksUseAndPeak) {
  const Index before = device_bytes_in_use();
  {
    const Buffer<double> values("values", 1 << 20);
    EXPECT_EQ(device_bytes_in_use(), before + (8 << 20));
  }
  EXPECT_EQ(device_bytes_in_use(), before);
  EXPECT_GE(peak_device_bytes(), before + (8 << 20));
}

TEST(Memory, ExhaustionNamesTheArrayAndWhatHoldsTheRest) {
  const Buffer<double> held("pressure", 1 << 20);
  const std::string message =
      error_of(Status::cannot_run, [] { const Buffer<double> huge("velocity", Index{1} << 40); });
  EXPECT_THAT(message, HasSubstr("\"velocity\" needs 8.00 TiB"));
  EXPECT_THAT(message, HasSubstr("8.00 MiB are \"pressure\""));
}

TEST(Memory, SizesDoNotOverflow) {
  EXPECT_EQ(checked_product({1 << 20, 1 << 20, 5}), Index{5} << 40);
  EXPECT_THAT(error_of(Status::cannot_run, [] { const Buffer<double> b("b", Index{1} << 62); }),
              HasSubstr("does not fit in 64 bits"));
  EXPECT_THAT(error_of(Status::cannot_run, [] { checked_int(Index{1} << 31, "the count"); }),
              HasSubstr("the count is 2147483648"));
}

}  // namespace
}  // namespace keel::test
