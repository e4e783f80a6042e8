#pragma once

#include <functional>
#include <span>

#include "keel/mesh/halo.hpp"

namespace keel::mesh {

/// Part of a rank's field on the host: the same box of some consecutive blocks.
/// The box is a whole block, or a run of its cells in storage order if a block is large.
struct Batch {
  int first_block;
  int blocks;
  Box box;
  int components;
  std::span<double> values;  ///< [block][component][z][y][x]

  /// One component of the batch's block number `block`, counted from 0.
  std::span<double> of(int block, int component) const {
    return values.subspan((Index{block} * components + component) * box.volume(), box.volume());
  }
};

/// Moves fields between the host and the device in batches of bounded size.
class BlockStream {
 public:
  using Visit = std::function<void(const Batch&)>;

  /// The device memory that streaming this rank's blocks takes, with up to `depth` more layers.
  static Index device_bytes(const Mesh& mesh, int components, int depth);

  Index bytes_held() const { return on_device_.size() * bytes_of<double>; }

  /// The box of the first batch, when `whole` is read from each block.
  static Int3 batch_size(const Box& whole, int components);

  /// Shows each batch to `visit`, in storage order, with `depth` layers from a filled halo.
  void read(const Mesh& mesh, const BlockField& field, Halo& halo, int depth, const Visit& visit);

  /// Has `fill` set each batch, in storage order.
  void write(const Mesh& mesh, BlockField& field, Halo& halo, const Visit& fill);

 private:
  void stream(const Mesh& mesh, const HaloView& field, int components, int depth, bool writes,
              const Visit& visit);

  Buffer<double> on_device_{"output batch"};
  StagingBuffer<double> on_host_{"output batch"};
};

}  // namespace keel::mesh
