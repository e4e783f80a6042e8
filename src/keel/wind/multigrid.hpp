#pragma once

#include <deque>

#include "keel/wind/aggregation.hpp"
#include "keel/wind/matrix_kernels.hpp"

namespace keel::wind {

/// What a cycle needs of one level's matrix. The factor of a fixed row is 0.
struct Smoother {
  const Graph* graph = nullptr;
  const Halo* halo = nullptr;
  Buffer<float> entries{"smoother's matrix"};
  Buffer<float> row_sums{"smoother's row sums"};
  Buffer<float> factors{"smoother's factors"};

  MatrixView<float> matrix() const { return {graph->pattern(), entries.view(), row_sums.view()}; }
};

/// V-cycles of algebraic multigrid. The finest level is the caller's, and may go on changing: the
/// cycle stays symmetric and positive, and only slowly loses its effect.
class Multigrid {
 public:
  /// `finest` must outlive this. Collective.
  Multigrid(const Smoother& finest, HostMatrix matrix);

  /// Queues x = about A^-1 b.
  void apply(Field<double>& x, const Field<double>& b) { cycle(0, x, b); }

 private:
  struct Transfer {
    Transfer() = default;
    explicit Transfer(const Sparse& rows);
    Transferred of(const Field<double>& from) const {
      return {graph.pattern(), weights.view(), from};
    }

    Graph graph;
    Buffer<float> weights{"multigrid weights"};
  };

  struct Level {
    enum class Task { smooth, gather, invert };

    Task task = Task::smooth;
    const Smoother* smoother = &own;
    Smoother own;
    Graph graph;
    Halo halo;
    Transfer prolongation;
    Transfer restriction;
    Field<double> x;
    Field<double> b;
    Field<double> spare;
    std::vector<double> sweep_weights;
    int first_row = 0;  ///< Of this rank, among the gathered ones.
    Buffer<double> inverse{"coarsest inverse"};
  };

  static void set_smoother(Level& level, const HostMatrix& matrix);
  void cycle(std::size_t number, Field<double>& x, const Field<double>& b);
  void smooth_and_descend(std::size_t number, Field<double>& x, const Field<double>& b);

  std::deque<Level> levels_;
};

}  // namespace keel::wind
