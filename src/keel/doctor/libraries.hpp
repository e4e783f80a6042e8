// Finds a program's libraries as the dynamic loader would, without calling it: ldd may run the
// file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "keel/doctor/images.hpp"

namespace keel::doctor {

struct LinkedFile {
  std::filesystem::path path;
  std::vector<Unit> units;
};

struct Program {
  std::vector<LinkedFile> files;     ///< The program, then its libraries in loading order.
  std::vector<std::string> missing;  ///< Libraries that the loader would not find.
};

/// Throws an Error with Status::bad_input for a file that is unreadable or malformed.
Program read_program(const std::filesystem::path& path);

}  // namespace keel::doctor
