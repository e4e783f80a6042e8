// Any bytes, read as an IAMR deck that includes only itself, must give settings or an Error.
#include <cstdint>
#include <string_view>

#include "keel/flow/initial_fields.hpp"
#include "keel/input/parmparse_deck.hpp"
#include "keel/runtime/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keel;
  const std::string text(reinterpret_cast<const char*>(data), size);
  const int dimensions = 2 + static_cast<int>(size % 2);
  const Deck deck = parse_parmparse_deck(
      text, "inputs",
      {dimensions, {}, [&](const std::filesystem::path&) { return std::string(text); }});
  if (!deck.complaints.empty()) return 0;
  // That key would have any file of this machine read.
  if (const Deck::Block* amr = deck.find("amr");
      amr != nullptr && amr->entries.contains("regrid_file"))
    return 0;
  try {
    Keys keys(deck);
    const flow::Settings settings = flow::read_settings(keys, dimensions);
    keys.finish(true);
    const flow::InitialFields fields(settings);
    fields(settings.domain.lower);
    require(parse_parmparse_deck(format_parmparse_deck(deck), "stored").complaints.empty(),
            "an accepted deck does not survive a checkpoint");
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
