// All that an IAMR deck says, read and checked. In 2D, z is one periodic cell from 0 to 1, and the
// z of every point and vector is 0.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "keel/driver/driver.hpp"
#include "keel/flow/quantity.hpp"
#include "keel/input/formula.hpp"
#include "keel/runtime/array.hpp"

namespace keel::flow {

struct Domain {
  int dimensions = 3;
  Int3 cells{1, 1, 1};  ///< Of level 0.
  Real3 lower{0, 0, 0};
  Real3 upper{1, 1, 1};
  Array<bool, 3> is_periodic{true, true, true};

  /// Of level 0.
  double spacing(int axis) const { return (upper[axis] - lower[axis]) / cells[axis]; }
};

/// A number, unless a formula replaces it. With a formula, each thread needs its own copy.
struct Given {
  double constant = 0;
  std::optional<Formula> formula;

  double operator()(const Real3& position, double time) const {
    return formula ? (*formula)(position, time) : constant;
  }
  bool depends_on_time() const { return formula && formula->depends_on_time(); }
};

/// Numbered as in ns.lo_bc.
enum class BoundaryKind { periodic, inflow, outflow, symmetry, slip_wall, no_slip_wall };

struct Boundary {
  BoundaryKind kind = BoundaryKind::periodic;
  std::array<Given, 3> velocity;  ///< 0, except at an inflow and along a no-slip wall.
  Given density{1};
  std::array<Given, 2> tracers;
  Given temperature{1};
};

struct TimeSettings {
  Index max_step = -1;  ///< This and the next three are off if negative, the last two also at 0.
  double stop_time = -1;
  Index num_steps = -1;
  double stop_interval = 0;
  double start_time = 0;
  std::optional<double> steady_tolerance;  ///< Absent unless ns.stop_when_steady is set.

  double cfl = 0.5;
  double init_shrink = 1;
  double change_max = 1.1;
  double fixed_dt = -1;  ///< Off unless above 0, like the next two.
  double init_dt = -1;
  double dt_cutoff = 0;  ///< The run ends once a step is shorter.

  /// The limits of a run or a restart that begins at `start`. One that is off is never reached.
  Moment end_after(const Moment& start) const;
};

struct Tracer {
  double diffusivity = 0;
  bool is_conservative = false;
};

enum class LesModel { none, smagorinsky, sigma };

struct Physics {
  double viscosity = 0;         ///< Dynamic.
  double gravity = 0;           ///< Along the last axis.
  std::vector<Tracer> tracers;  ///< One or two.
  bool has_temperature = false;
  double conductivity = 0;
  LesModel les_model = LesModel::none;
  double les_constant = 0;  ///< Of the chosen model.
};

enum class AdvectionScheme { plm, ppm };
enum class Redistribution { state, flux, none };

struct Method {
  AdvectionScheme advection = AdvectionScheme::plm;
  Redistribution redistribution = Redistribution::state;
  bool advects_momentum = false;
  bool has_forces_in_transverse = false;
  double theta = 0.5;  ///< The implicit share of diffusion.
  bool clips_density = false;
  bool clips_scalars = false;
  int initial_projections = 1;       ///< 0 if ns.do_init_proj is off.
  bool has_initial_pressure = true;  ///< ns.do_init_proj, which also gates the hydrostatic solve.
  int initial_iterations = 2;
};

struct Tolerance {
  double relative;
  double absolute;
};

struct Tolerances {
  Tolerance nodal{1e-12, 0};
  Tolerance mac{1e-12, 0};
  Tolerance viscous{1e-10, 0};
};

struct Region {
  Real3 lower;
  Real3 upper;
};

struct Indicator {
  enum class Test { greater, less, vorticity, difference, box };

