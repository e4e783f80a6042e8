// Files that hold a value for each site, x fastest, of which every rank moves its own share.
#pragma once

#include <functional>
#include <optional>

#include "keel/lattice/site_array.hpp"
#include "keel/output/files.hpp"

namespace keel::lattice {

/// Calls `use(position, values)` for each run of this rank's sites that is unbroken in a file.
/// `values` is [site][copy][word]. The host holds one time slice at once.
void for_each_run_read(const SiteArray<double>& array,
                       const std::function<void(Index, std::span<const double>)>& use);

/// The same, where `fill` supplies the values.
void for_each_run_written(SiteArray<double>& array,
                          const std::function<void(Index, std::span<double>)>& fill);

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

}  // namespace keel::lattice
