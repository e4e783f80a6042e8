// flow's checkpoints. docs/formats.md gives the layout.
#pragma once

#include <filesystem>
#include <string>

#include "keel/flow/solver.hpp"

namespace keel::flow {

/// The file appears whole or not at all. Collective.
void write_checkpoint(const std::filesystem::path& path, Solver& solver,
                      const std::string& deck_text);

/// Whether it starts as keel's flow checkpoints do, or is one of IAMR's.
bool is_checkpoint(const std::filesystem::path& path);

/// Every member function is collective, and throws an Error with Status::bad_input for a file that
/// is damaged or does not fit the settings.
class Checkpoint {
 public:
  /// The start of the file, as it is stored.
  struct Header {
    Array<char, 16> mark;
    Index dimensions;
    Array<Index, 3> cells;
    Array<Index, 3> block_size;
    Array<Index, 3> is_periodic;
    Real3 lower;
    Real3 upper;
    Index step;
    Array<double, 5> times;
    double fluid_volume;
    Index text_bytes;
    Index components;
    Index blocks;
  };

  explicit Checkpoint(std::filesystem::path path);

  const std::string& deck_text() const { return deck_text_; }

  /// Those of the run that wrote it.
  const Settings& settings() const { return settings_; }

  /// A uniform mesh is cut anew to suit the ranks. A refined one keeps its blocks.
  Int3 block_size(const Settings& settings, int ranks) const;

  /// The stored mesh, in blocks of that size.
  mesh::Tree tree(const Settings& settings, const Int3& block_size) const;

  /// Compares what the decks say of one shape. resume() compares the cut cells.
  void require_same_body(const BodySettings& body) const;

  /// Only the running means may begin or end at a restart.
  void require_same_fields(const Settings& settings) const;

  void resume(Solver& solver) const;

 private:
  class Reader;

  [[noreturn]] void refuse(const std::string& difference) const;
  mesh::Tree stored_tree(const Settings& settings) const;
  Int3 stored_block_size() const;

  std::filesystem::path path_;
  Header header_{};
  std::string deck_text_;
  Settings settings_;
  std::vector<std::string> names_;
  std::vector<mesh::Location> leaves_;
};

}  // namespace keel::flow
