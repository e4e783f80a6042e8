#include "keel/driver/engine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "keel/input/deck.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

bool owns(const Engine& engine, const std::filesystem::path& file) {
  try {
    return engine.owns_file && engine.owns_file(file);
  } catch (const Error&) {
    return false;
  }
}

const Engine* reader_of(const RunRequest& request, const Engines& engines) {
  std::vector<std::string> lines = split_lines(request.read_deck());
  // A deck outweighs overrides in another engine's spelling.
  if (lines.empty()) lines = request.overrides;
  const Engine* best = nullptr;
  Index most = 0;
  for (const Engine& engine : engines) {
    if (!engine.is_deck_line) continue;
    const Index count = std::count_if(lines.begin(), lines.end(), [&](const std::string& line) {
      return engine.is_deck_line(trimmed(line));
    });
    if (count > most) std::tie(best, most) = std::pair(&engine, count);
  }
  return best;
}

Error no_engine_for(const RunRequest& request, const Engines& engines) {
  if (!request.deck.empty()) {
    std::vector<std::string> kinds;
    for (const Engine& engine : engines) {
      if (engine.run) kinds.push_back(engine.decks);
    }
    return {Status::bad_input,
            fmt::format("{} is not a kind of deck that keel knows", request.deck.string()),
            fmt::format("This keel runs {}. examples/ has some to start from.",
                        kinds.empty() ? "no decks" : fmt::format("{}", fmt::join(kinds, "; ")))};
  }
  if (request.restart.empty()) {
    return {Status::bad_input, "there is nothing to run",
            "Name a deck, or a checkpoint after --restart."};
  }
  return {Status::bad_input,
          fmt::format("{} is not a checkpoint that keel knows, or is damaged",
                      request.restart.string()),
          "Check the path, and that it was copied whole."};
}

}  // namespace

const Engine* owner_of(const std::filesystem::path& file, const Engines& engines) {
  Index number = -1;
  ranks::on_root([&] {
    const OpenFile readable(file, OpenFile::Mode::read);
    number = std::find_if(engines.begin(), engines.end(),
                          [&](const Engine& engine) { return owns(engine, file); }) -
             engines.begin();
  });
  number = ranks::broadcast(number);
  return number < std::ssize(engines) ? &engines[number] : nullptr;
}

const Engine& engine_for(const RunRequest& request, const Engines& engines) {
  // A program with one engine leaves the verdict to it, which can be more precise.
  if (engines.size() == 1 && engines[0].run) return engines[0];
  const Engine* engine = request.restart.empty() ? nullptr : owner_of(request.restart, engines);
  if (engine == nullptr || !engine->run) engine = reader_of(request, engines);
  if (engine == nullptr) throw no_engine_for(request, engines);
  return *engine;
}

}  // namespace keel
