#include <fmt/core.h>

#include <memory>

#include "keel/amr/engine.hpp"
#include "keel/cli/commands.hpp"
#include "keel/cli/own_program.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::cli {
namespace {

struct DeckArguments {
  std::vector<std::string> words;
  RunRequest request;
  int dimensions = 0;
  int ranks = 1;

  /// The first word is the deck, unless that has been named or the word is an override.
  RunRequest completed() const {
    RunRequest whole = request;
    whole.overrides = words;
    if (whole.deck.empty() && !words.empty() &&
        (words[0].find('=') == std::string::npos || std::filesystem::exists(words[0]))) {
      whole.deck = words[0];
      whole.overrides.erase(whole.overrides.begin());
    }
    return whole;
  }
};

void add_deck_options(CLI::App& command, DeckArguments& arguments) {
  RunRequest& request = arguments.request;
  command.add_option("deck", arguments.words,
                     "The deck, then any overrides such as parthenon/time/nlim=10");
  command.add_option("-i", request.deck, "The deck, as Parthenon names it");
  command.add_option("-r,--restart", request.restart,
                     "Continue from this checkpoint, which holds its deck");
  command
      .add_option("--dim", arguments.dimensions,
                  "For decks that do not give their dimension; Parthenon's do")
      ->check(CLI::Range(2, 3));
  command.add_flag("--allow-unknown-keys", request.allow_unknown_keys,
                   "Warn of unknown keys instead of refusing them");
}

void add_run(CommandLine& commands, const std::vector<amr::LawReader>& laws) {
  const auto arguments = std::make_shared<DeckArguments>();
  CLI::App& command =
      commands.add(commands.root(), "run", "Run a deck", CommandLine::Needs::device,
                   [=](Summary& summary) { amr::run(arguments->completed(), laws, summary); });
  add_deck_options(command, *arguments);
  command.add_option("-d,--output-dir", arguments->request.output_folder,
                     "Where the output files go");
  command.add_option_function<std::string>(
      "-t,--wall-time",
      [=](const std::string& text) { arguments->request.wall_seconds = parse_wall_time(text); },
      "Write a checkpoint and stop after HH:MM:SS");
}

void add_check(CommandLine& commands, const std::vector<amr::LawReader>& laws) {
  const auto arguments = std::make_shared<DeckArguments>();
  const auto action = [=, &commands](Summary& summary) {
    Index bytes = commands.device_options().memory_limit;
    if (bytes == 0) {
      select_device(commands.device_options());
      bytes = -ranks::max(-available_device_bytes());
      say(fmt::format(
          "Without --device-memory, each rank is taken to have what is free on this {}.",
          describe_device()));
    }
    if (const auto refusal =
            amr::check(arguments->completed(), laws, arguments->ranks, bytes, summary)) {
      commands.write_summary(summary);
      throw Error(*refusal);
    }
  };
  CLI::App& command =
      commands.add(commands.root(), "check", "Check a deck and say what a run of it needs",
                   CommandLine::Needs::nothing, action);
  add_deck_options(command, *arguments);
  command.add_option("--ranks", arguments->ranks, "The ranks that the run will have")
      ->check(CLI::Range(1, 1 << 24));
}

void add_keys(CommandLine& commands, const std::vector<amr::LawReader>& laws) {
  commands
      .add(commands.root(), "keys", "List the keys of an engine's decks",
           CommandLine::Needs::nothing, [=](Summary&) { say(amr::key_reference(laws)); })
      .add_option("engine", "The engine")
      ->check(CLI::IsMember({"amr"}, CLI::ignore_case));
}

}  // namespace

void add_run_commands(CommandLine& commands, const std::vector<amr::LawReader>& laws) {
  add_run(commands, laws);
  add_check(commands, laws);
  add_keys(commands, laws);
}

int run_own_program(const amr::LawReader& law, int argc, const char* const* argv) {
  CommandLine commands(law.block, "A conservation law on keel's adaptive mesh");
  add_run_commands(commands, {law});
  return commands.run(argc, argv);
}

}  // namespace keel::cli
