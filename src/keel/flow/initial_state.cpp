#include "keel/flow/initial_state.hpp"

#include "keel/flow/initial_fields.hpp"
#include "keel/mesh/block_stream.hpp"

namespace keel::flow {
namespace {

void fill_batch(const Grid& grid, const mesh::Batch& batch) {
  const Fields& fields = grid.fields();
  const Int3& size = batch.box.size;
  const Index rows = Index{size[1]} * size[2];
  std::fill(batch.values.begin(), batch.values.end(), 0);
#pragma omp parallel
  {
    const InitialFields initial(grid.settings());
#pragma omp for schedule(static)
    for (Index row = 0; row < batch.blocks * rows; ++row) {
      const int block = static_cast<int>(row / rows);
      const mesh::Location& location = grid.mesh().location(batch.first_block + block);
      const auto centre = [&](int axis, Index cell) {
        return grid.geometry().centre(location, axis,
                                      batch.box.lower[axis] + static_cast<int>(cell));
      };
      Real3 position{0, centre(1, row % size[1]), centre(2, row % rows / size[1])};
      for (int i = 0; i < size[0]; ++i) {
        position[0] = centre(0, i);
        const PointState point = initial(position);
        for (int c = 0; c < fields.advected; ++c) {
          batch.of(block, c)[row % rows * size[0] + i] =
              fields.is_velocity(c)     ? point.velocity[c]
              : c == fields.density     ? point.density
              : c == fields.temperature ? point.temperature
                                        : point.tracers[c - fields.density - 1];
        }
      }
    }
  }
}

}  // namespace

void set_initial_state(Grid& grid) {
  mesh::BlockStream().write(grid.mesh(), grid.state().field, grid.state().halo,
                            [&](const mesh::Batch& batch) { fill_batch(grid, batch); });
  still_solids(grid);
}

}  // namespace keel::flow
