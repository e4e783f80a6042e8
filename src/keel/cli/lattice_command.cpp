#include <fmt/core.h>

#include "keel/cli/commands.hpp"
#include "keel/cli/lattice_options.hpp"
#include "keel/lattice/bench.hpp"
#include "keel/lattice/chain.hpp"
#include "keel/lattice/flow.hpp"
#include "keel/lattice/gauge_file.hpp"
#include "keel/lattice/propagator.hpp"
#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::cli {
namespace {

using namespace lattice;

/// The subcommands of `keel lattice`. Only one runs, so they share their arguments.
class LatticeCommands : public std::enable_shared_from_this<LatticeCommands> {
 public:
  explicit LatticeCommands(CommandLine& commands) : commands_(commands) {}

  void add_all() {
    CLI::App& parent = *commands_.root().add_subcommand("lattice", "Lattice QCD");
    parent.require_subcommand(1);
    add_reader(parent, "info", "Verify a gauge file and describe it", &LatticeCommands::info);
    add_convert(parent);
    add_pion(parent);
    add_flow(parent);
    add_generate(parent);
    add_benchmarks(parent);
  }

 private:
  using Work = std::function<void(LatticeCommands&, Summary&)>;

  CLI::App& add(CLI::App& parent, const char* name, const char* description, const Work& work) {
    CLI::App& command = commands_.add(parent, name, description, CommandLine::Needs::device,
                                      [self = shared_from_this(), work](Summary& summary) {
                                        summary.set("engine", std::string("lattice"));
                                        work(*self, summary);
                                      });
    add_grid_options(command, extents_, split_);
    return command;
  }

  CLI::App& add_reader(CLI::App& parent, const char* name, const char* description,
                       const Work& work) {
    CLI::App& command = add(parent, name, description, work);
    command.add_option("FILE", input_, "A NERSC or ILDG gauge file")->required();
    return command;
  }

  CLI::Option& add_output(CLI::App& command, const char* name, const char* help) {
    command.add_flag("--overwrite", overwrite_, "Allow replacing a gauge file");
    return *command.add_option(name, output_, help);
  }

  void check_own_output() const {
    check_output(output_, {input_});
    if (overwrite_ || !is_gauge_file(output_)) return;
    throw Error(Status::bad_input,
                fmt::format("the output would replace the gauge file {}", output_),
                "Give it another name, or pass --overwrite.");
  }

  GaugeFile read(Summary& summary) const {
    if (!output_.empty()) ranks::on_root([&] { check_own_output(); });
    GaugeFile file = read_gauge_file(input_, split_, extents_);
    const Int4& extents = file.u.lattice()->extents();
    const Encoding& encoding = file.encoding;
    say(fmt::format("{}: {}, {} rows of {}-bit {}-endian numbers, lattice {}", input_,
                    encoding.format == FileFormat::nersc ? "NERSC" : "ILDG", encoding.rows,
                    encoding.bits, encoding.big_endian ? "big" : "little",
                    format_extents(extents)));
    say(fmt::format("checksum {} ({}), plaquette {:.15f}, link trace {:.15f}", file.checksum,
                    file.has_checksum ? "verified" : "the file states none to compare",
                    file.plaquette, file.link_trace));
    summary.set("grid", std::vector<Index>(extents.begin(), extents.end()));
    summary.set("plaquette", file.plaquette);
    summary.set("link_trace", file.link_trace);
    summary.set("checksum", file.checksum);
    summary.end_setup();
    return file;
  }

  void info(Summary& summary) const {
    const GaugeFile file = read(summary);
    const Complex<double> loop = polyakov_loop(file.u);
    say(fmt::format("Polyakov loop {:.12f} {:+.12f}i; links are within {:.1e} of SU(3)", loop.re,
                    loop.im, distance_from_su3(file.u)));
    summary.set("polyakov_loop", std::vector{loop.re, loop.im});
  }

  void add_convert(CLI::App& parent) {
    CLI::App& command = add_reader(parent, "convert", "Write a gauge file in another format",
                                   &LatticeCommands::convert);
    add_output(command, "OUT", "The file to write").required();
    add_choice(command, "--format", format_,
               {{"nersc", FileFormat::nersc}, {"ildg", FileFormat::ildg}},
               "By default ildg if OUT ends in .ildg or .lime, or else nersc");
    add_choice(command, "--precision", encoding_.bits, {{"single", 32}, {"double", 64}},
               "Of the stored numbers; double by default");
    command.add_option("--rows", encoding_.rows, "Rows stored of each link, for NERSC")
        ->check(CLI::Range(2, 3));
    command.add_flag("--little-endian{false}", encoding_.big_endian, "For NERSC");
  }

  void convert(Summary& summary) {
    const GaugeFile file = read(summary);
    const bool named_ildg = output_.ends_with(".ildg") || output_.ends_with(".lime");
    encoding_.format = format_.value_or(named_ildg ? FileFormat::ildg : FileFormat::nersc);
    write_gauge_file(output_, file.u, encoding_, file.metadata);
    say("Wrote " + output_);
  }

  void add_pion(CLI::App& parent) {
    CLI::App& command = add_reader(parent, "pion", "The pion correlator from a point source",
                                   &LatticeCommands::pion);
    add_action_options(command, action_);
    command.get_option("--action")->required();
    command.get_option("--mass")->required();
    add_solver_options(command, solver_);
    add_output(command, "--save-propagator", "Write the propagator to this HDF5 file");
  }

