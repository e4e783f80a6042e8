#pragma once

#include "keel/amr/own_law.hpp"

namespace keel::cli {

/// The whole of main() for a program with a user's law: it has keel's run, check and keys commands.
int run_own_program(const amr::LawReader& law, int argc, const char* const* argv);

}  // namespace keel::cli
