#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "keel/runtime/backend.hpp"
#include "keel/runtime/cpu_launch.hpp"
#include "keel/runtime/host.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/runtime/stopwatch.hpp"

namespace keel {
namespace {

constexpr Index huge_page = Index{2} << 20;

/// Calls `work(offset, bytes)` on pieces of a range, on all threads if it is long.
template <class Work>
void in_pieces(Index bytes, const Work& work) {
  if (bytes <= huge_page) return work(0, bytes);
#pragma omp parallel for schedule(static)
  for (Index at = 0; at < bytes; at += huge_page) work(at, std::min(huge_page, bytes - at));
}

class CpuBackend final : public Backend {
 public:
  const DeviceInfo& info() const override { return info_; }
  Index available_bytes() const override { return host_available_bytes(); }

  void* allocate(MemoryKind /*kind*/, Index bytes) override {
    // Linux grants more than it has and kills the process later, without a word.
    if (bytes > 32 * huge_page && bytes > available_bytes()) return nullptr;
    const Index alignment = bytes >= 2 * huge_page ? huge_page : 128;
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, bytes) != 0) return nullptr;
    if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void release(MemoryKind /*kind*/, void* memory) noexcept override { std::free(memory); }

  void copy(void* to, const void* from, Index bytes) override {
    in_pieces(bytes, [&](Index at, Index count) {
      std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, count);
    });
  }

  void zero(void* memory, Index bytes) override {
    in_pieces(bytes,
              [&](Index at, Index n) { std::memset(static_cast<char*>(memory) + at, 0, n); });
  }

  void wait() override {}

  double time(const std::function<void()>& work) override {
    const Stopwatch watch;
    work();
    return watch.seconds();
  }

  std::function<void()> record(const std::function<void()>& work) override { return work; }

 private:
  DeviceInfo info_{.name = host_processor(),
                   .architecture = KEEL_CPU_LEVEL,
                   .units = omp_get_max_threads(),
                   .pack_bytes = sizeof(Pack<double>),
                   .scratch_bytes = Index{512} << 10};
};

}  // namespace

std::unique_ptr<Backend> open_cpu() { return std::make_unique<CpuBackend>(); }

View<std::byte> cpu::thread_scratch(Index bytes) {
  struct alignas(128) Line {
    std::byte bytes[128];
  };
  thread_local std::vector<Line> lines;
  if (const Index needed = ceil_div(bytes, bytes_of<Line>); needed > std::ssize(lines)) {
    lines.resize(needed);
  }
  return View<std::byte>::of_device_memory(reinterpret_cast<std::byte*>(lines.data()), bytes,
                                           "team scratch");
}

}  // namespace keel
