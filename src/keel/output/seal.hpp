// A seal is 24 bytes at the end of a file: the length and CRC-32 of all that comes before, a format
// version and a mark. It is checked before any library parses the file. HDF5 ignores it.
#pragma once

#include <filesystem>
#include <optional>

namespace keel {

/// Appends the seal to a file that every rank has finished writing. Collective.
void seal_file(const std::filesystem::path& path, int format_version);

/// The format version in a file's seal, or nothing if it has none. Throws an Error with
/// Status::bad_input if the file does not match its seal. Collective.
std::optional<int> check_seal(const std::filesystem::path& path);

/// Throws an Error with Status::bad_input unless a file's format version is from 1 to `newest`.
void require_known_version(const std::filesystem::path& path, long version, int newest);

}  // namespace keel
