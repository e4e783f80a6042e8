#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "keel/amr/dump_layout.hpp"
#include "keel/amr/engine.hpp"
#include "keel/amr/job.hpp"
#include "keel/driver/fit.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/threads.hpp"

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
  for_each_on_host(ranks, [&](Index rank, int /*thread*/) {
    const Stepper::Plan plan(settings, mesh.seen_by(static_cast<int>(rank), ranks));
    Index values = 0;
    for (const Exchange::Message& message : plan.halo.values.sends) values += message.count;
    const Index bytes = plan.device_bytes();
#pragma omp critical
    needs = {std::max(needs.device_bytes, bytes),
             std::max(needs.messages, std::ssize(plan.halo.values.sends)),
             std::max(needs.message_bytes, values * bytes_of<double>)};
  });
  return needs;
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

  say_row("blocks per level", fmt::format("{}", fmt::join(mesh.tree().blocks_per_level(), " / ")));
  say_row("blocks",
          fmt::format("{}, of {} cells", blocks, fmt::join(mesh.geometry().block_size, " x ")));
  say_row("cells", std::to_string(cells));
  say_row(
      "blocks per rank",
      fmt::format("{} to {} on {} rank{}, {:.1f}% balanced", blocks / ranks, most_blocks, ranks,
                  ranks > 1 ? "s" : "", 100.0 * blocks / ranks / static_cast<double>(most_blocks)));
  say_row("messages per stage", fmt::format("up to {} from a rank, {} in all", needs.messages,
                                            format_bytes(needs.message_bytes)));
  for (const auto& [name, size] : output_sizes(settings, mesh)) say_row(name, size);
  const auto bytes_on = [&](int count) {
    return count == ranks ? needs.device_bytes : needs_on(settings, mesh, count).device_bytes;
  };
  std::optional<Error> refusal = judge_fit(
      bytes_on, ranks, {blocks, Stepper::bytes_per_block(settings)}, bytes_per_rank, summary);
  if (settings.mesh.is_adaptive) {
    const double growth = std::pow(mesh.geometry().children(), settings.mesh.finest_level) *
                          static_cast<double>(mesh::volume_of(mesh.geometry().root_blocks)) /
                          blocks;
    say(
        fmt::format("These figures are for the mesh before it adapts, which it does from the "
                    "start. Refined everywhere, it would be {:.3g} times as large.",
                    growth));
  }

  summary.set("cells", cells);
  summary.set("blocks_per_level", mesh.tree().blocks_per_level());
  return refusal;
}

}  // namespace keel::amr
