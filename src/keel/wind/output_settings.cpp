// What a run writes: results, restarts, norms, forces, probes and averages.
#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "keel/wind/deck_node.hpp"

namespace keel::wind {
namespace {

constexpr Index most_probes = 10'000'000;
constexpr Range step_counts{.least = 1};

void read_norms(DeckNode node, NormSettings& norms) {
  if (!node.is_wanted()) return;
  norms.file = {node.text("file_name", "norms.dat", "A text file of the errors."),
                node.integer("output_frequency", 1, "Steps between its lines.", step_counts)};
  norms.width = static_cast<int>(node.integer("spacing", 12, "The width of a column.", {1, 100}));
  norms.digits =
      static_cast<int>(node.integer("percision", 6, "Digits, as Nalu-Wind spells it.", {1, 20}));
  node.ignore({"target_name"});
  const char* const key = "dof_user_function_pair";
  for (const std::string& row : node.list(key, "Pairs of a field and its exact solution.")) {
    std::string field;
    std::string name;
    std::istringstream(row) >> field >> name;
    if (const auto kind = function_named(name, field); kind && name.starts_with("convecting")) {
      norms.exact.emplace_back(field, UserFunction{*kind});
    } else {
      node.complain(key, fmt::format("keel does not have the exact solution [{}, {}]", field, name),
                    "It has convecting_taylor_vortex for velocity and pressure, and "
                    "convecting_taylor_vortex_dpdx for dpdx.");
    }
  }
}

void read_forces(const DeckNode& realm, std::vector<ForceSettings>& forces) {
  for (DeckNode item : realm.items("post_processing")) {
    item.choice<int>("type", "surface", "The only kind.", {{"surface"}});
    item.choice<int>("physics", "surface_force_and_moment", "The only kind.",
                     {{"surface_force_and_moment"}, {"surface_force_and_moment_wall_function"}});
    forces.push_back(
        {{item.text("output_file_name", required, "A text file of forces and moments."),
          item.integer("frequency", 1, "Steps between its lines.", step_counts)},
         item.targets("target_name", "The side sets to sum over."),
         item.vector("parameters", Vec3{}, "The centre for moments.")});
  }
}

class ProbeReader {
 public:
  explicit ProbeReader(ProbeSettings& probes) : probes_(probes) {}

  void read(DeckNode specification) {
    specification.ignore({"name", "from_target_part"});
    fields_.clear();
    for (DeckNode variable : specification.items("output_variables")) {
      fields_.push_back(variable.text("field_name", required, "As in output_variables."));
      variable.ignore({"field_size"});
    }
    for (const DeckNode& line : specification.items("line_of_site_specifications")) read_line(line);
    for (const DeckNode& plane : specification.items("plane_specifications")) read_plane(plane);
  }

 private:
  static int count(DeckNode& node, const char* key) {
    return static_cast<int>(node.integer(key, required, "Ends included.", {1, most_probes}));
  }

  static double share(int i, int count) {
    return count > 1 ? static_cast<double>(i) / (count - 1) : 0;
  }

  /// Null if there would be too many positions.
  ProbeSettings::Set* add_set(DeckNode& node, double positions) {
    const std::string name = node.text("name", required, "Its files start with this.");
    total_ += positions;
    if (total_ <= most_probes) {
      return &probes_.sets.emplace_back(
          ProbeSettings::Set{name, node.place_of("name"), {}, fields_});
    }
    node.complain("name", "there are too many probes",
                  fmt::format("The limit is {} in all.", most_probes));
    return nullptr;
  }

  void read_line(DeckNode line) {
    const int points = count(line, "number_of_points");
    const Vec3 tail = line.vector("tail_coordinates", required, "Where it starts.");
    const Vec3 tip = line.vector("tip_coordinates", required, "Where it ends.");
    ProbeSettings::Set* const set = add_set(line, points);
    for (int i = 0; set != nullptr && i < points; ++i)
      set->positions.push_back(tail + share(i, points) * (tip - tail));
  }

  void read_plane(DeckNode plane) {
    const int columns = count(plane, "edge1_numPoints");
    const int rows = count(plane, "edge2_numPoints");
    const Vec3 corner = plane.vector("corner_coordinates", required, "Where the edges start.");
    const Vec3 first = plane.vector("edge1_vector", required, "One edge.");
    const Vec3 second = plane.vector("edge2_vector", required, "The other.");
    const Vec3 offset = plane.vector("offset_vector", Vec3{}, "The way to copies of the plane.");
    const std::vector<double> spacings =
        plane.reals("offset_spacings", std::vector{0.0}, "How far each is along it.");
    const std::string only = plane.text("only_output_field", "", "A field, as NAME_probe.");
    ProbeSettings::Set* const set =
        add_set(plane, 1.0 * columns * rows * static_cast<double>(spacings.size()));
    if (set == nullptr) return;
    set->columns = columns;
    set->rows = rows;
    if (!only.empty()) set->fields = {only.substr(0, only.rfind("_probe"))};
    for (const double spacing : spacings) {
      for (int k = 0; k < rows * columns; ++k) {
        set->positions.push_back(corner + share(k % columns, columns) * first +
                                 share(k / columns, rows) * second + spacing * offset);
      }
    }
  }

