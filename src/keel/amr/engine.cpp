#include "keel/amr/engine.hpp"

#include "keel/output/files.hpp"
#include "keel/output/hdf5.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::amr {
namespace {

bool is_block_line(std::string_view line) {
  return line.starts_with('<') && line.find('>') != std::string_view::npos &&
         !line.starts_with("<<");
}

/// The name comes first, so that a damaged checkpoint meets its checksum before HDF5 sees it.
bool is_dump(const std::filesystem::path& path) {
  if (path.extension() == ".phdf" || path.extension() == ".rhdf") return true;
  return start_of_file(path, 4) == "\x89HDF" && hdf5::Node::open_file(path).has("LogicalLocations");
}

}  // namespace

Engine engine(const std::vector<LawReader>& laws) {
  return {.name = "amr",
          .decks = "Parthenon's and AthenaPK's decks, which have <block> lines",
          .is_deck_line = is_block_line,
          .owns_file = is_dump,
          .run = [=](const RunRequest& request, Summary& summary) { run(request, laws, summary); },
          .check = [=](const RunRequest& request, int ranks, Index bytes,
                       Summary& summary) { return check(request, laws, ranks, bytes, summary); },
          .key_reference = [=] { return key_reference(laws); },
          .plot = [](const PlotRequest& request) { ranks::on_root([&] { plot(request); }); },
          .bench_cases = bench_cases};
}

}  // namespace keel::amr
