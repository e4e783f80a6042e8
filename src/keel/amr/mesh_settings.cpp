#include <fmt/format.h>

#include <cmath>

#include "keel/amr/settings.hpp"

namespace keel::amr {
namespace {

constexpr Range cell_counts{1, 1 << 30};

std::string axis_key(const char* pattern, int axis) {
  return fmt::format(fmt::runtime(pattern), axis + 1);
}

std::string remedy_for_block_size(int cells, int size) {
  int smaller = 0;
  int larger = cells;
  for (int factor = 1; factor <= cells / factor; ++factor) {
    if (cells % factor != 0) continue;
    for (const int divisor : {factor, cells / factor}) {
      if (divisor >= 4 && divisor < size) smaller = std::max(smaller, divisor);
      if (divisor > size) larger = std::min(larger, divisor);
    }
  }
  const Index fitting = round_up<Index>(cells, size);
  return fmt::format("Use {}{}, or make the mesh {}{} cells wide.",
                     smaller > 0 && smaller != larger ? fmt::format("{} or ", smaller) : "", larger,
                     fitting > size ? fmt::format("{} or ", fitting - size) : "", fitting);
}

void read_axis(Section& domain, Section& block, int d, mesh::Geometry& geometry) {
  const std::string axis(1, "xyz"[d]);
  const std::string count_key = axis_key("nx{}", d);
  const std::string lower_key = axis_key("x{}min", d);
  const std::string upper_key = axis_key("x{}max", d);
  const int cells =
      domain.integer(count_key, required, "The root cells along " + axis + ".", cell_counts);
  geometry.lower[d] = domain.real(lower_key, required, "The lower end of " + axis + ".");
  geometry.upper[d] = domain.real(upper_key, required, "The upper end of " + axis + ".");
  const double width = geometry.upper[d] - geometry.lower[d];
  if (!(width > 0 && std::isfinite(width))) {
    if (domain.sound({lower_key})) {
      domain.complain(upper_key,
                      fmt::format("{} = {} is not above {} = {}", upper_key, geometry.upper[d],
                                  lower_key, geometry.lower[d]),
                      "Give the domain a positive width.");
    }
    geometry.lower[d] = 0;
    geometry.upper[d] = 1;
  }

  const std::vector<std::string> side_keys{axis_key("ix{}_bc", d), axis_key("ox{}_bc", d)};
  for (int side = 0; side < 2; ++side) {
    geometry.sides[d][side] = domain.choice<mesh::Side>(
        side_keys[side], "outflow",
        fmt::format("The {} side along {}.", side == 0 ? "lower" : "upper", axis),
        {{"periodic", "outflow", "reflecting"}, {"user", "inflow"}});
  }
  const auto is_periodic = [&](int side) {
    return geometry.sides[d][side] == mesh::Side::periodic;
  };
  if (cells > 1 && is_periodic(0) != is_periodic(1) && domain.sound(side_keys)) {
    domain.complain(
        side_keys[is_periodic(0) ? 0 : 1], "only one side along " + axis + " is periodic",
        fmt::format("Make both {} periodic, or neither.", fmt::join(side_keys, " and ")));
  }
  domain.real(axis_key("x{}rat", d), 1, "Cells are of equal width.", {1, 1});

  int size = block.integer(
      count_key, 0, "The cells of a block along " + axis + "; by default, those of the mesh.",
      cell_counts);
  if (size == 0 || (cells == 1 && d > 0)) size = cells;
  Section& source = block.has(count_key) ? block : domain;
  if (domain.sound({count_key}) && block.sound({count_key})) {
    if (cells % size != 0) {
      block.complain(
          count_key,
          fmt::format("block size {} does not divide the {} cells along {}", size, cells, axis),
          remedy_for_block_size(cells, size));
    } else if (size < 4 && (cells > 1 || d == 0)) {
      source.complain(count_key,
                      fmt::format("blocks of {} cells along {} are too small", size, axis),
                      "Use at least 4.");
    }
  }
  geometry.block_size[d] = size;
  geometry.root_blocks[d] = std::max(1, cells / size);
  if (cells > 1) geometry.dimensions = d + 1;
}

/// Refuses a level whose blocks could not be numbered, or whose cells could not be told apart.
int checked_level(Section& section, const std::string& key, int level,
                  const mesh::Geometry& geometry) {
  for (int d = 0; d < geometry.dimensions; ++d) {
    const double reach = std::max(std::abs(geometry.lower[d]), std::abs(geometry.upper[d]));
    if (geometry.blocks_across(level, d) > mesh::most_blocks_across ||
        geometry.cell_width(level, d) < 1e-14 * reach) {
      section.complain(key, fmt::format("level {} is too fine for this domain", level),
                       "A level may be 2^30 blocks wide, with cells of 1e-14 of the largest "
                       "coordinate. Use fewer levels.");
      return 0;
    }
  }
  return level;
}

mesh::Region read_region(Section section, const MeshSettings& settings, bool is_in_use) {
  const mesh::Geometry& geometry = settings.geometry;
  mesh::Region region{};
  for (int d = 0; d < 3; ++d) {
    const bool matters = is_in_use && d < geometry.dimensions;
    Section axis = section.needed_if(matters);
    const std::string lower_key = axis_key("x{}min", d);
    const std::string upper_key = axis_key("x{}max", d);
    region.lower[d] =
        axis.real(lower_key, required, "The region's lower end, if the axis is in use.");
    region.upper[d] =
        axis.real(upper_key, required, "The region's upper end, if the axis is in use.");
    if (!matters || !section.sound({lower_key, upper_key})) continue;
    if (region.lower[d] > region.upper[d] || region.lower[d] < geometry.lower[d] ||
        region.upper[d] > geometry.upper[d]) {
      section.complain(
          region.upper[d] > geometry.upper[d] ? upper_key : lower_key,
          fmt::format("the region from {} to {} is not a part of the domain, {} to {}",
                      region.lower[d], region.upper[d], geometry.lower[d], geometry.upper[d]),
          "Put its ends in order, and within the domain.");
    }
  }
  region.level = section.needed_if(is_in_use).integer(
      "level", required, "Counted from the root, which is 0.", {1, mesh::deepest_level});
  if (!is_in_use) return region;
  if (settings.is_adaptive && region.level > settings.finest_level) {
    section.complain("level",
                     fmt::format("level {} needs a numlevel above {}", region.level, region.level),
                     "Raise numlevel in <parthenon/mesh>, which counts the root too.");
  }
  checked_level(section, "level", region.level, geometry);
  return region;
}

}  // namespace

MeshSettings read_mesh_settings(Keys& keys) {
  Section domain = keys.section("parthenon/mesh");
  Section block = keys.section("parthenon/meshblock");
  MeshSettings settings;
  mesh::Geometry& geometry = settings.geometry;
  geometry.dimensions = 1;
  for (int d = 0; d < 3; ++d) read_axis(domain, block, d, geometry);
  const Int3& size = geometry.block_size;
  if (geometry.dimensions == 3 && size[1] * geometry.root_blocks[1] == 1) {
    domain.complain("nx2", "nx2 is 1 while nx3 is not", "Lay a 2D problem in x and y.");
  }
  if (static_cast<double>(size[0]) * size[1] * size[2] > mesh::most_cells_in_block) {
    block.complain("nx1",
                   fmt::format("blocks of {} x {} x {} cells are past the limit of 2^30", size[0],
                               size[1], size[2]),
                   "Set smaller blocks in <parthenon/meshblock>, such as 128 cells a side.");
  }

  enum class Refinement { none, fixed, adaptive };
  const auto refinement = domain.choice<Refinement>(
      "refinement", "none", "How the mesh is refined.", {{"none", "static", "adaptive"}});
  settings.is_adaptive = refinement == Refinement::adaptive;
  const int levels =
      domain.integer("numlevel", 1, "The levels of an adaptive mesh, the root included.",
                     {1, mesh::deepest_level + 1});
  settings.finest_level =
      checked_level(domain, "numlevel", settings.is_adaptive ? levels - 1 : 0, geometry);
  settings.derefine_count =
      domain.integer("derefine_count", 10,
                     "The cycles in a row for which a block must ask to be merged.", {0, 1e9});
  settings.ghost_cells = domain.integer(
      "nghost", 2, "The ghost cells in dumps that ask for them, and in advection's criterion.",
      {1, mesh::deepest_halo});
  domain.ignore({"pack_size", "num_threads", "refinement_in_one_min_nbufs", "multigrid",
                 "deref_count", "do_coalesced_comms"});

  for (const Section& section : keys.sections("parthenon/static_refinement")) {
    const mesh::Region region = read_region(section, settings, refinement != Refinement::none);
    if (refinement != Refinement::none) settings.regions.push_back(region);
  }
  return settings;
}

}  // namespace keel::amr
