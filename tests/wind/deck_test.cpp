#include <fmt/core.h>

#include "keel/input/yaml_deck.hpp"
#include "keel/wind/engine.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

std::string refusal_of_yaml(const std::string& text) {
  return error_of(Status::bad_input, [&] { parse_yaml_deck(text, "a.yaml"); });
}

TEST(YamlDeck, NamesKeysByTheirPathsAndKnowsTheirLines) {
  const Deck deck = parse_yaml_deck(
      "\xEF\xBB\xBFlist:\r\n  - {a: 1, b: [x, y]}\r\n  - terms: {m: p}\r\n  - terms: {m: [q]}\r\n"
      "base: &base {c: 2, d: 3}\r\nother:\r\n  <<: *base\r\n  d: [[1, 2], [3, 4]]\r\n",
      "a.yaml", {"list/0/a=[5, 6]"}, {".terms"});

  EXPECT_EQ(deck.find("list.0")->entries.at("a").items, (Words{"5", "6"}));
  EXPECT_EQ(deck.find("list.0")->entries.at("b").place.line, 2);
  EXPECT_EQ(deck.find("list.terms")->entries.at("m").items, (Words{"q", "p"}));
  EXPECT_EQ(deck.find("other")->entries.at("c").value, "2");
  EXPECT_EQ(deck.find("other")->entries.at("d").items, (Words{"1 2", "3 4"}));
  EXPECT_TRUE(deck.complaints.empty());
}

TEST(YamlDeck, AnOverrideReplacesAllThatIsUnderItsKey) {
  const auto with = [](const std::string& override) {
    return parse_yaml_deck("list: [{a: 1, b: {c: 2, d: 3}}, {a: 4, e: 5}]\nlists: {f: 6}", "a.yaml",
                           {override});
  };

  EXPECT_EQ(with("list=[]").find("list.0"), nullptr);
  EXPECT_NE(with("list=[]").find("lists"), nullptr);
  EXPECT_EQ(with("List=[{a: 7, g: 8}]").find("list.1"), nullptr);
  EXPECT_EQ(with("list=[{a: 7, g: 8}]").find("list.0.b"), nullptr);
  EXPECT_EQ(with("list.0.b={c: 9}").find("list.0.b")->entries.size(), 1U);
  EXPECT_EQ(with("list.0.b.c=9").find("list.0.b")->entries.at("d").value, "3");
  EXPECT_FALSE(with("list.0.a={h: 1}").find("list.0")->entries.contains("a"));
}

TEST(YamlDeck, RefusesWhatIsNotYamlOrIsPastALimit) {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int n = 1; n < 12; ++n)
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", n, n - 1);

  EXPECT_THAT(refusal_of_yaml("a: 1\nb: [1, 2\nc: 3\n"),
              HasSubstr("a.yaml:3: error: this is not valid YAML"));
  EXPECT_THAT(refusal_of_yaml(laughs), HasSubstr("past the limit of 200000 values"));
  EXPECT_THAT(refusal_of_yaml("a: &a {b: *a}"), HasSubstr("deeper than the limit of 32"));
  EXPECT_THAT(refusal_of_yaml("a: " + std::string(100000, '[')), HasSubstr("a.yaml:1: error"));
}

TEST(YamlDeck, NamesSlipsOfTyping) {
  const auto complaint = [](const std::string& text) {
    const Deck deck = parse_yaml_deck(text, "a.yaml");
    return deck.complaints.empty() ? "" : deck.complaints[0].cause + deck.complaints[0].remedy;
  };

  EXPECT_THAT(complaint("a: {b: 1,2}"), HasSubstr("with a point, not a comma"));
  EXPECT_THAT(complaint("a: {b:1}"), HasSubstr("a space after the colon"));
  EXPECT_THAT(complaint("a:\n- b: {c: 1}\n- b: {c: 2}"), HasSubstr("given twice"));
  EXPECT_EQ(complaint("a:\n- b: {c: 1}\n- b: {c: 1, d: 2}"), "");
  EXPECT_THAT(refusal_of_yaml("a:\n  b: 1\n\tc: 2\n"), HasSubstr("indented with a tab"));
  EXPECT_EQ(parse_yaml_deck("a: {b: “c.e”}", "a.yaml").find("a", "b")->value, "c.e");
}

TEST(WindDeck, ReportsAllItsFaultsAtOnceWithTheirLines) {
  const Folder folder;
  std::string deck = read_file(channel_deck(folder));
  deck.replace(deck.find("value: 0.5"), 10, "value: -1");
  deck.replace(deck.find("output_variables"), 16, "output_varables");
  deck.insert(deck.find("    use_edges"), "    use_edges: no\n");
  const std::string report = failure_of(Status::bad_input, folder.write("bad.yaml", deck), {});

  EXPECT_THAT(report, HasSubstr("bad.yaml:5: error: keel does not have the element-based scheme"));
  EXPECT_THAT(report, HasSubstr("bad.yaml:6: error: \"realms.0.use_edges\" is given twice"));
  EXPECT_THAT(report,
              HasSubstr("bad.yaml:16: error: realms.0.material_properties.specifications.1.value = "
                        "\"-1\" is out of range"));
  EXPECT_THAT(report, HasSubstr("Did you mean \"realms.0.output.output_variables\"?"));
}

TEST(WindDeck, RefusesOtherModelsByName) {
  const std::pair<std::string, std::string> cases[] = {
      {in_realm("actuator={type: ActLineSimpleNGP}"), "actuator lines"},
      {in_realm("equation_systems.decoupled_overset_solve=no"), "coupled overset solves"},
      {in_realm(
           "boundary_conditions.5={non_conformal_boundary_condition: a, current_target_name: b}"),
       "sliding meshes"},
      {in_realm("equation_systems.systems.VolumeOfFluid={name: a}"), "volume of fluid"},
      {in_realm("solution_options.transition_model=yes"), "transition models"},
      {"realms.1={name: second, mesh: a.g}", "several realms"},
      {in_options("source_terms.momentum=actuator"), "the source term actuator"}};
  for (const auto& [override, feature] : cases) {
    const std::string report = failure_of(Status::bad_input, wind_example("cylinder"), {override});
    EXPECT_THAT(report, HasSubstr("keel does not have " + feature));
    EXPECT_EQ(count_of(report, "error:"), 1) << report;
  }
}

TEST(WindDeck, HasItsKeysInTheManual) {
  EXPECT_NE(read_file(source_path("docs/wind-keys.md")).find(wind::key_reference()),
            std::string::npos)
      << "Bring the page up to date with `keel keys wind`.";
}

}  // namespace
}  // namespace keel::test
