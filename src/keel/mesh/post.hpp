// Laying out a buffer that holds patches, outgoing boxes and incoming boxes, with one message for
// each other rank. Sender and receiver list their boxes in the same order, so no addresses travel.
#pragma once

#include <vector>

#include "keel/mesh/jobs.hpp"
#include "keel/runtime/exchange.hpp"

namespace keel::mesh {

class BufferLayout {
 public:
  explicit BufferLayout(int components) : components_(components) {}

  Index size() const { return size_; }

  Link place(const Box& box) {
    const Link link = Link::packed(Link::in_buffer, size_, box);
    size_ += box.volume() * components_;
    return link;
  }

  /// Places a box in the message for `rank`. Calls for one list come in rank order, with no other
  /// box placed between them.
  Link place_in_message(std::vector<Exchange::Message>& messages, int rank, const Box& box) {
    add_to_messages(messages, rank, size_, box.volume() * components_);
    return place(box);
  }

 private:
  int components_;
  Index size_ = 0;
};

/// Boxes that other ranks will send, noted in any order of ranks.
class Arrivals {
 public:
  void expect(int rank, const Link& to, const Int3& size) { boxes_.push_back({rank, to, size}); }

  /// Places the messages, and returns the transfers that take their boxes where they belong.
  std::vector<Transfer> place(BufferLayout& layout, std::vector<Exchange::Message>& messages) {
    std::stable_sort(boxes_.begin(), boxes_.end(),
                     [](const Arrival& a, const Arrival& b) { return a.rank < b.rank; });
    std::vector<Transfer> unpacks;
    unpacks.reserve(boxes_.size());
    for (const auto& [rank, to, size] : boxes_) {
      unpacks.push_back({layout.place_in_message(messages, rank, {.size = size}), to, size});
    }
    return unpacks;
  }

 private:
  struct Arrival {
    int rank;
    Link to;
    Int3 size;
  };

  std::vector<Arrival> boxes_;
};

/// One exchange: the early transfers pack, and the late ones unpack.
struct Shipment {
  Phased<Transfer> transfers;
  std::vector<Exchange::Message> sends;
  std::vector<Exchange::Message> receives;
};

}  // namespace keel::mesh
