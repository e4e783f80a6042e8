#include "keel/doctor/architecture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace keel::doctor {
namespace {

std::string processor_of(const std::string& target) { return target.substr(0, target.find(':')); }

bool amd_code_fits(const std::string& code, const std::string& card) {
  // A feature that either side leaves unnamed fits both settings.
  const auto opposed = [&](const std::string& feature) {
    const auto has = [&](const std::string& target, char sign) {
      return target.find(feature + sign) != std::string::npos;
    };
    return (has(code, '+') && has(card, '-')) || (has(code, '-') && has(card, '+'));
  };
  return processor_of(code) == processor_of(card) && !opposed("xnack") && !opposed("sramecc");
}

}  // namespace

std::optional<Architecture> Architecture::parse(const std::string& name) {
  if (name.starts_with("gfx")) {
    const bool plain = std::all_of(name.begin(), name.end(), [](unsigned char c) {
      return std::isalnum(c) != 0 || c == ':' || c == '+' || c == '-';
    });
    if (!plain || name.size() < 6 || name.size() > 64) return std::nullopt;
    return Architecture{.kind = Kind::amd, .suffix = name.substr(3)};
  }
  if (!name.starts_with("sm_") && !name.starts_with("compute_")) return std::nullopt;
  Architecture result{.kind = name.starts_with("sm_") ? Kind::sass : Kind::ptx};
  const char* const end = name.data() + name.size();
  result.suffix = std::from_chars(name.data() + name.find('_') + 1, end, result.capability).ptr;
  const bool known_suffix = result.suffix.empty() || result.suffix == "a" || result.suffix == "f";
  if (result.capability < 10 || !known_suffix) return std::nullopt;
  return result;
}

std::string Architecture::name() const {
  if (is_amd()) return "gfx" + suffix;
  return fmt::format("{}_{}{}", kind == Kind::sass ? "sm" : "compute", capability, suffix);
}

bool Architecture::runs_on(const Architecture& card) const {
  if (is_amd() != card.is_amd()) return false;
  if (is_amd()) return amd_code_fits(suffix, card.suffix);
  if (suffix == "a") return card.capability == capability;
  const bool tied_to_generation = kind == Kind::sass || suffix == "f";
  return card.capability >= capability &&
         (!tied_to_generation || card.capability / 10 == capability / 10);
}

std::string Architecture::rebuild_advice() const {
  if (is_amd()) {
    return fmt::format("Rebuild with -DCMAKE_HIP_ARCHITECTURES=gfx{0}, or --offload-arch=gfx{0}.",
                       processor_of(suffix));
  }
  return fmt::format("Rebuild with -DCMAKE_CUDA_ARCHITECTURES={0}, or nvcc -arch=sm_{0}.",
                     capability);
}

}  // namespace keel::doctor
