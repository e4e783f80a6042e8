#include "keel/runtime/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <typeindex>
#include <vector>

#include "keel/runtime/launch.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/stopwatch.hpp"

namespace keel {
namespace {

struct KernelTotals {
  const std::type_info* type = nullptr;
  Index launches = 0;
  double bytes = 0;
  double seconds = 0;
};

std::map<std::type_index, KernelTotals> kernel_totals;

}  // namespace

void add_to_profile(const std::type_info& kernel, Index bytes, double seconds) {
  KernelTotals& totals = kernel_totals[kernel];
  totals.type = &kernel;
  ++totals.launches;
  totals.bytes += static_cast<double>(bytes);
  totals.seconds += seconds;
}

double seconds_of(const std::function<void()>& work) {
  wait_for_device();
  ranks::barrier();
  const Stopwatch watch;
  work();
  wait_for_device();
  return ranks::max(watch.seconds());
}

std::string profile_report() {
  std::vector<KernelTotals> rows;
  double seconds = 0;
  for (const auto& [type, totals] : kernel_totals) {
    rows.push_back(totals);
    seconds += totals.seconds;
  }
  std::sort(rows.begin(), rows.end(), [](auto& a, auto& b) { return a.seconds > b.seconds; });

  const double bandwidth = measure_copy_bandwidth();
  std::string report =
      fmt::format("Kernels, against a copy bandwidth of {:.1f} GB/s:\n", bandwidth / 1e9);
  report += "   seconds   time   launches   us each      GB/s  of copy  kernel\n";
  for (const KernelTotals& row : rows) {
    const double rate = row.bytes / row.seconds;
    report += fmt::format("{:10.4f} {:5.1f}% {:10} {:9.1f} {:9.1f} {:7.1f}%  {}\n", row.seconds,
                          100 * row.seconds / seconds, row.launches,
                          1e6 * row.seconds / static_cast<double>(row.launches), rate / 1e9,
                          100 * rate / bandwidth, kernel_name(*row.type));
  }
  if (ranks::size() > 1) {
    report += fmt::format(
        "The first rank sent {} messages with {} bytes, and joined {} reductions and gathers.\n",
        traffic.messages, traffic.message_bytes, traffic.collectives);
  }
  return report;
}

}  // namespace keel
