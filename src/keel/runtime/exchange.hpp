#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "keel/runtime/view.hpp"

namespace keel {

/// Sends device arrays to other ranks while the device goes on with other work.
/// It owns the waiting, and stages through host memory unless MPI is known to be GPU-aware.
class Exchange {
 public:
  /// A run of values that goes to, or comes from, one rank (this one included).
  /// Messages between two ranks match in the order listed.
  struct Message {
    int rank;
    Index offset;
    Index count;
  };

  Exchange();
  Exchange(Exchange&&) noexcept;
  Exchange& operator=(Exchange&&) noexcept;
  ~Exchange();

  /// Waits for the kernels that fill `from`, and starts the messages. Kernels queued before
  /// finish() must leave the messages' parts of `from` and `to` alone. Ranks start exchanges in one
  /// order. Offsets and counts are in items of `width` values.
  template <class T>
  void start(View<const std::type_identity_t<T>> from, const std::vector<Message>& sends,
             View<T> to, const std::vector<Message>& receives, Index width = 1) {
    start_bytes(from.template as<const std::byte>(), sends, to.template as<std::byte>(), receives,
                width * Index{sizeof(T)});
  }

  /// Kernels queued after this see the received values.
  void finish();

 private:
  void start_bytes(View<const std::byte> from, const std::vector<Message>& sends,
                   View<std::byte> to, const std::vector<Message>& receives, Index value_bytes);

  struct State;
  std::unique_ptr<State> state_;
};

/// Adds a run of values, which follows the last one, to the message for `rank`.
inline void add_to_messages(std::vector<Exchange::Message>& messages, int rank, Index offset,
                            Index count = 1) {
  if (messages.empty() || messages.back().rank != rank) messages.push_back({rank, offset, 0});
  messages.back().count += count;
}

void exchange_host_bytes(std::span<const std::byte> from,
                         const std::vector<Exchange::Message>& sends, std::span<std::byte> to,
                         const std::vector<Exchange::Message>& receives, Index value_bytes);

/// The same for values on the host. Waits, and returns what was received.
template <class T>
std::vector<T> exchange_on_host(const std::vector<T>& from,
                                const std::vector<Exchange::Message>& sends,
                                const std::vector<Exchange::Message>& receives) {
  Index size = 0;
  for (const auto& message : receives) size = std::max(size, message.offset + message.count);
  std::vector<T> to(size);
  exchange_host_bytes(std::as_bytes(std::span(from)), sends, std::as_writable_bytes(std::span(to)),
                      receives, sizeof(T));
  return to;
}

}  // namespace keel
