// For a kernel whose walk suits only the CPU. It lives in an ordinary source, not a kernel source.
#pragma once

#include "keel/runtime/cpu_launch.hpp"
#include "keel/runtime/error.hpp"

namespace keel {

template <TeamKernel K>
void for_each_tile_on_cpu(const Tiles& tiles, const K& kernel) {
  require(!device().is_gpu, "a kernel for the CPU was launched on a GPU");
  detail::launch(typeid(K), tiles, &kernel, [](const Tiles& shape, const void* erased) {
    cpu::launch(shape, *static_cast<const K*>(erased));
  });
}

}  // namespace keel
