#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "keel/amr/dump_layout.hpp"
#include "keel/amr/engine.hpp"
#include "keel/amr/job.hpp"
#include "keel/output/console.hpp"

namespace keel::amr {
namespace {

/// The most that any rank needs.
struct Needs {
  Index device_bytes = 0;
  Index messages = 0;
  Index message_bytes = 0;
};

Index most_blocks_on_a_rank(const mesh::Mesh& mesh, int ranks) {
  return ceil_div(mesh.tree().size(), ranks);
}

Needs needs_on(const Settings& settings, const mesh::Mesh& mesh, int ranks) {
  // Ranks past the number of blocks would have nothing to do.
  ranks = std::min(ranks, mesh.tree().size());
  Needs needs;
  std::exception_ptr failure;  // None may leave a thread.
#pragma omp parallel for schedule(dynamic)
  for (int rank = 0; rank < ranks; ++rank) {
    try {
      const Stepper::Plan plan(settings, mesh.seen_by(rank, ranks));
      Index values = 0;
      for (const Exchange::Message& message : plan.halo.values.sends) values += message.count;
#pragma omp critical
      needs = {std::max(needs.device_bytes, plan.device_bytes()),
               std::max(needs.messages, std::ssize(plan.halo.values.sends)),
               std::max(needs.message_bytes, values * bytes_of<double>)};
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return needs;
}

/// Halos only add to what the fields need, so the search starts where the fields alone fit.
std::optional<int> fewest_ranks(const Settings& settings, const mesh::Mesh& mesh,
                                Index bytes_per_rank) {
  const int blocks = mesh.tree().size();
  const Index blocks_that_fit = bytes_per_rank / Stepper::bytes_per_block(settings);
  if (blocks_that_fit == 0) return std::nullopt;
  const auto fits = [&](int ranks) {
    return needs_on(settings, mesh, ranks).device_bytes <= bytes_per_rank;
  };
  int too_few = static_cast<int>(ceil_div<Index>(blocks, blocks_that_fit)) - 1;
  int enough = too_few + 1;
  for (int stride = 1; !fits(enough); stride *= 2) {
    if (enough == blocks) return std::nullopt;
    too_few = std::exchange(enough, std::min(blocks, enough + stride));
  }
  while (enough - too_few > 1) {
    const int middle = (too_few + enough) / 2;
    (fits(middle) ? enough : too_few) = middle;
  }
  return enough;
}

std::vector<std::pair<std::string, std::string>> output_sizes(const Settings& settings,
                                                              const mesh::Mesh& mesh) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const OutputSettings& output : settings.outputs) {
    if (output.kind == OutputSettings::Kind::history) continue;
    Index components = 0;
    for (const int field : output.fields) components += settings.problem.fields[field].components;
    const Index bytes = checked_product({mesh.tree().size(), components,
                                         stored_box(mesh.geometry(), output).volume(),
                                         output.is_single_precision ? 4 : 8});
    rows.emplace_back(
        output.schedule.on_request_only ? "checkpoint on stop" : "each " + output.id + " file",
        format_bytes(bytes) + (output.compression > 0 ? ", before compression" : ""));
  }
  return rows;
}

}  // namespace

std::optional<Error> check(const RunRequest& request, const std::vector<LawReader>& laws, int ranks,
                           Index bytes_per_rank, Summary& summary) {
  summary.set("engine", std::string("amr"));
  summary.set("ranks", Index{ranks});
  const Job job(request, laws);
  const Settings& settings = job.settings();
  const std::optional<Resumption> resumption = job.resumption();
  const mesh::Mesh mesh(
      resumption ? resumption->tree : mesh::Tree(settings.mesh.geometry, settings.mesh.regions), 0,
      1);
  const int blocks = mesh.tree().size();
  const Index cells = blocks * mesh.geometry().cells_per_block();
  const Index most_blocks = most_blocks_on_a_rank(mesh, ranks);
  const Needs needs = needs_on(settings, mesh, ranks);
  const bool fits = needs.device_bytes <= bytes_per_rank;
  const std::optional<int> fewest = fewest_ranks(settings, mesh, bytes_per_rank);

  const auto row = [](const std::string& name, const std::string& value) {
    say(fmt::format("{:<19}{}", name, value));
  };
  row("blocks per level", fmt::format("{}", fmt::join(mesh.tree().blocks_per_level(), " / ")));
  row("blocks",
      fmt::format("{}, of {} cells", blocks, fmt::join(mesh.geometry().block_size, " x ")));
  row("cells", std::to_string(cells));
  row("blocks per rank",
      fmt::format("{} to {} on {} rank{}, {:.1f}% balanced", blocks / ranks, most_blocks, ranks,
                  ranks > 1 ? "s" : "", 100.0 * blocks / ranks / static_cast<double>(most_blocks)));
  row("memory per rank",
      fmt::format("{} of {}", format_bytes(needs.device_bytes), format_bytes(bytes_per_rank)));
  row("messages per stage", fmt::format("up to {} from a rank, {} in all", needs.messages,
                                        format_bytes(needs.message_bytes)));
  for (const auto& [name, size] : output_sizes(settings, mesh)) row(name, size);
  row("fewest ranks", fewest ? std::to_string(*fewest) : "none: a block does not fit");
  if (settings.mesh.is_adaptive) {
    const double growth = std::pow(mesh.geometry().children(), settings.mesh.finest_level) *
                          static_cast<double>(mesh::volume_of(mesh.geometry().root_blocks)) /
                          blocks;
    say(
        fmt::format("These figures are for the mesh before it adapts, which it does from the "
                    "start. Refined everywhere, it would be {:.3g} times as large.",
                    growth));
  }
  summary.end_setup();
  summary.set("cells", cells);
  summary.set("blocks_per_level", mesh.tree().blocks_per_level());
  summary.set("device_bytes_per_rank", needs.device_bytes);
  summary.set("fits", fits);
  if (fewest) summary.set("fewest_ranks", Index{*fewest});
  if (fits) return std::nullopt;
  return Error(Status::cannot_run,
               fmt::format("the run needs {} ({} bytes) on a rank, and {} ({} bytes) are available",
                           format_bytes(needs.device_bytes), needs.device_bytes,
                           format_bytes(bytes_per_rank), bytes_per_rank),
               fewest ? fmt::format("Use at least {} ranks.", *fewest) : "Use smaller blocks.");
}

}  // namespace keel::amr
