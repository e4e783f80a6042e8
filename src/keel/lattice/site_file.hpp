// Files that hold a value for each site, x fastest, of which every rank moves its own share.
#pragma once

#include <functional>

#include "keel/lattice/site_array.hpp"
#include "keel/output/shared_file.hpp"

namespace keel::lattice {

/// Calls `use(position, values)`, from all threads, for runs of this rank's sites, unbroken in a
/// file. `values` is [site][copy][word]. The host holds one time slice at once.
void for_each_run_read(const SiteArray<double>& array,
                       const std::function<void(Index, std::span<const double>)>& use);

/// The same, where `fill` supplies the values.
void for_each_run_written(SiteArray<double>& array,
                          const std::function<void(Index, std::span<double>)>& fill);

}  // namespace keel::lattice
