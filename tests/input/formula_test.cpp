#include "keel/input/formula.hpp"

#include <numbers>

#include "keel/input/parthenon_deck.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

double evaluate(const std::string& text) {
  const Deck deck = parse_parthenon_deck("<initial>\nq = " + text, "a.in");
  Keys keys(deck);
  Section section = keys.section("initial");
  const Formula formula = Formula::read(section, "q", required, "");
  keys.finish(false);
  return formula({2, 3, 6});
}

TEST(Formula, FollowsTheUsualRules) {
  EXPECT_EQ(evaluate("x + 10 * y + 100 * z + 1000 * r"), 7632);
  EXPECT_EQ(evaluate("pi"), std::numbers::pi);
  EXPECT_EQ(evaluate("-x^2"), -4);
  EXPECT_EQ(evaluate("X**3 * 1.d1"), 80);
  EXPECT_EQ(evaluate("x <= 2 && y == 3 ? max(x, z) : 0"), 6);
  EXPECT_EQ(evaluate("(x < y) == (y < z) ? pow(mod(-x, y) + 1, floor(2.5)) : 0"), 4);
  EXPECT_DOUBLE_EQ(evaluate("log(exp(x))"), 2);
}

TEST(Formula, TakesAmrexsSyntax) {
  EXPECT_EQ(evaluate("R = 10; r = R - x; x = r * 2; x + R;"), 26);
  EXPECT_EQ(evaluate("if(x < y and (y > z or x == 2), fmod(-y, x), 5)"), -1);
  EXPECT_EQ(evaluate("heaviside(x - 2, 0.5) + fabs(-y) + jn(0, 0) + 2**-1"), 5);
  EXPECT_EQ(evaluate("x^y^x"), 512);
  EXPECT_DOUBLE_EQ(evaluate("comp_ellint_1(0) + comp_ellint_2(0)"), std::numbers::pi);
}

TEST(Formula, KnowsWhetherItDependsOnTime) {
  const Deck deck = parse_parthenon_deck("<inflow>\nu = a = t; x * a\nv = tan(0) + y", "a.in");
  Keys keys(deck);
  Section section = keys.section("inflow");
  Formula formula = Formula::read(section, "v", required, "", Formula::Of::space_and_time);
  EXPECT_FALSE(formula.depends_on_time());
  const Formula other = Formula::read(section, "u", required, "", Formula::Of::space_and_time);
  formula = other;
  EXPECT_TRUE(formula.depends_on_time());
  EXPECT_EQ(formula({2, 0, 0}, 7), 14);
}

TEST(Formula, RefusesWhatWouldBeMisread) {
  for (const char* text :
       {"0,5", "x = 1", "1 < x <= 3 ? 2 : 1", "sin(x", "w + 1", "", "t", "1; 2", "a = 1,5; a"}) {
    EXPECT_THAT(error_of(Status::bad_input, [&] { evaluate(text); }),
                HasSubstr("a.in:2: error: the formula for q"))
        << text;
  }
}

}  // namespace
}  // namespace keel::test
