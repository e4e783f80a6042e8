// Runs decks, and reads what they wrote.
#pragma once

#include <string>
#include <vector>

#include "keel/output/summary.hpp"
#include "keel/runtime/array.hpp"
#include "support/program.hpp"

namespace keel::test {

using Words = std::vector<std::string>;

/// The words of a text, split at spaces.
Words words(const std::string& text);

/// The path of a deck in tests/amr/decks.
std::string test_deck(const std::string& name);

/// The path of a deck in examples/amr.
std::string example_deck(const std::string& name);

/// Overrides that set the root cells and the block size along the first `dimensions` axes.
std::string resolution(int cells, int block, int dimensions);

/// Overrides that make every side of one kind.
std::string all_sides(const std::string& kind);

/// Overrides that add a dump, which ends as last_dump().
std::string dump_of(const std::string& variables);
std::filesystem::path last_dump(const Folder& folder);

/// Runs in this process, with the files going to `folder`.
Summary run_deck(const Folder& folder, const std::string& deck, const std::string& overrides = "",
                 const std::filesystem::path& restart = {});

const std::vector<double>& values_of(const Summary& summary, const std::string& key);

struct Cell {
  Real3 position;
  double volume;
  std::vector<double> values;
};

std::vector<Cell> cells_of(const std::filesystem::path& dump, const std::string& field);

/// A whole dataset, as it is stored.
std::vector<double> dataset_of(const std::filesystem::path& dump, const std::string& name);

/// The rows of numbers in a history or error file.
std::vector<std::vector<double>> rows_of(const std::filesystem::path& path);

}  // namespace keel::test