  void pion(Summary& summary) const {
    const GaugeFile file = read(summary);
    const Pion result = measure_pion(file.u, action_, solver_, output_);
    const std::vector<double> masses = effective_masses(result.correlator);
    say(fmt::format("{}: {} iterations, worst |M x - b| / |b| {:.2e}", result.path,
                    result.iterations, result.worst_residual));
    say("    t                   C(t)   effective mass");
    std::vector<Index> unresolved;
    for (std::size_t t = 0; t < masses.size(); ++t) {
      if (!result.is_resolved(t)) unresolved.push_back(static_cast<Index>(t));
      say(fmt::format("{:5} {:22.14e} {:>16.8f}{}", t, result.correlator[t], masses[t],
                      result.is_resolved(t) ? "" : "  ?"));
    }
    if (!unresolved.empty()) {
      say("warning: the times marked ? are so small that the solves' error may show in them. "
          "Lower --tolerance, as far as 1e-15, and keep the digits that do not change.");
    }
    summary.set("unresolved_times", unresolved);
    summary.set("pion", result.correlator);
    summary.set("effective_mass", masses);
    summary.set("worst_residual", result.worst_residual);
    summary.set("iterations", Index{result.iterations});
  }

  void add_flow(CLI::App& parent) {
    CLI::App& command = add_reader(parent, "flow", "The Wilson flow, with energy and charge",
                                   &LatticeCommands::flow);
    command.add_option("--time", flow_.time, "Where the flow ends")
        ->required()
        ->check(within(0, 1e4));
    // The scheme is stable for steps up to 2.5 / 16, the largest eigenvalue of the free field.
    command.add_option("--step", flow_.largest_step, "The largest step")->check(within(1e-5, 0.15));
    command.add_option("--measure-every", flow_.measure_every, "Steps between measurements")
        ->check(CLI::PositiveNumber);
    add_output(command, "--save", "Write the flowed field to this NERSC file");
  }

  void flow(Summary& summary) const {
    GaugeFile file = read(summary);
    measure_flow(file.u, flow_, summary);
    if (!output_.empty()) write_gauge_file(output_, file.u);
  }

  void add_generate(CLI::App& parent) {
    add_chain_options(add(parent, "generate", "Gauge fields by heat bath or HMC",
                          [](LatticeCommands& self, Summary& summary) {
                            self.run_.extents = self.extents_;
                            self.run_.split = self.split_;
                            run_chain(self.chain_, self.run_, summary);
                          }),
                      chain_, run_);
  }

  void add_benchmarks(CLI::App& lattice_command) {
    CLI::App& parent = *lattice_command.add_subcommand("bench", "Grid's benchmarks, and a solve");
    parent.require_subcommand(1);
    using Bench = std::function<void(const BenchOptions&, Summary&)>;
    const auto add_bench = [&](const char* name, const char* what,
                               const Bench& bench) -> CLI::App& {
      return add(parent, name, what, [bench](LatticeCommands& self, Summary& summary) {
        self.bench_.extents = self.extents_.value_or(self.bench_.extents);
        self.bench_.split = self.split_;
        bench(self.bench_, summary);
      });
    };
    for (CLI::App* table :
         {&add_bench("bandwidth", "axpy and norm2 against size", bench_bandwidth),
          &add_bench("su3", "Products of 3 x 3 matrices against size", bench_su3)}) {
      table->add_option("--largest", bench_.largest, "The last L")->check(CLI::Range(8, 128));
      table->add_option("--precision", "These tables are in double, as Grid's are")
          ->check(CLI::IsMember({"double"}, CLI::ignore_case));
    }
    CLI::App& wilson = add_bench("wilson", "The hopping term", [](auto& options, auto& summary) {
      bench_hop(options, options.sources, summary);
    });
    CLI::App& dwf =
        add_bench("dwf", "The hopping term on Ls slices", [](auto& options, auto& summary) {
          bench_hop(options, options.sources * options.action.ls, summary);
        });
    add_slices_option(dwf, bench_.action.ls);
    for (CLI::App* hop : {&wilson, &dwf}) {
      add_precision_option(*hop, bench_.solver.precision, "Of the fields; double by default");
      hop->add_option("--mass", bench_.action.mass, "The hopping term does not depend on it");
      hop->add_option("--reals", bench_.reals_per_link, "Stored for each link")
          ->check(CLI::IsMember({8, 12, 18}));
    }
    CLI::App& solve = add_bench("solve", "A solve on fields given by a formula", bench_solve);
    add_action_options(solve, bench_.action);
    add_solver_options(solve, bench_.solver);
    for (CLI::App* command : {&wilson, &dwf, &solve}) {
      command->add_option("--eps", bench_.eps, "The links' roughness")->check(within(0, 100));
      command->add_option("--sources", bench_.sources, "Right-hand sides at once")
          ->check(CLI::Range(1, 256));
    }
  }

  CommandLine& commands_;
  std::optional<Int4> extents_;
  std::optional<Int4> split_;
  std::string input_;
  std::string output_;
  std::optional<FileFormat> format_;
  Encoding encoding_;
  Action action_{.boundary = antiperiodic_in_time};
  SolverOptions solver_;
  bool overwrite_ = false;
  FlowSettings flow_;
  ChainSettings chain_;
  ChainRun run_;
  BenchOptions bench_;
};

}  // namespace

void add_lattice_command(CommandLine& commands) {
  std::make_shared<LatticeCommands>(commands)->add_all();
}

}  // namespace keel::cli
