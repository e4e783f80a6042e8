#include "keel/flow/sampling.hpp"
#include "keel/mesh/runs.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {

struct SampleCells {
  QuantityView view;
  View<const int> blocks;
  View<const Sampled> sampled;
  View<double> values;

  KEEL_INLINE void operator()(int item, const Int3& cell) const {
    const mesh::FlatShape& shape = view.state.grid.shape;
    for (Index i = 0; i < sampled.size(); ++i) {
      values[(item * sampled.size() + i) * shape.cells_per_block() + shape.cell(0, cell)] =
          view(blocks[item], cell, sampled[i]);
    }
  }
};

/// Each probe gives the fluid volume of its cell, as a weight, and then its values times that.
struct SampleProbes {
  QuantityView view;
  View<const Sampler::Probe> probes;
  View<double> values;

  KEEL_HD void operator()(Index number) const {
    const auto& [block, cell, offset] = probes[number];
    const GridView& grid = view.state.grid;
    const int count = grid.fields.advected;
    const View<double> row = values.sub(number * (count + 2), count + 2);
    const int id = grid.walls.id(block, cell);
    const Real3 centroid = grid.walls.centroid(id);
    const Real3 reach{offset[0] - centroid[0], offset[1] - centroid[1], offset[2] - centroid[2]};
    row[0] = grid.walls.volume(id);
    for (int c = 0; c < count; ++c) {
      row[1 + c] = row[0] * (view.state.values.cursor(block, cell)[c] +
                             vectors::dot(view.state.slope(block, cell, c), reach));
    }
    row[1 + count] = row[0] * view.pressure.at(block, cell, offset);
  }
};

KEEL_LAUNCHES void Sampler::sample(const QuantityView& view, std::span<const int> blocks,
                                   const std::vector<Quantity>& quantities,
                                   std::span<double> values) {
  std::vector<Sampled> sampled;
  sampled.reserve(quantities.size());
  for (const Quantity quantity : quantities)
    sampled.push_back({quantity, grid_.fields().component_of(quantity)});
  sampled_.assign(sampled);
  const Index per_block = grid_.geometry().cells_per_block() * sampled_.size();
  const Index per_batch = std::max<Index>(1, (Index{1} << 21) / std::max<Index>(per_block, 1));
  for (Index first = 0; first < std::ssize(blocks); first += per_batch) {
    const Index count = std::min(per_batch, std::ssize(blocks) - first);
    blocks_.assign(blocks.subspan(first, count));
    values_.reset(count * per_block);
    mesh::walk(static_cast<int>(count), grid_.shape().cells(), 16 * sampled_.size(),
               SampleCells{view, blocks_.view(), sampled_.view(), values_.view()});
    queue_download(values.subspan(first * per_block, count * per_block), values_.view());
    wait_for_device();
  }
}

/// A point on a face, an edge or a corner takes the mean of the cells that meet there.
KEEL_LAUNCHES std::vector<double> Sampler::probe(const QuantityView& view,
                                                 const std::vector<Real3>& points) {
  constexpr double nudge = 1e-9;
  const mesh::Geometry& geometry = grid_.geometry();
  const mesh::Tree& tree = grid_.mesh().tree();
  std::vector<Probe> probes;
  std::vector<Index> owners;
  for (Index point = 0; point < std::ssize(points); ++point) {
    for (int corner = 0; corner < geometry.children(); ++corner) {
      const auto position = [&](int level, int d) {
        return (points[point][d] - geometry.lower[d]) / geometry.cell_width(level, d);
      };
      mesh::Location finest{grid_.finest_level()};
      Int3 index{};
      for (int d = 0; d < geometry.dimensions; ++d) {
        const double last = static_cast<double>(
            geometry.blocks_across(finest.level, d) * geometry.block_size[d] - 1);
        index[d] = static_cast<int>(std::clamp(
            position(finest.level, d) + ((corner >> d & 1) != 0 ? nudge : -nudge), 0.0, last));
        finest.at[d] = index[d] / geometry.block_size[d];
      }
      const int leaf = tree.leaf(tree.find(finest).node);
      if (!grid_.mesh().owns(leaf)) continue;
      Probe& probe = probes.emplace_back(Probe{leaf - grid_.mesh().first_leaf()});
      const int level = tree.location(leaf).level;
      for (int d = 0; d < geometry.dimensions; ++d) {
        probe.cell[d] = (index[d] >> (finest.level - level)) % geometry.block_size[d];
        probe.offset[d] = position(level, d) - (index[d] >> (finest.level - level)) - 0.5;
      }
      owners.push_back(point);
    }
  }

  const Index width = grid_.fields().advected + 2;
  probes_.assign(probes);
  values_.reset(probes_.size() * width);
  for_each({probes_.size(), 64 * values_.size()},
           SampleProbes{view, probes_.view(), values_.view()});
  const std::vector<double> parts = download(values_.view());
  std::vector<double> sums(points.size() * width);
  for (Index i = 0; i < std::ssize(parts); ++i)
    sums[owners[i / width] * width + i % width] += parts[i];
  ranks::sum(std::span(sums));
  std::vector<double> means;
  for (Index i = 0; i < std::ssize(sums); ++i) {
    const double weight = sums[i - i % width];
    if (i % width != 0) means.push_back(weight > 0 ? sums[i] / weight : NAN);
  }
  return means;
}

}  // namespace keel::flow
