#include "keel/spectral/transform.hpp"

#include <cmath>

#include "keel/runtime/ranks.hpp"
#include "keel/spectral/field_checks.hpp"
#include "keel/spectral/pipeline.hpp"
#include "keel/spectral/staging.hpp"

namespace keel::spectral {
namespace {

/// A transform and its adjoint share their factors, and differ in the direction of travel.
enum class Factors { of_inverse, of_direct };

TransformOptions checked(const TransformOptions& options) {
  if (!(options.radius > 0) || !std::isfinite(options.radius)) {
    throw Error(Status::bad_input, fmt::format("the sphere's radius is {}", options.radius),
                "Give a positive radius in metres.");
  }
  return options;
}

}  // namespace

template <class Real>
class Transform<Real>::Plan {
 public:
  Plan(Grid grid, int truncation, const TransformOptions& options)
      : distribution(std::move(grid), truncation, ranks::size(), checked(options).split_rings),
        spectral_size(distribution.spectral_size(ranks::rank())),
        points(distribution.points(ranks::rank()).size()),
        options_(options),
        pipeline_(distribution, ranks::rank()) {
    std::vector<double> potential(truncation + 1);
    for (int n = 1; n <= truncation; ++n) potential[n] = -options.radius / (n * (n + 1.0));
    potential_.assign(potential);
    per_metre_.assign(std::vector<double>(truncation + 1, 1 / options.radius));
    curl_.assign(std::vector<double>(truncation + 1, -1 / options.radius));
  }

  void synthesise(const Spectra<const Real>& spectra, const Grids<Real>& grids, Factors factors) {
    const bool on_host = check(spectra, grids, factors);
    in_batches(spectra.vorticity.count, on_host, [&](int first, int count) {
      const auto vorticity = first_stage_.read(spectra.vorticity.slice(first, count));
      const auto divergence = second_stage_.read(spectra.divergence.slice(first, count));
      for (const auto& route : wind_routes(vorticity, divergence, grids, factors)) {
        synthesise(route, first, count);
      }
    });
    in_batches(spectra.scalars.count, on_host, [&](int first, int count) {
      const auto scalars = first_stage_.read(spectra.scalars.slice(first, count));
      for (const auto& route : scalar_routes(scalars, grids, factors))
        synthesise(route, first, count);
    });
    if (on_host) wait_for_device();
  }

  /// The direct transform overwrites its result, and the adjoint of the inverse adds to it.
  void analyse(const Grids<const Real>& grids, const Spectra<Real>& spectra, Factors factors) {
    const bool on_host = check(spectra, grids, factors);
    const bool adding = factors == Factors::of_inverse;
    const auto open = [&](Stage<Real>& stage, const SpectralFields<Real>& fields) {
      return adding ? stage.read(fields) : stage.room(fields);
    };
    in_batches(spectra.vorticity.count, on_host, [&](int first, int count) {
      const auto vorticity = spectra.vorticity.slice(first, count);
      const auto divergence = spectra.divergence.slice(first, count);
      analyse(wind_routes(open(first_stage_, vorticity), open(second_stage_, divergence), grids,
                          factors),
              first, count, adding);
      first_stage_.write_back(vorticity);
      second_stage_.write_back(divergence);
    });
    in_batches(spectra.scalars.count, on_host, [&](int first, int count) {
      const auto scalars = spectra.scalars.slice(first, count);
      analyse(scalar_routes(open(first_stage_, scalars), grids, factors), first, count, adding);
      first_stage_.write_back(scalars);
    });
    if (on_host) wait_for_device();
  }

  void wind_spectra(const Spectra<const Real>& spectra, const SpectralFields<Real>& u,
                    const SpectralFields<Real>& v) {
    const int count = spectra.vorticity.count;
    check_fields("spectral vorticity", spectra.vorticity, count, spectral_size);
    check_fields("spectral divergence", spectra.divergence, count, spectral_size);
    check_fields("spectral u", u, count, spectral_size);
    check_fields("spectral v", v, count, spectral_size);
    if (count == 0) return;
    const auto routes =
        wind_routes(first_stage_.read(spectra.vorticity), second_stage_.read(spectra.divergence),
                    Grids<Real>{}, Factors::of_inverse);
    Stage<Real> stage(spectral_size);
    for (int component = 0; component < 2; ++component) {
      const SpectralFields<Real>& wind = component == 0 ? u : v;
      for_each_tile({pipeline_.basis().segments.size(), 3 * spectral_size * count * bytes_of<Real>},
                    CombineSpectra<Real>{pipeline_.basis(), routes[component].spectra,
                                         stage.room(wind), Divisor(count)});
      stage.write_back(wind);
    }
    wait_for_device();
  }

