// The Exodus II file of results.
#include <fmt/format.h>

#include <set>

#include "keel/output/console.hpp"
#include "keel/wind/lineage.hpp"
#include "keel/wind/series.hpp"
#include "keel/wind/slab_writer.hpp"

namespace keel::wind {
namespace {

class Results {
 public:
  explicit Results(const OutputContext& context) : context_(context), slab_(context.domain.slab) {
    choose_variables();
    const std::string layout =
        fmt::format("{} {} {}", fingerprint_of(slab_, slab_.coordinates),
                    fmt::join(contents_.nodal, " "), fmt::join(contents_.elemental, " "));
    contents_.attributes[RecordSeries::layout_attribute] = layout;
    contents_.attributes[run_attribute] = context.job.run_id;
    series_.emplace(context.folder.claim(context.job.settings.output.results.name), layout,
                    "time_whole", context);
    if (!contents_.elemental.empty()) find_elements();
  }

  std::filesystem::path write() {
    if (series_->needs_creating())
      create_exodus(series_->path(), slab_, slab_.coordinates, contents_);
    SlabWriter out(series_->path());
    int number = 0;
    for (const std::string& name : fields_) {
      const auto field = context_.fields.get(name);
      for (const auto& [component, column] :
           component_names(name, field->width(), slab_.dimensions)) {
        out.write(fmt::format("vals_nod_var{}", ++number), slab_.node_slabs.first(),
                  context_.transfer.gather(*field, column));
      }
    }
    for (std::size_t v = 0; v < contents_.elemental.size(); ++v) write_elemental(v, out);
    ranks::on_root([&] {
      RecordWriter record(series_->path(), "time_step");
      record.write("time_whole", std::span(&context_.solver.state().time, 1));
      record.finish(false);
    });
    return series_->path();
  }

 private:
  void find_elements() {
    const Domain& domain = context_.domain;
    std::vector<int> numbers;
    for (int e = 0; e < domain.mesh.elements(); ++e) {
      const Element element = domain.mesh.element(e);
      if (!domain.owns(element)) continue;
      numbers.push_back(domain.element_numbers[e]);
      for (const int node : element.nodes) corners_.entries.push_back(domain.point_of[node]);
      corners_.end_row();
    }
    homes_.emplace(slab_.element_slabs, numbers);
  }

  void choose_variables() {
    std::set<std::string> seen;
    std::vector<std::string> missing;
    for (const std::string& name : context_.job.settings.output.variables) {
      if (!seen.insert(name).second) continue;
      if (name == "iblank_cell" || name == "element_courant") {
        contents_.elemental.push_back(name);
      } else if (const int width = context_.fields.width_of(name); width > 0) {
        fields_.push_back(name);
        for (const auto& [component, column] : component_names(name, width, slab_.dimensions)) {
          contents_.nodal.push_back(component);
        }
      } else {
        missing.push_back(name);
      }
    }
    if (missing.empty()) return;
    say(
        fmt::format("keel: warning: these output_variables are left out, since this run has no "
                    "such fields: {}\n  It has: {}.",
                    fmt::join(missing, ", "), fmt::join(context_.fields.names(), ", ")));
  }

  /// An element is a hole if any of its nodes is. Otherwise it takes their largest value.
  void write_elemental(std::size_t variable, SlabWriter& out) const {
    const bool is_iblank = contents_.elemental[variable] == "iblank_cell";
    const std::vector<double> nodal =
        context_.fields.get(is_iblank ? "iblank" : "courant")->download_column(0);
    std::vector<double> values(corners_.size(), -1);
    for (int e = 0; e < corners_.size(); ++e) {
      for (const int point : corners_[e]) values[e] = max(values[e], nodal[point]);
      for (const int point : corners_[e]) values[e] *= !is_iblank || nodal[point] != 0;
    }
    std::vector<double> at_home(slab_.elements());
    homes_->push(std::move(values), [&](int element, double value) { at_home[element] = value; });
    const std::vector<Index> firsts = slab_.firsts_in_blocks();
    for (std::size_t b = 0; b < firsts.size(); ++b) {
      out.write(fmt::format("vals_elem_var{}eb{}", variable + 1, b + 1), firsts[b],
                std::vector(at_home.begin() + slab_.block_starts[b],
                            at_home.begin() + slab_.block_starts[b + 1]));
    }
  }

  OutputContext context_;
  const MeshSlab& slab_;
  std::vector<std::string> fields_;
  ExodusContents contents_;
  std::optional<RecordSeries> series_;
  Rows<int> corners_;  ///< The points of the elements that this rank owns.
  std::optional<Lookup> homes_;
};

}  // namespace

Output results_output(const OutputContext& context) {
  return {context.job.settings.output.results,
          [results = std::make_shared<Results>(context)] { return results->write(); }, true};
}

}  // namespace keel::wind
