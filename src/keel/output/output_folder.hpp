#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace keel {

/// The first of NAME.old-1, NAME.old-2 and so on that is free.
std::filesystem::path name_for_old(const std::filesystem::path& path);

/// Whether both name one file that exists. Collective.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Gives an earlier run's file that name, if there is one, and says so. Call it when the new one is
/// about to take its place. The checkpoint that this run continues is not kept. Collective.
void keep_aside(const std::filesystem::path& path, const std::filesystem::path& continued = {});

/// Gives each output of a run its path, and sees that none replaces an input or another output.
/// Every member function is collective.
class OutputFolder {
 public:
  OutputFolder(std::filesystem::path folder, std::vector<std::filesystem::path> inputs)
      : folder_(std::move(folder)), inputs_(std::move(inputs)) {}

  /// Checks the name, and changes nothing on disk. `excused` are inputs that it may be.
  std::filesystem::path reserve(const std::string& name,
                                const std::vector<std::filesystem::path>& excused = {});

  /// Also makes any folder that the name needs, and tries writing there.
  std::filesystem::path claim(const std::string& name,
                              const std::vector<std::filesystem::path>& excused = {});

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> inputs_;
  std::set<std::filesystem::path> reserved_;
};

}  // namespace keel
