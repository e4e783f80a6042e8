#include "keel/mesh/block_stream.hpp"

#include "keel/mesh/copy_batch.hpp"
#include "keel/runtime/launch.hpp"

namespace keel::mesh {
namespace {

constexpr Index values_per_batch = Index{1} << 21;

int blocks_per_batch(const Mesh& mesh, const Box& whole, int components) {
  return static_cast<int>(std::min<Index>(
      mesh.blocks(), std::max<Index>(1, values_per_batch / (whole.volume() * components))));
}

Index batch_values(const Mesh& mesh, const Box& whole, int components) {
  return blocks_per_batch(mesh, whole, components) * components *
         volume_of(BlockStream::batch_size(whole, components));
}

}  // namespace

Int3 BlockStream::batch_size(const Box& whole, int components) {
  return slab_of(whole.size, static_cast<int>(std::max<Index>(1, values_per_batch / components)));
}

Index BlockStream::device_bytes(const Mesh& mesh, int components, int depth) {
  const Box interior = mesh.geometry().interior();
  return std::max(
             batch_values(mesh, interior, components),
             batch_values(mesh, interior.grown(depth, mesh.geometry().dimensions), components)) *
         bytes_of<double>;
}

void BlockStream::read(const Mesh& mesh, const BlockField& field, Halo& halo, int depth,
                       const Visit& visit) {
  stream(mesh, halo.view(field), halo.shape().components.count, depth, false, visit);
}

void BlockStream::write(const Mesh& mesh, BlockField& field, Halo& halo, const Visit& fill) {
  stream(mesh, halo.view(field), halo.shape().components.count, 0, true, fill);
}

void BlockStream::stream(const Mesh& mesh, const HaloView& field, int components, int depth,
                         bool writes, const Visit& visit) {
  const Box whole = mesh.geometry().interior().grown(depth, field.dimensions);
  const Int3 size = batch_size(whole, components);
  const int per_batch = blocks_per_batch(mesh, whole, components);
  if (const Index values = batch_values(mesh, whole, components); values > on_device_.size()) {
    // Afresh, so that it takes what device_bytes() says and no margin.
    on_device_ = Buffer<double>("output batch");
    on_device_.reset(values);
    on_host_.reset(values);
  }
  Box parts{};
  for (int d = 0; d < 3; ++d) parts.size[d] = ceil_div(whole.size[d], size[d]);

  for (int first = 0; first < mesh.blocks(); first += per_batch) {
    for_each_cell(parts, [&](const Int3& part) {
      Batch batch{first, std::min(per_batch, mesh.blocks() - first), {}, components};
      for (int d = 0; d < 3; ++d) {
        batch.box.lower[d] = whole.lower[d] + part[d] * size[d];
        batch.box.size[d] = std::min(size[d], whole.size[d] - part[d] * size[d]);
      }
      const Index count = batch.blocks * batch.box.volume() * components;
      batch.values = on_host_.span().first(count);
      const View<double> packed = on_device_.view().sub(0, count);
      const Tiling tiling(batch.box, slab_of(batch.box.size, 2048));
      if (writes) {
        visit(batch);
        upload(packed, batch.values);
      }
      for_each_tile({.count = tiling.count(batch.blocks), .bytes = 2 * count * bytes_of<double>},
                    CopyBatch{field, packed, Link::packed(Link::in_buffer, 0, batch.box), tiling,
                              Extent(tiling.size()), first, components, writes});
      if (!writes) queue_download(batch.values, packed);
      wait_for_device();
      if (!writes) visit(batch);
    });
  }
}

}  // namespace keel::mesh
