#include "keel/runtime/memory.hpp"

#include "keel/runtime/host.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

TEST(Memory, TracksUseAndPeak) {
  const Index before = device_bytes_in_use();
  {
    const Buffer<double> values("values", 1 << 20);
    EXPECT_EQ(device_bytes_in_use(), before + (8 << 20));
  }
  EXPECT_EQ(device_bytes_in_use(), before);
  EXPECT_GE(peak_device_bytes(), before + (8 << 20));
}

TEST(Memory, ExhaustionNamesTheArrayAndWhatHoldsTheRest) {
  const Buffer<double> held("pressure", 1 << 20);
  const std::string message =
      error_of(Status::cannot_run, [] { const Buffer<double> huge("velocity", Index{1} << 40); });
  EXPECT_THAT(message, HasSubstr("\"velocity\" needs 8.00 TiB"));
  EXPECT_THAT(message, HasSubstr("8.00 MiB are \"pressure\""));
}

TEST(Memory, AndCoresAreCappedByControlGroupsOfEitherVersion) {
  using Files = std::vector<std::pair<std::string, std::string>>;
  const Files first{{"proc/self/cgroup", "4:memory:/job/step\n3:cpu,cpuacct:/job\n"},
                    {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1000\n"},
                    {"sys/fs/cgroup/memory/job/memory.stat", "rss 0\ntotal_rss 100\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "250000\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n"}};
  const Files second{{"proc/self/cgroup", "0::/job/step\n"},
                     {"sys/fs/cgroup/job/memory.max", "1000\n"},
                     {"sys/fs/cgroup/job/memory.stat", "anon 100\n"},
                     {"sys/fs/cgroup/job/cpu.max", "250000 100000\n"},
                     {"sys/fs/cgroup/job/step/memory.max", "max\n"},
                     {"sys/fs/cgroup/job/step/cpu.max", "max 100000\n"}};
  for (const Files& files : {first, second}) {
    const Folder root;
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root / name).parent_path());
      root.write(name, text);
    }
    const Allowance allowance = cgroup_allowance(root.path());
    EXPECT_EQ(allowance.bytes, 900);
    EXPECT_EQ(allowance.cores, 3);
  }
}

TEST(Memory, SizesDoNotOverflow) {
  EXPECT_EQ(checked_product({1 << 20, 1 << 20, 5}), Index{5} << 40);
  EXPECT_THAT(error_of(Status::cannot_run, [] { const Buffer<double> b("b", Index{1} << 62); }),
              HasSubstr("does not fit in 64 bits"));
  EXPECT_THAT(error_of(Status::cannot_run, [] { checked_int(Index{1} << 31, "the count"); }),
              HasSubstr("the count is 2147483648"));
}

}  // namespace
}  // namespace keel::test
