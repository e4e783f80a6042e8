#include "keel/wind/atmosphere.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace keel::wind {
namespace {

double rounded_height(const Domain& domain, int point) {
  return std::round(domain.positions[point].z * 1e6) / 1e6;
}

/// This rank's points that make up the planes: on overset grids, those of the widest. A plane that
/// only a patch has would say nothing of the whole layer.
std::vector<int> points_of_planes(const Settings& settings, const Domain& domain) {
  const auto grid_of = [&](int point) { return domain.grid_of_block[domain.block_of(point)]; };
  std::vector<int> points(domain.owned);
  std::iota(points.begin(), points.end(), 0);
  if (settings.overset.grids.empty()) return points;
  std::vector<std::vector<Vec3>> positions(settings.overset.grids.size());
  for (const int point : points) positions[grid_of(point)].push_back(domain.positions[point]);
  const std::vector<double> widths = mapped(positions, [](const std::vector<Vec3>& of_grid) {
    const auto [low, high] = bounds_of_all(of_grid);
    return high.x - low.x + high.y - low.y;
  });
  const Index widest = std::ranges::max_element(widths) - widths.begin();
  std::erase_if(points, [&](int point) { return grid_of(point) != widest; });
  return points;
}

}  // namespace

std::vector<double> plane_heights(const Settings& settings, const Domain& domain) {
  constexpr std::size_t most_planes = 10'000;
  if (!settings.boundary_layer.has_statistics) return {};
  std::set<double> heights;
  for (const int point : points_of_planes(settings, domain)) {
    if (heights.size() <= most_planes) heights.insert(rounded_height(domain, point));
  }
  for (const double height : ranks::gather(std::vector(heights.begin(), heights.end())))
    heights.insert(height);
  if (heights.size() > most_planes || heights.size() < 2) {
    refuse_at(settings.mesh_place,
              fmt::format("boundary_layer_statistics needs nodes on 2 to {} horizontal planes",
                          most_planes),
              "Use a mesh with flat layers along z, or remove the statistics.");
  }
  return {heights.begin(), heights.end()};
}

void check_wall_model(const Settings& settings, const Domain& domain, const Geometry& geometry) {
  for (const Patch& patch : geometry.patches.entries) {
    if (domain.conditions[patch.condition].kind != Condition::Kind::modelled_wall) continue;
    const double roughness = settings.boundary_layer.wall_model->roughness;
    if (patch.height > roughness) continue;
    refuse_at(
        settings.boundaries_place,
        fmt::format("the first cell above {} is {:.6g} high, within the roughness_height of {}",
                    format_position(patch.position), patch.height, roughness),
        "The wall model needs the first nodes well above the roughness. Coarsen the mesh there.");
  }
}

Atmosphere::Atmosphere(const Settings& settings, const Domain& domain, const Dual& dual,
                       State& state)
    : settings_(settings), dual_(dual), state_(state), heights_(plane_heights(settings, domain)) {
  if (!heights_.empty()) find_planes(domain);
  means_.latest = means_.running = std::vector<PlaneSums>(heights_.size());
}

void Atmosphere::find_planes(const Domain& domain) {
  const Index longest_run = max<Index>(1024, domain.owned / 2048);
  const std::vector<int> points = points_of_planes(settings_, domain);
  const Rows<int> planes =
      sort_into_rows<int>(static_cast<int>(heights_.size()), [&](const auto& put) {
        for (const int local : points) {
          const auto plane =
              std::lower_bound(heights_.begin(), heights_.end(), rounded_height(domain, local));
          put(static_cast<int>(plane - heights_.begin()), local);
        }
      });
  std::vector<RowSpan> runs;
  for (int plane = 0; plane < planes.size(); ++plane) {
    for (Index first = planes.starts[plane]; first < planes.starts[plane + 1];
         first += longest_run) {
      runs.push_back({static_cast<int>(first),
                      static_cast<int>(min(longest_run, planes.starts[plane + 1] - first))});
      plane_of_run_.push_back(plane);
    }
  }
  points_.assign(planes.entries);
  runs_.assign(runs);
  sums_.reset(runs_.size());
}

