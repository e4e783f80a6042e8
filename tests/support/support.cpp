#include "support/support.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "keel/runtime/ranks.hpp"

namespace keel::test {

namespace fs = std::filesystem;

fs::path source_path(const std::string& relative) {
  const char* const moved = std::getenv("KEEL_SOURCE_DIR");
  return fs::absolute(moved != nullptr ? moved : KEEL_SOURCE_DIR) / relative;
}

fs::path reference_path(const std::string& relative) {
  const char* const given = std::getenv("KEEL_REFERENCE_DIR");
  return (given != nullptr ? fs::absolute(given) : source_path("../shared/reference")) / relative;
}

Folder::Folder() {
  std::string name = fs::temp_directory_path() / "keel-test-XXXXXX";
  ranks::on_root([&] { require(mkdtemp(name.data()) != nullptr, "cannot make a folder"); });
  path_ = ranks::gather_text(name)[0];
}

Folder::~Folder() {
  ranks::barrier();
  std::error_code ignored;
  if (ranks::is_root()) fs::remove_all(path_, ignored);
}

fs::path Folder::write(const std::string& name, const std::string& text) const {
  ranks::on_root([&] { std::ofstream(path_ / name, std::ios::binary) << text; });
  return path_ / name;
}

std::vector<std::string> Folder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(path_)) found.push_back(entry.path().filename());
  std::sort(found.begin(), found.end());
  return found;
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string error_of(Status status, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    EXPECT_EQ(static_cast<int>(error.status()), static_cast<int>(status)) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "no Error was thrown";
  return "";
}

int count_of(const std::string& text, const std::string& part) {
  int count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace keel::test
