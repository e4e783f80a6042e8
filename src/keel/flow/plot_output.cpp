#include "keel/flow/plot_output.hpp"

#include <algorithm>

#include "keel/flow/layout.hpp"
#include "keel/flow/plotfile.hpp"
#include "keel/runtime/exchange.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

/// A leaf, or a block that finer ones cover. It belongs to the rank of its first leaf.
struct PlotBlock {
  mesh::Location location;
  int first_leaf;
  std::vector<double> means;  ///< Empty for a leaf.
};

/// This rank's blocks of every level, in the order of the leaves.
class Pyramid {
 public:
  Pyramid(Solver& solver, Sampler& sampler)
      : solver_(solver),
        sampler_(sampler),
        mesh_(solver.grid().mesh()),
        geometry_(mesh_.geometry()),
        quantities_(solver.grid().settings().output.plotted),
        per_block_(geometry_.cells_per_block() * std::ssize(quantities_)),
        levels_(solver.grid().finest_level() + 1) {
    for (int leaf = mesh_.first_leaf(); leaf < mesh_.first_leaf() + mesh_.blocks(); ++leaf) {
      mesh::Location location = mesh_.tree().location(leaf);
      levels_[location.level].push_back({location, leaf});
      while (location.level > 0 && half_of(location) == Int3{}) {
        location = parent_of(location);
        levels_[location.level].push_back({location, leaf, std::vector<double>(per_block_)});
      }
    }
    for (int level = static_cast<int>(levels_.size()) - 1; level > 0; --level) average_down(level);
  }