void Atmosphere::measure(double dt) {
  if (heights_.empty()) return;
  const Transported<double>& heat = state_.scalars[enthalpy];
  for_each_tile(
      {.count = runs_.size(), .bytes = dual_.each_point(20).bytes},
      SumPlanes{dual_.view(), points_.view(), runs_.view(), settings_.fluid,
                settings_.schemes[enthalpy].turbulent_number, state_.velocity.now,
                state_.velocity.gradient, state_.eddy_viscosity, state_.scalars[turbulent_ke].now,
                heat.now, heat.gradient, state_.friction_velocity, dual_.iblank(), sums_.view()});
  const std::vector<PlaneSums> of_runs = download(sums_.view());
  std::vector<double> sums(heights_.size() * Slot::count);
  for (std::size_t run = 0; run < of_runs.size(); ++run) {
    for (int slot = 0; slot < Slot::count; ++slot)
      sums[plane_of_run_[run] * Slot::count + slot] += of_runs[run][slot];
  }
  ranks::sum(std::span(sums));

  means_.span = min(means_.span + dt, settings_.boundary_layer.filter_time);
  const double share = means_.span > dt ? dt / means_.span : 1;
  for (std::size_t plane = 0; plane < heights_.size(); ++plane) {
    const double* const of_plane = &sums[plane * Slot::count];
    for (int slot = 0; slot < Slot::count; ++slot) {
      const double value = of_plane[slot] / (slot < Slot::wall_area ? of_plane[Slot::volume] : 1);
      means_.latest[plane][slot] = value;
      means_.running[plane][slot] += share * (value - means_.running[plane][slot]);
    }
  }
}

double Atmosphere::mean_friction_velocity() const {
  PlaneSums total{};
  for (const PlaneSums& plane : means_.latest) total = Sum{}(total, plane);
  return total[Slot::wall_area] > 0 ? total[Slot::friction_velocity] / total[Slot::wall_area] : 0;
}

double Atmosphere::mean_at(double height, int slot) const {
  const Index high =
      std::upper_bound(heights_.begin() + 1, heights_.end() - 1, height) - heights_.begin();
  const double share = (height - heights_[high - 1]) / (heights_[high] - heights_[high - 1]);
  return std::lerp(means_.latest[high - 1][slot], means_.latest[high][slot],
                   std::clamp(share, 0.0, 1.0));
}

void Atmosphere::set_source(const Forcing& forcing, int first_slot, double offset,
                            Source& source) const {
  source.values.assign(forcing.heights.size(), {});
  // A computed forcing leaves the vertical velocity alone.
  for (int c = 0;
       c < min<int>(static_cast<int>(forcing.tables.size()), forcing.is_computed ? 2 : 3); ++c) {
    const std::vector<double> given = forcing.tables[c].at(state_.time);
    for (std::size_t h = 0; h < given.size(); ++h) {
      source.values[h][c] =
          !forcing.is_computed
              ? given[h]
              : forcing.relaxation *
                    (given[h] - offset - mean_at(forcing.heights[h], first_slot + c)) /
                    state_.step.dt;
    }
  }
  source.heights_on_device.assign(forcing.heights);
  source.values_on_device.assign(source.values);
}

void Atmosphere::force() {
  const BoundaryLayerSettings& layer = settings_.boundary_layer;
  if (layer.momentum_forcing) set_source(*layer.momentum_forcing, Slot::velocity, 0, momentum_);
  if (layer.temperature_forcing) {
    set_source(*layer.temperature_forcing, Slot::warmth, settings_.fluid.zero_enthalpy_temperature,
               temperature_);
  }
}

void Atmosphere::apply_wall_model() {
  const BoundaryLayerSettings& layer = settings_.boundary_layer;
  if (!layer.wall_model) return;
  const std::vector<double> heating = layer.surface_heating.at(state_.time);
  Surface surface{heating[0], heating[1], std::clamp(heating[2] - 1, 0.0, 1.0)};
  if (layer.wall_model->uses_plane_means) {
    const PlaneSums& first = means_.latest[1];
    surface.mean_height = heights_[1];
    surface.mean_velocity = {first[Slot::velocity], first[Slot::velocity + 1],
                             first[Slot::velocity + 2]};
    surface.mean_speed = first[Slot::speed];
    surface.mean_temperature = settings_.fluid.zero_enthalpy_temperature + first[Slot::warmth];
  }
  for_each({dual_.points().owned, 4 * dual_.points().owned + 160 * dual_.patch_places().owned},
           ApplyWallModel{dual_.view(), *layer.wall_model, surface, settings_.fluid,
                          settings_.turbulence.c_mu, state_.time, state_.velocity.now,
                          state_.scalars[enthalpy].now, state_.wall_force, state_.wall_heat,
                          state_.friction_velocity, state_.scalars[turbulent_ke].targets});
}

}  // namespace keel::wind
