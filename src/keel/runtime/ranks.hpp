// The processes of a run. Without a launcher there is one, and MPI is never started.
// Every function that moves data is collective.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "keel/runtime/error.hpp"
#include "keel/runtime/portability.hpp"

namespace keel::ranks {

/// Joins the other ranks if a launcher started this process or the program has started MPI itself.
void start();

/// Ends MPI if start() began it.
void finish();

/// Prints the error once, however many ranks met it, and ends them all with its status.
[[noreturn]] void exit_with(const Error& error);

int rank();
int size();
inline bool is_root() { return rank() == 0; }

/// The same, among the ranks on this node.
int node_rank();
int node_size();

/// The MPI library's name and version.
std::string library();

/// Whether MPI may be given GPU memory: what it says itself, unless KEEL_GPU_AWARE_MPI is 0 or 1.
bool gpu_aware();

void barrier();

/// Runs `work`, which must not communicate. If it throws on any rank, all throw the first one's.
void together(const std::function<void()>& work);

/// Runs `work` on the root alone. If it throws, all ranks do.
inline void on_root(const std::function<void()>& work) {
  together([&] {
    if (is_root()) work();
  });
}

/// Whether all ranks are sure to have the exception in flight, so that they may still communicate.
/// Call it inside a catch block.
bool all_threw();

Index sum(Index value);
Index max(Index value);
double max(double value);
inline Index min(Index value) { return -max(-value); }
inline double min(double value) { return -max(-value); }

/// Each element becomes its largest value on any rank.
void max(std::span<unsigned long long> values);

/// Each element becomes its sum over the ranks, added in rank order.
void sum(std::span<double> values);

/// Every rank's bytes, one after another in rank order.
std::vector<std::byte> gather_bytes(std::span<const std::byte> mine);

/// Every rank's values, one after another in rank order, on all ranks. The counts may differ.
template <class T>
  requires std::is_trivially_copyable_v<T>
std::vector<T> gather(const std::vector<T>& mine) {
  if (size() == 1) return mine;
  const std::vector<std::byte> bytes = gather_bytes(std::as_bytes(std::span(mine)));
  std::vector<T> all(bytes.size() / sizeof(T));
  if (!all.empty()) std::memcpy(all.data(), bytes.data(), bytes.size());
  return all;
}

/// Each rank's text, on all ranks.
std::vector<std::string> gather_text(const std::string& mine);

/// The root's values, on all ranks.
template <class T>
std::vector<T> broadcast(const std::vector<T>& values) {
  return gather(is_root() ? values : std::vector<T>{});
}

template <class T>
  requires std::is_trivially_copyable_v<T>
T broadcast(const T& value) {
  return broadcast(std::vector{value})[0];
}

/// All ranks' values, joined by `join(a, b)` in rank order.
template <class T, class Join>
T combine(const T& value, const Join& join) {
  const std::vector<T> all = gather(std::vector{value});
  return std::accumulate(all.begin() + 1, all.end(), all[0], join);
}

}  // namespace keel::ranks
