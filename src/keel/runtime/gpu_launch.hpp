#pragma once

#include <cstddef>
#include <cstring>

#include "keel/runtime/gpu_registry.hpp"
#include "keel/runtime/launch.hpp"
#include "keel/runtime/view.hpp"

#ifdef __CUDACC__
// Lets a kernel index its members where they are, instead of in a private copy.
#define KEEL_GRID_CONSTANT __grid_constant__
#else
#define KEEL_GRID_CONSTANT
#endif

namespace keel::gpu {

#ifdef __AMDGCN_WAVEFRONT_SIZE
inline constexpr int warp_size = __AMDGCN_WAVEFRONT_SIZE;
#else
inline constexpr int warp_size = 32;
#endif

/// The value of the thread `distance` places further along the warp.
template <class T>
__device__ T shuffle_down(T value, int distance) {
  int words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (int& word : words) {
#ifdef __CUDACC__
    word = __shfl_down_sync(~0U, word, distance);
#else
    word = __shfl_down(word, distance);
#endif
  }
  memcpy(&value, words, sizeof(T));
  return value;
}

/// A thread block. cpu::Team documents the members.
class Team {
 public:
  __device__ Team(Index tile, Index scratch_bytes) : tile_(tile), scratch_bytes_(scratch_bytes) {}

  __device__ Index tile() const { return tile_; }
  __device__ static int size() { return blockDim.x; }
  __device__ static int rank() { return threadIdx.x; }

  template <class T>
  __device__ View<T> scratch() const {
    extern __shared__ __align__(128) unsigned char team_scratch[];
    return View<unsigned char>::of_device_memory(team_scratch, scratch_bytes_, "").as<T>();
  }

  template <class Work>
  __device__ __forceinline__ void for_each(int count, const Work& work) const {
#pragma unroll 1
    for (int i = rank(); i < count; i += size()) work(i);
  }

  __device__ void barrier() const { __syncthreads(); }

  template <class T, class Combine>
  __device__ T reduce(T value, const Combine& combine) const {
    __shared__ __align__(16) unsigned char storage[1024 / warp_size * sizeof(T)];
    T* const of_warp = reinterpret_cast<T*>(storage);
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      value = combine(value, shuffle_down(value, distance));
    }
    if (rank() % warp_size == 0) of_warp[rank() / warp_size] = value;
    barrier();
    if (rank() == 0) {
      for (int warp = 1; warp < size() / warp_size; ++warp) value = combine(value, of_warp[warp]);
    }
    barrier();
    return value;
  }

 private:
  Index tile_;
  Index scratch_bytes_;
};

/// A kernel may state `threads_per_unit`, the number that must fit on a multiprocessor at once.
/// That caps its registers.
template <class K>
constexpr int blocks_per_unit(int block_size) {
  if constexpr (requires { K::threads_per_unit; }) return K::threads_per_unit / block_size;
  return 0;
}

template <class K>
__global__ void __launch_bounds__(threads_per_index_block,
                                  blocks_per_unit<K>(threads_per_index_block))
    each_index(const KEEL_GRID_CONSTANT K kernel, Index first, Index count, Index /*scratch*/) {
  const Index i = first + Index{blockIdx.x} * threads_per_index_block + threadIdx.x;
  if (i < count) kernel(i);
}

template <class K>
__global__ void __launch_bounds__(K::team_size, blocks_per_unit<K>(K::team_size))
    each_tile(const KEEL_GRID_CONSTANT K kernel, Index first, Index /*count*/, Index scratch) {
  kernel(Team(first + blockIdx.x, scratch));
}

template <class K>
KernelRecord* enrol() {
  if constexpr (TeamKernel<K>) {
    static_assert(K::team_size % 64 == 0 && K::team_size <= 1024, "a team is whole warps");
    registry().push_back({&typeid(K), reinterpret_cast<const void*>(each_tile<K>), K::team_size});
  } else {
    registry().push_back({&typeid(K), reinterpret_cast<const void*>(each_index<K>), 0});
  }
  return &registry().back();
}

template <class K>
inline KernelRecord* const record_of = enrol<K>();

template <Kernel K>
void launch(const Tiles& shape, const K& kernel) {
  queue(*record_of<K>, shape, &kernel);
}

}  // namespace keel::gpu