  std::string name;
  Test test = Test::box;
  Quantity quantity = Quantity::mag_vort;
  std::vector<double> thresholds;  ///< For each level below the finest; vorticity's times 2^level.
  std::optional<Region> region;    ///< Only cells whose centres lie inside are tagged.
  int max_level = 0;               ///< Only levels below it are tagged.
  double start_time = -infinity;
  double end_time = infinity;
};

/// Cells of one level, with both corners included.
struct CellRange {
  Int3 first;
  Int3 last;
};

/// Each list has an entry for every level below the finest, and levels are IAMR's.
struct Refinement {
  int max_level = 0;
  std::vector<int> ratios;            ///< 2 or 4, to the next level.
  std::vector<int> regrid_intervals;  ///< In the level's own steps; never if 0 or less.
  std::vector<int> buffer_cells;      ///< Added around tags.
  std::vector<Indicator> indicators;

  bool subcycles = true;  ///< Whether a level-0 step is as long as IAMR's with subcycling.

  /// From amr.regrid_file, in place of any tags: the cells of each level that the next one covers.
  std::optional<std::vector<std::vector<CellRange>>> fixed_grids;
  std::filesystem::path grid_file;

  int block_size = 0;  ///< 0 leaves it to keel.
};

struct BodySettings {
  enum class Shape { none, sphere, box, cylinder, plane, torus, formula, stl };

  Shape shape = Shape::none;
  bool has_fluid_inside = false;  ///< For an STL file, whether its normals are reversed.
  Real3 centre{};                 ///< Also a point of a plane, and the shift of an STL file.
  double radius = 0;              ///< A torus's small one.
  double large_radius = 0;
  double height = -1;  ///< Of a cylinder; endless if negative.
  int axis = 0;
  Region box{};
  Real3 normal{};  ///< Of a plane, into the solid.
  std::optional<Formula> formula;
  std::filesystem::path stl_file;
  double stl_scale = 1;
  double small_volume_fraction = 1e-14;

  bool exists() const { return shape != Shape::none; }
};

/// Numbered as prob.probtype.
enum class Problem {
  rest = 1,
  heavy_drop,
  density_jump,
  uniform_stream,
  double_shear_layer,
  hot_spot,
  vortex_tube,
  convected_vortex,
  rayleigh_taylor = 10,
  taylor_green
};

struct InitialSettings {
  Problem problem = Problem::rest;
  double density = 1;
  Real3 velocity{};
  double interface_width = 1;
  Real3 blob_centre{};
  double blob_radius = 0.1;
  int direction = 0;
  Array<double, 2> densities{1, 2};  ///< On either side of an interface.
  Array<double, 2> tracers{0, 1};
  double perturbation = 1;
  Real3 wave_numbers{1, 1, 1};
  Real3 vortex_centre{0.5, 0.5, 0};
  double vortex_radius = 0.07;
  double vortex_strength = 6;
  int mean_flow_direction = 0;
  double mean_flow_speed = 0;

  /// Each replaces one field of the problem, by the Quantity from x_velocity to temp.
  std::array<std::optional<Formula>, 7> formulas;
};

/// The arguments of Schedule::by_step, and the start of the files' names.
struct FileSeries {
  bool is_on = true;
  std::string stem;
  Index step_interval = -1;
  double time_interval = -1;
};

/// A table with a row every `step_interval` steps. Off at 0.
struct TimeSeries {
  std::string file;
  Index step_interval = 0;
};

struct OutputSettings {
  FileSeries plots;
  FileSeries checkpoints;
  int digits = 5;
  std::vector<Quantity> plotted;
  Index sum_interval = -1;
  Index average_interval = 0;

  TimeSeries forces;
  Real3 torque_centre{};
  TimeSeries probes;
  std::vector<Real3> probe_positions;
};

struct Settings {
  Domain domain;
  std::array<std::array<Boundary, 2>, 3> boundaries;  ///< By axis, then lower and upper.
  TimeSettings time;
  Physics physics;
  Method method;
  Tolerances tolerances;
  Refinement refinement;
  BodySettings body;
  InitialSettings initial;
  OutputSettings output;
  std::filesystem::path restart;   ///< Empty for a fresh run.
  std::vector<std::string> notes;  ///< What the user should know of how the deck was taken.

  /// Whether a run with these settings has the quantity.
  bool has(Quantity quantity) const;
};

/// Reads every key. The result is sound only if Keys::finish() then finds no fault.
Settings read_settings(Keys& keys, int dimensions);

}  // namespace keel::flow
