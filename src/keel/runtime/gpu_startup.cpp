#include "keel/runtime/gpu_startup.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <span>

#include "keel/runtime/gpu_api.hpp"
#include "keel/runtime/gpu_diagnosis.hpp"
#include "keel/runtime/gpu_registry.hpp"
#include "keel/runtime/host.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

/// What differs between the vendors.
struct Card {
  std::string architecture;
  std::string rebuild_flag;
  std::string uuid;
  Index scratch_bytes;
};

#ifdef KEEL_CUDA
constexpr const char* driver_library = "libcuda.so.1";

Card describe_card(const gpu::Properties& card) {
  const std::span uuid(reinterpret_cast<const unsigned char*>(card.uuid.bytes), sizeof(card.uuid));
  return {fmt::format("sm_{}{}", card.major, card.minor),
          fmt::format("-DCMAKE_CUDA_ARCHITECTURES={}{}", card.major, card.minor),
          fmt::format("{:02x}", fmt::join(uuid, "")),
          static_cast<Index>(card.sharedMemPerBlockOptin)};
}

std::string toolkit() { return "CUDA " + format_cuda_version(CUDART_VERSION); }
bool card_on_bus() { return machine_has_card(nvidia_pci_vendor); }
#else
constexpr const char* driver_library = "libhsa-runtime64.so.1";

Card describe_card(const gpu::Properties& card) {
  std::string name = card.gcnArchName;
  name = name.substr(0, name.find(':'));
  return {name, "-DCMAKE_HIP_ARCHITECTURES=" + name,
          fmt::format("{:04x}:{:02x}:{:02x}", card.pciDomainID, card.pciBusID, card.pciDeviceID),
          static_cast<Index>(card.sharedMemPerBlock)};
}

std::string toolkit() { return "HIP"; }
bool card_on_bus() { return machine_has_card("0x1002"); }
#endif

std::string loaded_driver_path() {
  void* const library = dlopen(driver_library, RTLD_LAZY);
  const link_map* map = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
    return driver_library;
  }
  return map->l_name;
}

DriverFacts ask_driver(gpu::Result counted) {
  DriverFacts facts{.error_code = counted, .error_text = KEEL_GPU_API(GetErrorString)(counted)};
  // Both leave 0 on failure, which is what the diagnosis expects.
  static_cast<void>(KEEL_GPU_API(DriverGetVersion)(&facts.driver_version));
  static_cast<void>(KEEL_GPU_API(RuntimeGetVersion)(&facts.runtime_version));
  facts.library_path = loaded_driver_path();
  facts.card_present = counted != gpu::success && card_on_bus();
  return facts;
}

/// Loading is lazy, so a kernel that cannot load would otherwise fail at its first use, hours in.
void load_every_kernel(const std::string& card_name, const Card& card) {
  for (const gpu::KernelRecord& record : gpu::registry()) {
    KEEL_GPU_API(FuncAttributes) attributes{};
    const gpu::Result result = KEEL_GPU_API(FuncGetAttributes)(&attributes, record.entry);
    if (result == gpu::success) continue;
    if (result == KEEL_GPU_API(ErrorMemoryAllocation)) gpu::check(result, "loading kernels");
    throw Error(Status::cannot_run,
                fmt::format("kernel {} does not load on this {} ({}): {}; keel was built with {}",
                            kernel_name(*record.type), card_name, card.architecture,
                            KEEL_GPU_API(GetErrorString)(result), describe_gpu_build()),
                fmt::format("Rebuild with {}.", card.rebuild_flag));
  }
}

void refuse_sharing(const std::string& uuid) {
  const std::vector<std::string> hosts = ranks::gather_text(host_name());
  const std::vector<std::string> uuids = ranks::gather_text(uuid);
  std::vector<GpuPlace> places;
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    if (!uuids[rank].empty()) places.push_back({hosts[rank], uuids[rank]});
  }
  if (const auto error = diagnose_sharing(places)) throw Error(*error);
}

}  // namespace

std::string describe_gpu_build() { return toolkit() + " for " + KEEL_GPU_ARCHITECTURES; }

std::optional<DeviceInfo> gpu::start(const DeviceOptions& options) {
  std::optional<DeviceInfo> info;
  std::string uuid;
  ranks::together([&] {
    int count = 0;
    const Result counted = KEEL_GPU_API(GetDeviceCount)(&count);
    const DriverFacts facts = ask_driver(counted);
    if (counted != success || count == 0) {
      const auto error = diagnose_driver(facts, options.choice == DeviceChoice::gpu);
      if (error) throw Error(*error);
      return;
    }
    const int number = ranks::node_rank() % count;
    Properties properties{};
    check(KEEL_GPU_API(SetDevice)(number), "starting");
    check(KEEL_GPU_API(GetDeviceProperties)(&properties, number), "starting");
    const Card card = describe_card(properties);
    load_every_kernel(properties.name, card);
    uuid = card.uuid;
    info = {.is_gpu = true,
            .name = properties.name,
            .architecture = card.architecture,
            .software = fmt::format("{}, which supports version {}; runtime {}", facts.library_path,
                                    format_cuda_version(facts.driver_version),
                                    format_cuda_version(facts.runtime_version)),
            .units = properties.multiProcessorCount,
            .scratch_bytes = card.scratch_bytes};
  });
  if (!options.share_gpu) refuse_sharing(uuid);
  return info;
}

}  // namespace keel
