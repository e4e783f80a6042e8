#pragma once

#include "keel/lattice/site_array.hpp"

namespace keel::lattice {

/// The buffers of the one exchange that can be under way on a lattice.
class Post {
 public:
  static Post& of(const Geometry& geometry) { return geometry.workspace<Post>(); }

  /// Where to put the sites that leave.
  template <class Word>
  View<Word> outgoing(Index sites, Index words_per_site) {
    site_bytes_ = words_per_site * bytes_of<Word>;
    outgoing_.reset(sites * site_bytes_);
    return outgoing_.view().as<Word>();
  }

  /// Messages count sites. Kernels that read no ghost may be queued until finish().
  void start(const std::vector<Exchange::Message>& sends,
             const std::vector<Exchange::Message>& receives) {
    incoming_.reset((receives.back().offset + receives.back().count) * site_bytes_);
    exchange_.start(outgoing_.view(), sends, incoming_.view(), receives, site_bytes_);
  }

  /// The sites that have come.
  template <class Word>
  View<Word> finish() {
    exchange_.finish();
    return incoming_.view().as<Word>();
  }

 private:
  Buffer<std::byte> outgoing_{"lattice halo"};
  Buffer<std::byte> incoming_{"lattice halo"};
  Index site_bytes_ = 0;
  Exchange exchange_;
};

}  // namespace keel::lattice
