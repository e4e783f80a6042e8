#include "keel/runtime/launch.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <mutex>

#include "keel/runtime/backend.hpp"
#include "keel/runtime/error.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/view.hpp"

namespace keel {
namespace {

const std::type_info* latest_kernel = &typeid(void);

double bytes_launched = 0;

bool waits_after_each_launch() { return device_options().profile || device_options().sync_kernels; }

}  // namespace

std::string kernel_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> full(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name = full ? full.get() : type.name();
  const std::string prefix = "keel::";
  for (auto at = name.find(prefix); at != std::string::npos; at = name.find(prefix, at)) {
    name.erase(at, prefix.size());
  }
  return name;
}

void index_out_of_range(const char* array, Index index, Index size) {
  static std::mutex first_thread_only;
  first_thread_only.lock();
  fmt::print(stderr, "keel: error: kernel {} used index {} of \"{}\", which holds {} values\n",
             kernel_name(*latest_kernel), index, array, size);
  std::_Exit(static_cast<int>(Status::failed));
}

void detail::launch(const std::type_info& type, const Tiles& shape, const void* kernel,
                    LaunchFunction run) {
  if (shape.count <= 0) return;
  latest_kernel = &type;
  bytes_launched += static_cast<double>(shape.bytes);
  if (!waits_after_each_launch()) return run(shape, kernel);
  add_to_profile(type, shape.bytes, time_on_device([&] { run(shape, kernel); }));
}

double launched_bytes() {
  double bytes = bytes_launched;
  ranks::sum(std::span(&bytes, 1));
  return bytes;
}

void Replay::run(const std::function<void()>& work) {
  // Building a graph costs about as much as queueing its launches this many times.
  constexpr int runs_before_recording = 8;
  if (!recording_) {
    if (!device().is_gpu || waits_after_each_launch() || ++runs_ <= runs_before_recording) {
      return work();
    }
    const double before = bytes_launched;
    std::function<void()> graph = backend().record(work);
    const double bytes = bytes_launched - before;
    bytes_launched = before;
    recording_ = [graph = std::move(graph), bytes] {
      graph();
      bytes_launched += bytes;
    };
  }
  recording_();
}

}  // namespace keel
