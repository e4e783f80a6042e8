// The fields and the files of a run, from its deck alone, so that `keel check` knows them too.
#pragma once

#include <set>

#include "keel/wind/settings.hpp"

namespace keel::wind {

/// Every field that output can name.
std::set<std::string> field_names(const Settings& settings);

/// Refuses an average or a probe of a field that the run will not have.
void require_known_fields(const Settings& settings);

/// Every file but the restart file. A name is repeated if the deck repeats it.
std::vector<std::string> output_file_names(const Settings& settings);

std::string probe_file_name(const ProbeSettings::Set& set);
std::string source_file_name(const BoundaryLayerSettings& layer, const std::string& component);
std::string profile_file_name(const std::string& quantity);

}  // namespace keel::wind
