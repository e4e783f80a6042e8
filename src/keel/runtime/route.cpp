#include "keel/runtime/route.hpp"

#include <numeric>

#include "keel/runtime/mpi_api.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel::ranks {

void sum_counts(std::span<Index> counts) {
  if (size() == 1) return;
  ++traffic.collectives;
  check(MPI_Allreduce(MPI_IN_PLACE, counts.data(), checked_int(std::ssize(counts), "a reduction"),
                      MPI_INT64_T, MPI_SUM, communicator()));
}

std::vector<Index> swap_counts(const std::vector<Index>& sent) {
  if (size() == 1) return sent;
  std::vector<Index> received(size());
  ++traffic.collectives;
  check(MPI_Alltoall(sent.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, communicator()));
  return received;
}

std::vector<Exchange::Message> messages_of(const std::vector<Index>& counts) {
  std::vector<Exchange::Message> messages;
  Index offset = 0;
  for (int rank = 0; rank < std::ssize(counts); offset += counts[rank++]) {
    if (counts[rank] > 0) messages.push_back({rank, offset, counts[rank]});
  }
  return messages;
}

Route::Route(const std::vector<int>& destinations) : sent_(size()) {
  checked_int(std::ssize(destinations), "the length of a rank's list");
  if (size() == 1) {
    received_ = sent_ = {std::ssize(destinations)};
    return;
  }
  for (const int destination : destinations) ++sent_[destination];
  received_ = swap_counts(sent_);
  arrivals_ = std::reduce(received_.begin(), received_.end());
  std::vector<Index> next(size());
  std::exclusive_scan(sent_.begin(), sent_.end(), next.begin(), Index{0});
  places_.reserve(destinations.size());
  for (const int destination : destinations)
    places_.push_back(static_cast<int>(next[destination]++));
}

}  // namespace keel::ranks
