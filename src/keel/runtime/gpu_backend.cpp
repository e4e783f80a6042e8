#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "keel/runtime/backend.hpp"
#include "keel/runtime/error.hpp"
#include "keel/runtime/gpu_api.hpp"
#include "keel/runtime/gpu_registry.hpp"
#include "keel/runtime/gpu_startup.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel {
namespace {

gpu::Stream the_stream = nullptr;

/// The kernels queued since the last wait. A fault surfaces only later, in some other call.
std::vector<const gpu::KernelRecord*> suspects;

void suspect(const gpu::KernelRecord* record) {
  if (std::find(suspects.begin(), suspects.end(), record) == suspects.end()) {
    suspects.push_back(record);
  }
}

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(DeviceInfo info) : info_(std::move(info)) {
    if (the_stream == nullptr) gpu::check(KEEL_GPU_API(StreamCreate)(&the_stream), "starting");
    for (auto& event : events_) gpu::check(KEEL_GPU_API(EventCreate)(&event), "starting");
  }

  const DeviceInfo& info() const override { return info_; }

  Index available_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    gpu::check(KEEL_GPU_API(MemGetInfo)(&free, &total), "reporting its memory");
    return static_cast<Index>(free);
  }

  void* allocate(MemoryKind kind, Index bytes) override {
    void* memory = nullptr;
    const gpu::Result result = kind == MemoryKind::device ? KEEL_GPU_API(Malloc)(&memory, bytes)
                                                          : allocate_pinned(&memory, bytes, 0);
    if (result == KEEL_GPU_API(ErrorMemoryAllocation)) {
      static_cast<void>(KEEL_GPU_API(GetLastError)());
      return nullptr;
    }
    gpu::check(result, "allocating memory");
    return memory;
  }

  // After a fault every call fails, and only the first failure is worth reporting.
  void release(MemoryKind kind, void* memory) noexcept override {
    static_cast<void>(kind == MemoryKind::device ? KEEL_GPU_API(Free)(memory)
                                                 : release_pinned(memory));
  }

  void copy(void* to, const void* from, Index bytes) override {
    gpu::check(KEEL_GPU_API(MemcpyAsync)(to, from, bytes, KEEL_GPU_API(MemcpyDefault), the_stream),
               "copying");
  }

  void zero(void* memory, Index bytes) override {
    gpu::check(KEEL_GPU_API(MemsetAsync)(memory, 0, bytes, the_stream), "clearing memory");
  }

  void wait() override {
    gpu::check(KEEL_GPU_API(StreamSynchronize)(the_stream), "finishing its work");
    suspects.clear();
  }

  double time(const std::function<void()>& work) override {
    // A profiled launch inside timed work needs events of its own.
    const auto* const pair = &events_.at(2 * timing_depth_++);
    gpu::check(KEEL_GPU_API(EventRecord)(pair[0], the_stream), "timing");
    work();
    gpu::check(KEEL_GPU_API(EventRecord)(pair[1], the_stream), "timing");
    wait();
    --timing_depth_;
    float milliseconds = 0;
    gpu::check(KEEL_GPU_API(EventElapsedTime)(&milliseconds, pair[0], pair[1]), "timing");
    return milliseconds / 1e3;
  }

  std::function<void()> record(const std::function<void()>& work) override {
    const char* const action = "recording a graph";
    auto earlier = std::exchange(suspects, {});
    gpu::check(KEEL_GPU_API(StreamBeginCapture)(the_stream, KEEL_GPU_API(StreamCaptureModeRelaxed)),
               action);
    work();
    KEEL_GPU_API(Graph_t) graph = nullptr;
    gpu::check(KEEL_GPU_API(StreamEndCapture)(the_stream, &graph), action);
    KEEL_GPU_API(GraphExec_t) instance = nullptr;
#ifdef KEEL_CUDA
    gpu::check(cudaGraphInstantiate(&instance, graph, 0), action);
#else
    gpu::check(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0), action);
