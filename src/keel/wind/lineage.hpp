// Which run a file belongs to, and which restart file has that run's latest state.
//
// A run's id is drawn when it starts afresh. A restart from its latest record keeps the id. One
// from an earlier record is a branch, whose id has the same beginning and a new end.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "keel/runtime/portability.hpp"

namespace keel::wind {

inline constexpr const char* run_attribute = "keel_run";

std::string fresh_run_id();

/// The id for a run that resumes from the record nearest `time`, or else from the last.
std::string resumed_run_id(const std::filesystem::path& restart, std::optional<double> time);

/// The last numbered file in which the run of `restart`, or a branch of it, went on.
std::filesystem::path latest_restart_file(const std::filesystem::path& restart);

/// Without a time, the last.
Index nearest_record(const std::vector<double>& times, std::optional<double> wanted);

}  // namespace keel::wind
