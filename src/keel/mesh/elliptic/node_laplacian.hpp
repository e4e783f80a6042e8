// The finite-element operator -div(sigma grad p) on the nodes of all leaves, with its
// preconditioner. The centres of CellMultigrid's second grid coincide with every other node, so
// that grid serves as the coarse grid here, and one hierarchy does for both kinds of unknown.
#pragma once

#include "keel/mesh/elliptic/cell_multigrid.hpp"
#include "keel/mesh/elliptic/elements.hpp"
#include "keel/mesh/node_sharing.hpp"

namespace keel::mesh {

/// The row of a cut cell's matrix for one of its corners.
struct CutRow {
  Array<double, 8> entries;
  double unit;  ///< What the preconditioner multiplies them by. A replay would keep an argument.
  double diagonal_share;  ///< In its units.
};

/// A cell's weight is sigma times its volume over the square of its width along x. It is stored at
/// the cell's lowest corner, and nodes that are no cell's hold 0. So a stencil can run through the
/// whole array without knowing where a block ends. A cut cell holds mark_of(its number).
template <class T>
struct Elements {
  FlatShape shape;
  View<const T> weights;
  View<const CutRow> cut_rows;
  Array<T, 8> entry;  ///< Of a whole cell's matrix, by the axes along which two corners differ.
  T eigenvalue;       ///< The largest of that matrix, over its diagonal.
};

KEEL_INLINE constexpr double mark_of(int partial_cell) { return -1.0 - partial_cell; }

class NodeLaplacian {
 public:
  /// `adjacency` must outlive its use here.
  void assign(const Mesh& mesh, Adjacency& adjacency, const NodeSharing::FixedSides& fixed,
              Index partial_cells);

  /// Fill these, then call prepare().
  View<double> weights() { return weights_.view(); }
  View<PartialCell> partial_cells() { return partial_.view(); }

  /// `typical` is that of the coarse operator. Collective.
  void prepare(double typical);

  NodeSharing& sharing() { return sharing_; }

  /// Takes partial values to their owners, as the other functions need of a residual. Collective.
  void collect(View<double> values) { sharing_.collect(values, scale()); }

  /// image = A x, for whole x, whose hanging nodes are not read. Collective.
  void apply(View<double> image, View<const float> x);

  /// values -= A x, all partial.
  void subtract_image(View<double> values, View<const double> x);

  /// z = an approximation of (A / typical)^-1 r. `coarse` has the same sigma on faces. Collective.
  void precondition(CellMultigrid& multigrid, const CellOperator& coarse, View<float> z,
                    View<const double> r);

 private:
  template <class T>
  Elements<T> elements(View<const T> weights) const;
  Elements<float> narrow_elements() const;

  /// How nodes take values from the coarse grid: each cell around one counts for its share of the
  /// diagonal, times the bias of the corner at which it holds the node.
  struct Transfer {
    Array<float, 8> bias;
    /// 1 / the sum of those; negative at all copies but the owner, -1 where a node hangs, 0 where
    /// it is fixed.
    Buffer<float> scale{"solver coefficients"};
    Buffer<float> correction{"multigrid"};  ///< On the second grid.
  };

  /// 1 / diagonal, in that form.
  View<const float> scale() const { return transfers_[0].scale.view(); }

  /// to = (from, if it is kept) + weight * (r - A from) * |scale|
  void relax(View<float> to, View<const float> from, bool keeps, View<const double> r, float weight,
             View<const float> scale);

  int first() const { return shape_.node(0, {}); }
  int end() const { return shape_.node(blocks_, {}); }

  NodeSharing sharing_;
  FlatShape shape_;
  int blocks_ = 0;
  Real3 metric_{};  ///< (width along x / width)^2

  Buffer<double> weights_{"solver coefficients"};
  Buffer<float> narrow_weights_{"solver coefficients"};
  Buffer<PartialCell> partial_{"solver coefficients"};
  Buffer<CutRow> cut_rows_{"solver coefficients"};
  /// The first has no bias. If there are others, the cycle uses those.
  std::vector<Transfer> transfers_;
  Buffer<float> spare_{"multigrid"};
  /// Single precision cannot hold the means at hanging nodes exactly.
  Buffer<double> widened_{"multigrid"};
};

}  // namespace keel::mesh
