#pragma once

#include <optional>

#include "keel/output/files.hpp"

namespace keel {

/// A file that all ranks write, and that appears whole or not at all. Every call is collective.
class SharedFile {
 public:
  explicit SharedFile(const std::filesystem::path& path);

  const std::filesystem::path& draft() const { return draft_; }

  /// Runs `work`, which must not communicate, on each rank.
  void write(const std::function<void(const OpenFile&)>& work) const;

  /// The same for one of many pieces. It leaves the wait for the disk to commit().
  void write_piece(const std::function<void(const OpenFile&)>& work);
  void commit();

 private:
  std::filesystem::path draft_;
  std::optional<PendingFile> pending_;
  std::optional<OpenFile> unsynced_;
};

}  // namespace keel
