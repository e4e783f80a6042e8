// Any bytes, read as a Nalu-Wind deck, must give settings or an Error.
#include <cstdint>
#include <string_view>

#include "keel/runtime/error.hpp"
#include "keel/wind/recipe.hpp"
#include "keel/wind/settings.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keel;
  try {
    const Deck deck = wind::parse_deck({reinterpret_cast<const char*>(data), size}, "fuzz.yaml");
    Keys keys(deck);
    const wind::Settings settings = wind::read_settings(keys);
    keys.finish(false);
    wind::read_recipe(settings.mesh, settings.mesh_place);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
