#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "keel/runtime/error.hpp"

namespace keel::test {

/// A folder for the files of readers that take a path.
class Scratch {
 public:
  Scratch() { require(mkdtemp(folder_.data()) != nullptr, "cannot make a folder"); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::filesystem::path path = std::filesystem::path(folder_) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "keel-fuzz-XXXXXX";
};

}  // namespace keel::test
