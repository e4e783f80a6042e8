#include "keel/wind/mesh_variables.hpp"

#include <fmt/core.h>

#include "keel/output/console.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/lineage.hpp"

namespace keel::wind {
namespace {

struct Values {
  std::vector<double> at_nodes;
  double time = -HUGE_VAL;
};

/// The values at the nodes of this rank's slab, under the first of the names that a file has.
std::optional<Values> read_variable(const MeshSlab& slab, const std::vector<std::string>& names,
                                    std::optional<double> time) {
  Values values;
  bool is_missing = slab.files.empty();
  const auto append = [&](const std::filesystem::path& path, Index first, Index count) {
    const ExodusReader reader(path);
    const std::vector<double> times = reader.times();
    const auto name =
        std::find_if(names.begin(), names.end(), [&](auto& n) { return reader.find_nodal(n); });
    is_missing = is_missing || name == names.end() || times.empty();
    if (is_missing) return;
    const Index record = nearest_record(times, time);
    values.time = times[record];
    values.at_nodes.resize(values.at_nodes.size() + count);
    const std::span<double> added = std::span(values.at_nodes).last(count);
    reader.read_nodal(*reader.find_nodal(*name), record, first, added);
    for (const double value : added) {
      if (!(std::abs(value) < 1e30))
        reader.refuse(fmt::format("{} has the value {}", *name, value));
    }
  };
  const bool is_split = ranks::max(std::ssize(slab.pieces)) > 0;
  std::vector<int> nodes;
  ranks::together([&] {
    if (!is_split && !is_missing) append(slab.files[0], slab.node_slabs.first(), slab.nodes());
    for (const Mesh::Piece& piece : slab.pieces) {
      append(piece.path, 0, std::ssize(piece.nodes));
      nodes.insert(nodes.end(), piece.nodes.begin(), piece.nodes.end());
    }
  });
  if (ranks::max(Index{is_missing}) != 0) return std::nullopt;
  values.time = ranks::max(values.time);
  if (is_split) {
    Lookup(slab.node_slabs, nodes)
        .push(std::exchange(values.at_nodes, std::vector<double>(slab.nodes())),
              [&](int node, double value) { values.at_nodes[node] = value; });
  }
  return values;
}

/// False if the mesh lacks it.
bool read_unknown(const OutputContext& context, Unknown unknown, const std::string& given) {
  const Settings& settings = context.job.settings;
  const MeshSlab& slab = context.domain.slab;
  State& state = context.solver.state();
  Columns& field = unknown == velocity   ? static_cast<Columns&>(state.velocity.now)
                   : unknown == pressure ? state.pressure
                                         : state.scalars[unknown].now;
  std::vector<Values> columns;
  for (const auto& [name, column] : component_names(given, field.width(), slab.dimensions)) {
    std::vector names{name};
    if (field.width() == 3) names.push_back(given + name.back());
    std::optional<Values> values = read_variable(slab, names, settings.time_in_mesh);
    if (!values) return false;
    columns.push_back(std::move(*values));
  }
  for (int column = 0; column < std::ssize(columns); ++column) {
    std::vector<double>& values = columns[column].at_nodes;
    if (unknown == enthalpy)
      values = mapped(values, [&](double t) { return settings.fluid.enthalpy_at(t); });
    context.transfer.scatter(values, field, column);
    state.time = columns[column].time;
  }
  return true;
}

}  // namespace

bool has_scalar(const MeshSlab& slab, const std::string& name, std::optional<double> time) {
  return read_variable(slab, {name}, time).has_value();
}

void read_variables_from_mesh(const OutputContext& context) {
  for (const auto& [unknown, name] : context.job.settings.variables_from_mesh) {
    if (read_unknown(context, unknown, name)) continue;
    say(fmt::format("keel: warning: {} has no variable {}, so the initial condition stands.",
                    context.domain.slab.name, name));
  }
  if (const double time = context.solver.state().time; time != context.job.settings.time.start)
    say(fmt::format("The run starts at time {}, that of the fields in {}.", time,
                    context.domain.slab.name));
}

}  // namespace keel::wind