  std::vector<std::vector<mesh::Box>> boxes() const {
    std::vector<std::vector<mesh::Box>> all(levels_.size());
    const Int3& size = geometry_.block_size;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      for (const PlotBlock& block : levels_[level]) {
        const Int3& at = block.location.at;
        all[level].push_back({{at[0] * size[0], at[1] * size[1], at[2] * size[2]}, size});
      }
    }
    return all;
  }

  void fill(int level, std::size_t first, std::size_t count, std::span<double> values) {
    const std::span<const PlotBlock> blocks = std::span(levels_[level]).subspan(first, count);
    std::vector<int> leaves;
    for (const PlotBlock& block : blocks) {
      if (block.means.empty()) leaves.push_back(block.first_leaf - mesh_.first_leaf());
    }
    sampler_.sample(solver_.quantities(), leaves, quantities_, values);
    // The leaves' values move back, to make room for the covered blocks between them.
    for (std::size_t n = count, leaf = leaves.size(); n > leaf;) {
      const std::vector<double>& means = blocks[--n].means;
      std::copy_n(means.empty() ? &values[--leaf * per_block_] : means.data(), per_block_,
                  &values[n * per_block_]);
    }
  }

 private:
  static Int3 half_of(const mesh::Location& block) {
    return {block.at[0] & 1, block.at[1] & 1, block.at[2] & 1};
  }

  int first_leaf_of(mesh::Location block) const {
    while (mesh_.tree().find(block).relation == mesh::Relation::finer)
      block = {block.level + 1, mesh::doubled(block.at)};
    return mesh_.tree().leaf(mesh_.tree().find(block).node);
  }

  mesh::Box octant() const {
    const Int3& size = geometry_.block_size;
    return {.size = {size[0] / 2, size[1] / 2, geometry_.dimensions == 3 ? size[2] / 2 : 1}};
  }

  /// Appends a block's means over each family of cells, as [cell][quantity].
  void coarsen(const double* fine, std::vector<double>& coarse) const {
    const mesh::FlatShape& shape = solver_.grid().shape();
    const Index cells = geometry_.cells_per_block();
    const Index count = std::ssize(quantities_);
    const double* const volumes =
        quantities_.back() == Quantity::vfrac ? fine + (count - 1) * cells : nullptr;
    mesh::for_each_cell(octant(), [&](const Int3& cell) {
      coarse.resize(coarse.size() + count);
      const std::span<double> means = std::span(coarse).last(count);
      double total = 0;
      for (int child = 0; child < geometry_.children(); ++child) {
        const int at = shape.cell(0, mesh::shifted(mesh::doubled(cell), mesh::corner_of(child)));
        const double volume = volumes != nullptr ? volumes[at] : 1;
        for (Index q = 0; q < count; ++q) means[q] += volume * fine[q * cells + at];
        total += volume;
      }
      for (double& mean : means) mean = total > 0 ? mean / total : 0;
      if (volumes != nullptr) means.back() = total / geometry_.children();
    });
  }

  void place(const double* coarse, const Int3& half, PlotBlock& parent) const {
    mesh::Box part = octant();
    for (int d = 0; d < 3; ++d) part.lower[d] = half[d] * part.size[d];
    mesh::for_each_cell(part, [&](const Int3& cell) {
      for (Index at = solver_.grid().shape().cell(0, cell); at < per_block_;
           at += geometry_.cells_per_block())
        parent.means[at] = *coarse++;
    });
  }

  /// Only the first family of a rank can begin on an earlier one, and only the last end on a later.
  void average_down(int level) {
    const Index per_octant = per_block_ / geometry_.children();
    const std::vector<PlotBlock>& children = levels_[level];
    std::vector<double> outgoing;
    std::vector<Exchange::Message> sends;
    PlotBlock* parent = nullptr;
    auto next_parent = levels_[level - 1].begin();
    ranks::together([&] {
      const std::size_t per_batch = std::max<Index>(1, (Index{1} << 20) / per_block_);
      std::vector<double> fine(std::min(per_batch, children.size()) * per_block_);
      std::vector<double> coarse;
      for (std::size_t n = 0; n < children.size(); ++n) {
        if (n % per_batch == 0) fill(level, n, std::min(per_batch, children.size() - n), fine);
        const mesh::Location& child = children[n].location;
        while (half_of(child) == Int3{} &&
               (parent == nullptr || parent->first_leaf != children[n].first_leaf))
          parent = &*next_parent++;
        coarse.clear();
        coarsen(&fine[n % per_batch * per_block_], parent != nullptr ? coarse : outgoing);
        if (parent != nullptr) {
          place(coarse.data(), half_of(child), *parent);
        } else {
          sends.push_back({mesh_.owner(first_leaf_of(parent_of(child))),
                           std::ssize(outgoing) - per_octant, per_octant});
        }
      }
    });
    if (ranks::size() > 1) complete(parent, outgoing, sends);
  }

  void complete(PlotBlock* last_parent, const std::vector<double>& outgoing,
                const std::vector<Exchange::Message>& sends) const {
    const Index per_octant = per_block_ / geometry_.children();
    std::vector<Exchange::Message> receives;
    std::vector<Int3> halves;
    for (int child = 0; last_parent != nullptr && child < geometry_.children(); ++child) {
      const auto& [level, at] = last_parent->location;
      const int owner = mesh_.owner(
          first_leaf_of({level + 1, mesh::shifted(mesh::doubled(at), mesh::corner_of(child))}));
      if (owner == ranks::rank()) continue;
      receives.push_back({owner, std::ssize(halves) * per_octant, per_octant});
      halves.push_back(mesh::corner_of(child));
    }
    const std::vector<double> incoming = exchange_on_host(outgoing, sends, receives);
    for (std::size_t n = 0; n < halves.size(); ++n)
      place(&incoming[n * per_octant], halves[n], *last_parent);
  }

  Solver& solver_;
  Sampler& sampler_;
  const mesh::Mesh& mesh_;
  const mesh::Geometry& geometry_;
  const std::vector<Quantity>& quantities_;
  Index per_block_;
  std::vector<std::vector<PlotBlock>> levels_;
};

}  // namespace

void write_plot(const std::filesystem::path& folder, Solver& solver, Sampler& sampler) {
  const Settings& settings = solver.grid().settings();
  PlotHeader header{.domain = settings.domain,
                    .ratios = std::vector(solver.grid().finest_level(), 2),
                    .moment = {solver.clock().step, solver.clock().time}};
  for (const Quantity quantity : settings.output.plotted)
    header.fields.push_back(name_of(quantity));
  Pyramid pyramid(solver, sampler);
  write_plotfile(folder, header, pyramid.boxes(),
                 [&](int level, std::size_t first, std::size_t count, std::span<double> values) {
                   pyramid.fill(level, first, count, values);
                 });
}

}  // namespace keel::flow
