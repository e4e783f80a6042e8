#include "keel/cli/lattice_options.hpp"

#include <fmt/core.h>

#include "keel/driver/stop_request.hpp"
#include "keel/output/console.hpp"

namespace keel::cli {
namespace {

using namespace lattice;

/// Reads four phases, such as 1,1,1,-1 or 1,1,0.6+0.8i,-1.
Phases parse_phases(const std::string& text) {
  Phases phases{};
  const char* at = text.c_str();
  for (int mu = 0; mu < 4; ++mu) {
    const char* const start = at;
    const auto number = [&] { return std::strtod(at, const_cast<char**>(&at)); };
    Complex<double>& phase = phases[mu];
    phase.re = number();
    bool is_whole = at != start;
    if (*at == 'i') {
      std::swap(phase.re, phase.im);
      ++at;
    } else if (*at == '+' || *at == '-') {
      phase.im = number();
      is_whole &= *at == 'i';
      at += is_whole ? 1 : 0;
    }
    if (is_whole && norm2(phase) <= 1e6 && *at++ == (mu < 3 ? ',' : '\0')) continue;
    throw Error(Status::bad_input, fmt::format("--boundary is \"{}\"", text),
                "Give four phases for x, y, z and t, as in 1,1,1,-1 or 1,1,0.6+0.8i,-1.");
  }
  const auto is_usual = [](const Complex<double>& z) {
    return norm2(z) == 0 || std::abs(norm2(z) - 1) < 1e-3;
  };
  if (!std::ranges::all_of(phases, is_usual))
    say("warning: --boundary takes factors, not angles, and one of these has a modulus other than "
        "1.");
  return phases;
}

void add_boundary_option(CLI::App& command, Phases& phases) {
  command.add_option_function<std::string>(
      "--boundary", [&phases](const std::string& text) { phases = parse_phases(text); },
      "The fermions' phases along x, y, z and t; 1,1,1,-1 by default");
}

/// An option that would silently do nothing is a mistake.
void refuse_unless(bool applies, const CLI::App& command, const std::vector<const char*>& names,
                   const char* needs) {
  for (const char* const name : names) {
    if (applies || command.count(name) == 0) continue;
    throw Error(Status::bad_input, fmt::format("{} has no effect without {}", name, needs),
                fmt::format("Add {}, or leave it out.", needs));
  }
}

/// Takes the settings of a restart from its checkpoint, and the prefix from its name.
void recall_chain(const CLI::App& command, ChainSettings& settings, ChainRun& run) {
  if (command.count("--restart") == 0) throw CLI::RequiredError("--beta");
  run.start = ChainRun::Start::file;
  run.start_file = command.get_option("--restart")->as<std::string>();
  run.resume = true;
  const std::string recorded = recorded_options(run.start_file);
  if (recorded.find("--beta") == std::string::npos) {
    throw Error(Status::bad_input,
                fmt::format("{} does not record its chain's options", run.start_file.string()),
                "Give --beta and the others.");
  }
  refuse_unless(false, command,
                {"--algorithm", "--seed", "--thermalisations", "--overrelaxations", "--mass",
                 "--boundary", "--length", "--steps", "--gauge-steps", "--tolerance"},
                "--beta");
  refuse_unless(false, command, {"--StartingTrajectory"}, "--StartingType CheckpointStart");
  CLI::App earlier;
  ChainRun unused;
  add_chain_options(earlier, settings, unused);
  earlier.parse(recorded);
  if (command.count("--prefix") == 0)
    run.prefix = std::filesystem::path(run.start_file).replace_extension();
}

}  // namespace

CLI::Validator within(double low, double high) {
  const std::string range = fmt::format("from {} to {}", low, high);
  return {[=](const std::string& text) {
            const double value = std::strtod(text.c_str(), nullptr);
            return value >= low && value <= high ? "" : fmt::format("{} is not {}", text, range);
          },
          range};
}

void add_grid_options(CLI::App& command, std::optional<Int4>& extents, std::optional<Int4>& split) {
  const auto add = [&](const char* name, std::optional<Int4>& target, const char* help) {
    command.add_option_function<std::string>(
        name, [&target, name](const std::string& text) { target = parse_extents(text, name); },
        help);
  };
  add("--grid", extents, "The lattice, as x.y.z.t; by default the file's, or 8.8.8.8");
  add("--mpi", split, "Ranks along x.y.z.t; chosen by default");
  const std::string hidden;
  for (const char* const name :
       {"--accelerator-threads", "--shm", "--shm-mpi", "--device-mem", "--log"}) {
    command.add_option(name)->group(hidden);
  }
  command
      .add_flag(
          "--comms-overlap,--comms-concurrent,--comms-sequential,--dslash-generic,"
          "--dslash-unroll,--dslash-asm,--decomposition,--notimestamp,--shm-hugepages")
      ->group(hidden);
  command.footer(
      "Grid's tuning flags (--shm, --accelerator-threads, --comms-*, --dslash-* and the "
      "like) are accepted and have no effect.");
}

void add_slices_option(CLI::App& command, int& ls) {
  command.add_option("--Ls", ls, "The fifth dimension; also spelt -Ls")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  // CLI11 reads Grid's "-Ls 16" as the option -L with the values "s" and "16".
  const auto read_grids_spelling = [&ls](const std::pair<std::string, int>& values) {
    if (values.first != "s" || values.second < 1 || values.second > 256) {
      throw CLI::ValidationError("-Ls", "give a number from 1 to 256, as in -Ls 16");
    }
    ls = values.second;
  };
  command.add_option_function<std::pair<std::string, int>>("-L", read_grids_spelling)->group("");
}

void add_precision_option(CLI::App& command, Precision& precision, const std::string& help) {
  add_choice(
      command, "--precision", precision,
      {{"half", Precision::half}, {"single", Precision::single}, {"double", Precision::full}},
      help);
}

void add_action_options(CLI::App& command, Action& action) {
  using Kind = Action::Kind;
  add_choice(command, "--action", action.kind,
             {{"wilson", Kind::wilson},
              {"clover", Kind::clover},
              {"shamir", Kind::domain_wall},
              {"mobius", Kind::domain_wall}},
             "The fermion action");
  const CLI::Validator moderate = within(-1000, 1000);
  command.add_option("--mass", action.mass, "The bare mass")->check(moderate);
  add_boundary_option(command, action.boundary);
  command.add_option("--csw", action.csw, "The clover coefficient; 1 by default")->check(moderate);
  command.add_option("--csw-time", action.csw_time, "The same for the planes with t")
      ->check(moderate);
  command.add_option("--M5", action.m5, "The domain wall's height; 1.8 by default")
      ->check(moderate);
  add_slices_option(command, action.ls);
  command.add_option("--b", action.b, "The Moebius b; 1.5 by default")->check(moderate);
  command.add_option("--c", action.c, "The Moebius c; 0.5 by default")->check(moderate);

  command.parse_complete_callback([&command, &action] {
    const CLI::Option& chosen = *command.get_option("--action");
    const bool is_mobius = !chosen.empty() && chosen.as<std::string>() == "mobius";
    refuse_unless(action.kind == Kind::clover, command, {"--csw", "--csw-time"}, "--action clover");
    refuse_unless(action.kind == Kind::domain_wall, command, {"--M5", "--Ls", "-L"},
                  "--action shamir or mobius");
    refuse_unless(is_mobius, command, {"--b", "--c"}, "--action mobius");
    // A domain wall's mass is the quark's own, where a Wilson mass has a large negative offset.
    if (action.kind == Kind::domain_wall && command.count("--mass") == 0) action.mass = 0.1;
    if (command.count("--csw") == 0) action.csw = 1;
    if (is_mobius && command.count("--b") == 0) action.b = 1.5;
    if (is_mobius && command.count("--c") == 0) action.c = 0.5;
  });
}

void add_solver_options(CLI::App& command, SolverOptions& options) {
  command.add_option("--tolerance", options.tolerance, "For |M x - b| / |b|")
      ->check(within(1e-30, 1))
      ->capture_default_str();
  add_choice(command, "--solver", options.method,
             {{"auto", Method::automatic}, {"cg", Method::cg}, {"bicgstab", Method::bicgstab}},
             "The Krylov method");
  add_precision_option(command, options.precision, "The lowest precision to iterate in");
  command.add_option("--max-iterations", options.most_iterations, "Where a solve gives up")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
}

void add_chain_options(CLI::App& command, ChainSettings& settings, ChainRun& run) {
  using Start = ChainRun::Start;
  HmcSettings& hmc = settings.hmc;
  const auto add_count = [&](const char* name, int& target, int least, const char* help) {
    command.add_option(name, target, help)
        ->check(CLI::Range(least, 1 << 29))
        ->capture_default_str();
  };
  command.add_option("--beta", hmc.beta, "Of the Wilson gauge action; a restart may leave it out")
      ->check(within(0, 1e6));
  add_choice(command, "--algorithm", settings.use_hmc, {{"heatbath", false}, {"hmc", true}},
             "heatbath by default, hmc with --mass");
  command.add_option("--seed", settings.seed,
                     "Of the random numbers; by default it follows from the options and the start");
  add_count("--updates,--Trajectories", run.updates, 0, "After the thermalisation");
  add_count("--thermalisations,--thermalizations,--Thermalizations", settings.thermalisations, 0,
            "Updates left out of the means; HMC accepts them all");
  add_count("--overrelaxations", settings.overrelaxations, 0, "After each heat-bath sweep");

  command.add_option("--mass", hmc.mass, "Adds two flavours of Wilson fermions")
      ->check(within(-3, 1000));
  add_boundary_option(command, hmc.boundary);
  command.add_option("--length", hmc.length, "Of a trajectory")
      ->check(within(1e-6, 1000))
      ->capture_default_str();
  add_count("--steps", hmc.steps, 1, "Of a trajectory");
  add_count("--gauge-steps", hmc.gauge_steps, 1, "In each half of a fermion step");
  command.add_option("--tolerance", hmc.tolerance, "Of the solves for the force")
      ->check(within(1e-14, 1e-3))
      ->capture_default_str();

  const auto start_with = [&run](const std::string& word) {
    const std::map<std::string, Start> named{{"hot", Start::hot},     {"hotstart", Start::hot},
                                             {"cold", Start::cold},   {"coldstart", Start::cold},
                                             {"tepid", Start::tepid}, {"tepidstart", Start::tepid}};
    const auto found = named.find(CLI::detail::to_lower(word));
    run.start = found != named.end() ? found->second : Start::file;
    run.start_file = word;
  };
  command.add_option_function<std::string>("--start,--StartingType", start_with,
                                           "hot (the default), cold, tepid or a gauge file");
  command.add_option("--restart", "Go on with the chain that wrote this checkpoint");
  command.add_option("--StartingTrajectory", run.counts_from)
      ->check(CLI::Range(0, 1 << 29))
      ->group("");
  command.add_option("--prefix", run.prefix, "Update n is saved as PREFIX.n")
      ->capture_default_str();
  add_count("--save-every", run.save_every, 0,
            "Updates between checkpoints; 0 keeps only the last");
  command.add_flag("--overwrite", run.overwrite, "Allow replacing checkpoints");
  command.add_option_function<std::string>(
      "-t,--wall-time",
      [&run](const std::string& text) { run.wall_seconds = parse_wall_time(text); },
      "Save and stop after HH:MM:SS");

  command.parse_complete_callback([&command, &settings, &run] {
    if (command.count("--beta") == 0) return recall_chain(command, settings, run);
    if (command.count("--algorithm") == 0) settings.use_hmc = settings.hmc.mass.has_value();
    refuse_unless(settings.use_hmc, command, {"--mass", "--length", "--steps"}, "--algorithm hmc");
    refuse_unless(!settings.use_hmc, command, {"--overrelaxations"}, "--algorithm heatbath");
    refuse_unless(settings.hmc.mass.has_value(), command,
                  {"--boundary", "--gauge-steps", "--tolerance"}, "--mass");
    const bool is_grids_restart = run.start_file == "CheckpointStart";
    refuse_unless(is_grids_restart, command, {"--StartingTrajectory"},
                  "--StartingType CheckpointStart");
    if (is_grids_restart) {
      // Grid counts --Trajectories from the checkpoint.
      run.start_file = fmt::format("{}.{}", run.prefix.string(), run.counts_from);
      run.resume = true;
    }
    if (command.count("--restart") == 0) return;
    run.start = Start::file;
    run.start_file = command.get_option("--restart")->as<std::string>();
    run.resume = true;
  });
}

}  // namespace keel::cli
