// Text files of errors and of forces.
#include <fmt/format.h>

#include "keel/wind/overlap.hpp"
#include "keel/wind/series.hpp"

namespace keel::wind {
namespace {

class Norms {
 public:
  explicit Norms(const OutputContext& context)
      : context_(context),
        settings_(context.job.settings.output.norms),
        file_(context.row_files.add(
            context, settings_.file.name,
            fmt::format("Nalu Norm Post Processing.......\nField {1:>{0}} {2:>{0}} {3:>{0}} "
                        "{4:>{0}} {5:>{0}} {6:>{0}}\n",
                        settings_.width - 1, "Step", "Time", "Node Count", "Loo", "L1", "L2"),
            RowFiles::Stamp::step)),
        images_("periodic images", {context.domain.owned}) {
    images_.upload_column(0, context.transfer.images());
  }

  void write() {
    Solver& solver = context_.solver;
    if (!solver.state().has_stepped) return;
    std::string rows;
    for (const auto& [name, function] : settings_.exact) {
      const auto computed = context_.fields.get(name);
      const auto exact = context_.fields.get(name + "_exact");
      const Totals errors = solver.total(
          solver.dual().each_point(1 + 2 * exact->width()),
          ErrorTerm{computed->in(), exact->in(), exact->width(), images_, solver.dual().iblank()});
      const double nodes = errors.sums.z.x;
      for (int c = 0; c < min(exact->width(), solver.dual().dimensions()); ++c) {
        rows += fmt::format(
            "{2:>{0}}[{3}] {4:>{0}} {5:>{0}.{1}g} {6:>{0}.0f} {7:>{0}.{1}g} {8:>{0}.{1}g} "
            "{9:>{0}.{1}g}\n",
            settings_.width - 1, settings_.digits, name, c, solver.state().step_number,
            solver.state().time, nodes, errors.peaks[c], errors.sums.x[c] / nodes,
            std::sqrt(errors.sums.y[c] / nodes));
      }
    }
    file_.append(rows);
  }

 private:
  OutputContext context_;
  const NormSettings& settings_;
  RowFiles::File& file_;
  Field<double> images_;
};

class SurfaceForces {
 public:
  SurfaceForces(const OutputContext& context, const ForceSettings& settings)
      : solver_(context.solver),
        centre_(settings.centre),
        side_sets_("side sets", context.domain.mesh.find_side_sets(settings.side_sets)),
        overlap_(context.domain, context.job.settings.overset, download(side_sets_.view())),
        file_(context.row_files.add(
            context, settings.file.name,
            fmt::format("{:>18}\n",
                        fmt::join(std::array{"Time", "Fpx", "Fpy", "Fpz", "Fvx", "Fvy", "Fvz",
                                             "Mtx", "Mty", "Mtz", "Y+min", "Y+max"},
                                  "")))) {}

  void write() {
    if (!solver_.state().has_stepped) return;
    Totals totals = total_over(solver_.dual().view().patches);
    if (!overlap_.is_empty())
      totals.sums -= total_over(overlap_.patches(solver_.dual().poses())).sums;
    std::vector<double> row{solver_.state().time};
    for (const Vec3& sum : {totals.sums.x, totals.sums.y, totals.sums.z})
      row.insert(row.end(), {sum.x, sum.y, sum.z});
    row.insert(row.end(), {-totals.peaks.y, totals.peaks.x});
    file_.append(fmt::format("{:18.10g}\n", fmt::join(row, "")));
  }

 private:
  Totals total_over(View<const Patch> patches) {
    return solver_.total({patches.size(), patches.size() * bytes_of<Patch>},
                         ForceTerm{solver_.snapshot(), patches, side_sets_.view(), centre_});
  }

  Solver& solver_;
  Vec3 centre_;
  Buffer<int> side_sets_;
  Overlap overlap_;
  RowFiles::File& file_;
};

}  // namespace

void add_monitors(const OutputContext& context, std::vector<Output>& outputs) {
  const OutputSettings& settings = context.job.settings.output;
  if (!settings.norms.exact.empty())
    outputs.push_back(output_of(settings.norms.file, std::make_shared<Norms>(context)));
  for (const ForceSettings& forces : settings.forces) {
    outputs.push_back(output_of(forces.file, std::make_shared<SurfaceForces>(context, forces)));
  }
}

}  // namespace keel::wind
