#include "keel/wind/engine.hpp"

#include <fmt/format.h>

#include "keel/driver/fit.hpp"
#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/output_names.hpp"
#include "keel/wind/overset.hpp"
#include "keel/wind/series.hpp"

namespace keel::wind {
namespace {

bool is_yaml_line(std::string_view line) {
  while (line.starts_with('-') || line.starts_with(' ') || line.starts_with('"'))
    line.remove_prefix(1);
  for (const std::string_view key :
       {"realms", "linear_solvers", "time_integrators", "simulations", "equation_systems"}) {
    if (lower_case(line).starts_with(key)) return true;
  }
  return false;
}

/// The name comes first, so that a damaged file is refused by the reader that can say why.
bool is_exodus_file(const std::filesystem::path& path) {
  const std::string start = start_of_file(path, 4);
  if (!start.starts_with("CDF") && start != "\x89HDF") return false;
  for (const char* extension : {".e", ".exo", ".g", ".rst"}) {
    if (path.extension() == extension) return true;
  }
  return ExodusReader::is_exodus(Netcdf(path));
}

/// Connects overset grids as they are at the start, if the device here has room for that.
void check_donors(const Settings& settings, const Domain& domain) {
  constexpr Index bytes_per_item = 300;
  if (ranks::min(available_device_bytes() -
                 bytes_per_item * (Index{domain.points()} + domain.mesh.elements())) < 0)
    return say_row("overset", "donors not sought: too little memory here");
  const Halo halo(domain.owned, domain.ghosts);
  Overset overset(settings, domain, halo);
  overset.connect(poses_at(settings.bodies, settings.time.start), settings.time.start, {});
  say_row("overset",
          fmt::format("{} fringe nodes, {} in holes", overset.fringes(), overset.holes()));
}

/// The largest share of a mesh, if it is a cube with ghosts all round.
Extents share_on(int ranks, const Extents& all, int dimensions) {
  const double owned = std::ceil(static_cast<double>(all.points) / ranks);
  const double faces = min(2.0 * dimensions, std::log2(ranks) + 1);
  const double ghosts = ranks == 1 ? 0 : faces * std::pow(owned, 1 - 1.0 / dimensions);
  const auto part = [&](Index count, double points) {
    return std::llround(points / static_cast<double>(all.points) * static_cast<double>(count));
  };
  return {part(all.points, owned + ghosts), part(all.elements, owned + ghosts),
          part(all.links, owned), part(all.gradient_weights, owned), part(all.patches, owned)};
}

}  // namespace

Engine engine() {
  return {.name = "wind",
          .decks = "Nalu-Wind's decks, which are YAML with realms",
          .is_deck_line = is_yaml_line,
          .owns_file = is_exodus_file,
          .run = run,
          .check = check,
          .key_reference = key_reference,
          .plot = [](const PlotRequest& request) { ranks::on_root([&] { plot(request); }); },
          .bench_cases = bench_cases};
}

std::string key_reference() {
  Keys keys(Naming::dotted);
  read_settings(keys);
  return keys.reference();
}

std::optional<Error> check(const RunRequest& request, int ranks, Index bytes_per_rank,
                           Summary& summary) {
  summary.set("engine", std::string("wind"));
  Job job(request);
  const Domain domain = job.read_domain();
  const MeshSlab& slab = domain.slab;
  OutputFolder folder = folder_for(request.output_folder, job, slab);
  for (const std::string& name : output_file_names(job.settings)) folder.reserve(name);
  folder.reserve(job.settings.output.restart.name, resumed_files(job));
  const Extents own = extents_of(domain, job.checked_geometry(domain));
  const Extents all{ranks::sum(domain.owned), slab.element_slabs.all(), ranks::sum(own.links),
                    ranks::sum(own.gradient_weights), ranks::sum(own.patches)};
  const auto most_ranks = static_cast<int>(max<Index>(all.points / least_points_per_rank, 1));
  require_enough_points(all.points, ranks);

  say_row("nodes",
          fmt::format("{}, or {} without periodic images", slab.node_slabs.all(), all.points));
  say_row("elements", fmt::format("{}, with {} edges", all.elements, all.links / 2));
  say_row("nodes per rank", fmt::format("up to {} on {} rank{}", ceil_div<Index>(all.points, ranks),
                                        ranks, ranks > 1 ? "s" : ""));
  if (!job.settings.overset.grids.empty()) check_donors(job.settings, domain);
  summary.set("nodes", slab.node_slabs.all());
  summary.set("cells", all.elements);
  const auto bytes_on = [&](int count) {
    return device_bytes_for(job.settings, share_on(count, all, slab.dimensions));
  };
  return judge_fit(bytes_on, ranks, {most_ranks, max<Index>(bytes_on(1) / most_ranks / 2, 1)},
                   bytes_per_rank, summary);
}

}  // namespace keel::wind
