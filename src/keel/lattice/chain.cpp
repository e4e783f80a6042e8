#include "keel/lattice/chain.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>
#include <numeric>
#include <utility>

#include "keel/driver/stop_request.hpp"
#include "keel/lattice/file_formats.hpp"
#include "keel/lattice/heat_bath.hpp"
#include "keel/output/console.hpp"
#include "keel/output/seal.hpp"
#include "keel/output/text_series.hpp"

namespace keel::lattice {
namespace {

namespace fs = std::filesystem;

/// Raise it when the same settings and seed would give another chain, and keep the old one going.
constexpr int chain_version = 1;

struct ChainState {
  GaugeField u;
  std::uint64_t seed;
  int number = 0;  ///< Of the last update.
};

/// The n of PREFIX.n.
std::optional<int> number_in_name(const fs::path& path) {
  const std::string ending = path.extension();
  if (ending.size() < 2 || ending.size() > 10 ||
      ending.find_first_not_of("0123456789", 1) != std::string::npos) {
    return std::nullopt;
  }
  return std::stoi(ending.substr(1));
}

std::optional<std::uint64_t> recorded_number(const std::string& recorded, std::string_view option) {
  const auto at = recorded.find(option);
  if (at == std::string::npos) return std::nullopt;
  return std::strtoull(&recorded[at + option.size()], nullptr, 10);
}

/// Whether the updates after `number` are those of the chain that `recorded` describes.
bool goes_on_alike(const std::string& recorded, ChainSettings settings, int number) {
  // A thermalisation that is over has no more effect, and Grid's users resume with none.
  const auto earlier = recorded_number(recorded, "--thermalisations");
  if (earlier && std::cmp_less_equal(*earlier, number) && settings.thermalisations <= number)
    settings.thermalisations = static_cast<int>(*earlier);
  return recorded == settings.describe();
}

/// Gives settings that lack a seed one of their own, and returns theirs.
std::uint64_t settle_seed(ChainSettings& settings, const std::string& start) {
  const std::string text = settings.describe() + start;
  if (!settings.seed)
    settings.seed = crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return *settings.seed;
}

int resumed_number(const GaugeFile& file, const fs::path& path, const ChainSettings& settings) {
  const auto value = [&](const char* key) {
    return file.metadata.contains(key) ? file.metadata.at(key) : "";
  };
  const auto refuse = [&](const std::string& cause, const std::string& remedy) {
    return Error(Status::bad_input, fmt::format("cannot resume from {}: {}", path.string(), cause),
                 remedy);
  };
  if (const std::string version = value("KEEL_CHAIN_VERSION"); !version.empty())
    require_known_version(path, std::strtol(version.c_str(), nullptr, 10), chain_version);
  // Another program's checkpoint states no settings, so those given are taken on trust. Its name
  // gives its number, since Grid writes SEQUENCE_NUMBER = 1 in every NERSC checkpoint.
  const std::string recorded = value("KEEL_CHAIN");
  if (const auto named = number_in_name(path); named && recorded.empty()) return *named;
  if (recorded.empty()) {
    throw refuse("its name does not end in the number of its update",
                 "Name it PREFIX.n, or begin a new chain from the file with --start.");
  }
  int number = 0;
  try {
    number = std::max(0, parse_whole(value("SEQUENCE_NUMBER"), "SEQUENCE_NUMBER"));
  } catch (const BadFile& fault) {
    throw refuse(fault.what(), "Begin a new chain from the file with --start.");
  }
  if (goes_on_alike(recorded, settings, number)) return number;
  throw refuse(fmt::format("its chain has\n    {}\n  and this run has\n    {}", recorded,
                           settings.describe()),
               "Give the chain's own options, or begin a new chain from the file with --start.");
}

ChainState first_state(ChainSettings& settings, const ChainRun& run) {
  if (run.start == ChainRun::Start::file) {
    GaugeFile file = read_gauge_file(run.start_file, run.split, run.extents);
    if (run.resume && !settings.seed)
      settings.seed = recorded_number(file.metadata["KEEL_CHAIN"], "--seed");
    const std::uint64_t seed = settle_seed(settings, file.checksum);
    const int number = run.resume ? resumed_number(file, run.start_file, settings) : 0;
    // keel's own checkpoints stay as they are, so that the chain goes on bit for bit.
    if (distance_from_su3(file.u) > 1e-13) reunitarise(file.u);
    return {std::move(file.u), seed, number};
  }
  const Int4 extents = run.extents.value_or(Int4{8, 8, 8, 8});
  const std::uint64_t seed = settle_seed(
      settings, fmt::format("{} {}", format_extents(extents), static_cast<int>(run.start)));
  GaugeField u = unit_gauge(make_lattice(extents, run.split));
  if (run.start == ChainRun::Start::hot) fill_haar(u, {.seed = seed});
  if (run.start == ChainRun::Start::tepid) {
    GaugeField noise(u.lattice());
    fill_momenta(noise, {.seed = seed});
    rotate_links(u, 0.01, noise);
  }
  return {std::move(u), seed};
}

bool is_saved(const ChainRun& run, int number, int last) {
  return number == last || (run.save_every > 0 && number % run.save_every == 0);
}

/// Fails now, not after the first hours, if the checkpoints cannot be written or would destroy
/// some.
void prepare_output(const ChainRun& run, int first, int last) {
  const fs::path folder = fs::absolute(run.prefix).parent_path();
  fs::create_directories(folder);
  const PendingFile trial(fs::path(run.prefix) += ".trial");
  std::optional<fs::path> other;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::optional<int> number = number_in_name(entry.path());
    if (!number || entry.path().stem() != run.prefix.filename()) continue;
    const bool is_in_range = *number >= first && *number <= last;
    const bool will_be_replaced = is_in_range && is_saved(run, *number, last);
    if (!will_be_replaced && (!run.resume || *number >= first)) other = entry.path();
    if (run.overwrite || !is_in_range) continue;
    throw Error(Status::bad_input,
                fmt::format("{} exists, and this run could replace it", entry.path().string()),
                "Resume with --restart and the latest file, choose another --prefix, or pass "
                "--overwrite.");
  }
  if (other && (!run.resume || run.overwrite)) {
    say(
        fmt::format("warning: {} is not of this run, whose files will be named alike. "
                    "Choose another --prefix to keep the two apart.",
                    other->string()));
  }
}

/// Whether a history may be that of the chain whose update `number` has this plaquette.
bool leads_to(std::string_view rows, int number, double plaquette) {
  if (rows.empty()) return true;
  const std::vector<double> row = take_last_row(rows);
  return row.size() >= 2 && row[0] == number && std::abs(row[1] - plaquette) < 1e-10;
}

/// Whether the two halves of a series differ by more than their errors allow.
bool drifts(const std::vector<double>& series) {
  if (series.size() < 6) return false;
  const auto middle = series.begin() + std::ssize(series) / 2;
  const Estimate early = estimate_mean({series.begin(), middle});
  const Estimate late = estimate_mean({middle, series.end()});
  const double sigmas = 3 + 15.0 / static_cast<double>(series.size());  // As Student's t at 0.3%.
  return std::abs(early.mean - late.mean) > sigmas * std::hypot(early.error, late.error);
}

void report_mean(const char* name, const char* key, const std::vector<double>& series,
                 Summary& summary) {
  if (series.empty()) return;
  const auto [mean, error] = estimate_mean(series);
  say(series.size() == 1
          ? fmt::format("{} of one update: {:.7f}", name, mean)
          : fmt::format("{} over {} updates: {:.7f} +- {:.7f}", name, series.size(), mean, error));
  summary.set(key, mean);
  summary.set(key + std::string("_error"), error);
}

}  // namespace

