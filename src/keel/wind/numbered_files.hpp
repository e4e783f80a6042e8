// NAME, NAME-s0002 and so on: the files that a run's restarts leave, as Exodus tools name them.
#pragma once

#include <filesystem>
#include <map>

namespace keel::wind {

/// Number 1 is the name without a number.
std::filesystem::path numbered(const std::filesystem::path& member, int number);

/// 1 for a name without a number.
int number_of(const std::filesystem::path& path);

/// Those that exist of the series that `member` is in, by their numbers, which may have gaps.
std::map<int, std::filesystem::path> numbered_files(const std::filesystem::path& member);

}  // namespace keel::wind
