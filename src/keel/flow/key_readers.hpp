// The parts of read_settings(), in the order in which it calls them. Each may use what those before
// it have read.
#pragma once

#include "keel/flow/settings.hpp"

namespace keel::flow {

void read_body_keys(Keys& keys, Settings& settings);
void read_boundary_keys(Keys& keys, Settings& settings);
void read_initial_keys(Keys& keys, Settings& settings);
void read_output_keys(Keys& keys, Settings& settings);
void read_refinement_keys(Keys& keys, Settings& settings);

/// A point or a vector with a value for each dimension. With 0 dimensions, the key is only
/// declared.
Real3 read_point(Section section, const std::string& key, const std::optional<double>& fallback,
                 const std::string& help, int dimensions);

/// The formula of the key `<quantity>_function`, if the deck has it.
std::optional<Formula> read_function(Section& section, Quantity quantity, const std::string& help);

/// The path of a file that the key names. Empty if it is absent.
std::filesystem::path read_path(Section& section, const std::string& key,
                                const std::optional<std::string>& fallback,
                                const std::string& help);

}  // namespace keel::flow
