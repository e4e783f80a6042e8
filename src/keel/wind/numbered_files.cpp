#include "keel/wind/numbered_files.hpp"

#include <fmt/core.h>

#include <string>

namespace keel::wind {
namespace {

namespace fs = std::filesystem;

std::pair<std::string, int> stem_and_number(const fs::path& path) {
  const std::string name = path.filename().string();
  const std::size_t mark = name.rfind("-s");
  const std::string digits = mark == std::string::npos ? "" : name.substr(mark + 2);
  const bool is_numbered = digits.size() >= 4 && digits.size() <= 9 &&
                           digits.find_first_not_of("0123456789") == std::string::npos &&
                           std::stoi(digits) > 1;
  return is_numbered ? std::pair{name.substr(0, mark), std::stoi(digits)} : std::pair{name, 1};
}

}  // namespace

fs::path numbered(const fs::path& member, int number) {
  const std::string stem = stem_and_number(member).first;
  return member.parent_path() / (number == 1 ? stem : fmt::format("{}-s{:04}", stem, number));
}

int number_of(const fs::path& path) { return stem_and_number(path).second; }

std::map<int, fs::path> numbered_files(const fs::path& member) {
  const std::string stem = stem_and_number(member).first;
  std::map<int, fs::path> files;
  std::error_code absent;
  const fs::path folder = member.parent_path();
  for (const fs::path& path : fs::directory_iterator(folder.empty() ? "." : folder, absent)) {
    if (const auto [name, number] = stem_and_number(path); name == stem)
      files[number] = folder / path.filename();
  }
  return files;
}

}  // namespace keel::wind
