// Any bytes, read as a Parthenon deck, must give settings or an Error.
#include <cstdint>
#include <string_view>

#include "keel/amr/job.hpp"
#include "keel/input/parthenon_deck.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keel;
  const Deck deck = parse_parthenon_deck({reinterpret_cast<const char*>(data), size}, "fuzz.in");
  try {
    Keys keys(deck);
    const amr::Settings settings =
        amr::read_settings(keys, amr::law_of(deck, amr::built_in_laws()));
    keys.finish(false);
    const amr::MeshSettings& mesh = settings.mesh;
    if (mesh::Tree::least_blocks(mesh.geometry, mesh.regions) < 100) {
      const mesh::Tree tree(mesh.geometry, mesh.regions);
    }
    const Deck stored = parse_parthenon_deck(format_parthenon_deck(deck), "stored.in");
    require(stored.complaints.empty(), "an accepted deck does not survive a checkpoint");
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
