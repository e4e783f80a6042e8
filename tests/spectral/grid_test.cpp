#include "spectral/samples.hpp"

namespace keel::test {
namespace {

using ::testing::ElementsAre;

std::vector<int> first_cuts(const char* grid, int truncation) {
  std::vector<int> highest = Grid::named(grid).highest_waves(truncation);
  highest.resize(5);
  return highest;
}

TEST(GaussianGrid, RingCutsAreThoseOfEcTrans) {
  EXPECT_THAT(first_cuts("O48", 47), ElementsAre(8, 10, 12, 14, 16));
  EXPECT_THAT(first_cuts("O24", 31), ElementsAre(9, 11, 13, 15, 16));
  EXPECT_THAT(first_cuts("O24", 32), ElementsAre(9, 11, 13, 15, 17));
  for (const auto& [truncation, rings] : {std::pair{79, 31}, {399, 127}, {1279, 393}}) {
    EXPECT_EQ(
        std::ranges::count(Grid::octahedral(truncation + 1).highest_waves(truncation), truncation),
        2 * rings);
  }
}

TEST(GaussianGrid, QuadratureIsExactForPolynomials) {
  for (const int rings : {2, 48, 2560}) {
    for (const int power : {0, 2, 2 * rings - 2}) {
      long double sum = 0;
      for (const Latitude& latitude : gaussian_latitudes(rings))
        sum += latitude.weight * std::pow(latitude.sine, power);
      EXPECT_NEAR(sum * (power + 1), 1, 3e-15 + 1e-16 * power)
          << rings << " rings, power " << power;
    }
  }
}

TEST(GaussianGrid, RefusesWhatIsNotAGrid) {
  const auto refusal = [](const std::function<void()>& work) {
    return error_of(Status::bad_input, work);
  };
  for (const char* name : {"", "O", "N32", "O48x", "H8", "O99999999999"}) {
    EXPECT_THAT(refusal([&] { Grid::named(name); }), HasSubstr("unknown grid"));
  }
  EXPECT_THAT(refusal([] { Grid::named("F0"); }), HasSubstr("0 rings"));
  EXPECT_THAT(refusal([] { Grid({20, 24, 20}); }), HasSubstr("odd"));
  EXPECT_THAT(refusal([] { Grid({20, 24, 24, 28}); }), HasSubstr("mirror"));
  EXPECT_THAT(refusal([] { Grid({0, 0}); }), HasSubstr("0 points"));
  EXPECT_THAT(refusal([] { Grid::named("O24").highest_waves(48); }), HasSubstr("from 0 to 47"));
}

TEST(Distribution, DealsWavesAndPointsAsEcTransDoes) {
  const Distribution dealt(Grid::named("O24"), 11, 3, true);
  EXPECT_THAT(dealt.waves(0), ElementsAre(0, 5, 6, 11));
  EXPECT_THAT(dealt.waves(1), ElementsAre(1, 4, 7, 10));
  EXPECT_THAT(dealt.waves(2), ElementsAre(2, 3, 8, 9));
  for (int rank = 0; rank < 3; ++rank) EXPECT_EQ(dealt.points(rank).size(), 1056);
  EXPECT_EQ(dealt.grid().ring_of(dealt.points(1).first) + 1, 19);
}

}  // namespace
}  // namespace keel::test