  std::vector<double> norms(const SpectralFields<const Real>& fields,
                            std::span<const double> metric) {
    const int degrees = distribution.truncation() + 1;
    check_fields("spectral fields", fields, fields.count, spectral_size);
    if (!metric.empty() && std::ssize(metric) != degrees) {
      throw Error(Status::bad_input, fmt::format("the metric has {} weights", metric.size()),
                  fmt::format("Give one for each of the {} degrees.", degrees));
    }
    const std::vector<double> ones(degrees, 1);
    const Buffer<double> weights("metric", metric.empty() ? ones : metric);
    Buffer<double> sums("sums of squares");
    std::vector<double> norms(fields.count);
    in_batches(fields.count, needs_staging(fields.memory), [&](int first, int count) {
      sums.reset(Index{degrees} * count);
      zero(sums.view());
      for_each({pipeline_.basis().columns.size() * count, spectral_size * count * bytes_of<Real>},
               SumSquares<Real>{pipeline_.basis(), first_stage_.read(fields.slice(first, count)),
                                weights.view(), sums.view(), count});
      // Adding the wavenumbers in order gives the same bits on any number of ranks.
      std::vector<double> by_wave = download(sums.view());
      ranks::sum(by_wave);
      for (std::size_t i = 0; i < by_wave.size(); ++i) norms[first + i % count] += by_wave[i];
    });
    for (double& norm : norms) norm = std::sqrt(norm);
    return norms;
  }

  const Distribution distribution;
  const Index spectral_size;
  const Index points;

 private:
  /// One Legendre transform, and the grid fields that share it: values and eastward derivatives.
  template <class S, class G>
  struct Route {
    Combination<S> spectra;
    RingScaling scaling;
    GridFields<G> values;
    GridFields<G> eastward;
  };

  /// U = (i m chi - H[psi]) / a and V = (i m psi + H[chi]) / a, with u = U / cos(latitude).
  template <class S, class G>
  std::vector<Route<S, G>> wind_routes(const SpectralView<S>& vorticity,
                                       const SpectralView<S>& divergence, const Grids<G>& grids,
                                       Factors factors) const {
    const bool direct = factors == Factors::of_direct;
    const View<const double> by_degree = (direct ? curl_ : potential_).view();
    const RingScaling scaling{.secants = 1, .weighted = direct};
    std::vector<Route<S, G>> routes{{{{}, divergence, vorticity, -1, by_degree}, scaling, grids.u},
                                    {{{}, vorticity, divergence, 1, by_degree}, scaling, grids.v}};
    if (direct) return routes;
    routes[0].eastward = grids.u_east;
    routes[1].eastward = grids.v_east;
    routes.push_back({{.plain = vorticity}, {}, grids.vorticity});
    routes.push_back({{.plain = divergence}, {}, grids.divergence});
    return routes;
  }

  template <class S, class G>
  std::vector<Route<S, G>> scalar_routes(const SpectralView<S>& scalars, const Grids<G>& grids,
                                         Factors factors) const {
    if (factors == Factors::of_direct)
      return {{{.plain = scalars}, {.weighted = true}, grids.scalars}};
    return {{{.plain = scalars}, {}, grids.scalars, grids.scalars_east},
            {{.meridional = scalars, .by_degree = per_metre_.view()},
             {.secants = 1},
             grids.scalars_north}};
  }

  template <class S, class G, class Work>
  void for_each_grid(const Route<S, G>& route, int first, int count, const Work& work) const {
    if (route.values.count > 0) work(route.values.slice(first, count), route.scaling);
    if (route.eastward.count == 0) return;
    work(route.eastward.slice(first, count), RingScaling{.factor = 1 / options_.radius,
                                                         .secants = route.scaling.secants + 1,
                                                         .eastward = true});
  }

  void synthesise(const Route<const Real, Real>& route, int first, int count) {
    if (route.values.count == 0 && route.eastward.count == 0) return;
    pipeline_.synthesise(route.spectra, count);
    for_each_grid(route, first, count,
                  [&](const GridFields<Real>& fields, const RingScaling& scaling) {
                    pipeline_.to_points(grid_stage_.room(fields), scaling);
                    grid_stage_.write_back(fields);
                  });
  }

  void analyse(const std::vector<Route<Real, const Real>>& routes, int first, int count,
               bool adding) {
    for (const auto& route : routes) {
      for_each_grid(route, first, count,
                    [&](const GridFields<const Real>& fields, const RingScaling& scaling) {
                      pipeline_.analyse(grid_stage_.read(fields), scaling, route.spectra, count,
                                        std::exchange(adding, true));
                    });
    }
  }

