#include "keel/flow/needs.hpp"

#include "keel/flow/fields.hpp"
#include "keel/mesh/flat_shape.hpp"

namespace keel::flow {

Index field_bytes(const Settings& settings, const mesh::Mesh& mesh) {
  const Fields fields(settings);
  const mesh::FlatShape shape(mesh.geometry().block_size, fields.dimensions, 1);
  return mesh.blocks() *
         (8 * Index{2 * fields.count + fields.work_count} * shape.cells_per_block());
}

}  // namespace keel::flow