std::string ChainSettings::describe() const {
  std::string text =
      fmt::format("--algorithm {} --beta {} --seed {} --thermalisations {}",
                  use_hmc ? "hmc" : "heatbath", hmc.beta, seed.value_or(0), thermalisations);
  if (!use_hmc) return text + fmt::format(" --overrelaxations {}", overrelaxations);
  text += fmt::format(" --length {} --steps {}", hmc.length, hmc.steps);
  if (!hmc.mass) return text;
  text += fmt::format(" --mass {} --gauge-steps {} --tolerance {} --boundary", *hmc.mass,
                      hmc.gauge_steps, hmc.tolerance);
  for (int mu = 0; mu < 4; ++mu) {
    text += fmt::format("{}{}", mu == 0 ? ' ' : ',', hmc.boundary[mu].re);
    if (hmc.boundary[mu].im != 0) text += fmt::format("{:+}i", hmc.boundary[mu].im);
  }
  return text;
}

std::string recorded_options(const fs::path& checkpoint) {
  const Metadata metadata = describe_gauge_file(checkpoint).metadata;
  return metadata.contains("KEEL_CHAIN") ? metadata.at("KEEL_CHAIN") : "";
}

Estimate estimate_mean(const std::vector<double>& series) {
  const auto mean_of = [&](Index first, Index last) {
    return std::accumulate(series.begin() + first, series.begin() + last, 0.0) / (last - first);
  };
  const Index count = std::ssize(series);
  const Index blocks = std::min<Index>(20, count);
  const double mean = mean_of(0, count);
  double squares = 0;
  for (Index block = 0; block < blocks; ++block) {
    squares += std::pow(mean_of(block * count / blocks, (block + 1) * count / blocks) - mean, 2);
  }
  return {mean, std::sqrt(squares / (blocks * (blocks - 1)))};
}

