#include "keel/amr/problem.hpp"

#include <algorithm>

#include "keel/input/formula.hpp"

namespace keel::amr {

std::string Field::component_name(int component) const {
  if (!labels.empty()) return name + "_" + labels[component];
  return components == 1 ? name : name + "_" + std::to_string(component);
}

Reconstruction read_reconstruction(Section& section, const std::optional<std::string>& fallback) {
  using enum Reconstruction;
  constexpr Array<Reconstruction, 4> methods{constant, van_leer, ppm, weno_z};
  return methods[section.choice<int>("reconstruction", fallback, "Of the primitive variables.",
                                     {{"dc", "plm", "ppm", "wenoz"}, {"limo3", "weno3"}})];
}

bool read_first_order_correction(Section& section) {
  return section.flag(
      "first_order_flux_correct", false,
      "Takes a stage again with first-order fluxes round the cells that it made unphysical.");
}

Field primitive_field(const Problem& problem, const std::string& name,
                      std::vector<std::string> labels) {
  const auto derive = [kernels = problem.kernels](std::span<double> cell, std::span<double> out) {
    kernels->to_primitive(cell);
    std::copy(cell.begin(), cell.end(), out.begin());
  };
  return {.name = name,
          .components = problem.components.count,
          .labels = std::move(labels),
          .derive = derive,
          .is_primitive = true};
}

Profile read_formulas(Keys& keys, const Problem& problem, const std::vector<std::string>& names,
                      const std::vector<std::string>& needed) {
  Section section = keys.section("initial");
  section = section.needed_if(section.exists());
  std::vector<Formula> formulas;
  for (const std::string& name : names) {
    const bool is_needed = std::find(needed.begin(), needed.end(), name) != needed.end();
    formulas.push_back(
        Formula::read(section, name, is_needed ? required : std::optional<std::string>("0"),
                      "A formula of x, y, z and r. This block replaces the built-in start."));
  }
  if (!section.exists()) return {};
  return [formulas, kernels = problem.kernels](const Real3& position, std::span<double> cell) {
    for (std::size_t c = 0; c < formulas.size(); ++c) cell[c] = formulas[c](position);
    // Advection has one formula for all its components.
    std::fill(cell.begin() + std::ssize(formulas), cell.end(), cell[0]);
    kernels->to_conserved(cell);
  };
}

}  // namespace keel::amr
