#pragma once

#include "keel/wind/atmosphere_kernels.hpp"
#include "keel/wind/state.hpp"

namespace keel::wind {

/// What an atmospheric boundary layer adds: plane means, the forcing, and the model of the ground.
/// Each call does nothing where the deck asks for none of it.
class Atmosphere {
 public:
  /// Means over each plane: of the latest state, and running in time.
  struct Means {
    std::vector<PlaneSums> latest;
    std::vector<PlaneSums> running;
    double span = 0;
  };

  /// Collective.
  Atmosphere(const Settings& settings, const Domain& domain, const Dual& dual, State& state);

  /// Takes the plane means, after a step of `dt`. Collective.
  void measure(double dt);

  /// Sets the sources for the step under way.
  void force();

  void apply_wall_model();

  Profile momentum_source() const { return momentum_.view(); }
  Profile temperature_source() const { return temperature_.view(); }

  /// At the heights of the forcing. The temperature's is the first component.
  const std::vector<Vec3>& momentum_sources() const { return momentum_.values; }
  const std::vector<Vec3>& temperature_sources() const { return temperature_.values; }

  const std::vector<double>& heights() const { return heights_; }
  Means& means() { return means_; }
  const Means& means() const { return means_; }
  double mean_friction_velocity() const;

 private:
  struct Source {
    Profile view() const { return {heights_on_device.view(), values_on_device.view()}; }

    std::vector<Vec3> values;
    Buffer<double> heights_on_device{"forcing heights"};
    Buffer<Vec3> values_on_device{"forcing"};
  };

  void find_planes(const Domain& domain);
  double mean_at(double height, int slot) const;
  void set_source(const Forcing& forcing, int first_slot, double offset, Source& source) const;

  const Settings& settings_;
  const Dual& dual_;
  State& state_;
  std::vector<double> heights_;
  Buffer<int> points_{"points by height"};
  Buffer<RowSpan> runs_{"runs of points"};
  std::vector<int> plane_of_run_;
  Buffer<PlaneSums> sums_{"plane sums"};
  Means means_;
  Source momentum_;
  Source temperature_;
};

/// The distinct heights of the points, if the deck asks for statistics. Refuses a mesh that has no
/// planes. Collective.
std::vector<double> plane_heights(const Settings& settings, const Domain& domain);

/// Refuses a wall model whose first cells are within its roughness.
void check_wall_model(const Settings& settings, const Domain& domain, const Geometry& geometry);

}  // namespace keel::wind
