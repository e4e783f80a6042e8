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
  void commit();

 private:
  std::filesystem::path draft_;
  std::optional<PendingFile> pending_;
};

}  // namespace keel
