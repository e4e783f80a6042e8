#include "keel/lattice/hmc.hpp"

#include <functional>

#include "keel/lattice/expression.hpp"

namespace keel::lattice {

/// The W for which U_mu -> exp(P) U_mu changes -2 Re (Y, H X) by Re Tr P W.
struct FermionForce {
  static constexpr bool per_site = false;
  Read<ColourMatrix> u;
  Read<Spinor> x;
  Read<Spinor> y;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    using R = typename S::Real;
    const S here{site.map, site.at, site.parity, 0};
    const int mu = site.copy;
    const auto ahead = here.step(mu, 1);
    // Summed over the spins, (1 + s g) a times b^+ is the same for the two projections.
    const auto halves = [&](const auto& a, const auto& b, const R& sign) {
      return outer(project_along(mu, sign, a.at(ahead)), project_along(mu, sign, b.at(here)));
    };
    return u.at(site) * (halves(x, y, R(-1)) + halves(y, x, R(1)));
  }
  void survey(Needs& needs) const {
    u.survey(needs);
    needs.shifted(0, 1, [&] {
      x.survey(needs);
      y.survey(needs);
    });
  }
};

namespace {

/// Pushes the momenta and lets the links drift in turn, joining the pushes of adjacent steps.
void minimum_norm(double length, int steps, const std::function<void(double)>& push,
                  const std::function<void(double)>& drift) {
  constexpr double lambda = 0.1931833275037836;
  const double step = length / steps;
  push(lambda * step);
  for (int done = 1; done <= steps; ++done) {
    drift(step / 2);
    push((1 - 2 * lambda) * step);
    drift(step / 2);
    push((done < steps ? 2 : 1) * lambda * step);
  }
}

}  // namespace

KEEL_LAUNCHES Hmc::Hmc(const Lattice& lattice, const HmcSettings& settings) : settings_(settings) {
  require(settings.steps > 0 && settings.gauge_steps > 0, "a trajectory needs at least one step");
  if (settings.mass) phi_.emplace(lattice);
}

KEEL_LAUNCHES void Hmc::refresh_pseudofermion(const GaugeField& u, const Draw& draw) {
  if (!phi_) return;
  fill_gaussian(*phi_, draw);
  const Fermion<double> eta = take_parity(*phi_, odd);
  Fermion<double> image = eta.like();
  Dirac<double>({u, settings_.boundary}, wilson()).schur(image, eta, Dagger::yes);
  phi_->storage().clear();
  put_parity(*phi_, odd, image);
}

KEEL_LAUNCHES Field<Spinor> Hmc::solve_adjoint(Solver& solver) const {
  Field<Spinor> y(phi_->lattice());
  y = times_gamma<gamma5>(*phi_);
  solver.solve(y, y);
  y = times_gamma<gamma5>(y);
  return y;
}

KEEL_LAUNCHES double Hmc::action(const GaugeField& u) const {
  const double gauge = 6 * settings_.beta * u.lattice()->volume() * (1 - plaquette(u));
  if (!phi_) return gauge;
  Solver solver(u, wilson(), {.tolerance = max(settings_.tolerance / 100, 1e-14)});
  Field<Spinor> y = solve_adjoint(solver);
  y.on(even) = Spinor::zero();
  return gauge + norm2(y);
}

KEEL_LAUNCHES double Hmc::kinetic_energy(const GaugeField& momenta) { return norm2(momenta) / 2; }

KEEL_LAUNCHES void Hmc::push_by_gauge(GaugeField& momenta, double step, const GaugeField& u) const {
  add_plaquette_force(momenta, 1, -step * settings_.beta / 3, u);
}

KEEL_LAUNCHES void Hmc::push_by_fermions(GaugeField& momenta, double step,
                                         const GaugeField& u) const {
  if (!phi_) return;
  // Solving on all sites supplies the even parts of X and Y, through which the Schur complement's
  // variation is that of H alone.
  Solver solver(u, wilson(), {.tolerance = settings_.tolerance});
  const Field<Spinor> y = solve_adjoint(solver);
  Field<Spinor> x = y;
  x.on(even) = Spinor::zero();
  solver.solve(x, x);
  const GaugeField phased = with_phases(u, settings_.boundary);
  momenta += step * to_algebra(FermionForce{to_node(phased), to_node(x), to_node(y)});
}

KEEL_LAUNCHES void Hmc::integrate(GaugeField& u, GaugeField& momenta, double length) const {
  const auto move_quenched = [&](double time, int steps) {
    minimum_norm(
        time, steps, [&](double step) { push_by_gauge(momenta, step, u); },
        [&](double step) { rotate_links(u, step, momenta); });
    reunitarise(u);
  };
  if (!phi_) return move_quenched(length, settings_.steps);
  minimum_norm(
      length, settings_.steps, [&](double step) { push_by_fermions(momenta, step, u); },
      [&](double time) { move_quenched(time, settings_.gauge_steps); });
}

KEEL_LAUNCHES Hmc::Trajectory Hmc::update(GaugeField& u, Draw draw, bool metropolis) {
  const auto use = [&](std::uint16_t number) { return Draw{draw.seed, draw.step, number}; };
  GaugeField momenta(u.lattice());
  fill_momenta(momenta, use(0));
  refresh_pseudofermion(u, use(1));
  const double before = kinetic_energy(momenta) + action(u);
  GaugeField proposal = u;
  integrate(proposal, momenta, settings_.length);
  const double change = kinetic_energy(momenta) + action(proposal) - before;
  const bool accepted =
      std::isfinite(change) && (!metropolis || uniform(use(2)) < std::exp(-change));
  if (accepted) u = proposal;
  return {change, accepted};
}

}  // namespace keel::lattice
