// Finds and joins the pieces of a mesh that was split for a number of ranks.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "keel/runtime/sizes.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/mesh_slab.hpp"

namespace keel::wind {
namespace {

namespace fs = std::filesystem;

/// The pieces that this rank reads, each of them whole.
std::vector<Mesh> read_pieces(const std::vector<fs::path>& paths, const Mesh& model) {
  std::vector<Mesh> pieces;
  const Portion::Run run = own_portion().of(std::ssize(paths));
  for (const fs::path& path : std::span(paths).subspan(run.first, run.count)) {
    const Mesh& piece = pieces.emplace_back(ExodusReader(path).mesh());
    if (piece.node_ids.empty() || piece.dimensions != model.dimensions ||
        piece.blocks.size() != model.blocks.size() ||
        piece.side_sets.size() != model.side_sets.size()) {
      refuse_file(piece.name,
                  fmt::format("it lacks a node map, or does not belong with {}", model.name),
                  "Split the mesh again, or use it whole.");
    }
  }
  return pieces;
}

/// A piece that has no element of a block does not know its shape.
void agree_on_shapes(const std::vector<Mesh>& pieces, Mesh& slab) {
  std::vector<unsigned long long> shapes(slab.blocks.size());
  const auto for_each_block = [&](const auto& work) {
    for (const Mesh& piece : pieces) {
      for (std::size_t b = 0; b < shapes.size(); ++b) {
        if (!piece.blocks[b].nodes.empty())
          work(piece, b, static_cast<unsigned>(piece.blocks[b].shape) + 1);
      }
    }
  };
  for_each_block([&](const Mesh& /*piece*/, std::size_t b, unsigned shape) { shapes[b] = shape; });
  ranks::max(std::span(shapes));
  ranks::together([&] {
    for_each_block([&](const Mesh& piece, std::size_t b, unsigned shape) {
      if (shape == shapes[b]) return;
      refuse_file(piece.name, name_of(piece.blocks[b]) + " has other elements than in other pieces",
                  "Split the mesh again, or use it whole.");
    });
  });
  for (std::size_t b = 0; b < shapes.size(); ++b) {
    if (shapes[b] > 0) slab.blocks[b].shape = static_cast<Shape>(shapes[b] - 1);
  }
}

/// Nodes are numbered in the order of their ids, and each rank becomes the home of a range of
/// those.
void join_nodes(const std::vector<Mesh>& pieces, Mesh& slab) {
  std::vector<double> ids;
  std::vector<Vec3> coordinates;
  for (const Mesh& piece : pieces) {
    ids.insert(ids.end(), piece.node_ids.begin(), piece.node_ids.end());
    coordinates.insert(coordinates.end(), piece.coordinates.begin(), piece.coordinates.end());
  }
  const KeyRanges ranges(ids);
  const ranks::Route route(mapped(ids, [&](double id) { return ranges.rank_of(id); }));
  ids = route.send(std::move(ids));
  coordinates = route.send(std::move(coordinates));
  std::vector<Index>& own = slab.node_ids = {ids.begin(), ids.end()};
  std::sort(own.begin(), own.end());
  own.erase(std::unique(own.begin(), own.end()), own.end());
  const Slabs slabs(std::ssize(own));
  checked_int(slabs.all(), "the number of nodes");

  slab.coordinates.resize(own.size());
  std::vector<int> numbers(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Index place =
        std::lower_bound(own.begin(), own.end(), static_cast<Index>(ids[i])) - own.begin();
    slab.coordinates[place] = coordinates[i];
    numbers[i] = static_cast<int>(slabs.first() + place);
  }
  numbers = route.reply(std::move(numbers));
  auto next = numbers.begin();
  for (const Mesh& piece : pieces) {
    slab.pieces.push_back({piece.files[0], {next, next + piece.nodes()}});
    next += piece.nodes();
  }
}

/// Elements are numbered block after block, and within a block piece after piece.
void join_elements(const std::vector<Mesh>& pieces, Mesh& slab) {
  std::vector<ElementRecord> records;
  std::vector<std::vector<int>> numbers(pieces.size());
  int total = 0;
  for (int b = 0; b < std::ssize(slab.blocks); ++b) {
    Index count = 0;
    for (const Mesh& piece : pieces) count += piece.blocks[b].size();
    const Slabs of_block(count);
    const Index start =
        std::exchange(total, checked_int(total + of_block.all(), "the number of elements"));
    auto number = static_cast<int>(start + of_block.first());
    for (std::size_t p = 0; p < pieces.size(); ++p) {
      const Mesh& piece = pieces[p];
      for (int e = piece.block_starts[b]; e < piece.block_starts[b + 1]; ++e, ++number) {
        ElementRecord& record = records.emplace_back(ElementRecord{
            piece.element_ids.empty() ? number + 1 : piece.element_ids[e], number, b});
        const std::span<const int> nodes = piece.element(e).nodes;
        for (int c = 0; c < std::ssize(nodes); ++c)
          record.nodes[c] = slab.pieces[p].nodes[nodes[c]];
        numbers[p].push_back(number);
      }
    }
  }
  const auto number_of = [](const ElementRecord& record) { return record.number; };
  records = Slabs(own_portion().of(total).count).route_to(mapped(records, number_of)).send(records);
  std::sort(records.begin(), records.end(),
            [](const auto& a, const auto& b) { return a.number < b.number; });
  add_elements(records, slab);
  for (std::size_t s = 0; s < slab.side_sets.size(); ++s) {
    for (std::size_t p = 0; p < pieces.size(); ++p) {
      for (const Side& side : pieces[p].side_sets[s].sides)
        slab.side_sets[s].sides.push_back({numbers[p][side.element], side.side});
    }
  }
}

Mesh joined(const std::vector<fs::path>& paths, const fs::path& path) {
  constexpr Portion nothing{0, std::numeric_limits<int>::max()};
  Mesh slab;
  std::vector<Mesh> pieces;
  ranks::together([&] {
    slab = ExodusReader(paths[0]).mesh(nothing);
    pieces = read_pieces(paths, slab);
  });
  slab.name = path.string();
  slab.files = paths;
  agree_on_shapes(pieces, slab);
  join_nodes(pieces, slab);
  join_elements(pieces, slab);
  return slab;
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

MeshSlab read_exodus(const fs::path& path) {
  std::error_code absent;
  const std::vector<fs::path> pieces =
      fs::exists(path, absent) ? std::vector<fs::path>{} : pieces_of(path);
  if (!pieces.empty()) return MeshSlab(joined(pieces, path));
  Mesh portion;
  ranks::together([&] { portion = ExodusReader(path).mesh(own_portion()); });
  return MeshSlab(std::move(portion));
}

}  // namespace keel::wind
