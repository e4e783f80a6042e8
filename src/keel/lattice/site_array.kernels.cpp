#include "keel/lattice/post.hpp"
#include "keel/lattice/site.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::lattice {

/// Copies sites between an array and a list in the order [site][copy][word].
template <class Word>
struct MoveSites {
  SiteView<Word> array;
  int words;
  View<const int> sites;
  View<Word> list;
  bool into_array;

  KEEL_HD void operator()(Index index) const {
    const int site = sites[index / array.copies];
    const int copy = static_cast<int>(index % array.copies);
    for (int word = 0; word < words; ++word) {
      Word& stored = *word_address(array, words, site, copy, word);
      Word& listed = list[index * words + word];
      into_array ? stored = listed : listed = stored;
    }
  }
};

/// Sums one word over the copies and a run of the sites of one slice. Indices are
/// [slice][run][word].
struct SumRuns {
  static constexpr int run_sites = 32;
  View<double> sums;
  SiteView<const double> array;
  View<const int> sites;
  int words;
  int slice_sites;
  int slices;
  int below;  ///< The distance between slices, in the order of `sites`.

  KEEL_HD void operator()(Index index) const {
    const int runs = ceil_div(slice_sites, run_sites);
    const auto slice = static_cast<int>(index / words / runs);
    const auto first = static_cast<int>(index / words % runs) * run_sites;
    const auto word = static_cast<int>(index % words);
    double sum = 0;
    for (int i = first; i < min(first + run_sites, slice_sites); ++i) {
      const int site = sites[(i / below * slices + slice) * below + i % below];
      for (int copy = 0; copy < array.copies; ++copy)
        sum += *word_address(array, words, site, copy, word);
    }
    sums[index] = sum;
  }
};

template <class Word>
SiteArray<Word>::SiteArray(Lattice lattice, const char* name, int words, int copies, int parities)
    : lattice_(std::move(lattice)),
      words_(words),
      copies_(copies),
      data_(name, checked_product({lattice_->stride(), words, copies, parities})) {
  require(copies > 0, "a field needs at least one copy");
  clear();
}

template <class Word>
void SiteArray<Word>::move(View<const int> sites, View<Word> list, bool into_array) const {
  for_each({.count = sites.size() * copies_, .bytes = 2 * list.size() * bytes_of<Word>},
           MoveSites<Word>{{data_.view(), copies_}, words_, sites, list, into_array});
}

template <class Word>
void SiteArray<Word>::refresh_halo() const {
  if (halo_is_fresh_ || !lattice_->is_split()) return;
  const HaloPlan& plan = lattice_->whole_halo();
  Post& post = Post::of(*lattice_);
  move(plan.sent.view(), post.outgoing<Word>(plan.sent.size(), words_ * copies_), false);
  post.start(plan.sends, plan.receives);
  move(plan.filled.view(), post.finish<Word>(), true);
  halo_is_fresh_ = true;
}

template <class Word>
void SiteArray<Word>::move_from_or_to_host(Index first, std::span<Word> values,
                                           bool into_array) const {
  const Index size = std::ssize(values);
  const Index count = size / (copies_ * words_);
  require(first >= 0 && first + count <= 2 * lattice_->sites(), "sites outside this rank");
  const View<const int> sites = lattice_->in_file_order().sub(first, count);
  if (!device().is_gpu) {
    return move(sites, View<Word>::of_device_memory(values.data(), size, "sites on the host"),
                into_array);
  }
  const View<Word> list = Post::of(*lattice_).outgoing<Word>(count, copies_ * words_);
  if (into_array) upload(list, values);
  move(sites, list, into_array);
  if (!into_array) queue_download(values, list);
  wait_for_device();
}

template <class Word>
void SiteArray<Word>::read_sites(Index first, std::span<Word> values) const {
  move_from_or_to_host(first, values, false);
}

template <class Word>
std::vector<Word> SiteArray<Word>::read_sites(Index first, Index count) const {
  std::vector<Word> values(count * copies_ * words_);
  read_sites(first, values);
  return values;
}

template <class Word>
void SiteArray<Word>::write_sites(Index first, std::span<const Word> values) {
  halo_is_fresh_ = false;
  move_from_or_to_host(first, {const_cast<Word*>(values.data()), values.size()}, true);
}

template class SiteArray<double>;
template class SiteArray<float>;

KEEL_LAUNCHES std::vector<double> sum_slices(const SiteArray<double>& array, int mu) {
  require(mu >= 0 && mu < 4, "slices lie across a direction from 0 to 3");
  const Geometry& geometry = *array.lattice();
  const Int4& local = geometry.local();
  const int words = array.words();
  const int slice_sites = 2 * geometry.sites() / local[mu];
  const Index per_slice = Index{ceil_div(slice_sites, SumRuns::run_sites)} * words;
  int below = 1;
  for (int nu = 0; nu < mu; ++nu) below *= local[nu];
  Buffer<double> on_device("sums of slices", local[mu] * per_slice);
  for_each({.count = on_device.size(), .bytes = 2 * array.copies() * array.parity_bytes()},
           SumRuns{on_device.view(), array.view(), geometry.in_file_order(), words, slice_sites,
                   local[mu], below});

  const std::vector<double> of_runs = download(on_device.view());
  std::vector<double> sums(geometry.extents()[mu] * words);
  for (Index i = 0; i < std::ssize(of_runs); ++i)
    sums[(geometry.origin()[mu] + i / per_slice) * words + i % words] += of_runs[i];
  ranks::sum(std::span(sums));
  return sums;
}

}  // namespace keel::lattice
