#include "wind/runs.hpp"

#include <algorithm>
#include <sstream>

#include "keel/input/keys.hpp"
#include "keel/wind/engine.hpp"
#include "keel/wind/exodus_reader.hpp"

namespace keel::test {

std::string wind_example(const std::string& name) {
  return source_path("examples/wind/" + name + ".yaml");
}
std::string in_realm(const std::string& rest) { return "realms.0." + rest; }
std::string in_options(const std::string& rest) {
  return in_realm("solution_options.options." + rest);
}
std::string in_time(const std::string& rest) {
  return "Time_Integrators.StandardTimeIntegrator." + rest;
}
std::string steps(int count) { return in_time("termination_step_count=" + std::to_string(count)); }

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

nlohmann::json run_wind(const Folder& folder, const std::string& deck, const Words& overrides) {
  struct Quiet {
    Quiet() { ::testing::internal::CaptureStdout(); }
    ~Quiet() { ::testing::internal::GetCapturedStdout(); }
  } const quiet;
  Summary summary;
  wind::run({.deck = deck, .overrides = overrides, .output_folder = folder.path()}, summary);
  summary.write(folder / "summary.json");
  return nlohmann::json::parse(read_file(folder / "summary.json"));
}

std::string failure_of(Status status, const std::string& deck, const Words& overrides) {
  return error_of(status, [&] { run_wind(Folder(), deck, overrides); });
}

Numbers nodal(const std::filesystem::path& path, const std::string& name, int record) {
  const wind::ExodusReader reader(path);
  Numbers values(reader.count("num_nodes"));
  reader.read_nodal(reader.find_nodal(name).value(),
                    record < 0 ? std::ssize(reader.times()) + record : record, 0, values);
  return values;
}

std::vector<wind::Vec3> nodes_in(const std::filesystem::path& path) {
  return wind::ExodusReader(path).mesh().coordinates;
}

std::vector<Numbers> table_in(const std::filesystem::path& path) {
  std::vector<Numbers> rows;
  for (const std::string& line : split_lines(read_file(path))) {
    Numbers row;
    std::istringstream words(line);
    for (std::string word; !line.starts_with('#') && words >> word;) {
      if (const auto value = parse_number(word); value || word == "nan")
        row.push_back(value.value_or(NAN));
    }
    if (!row.empty()) rows.push_back(row);
  }
  return rows;
}

double largest_difference(const Numbers& a, const Numbers& b) {
  double largest = a.size() == b.size() && !a.empty() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    largest = std::max(largest, std::isnan(a[i] - b[i]) ? HUGE_VAL : std::abs(a[i] - b[i]));
  }
  return largest;
}

double largest_difference(const Numbers& a, double b) {
  return largest_difference(a, Numbers(a.size(), b));
}

std::string channel_deck(const Folder& folder) {
  return folder.write("channel.yaml", R"(linear_solvers:
  - {name: all, tolerance: 1e-10}
realms:
  - mesh: generated:24x8|bbox:0,0,3,1|sideset:xXyY|names:left,right,bottom,top
    use_edges: yes
    equation_systems:
      max_iterations: 2
      solver_system_specification: {velocity: all, pressure: all, enthalpy: all}
      systems:
        - LowMachEOM: {convergence_tolerance: 0}
    material_properties:
      target_name: all_blocks
      specifications:
        - {name: density, type: constant, value: 2}
        - {name: viscosity, type: constant, value: 0.5}
        - {name: specific_heat, type: constant, value: 10}
    initial_conditions:
      - {target_name: all_blocks, value: {velocity: [1, 0], temperature: 300}}
    boundary_conditions:
      - inflow_boundary_condition: in
        target_name: left
        inflow_user_data: {velocity: [1, 0], temperature: 300}
      - open_boundary_condition: out
        target_name: right
        open_user_data: {pressure: 0, temperature: 300}
      - wall_boundary_condition: lower
        target_name: bottom
      - wall_boundary_condition: upper
        target_name: top
    output:
      output_data_base_name: channel.e
      output_variables: [velocity, pressure, temperature, tau_wall, vorticity, q_criterion]
Time_Integrators:
  - StandardTimeIntegrator: {time_step: 0.05, termination_step_count: 2}
)");
}

std::filesystem::path unpack_mesh(const Folder& folder, const std::string& name) {
  std::filesystem::create_directories(folder / "mesh");
  std::filesystem::copy_file(reference_path("wind/mesh/" + name + ".xz"),
                             folder / "mesh" / (name + ".xz"));
  const Outcome outcome = Process({"xz", "-d", name + ".xz"}, folder / "mesh").wait();
  if (outcome.status != 0) throw std::runtime_error(outcome.output);
  return folder / "mesh" / name;
}

Words small_cylinder() {
  return {
      in_realm(
          "mesh=generated:12x32|ring:0.5,2|growth:1.1,1|block:ring|sideset:xX|names:cylinder,rim"
          "|and:40x30|bbox:-5,-4.5,7,4.5|block:background|sideset:xXyY|names:inlet,outlet,bottom,"
          "top"),
      in_realm("equation_systems.max_iterations=2"), in_realm("output.output_frequency=1"),
      "linear_solvers.0.tolerance=1e-11"};
}

Words small_boundary_layer() {
  return {in_realm("mesh=generated:10x10x8|bbox:0,0,0,500,500,400|sideset:xXyYzZ|names:west,east,"
                   "south,north,ground,top"),
          in_realm("output.output_frequency=1"),
          in_realm("boundary_layer_statistics.time_hist_output_frequency=1"),
          "linear_solvers.0.tolerance=1e-11"};
}

Words small_plate() {
  return {
      in_realm(
          "mesh=generated:4x20|bbox:-0.3,0,0,1|growth:1,1.5|sideset:xyY|names:inlet,ahead,top_ahead"
          "|joined:20x20|bbox:0,0,2,1|growth:1,1.5|sideset:XyY|names:outlet,plate,top"),
      in_realm("output.output_frequency=1"), "linear_solvers.0.tolerance=1e-11"};
}

}  // namespace keel::test
