// The two ways to launch a kernel. Any source may launch; see kernel.hpp for where kernels compile.
#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <typeinfo>

#include "keel/runtime/device.hpp"
#include "keel/runtime/portability.hpp"

namespace keel {

/// A kernel is a named struct whose members, views and values, are all that it can touch.
template <class K>
concept Kernel = std::is_aggregate_v<K> && std::is_trivially_copyable_v<K>;

/// A kernel that a team of up to `K::team_size` threads runs, as `kernel(team)`.
template <class K>
concept TeamKernel = Kernel<K> && requires { K::team_size; };

/// One call, `kernel(i)`, for each i below `count`.
struct Indices {
  Index count;
  Index bytes;  ///< What the kernel must move through device memory.
};

/// One team for each tile below `count`.
struct Tiles {
  Index count;
  Index bytes;  ///< What the kernel must move through device memory.
  Index scratch_bytes = 0;
  int threads = 0;  ///< The most that a team can keep busy; 0 means the kernel's team_size.
};

// Only a kernel source sees the definition of one of these. The linker joins the two halves.
namespace cpu {
template <Kernel K>
__attribute__((used)) void launch(const Tiles& shape, const K& kernel);
}
namespace gpu {
template <Kernel K>
__attribute__((used)) void launch(const Tiles& shape, const K& kernel);
}

/// A kernel's type as it appears in errors and profiles.
std::string kernel_name(const std::type_info& type);

namespace detail {

using LaunchFunction = void (*)(const Tiles& shape, const void* kernel);
void launch(const std::type_info& type, const Tiles& shape, const void* kernel, LaunchFunction run);

template <Kernel K>
void dispatch(const Tiles& shape, const void* kernel) {
#ifdef KEEL_HAS_GPU
  if (device().is_gpu) return gpu::launch(shape, *static_cast<const K*>(kernel));
#endif
  cpu::launch(shape, *static_cast<const K*>(kernel));
}

}  // namespace detail

template <Kernel K>
  requires(!TeamKernel<K>)
void for_each(const Indices& indices, const K& kernel) {
  detail::launch(typeid(K), {.count = indices.count, .bytes = indices.bytes}, &kernel,
                 detail::dispatch<K>);
}

template <TeamKernel K>
void for_each_tile(const Tiles& tiles, const K& kernel) {
  detail::launch(typeid(K), tiles, &kernel, detail::dispatch<K>);
}

/// Runs a fixed sequence of launches again and again, as one graph once that pays.
class Replay {
 public:
  /// `work` must queue the same launches with the same arguments at every call, and never wait.
  void run(const std::function<void()>& work);

 private:
  int runs_ = 0;
  std::function<void()> recording_;
};

}  // namespace keel
