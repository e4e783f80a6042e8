#include "keel/wind/dual.hpp"

#include "keel/runtime/launch.hpp"
#include "keel/wind/overset.hpp"

namespace keel::wind {
namespace {

template <class Entry, class ValueOf>
void upload_column(Columns& field, int c, const Graph& graph, const Rows<Entry>& rows,
                   const ValueOf& value_of) {
  graph.arrange<double>(rows, value_of, [&](Index first, std::span<const double> values) {
    field.upload_column(c, values, first);
  });
}

template <class Entry>
void upload_vectors(Field<Vec3>& field, const Graph& graph, const Rows<Entry>& rows,
                    Vec3 Entry::* member) {
  for (int c = 0; c < 3; ++c)
    upload_column(field, c, graph, rows, [&](const Entry& entry) { return (entry.*member)[c]; });
}

Field<Vec3> copy_of(const Field<Vec3>& field) {
  Field<Vec3> twin = field.like();
  twin.assign(field);
  return twin;
}

}  // namespace

Dual::Dual(const Settings& settings, const Domain& domain, const Geometry& geometry)
    : settings_(settings),
      dimensions_(domain.mesh.dimensions),
      points_{domain.owned, domain.points()},
      halo_(domain.owned, domain.ghosts),
      links_(geometry.links),
      patches_("patches", geometry.patches.entries),
      conditions_("conditions", domain.conditions),
      neighbours_(geometry.gradient_weights),
      gradient_weights_("gradient weights", {neighbours_.places()}) {
  upload_vectors(area_, links_, geometry.links, &Link::area);
  upload_vectors(span_, links_, geometry.links, &Link::span);
  upload_vectors(gradient_weights_, neighbours_, geometry.gradient_weights,
                 &GradientWeight::weight);
  upload_column(weight_, 0, links_, geometry.links, [](const Link& link) {
    return dot(link.area, link.area) / dot(link.area, link.span);
  });
  volume_.fill(domain.owned, [&](Index local) { return geometry.volumes[local]; });
  halo_.fill(volume_);
  position_.fill(domain.points(), [&](Index local) { return domain.positions[local]; });
  patch_starts_.assign(
      std::vector<int>(geometry.patches.starts.begin(), geometry.patches.starts.end()));
  set_flags(domain, geometry);
  if (moves()) prepare_motion(domain);
  if (!settings.overset.grids.empty())
    overset_ = std::make_unique<Overset>(settings, domain, halo_);
}

Dual::~Dual() = default;

void Dual::set_flags(const Domain& domain, const Geometry& geometry) {
  using Kind = Condition::Kind;
  std::vector<Flags> flags(domain.owned);
  for (const Patch& patch : geometry.patches.entries) {
    const Condition& condition = domain.conditions[patch.condition];
    const auto set = [&](int bit, bool value) {
      flags[patch.point] |= static_cast<int>(value) << bit;
    };
    for (int scalar = 0; scalar < scalar_count; ++scalar)
      set(scalar, condition.fixes_scalar[scalar]);
    set(velocity, condition.kind == Kind::inflow || condition.kind == Kind::wall);
    set(wall_distance, condition.is_wall());
    set(open_bit, condition.kind == Kind::open);
  }
  for (const int point : domain.pins) flags[point] |= 1 << pressure;
  pinned_point_ = domain.deck_pin;
  flags_.assign(flags);
  for (const Condition& condition : domain.conditions)
    has_open_boundary_ |= condition.kind == Kind::open;
}

void Dual::prepare_motion(const Domain& domain) {
  std::vector<int> bodies(domain.points());
  for (int point = 0; point < domain.points(); ++point)
    bodies[point] = domain.body_of_block[domain.block_of(point)];
  bodies_.assign(bodies);
  area_at_rest_ = copy_of(area_);
  span_at_rest_ = copy_of(span_);
  position_at_rest_ = copy_of(position_);
  patches_at_rest_.reset(patches_.size());
  copy(patches_at_rest_.view(), patches_.view());
  mesh_velocity_ = {"mesh velocity", points_};
  swept_excess_ = {"swept volumes", points_};
}

DualView Dual::view() const {
  return {links_.pattern(),
          area_,
          span_,
          weight_,
          volume_,
          position_,
          flags_.view(),
          patch_starts_.view(),
          patches_.view(),
          conditions_.view(),
          mesh_velocity_,
          swept_excess_};
}

void Dual::place(double time) {
  const bool is_first = std::isnan(std::exchange(time_, time));
  if (moves()) {
    host_poses_ = poses_at(settings_.bodies, time);
    poses_.assign(host_poses_);
    for_each(each_point_and_ghost(9), PlacePoints{bodies_.view(), poses_.view(), position_at_rest_,
                                                  position_, mesh_velocity_});
    DualView at_rest = view();
    at_rest.area = area_at_rest_;
    at_rest.span = span_at_rest_;
    at_rest.patches = patches_at_rest_.view();
    // Only moving points cost much, and there may be few.
    for_each(each_point(1), TurnVolumes{at_rest, bodies_.view(), poses_.view(), area_, span_,
                                        patches_.view(), swept_excess_});
  }
  if (overset_ && (is_first || moves())) overset_->connect(host_poses_, time, flags_.view());
}

void Dual::complete(Columns& field) const {
  halo_.fill(field);
  if (!overset_ || field.empty()) return;
  overset_->interpolate(field);
  halo_.fill(field);
}

template <class T>
void Dual::take_gradient(Unknown unknown, const Field<T>& values,
                         Field<GradientOf<T>>& gradient) const {
  const bool by_elements = settings_.schemes[unknown].has_element_gradient;
  const Graph& graph = by_elements ? neighbours_ : links_;
  for_each({points_.owned, graph.bytes(24, 12 + 32 * width_of<T>)},
           TakeGradient<T>{view(), graph.pattern(), by_elements ? gradient_weights_ : area_,
                           by_elements ? 1 : 0.5, by_elements ? bodies_.view() : View<const int>{},
                           poses_.view(), unknown, time_, values, gradient});
  complete(gradient);
}

template void Dual::take_gradient(Unknown, const Field<double>&, Field<Vec3>&) const;
template void Dual::take_gradient(Unknown, const Field<Vec3>&, Field<Mat3>&) const;

void Dual::mix(double keep, Columns& y, double add, const Columns& x) const {
  for_each(each_point_and_ghost(3 * y.width()), MixFields{keep, y.out(), add, x.in(), y.width()});
}

In<double> Dual::iblank() const { return overset_ ? overset_->iblank() : In<double>{}; }

}  // namespace keel::wind
