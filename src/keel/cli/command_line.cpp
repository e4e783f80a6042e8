#include "keel/cli/command_line.hpp"

#include <fmt/core.h>

#include <csignal>
#include <fstream>

#include "keel/input/complaints.hpp"
#include "keel/input/keys.hpp"
#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/device_choice.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::cli {
namespace {

/// Replaces a size such as 1.5GiB or 80GB by its bytes, or returns what is wrong with it.
std::string bytes_in_size(std::string& text) {
  const std::map<std::string, double> units{
      {"", 1},       {"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},
      {"tb", 1e12},  {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40},
      {"k", 0x1p10}, {"m", 0x1p20},   {"g", 0x1p30},   {"t", 0x1p40}};
  const std::size_t end = std::min(text.find_first_not_of("0123456789.eE+"), text.size());
  const std::optional<double> number = parse_number(text.substr(0, end));
  const auto unit = units.find(lower_case(trimmed(text.substr(end))));
  const double bytes = number && unit != units.end() ? *number * unit->second : 0;
  if (bytes < 1 || bytes > 0x1p62) return text + " is not a size such as 64GiB or 80GB";
  text = std::to_string(static_cast<Index>(bytes));
  return "";
}

/// As CLI11 takes them. It knows -0.5 for a number, but would take -.5 for an option.
std::vector<std::string> reversed_arguments(int argc, const char* const* argv) {
  std::vector<std::string> words(std::make_reverse_iterator(argv + argc),
                                 std::make_reverse_iterator(argv + 1));
  for (std::string& word : words) {
    if (word.starts_with("-.")) word.insert(1, "0");
  }
  return words;
}

/// For the first word that neither the program nor the chosen command knows.
Error unknown_word(const CLI::App& program) {
  const CLI::App* command = &program;
  while (!command->get_subcommands().empty()) command = command->get_subcommands()[0];
  std::vector<std::string> known;
  for (const CLI::App* below : command->get_subcommands({})) known.push_back(below->get_name());
  for (const CLI::Option* option : command->get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back(name);
  }
  const std::vector<std::string> words = program.remaining(true);
  const std::string word = words.empty() ? "" : words[0];
  const bool is_deck = command == &program && std::filesystem::is_regular_file(word);
  std::string hint =
      suggestion(word.substr(std::min(word.find_first_not_of('-'), word.size())), known);
  if (!hint.empty() && word.starts_with('-')) hint.insert(hint.find('"') + 1, "--");
  if (is_deck) hint = fmt::format("Did you mean \"run {}\"? ", word);
  return {Status::bad_input, fmt::format("\"{}\" was not expected", word),
          hint + "Add --help to see the options."};
}

}  // namespace

CommandLine::CommandLine(const std::string& name, const std::string& description)
    : app_(description, name) {
  app_.require_subcommand(0, 1);
  app_.set_version_flag("--version", describe_build);
}

CLI::App& CommandLine::add(CLI::App& parent, const std::string& name,
                           const std::string& description, Needs needs, Action action) {
  CLI::App& command = *parent.add_subcommand(name, description);
  const std::string group = "Options of every command";
  const auto choose_device = [this](const std::string& word) {
    device_.choice = parse_device_choice(word, "--device");
  };
  command
      .add_option_function<std::string>("--device", choose_device,
                                        "Where to run; auto takes the GPU if there is one")
      ->transform(CLI::IsMember({"auto", "cpu", "gpu"}, CLI::ignore_case))
      ->envname("KEEL_DEVICE")
      ->group(group);
  command.add_option("--threads", device_.threads, "CPU threads per rank")
      ->check(CLI::Range(1, 4096))
      ->group(group);
  command
      .add_option("--device-memory", device_.memory_limit,
                  "The memory that a rank may use, such as 64GiB")
      ->transform(CLI::Validator(bytes_in_size, "SIZE"))
      ->group(group);
  command.add_option("--summary", summary_path_, "Write the results to this JSON file")
      ->group(group);
  command.add_flag("--profile", device_.profile, "Print each kernel's time and bandwidth")
      ->group(group);
  command.add_flag("--share-gpu", device_.share_gpu, "Let several ranks use one GPU")->group(group);
  command
      .add_flag("--sync-kernels", device_.sync_kernels, "Wait after each kernel, to place a fault")
      ->group(group);
  command.callback([this, &command, needs, action = std::move(action)] {
    chosen_command_ = &command;
    needs_ = needs;
    chosen_ = action;
  });
  return command;
}

void CommandLine::write_summary(Summary& summary) const {
  if (!summary_path_.empty()) summary.write(summary_path_);
}

void CommandLine::check_summary_path() const {
  std::filesystem::create_directories(std::filesystem::absolute(summary_path_).parent_path());
  std::vector<std::filesystem::path> named;
  for (const CLI::Option* option : chosen_command_->get_options()) {
    if (option->check_lname("summary")) continue;
    named.insert(named.end(), option->results().begin(), option->results().end());
  }
  check_output(summary_path_, named);
  // In `keel run --summary deck.in`, the deck is not among the inputs.
  char first = '{';
  std::ifstream(summary_path_) >> first;
  if (first == '{') return;
  throw Error(Status::bad_input,
              fmt::format("--summary would replace {}, which is not a JSON file", summary_path_),
              "Name another file, or delete that one.");
}

void CommandLine::run_chosen() {
  Summary summary;
  if (!summary_path_.empty()) ranks::on_root([&] { check_summary_path(); });
  if (needs_ == Needs::device) {
    select_device(device_);
    say(fmt::format("keel {} on {}", KEEL_VERSION, describe_device()));
  } else {
    select_device({.choice = DeviceChoice::cpu, .threads = device_.threads});
  }
  chosen_(summary);
  wait_for_device();
  write_summary(summary);
  if (device_.profile && needs_ == Needs::device) say(profile_report());
}

int CommandLine::run(int argc, const char* const* argv) {
  // A file past its size limit should be a write error with a name, not a signal.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    ranks::start();
    try {
      app_.parse(reversed_arguments(argc, argv));
    } catch (const CLI::Success& request) {
      if (ranks::is_root()) app_.exit(request);
      ranks::finish();
      return 0;
    } catch (const CLI::ExtrasError&) {
      throw unknown_word(app_);
    } catch (const CLI::ParseError& error) {
      throw Error(Status::bad_input, error.what(), "Add --help to see the options.");
    }
    if (!chosen_) throw Error::verbatim(Status::bad_input, app_.help());
    run_chosen();
    ranks::finish();
    return 0;
  } catch (...) {
    ranks::exit_with(current_error());
  }
}

}  // namespace keel::cli
