#include "keel/wind/aggregation.hpp"

#include <algorithm>
#include <map>

#include "keel/wind/parallel_rows.hpp"
#include "keel/wind/slabs.hpp"

namespace keel::wind {
namespace {

/// A link is strong if it has this share of the row's strongest.
constexpr double strong_share = 0.25;

/// Adds up the terms of one row after another.
class alignas(64) RowSummer {
 public:
  void begin_row(Index columns) { places_.resize(columns, -1); }

  void add(int column, double value) {
    if (places_[column] < 0) {
      places_[column] = static_cast<int>(row_.size());
      row_.push_back({column, 0});
    }
    row_[places_[column]].value += value;
  }

  void add(std::span<const Coefficient> row, double factor) {
    for (const Coefficient& entry : row) add(entry.column, factor * entry.value);
  }

  /// `sorts` is for the matrices that kernels will read.
  void end_row(bool sorts, UnsetVector<Coefficient>& entries) {
    if (sorts)
      std::sort(row_.begin(), row_.end(),
                [](const Coefficient& a, const Coefficient& b) { return a.column < b.column; });
    for (const Coefficient& entry : row_) places_[entry.column] = -1;
    entries.insert(entries.end(), row_.begin(), row_.end());
    row_.clear();
  }

 private:
  std::vector<int> places_;
  std::vector<Coefficient> row_;
};

/// The matrix whose rows `add_row(row, summer)` gives.
template <class AddRow>
Sparse sum_rows(int rows, Index columns, bool sorts, const AddRow& add_row) {
  std::vector<RowSummer> summers(omp_get_max_threads());
  return build_rows<Coefficient>(rows, [&](int row, auto& entries) {
    RowSummer& summer = summers[omp_get_thread_num()];
    summer.begin_row(columns);
    add_row(row, summer);
    summer.end_row(sorts, entries);
  });
}

Sparse strong_links(const HostMatrix& matrix, bool ignores_ghosts) {
  return build_rows<Coefficient>(matrix.rows(), [&](int row, auto& strong) {
    double strongest = 0;
    for (const Coefficient& entry : matrix.off_diagonal[row]) {
      if (!ignores_ghosts || entry.column < matrix.rows()) strongest = max(strongest, -entry.value);
    }
    for (const Coefficient& entry : matrix.off_diagonal[row]) {
      if (-entry.value > strong_share * strongest) strong.push_back(entry);
    }
  });
}

/// Gives each row an aggregate on this rank, or -1 if the smoother alone deals with it. Returns
/// their number.
int aggregate(const HostMatrix& matrix, const Sparse& strong, std::vector<int>& aggregates) {
  constexpr double dominance = 0.8;
  const auto needs_one = [&](int row) {
    return matrix.row_sums[row] < dominance * matrix.diagonal(row);
  };
  aggregates.assign(matrix.rows() + matrix.ghosts.size(), -1);
  int count = 0;
  for (int row = 0; row < matrix.rows(); ++row) {
    const auto is_taken = [&](const Coefficient& entry) { return aggregates[entry.column] >= 0; };
    if (aggregates[row] >= 0 || std::any_of(strong[row].begin(), strong[row].end(), is_taken) ||
        !needs_one(row)) {
      continue;
    }
    for (const Coefficient& entry : strong[row]) {
      if (entry.column < matrix.rows()) aggregates[entry.column] = count;
    }
    aggregates[row] = count++;
  }
  const std::vector<int> cores = aggregates;
  for (int row = 0; row < matrix.rows(); ++row) {
    if (cores[row] >= 0 || !needs_one(row)) continue;
    // Rounding must not decide between equal links, or a uniform mesh gets ragged aggregates.
    double strongest = 0;
    for (const Coefficient& entry : strong[row]) {
      if (cores[entry.column] < 0 || -entry.value <= 1.001 * strongest) continue;
      strongest = -entry.value;
      aggregates[row] = cores[entry.column];
    }
  }
  return count;
}

/// One Jacobi step on each aggregate's constant, with only the strong links.
Sparse smoothed_prolongation(const HostMatrix& matrix, const Sparse& strong,
                             const std::vector<int>& aggregates, Index columns) {
  // The largest eigenvalue is near 2 on a mesh, and nearer 1.5 with the long rows of coarse levels.
  const double damping =
      std::ssize(matrix.off_diagonal.entries) > Index{10} * matrix.rows() ? 0.9 : 0.75;
  Sparse prolongation = sum_rows(matrix.rows(), columns, true, [&](int row, RowSummer& summer) {
    double pull = 0;
    for (const Coefficient& entry : strong[row]) pull -= entry.value;
    const double diagonal = max(matrix.row_sums[row], 0.0) + pull;
    const double weight = pull > 0 ? damping / diagonal : 0;
    if (aggregates[row] >= 0) summer.add(aggregates[row], 1 - weight * diagonal);
    for (const Coefficient& entry : strong[row]) {
      if (aggregates[entry.column] >= 0)
        summer.add(aggregates[entry.column], -weight * entry.value);
    }
  });
  // The coarse matrix must belong to the weights as the device holds them.
  for (Coefficient& entry : prolongation.entries) entry.value = static_cast<float>(entry.value);
  return prolongation;
}

/// Numbers the columns of the coarse level: this rank's aggregates, then others as they turn up.
class CoarseColumns {
 public:
  explicit CoarseColumns(int own) : own_(own) {}

