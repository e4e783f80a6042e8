#pragma once

#include <filesystem>
#include <optional>

#include "keel/amr/dump_reader.hpp"
#include "keel/amr/solver.hpp"

namespace keel::amr {

/// A checkpoint that is open for a restart. Every member is collective.
class Checkpoint {
 public:
  /// Refuses a file that is damaged, truncated, or from a later keel.
  explicit Checkpoint(const std::filesystem::path& path);

  const std::string& deck_text() const { return deck_text_; }
  double time() const { return clock_.time; }

  /// Refuses settings whose domain, blocks or fields differ from the file's. The result reads from
  /// this object.
  Resumption resume(const Settings& settings) const;

 private:
  void require_same_layout(const Settings& settings) const;
  void load(const Settings& settings, const std::vector<int>& stored_at,
            const Solution& solution) const;

  std::filesystem::path path_;
  std::optional<Dump> dump_;
  std::string deck_text_;
  Clock clock_;
  bool is_keels_ = false;
  bool owes_regrid_ = false;
};

}  // namespace keel::amr
