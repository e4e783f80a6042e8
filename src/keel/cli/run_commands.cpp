#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "keel/cli/commands.hpp"

#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::cli {
namespace {

struct DeckArguments {
  std::vector<std::string> words;
  RunRequest request;
  std::filesystem::path log;

  int ranks = 1;

  /// The first word is the deck, unless that has been named or the word is an override. A word
  /// without = continues the override before it.
  RunRequest completed() const {
    RunRequest whole = request;
    std::vector<std::string> joined;  // "key = value" arrives as three words.
    for (const std::string& word : words) {
      const bool goes_on = !joined.empty() &&
                           (word.starts_with('=') ||
                            (joined.back().ends_with('=') && word.find('=') == std::string::npos));
      (goes_on ? joined.back() : joined.emplace_back()) += word;
    }
    for (const std::string& word : joined) {
      const bool assigns = word.find('=') != std::string::npos;
      if (&word == joined.data() && whole.deck.empty() &&
          (!assigns || std::filesystem::exists(word))) {
        whole.deck = word;
      } else if ((assigns && word.find_first_of("<>!") > word.find('=')) ||
                 whole.overrides.empty()) {
        whole.overrides.push_back(word);
      } else {
        whole.overrides.back() += " " + word;
      }
    }
    return whole;
  }
};

void add_deck_options(CLI::App& command, DeckArguments& arguments) {
  RunRequest& request = arguments.request;
  command.add_option(
      "deck", arguments.words,
      "The deck, then any overrides such as parthenon/time/nlim=10 or amr.n_cell=64 64");
  command.add_option("-i", request.deck, "The deck, as Parthenon names it");
  command.add_option("-r,--restart", request.restart,
                     "Continue from this checkpoint, which holds its deck");
  command
      .add_option("--dim", request.dimensions,
                  "For decks that do not give their dimension, as IAMR's do not")
      ->check(CLI::Range(2, 3));
  command.add_flag("--allow-unknown-keys", request.allow_unknown_keys,
                   "Warn of unknown keys instead of refusing them");
}

void print_into(const std::filesystem::path& log, const RunRequest& request) {
  check_output(log, {request.deck, request.restart});
  if (std::filesystem::is_regular_file(log) &&
      start_of_file(log, 4096).find('\0') != std::string::npos) {
    throw Error(Status::bad_input,
                fmt::format("the log would replace {}, which is not text", log.string()),
                "Name another file after -o.");
  }
  if (std::freopen(log.c_str(), request.restart.empty() ? "w" : "a", stdout) == nullptr) {
    throw write_failure(log, std::strerror(errno));
  }
  say(fmt::format("Running on {}", describe_device()));
}

void add_run(CommandLine& commands, const Engines& engines) {
  const auto arguments = std::make_shared<DeckArguments>();
  CLI::App& command = commands.add(commands.root(), "run", "Run a deck", CommandLine::Needs::device,
                                   [=](Summary& summary) {
                                     const RunRequest request = arguments->completed();
                                     if (!arguments->log.empty())
                                       ranks::on_root([&] { print_into(arguments->log, request); });
                                     engine_for(request, engines).run(request, summary);
                                   });
  add_deck_options(command, *arguments);
  command.add_option("-d,--output-dir", arguments->request.output_folder,
                     "Where the output files go");
  command.add_option("-o,--log", arguments->log,
                     "Print into this file, as Nalu-Wind does; errors still go to the terminal");
  command.add_option_function<std::string>(
      "-t,--wall-time",
      [=](const std::string& text) { arguments->request.wall_seconds = parse_wall_time(text); },
      "Write a checkpoint and stop after HH:MM:SS");
}

void add_check(CommandLine& commands, const Engines& engines) {
  const auto arguments = std::make_shared<DeckArguments>();
  const auto action = [=, &commands](Summary& summary) {
    Index bytes = commands.device_options().memory_limit;
    if (bytes == 0) {
      select_device(commands.device_options());
      bytes = ranks::min(available_device_bytes());
      say(fmt::format(
          "Without --device-memory, each rank is taken to have what is free on this {}.",
          describe_device()));
    }
    const RunRequest request = arguments->completed();
    if (const auto refusal =
            engine_for(request, engines).check(request, arguments->ranks, bytes, summary)) {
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

void add_keys(CommandLine& commands, const Engines& engines) {
  std::vector<std::string> names;
  for (const Engine& engine : engines) {
    if (engine.key_reference) names.push_back(engine.name);
  }
  const auto chosen = std::make_shared<std::string>();
  const auto action = [=](Summary&) {
    for (const Engine& engine : engines) {
      if (!engine.key_reference || (!chosen->empty() && *chosen != engine.name)) continue;
      if (chosen->empty() && names.size() > 1) say(fmt::format("# {}\n", engine.name));
      say(engine.key_reference());
    }
  };
  commands
      .add(commands.root(), "keys", "List the keys of an engine's decks",
           CommandLine::Needs::nothing, action)
      .add_option("engine", *chosen, "The engine; by default, all")
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

}  // namespace

void add_run_commands(CommandLine& commands, const Engines& engines) {
  add_run(commands, engines);
  add_check(commands, engines);
  add_keys(commands, engines);
}

}  // namespace keel::cli
