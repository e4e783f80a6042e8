#include <cmath>
#include <numbers>
#include <numeric>

#include "keel/runtime/divisor.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/profile.hpp"
#include "runtime/samples.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

/// Selects other device options for the length of a test.
class WithOptions {
 public:
  explicit WithOptions(const std::function<void(DeviceOptions&)>& change) {
    DeviceOptions options = saved_;
    change(options);
    select_device(options);
  }
  ~WithOptions() { select_device(saved_); }

 private:
  DeviceOptions saved_ = device_options();
};

TEST(Launch, CallsEachIndexOnce) {
  for (const Index count : {0, 1, 255, 257, 100'003}) {
    Buffer<double> values("values", count);
    zero(values.view());
    for_each({.count = count, .bytes = 16 * count}, AddIndex{values.view()});
    std::vector<double> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(download(values.view()), expected);
  }
}

TEST(Launch, ReachesIndicesPastTwoToThe31) {
  const Index from = Index{1} << 31;
  Buffer<Counter> count("count", 1);
  zero(count.view());
  for_each({.count = from + 1000, .bytes = from}, CountFrom{from, count.view()});
  EXPECT_EQ(download(count.view())[0], 1000);
}

TEST(Launch, TeamsShareScratchAcrossABarrier) {
  // More tiles than a grid's y or z may hold; more scratch than a GPU grants unasked.
  for (const auto& [tiles, length] : {std::pair{70'000, 5}, std::pair{3, 7000}}) {
    std::vector<double> host(tiles * length);
    std::iota(host.begin(), host.end(), 0);
    Buffer<double> values("values", host);
    for_each_tile({.count = tiles, .bytes = 16 * values.size(), .scratch_bytes = 8 * length},
                  ReverseTiles{values.view(), length});
    for (auto tile = host.begin(); tile != host.end(); tile += length) {
      std::reverse(tile, tile + length);
    }
    EXPECT_EQ(download(values.view()), host);
  }
}

TEST(Launch, ReplayRepeatsTheWork) {
  Buffer<double> values("values", 10);
  zero(values.view());
  Replay replay;
  for (int run = 0; run < 30; ++run) {
    replay.run([&] { for_each({.count = 10, .bytes = 160}, AddIndex{values.view()}); });
  }
  EXPECT_EQ(download(values.view())[9], 270);
}

TEST(Launch, ProfileNamesEachKernel) {
  const WithOptions profiling([](DeviceOptions& options) { options.profile = true; });
  basel_sum(1000);
  EXPECT_THAT(profile_report(), HasSubstr("ReduceTiles<double, Sum, test::BaselTerm>"));
}

TEST(Reduction, GivesTheSameBitsForAnyThreadCount) {
  constexpr Index count = 3'000'001;
  const double sum = basel_sum(count);
  // The tail of the series is 1 / (n + 1/2) to within n^-3.
  EXPECT_NEAR(sum, std::numbers::pi * std::numbers::pi / 6 - 1 / (count + 0.5), 1e-13);
  for (const int threads : {1, 3}) {
    const WithOptions other([&](DeviceOptions& options) { options.threads = threads; });
    EXPECT_EQ(basel_sum(count), sum);
  }
  EXPECT_EQ(basel_sum(0), 0);
}

TEST(Pack, ReciprocalsAreGoodToRoundingAndStayInsideTheArray) {
  std::vector<double> host(1003);
  for (int i = 0; i < 1003; ++i) host[i] = std::pow(1.37, i - 500);
  Buffer<double> values("values", host);
  apply_reciprocals(values.view().sub(0, 1002));
  const std::vector<double> result = download(values.view());
  for (int i = 0; i < 1002; ++i) {
    EXPECT_NEAR(result[i] / (1 / host[i] + 1 / std::sqrt(host[i])), 1, 7e-16);
  }
  EXPECT_EQ(result[1002], host[1002]);
}

TEST(Divisor, AgreesWithDivision) {
  constexpr int largest = std::numeric_limits<int>::max();
  for (const int value : {1, 2, 3, 7, 12, 641, 65'537, 1 << 30, largest}) {
    const Divisor divisor(value);
    for (const int n : {0, 1, value - 1, value, largest / value * value - 1, largest}) {
      EXPECT_EQ(divisor.divide(n).quotient, n / value) << n << " / " << value;
      EXPECT_EQ(divisor.divide(n).remainder, n % value);
    }
  }
}

}  // namespace
}  // namespace keel::test
