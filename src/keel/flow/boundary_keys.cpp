#include <fmt/format.h>

#include <cmath>

#include "keel/flow/key_readers.hpp"

namespace keel::flow {
namespace {

std::string face_name(int axis, int side) {
  return fmt::format("{}{}", "xyz"[axis], side == 0 ? "lo" : "hi");
}

/// The kind that a face's `type` gives, if it has one.
std::optional<BoundaryKind> read_named_kind(Section& face) {
  constexpr int kinds = 5;
  const int word = face.needed_if(false).choice<int>(
      "type", "", "The kind of boundary, in place of ns.lo_bc or ns.hi_bc.",
      {{"mass_inflow", "pressure_outflow", "symmetry", "slip_wall", "no_slip_wall", "mi", "po",
        "sym", "sw", "nsw"},
       {"pressure_inflow", "pi"}});
  if (!face.has("type")) return std::nullopt;
  return static_cast<BoundaryKind>(1 + word % kinds);
}

BoundaryKind agreed_kind(Section& face, Section& ns, const std::string& code_key,
                         std::optional<Index> code, bool is_periodic) {
  const std::optional<BoundaryKind> named = read_named_kind(face);
  const BoundaryKind kind = named.value_or(static_cast<BoundaryKind>(code.value_or(0)));
  if (!face.sound({"type"}) || !ns.sound({code_key})) return kind;
  const auto complain = [&](const std::string& cause, const std::string& remedy) {
    named || !code ? face.complain("type", cause, remedy) : ns.complain(code_key, cause, remedy);
  };
  if (is_periodic) {
    // IAMR lets a code of 0 outvote a name.
    if (code.value_or(static_cast<Index>(kind)) != 0) {
      complain(
          fmt::format("{} has a boundary, but its axis is periodic", face.name()),
          fmt::format("Give it 0 in ns.{} and no type, or change geometry.is_periodic.", code_key));
    }
    return BoundaryKind::periodic;
  }
  if (named && code && *code != static_cast<Index>(kind)) {
    complain(fmt::format("{}.type is boundary {}, but ns.{} gives it {}", face.name(),
                         static_cast<int>(kind), code_key, *code),
             "Make them agree, or remove one.");
  } else if (kind == BoundaryKind::periodic) {
    complain(fmt::format("{} has no boundary, and its axis is not periodic", face.name()),
             fmt::format("Set {}.type or ns.{}, or change geometry.is_periodic.", face.name(),
                         code_key));
  }
  return kind;
}

/// Values that this kind of face has no use for are read and dropped, as in IAMR.
Boundary read_values(Section& face, BoundaryKind kind, int axis, Settings& settings) {
  const bool is_inflow = kind == BoundaryKind::inflow;
  const bool may_move = is_inflow || kind == BoundaryKind::no_slip_wall;
  const auto note_unused = [&](const std::string& key) {
    settings.notes.push_back(fmt::format("{} has no effect on this boundary.", face.spelling(key)));
  };
  const auto function = [&](Quantity quantity, bool is_used) -> std::optional<Formula> {
    auto formula =
        read_function(face, quantity, "A formula of x, y, z and t, in place of the number.");
    if (is_used && settings.has(quantity)) return formula;
    if (formula) note_unused(name_of(quantity) + "_function");
    return std::nullopt;
  };
  const auto scalar = [&](Quantity quantity, double fallback, const Range& range) {
    const double value = face.real(name_of(quantity), fallback,
                                   "The value at an inflow. Walls pass no heat or tracer.",
                                   is_inflow ? range : Range{});
    if (!is_inflow && value != fallback) note_unused(name_of(quantity));
    return Given{value, function(quantity, is_inflow)};
  };
  Boundary boundary{.kind = kind};
  const Real3 velocity = read_point(face, "velocity", 0,
                                    "The velocity of an inflow, or of a no-slip wall along itself.",
                                    may_move ? settings.domain.dimensions : 0);
  for (int d = 0; d < 3; ++d) {
    const bool is_used = is_inflow || (may_move && d != axis);
    boundary.velocity[d] = {is_used ? velocity[d] : 0, function(static_cast<Quantity>(d), is_used)};
  }
  if (face.has("velocity") && !may_move && axis < settings.domain.dimensions)
    note_unused("velocity");
  if (!is_inflow && velocity[axis] != 0) {
    settings.notes.push_back(
        fmt::format("a wall moves only along itself, so the {} of {}.velocity has no effect.",
                    "xyz"[axis], face.name()));
  }
  boundary.density = scalar(Quantity::density, 1, Range::above(0));
  boundary.tracers = {scalar(Quantity::tracer, 0, {}), scalar(Quantity::tracer2, 0, {})};
  boundary.temperature = scalar(Quantity::temp, 1, Range::above(0));
  if (face.real("pressure", 0, "The pressure at an outflow, which must be 0.") != 0 &&
      kind == BoundaryKind::outflow) {
    face.complain("pressure", "keel does not have outflows at a pressure other than 0",
                  "Remove the key; only differences of pressure matter.");
  }
  return boundary;
}

/// Without an outflow, what enters must provably leave through the other inflow faces.
void require_a_way_out(Keys& keys, const Settings& settings) {
  const Domain& domain = settings.domain;
  std::optional<std::pair<int, int>> inflow;
  double net = 0;
  double gross = 0;
  bool is_known = !settings.body.exists();
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    for (int side = 0; side < 2; ++side) {
      const Boundary& boundary = settings.boundaries[axis][side];
      const Given& speed = boundary.velocity[axis];
      if (boundary.kind == BoundaryKind::outflow) return;
      if (speed.constant == 0 && !speed.formula) continue;
      if (!inflow) inflow = {axis, side};
      is_known = is_known && !speed.formula;
      const double rate = speed.constant / (domain.upper[axis] - domain.lower[axis]);
      net += side == 0 ? rate : -rate;
      gross += std::abs(rate);
    }
  }
  if (!inflow || (is_known && std::abs(net) <= 1e-14 * gross)) return;
  Section face = keys.section(face_name(inflow->first, inflow->second));
  face.complain(face.has("velocity") ? "velocity"
                                     : name_of(static_cast<Quantity>(inflow->first)) + "_function",
                fmt::format("{} is an inflow, but the domain has no outflow", face.name()),
                "Make a face pressure_outflow (2 in ns.lo_bc or ns.hi_bc).");
}

}  // namespace