  /// Returns whether any array has to be copied to or from the device.
  template <class S, class G>
  bool check(const Spectra<S>& spectra, const Grids<G>& grids, Factors factors) const {
    bool on_host = false;
    const auto needed = [&](const char* name, const auto& fields, int count, Index size) {
      check_fields(name, fields, count, size);
      on_host = on_host || (count > 0 && needs_staging(fields.memory));
    };
    const bool direct = factors == Factors::of_direct;
    const auto grid = [&](const char* name, const GridFields<G>& fields, int count,
                          bool of_direct = false) {
      if (direct ? of_direct : fields.count != 0) needed(name, fields, count, points);
    };
    const int levels = spectra.vorticity.count;
    const int scalars = spectra.scalars.count;
    needed("spectral vorticity", spectra.vorticity, levels, spectral_size);
    needed("spectral divergence", spectra.divergence, levels, spectral_size);
    needed("spectral scalars", spectra.scalars, scalars, spectral_size);
    grid("grid vorticity", grids.vorticity, levels);
    grid("grid divergence", grids.divergence, levels);
    grid("u", grids.u, levels, true);
    grid("v", grids.v, levels, true);
    grid("grid scalars", grids.scalars, scalars, true);
    grid("northward derivatives", grids.scalars_north, scalars);
    grid("eastward derivatives of u", grids.u_east, levels);
    grid("eastward derivatives of v", grids.v_east, levels);
    grid("eastward derivatives", grids.scalars_east, scalars);
    return on_host;
  }

  /// Calls `work(first, count)` on batches of about equal size, the same on all ranks.
  template <class Work>
  void in_batches(int fields, bool on_host, const Work& work) {
    if (fields == 0) return;
    // On the CPU, a small batch keeps a column's inputs in the second-level cache.
    Index most = device().is_gpu ? 1024 : 24;
    if (options_.batch > 0) most = std::min<Index>(most, options_.batch);
    const Index staged = on_host ? (2 * spectral_size + points) * bytes_of<Real> : 0;
    const Index per_field = pipeline_.bytes_per_field() + staged + 1;
    if (const Index wanted = std::min<Index>(most, fields) * per_field; wanted > asked_bytes_) {
      asked_bytes_ = wanted;
      granted_bytes_ =
          std::clamp((granted_bytes_ + available_device_bytes()) / 2, granted_bytes_, wanted);
    }
    most = ranks::min(std::clamp<Index>(granted_bytes_ / per_field, 1, most));
    const Index even = round_up<Index>(ceil_div<Index>(fields, ceil_div<Index>(fields, most)), 4);
    const int batch = static_cast<int>(std::min(most, even));
    for (int first = 0; first < fields; first += batch)
      work(first, std::min(batch, fields - first));
  }

  TransformOptions options_;
  Pipeline<Real> pipeline_;
  Index asked_bytes_ = 0;
  Index granted_bytes_ = 0;  ///< For batches: at most half of what was free before the first.
  Stage<Real> first_stage_{spectral_size};
  Stage<Real> second_stage_{spectral_size};
  Stage<Real> grid_stage_{points};
  Buffer<double> potential_{"factors of degrees"};
  Buffer<double> per_metre_{"factors of degrees"};
  Buffer<double> curl_{"factors of degrees"};
};

template <class Real>
Transform<Real>::Transform(Grid grid, int truncation, const TransformOptions& options) {
  ranks::together([&] { plan_ = std::make_unique<Plan>(std::move(grid), truncation, options); });
}

template <class Real>
Transform<Real>::Transform(Transform&&) noexcept = default;

template <class Real>
Transform<Real>& Transform<Real>::operator=(Transform&&) noexcept = default;

template <class Real>
Transform<Real>::~Transform() = default;

template <class Real>
const Distribution& Transform<Real>::distribution() const {
  return plan_->distribution;
}

template <class Real>
Index Transform<Real>::spectral_size() const {
  return plan_->spectral_size;
}

template <class Real>
Index Transform<Real>::points() const {
  return plan_->points;
}

template <class Real>
void Transform<Real>::inverse(const Spectra<const Real>& spectra, const Grids<Real>& grids) {
  plan_->synthesise(spectra, grids, Factors::of_inverse);
}

template <class Real>
void Transform<Real>::direct(const Grids<const Real>& grids, const Spectra<Real>& spectra) {
  plan_->analyse(grids, spectra, Factors::of_direct);
}

template <class Real>
void Transform<Real>::inverse_adjoint(const Grids<const Real>& grids,
                                      const Spectra<Real>& spectra) {
  plan_->analyse(grids, spectra, Factors::of_inverse);
}

template <class Real>
void Transform<Real>::direct_adjoint(const Spectra<const Real>& spectra, const Grids<Real>& grids) {
  plan_->synthesise(spectra, grids, Factors::of_direct);
}

template <class Real>
void Transform<Real>::wind_spectra(const Spectra<const Real>& spectra,
                                   const SpectralFields<Real>& u, const SpectralFields<Real>& v) {
  plan_->wind_spectra(spectra, u, v);
}

template <class Real>
std::vector<double> Transform<Real>::norms(const SpectralFields<const Real>& fields,
                                           std::span<const double> metric) {
  return plan_->norms(fields, metric);
}

template class Transform<float>;
template class Transform<double>;

}  // namespace keel::spectral
