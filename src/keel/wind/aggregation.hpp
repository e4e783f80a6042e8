// The set-up of smoothed aggregation, on the host.
#pragma once

#include "keel/wind/halo.hpp"
#include "keel/wind/rows.hpp"

namespace keel::wind {

struct Coefficient {
  int column;
  double value;
};

using Sparse = Rows<Coefficient>;

/// A rank's rows of a symmetric matrix. Columns past the rows are ghosts.
struct HostMatrix {
  Sparse off_diagonal;
  std::vector<double> row_sums;
  std::vector<Ghost> ghosts;

  int rows() const { return off_diagonal.size(); }
  double diagonal(int row) const;
};

/// Both transfers read ghosts.
struct Coarsening {
  Sparse prolongation;
  Sparse restriction;
  HostMatrix coarse;
};

/// Aggregates stay within a rank, and their smoothed shapes reach across. A row whose strong links
/// all lead to other ranks stays alone, unless `ignores_ghosts`. Collective if the halo is.
Coarsening coarsen(const HostMatrix& matrix, const Halo& halo, bool ignores_ghosts);

/// All ranks' rows, on each of them. `first` becomes the number of this rank's first row.
HostMatrix gather_matrix(const HostMatrix& matrix, int& first);

/// Row after row. Directions in which the matrix is singular are left out.
std::vector<double> dense_inverse(const HostMatrix& matrix);

}  // namespace keel::wind
