// Finds and joins the pieces of a mesh that was split for a number of ranks.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "keel/wind/exodus_reader.hpp"

namespace keel::wind {
namespace {

namespace fs = std::filesystem;

void join_nodes(const std::vector<Mesh>& pieces, Mesh& whole) {
  std::vector<Index>& ids = whole.node_ids;
  for (const Mesh& piece : pieces)
    ids.insert(ids.end(), piece.node_ids.begin(), piece.node_ids.end());
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  whole.coordinates.resize(ids.size());
  for (const Mesh& piece : pieces) {
    Mesh::Source& source = whole.sources.emplace_back(Mesh::Source{piece.sources[0].path, true});
    for (int node = 0; node < piece.nodes(); ++node) {
      const auto found = std::lower_bound(ids.begin(), ids.end(), piece.node_ids[node]);
      source.nodes.push_back(static_cast<int>(found - ids.begin()));
      whole.coordinates[source.nodes.back()] = piece.coordinates[node];
    }
  }
}

Mesh joined(const std::vector<Mesh>& pieces, const fs::path& path) {
  const Mesh& first = pieces[0];
  for (const Mesh& piece : pieces) {
    if (piece.node_ids.empty() || piece.dimensions != first.dimensions ||
        piece.blocks.size() != first.blocks.size() ||
        piece.side_sets.size() != first.side_sets.size()) {
      refuse_file(piece.name,
                  fmt::format("it lacks a node map, or does not belong with {}", first.name),
                  "Split the mesh again, or use it whole.");
    }
  }
  Mesh whole{.name = path.string(), .dimensions = first.dimensions};
  join_nodes(pieces, whole);

  std::vector<std::vector<int>> renumbered(pieces.size());
  for (std::size_t b = 0; b < first.blocks.size(); ++b) {
    Block& block = whole.blocks.emplace_back(Block{Part(first.blocks[b]), first.blocks[b].shape});
    for (std::size_t p = 0; p < pieces.size(); ++p) {
      const Block& share = pieces[p].blocks[b];
      if (share.nodes.empty()) continue;
      if (!block.nodes.empty() && share.shape != block.shape) {
        refuse_file(pieces[p].name,
                    name_of(block) + " has other elements than in the pieces before",
                    "Split the mesh again, or use it whole.");
      }
      block.shape = share.shape;
      for (const int node : share.nodes) block.nodes.push_back(whole.sources[p].nodes[node]);
      for (int e = pieces[p].block_starts[b]; e < pieces[p].block_starts[b + 1]; ++e) {
        renumbered[p].push_back(static_cast<int>(whole.element_ids.size()));
        whole.element_ids.push_back(pieces[p].element_ids.empty() ? renumbered[p].back() + 1
                                                                  : pieces[p].element_ids[e]);
      }
    }
  }
  whole.count_elements();
  for (std::size_t s = 0; s < first.side_sets.size(); ++s) {
    SideSet& set = whole.side_sets.emplace_back(SideSet{Part(first.side_sets[s])});
    for (std::size_t p = 0; p < pieces.size(); ++p) {
      for (const Side& side : pieces[p].side_sets[s].sides) {
        set.sides.push_back({renumbered[p][side.element], side.side});
      }
    }
  }
  return whole;
}

}  // namespace

std::vector<fs::path> pieces_of(const fs::path& path) {
  const std::string prefix = path.filename().string() + ".";
  int count = 0;
  std::error_code absent;
  for (const auto& entry :
       fs::directory_iterator(fs::absolute(path, absent).parent_path(), absent)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(prefix)) continue;
    int found = 0;
    const char* const end = name.data() + name.size();
    const char* const stop = std::from_chars(name.data() + prefix.size(), end, found).ptr;
    const bool is_piece = found > 0 && found <= 1 << 20 && end - stop > 1 && *stop == '.' &&
                          std::all_of(stop + 1, end, [](char c) { return c >= '0' && c <= '9'; });
    if (is_piece && (count == 0 || found < count)) count = found;
  }
  std::vector<fs::path> pieces;
  pieces.reserve(count);
  for (int k = 0; k < count; ++k) {
    pieces.emplace_back(
        fmt::format("{}.{}.{:0{}}", path.string(), count, k, std::to_string(count).size()));
  }
  return pieces;
}

Mesh read_exodus(const fs::path& path) {
  std::vector<Mesh> pieces;
  if (std::error_code absent; !fs::exists(path, absent)) {
    for (const fs::path& piece : pieces_of(path)) pieces.push_back(ExodusReader(piece).mesh());
  }
  return pieces.empty() ? ExodusReader(path).mesh() : joined(pieces, path);
}

}  // namespace keel::wind
