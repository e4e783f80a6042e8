#include "amr/runs.hpp"

#include <fmt/core.h>

#include <iterator>
#include <sstream>

#include "keel/amr/dump_reader.hpp"
#include "keel/amr/engine.hpp"

namespace keel::test {

Words words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string test_deck(const std::string& name) {
  return source_path("tests/amr/decks/" + name + ".in");
}
std::string example_deck(const std::string& name) {
  return source_path("examples/amr/" + name + ".in");
}

std::string resolution(int cells, int block, int dimensions) {
  std::string text;
  for (int d = 1; d <= 3; ++d) {
    text += fmt::format(" parthenon/mesh/nx{0}={1} parthenon/meshblock/nx{0}={2} ", d,
                        d <= dimensions ? cells : 1, d <= dimensions ? block : 1);
  }
  return text;
}

std::string all_sides(const std::string& kind) {
  std::string text;
  for (int d = 1; d <= 3; ++d)
    text += fmt::format(" parthenon/mesh/ix{0}_bc={1} parthenon/mesh/ox{0}_bc={1} ", d, kind);
  return text;
}

std::string dump_of(const std::string& variables) {
  return " parthenon/job/problem_id=run parthenon/output9/file_type=hdf5 "
         "parthenon/output9/variables=" +
         variables + " ";
}

std::filesystem::path last_dump(const Folder& folder) { return folder / "run.out9.final.phdf"; }

Summary run_deck(const Folder& folder, const std::string& deck, const std::string& overrides,
                 const std::filesystem::path& restart) {
  Summary summary;
  amr::run({deck, words(overrides), restart, folder.path()}, amr::built_in_laws(), summary);
  return summary;
}

const std::vector<double>& values_of(const Summary& summary, const std::string& key) {
  return summary.get<std::vector<double>>(key);
}

std::vector<double> dataset_of(const std::filesystem::path& dump, const std::string& name) {
  const hdf5::Node file = hdf5::Node::open_file(dump);
  Index count = 1;
  for (const hsize_t size : file.open(name).shape()) count *= static_cast<Index>(size);
  return file.read_dataset<double>(name, count);
}

std::vector<Cell> cells_of(const std::filesystem::path& dump, const std::string& field) {
  const amr::Dump file(dump);
  const mesh::Geometry& geometry = file.geometry();
  const std::vector<double> values = dataset_of(dump, field);
  const Index per_block = geometry.cells_per_block();
  const Index components = std::ssize(values) / per_block / std::ssize(file.blocks());
  std::vector<Cell> cells;
  for (const mesh::Location& block : file.blocks()) {
    mesh::for_each_cell(geometry.interior(), [&](const Int3& at) {
      const Index number = std::ssize(cells);
      Cell& cell = cells.emplace_back(Cell{.volume = geometry.cell_volume(block.level)});
      for (int d = 0; d < 3; ++d) cell.position[d] = geometry.centre(block, d, at[d]);
      for (Index c = 0; c < components; ++c) {
        cell.values.push_back(
            values[(number / per_block * components + c) * per_block + number % per_block]);
      }
    });
  }
  return cells;
}

std::vector<std::vector<double>> rows_of(const std::filesystem::path& path) {
  std::vector<std::vector<double>> rows;
  std::istringstream text(read_file(path));
  for (std::string line; std::getline(text, line);) {
    std::istringstream numbers(line);
    if (!line.starts_with('#'))
      rows.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  return rows;
}

}  // namespace keel::test
