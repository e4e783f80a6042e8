#include "keel/runtime/exchange.hpp"

#include <algorithm>

#include "keel/runtime/memory.hpp"
#include "keel/runtime/mpi_api.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

/// One side of a message, in bytes.
template <class Byte>
struct Part {
  int rank;
  View<Byte> on_device;
  Byte* for_mpi;
};

template <class Byte>
std::vector<Part<Byte>> parts_of(View<Byte> array, const std::vector<Exchange::Message>& messages,
                                 Index value_bytes, bool own) {
  std::vector<Part<Byte>> parts;
  for (const auto& [rank, offset, count] : messages) {
    require(offset >= 0 && (offset + count) * value_bytes <= array.size(),
            "a message lies outside its array");
    if (count == 0 || (rank == ranks::rank()) != own) continue;
    const View<Byte> part = array.sub(offset * value_bytes, count * value_bytes);
    parts.push_back({rank, part, part.data()});
  }
  return parts;
}

template <class Byte>
void stage(std::vector<Part<Byte>>& parts, StagingBuffer<std::byte>& staging) {
  Index bytes = 0;
  for (const auto& part : parts) bytes += part.on_device.size();
  staging.reset(bytes);
  std::byte* next = staging.span().data();
  for (auto& part : parts) part.for_mpi = std::exchange(next, next + part.on_device.size());
}

/// MPI counts in 32 bits, so a long message goes in pieces.
template <class Byte, class Post>
void post(const std::vector<Part<Byte>>& parts, const Post& call,
          std::vector<MPI_Request>& requests) {
  constexpr Index piece = Index{1} << 30;
  for (const auto& part : parts) {
    for (Index at = 0; at < part.on_device.size(); at += piece) {
      const int count = static_cast<int>(std::min(piece, part.on_device.size() - at));
      ranks::check(call(part.for_mpi + at, count, MPI_BYTE, part.rank, 0, ranks::communicator(),
                        &requests.emplace_back()));
    }
  }
}

}  // namespace

struct Exchange::State {
  bool staged = device().is_gpu && !ranks::gpu_aware();
  StagingBuffer<std::byte> outgoing{"outgoing messages"};
  StagingBuffer<std::byte> incoming{"incoming messages"};
  std::vector<Part<std::byte>> receives;
  std::vector<MPI_Request> requests;
};

Exchange::Exchange() : state_(std::make_unique<State>()) {}
Exchange::Exchange(Exchange&&) noexcept = default;
Exchange& Exchange::operator=(Exchange&&) noexcept = default;
Exchange::~Exchange() = default;

void Exchange::start_bytes(View<const std::byte> from, const std::vector<Message>& sends,
                           View<std::byte> to, const std::vector<Message>& receives,
                           Index value_bytes) {
  State& state = *state_;
  require(state.requests.empty(), "an exchange was started before the last one finished");
  const auto own_sends = parts_of(from, sends, value_bytes, true);
  const auto own_receives = parts_of(to, receives, value_bytes, true);
  require(own_sends.size() == own_receives.size(), "a rank's messages to itself do not match");
  for (std::size_t i = 0; i < own_sends.size(); ++i) {
    copy(own_receives[i].on_device, own_sends[i].on_device);
  }

  auto outgoing = parts_of(from, sends, value_bytes, false);
  state.receives = parts_of(to, receives, value_bytes, false);
  if (outgoing.empty() && state.receives.empty()) return;
  if (state.staged) {
    stage(outgoing, state.outgoing);
    for (const auto& part : outgoing) {
      backend().copy(const_cast<std::byte*>(part.for_mpi), part.on_device.data(),
                     part.on_device.size());
    }
  }
  wait_for_device();
  if (state.staged) stage(state.receives, state.incoming);
  post(state.receives, MPI_Irecv, state.requests);
  post(outgoing, MPI_Isend, state.requests);
  traffic.messages += std::ssize(outgoing);
  for (const auto& part : outgoing) traffic.message_bytes += part.on_device.size();
}

void Exchange::finish() {
  State& state = *state_;
  if (state.requests.empty()) return;
  ranks::check(MPI_Waitall(static_cast<int>(state.requests.size()), state.requests.data(),
                           MPI_STATUSES_IGNORE));
  state.requests.clear();
  if (!state.staged) return;
  for (const auto& part : state.receives) {
    backend().copy(part.on_device.data(), part.for_mpi, part.on_device.size());
  }
}

}  // namespace keel
