// How kernels address sites and move their words. Only kernel sources include this.
//
// An array is ordered [block of sites][copy][chunk of words][site in the block][word in the chunk].
// On a GPU a chunk is 16 bytes, so a warp's load is contiguous. On a CPU it is one word, so a
// pack's is.
#pragma once

#include "keel/lattice/site_array.hpp"
#include "keel/lattice/tensor.hpp"
#include "keel/runtime/divisor.hpp"
#include "keel/runtime/kernel.hpp"
#include "keel/runtime/lanes.hpp"

namespace keel::lattice {

#ifdef KEEL_GPU_PASS
inline namespace gpu_sites {
template <class Word>
inline constexpr int block_sites = group_sites;
template <class Word>
inline constexpr int chunk_words = 16 / sizeof(Word);
#else
inline namespace cpu_sites {
template <class Word>
inline constexpr int block_sites = lanes<std::remove_const_t<Word>>;
template <class Word>
inline constexpr int chunk_words = 1;
#endif

/// The N words of each of n sites.
template <class Word, int n, int N>
using Words = Array<Lanes<std::remove_const_t<Word>, n>, N>;

/// Where a word is, in an array of `count` words to the copy. A last chunk may be short.
template <class Word>
KEEL_INLINE Word* word_address(const SiteView<Word>& array, int count, int site, int copy, int word,
                               int length = 1) {
  const int first = word - word % chunk_words<Word>;
  const int width = min(chunk_words<Word>, count - first);
  const auto number = static_cast<unsigned>(site);
  const Index block = Index{number / block_sites<Word>} * array.copies + copy;
  const Index start = block * (block_sites<Word> * count) + number % block_sites<Word> * width;
  return array.words.address(start + (first * block_sites<Word> + word - first), length);
}

/// Calls `work(i)` for each i below N, unrolled.
template <int N, class Work>
KEEL_INLINE void for_each_number(const Work& work) {
  KEEL_UNROLL
  for (int four = 0; four < N; four += 4) {  // Two loops, as one would be too long to unroll.
    KEEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (four + i < N) work(four + i);
    }
  }
}

/// Calls `work(word, size)` for each chunk of N words; `size` is an integral constant.
template <class Word, int N, class Work>
KEEL_INLINE void for_each_chunk(const Work& work) {
  constexpr int size = chunk_words<Word>;
  constexpr int whole = N / size;
  for_each_number<whole>([&](int i) { work(i * size, std::integral_constant<int, size>{}); });
  if constexpr (N % size == 3) {  // No instruction moves three words.
    for_each_number<3>([&](int i) { work(whole * size + i, std::integral_constant<int, 1>{}); });
  } else if constexpr (N % size != 0) {
    work(whole * size, std::integral_constant<int, N % size>{});
  }
}

/// Starts to bring in the same words of the next block, which a CPU's own prefetcher cannot do for
/// a stencil's many streams. A GPU hides the wait behind other threads.
template <int N, class Word>
KEEL_INLINE void look_ahead(const SiteView<Word>& array, const std::type_identity_t<Word>* words) {
  __builtin_prefetch(words + Index{N * block_sites<Word>} * array.copies, 0, 3);
}

enum class Reuse { likely, unlikely };

/// Loads the n sites from `first`, a multiple of n.
template <int N, int n, Reuse reuse = Reuse::likely, class Word>
KEEL_INLINE Words<Word, n, N> load_words(const SiteView<Word>& array, int first, int copy) {
  Words<Word, n, N> words;
  for_each_chunk<Word, N>([&](int word, auto size) {
    constexpr int count = decltype(size)::value;
    const Word* const address = word_address(array, N, first, copy, word, count * n);
    if constexpr (n == 1) {
      const auto* const source =
          reinterpret_cast<const Chunk<std::remove_const_t<Word>, count>*>(address);
      const auto chunk = reuse == Reuse::likely ? *source : load_once(source);
      KEEL_UNROLL
      for (int i = 0; i < count; ++i) words[word + i] = chunk.values[i];
    } else {
      words[word] = *reinterpret_cast<const Lanes<std::remove_const_t<Word>, n>*>(address);
      look_ahead<N>(array, address);
    }
  });
  return words;
}

template <class Word, class Value, int N>
KEEL_INLINE void store_words(const SiteView<Word>& array, int first, int copy,
                             const Array<Value, N>& words) {
  for_each_chunk<Word, N>([&](int word, auto size) {
    constexpr int count = decltype(size)::value;
    Word* const address = word_address(array, N, first, copy, word, count * width_of<Value>);
    if constexpr (width_of<Value> == 1) {
      Chunk<Word, count> chunk;
      KEEL_UNROLL
      for (int i = 0; i < count; ++i) chunk.values[i] = words[word + i];
      *reinterpret_cast<Chunk<Word, count>*>(address) = chunk;
    } else {
      *reinterpret_cast<Value*>(address) = words[word];
      look_ahead<N>(array, address);
    }
  });
}

#ifndef KEEL_GPU_PASS
/// Those of n sites that lie in the first two packs that `wanted` lanes name.
template <class Word, int n>
struct TwoPacks {
  using Numbers = Lanes<int, n>;
  using Mask = typename Numbers::mask_type;

  KEEL_INLINE TwoPacks(const SiteView<const Word>& array, int count, const Numbers& sites, int copy,
                       int first_lane, const Mask& wanted) {
    const Numbers packs = sites & ~(n - 1);
    const int first = packs[first_lane];
    const Mask elsewhere = wanted && packs != first;
    const int second = any_of(elsewhere) ? packs[find_first_set(elsewhere) % n] : first;
    a = word_address(array, count, first, copy, 0, n);
    b = word_address(array, count, second, copy, 0, n);
    sources = select(elsewhere, (sites & (n - 1)) + n, sites & (n - 1));
    left = elsewhere && packs != second;
  }

  template <int N>
  KEEL_INLINE Lanes<Word, n> load(const SiteView<const Word>& array,
                                  const Shuffle<Word, n>& shuffle, int word) const {
    look_ahead<N>(array, a + word * block_sites<Word>);
    look_ahead<N>(array, b + word * block_sites<Word>);
    return shuffle(*reinterpret_cast<const Lanes<Word, n>*>(a + word * block_sites<Word>),
                   *reinterpret_cast<const Lanes<Word, n>*>(b + word * block_sites<Word>));
  }

  const Word* a;
  const Word* b;
  Numbers sources;
  Mask left;  ///< The wanted lanes that neither pack holds.
};

/// Adds the sites that `found` has left, and makes it stand for `merged`, which is like a block.
template <int N, int n, class Word>
__attribute__((noinline)) void merge_packs(SiteView<const Word> array, Lanes<int, n> sites,
                                           int copy, TwoPacks<Word, n>& found, Word* merged) {
  const Lanes<int, n> own([](auto i) { return static_cast<int>(i); });
  TwoPacks<Word, n> so_far = found;
  while (any_of(so_far.left)) {
    const TwoPacks<Word, n> more(array, N, sites, copy, find_first_set(so_far.left) % n,
                                 so_far.left);
    const Shuffle<Word, n> earlier(so_far.sources);
    const Shuffle<Word, n> later(more.sources);
    const Shuffle<Word, n> join(select(so_far.left, own + n, own));
    for_each_number<N>([&](int word) {
      *reinterpret_cast<Lanes<Word, n>*>(merged + word * block_sites<Word>) = join(
          so_far.template load<N>(array, earlier, word), more.template load<N>(array, later, word));
    });
    so_far.a = so_far.b = merged;
    so_far.sources = own;
    so_far.left = more.left;
  }
  found = so_far;
}

/// Loads any n sites. Those of one step from a pack mostly lie in two packs: one shuffle a word.
template <int N, int n, class Word>
  requires(n > 1)
KEEL_INLINE Words<Word, n, N> load_words(const SiteView<const Word>& array,
                                         const Lanes<int, n>& sites, int copy) {
  TwoPacks<Word, n> found(array, N, sites, copy, 0, typename TwoPacks<Word, n>::Mask(true));
  alignas(Lanes<Word, n>) Word merged[N * block_sites<Word>];
  if (any_of(found.left)) [[unlikely]] {
    TwoPacks<Word, n> all = found;  // A copy, so that the usual case stays in registers.
    merge_packs<N>(array, sites, copy, all, merged);
    found = all;
  }
  const Shuffle<Word, n> shuffle(found.sources);
  Words<Word, n, N> words;
  for_each_number<N>([&](int word) { words[word] = found.template load<N>(array, shuffle, word); });
  return words;
}
#endif

/// The table's entries, with their `wraps` bits, for the n sites `at`: an int for a whole pack.
template <int n, class At>
KEEL_INLINE Lanes<int, n> neighbour_entries(const SiteMap& map, int parity, int direction,
                                            const At& at) {
  const View<const int> row =
      map.neighbours.sub(Index{parity * 8 + direction} * map.stride, map.stride);
  if constexpr (n == 1) {
    return row[at];
  } else if constexpr (std::is_same_v<At, int>) {
    __builtin_prefetch(row.data() + at + 4 * n, 0, 3);
    return *reinterpret_cast<const Lanes<int, n>*>(row.address(at, n));
  } else {
    return Lanes<int, n>([&](auto i) { return row[at[i]]; });
  }
}

/// Loads a value of T's shape, with numbers of type R, whatever the words' precision.
template <class T, class R, class Word, class At>
KEEL_INLINE Reshaped<T, R> load_value(const SiteView<Word>& array, const At& at, int copy) {
  const auto words = load_words<Shape<T>::reals, width_of<R>>(array, at, copy);
  return Shape<Reshaped<T, R>>::build([&](int i) { return convert_lanes<ElementOf<R>>(words[i]); });
}

template <class Word, class T>
KEEL_INLINE void store_value(const SiteView<Word>& array, int first, int copy, const T& value) {
  constexpr int count = Shape<T>::reals;
  Words<Word, width_of<typename Shape<T>::Real>, count> words;
  for_each_number<count>([&](int i) { words[i] = convert_lanes<Word>(Shape<T>::real(value, i)); });
  store_words(array, first, copy, words);
}

/// The sites that one call of a kernel works on: as many as R has lanes.
template <class R, class At = int>
struct Site {
  using Real = R;
  const SiteMap& map;
  At at;  ///< The first of a whole pack, or, after a step, a number for each lane.
  int parity;
  int copy;

  /// One step along mu, forward if `sign` is positive.
  KEEL_INLINE Site<R, Lanes<int, width_of<R>>> step(int mu, int sign) const {
    const int direction = 2 * mu + (sign > 0 ? 0 : 1);
    return {map, neighbour_entries<width_of<R>>(map, parity, direction, at) & ~SiteMap::wraps,
            parity ^ 1, copy};
  }

  /// The number in an array of both parities.
  KEEL_INLINE At number() const { return at + parity * map.stride; }

  template <class T>
  KEEL_INLINE Reshaped<T, R> load(const SiteView<const double>& both_parities, int which) const {
    return load_value<T, R>(both_parities, number(), which);
  }
};

}  // The back end's namespace.

/// Shares the sites of one parity, padding included, and their copies among a launch's indices.
/// The copies of a group follow each other, so that what they share is loaded once.
struct Walk {
  Divisor copies;

  struct Stop {
    int site;
    int copy;
  };

  template <class R>
  KEEL_INLINE Stop at(Index index) const {
    constexpr unsigned per_group = group_sites / width_of<R>;
    const auto number = static_cast<std::uint64_t>(index);
    const auto [group, copy] = copies.divide(static_cast<int>(number / per_group));
    return {group * group_sites + static_cast<int>(number % per_group) * width_of<R>, copy};
  }

  /// The indices to launch, if each takes `width` sites.
  Index count(Index groups, int width) const {
    return checked_int(groups * copies.value(), "the number of groups of sites") *
           Index{group_sites / width};
  }
};

}  // namespace keel::lattice
