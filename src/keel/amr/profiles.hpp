// Setting a field to a profile, and measuring how far it is from one.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "keel/amr/problem.hpp"

namespace keel::amr {

void set_to_profile(const Solution& solution, const Profile& profile);

struct ErrorNorms {
  double l1 = 0;  ///< The mean over the domain's volume.
  double largest = 0;
};

/// For each of the first `components`. Collective.
std::vector<ErrorNorms> errors_against(const Solution& solution, const Profile& profile,
                                       int components);

/// Adds a row that starts with the root cells and the cycle, after `header` if the file is new.
void append_error_row(const Solution& solution, const std::filesystem::path& path,
                      const std::string& header, const std::vector<double>& values);

}  // namespace keel::amr