  Index size() const { return own_ + std::ssize(ghosts_); }

  int number_of(const Ghost& home) {
    if (home.rank == ranks::rank()) return home.number;
    const auto [known, is_new] = numbers_.try_emplace(home, static_cast<int>(size()));
    if (is_new) ghosts_.push_back(home);
    return known->second;
  }

  Ghost home_of(int column) const {
    return column < own_ ? Ghost{ranks::rank(), column} : ghosts_[column - own_];
  }

  /// Returns in order the ghosts that some matrices name, and renumbers their columns to match.
  std::vector<Ghost> settle(const std::vector<Sparse*>& matrices) const {
    if (ghosts_.empty()) return {};
    std::vector<int> renumbered(size(), -1);
    for (const Sparse* matrix : matrices) {
      for (const Coefficient& entry : matrix->entries) renumbered[entry.column] = entry.column;
    }
    std::vector<Ghost> kept;
    for (const auto& [home, column] : numbers_) {
      if (renumbered[column] < 0) continue;
      renumbered[column] = own_ + static_cast<int>(kept.size());
      kept.push_back(home);
    }
    for (Sparse* matrix : matrices) {
      for (Coefficient& entry : matrix->entries) entry.column = renumbered[entry.column];
    }
    return kept;
  }

 private:
  int own_;
  std::vector<Ghost> ghosts_;
  std::map<Ghost, int> numbers_;
};

void add_ghost_aggregates(std::vector<int>& aggregates, const Halo& halo, CoarseColumns& columns) {
  if (!halo.is_shared()) return;
  const std::vector<int> theirs = halo.route().reply(picked(aggregates, halo.wanted()));
  const std::span<int> of_ghosts = std::span(aggregates).last(theirs.size());
  for (std::size_t g = 0; g < theirs.size(); ++g) {
    if (theirs[g] >= 0) of_ghosts[g] = columns.number_of({halo.ghosts()[g].rank, theirs[g]});
  }
}

/// Appends the ghosts' rows to a matrix with fine rows and coarse columns.
void add_ghost_rows(Sparse& matrix, const Halo& halo, CoarseColumns& columns) {
  if (!halo.is_shared()) return;
  struct Entry {
    Ghost column;
    double value;
  };
  const ranks::Route& route = halo.route();
  std::vector<int> askers;
  std::vector<Entry> entries;
  auto row = halo.wanted().begin();
  for (int rank = 0; rank < ranks::size(); ++rank) {
    for (Index n = 0; n < route.received()[rank]; ++n) {
      for (const Coefficient& entry : matrix[*row++])
        entries.push_back({columns.home_of(entry.column), entry.value});
    }
    askers.resize(entries.size(), rank);
  }
  for (const Index length :
       route.reply(mapped(halo.wanted(), [&](int r) { return std::ssize(matrix[r]); })))
    matrix.starts.push_back(matrix.starts.back() + length);
  for (const Entry& entry : ranks::Route(askers).send(std::move(entries)))
    matrix.entries.push_back({columns.number_of(entry.column), entry.value});
}

}  // namespace

double HostMatrix::diagonal(int row) const {
  double value = row_sums[row];
  for (const Coefficient& entry : off_diagonal[row]) value -= entry.value;
  return value;
}

Coarsening coarsen(const HostMatrix& matrix, const Halo& halo, bool ignores_ghosts) {
  Sparse strong = strong_links(matrix, ignores_ghosts);
  std::vector<int> aggregates;
  const int count = aggregate(matrix, strong, aggregates);
  CoarseColumns columns(count);
  add_ghost_aggregates(aggregates, halo, columns);
  Coarsening result{smoothed_prolongation(matrix, strong, aggregates, columns.size())};
  strong = {};
  Sparse& prolongation = result.prolongation;
  add_ghost_rows(prolongation, halo, columns);
  result.restriction = sort_into_rows<Coefficient>(count, [&](const auto& put) {
    for (int row = 0; row < prolongation.size(); ++row) {
      for (const Coefficient& entry : prolongation[row]) {
        if (entry.column < count) put(entry.column, {row, entry.value});
      }
    }
  });

  Sparse half = sum_rows(matrix.rows(), columns.size(), false, [&](int row, RowSummer& summer) {
    summer.add(prolongation[row], matrix.diagonal(row));
    for (const Coefficient& entry : matrix.off_diagonal[row])
      summer.add(prolongation[entry.column], entry.value);
  });
  add_ghost_rows(half, halo, columns);
  const Sparse whole = sum_rows(count, columns.size(), true, [&](int row, RowSummer& summer) {
    for (const Coefficient& entry : result.restriction[row])
      summer.add(half[entry.column], entry.value);
  });
  prolongation.starts.resize(matrix.rows() + 1);
  prolongation.entries.resize(prolongation.starts.back());
  HostMatrix& coarse = result.coarse;
  coarse.row_sums.resize(count);
  coarse.off_diagonal = build_rows<Coefficient>(count, [&](int row, auto& entries) {
    for (const Coefficient& entry : whole[row]) {
      coarse.row_sums[row] += entry.value;
      if (entry.column != row) entries.push_back(entry);
    }
  });
  coarse.ghosts = columns.settle({&coarse.off_diagonal, &prolongation});
  return result;
}

HostMatrix gather_matrix(const HostMatrix& matrix, int& first) {
  std::vector<int> firsts = ranks::gather(std::vector{matrix.rows()});
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), 0);
  first = firsts[ranks::rank()];
  std::vector entries(matrix.off_diagonal.entries.begin(), matrix.off_diagonal.entries.end());
  for (Coefficient& entry : entries) {
    const Ghost home = entry.column < matrix.rows() ? Ghost{ranks::rank(), entry.column}
                                                    : matrix.ghosts[entry.column - matrix.rows()];
    entry.column = firsts[home.rank] + home.number;
  }
  std::vector<Index> lengths(matrix.rows());
  for (int row = 0; row < matrix.rows(); ++row) lengths[row] = std::ssize(matrix.off_diagonal[row]);

  entries = ranks::gather(entries);
  HostMatrix whole{{.entries = {entries.begin(), entries.end()}}, ranks::gather(matrix.row_sums)};
  std::vector<Index>& starts = whole.off_diagonal.starts;
  for (const Index length : ranks::gather(lengths)) starts.push_back(starts.back() + length);
  return whole;
}

std::vector<double> dense_inverse(const HostMatrix& matrix) {
  const Index n = matrix.rows();
  std::vector<double> a(n * n);
  for (int row = 0; row < n; ++row) {
    a[row * n + row] = matrix.diagonal(row);
    for (const Coefficient& entry : matrix.off_diagonal[row])
      a[row * n + entry.column] += entry.value;
  }
  // Gauss and Jordan's elimination in place, which a positive matrix allows without pivoting.
  for (int k = 0; k < n; ++k) {
    double* const pivot_row = &a[k * n];
    const double inverse = pivot_row[k] > 1e-13 * matrix.diagonal(k) ? 1 / pivot_row[k] : 0;
    pivot_row[k] = 1;
    for (Index j = 0; j < n; ++j) pivot_row[j] *= inverse;
    for (Index i = 0; i < n; ++i) {
      if (i == k) continue;
      const double factor = std::exchange(a[i * n + k], 0);
      if (factor == 0) continue;
#pragma omp simd
      for (Index j = 0; j < n; ++j) a[i * n + j] -= factor * pivot_row[j];
    }
  }
  return a;
}

}  // namespace keel::wind
