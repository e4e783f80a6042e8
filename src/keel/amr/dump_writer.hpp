#pragma once

#include <filesystem>
#include <string>

#include "keel/amr/solver.hpp"

namespace keel::amr {

/// The version of what keel adds to Parthenon's checkpoints. docs/formats.md describes each.
inline constexpr int checkpoint_version = 1;

/// Writes a dump or a checkpoint in Parthenon's layout, whole or not at all. Collective.
void write_dump(const std::filesystem::path& path, const OutputSettings& output, Solver& solver,
                const std::string& deck_text, double wall_seconds,
                const std::filesystem::path& continued);

}  // namespace keel::amr
