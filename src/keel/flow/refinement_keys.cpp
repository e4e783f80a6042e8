#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "keel/flow/key_readers.hpp"
#include "keel/input/complaints.hpp"

namespace keel::flow {
namespace {

constexpr int most_levels = 20;
constexpr double most_cells_across = 1 << 30;

/// The last value also serves the levels after it.
template <class T, class From>
std::vector<T> for_each_level(const std::vector<From>& values, int levels) {
  std::vector<T> extended(values.begin(), values.end());
  extended.resize(levels, extended.back());
  return extended;
}

Quantity read_tested_quantity(Section section, bool is_needed, const Settings& settings) {
  const std::string name = section.needed_if(is_needed).text(
      "field_name", required, "The state or derived field that is tested.");
  std::vector<std::string> names;
  for (int n = 0; n < static_cast<int>(Quantity::vfrac); ++n) {
    const auto quantity = static_cast<Quantity>(n);
    if (!settings.has(quantity)) continue;
    if (lower_case(name) == names.emplace_back(name_of(quantity))) return quantity;
  }
  if (is_needed) {
    section.complain(
        "field_name", fmt::format("this run has no field \"{}\"", name),
        suggestion(name, names) + fmt::format("Use one of: {}.", fmt::join(names, ", ")));
  }
  return Quantity::mag_vort;
}

/// In the order in which IAMR looks for them, which is that of Indicator::Test.
const std::array<std::pair<std::string, std::string>, 4> test_keys{
    {{"value_greater", "Tags where the field is at least this; one value, or one for each level."},
     {"value_less", "Tags where it is at most this."},
     {"vorticity_greater", "Tags where the vorticity is at least this times 2^level."},
     {"adjacent_difference_greater",
      "Tags where the field differs from a neighbour by at least this; a derived one, within its "
      "block."}}};

Indicator read_indicator(Section section, const std::string& name, const Settings& settings) {
  using Test = Indicator::Test;
  const int levels = settings.refinement.max_level;
  Indicator indicator{.name = name};
  for (std::size_t n = 0; n < test_keys.size(); ++n) {
    const auto values = section.reals(test_keys[n].first, std::vector<double>{},
                                      test_keys[n].second, Count::at_least(1));
    if (values.empty() || indicator.test != Test::box) continue;
    indicator.test = static_cast<Test>(n);
    indicator.thresholds = for_each_level<double>(values, levels);
  }
  const bool names_a_field = indicator.test != Test::box && indicator.test != Test::vorticity;
  const Quantity quantity = read_tested_quantity(section, names_a_field, settings);
  if (names_a_field) indicator.quantity = quantity;
  for (int level = 0; indicator.test == Test::vorticity && level < levels; ++level)
    indicator.thresholds[level] *= std::ldexp(1.0, level);

  const bool has_box = section.has("in_box_lo") || section.has("in_box_hi");
  const int dimensions = settings.domain.dimensions;
  const Region box{
      read_point(section.needed_if(has_box), "in_box_lo", required,
                 "The lower corner of the box in which cells are tagged, if any.", dimensions),
      read_point(section.needed_if(has_box), "in_box_hi", required, "Its upper corner.",
                 dimensions)};
  if (has_box) indicator.region = box;
  for (int d = 0; has_box && section.sound({"in_box_lo"}) && d < dimensions; ++d) {
    if (box.lower[d] > box.upper[d])
      section.complain("in_box_hi", fmt::format("the box is upside down along {}", "xyz"[d]),
                       "Put in_box_hi above in_box_lo.");
  }
  indicator.max_level = static_cast<int>(
      std::min<Index>(levels, section.integer("max_level", most_levels,
                                              "Only levels below this are tagged.", {.least = 0})));
  indicator.start_time =
      section.real("start_time", -infinity, "Nothing is tagged before this time,");
  indicator.end_time = section.real("end_time", infinity, "or after this one.");
  return indicator;
}

std::vector<Indicator> read_indicators(Keys& keys, const Settings& settings) {
  Section amr = keys.section("amr");
  const std::vector<std::string> names = amr.list(
      "refinement_indicators", "Names of tests that tag cells, each with its keys under amr.NAME.");
  if (keys.only_declares()) return {read_indicator(keys.section("amr.NAME"), "", settings)};
  std::vector<Indicator> indicators;
  std::set<std::string> listed{"amr."};
  for (const std::string& name : names) {
    if (!listed.insert(lower_case("amr." + name)).second) continue;
    if (keys.has_block("amr." + name))
      indicators.push_back(read_indicator(keys.section("amr." + name), name, settings));
    if (keys.has_block("amr." + name) &&
        (indicators.back().test != Indicator::Test::box || indicators.back().region))
      continue;
    amr.complain("refinement_indicators",
                 fmt::format("the refinement indicator \"{}\" has no test", name),
                 fmt::format("Set amr.{}.value_greater, value_less, vorticity_greater, "
                             "adjacent_difference_greater or in_box_lo.",
                             name));
  }
  for (Section& unlisted : keys.sections("amr.")) {
    if (listed.contains(lower_case(unlisted.name()))) continue;
    std::vector<std::string> names_of_keys{"field_name", "in_box_lo",  "in_box_hi",
                                           "max_level",  "start_time", "end_time"};
    for (const auto& [key, help] : test_keys) names_of_keys.push_back(key);
    std::erase_if(names_of_keys, [&](const std::string& key) { return !unlisted.has(key); });
    unlisted.ignore(names_of_keys);
  }
  return indicators;
}

/// The file gives the number of refined levels, then for each its number of boxes and the boxes,
/// one item a line and in cells of the level below. Nothing if it is not of that form.
std::optional<std::vector<std::vector<CellRange>>> parse_fixed_grids(const std::string& text,
                                                                     const Settings& settings) {
  std::vector<std::string> lines = split_lines(text);
  std::erase_if(lines, [](const std::string& line) { return trimmed(line).empty(); });
  std::size_t next = 0;
  const auto numbers = [&](int count) -> std::optional<std::vector<int>> {
    std::string line = next < lines.size() ? lines[next++] : "";
    std::replace_if(
        line.begin(), line.end(), [](char c) { return c == '(' || c == ')' || c == ','; }, ' ');
    std::istringstream words(line);
    std::vector<int> values(count, -1);
    for (int& value : values) words >> value;
    if (words.fail() || *std::min_element(values.begin(), values.end()) < 0) return std::nullopt;
    return values;
  };
  const int dimensions = settings.domain.dimensions;
  const auto levels = numbers(1);
  if (!levels) return std::nullopt;
  std::vector<std::vector<CellRange>> grids(settings.refinement.max_level);
  Index scale = 1;
  for (int level = 0; level < std::min((*levels)[0], settings.refinement.max_level); ++level) {
    const auto count = numbers(1);
    if (!count) return std::nullopt;
    for (int n = 0; n < (*count)[0]; ++n) {
      const auto corners = numbers(2 * dimensions);
      if (!corners) return std::nullopt;
      CellRange& range = grids[level].emplace_back();
      for (int d = 0; d < dimensions; ++d) {
        range.first[d] = (*corners)[d];
        range.last[d] = (*corners)[dimensions + d];
        if (range.first[d] > range.last[d] || range.last[d] >= scale * settings.domain.cells[d])
          return std::nullopt;
      }
    }
    scale *= settings.refinement.ratios[level];
  }
  return grids;
}

void read_fixed_grids(Section& amr, Settings& settings) {
  const std::filesystem::path path =
      read_path(amr, "regrid_file", "", "A file of boxes to refine, in place of any tags.");
  if (path.empty() || settings.refinement.max_level == 0 ||
      !amr.sound({"ref_ratio", "max_level", "n_cell"}))
    return;
  settings.refinement.grid_file = path;
  try {
    settings.refinement.fixed_grids = parse_fixed_grids(read_deck_text(path), settings);
  } catch (const Error&) {
    return amr.complain("regrid_file", fmt::format("{} cannot be read", path.string()),
                        "Name a text file of at most 1 MiB.");
  }
  if (settings.refinement.fixed_grids) return;
  amr.complain("regrid_file",
               fmt::format("{} is not a list of boxes inside the domain", path.string()),
               "Give the number of refined levels, then for each its number of boxes and a line "
               "such as ((4,4) (31,31) (0,0)) for each box, in cells of the level below.");
}

}  // namespace

void read_refinement_keys(Keys& keys, Settings& settings) {
  Section amr = keys.section("amr");
  Refinement& refinement = settings.refinement;
  refinement.max_level = static_cast<int>(amr.integer(
      "max_level", required, "The finest level; 0 for a uniform mesh.", {0, most_levels}));
  const auto per_level = [&](const std::string& key, Index fallback, const std::string& help,
                             const Range& range) {
    return for_each_level<int>(
        amr.integers(key, std::vector{fallback}, help, Count::at_least(1), range),
        refinement.max_level);
  };
  refinement.ratios = per_level("ref_ratio", 2, "2 or 4, from each level to the next.", {1, 64});
  double cells_across =
      *std::max_element(settings.domain.cells.begin(), settings.domain.cells.end());
  for (const int ratio : refinement.ratios) {
    if (ratio != 2 && ratio != 4)
      amr.complain("ref_ratio", fmt::format("keel does not have a refinement ratio of {}", ratio),
                   "Use 2 or 4.");
    cells_across *= ratio;
  }
  if (cells_across > most_cells_across) {
    amr.complain("max_level",
                 fmt::format("the finest level would be {:.3g} cells across, and the limit is 2^30",
                             cells_across),
                 "Use fewer levels.");
  }
  refinement.regrid_intervals =
      per_level("regrid_int", 1, "The steps of each level between regriddings; never if 0 or less.",
                {-1e9, 1e9});
  refinement.buffer_cells =
      per_level("n_error_buf", 1, "The cells added around the tags of each level.", {0, 1024});
  const int mode = amr.choice<int>(
      "subcycling_mode", "Auto",
      "Whether a step lasts as long as level 0 allows, or only as long as the finest level does.",
      {{"Auto", "None"}, {"Manual", "Optimal"}});
  refinement.subcycles = mode == 0;
  refinement.indicators = read_indicators(keys, settings);
  Section ns = keys.section("ns");
  if (!ns.flag("refine_cutcells", true,
               "If off, keel says that it refines every cut cell all the same.") &&
      settings.body.exists() && refinement.max_level > 0) {
    settings.notes.emplace_back(
        "the body is refined to the finest level, whatever ns.refine_cutcells says.");
  }
  if (std::count(refinement.ratios.begin(), refinement.ratios.end(), 4) > 0) {
    settings.notes.emplace_back(
        "a ratio of 4 is two levels of ratio 2, in plotfiles and the summary too.");
  }
  ns.ignore({"do_refine_outflow", "do_derefine_outflow", "Nbuf_outflow"});
  read_fixed_grids(amr, settings);
  refinement.block_size = static_cast<int>(keys.section("keel").integer(
      "block_size", 0, "The cells along a block's side; 0 leaves it to keel.", {0, 1024}));

  amr.refuse("initial_grid_file", "a file of initial grids");
  amr.refuse("ref_ratio_vect", "refinement ratios that differ between axes");
  amr.refuse("nosub", "amr.nosub, which amr.subcycling_mode = None replaced");
  amr.ignore({"max_grid_size", "max_grid_size_x", "max_grid_size_y", "max_grid_size_z",
              "blocking_factor", "blocking_factor_x", "blocking_factor_y", "blocking_factor_z",
              "grid_eff", "n_proper", "refine_grid_layout", "check_input", "regrid_on_restart",
              "use_efficient_regrid", "compute_new_dt_on_regrid",
              "loadbalance_with_workestimates"});
}

}  // namespace keel::flow
