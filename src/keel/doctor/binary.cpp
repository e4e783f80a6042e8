#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "keel/doctor/doctor.hpp"
#include "keel/doctor/libraries.hpp"
#include "keel/output/console.hpp"

namespace keel::doctor {
namespace {

/// These choose among their own images at run time, so a unit that does not fit proves nothing.
bool is_vendor_library(const std::filesystem::path& path) {
  // Whole names, so that a user's libcuda_kernels.so or libhipace.so is judged like any other.
  const std::array patterns{
      "libcublas",    "libcublasLt",       "libcuda",          "libcudart",      "libcudnn",
      "libcudnn_*",   "libcufft",          "libcufft[wM]*",    "libcufile",      "libcupti",
      "libcurand",    "libcusolver",       "libcusolverM[gp]", "libcusparse",    "libcusparseLt",
      "libcutensor",  "libcutensorMg",     "libnccl",          "libnpp[cis]*",   "libnvblas",
      "libnvinfer*",  "libnvjpeg*",        "libnvshmem*",      "libnvidia-*",    "libamdhip64",
      "libhipblas",   "libhipblaslt",      "libhipfft",        "libhiprand",     "libhipsolver",
      "libhipsparse", "libhipsparselt",    "libhiptensor",     "librocalution*", "librocblas",
      "librocfft",    "librocfft-device*", "librocrand",       "librocsolver",   "librocsparse",
      "librccl",      "libMIOpen"};
  const std::string name = path.filename();
  const std::string stem = name.substr(0, name.find(".so"));
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const char* pattern) { return fnmatch(pattern, stem.c_str(), 0) == 0; });
}

std::vector<std::string> names_in(const std::vector<Unit>& units) {
  Unit all;
  for (const Unit& unit : units) all.insert(unit.begin(), unit.end());
  std::vector<std::string> names;
  for (const Architecture& image : all) names.push_back(image.name());
  return names;
}

/// Prints how a file's code fits the card, and returns the fault if some of it cannot run.
std::optional<std::string> judge(const LinkedFile& file, const Architecture& card) {
  std::vector<Unit> unfit;
  bool needs_driver_compiler = false;
  for (const Unit& unit : file.units) {
    const auto fits = [&](bool as_ptx) {
      return std::any_of(unit.begin(), unit.end(), [&](const Architecture& image) {
        return (image.kind == Architecture::Kind::ptx) == as_ptx && image.runs_on(card);
      });
    };
    if (fits(false)) continue;
    needs_driver_compiler = true;
    if (!fits(true)) unfit.push_back(unit);
  }
  if (unfit.empty()) {
    if (needs_driver_compiler) {
      say("  warning: only PTX fits, which needs a driver as new as the toolkit that wrote it");
    }
    return std::nullopt;
  }
  const std::string fault = fmt::format("{} of its {} units were built only for {}", unfit.size(),
                                        file.units.size(), fmt::join(names_in(unfit), ", "));
  if (!is_vendor_library(file.path)) return file.path.string() + ": " + fault;
  say("  note: " + fault + ", which is usual in a vendor's library");
  return std::nullopt;
}

}  // namespace

std::optional<Error> examine_binary(const std::filesystem::path& path, const std::string& gpu,
                                    Summary& summary) {
  const std::optional<Architecture> card = Architecture::parse(gpu);
  if (!gpu.empty() && !card) {
    throw Error(Status::bad_input, fmt::format("\"{}\" is not a GPU architecture", gpu),
                "Write it as in --gpu sm_90 or --gpu gfx90a.");
  }
  const Program program = read_program(path);

  std::vector<Unit> own_units;
  std::vector<std::string> faults;
  bool has_code = false;
  for (const LinkedFile& file : program.files) {
    if (file.units.empty()) continue;
    has_code = true;
    say(fmt::format("{}: {}", file.path.string(), fmt::join(names_in(file.units), ", ")));
    if (&file == program.files.data() || !is_vendor_library(file.path)) {
      own_units.insert(own_units.end(), file.units.begin(), file.units.end());
    }
    if (const auto fault = card ? judge(file, *card) : std::nullopt) faults.push_back(*fault);
  }
  // A login node often lacks the driver, or a module that the job loads.
  for (const std::string& name : program.missing) {
    say(fmt::format("warning: {} was not found, so it was not examined", name));
  }
  summary.set("architectures", names_in(own_units));
  summary.set("missing_libraries", program.missing);
  if (card) summary.set("runs", faults.empty());

  if (!faults.empty()) {
    return Error(
        Status::cannot_run,
        fmt::format("{} cannot run on {}\n  {}", path.string(), gpu, fmt::join(faults, "\n  ")),
        card->rebuild_advice());
  }
  if (!has_code) {
    say(fmt::format("There is no GPU code in {} or the {} libraries that it links.", path.string(),
                    program.files.size() - 1));
  } else if (card) {
    say(fmt::format("Its GPU code runs on {}.", gpu));
  } else {
    say("No GPU is in use here. To judge the code against one, add --gpu sm_90 or --gpu gfx90a.");
  }
  return std::nullopt;
}

}  // namespace keel::doctor
