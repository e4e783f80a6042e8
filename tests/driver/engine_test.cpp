#include "keel/driver/engine.hpp"

#include "keel/output/files.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

/// An engine whose decks' lines and whose files start with its name.
Engine engine_named(const std::string& name) {
  return {.name = name,
          .decks = name + " decks",
          .is_deck_line = [=](std::string_view line) { return line.starts_with(name); },
          .owns_file =
              [=](const std::filesystem::path& path) { return start_of_file(path, 1) == name; },
          .run = [](const RunRequest&, Summary&) {}};
}

TEST(Engines, AreChosenByTheCheckpointThenTheDeckThenTheOverrides) {
  const Engines engines{engine_named("a"), engine_named("b")};
  const Folder folder;
  const auto deck = folder.write("deck", "a\n  b\r\nb\n");
  EXPECT_EQ(engine_for({.deck = deck, .overrides = {"a", "a"}}, engines).name, "b");
  EXPECT_EQ(engine_for({.overrides = {"b=1"}}, engines).name, "b");
  EXPECT_EQ(engine_for({.deck = deck, .restart = folder.write("saved", "a")}, engines).name, "a");

  const auto refusal = [&](const RunRequest& request) {
    return error_of(Status::bad_input, [&] { engine_for(request, engines); });
  };
  const auto other = folder.write("other", "c");
  EXPECT_THAT(refusal({.deck = other}), HasSubstr("This keel runs a decks; b decks."));
  EXPECT_THAT(refusal({.restart = other}), HasSubstr("is not a checkpoint"));
  EXPECT_THAT(refusal({.restart = folder / "absent"}), HasSubstr("No such file"));
  EXPECT_THAT(refusal({}), HasSubstr("nothing to run"));
}

TEST(Outputs, MayNotReplaceAnInputByAnyName) {
  const Folder folder;
  const auto input = folder.write("input.json", "{}");
  std::filesystem::create_symlink(input, folder / "link");
  EXPECT_THAT(error_of(Status::bad_input, [&] { check_output(input, {folder / "link"}); }),
              HasSubstr("would replace the input"));
  EXPECT_THAT(run_keel(folder, {"check", "input.json", "--summary", "./input.json"}).output,
              HasSubstr("would replace the input"));
  check_output(folder / "new", {input});
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("input.json", "link"));
}

}  // namespace
}  // namespace keel::test