  ProbeSettings& probes_;
  std::vector<std::string> fields_;
  double total_ = 0;
};

void read_probes(DeckNode node, ProbeSettings& probes) {
  probes.counts_time =
      node.flag("sample_based_on_time", false, "Whether the next two are times, not steps.");
  probes.interval = node.real("output_frequency", 10, "Between samples.", Range::above(0));
  probes.start = node.real("begin_sampling_after", 0, "No sample is taken before this.");
  node.choice<int>("output_format", "text", "The kind of file.", {{"text"}, {"exodus"}});
  node.ignore({"search_method", "search_tolerance", "search_expansion_factor", "time_performance",
               "write_coords", "gzip_level"});
  node.lacks("lidar_specifications", "lidar probes");
  ProbeReader reader(probes);
  for (const DeckNode& specification : node.items("specifications")) reader.read(specification);
}

void read_averages(DeckNode node, AverageSettings& averages) {
  averages.filter_time =
      node.real("time_filter_interval", 1e8, "The span of the means.", Range::above(0));
  averages.is_exponential =
      node.choice<int>("averaging_type", "nalu_classic",
                       "After that span, means start afresh or turn exponential.",
                       {{"nalu_classic", "moving_exponential"}}) == 1;
  averages.resets_at_start =
      node.flag("forced_reset", false, "Whether they start afresh on a restart.");
  for (DeckNode item : node.items("specifications")) {
    const std::string name = item.text("name", required, "The end of the means' names.");
    item.ignore({"target_name"});
    for (const auto& [key, infix] :
         {std::pair{"reynolds_averaged_variables", "_ra_"}, {"favre_averaged_variables", "_fa_"}}) {
      for (const std::string& field :
           item.list(key, fmt::format("Each gives FIELD{}NAME.", infix))) {
        averages.fields[fmt::format("{}{}{}", field, infix, name)] = field;
      }
    }
    for (const char* key : {"compute_vorticity", "compute_q_criterion", "compute_lambda_ci"}) {
      item.flag(key, false, "The field can be written in any case.");
    }
    bool needs_mean_velocity = false;
    for (const char* key : {"compute_tke", "compute_favre_tke"}) {
      needs_mean_velocity |= item.flag(key, false, "Gives resolved_turbulent_ke.");
    }
    for (const char* key :
         {"compute_reynolds_stress", "compute_favre_stress", "compute_resolved_stress"}) {
      if (!item.flag(
              key, false,
              "Gives reynolds_stress, favre_stress, and resolved_stress, the mean of rho u u."))
        continue;
      averages.fields["mean_velocity_product"] = "velocity_product";
      needs_mean_velocity = true;
    }
    if (needs_mean_velocity)
      averages.fields[averages.mean_velocity = "velocity_ra_" + name] = "velocity";
    if (item.flag("compute_sfs_stress", false, "Gives sfs_stress."))
      averages.fields["sfs_stress"] = "sfs_stress_inst";
    item.insist("compute_temperature_resolved_flux", false, "nodal means of heat fluxes");
    item.insist("compute_temperature_sfs_flux", false, "nodal means of heat fluxes");
    item.insist("compute_mean_resolved_ke", false, "the mean resolved kinetic energy");
    item.lacks("moving_averaged_variables", "moving averages");
  }
  averages.place = node.place_of("");
}

}  // namespace

void read_outputs(const DeckNode& realm, Settings& settings) {
  OutputSettings& output = settings.output;
  if (DeckNode node = realm.optional("output"); node.is_wanted()) {
    output.results = {
        node.text("output_data_base_name", "output.e", "The Exodus II file of results."),
        node.integer("output_frequency", 1, "Steps between its records; 0 for none.", {0}),
        node.integer("output_start", 0, "The step that they count from.", {0})};
    output.variables = node.list("output_variables", "The fields to write.");
    node.ignore({"output_node_set", "output_nodse_set", "compression_level", "compression_shuffle",
                 "serialized_io_group_size", "output_forced_wall_time"});
  }
  DeckNode restart = realm.optional("restart");
  output.restart = {restart.text("restart_data_base_name", "restart.rst", "The restart file."),
                    restart.integer("restart_frequency", 500, "Steps between its records.", {0}),
                    restart.integer("restart_start", 0, "The step that they count from.", {0})};
  if (!restart.exists()) output.restart.interval = 0;
  const double time =
      restart.real("restart_time", infinity,
                   "Resumes from the record nearest this time, of the file given as the mesh.");
  if (std::isfinite(time)) output.restart_time = time;
  restart.ignore({"restart_node_set", "compression_level", "compression_shuffle",
                  "restart_forced_wall_time", "max_data_base_step_size"});
  read_norms(realm.optional("solution_norm"), output.norms);
  read_forces(realm, output.forces);
  read_probes(realm.optional("data_probes"), output.probes);
  read_averages(realm.optional("turbulence_averaging"), output.averages);
}

}  // namespace keel::wind
