#include "keel/input/keys.hpp"

#include "keel/input/parthenon_deck.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

struct Sample {
  double cfl;
  Index cells;
  int method;
  bool verbose;
};

Sample read_sample(Keys& keys) {
  Section time = keys.section("time");
  time.ignore({"pack_size"});
  time.refuse("swarms", "particles");
  return {time.real("cfl", 0.3, "The Courant number.", Range::above(0)),
          time.integer("cells", required, "The cells.", {1, 1000}),
          time.choice<int>("method", "rk2", "The integrator.", {{"rk1", "rk2"}, {"rk4"}}),
          time.flag("verbose", false, "Talks.")};
}

std::string refusal_of_text(const std::string& text, bool allow_unknown = false) {
  const Deck deck = parse_parthenon_deck(text, "a.in");
  Keys keys(deck);
  read_sample(keys);
  return error_of(Status::bad_input, [&] { keys.finish(allow_unknown); });
}

TEST(Lists, ComeFromItemsOrFromWordsAndAreCounted) {
  Deck deck("inputs", Naming::dotted);
  deck.set("amr", {"n_cell", "64", {"inputs", 1}, {"64", "32", "0"}});
  deck.set("amr", {"lower", "-1  .5", {"inputs", 2}});
  Keys keys(deck);
  Section amr = keys.section("amr");
  EXPECT_EQ(amr.integers("n_cell", required, "", Count::first(2), {1, 99}),
            (std::vector<Index>{64, 32}));
  EXPECT_EQ(amr.reals("lower", required, ""), (std::vector{-1.0, 0.5}));
  EXPECT_EQ(amr.reals("upper", std::vector{3.0}, ""), std::vector{3.0});
  EXPECT_FALSE(keys.has_complaints());

  EXPECT_EQ(amr.reals("lower", required, "", Count::exactly(3)).size(), 3);
  amr.integers("n_cell", required, "", Count::at_least(2), {1, 99});
  deck.set("amr", {"uper", "1", {"inputs", 3}});
  const std::string refusal = error_of(Status::bad_input, [&] { keys.finish(false); });
  EXPECT_THAT(refusal, HasSubstr("inputs:1: error: amr.n_cell = \"0\" is out of range"));
  EXPECT_THAT(refusal, HasSubstr("inputs:2: error: amr.lower has 2 values\n  Give it 3."));
  EXPECT_THAT(refusal, HasSubstr("unknown key \"amr.uper\"\n  Did you mean \"amr.upper\"?"));
}

TEST(Numbers, AreReadAsPeopleTypeThemAndJunkIsNot) {
  for (const char* text : {"0.001", "1e-3", "1.d-3", "1.D-03", "+.001", "1E-3"})
    EXPECT_EQ(parse_number(text), 0.001) << text;
  EXPECT_EQ(parse_number("\xE2\x88\x92"
                         "2"),
            -2);
  for (const char* text :
       {"", "abc", "0,5", "1.5x", "1 000", "1/3", "nan", "1e999", "0x10", "+-1", "1..2"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

TEST(Keys, GiveValuesDefaultsAndNotes) {
  const Deck deck = parse_parthenon_deck(
      "<Time>\nCells = 1e2\nmethod = RK1\nverbose = TRUE\npack_size = 4\nmine = 1", "a.in");
  Keys keys(deck);
  const Sample sample = read_sample(keys);
  EXPECT_EQ(sample.cfl, 0.3);
  EXPECT_EQ(sample.cells, 100);
  EXPECT_EQ(sample.method, 0);
  EXPECT_TRUE(sample.verbose);
  EXPECT_THAT(keys.finish(true),
              ::testing::ElementsAre(HasSubstr("a.in:6: warning: unknown key \"mine\""),
                                     "Keys without effect in keel: time/pack_size"));
}

TEST(Keys, ReportAllFaultsAtOnceWithLineCauseAndRemedy) {
  const std::string report = refusal_of_text(
      "<time>\ncfll = 0.3\ncfl = fast\ncells = 2.5\nmethod = rk4\nverbose = maybe\nswarms = "
      "a\n<tiem>\ncfl = 1");
  EXPECT_THAT(report, HasSubstr("a.in:2: error: unknown key \"cfll\" in <time>\n    2 | cfll = "
                                "0.3\n  Did you mean \"cfl\"?"));
  EXPECT_THAT(report, HasSubstr("a.in:3: error: cfl = \"fast\" is not a number"));
  EXPECT_THAT(report, HasSubstr("a.in:4: error: cells = \"2.5\" is not a whole number"));
  EXPECT_THAT(report, HasSubstr("a.in:5: error: keel does not have method = rk4"));
  EXPECT_THAT(report, HasSubstr("a.in:6: error: verbose = \"maybe\" is neither true nor false"));
  EXPECT_THAT(report, HasSubstr("a.in:7: error: keel does not have particles"));
  EXPECT_THAT(
      report,
      HasSubstr("a.in:8: error: unknown block <tiem>\n    8 | <tiem>\n  Did you mean \"time\"?"));
  EXPECT_THAT(report, HasSubstr("7 errors; the run was not started."));
}

TEST(Keys, AllowingUnknownKeysExcusesNothingElse) {
  const std::string report = refusal_of_text("<time>\ncfl = 0\nmine = 1", true);
  EXPECT_THAT(report, HasSubstr("It must be above 0."));
  EXPECT_THAT(report, HasSubstr("<time> lacks the key \"cells\""));
  EXPECT_THAT(report, HasSubstr("2 errors"));
}

TEST(Keys, ListThemselves) {
  Keys keys;
  read_sample(keys);
  EXPECT_THAT(keys.reference(),
              HasSubstr("| `cells` | integer, from 1 to 1000 | required | The cells. |"));
  EXPECT_THAT(keys.reference(), HasSubstr("Accepted without effect: `pack_size`."));
}

}  // namespace
}  // namespace keel::test
