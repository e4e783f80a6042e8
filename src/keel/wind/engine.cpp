#include "keel/wind/engine.hpp"
#include "keel/driver/fit.hpp"

#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/output_names.hpp"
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
  summary.set("ranks", Index{ranks});
  const Job job(request);
  const Domain domain = job.read_domain();
  OutputFolder folder(request.output_folder, job, domain.mesh);
  for (const std::string& name : output_file_names(job.settings)) folder.reserve(name);
  folder.reserve(job.settings.output.restart.name, true);
  const Share whole(domain, partition(domain, 1), 0);
  const Extents all = extents_of(whole, job.checked_geometry(domain, whole));

  const std::vector<int> owners = partition(domain, ranks);
  std::vector<int> counts(ranks);
  for (const int owner : owners) ++counts[owner];
  const Share largest(
      domain, owners,
      static_cast<int>(std::max_element(counts.begin(), counts.end()) - counts.begin()));
  const auto its_part = [&](Index count) {
    return std::llround(1.0 * largest.owned / domain.points() * static_cast<double>(count));
  };
  const Index bytes = device_bytes_for(
      job.settings, domain,
      {largest.size(), its_part(all.links), its_part(all.gradient_weights), its_part(all.patches)});
  const bool fits = bytes <= bytes_per_rank;

  say_row("nodes",
          fmt::format("{}, or {} without periodic images", domain.mesh.nodes(), domain.points()));
  say_row("elements", fmt::format("{}, with {} edges", domain.mesh.elements(), all.links / 2));
  say_row("nodes per rank", fmt::format("up to {} on {} rank{}, with {} ghosts", largest.owned,
                                        ranks, ranks > 1 ? "s" : "", largest.ghosts.size()));
  say_row("memory per rank",
          fmt::format("about {} of {}", format_bytes(bytes), format_bytes(bytes_per_rank)));
  if (!job.settings.overset.grids.empty())
    say("Donors are sought on the device, at the start of a run.");
  summary.end_setup();
  summary.set("nodes", Index{domain.mesh.nodes()});
  summary.set("cells", Index{domain.mesh.elements()});
  summary.set("device_bytes_per_rank", bytes);
  summary.set("fits", fits);
  if (fits) return std::nullopt;
  return Error(Status::cannot_run,
               fmt::format("the run needs about {} on a rank, and {} are available",
                           format_bytes(bytes), format_bytes(bytes_per_rank)),
               fmt::format("Use at least {} ranks.",
                           ceil_div(bytes * ranks, std::max<Index>(bytes_per_rank, 1))));
}

}  // namespace keel::wind
