// A process runs its kernels on one device, chosen at run time.
#pragma once

#include <functional>
#include <string>

#include "keel/runtime/portability.hpp"

namespace keel {

enum class DeviceChoice { automatic, cpu, gpu };

struct DeviceOptions {
  DeviceChoice choice = DeviceChoice::automatic;
  int threads = 0;            ///< 0: this rank's share of the node's cores.
  bool share_gpu = false;     ///< Lets several ranks use one card.
  bool sync_kernels = false;  ///< Waits after each launch, so that a fault names its kernel.
  bool profile = false;
  Index memory_limit = 0;  ///< If above 0, the most that a rank may allocate on its device.
};

struct DeviceInfo {
  bool is_gpu = false;
  std::string name;
  std::string architecture;  ///< Such as sm_90 or x86-64-v4.
  std::string software;      ///< The GPU's driver and runtime.
  int units = 1;             ///< Multiprocessors of a GPU, or CPU threads.
  int pack_bytes = 0;        ///< The size of a SIMD pack; 0 on a GPU.
  Index scratch_bytes = 0;   ///< The fast memory of one unit, which its teams share.
};

/// Opens the device and runs the start-up checks. Collective. No Buffer may exist yet.
void select_device(const DeviceOptions& options);

const DeviceInfo& device();
const DeviceOptions& device_options();

/// One line that says what was chosen, such as "GPU NVIDIA H100 80GB HBM3 (sm_90), 4 ranks".
std::string describe_device();

/// The GPU back end and architectures of this build, such as "CUDA 13.0 for 80, 90", or "none".
std::string describe_gpu_build();

/// How many values of type T a kernel's Pack<T> holds on the selected device.
template <class T>
int pack_size() {
  return device().is_gpu ? 1 : device().pack_bytes / static_cast<int>(sizeof(T));
}

/// Waits for everything queued. Throws the first device fault, with the kernels that were running.
void wait_for_device();

/// Runs `work`, waits for what it queued, and returns the seconds that the device spent.
double time_on_device(const std::function<void()>& work);

}  // namespace keel