#endif
    gpu::check(KEEL_GPU_API(GraphDestroy)(graph), action);
    const std::shared_ptr<std::remove_pointer_t<decltype(instance)>> shared(
        instance, KEEL_GPU_API(GraphExecDestroy));
    return [shared, kernels = std::exchange(suspects, std::move(earlier))] {
      std::for_each(kernels.begin(), kernels.end(), suspect);
      gpu::check(KEEL_GPU_API(GraphLaunch)(shared.get(), the_stream), "replaying a graph");
    };
  }

 private:
#ifdef KEEL_CUDA
  static gpu::Result allocate_pinned(void** memory, Index bytes, unsigned flags) {
    return cudaHostAlloc(memory, bytes, flags);
  }
  static gpu::Result release_pinned(void* memory) { return cudaFreeHost(memory); }
#else
  static gpu::Result allocate_pinned(void** memory, Index bytes, unsigned flags) {
    return hipHostMalloc(memory, bytes, flags);
  }
  static gpu::Result release_pinned(void* memory) { return hipHostFree(memory); }
#endif

  DeviceInfo info_;
  std::array<KEEL_GPU_API(Event_t), 8> events_{};
  std::size_t timing_depth_ = 0;
};

}  // namespace

std::unique_ptr<Backend> open_gpu(const DeviceOptions& options) {
  auto info = gpu::start(options);
  return info ? std::make_unique<GpuBackend>(std::move(*info)) : nullptr;
}

gpu::Stream gpu::stream() { return the_stream; }

void gpu::check(Result result, const char* action) {
  if (result == success) return;
  const std::string fault =
      fmt::format("{} (error {})", KEEL_GPU_API(GetErrorString)(result), static_cast<int>(result));
  if (suspects.empty() || result == KEEL_GPU_API(ErrorMemoryAllocation)) {
    throw Error(Status::cannot_run, fmt::format("the GPU failed while {}: {}", action, fault),
                "Check that no other program holds the card or its memory; try keel doctor.");
  }
  std::vector<std::string> names;
  names.reserve(suspects.size());
  for (const KernelRecord* record : suspects) names.push_back(kernel_name(*record->type));
  if (names.size() == 1) {
    throw Error(Status::failed, fmt::format("GPU fault in kernel {}: {}", names[0], fault),
                "A build with the checked preset, run on the CPU, names the array and the index.");
  }
  throw Error(Status::failed,
              fmt::format("GPU fault in one of the kernels {}: {}", fmt::join(names, ", "), fault),
              "Run again with --sync-kernels to learn which.");
}

std::deque<gpu::KernelRecord>& gpu::registry() {
  static std::deque<KernelRecord> records;
  return records;
}

void gpu::queue(KernelRecord& record, const Tiles& shape, const void* kernel) {
  constexpr int widest_warp = 64;
  constexpr Index most_blocks = Index{1} << 21;  // HIP counts a launch's threads in 32 bits.
  suspect(&record);
  if (shape.scratch_bytes > record.scratch_allowed) {
    require(shape.scratch_bytes <= device().scratch_bytes, "a team's scratch exceeds the device's");
    check(KEEL_GPU_API(FuncSetAttribute)(record.entry,
                                         KEEL_GPU_API(FuncAttributeMaxDynamicSharedMemorySize),
                                         static_cast<int>(shape.scratch_bytes)),
          "reserving scratch memory");
    record.scratch_allowed = shape.scratch_bytes;
  }

  const bool has_teams = record.team_size > 0;
  int threads = has_teams ? record.team_size : threads_per_index_block;
  if (shape.threads > 0) threads = std::min(threads, round_up(shape.threads, widest_warp));
  const Index per_block = has_teams ? 1 : threads;
  Index count = shape.count;
  Index scratch = shape.scratch_bytes;
  for (Index first = 0; first < count; first += most_blocks * per_block) {
    const auto blocks =
        static_cast<unsigned>(std::min(most_blocks, ceil_div(count - first, per_block)));
    std::array<void*, 4> arguments{const_cast<void*>(kernel), &first, &count, &scratch};
    check(KEEL_GPU_API(LaunchKernel)(record.entry, dim3(blocks), dim3(threads), arguments.data(),
                                     scratch, the_stream),
          "launching a kernel");
  }
}

}  // namespace keel
