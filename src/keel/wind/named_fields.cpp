#include "keel/wind/named_fields.hpp"

#include "keel/wind/overset.hpp"

namespace keel::wind {

std::vector<std::pair<std::string, int>> component_names(const std::string& name, int width,
                                                         int dimensions) {
  if (width == 1) return {{name, 0}};
  const std::vector<std::string> ends =
      width == 3   ? std::vector<std::string>{"x", "y", "z"}
      : width == 6 ? std::vector<std::string>{"xx", "xy", "xz", "yy", "yz", "zz"}
                   : std::vector<std::string>{"xx", "xy", "xz", "yx", "yy", "yz", "zx", "zy", "zz"};
  std::vector<std::pair<std::string, int>> names;
  for (int c = 0; c < width; ++c) {
    const bool has_z = ends[c].find('z') != std::string::npos;
    if (dimensions == 3 || has_z == (name == "vorticity"))
      names.emplace_back(name + "_" + ends[c], c);
  }
  return names;
}

NamedFields::NamedFields(Solver& solver)
    : solver_(solver), settings_(solver.settings().output.averages) {
  for (const NamedField& named : solver.state().saved_fields())
    recipes_[named.name] = {named.field->width(), named.field};
  add_derived();
  for (const auto& [name, of] : settings_.fields) {
    averages_[name] = Columns("time average", solver.dual().points(), width_of(of));
  }
  for (const auto& [name, average] : averages_) recipes_[name] = {average.width(), &average};
  if (settings_.mean_velocity.empty()) return;
  for (const char* name : {"resolved_turbulent_ke", "resolved_favre_turbulent_ke"}) {
    recipes_[name] = {1, nullptr, Derived::resolved_ke};
  }
  if (!averages_.contains("mean_velocity_product")) return;
  for (const char* name : {"reynolds_stress", "favre_stress"}) {
    recipes_[name] = {6, nullptr, Derived::reynolds_stress};
  }
  recipes_["resolved_stress"] = {6, nullptr, Derived::resolved_stress};
}

void NamedFields::add_derived() {
  const auto derive = [&](const char* name, int width, Derived kind) {
    recipes_[name] = {width, nullptr, kind};
  };
  derive("effective_viscosity_u", 1, Derived::effective_viscosity);
  derive("dual_nodal_volume", 1, Derived::volume);
  derive("mesh_velocity", 3, Derived::mesh_velocity);
  derive("mesh_displacement", 3, Derived::mesh_displacement);
  // Periodic images share their values, but not their places.
  if (solver_.settings().periodic.empty()) derive("current_coordinates", 3, Derived::coordinates);
  derive("courant", 1, Derived::courant);
  derive("vorticity", 3, Derived::vorticity);
  derive("q_criterion", 1, Derived::q_criterion);
  derive("lambda_ci", 1, Derived::lambda_ci);
  derive("velocity_product", 6, Derived::velocity_product);
  derive("sfs_stress_inst", 6, Derived::subfilter_stress);
  derive("pressure_force", 3, Derived::pressure_force);
  derive("viscous_force", 3, Derived::viscous_force);
  derive("tau_wall", 1, Derived::tau_wall);
  derive("tau_wall_vector", 3, Derived::tau_wall_vector);
  derive("yplus", 1, Derived::y_plus);

  const Settings& settings = solver_.settings();
  const auto constant = [&](const char* name, double value) {
    recipes_[name] = {.width = 1, .function = UserFunction::constant({value, 0, 0})};
  };
  constant("density", settings.fluid.density);
  constant("viscosity", settings.fluid.viscosity);
  constant("iblank", 1);
  if (const Overset* const overset = solver_.dual().overset())
    recipes_["iblank"].stored = &overset->iblank();
  if (settings.solves(enthalpy)) {
    derive("temperature", 1, Derived::temperature);
    constant("specific_heat", settings.fluid.specific_heat);
  }
  for (const auto& [name, function] : settings.output.norms.exact) {
    recipes_[name + "_exact"] = {.width = width_of(name), .function = function};
  }
}

int NamedFields::width_of(const std::string& name) const {
  return recipes_.contains(name) ? recipes_.at(name).width : 0;
}

bool NamedFields::is_average(const std::string& name) const {
  const Derived kind = recipes_.at(name).kind;
  return averages_.contains(name) || kind == Derived::resolved_ke ||
         kind == Derived::reynolds_stress || kind == Derived::resolved_stress;
}

std::vector<std::string> NamedFields::names() const {
  std::vector<std::string> all;
  all.reserve(recipes_.size());
  for (const auto& [name, recipe] : recipes_) all.push_back(name);
  return all;
}

std::shared_ptr<const Columns> NamedFields::get(const std::string& name) const {
  return make(recipes_.at(name));
}

std::shared_ptr<const Columns> NamedFields::make(const Recipe& recipe) const {
  if (recipe.stored != nullptr) return {std::shared_ptr<void>(), recipe.stored};
  const Dual& dual = solver_.dual();
  const auto field = std::make_shared<Columns>("derived field", dual.points(), recipe.width);
  DeriveField kernel{solver_.snapshot(), recipe.kind, recipe.function, {}, {},
                     recipe.width,       field->out()};
  if (averages_.contains(settings_.mean_velocity))
    kernel.mean_velocity = averages_.at(settings_.mean_velocity).in<Vec3>();
  if (recipe.kind == Derived::reynolds_stress || recipe.kind == Derived::resolved_stress)
    kernel.mean_product = averages_.at("mean_velocity_product").in();
  for_each(dual.each_point(15 + recipe.width), kernel);
  dual.halo().fill(*field);
  return field;
}

void NamedFields::update_averages() {
  const double dt = solver_.state().step.dt;
  averaged_time_ += dt;
  if (averaged_time_ > settings_.filter_time + 1e-6 * dt)  // A sum of steps has rounding errors.
    averaged_time_ = settings_.is_exponential ? settings_.filter_time : dt;
  const double share = min(dt / averaged_time_, 1.0);
  for (auto& [name, average] : averages_)
    solver_.dual().mix(1 - share, average, share, *get(settings_.fields.at(name)));
}

std::vector<NamedField> NamedFields::averages() {
  std::vector<NamedField> fields;
  fields.reserve(averages_.size());
  for (auto& [name, average] : averages_) fields.push_back({name, &average, true});
  return fields;
}

}  // namespace keel::wind