void run_chain(ChainSettings settings, const ChainRun& run, Summary& summary) {
  const StopRequest stop(run.wall_seconds);
  ChainState state = first_state(settings, run);
  GaugeField& u = state.u;
  int number = state.number;
  const int first = number + 1;
  const int last = std::max(settings.thermalisations, run.counts_from) + run.updates;
  ranks::on_root([&] { prepare_output(run, run.resume ? first : std::min(first, last), last); });
  // Its name keeps it out of PREFIX.*, which stands for the configurations.
  TextSeries history(
      fs::path(run.prefix) += "_history.txt",
      settings.use_hmc ? "# update plaquette dH accepted\n" : "# update plaquette\n");
  const double first_plaquette = run.resume ? plaquette(u) : 0;
  if (first <= last || !run.resume) {
    history.resume(0, number, [&](std::string_view rows) {
      return run.resume && leads_to(rows, number, first_plaquette);
    });
  }
  const auto save = [&](const std::string& detail) {
    history.flush();
    const std::string path = fmt::format("{}.{}", run.prefix.string(), number);
    write_gauge_file(path, u, {},
                     {{"SEQUENCE_NUMBER", std::to_string(number)},
                      {"KEEL_CHAIN_VERSION", std::to_string(chain_version)},
                      {"KEEL_CHAIN", settings.describe()}});
    summary.set("checkpoint", path);
    say(fmt::format("{}; saved {}", detail, path));
  };
  HeatBath heat_bath(u.lattice(), settings.hmc.beta);
  Hmc hmc(u.lattice(), settings.hmc);
  summary.end_setup();
  if (first <= last) {
    say(fmt::format("Lattice {}, updates {} to {} of {}", format_extents(u.lattice()->extents()),
                    first, last, settings.describe()));
  } else if (run.resume) {
    say(fmt::format("The chain ends at update {}, and {} is update {}. To go on, raise --updates.",
                    last, run.start_file.string(), number));
    summary.set("checkpoint", run.start_file.string());
  } else {
    save("No updates were asked for");
  }

  std::vector<double> plaquettes;
  std::vector<double> energy_changes;
  std::vector<double> measured;
  std::vector<double> weights;
  std::vector<double> acceptances;
  std::optional<std::string> reason;
  Progress progress;
  while (number < last && !reason) {
    ++number;
    const Draw draw{.seed = state.seed, .step = static_cast<std::uint32_t>(number)};
    const bool is_measured = number > settings.thermalisations;
    std::string detail;
    std::string columns;
    if (settings.use_hmc) {
      const auto [change, accepted] = hmc.update(u, draw, is_measured);
      energy_changes.push_back(change);
      if (is_measured) weights.push_back(std::exp(-change));
      if (is_measured) acceptances.push_back(accepted ? 1 : 0);
      detail = fmt::format(", dH {:+.5f}, {}", change, accepted ? "accepted" : "rejected");
      columns = fmt::format(" {} {:d}", change, accepted);
    } else {
      heat_bath.sweep(u, draw);
      for (int i = 0; i < settings.overrelaxations; ++i) heat_bath.overrelax(u);
    }
    plaquettes.push_back(plaquette(u));
    if (is_measured) measured.push_back(plaquettes.back());
    detail = fmt::format("update {}: plaquette {:.8f}{}", number, plaquettes.back(), detail);

    history.append(fmt::format("{} {}{}\n", number, plaquettes.back(), columns));
    reason = stop.reason();
    if (reason || is_saved(run, number, last)) save(detail);
    progress.update((number - first + 1.0) / (last - first + 1), detail);
  }

  if (number < last) {
    say(fmt::format("Stopped by {}. To go on, add --restart {}.{}", *reason, run.prefix.string(),
                    number));
  }
  summary.set("updates", Index{number});
  summary.set("finished", number >= last);
  if (number < last) summary.set("stop_reason", *reason);
  summary.set("plaquettes", plaquettes);
  if (settings.use_hmc) summary.set("energy_changes", energy_changes);
  report_mean("Plaquette", "plaquette", measured, summary);
  report_mean("exp(-dH)", "exp_minus_dh", weights, summary);
  report_mean("Acceptance", "acceptance", acceptances, summary);
  if (acceptances.size() >= 5 && estimate_mean(acceptances).mean < 0.3) {
    say("warning: so few trajectories were accepted that these means and their errors say little. "
        "Begin a new chain with more --steps.");
  } else if (drifts(measured)) {
    say("warning: the plaquette drifts, so these means are biased or their errors too small. "
        "Use more --thermalisations and --updates.");
  }
}

}  // namespace keel::lattice
