#include "keel/output/output_folder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {

namespace fs = std::filesystem;

fs::path name_for_old(const fs::path& path) {
  for (int n = 1;; ++n) {
    fs::path name = fmt::format("{}.old-{}", path.string(), n);
    if (!fs::exists(name)) return name;
  }
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return ranks::broadcast(ranks::is_root() && fs::equivalent(a, b, absent) ? 1 : 0) != 0;
}

void keep_aside(const fs::path& path, const fs::path& continued) {
  if (is_same_file(path, continued)) return;
  ranks::on_root([&] {
    if (!fs::is_regular_file(path)) return;
    const fs::path name = name_for_old(path);
    std::error_code failure;
    fs::rename(path, name, failure);
    if (failure) throw write_failure(name, failure.message());
    say(fmt::format("An earlier run's {} is kept as {}.", path.string(), name.string()));
  });
}

fs::path OutputFolder::reserve(const std::string& name, const std::vector<fs::path>& excused) {
  fs::path path = (folder_ / name).lexically_normal();
  if (!reserved_.insert(path).second) {
    throw Error(Status::bad_input, fmt::format("two outputs of the deck are both named {}", name),
                "Give each a name of its own.");
  }
  std::vector<fs::path> guarded = inputs_;
  for (const fs::path& input : excused) std::erase(guarded, input);
  ranks::on_root([&] { refuse_if_input(path, guarded); });
  return path;
}

fs::path OutputFolder::claim(const std::string& name, const std::vector<fs::path>& excused) {
  fs::path path = reserve(name, excused);
  ranks::on_root([&] {
    std::error_code failure;
    fs::create_directories(fs::absolute(path).parent_path(), failure);
    if (failure) throw write_failure(path, failure.message());
    const PendingFile trial(path);
  });
  return path;
}

}  // namespace keel
