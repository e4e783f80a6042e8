// The Exodus II file of results.
#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/wind/lineage.hpp"
#include "keel/wind/series.hpp"

namespace keel::wind {
namespace {

class Results {
 public:
  explicit Results(const OutputContext& context)
      : context_(context), block_starts_(context.domain.mesh.block_starts) {
    choose_variables();
    const Mesh& mesh = context.domain.mesh;
    dimensions_ = mesh.dimensions;
    const std::string layout =
        fmt::format("{} {} {}", fingerprint_of(mesh), fmt::join(contents_.nodal, " "),
                    fmt::join(contents_.elemental, " "));
    contents_.attributes[RecordSeries::layout_attribute] = layout;
    contents_.attributes[run_attribute] = context.job.run_id;
    series_.emplace(context.folder.claim(context.job.settings.output.results.name), layout,
                    "time_whole", context);
    if (contents_.elemental.empty()) return;
    elements_ = context.share.elements(context.domain);
    for (const int element : elements_) {
      for (const int node : mesh.element(element).nodes) {
        corners_.entries.push_back(context.share.local_of[context.domain.point_of[node]]);
      }
      corners_.end_row();
    }
  }

  std::filesystem::path write() {
    std::optional<RecordWriter> record;
    ranks::on_root([&] {
      if (series_->needs_creating())
        create_exodus(series_->path(), context_.domain.mesh, contents_);
      record.emplace(series_->path(), "time_step");
      record->write("time_whole", 0, std::span(&context_.solver.state().time, 1));
    });
    int number = 0;
    for (const std::string& name : fields_) {
      const auto field = context_.fields.get(name);
      for (const auto& [component, column] : component_names(name, field->width(), dimensions_)) {
        const std::string variable = fmt::format("vals_nod_var{}", ++number);
        context_.transfer.gather(*field, column, [&](Index first, std::span<double> values) {
          record->write(variable, first, values);
        });
      }
    }
    for (std::size_t v = 0; v < contents_.elemental.size(); ++v) write_elemental(v, record);
    ranks::on_root([&] { record->finish(false); });
    return series_->path();
  }

 private:
  void choose_variables() {
    std::set<std::string> seen;
    std::vector<std::string> missing;
    for (const std::string& name : context_.job.settings.output.variables) {
      if (!seen.insert(name).second) continue;
      if (name == "iblank_cell" || name == "element_courant") {
        contents_.elemental.push_back(name);
      } else if (const int width = context_.fields.width_of(name); width > 0) {
        fields_.push_back(name);
        for (const auto& [component, column] :
             component_names(name, width, context_.domain.mesh.dimensions)) {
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
  void write_elemental(std::size_t variable, std::optional<RecordWriter>& record) const {
    const bool is_iblank = contents_.elemental[variable] == "iblank_cell";
    const std::vector<double> nodal =
        context_.fields.get(is_iblank ? "iblank" : "courant")->download_column(0);
    std::vector<double> values(elements_.size(), -1);
    for (int e = 0; e < corners_.size(); ++e) {
      for (const int point : corners_[e]) values[e] = max(values[e], nodal[point]);
      for (const int point : corners_[e]) values[e] *= !is_iblank || nodal[point] != 0;
    }
    gather_slabs(block_starts_.back(), elements_, values, [&](Index first, std::span<double> slab) {
      for (std::size_t b = 1; b < block_starts_.size(); ++b) {
        const Index start = max<Index>(first, block_starts_[b - 1]);
        const Index end = min<Index>(first + std::ssize(slab), block_starts_[b]);
        if (start >= end) continue;
        record->write(fmt::format("vals_elem_var{}eb{}", variable + 1, b),
                      start - block_starts_[b - 1], slab.subspan(start - first, end - start));
      }
    });
  }

  OutputContext context_;
  std::vector<int> block_starts_;
  int dimensions_ = 3;
  std::vector<std::string> fields_;
  ExodusContents contents_;
  std::optional<RecordSeries> series_;
  std::vector<int> elements_;
  Rows<int> corners_;
};

}  // namespace

Output results_output(const OutputContext& context) {
  return {context.job.settings.output.results,
          [results = std::make_shared<Results>(context)] { return results->write(); }, true};
}

}  // namespace keel::wind
