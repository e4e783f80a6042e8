#include "keel/runtime/device.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "keel/runtime/backend.hpp"
#include "keel/runtime/error.hpp"
#include "keel/runtime/gpu_diagnosis.hpp"
#include "keel/runtime/host.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

DeviceOptions selected_options;
Backend* selected_backend = nullptr;  // Outlives static objects, which may still hold memory.

int default_threads() {
  static const int allowed = omp_get_max_threads();
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return allowed;
  const Index cores = std::min<Index>(sysconf(_SC_NPROCESSORS_ONLN), cgroup_allowance().cores);
  return std::clamp(static_cast<int>(cores) / ranks::node_size(), 1, allowed);
}

}  // namespace

#ifndef KEEL_HAS_GPU
std::unique_ptr<Backend> open_gpu(const DeviceOptions& options) {
  if (options.choice != DeviceChoice::gpu) return nullptr;
  throw Error(Status::cannot_run, "this build of keel has no GPU back end",
              "Put nvcc on the PATH and rebuild with -DKEEL_GPU=cuda, or use --device cpu.");
}

std::string describe_gpu_build() { return "none"; }
#endif

void select_device(const DeviceOptions& options) {
  require(device_bytes_in_use() == 0, "select_device() was called while buffers exist");
  const int threads = default_threads();
  omp_set_num_threads(options.threads > 0 ? options.threads : threads);
  std::unique_ptr<Backend> opened;
  if (options.choice != DeviceChoice::cpu) opened = open_gpu(options);
  if (!opened) opened = open_cpu();

  const Index on_gpus = ranks::sum(Index{opened->info().is_gpu ? 1 : 0});
  if (on_gpus != 0 && on_gpus != ranks::size()) {
    throw Error(Status::cannot_run,
                fmt::format("only {} of the {} ranks can see a GPU", on_gpus, ranks::size()),
                "Give every rank a GPU, or use --device cpu.");
  }
  delete selected_backend;
  selected_backend = opened.release();
  selected_options = options;
}

Backend& backend() {
  if (selected_backend == nullptr) select_device({});
  return *selected_backend;
}

const DeviceInfo& device() { return backend().info(); }
const DeviceOptions& device_options() { return selected_options; }

std::string describe_device() {
  const DeviceInfo& info = device();
  std::string text =
      fmt::format("{} {} ({})", info.is_gpu ? "GPU" : "CPU", info.name, info.architecture);
  if (!info.is_gpu) text += fmt::format(", {} thread{}", info.units, info.units > 1 ? "s" : "");
  if (ranks::size() > 1) {
    text += fmt::format(", {} ranks", ranks::size());
    if (info.is_gpu) text += ranks::gpu_aware() ? ", GPU-aware MPI" : ", MPI through host memory";
  }
  if (!info.is_gpu && selected_options.choice == DeviceChoice::automatic &&
      machine_has_card(nvidia_pci_vendor)) {
    text += "; this machine's NVIDIA GPU is hidden from keel, or keel was built without CUDA";
  }
  return text;
}

void wait_for_device() { backend().wait(); }
double time_on_device(const std::function<void()>& work) { return backend().time(work); }

}  // namespace keel
