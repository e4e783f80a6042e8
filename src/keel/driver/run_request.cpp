#include "keel/driver/run_request.hpp"

#include "keel/input/deck.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {

const std::string& RunRequest::read_deck() const {
  if (deck_text) return *deck_text;
  std::string text;
  if (!deck.empty()) ranks::on_root([&] { text = read_deck_text(deck); });
  return deck_text.emplace(ranks::gather_text(text)[0]);
}

}  // namespace keel
