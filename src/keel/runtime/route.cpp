#include "keel/runtime/route.hpp"

#include <algorithm>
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

void swap_bytes(const void* from, const std::vector<Index>& sent, void* to,
                const std::vector<Index>& received, Index value_bytes) {
  constexpr Index piece = Index{1} << 30;  // MPI counts in 32 bits.
  constexpr int tag = 1;                   // An Exchange may be under way.
  std::vector<MPI_Request> requests;
  const auto post = [&](const auto& call, auto* next, const std::vector<Index>& counts) {
    for (int other = 0; other < size(); ++other) {
      for (Index left = counts[other] * value_bytes; left > 0; left -= piece) {
        const int bytes = static_cast<int>(std::min(piece, left));
        check(call(next, bytes, MPI_BYTE, other, tag, communicator(), &requests.emplace_back()));
        next += bytes;
      }
    }
  };
  post(MPI_Irecv, static_cast<std::byte*>(to), received);
  post(MPI_Isend, static_cast<const std::byte*>(from), sent);
  check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
  for (int other = 0; other < size(); ++other) {
    if (other == rank() || sent[other] == 0) continue;
    ++traffic.messages;
    traffic.message_bytes += sent[other] * value_bytes;
  }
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
