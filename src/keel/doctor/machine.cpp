#include <fmt/core.h>

#include <algorithm>

#include "keel/doctor/doctor.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/exchange.hpp"
#include "keel/runtime/gpu_registry.hpp"
#include "keel/runtime/host.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::doctor {
namespace {

void state(const char* label, const std::string& fact) {
  say(fmt::format("{:<11}{}", label, fact));
}

/// Passes a device array around the ring of ranks, and returns the bytes per second of each.
double try_exchange() {
  constexpr Index count = 1 << 20;
  const int next = (ranks::rank() + 1) % ranks::size();
  const int previous = (ranks::rank() + ranks::size() - 1) % ranks::size();
  const Buffer<double> sent("trial message", std::vector<double>(count, ranks::rank() + 1));
  Buffer<double> received("trial message", count);
  zero(received.view());

  Exchange exchange;
  double seconds = 0;
  for (int round = 0; round < 2; ++round) {  // The first also makes the connections.
    ranks::barrier();
    const Stopwatch watch;
    exchange.start(sent.view(), {{next, 0, count}}, received.view(), {{previous, 0, count}});
    exchange.finish();
    wait_for_device();
    seconds = watch.seconds();
  }
  const std::vector<double> values = download(received.view());
  ranks::together([&] {
    if (std::count(values.begin(), values.end(), previous + 1) == count) return;
    throw Error(
        Status::cannot_run,
        fmt::format("the message from rank {} reached rank {} damaged", previous, ranks::rank()),
        "Set KEEL_GPU_AWARE_MPI=0; if that does not help, the MPI library is at fault.");
  });
  return count * sizeof(double) / ranks::max(seconds);
}

}  // namespace

void examine_machine(const DeviceOptions& options, Summary& summary) {
  state("Host", fmt::format("{}: {}, {} available to each rank", host_name(), host_processor(),
                            format_bytes(host_available_bytes())));
  state("Build", fmt::format("CPU code for {}; GPU back end: {}", device().architecture,
                             describe_gpu_build()));
  state("MPI", fmt::format("{}; {} of {} ranks on this node", ranks::library(), ranks::node_size(),
                           ranks::size()));

  select_device(options);
  state("Device", describe_device());
#ifdef KEEL_HAS_GPU
  if (device().is_gpu) {
    state("Driver", device().software);
    state("Kernels", fmt::format("all {} load", gpu::registry().size()));
  }
#endif
  summary.end_setup();
  const double bandwidth = measure_copy_bandwidth();
  state("Memory", fmt::format("{} available; a copy moves {:.1f} GB/s, read plus write",
                              format_bytes(available_device_bytes()), bandwidth / 1e9));
  summary.set("architecture", device().architecture);
  summary.set("copy_bytes_per_second", bandwidth);

  if (ranks::size() > 1) {
    state("Exchange", device().is_gpu && ranks::gpu_aware()
                          ? "trying to hand GPU memory to MPI; if this crashes or hangs, set "
                            "KEEL_GPU_AWARE_MPI=0, or start Slurm with --gpu-bind=none"
                          : "trying to pass host memory around the ring of ranks");
    const double rate = try_exchange();
    state("Exchange", fmt::format("arrived intact, at {:.1f} GB/s per rank", rate / 1e9));
    summary.set("exchange_bytes_per_second", rate);
  }
  say("No problem was found.");
}

}  // namespace keel::doctor