void read_boundary_keys(Keys& keys, Settings& settings) {
  const int dimensions = settings.domain.dimensions;
  Section ns = keys.section("ns");
  const std::array<std::string, 2> code_keys{"lo_bc", "hi_bc"};
  const std::array<std::string, 2> helps{
      "The lower boundary of each axis: 0 periodic, 1 inflow, 2 outflow, 3 symmetry, 4 slip wall, "
      "5 no-slip wall.",
      "The upper ones."};
  bool is_sound = keys.section("geometry").sound({"is_periodic"});
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      // The reference lists one face for all six.
      if (keys.only_declares() && axis + side > 0) return;
      const auto read_codes = [&](int of) {
        return ns.integers(code_keys[of], std::vector<Index>{}, helps[of], Count::first(dimensions),
                           {0, 5});
      };
      const std::array codes{read_codes(0), read_codes(1)};
      Section face = keys.section(face_name(axis, side));
      BoundaryKind kind = BoundaryKind::periodic;
      if (axis < dimensions && keys.section("geometry").sound({"is_periodic"})) {
        const auto code = codes[side].empty() ? std::nullopt : std::optional(codes[side][axis]);
        kind = agreed_kind(face, ns, code_keys[side], code, settings.domain.is_periodic[axis]);
      } else {
        read_named_kind(face);
      }
      is_sound = is_sound && face.sound({"type"}) && ns.sound({code_keys[side]});
      settings.boundaries[axis][side] = read_values(face, kind, axis, settings);
    }
  }
  if (is_sound) require_a_way_out(keys, settings);
}

}  // namespace keel::flow
