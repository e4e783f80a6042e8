#include "keel/runtime/exchange.hpp"

#include "keel/runtime/memory.hpp"
#include "keel/runtime/mpi_api.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

/// One side of a message.
template <class Byte>
struct Part {
  int rank;
  Index bytes;
  Byte* in_array;
  Byte* for_mpi;
};

/// `array` is a View or a span.
template <class Bytes>
auto parts_of(Bytes array, const std::vector<Exchange::Message>& messages, Index value_bytes,
              bool own) {
  std::vector<Part<std::remove_pointer_t<decltype(array.data())>>> parts;
  for (const auto& [rank, offset, count] : messages) {
    require(offset >= 0 && (offset + count) * value_bytes <= std::ssize(array),
            "a message lies outside its array");
    if (count == 0 || (rank == ranks::rank()) != own) continue;
    auto* const start = array.data() + offset * value_bytes;
    parts.push_back({rank, count * value_bytes, start, start});
  }
  return parts;
}

using Sends = std::vector<Part<const std::byte>>;
using Receives = std::vector<Part<std::byte>>;

template <class Copy>
void deliver_to_self(const Sends& sends, const Receives& receives, const Copy& copy) {
  require(std::equal(sends.begin(), sends.end(), receives.begin(), receives.end(),
                     [](const auto& a, const auto& b) { return a.bytes == b.bytes; }),
          "a rank's messages to itself do not match");
  for (std::size_t i = 0; i < sends.size(); ++i)
    copy(receives[i].in_array, sends[i].in_array, sends[i].bytes);
}

template <class Byte>
void stage(std::vector<Part<Byte>>& parts, StagingBuffer<std::byte>& staging) {
  Index bytes = 0;
  for (const auto& part : parts) bytes += part.bytes;
  staging.reset(bytes);
  std::byte* next = staging.span().data();
  for (auto& part : parts) part.for_mpi = std::exchange(next, next + part.bytes);
}

/// MPI counts in 32 bits, so a long message goes in pieces.
std::vector<MPI_Request> post(const Sends& sends, const Receives& receives) {
  std::vector<MPI_Request> requests;
  const auto post_all = [&](const auto& parts, const auto& call) {
    constexpr Index piece = Index{1} << 30;
    for (const auto& part : parts) {
      for (Index at = 0; at < part.bytes; at += piece) {
        const int count = static_cast<int>(std::min(piece, part.bytes - at));
        ranks::check(call(part.for_mpi + at, count, MPI_BYTE, part.rank, 0, ranks::communicator(),
                          &requests.emplace_back()));
      }
    }
  };
  post_all(receives, MPI_Irecv);
  post_all(sends, MPI_Isend);
  traffic.messages += std::ssize(sends);
  for (const auto& part : sends) traffic.message_bytes += part.bytes;
  return requests;
}

void wait_for(std::vector<MPI_Request> requests) {
  if (requests.empty()) return;
  ranks::check(
      MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
}

}  // namespace

struct Exchange::State {
  bool staged = device().is_gpu && !ranks::gpu_aware();
  StagingBuffer<std::byte> outgoing{"outgoing messages"};
  StagingBuffer<std::byte> incoming{"incoming messages"};
  Receives receives;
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
  deliver_to_self(
      parts_of(from, sends, value_bytes, true), parts_of(to, receives, value_bytes, true),
      [](void* target, const void* source, Index bytes) { backend().copy(target, source, bytes); });

  Sends outgoing = parts_of(from, sends, value_bytes, false);
  state.receives = parts_of(to, receives, value_bytes, false);
  if (outgoing.empty() && state.receives.empty()) return;
  if (state.staged) {
    stage(outgoing, state.outgoing);
    for (const auto& part : outgoing)
      backend().copy(const_cast<std::byte*>(part.for_mpi), part.in_array, part.bytes);
  }
  wait_for_device();
  if (state.staged) stage(state.receives, state.incoming);
  state.requests = post(outgoing, state.receives);
}

void Exchange::finish() {
  State& state = *state_;
  if (state.requests.empty()) return;
  wait_for(std::exchange(state.requests, {}));
  if (!state.staged) return;
  for (const auto& part : state.receives) backend().copy(part.in_array, part.for_mpi, part.bytes);
}

void exchange_host_bytes(std::span<const std::byte> from,
                         const std::vector<Exchange::Message>& sends, std::span<std::byte> to,
                         const std::vector<Exchange::Message>& receives, Index value_bytes) {
  deliver_to_self(
      parts_of(from, sends, value_bytes, true), parts_of(to, receives, value_bytes, true),
      [](void* target, const void* source, Index bytes) { std::memcpy(target, source, bytes); });
  wait_for(
      post(parts_of(from, sends, value_bytes, false), parts_of(to, receives, value_bytes, false)));
}

}  // namespace keel
