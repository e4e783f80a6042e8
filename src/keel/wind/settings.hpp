// All that a deck says.
#pragma once

#include <map>
#include <optional>

#include "keel/input/keys.hpp"
#include "keel/wind/motion.hpp"
#include "keel/wind/physics.hpp"

namespace keel::wind {

/// As decks name them.
inline constexpr Array<const char*, unknown_count> unknown_names{
    "enthalpy", "turbulent_ke", "specific_dissipation_rate", "velocity", "pressure", "ndtw"};

/// Decks give the temperature in place of the enthalpy.
inline const char* given_name(Unknown unknown) {
  return unknown == enthalpy ? "temperature" : unknown_names[unknown];
}

/// Rows of numbers, each after its time. Linear between the rows, and constant beyond them.
struct Table {
  std::vector<std::vector<double>> rows;

  std::vector<double> at(double time) const;
};

struct System {
  enum class Kind { flow, enthalpy, turbulent_ke, sst, wall_distance };

  Kind kind;
  int iterations = 1;
  double tolerance = 1;
  int correctors = 1;  ///< Solves, each with an overset exchange.
  int pressure_correctors = 1;
};

/// The equations of a system that are solved in every step.
std::vector<Unknown> unknowns_of(System::Kind kind);

struct InitialCondition {
  Targets blocks;
  std::map<Unknown, UserFunction> values;  ///< For enthalpy, the temperature.
};

struct Boundary {
  Targets side_sets;
  Condition condition;
};

struct PeriodicPair {
  Targets side_sets;
  double tolerance;
};

struct OversetSettings {
  struct Grid {
    std::string name;
    Targets blocks;
    Targets walls;
    Targets outer_sides;
  };

  std::vector<Grid> grids;
  int fringe_layers = 1;
  int excluded_layers = 3;
};

struct PressurePin {
  Targets blocks;
  Vec3 position;
  double value;
};

struct Forcing {
  bool is_computed = true;  ///< Or else the tables are the source itself.
  double relaxation = 1;
  std::vector<double> heights;
  std::vector<Table> tables;  ///< One for each component.
};

struct BoundaryLayerSettings {
  std::optional<WallModel> wall_model;
  Table surface_heating;
  std::optional<Forcing> momentum_forcing;
  std::optional<Forcing> temperature_forcing;
  std::string source_file_pattern;
  Index source_interval = 1;
  bool has_statistics = false;
  bool has_temperature_statistics = true;
  std::string statistics_file;
  Index text_interval = 10;
  Index history_interval = 10;
  double filter_time = 3600;
};

struct TimeSettings {
  double start = 0;
  Index first_step = 0;
  double dt = 1;
  Index last_step = 0;
  double end = 0;
  bool is_adaptive = false;
  bool is_second_order = false;
  double courant = 1;
  double change_factor = 1.25;
};

struct FileSeries {
  std::string name;  ///< Empty if the deck asks for none.
  Index interval = 1;
  Index first_step = 0;
};

struct NormSettings {
  FileSeries file;
  std::vector<std::pair<std::string, UserFunction>> exact;  ///< By the name of the field.
  int digits = 6;
  int width = 12;
};

struct ForceSettings {
  FileSeries file;
  Targets side_sets;
  Vec3 centre;
};

struct ProbeSettings {
  /// A line, or a stack of planes.
  struct Set {
    std::string name;
    Place place;
    std::vector<Vec3> positions;
    std::vector<std::string> fields;
    int columns = 0;  ///< 0 for a line.
    int rows = 0;
  };

  std::vector<Set> sets;
  double interval = 10;
  bool counts_time = false;  ///< Or else steps.
  double start = 0;
};

struct AverageSettings {
  std::map<std::string, std::string> fields;  ///< What each average is of.
  std::string mean_velocity;  ///< The average that fluctuations are measured from, if any.
  Place place;
  double filter_time = 1e8;
  bool is_exponential = false;
  bool resets_at_start = false;
};

struct OutputSettings {
  FileSeries results;
  std::vector<std::string> variables;
  FileSeries restart;
  std::optional<double> restart_time;
  NormSettings norms;
  std::vector<ForceSettings> forces;
  ProbeSettings probes;
  AverageSettings averages;
};

struct Settings {
  std::string mesh;
  Place mesh_place;
  Targets fluid_blocks;
  std::vector<Body> transformations;
  std::vector<Body> bodies;

  std::vector<System> systems;  ///< In the order of solving.
  int outer_iterations = 1;
  Array<Scheme, unknown_count> schemes{};
  Array<double, unknown_count> tolerances{};
  bool names_pressure_gradient = false;  ///< Or else the mesh decides it.
  bool is_segregated = false;
  bool scales_projection_by_diagonal = false;
  double symmetry_penalty = 0;
  std::optional<PressurePin> pin;

  Fluid fluid;
  Turbulence turbulence;
  Forces forces;
  std::vector<InitialCondition> initial_conditions;
  std::map<Unknown, std::string> variables_from_mesh;
  std::optional<double> time_in_mesh;

  std::vector<Boundary> boundaries;
  Place boundaries_place;
  std::vector<PeriodicPair> periodic;
  OversetSettings overset;
  BoundaryLayerSettings boundary_layer;
  TimeSettings time;
  OutputSettings output;

  bool has(System::Kind kind) const;
  bool solves(Unknown unknown) const;
};

/// Reads every key, and leaves what is wrong with `keys`.
Settings read_settings(Keys& keys);

Deck parse_deck(std::string_view text, const std::string& file,
                const std::vector<std::string>& overrides = {});

}  // namespace keel::wind
