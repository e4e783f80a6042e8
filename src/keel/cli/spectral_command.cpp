#include <memory>

#include "keel/cli/commands.hpp"
#include "keel/runtime/error.hpp"
#include "keel/spectral/grid.hpp"
#include "keel/spectral/tools/benchmark.hpp"
#include "keel/spectral/tools/files.hpp"

namespace keel::cli {
namespace {

void add_precision_option(CLI::App& command, bool& single_precision) {
  command
      .add_option_function<std::string>(
          "--precision",
          [&single_precision](const std::string& word) { single_precision = word == "single"; },
          "The precision of the transforms; double by default")
      ->transform(CLI::IsMember({"single", "double"}, CLI::ignore_case));
}

void add_conversion(CommandLine& commands, CLI::App& parent, bool inverse) {
  const auto conversion =
      std::make_shared<spectral::Conversion>(spectral::Conversion{.inverse = inverse});
  CLI::App& command =
      commands.add(parent, inverse ? "inverse" : "direct",
                   inverse ? "Take a file's spectral fields to a Gaussian grid"
                           : "Take a file's fields on a Gaussian grid to spectral space",
                   CommandLine::Needs::device,
                   [conversion](Summary& summary) { spectral::convert(*conversion, summary); });
  command.add_option("in", conversion->input, "A netCDF or GRIB file")->required();
  command.add_option("out", conversion->output, "The file to write, in the same format")
      ->required();
  if (inverse) {
    command.add_option("--grid", conversion->grid,
                       "O<N>, F<N> or N<N>; by default the file's, or O<truncation + 1>");
    command.add_flag("--derivatives", conversion->derivatives,
                     "Also write northward (_dns) and eastward (_dew) derivatives");
  } else {
    command
        .add_option("-t,--truncation", conversion->truncation,
                    "Such as 42 or T42; by default the file's, or the usual one for its grid")
        ->transform(
            [](const std::string& text) { return text.substr(text.starts_with('T') ? 1 : 0); });
  }
  command.add_option("--radius", conversion->radius,
                     "In metres; by default the file's, or 6371229");
  command.add_flag("--scalars", conversion->scalars,
                   "Take every field for a scalar: winds, vorticity and divergence too");
  add_precision_option(command, conversion->single_precision);
}

/// Options of ectrans-benchmark that choose among its own methods, or that keel lacks.
void add_peer_options(CLI::App& command) {
  const std::string accepted = "Accepted for ectrans-benchmark's sake, without effect";
  for (const char* name : {"--flt", "--meminfo", "-v"}) command.add_flag(name)->group(accepted);
  command.add_option("--callmode")->check(CLI::Range(1, 2))->group(accepted);
  for (const char* name : {"--mem-tr", "--nprtrv", "--nprtrw"}) {
    command.add_option(name)->check(CLI::NonNegativeNumber)->group(accepted);
  }
  const auto refuse = [](const auto&) {
    throw Error(Status::bad_input, "keel does not write ectrans-benchmark's dump files",
                "Use --check, which compares the fields with exact sums.");
  };
  command.add_flag_function("--dump-values", refuse)->group("");
  command.add_option_function<std::string>("--dump-checksums", refuse)->group("");
}

void add_spectral_benchmark(CommandLine& commands, CLI::App& parent) {
  const auto options = std::make_shared<spectral::BenchmarkOptions>();
  CLI::App& command =
      commands.add(parent, "bench", "Time and check the transforms", CommandLine::Needs::device,
                   [options](Summary& summary) { spectral::run_benchmark(*options, summary); });
  const auto number = [&](const char* names, auto& value, const char* help, int least,
                          int most = 1 << 30) {
    command.add_option(names, value, help)->check(CLI::Range(least, most))->capture_default_str();
  };
  number("-t,--truncation", options->truncation, "The triangular truncation", 0,
         spectral::highest_truncation);
  command.add_option("-g,--grid", options->grid,
                     "O<N>, F<N> or N<N>; by default O<truncation + 1>");
  number("-n,--niter", options->steps, "Timed steps", 1, 1 << 24);
  number("--niter-warmup", options->warm_up_steps, "Untimed steps before them", 0, 1 << 24);
  number("-l,--nlev", options->levels, "Levels", 1);
  number("-f,--nfld", options->variables, "Scalar variables on each level", 0);
  number("--nproma", options->nproma, "Points in a block of the grid arrays; 0 for one block", 0);
  number("--npromatr", options->batch, "The most fields in a batch; 0 lets the memory decide", 0);
  command
      .add_option("-c,--check", options->tolerance,
                  "Fail above this many machine epsilons of error")
      ->check(CLI::NonNegativeNumber);
  command.add_flag("--vordiv", options->extras.vorticity_and_divergence,
                   "Also give vorticity and divergence on the grid");
  command.add_flag("--scders", options->extras.scalar_derivatives,
                   "Also give the derivatives of scalars");
  command.add_flag("--uvders", options->extras.wind_derivatives,
                   "Also give the eastward derivatives of winds");
  command.add_flag("--norms", options->print_norms, "Print the change of the norms at each step");
  command.add_flag("--scalars-only", options->scalars_only,
                   "Transform nlev x nfld scalars and no winds");
  command.add_flag("--host-arrays", options->host_arrays, "Keep the fields in host memory");
  command.add_flag_callback(
      "--no-pinning", [options] { options->pinned = false; }, "Do not page-lock host arrays");
  add_precision_option(command, options->single_precision);
  add_peer_options(command);
}

}  // namespace

void add_spectral_commands(CommandLine& commands) {
  CLI::App& spectral = *commands.root().add_subcommand("spectral", "Spherical-harmonic transforms");
  spectral.require_subcommand(1);
  add_conversion(commands, spectral, true);
  add_conversion(commands, spectral, false);
  add_spectral_benchmark(commands, spectral);
}

}  // namespace keel::cli
