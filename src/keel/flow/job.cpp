#include "keel/flow/job.hpp"

#include <fmt/format.h>

#include <cctype>

#include "keel/input/complaints.hpp"
#include "keel/input/parmparse_deck.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

struct Dimension {
  int count = 0;  ///< 0 if unknown.
  std::string reason;
};

std::vector<std::string> values_of(const Deck& deck, const std::string& block,
                                   const std::string& key) {
  const Deck::Entry* const entry = deck.find(block, key);
  return entry == nullptr ? std::vector<std::string>() : entry->items;
}

/// Such as the 2d of inputs.2d.bubble, but not that of re32dense.
bool names_dimension(const std::string& name, const std::string& mark) {
  for (auto at = name.find(mark); at != std::string::npos; at = name.find(mark, at + 1)) {
    const auto before = static_cast<unsigned char>(at > 0 ? name[at - 1] : ' ');
    if (std::isdigit(before) == 0 && std::isalpha(static_cast<unsigned char>(name[at + 2])) == 0)
      return true;
  }
  return false;
}

Dimension dimension_by_key(const Deck& deck) {
  for (const std::string& value : values_of(deck, "keel", "dim")) {
    if (value == "2" || value == "3") return {value[0] - '0', "by keel.dim"};
  }
  return {};
}

/// A 2D run ignores third values, so only a list of two is proof.
Dimension dimension_by_lists(const Deck& deck) {
  for (const auto& [block, key] : {std::pair{"amr", "n_cell"},
                                   {"geometry", "prob_lo"},
                                   {"geometry", "prob_hi"},
                                   {"geometry", "is_periodic"},
                                   {"ns", "lo_bc"},
                                   {"eb2", "sphere_center"},
                                   {"eb2", "box_lo"}}) {
    if (values_of(deck, block, key).size() != 2) continue;
    const bool is_mixed = values_of(deck, "amr", "n_cell").size() > 2;
    return {2,
            fmt::format(
                "as {}.{} has two values{}", block, key,
                is_mixed ? ". That is ambiguous, since amr.n_cell has three: give --dim to be sure"
                         : "")};
  }
  return {3,
          "as the deck's lists have three values. That is ambiguous, since a 2D deck may too: give "
          "--dim to be sure"};
}

Dimension dimension_of(const RunRequest& request, const std::function<Deck(int)>& parse) {
  if (request.dimensions != 0) return {request.dimensions, "by --dim"};
  const Deck flat = parse(2);
  if (Dimension by_key = dimension_by_key(flat); by_key.count != 0) return by_key;
  const std::string name = lower_case(request.deck.filename().string());
  if (names_dimension(name, "2d") != names_dimension(name, "3d"))
    return {names_dimension(name, "2d") ? 2 : 3, "by the deck's name"};
  Dimension by_lists = dimension_by_lists(flat);
  if (by_lists.count == dimension_by_lists(parse(3)).count) return by_lists;
  throw Error(Status::bad_input,
              fmt::format("the dimension is ambiguous, as {} is written for both", flat.file()),
              "Add --dim 2 or --dim 3.");
}

/// A restart may be in another folder, and must not itself restart from an older checkpoint.
std::string text_to_store(Deck deck, const Settings& settings) {
  const auto set = [&](const std::string& block, const std::string& key, const std::string& value) {
    deck.set(block, {key, value, {}, {value}});
  };
  set("keel", "dim", std::to_string(settings.domain.dimensions));
  set("amr", "restart", "");
  if (!settings.body.stl_file.empty())
    set("eb2", "stl_file", std::filesystem::absolute(settings.body.stl_file));
  if (settings.refinement.fixed_grids)
    set("amr", "regrid_file", std::filesystem::absolute(settings.refinement.grid_file));
  return format_parmparse_deck(deck);
}

}  // namespace

Job read_job(const RunRequest& request, const StoredDeck& stored_deck) {
  const bool uses_stored = request.deck.empty() && !request.restart.empty();
  const std::string text = uses_stored ? stored_deck(request.restart) : request.read_deck();
  const std::string file = uses_stored            ? request.restart.string() + " (its deck)"
                           : request.deck.empty() ? "command line"
                                                  : request.deck.string();
  const auto parse = [&](int dimensions) {
    return parse_parmparse_deck(text, file, {dimensions, request.overrides});
  };
  Job job;
  ranks::together([&] {
    const Dimension dimension = dimension_of(request, parse);
    say(fmt::format("Flow in {}D, {}.", dimension.count, dimension.reason));
    Deck deck = parse(dimension.count);
    deck.has_run = uses_stored;
    Keys keys(deck);
    job.settings = read_settings(keys, dimension.count);
    for (const std::string& note : keys.finish(request.allow_unknown_keys)) say(note);
    for (const std::string& note : job.settings.notes) say("Note: " + note);
    job.deck_text = text_to_store(deck, job.settings);
  });
  if (!request.restart.empty()) job.settings.restart = request.restart;
  return job;
}

Settings stored_settings(const std::string& deck_text, int dimensions) {
  Deck deck = parse_parmparse_deck(deck_text, "a checkpoint's deck", {dimensions, {}});
  deck.has_run = true;
  Keys keys(deck);
  return read_settings(keys, dimensions);
}

bool is_deck_line(std::string_view line) {
  const std::string name = lower_case(trimmed(line.substr(0, line.find('='))));
  if (line.find('=') == std::string_view::npos) return false;
  for (const char* start : {"amr.", "eb2.", "geometry.", "ns.", "prob."}) {
    if (name.starts_with(start)) return true;
  }
  return name == "file" || name == "max_step" || name == "stop_time";
}

std::string key_reference() {
  Keys keys(Naming::dotted);
  read_settings(keys, 3);
  return "The keys of `xlo.` also serve `xhi.`, `ylo.`, `yhi.`, `zlo.` and `zhi.`. The keys of a "
         "shape are required only if it is chosen.\n\n" +
         keys.reference();
}

}  // namespace keel::flow
