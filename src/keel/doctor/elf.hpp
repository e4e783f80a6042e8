// The parts of an ELF file that say which GPU code it holds and which libraries it needs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "keel/doctor/bytes.hpp"

namespace keel::doctor {

struct Section {
  std::string_view name;  ///< At most its first 64 characters.
  Bytes contents;
};

/// It points into the bytes that it was read from.
struct ElfFile {
  int machine = 0;
  std::vector<Section> sections;
  std::vector<std::string> needed;
  std::string rpath;
  std::string runpath;
};

bool is_elf64(Bytes file);

/// The 64-bit ELF members of a static library; nothing if `file` is not one. Throws Malformed.
std::optional<std::vector<Bytes>> archive_members(Bytes file);

/// Throws Malformed unless `file` is a whole 64-bit little-endian ELF file.
ElfFile read_elf(Bytes file);

}  // namespace keel::doctor
