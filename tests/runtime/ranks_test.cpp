#include "keel/runtime/ranks.hpp"

#include "keel/runtime/exchange.hpp"
#include "keel/runtime/memory.hpp"
#include "runtime/samples.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

TEST(Ranks, GatherKeepsRankOrderWithUnequalCounts) {
  std::vector<int> expected;
  for (int rank = 0; rank < ranks::size(); ++rank) expected.insert(expected.end(), rank, rank);
  EXPECT_EQ(ranks::gather(std::vector<int>(ranks::rank(), ranks::rank())), expected);
}

TEST(Ranks, SumsAddInRankOrderAtAnyLength) {
  const auto term = [](int rank, int i) { return 1.0 / (3 + rank + i); };
  for (const int length : {3, 50001}) {
    std::vector<double> values(length);
    std::vector<double> expected(length);
    for (int i = 0; i < length; ++i) {
      values[i] = term(ranks::rank(), i);
      for (int rank = 0; rank < ranks::size(); ++rank) expected[i] += term(rank, i);
    }
    ranks::sum(std::span(values));
    EXPECT_TRUE(values == expected) << length;
  }
}

TEST(Ranks, HostValuesReachTheNextRankAndTheirOwn) {
  const int own = ranks::rank();
  const int previous = (own + ranks::size() - 1) % ranks::size();
  EXPECT_EQ(exchange_on_host(std::vector{own, 10 * own, -1},
                             {{(own + 1) % ranks::size(), 0, 2}, {own, 2, 1}},
                             {{previous, 1, 2}, {own, 0, 1}}),
            (std::vector{-1, previous, 10 * previous}));
}

TEST(Ranks, AnErrorOnOneRankReachesAll) {
  const std::string message = error_of(Status::solution_failed, [] {
    ranks::together([] {
      if (ranks::rank() == ranks::size() - 1) throw Error(Status::solution_failed, "last", "None.");
    });
  });
  EXPECT_THAT(message, HasSubstr("last"));
}

TEST(Ranks, ExchangeSendsWhatAKernelIsStillWriting) {
  constexpr Index count = 1 << 20;
  const int next = (ranks::rank() + 1) % ranks::size();
  const int previous = (ranks::rank() + ranks::size() - 1) % ranks::size();
  Buffer<double> from("from", std::vector<double>(count, ranks::rank()));
  Buffer<double> to("to", count);
  Exchange exchange;
  for (int round = 1; round <= 2; ++round) {
    for_each({.count = count, .bytes = 16 * count}, AddIndex{from.view()});
    exchange.start(from.view(), {{next, 1, count - 1}}, to.view(), {{previous, 0, count - 1}});
    exchange.finish();
    const std::vector<double> received = download(to.view());
    EXPECT_EQ(received[0], previous + round);
    EXPECT_EQ(received[count - 2], previous + round * (count - 1));
  }
}

}  // namespace
}  // namespace keel::test
