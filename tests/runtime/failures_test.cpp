// Each way in which GPU codes die without a cause, provoked, and what keel says instead.
#include <dlfcn.h>

#include "keel/output/files.hpp"
#include "keel/runtime/device.hpp"
#include "keel/runtime/exchange.hpp"
#include "keel/runtime/gpu_diagnosis.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

Outcome provoke(const std::vector<std::string>& words) {
  const Folder folder;
  return Process(words, folder.path()).wait();
}

bool is_cuda_build() { return describe_gpu_build().starts_with("CUDA"); }

TEST(Failures, SomeRanksFailingEndAllWithOneMessage) {
  const Outcome outcome = provoke(launch_words(program_path("faults"), {"some-ranks"}, 3));
  EXPECT_EQ(outcome.status, 4);
  EXPECT_EQ(count_of(outcome.output, "a planted failure"), 1) << outcome.output;
  EXPECT_THAT(outcome.output, HasSubstr("on rank 1 of 3"));
}

TEST(Failures, AKernelOutOfBoundsIsNamed) {
#ifdef KEEL_CHECKED
  const Outcome checked = provoke({program_path("faults"), "index"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.output, HasSubstr("kernel test::WritesFarOutside used index 1099511627776 of "
                                        "\"velocity\", which holds 16"));
#else
  if (!device().is_gpu) GTEST_SKIP() << "this needs a GPU or the checked build";
  const Outcome queued = provoke({program_path("faults"), "index"});
  EXPECT_EQ(queued.status, 1);
  EXPECT_THAT(
      queued.output,
      HasSubstr(
          "one of the kernels test::Innocent, test::WritesFarOutside: an illegal memory access"));
  EXPECT_EQ(count_of(queued.output, "keel: error"), 1);
  EXPECT_THAT(provoke({program_path("faults"), "index", "--sync-kernels"}).output,
              HasSubstr("GPU fault in kernel test::WritesFarOutside"));
#endif
}

TEST(Failures, ABuildForAnotherGpuGivesTheFlagToRebuildWith) {
  if (!device().is_gpu || !is_cuda_build() || device().architecture == "sm_75")
    GTEST_SKIP() << "this needs a recent NVIDIA GPU";
  const Outcome outcome = provoke({program_path("faults_for_sm75"), "none"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, HasSubstr("does not load on this " + device().name));
  EXPECT_THAT(outcome.output, HasSubstr("Rebuild with -DCMAKE_CUDA_ARCHITECTURES=" +
                                        device().architecture.substr(3)));
}

TEST(Failures, RanksMustNotShareAGpuUnasked) {
  EXPECT_FALSE(diagnose_sharing({{"a", "1"}, {"a", "2"}, {"b", "1"}}));
  EXPECT_THAT(diagnose_sharing({{"a", "1"}, {"a", "2"}, {"a", "2"}})->what(),
              HasSubstr("ranks 1 and 2 would share"));
  if (!device().is_gpu) return;
  std::vector<std::string> words = launch_words(program_path("faults"), {"none"}, 2);
  words.insert(words.begin() + 1, {"CUDA_VISIBLE_DEVICES=0", "HIP_VISIBLE_DEVICES=0"});
  EXPECT_EQ(provoke(words).status, 0);
  words.pop_back();
  const Outcome outcome = provoke(words);
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(count_of(outcome.output, "ranks 0 and 1 would share the GPU"), 1) << outcome.output;
}

TEST(Failures, AnOldDriverIsAnErrorAndNotAReasonToUseTheCpu) {
  if (!is_cuda_build()) GTEST_SKIP() << "this needs a CUDA build";
  const Outcome outcome = provoke({"env", "LD_PRELOAD=" + program_path("libcuda.so.1").string(),
                                   program_path("faults"), "none"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, HasSubstr("is too old: it supports CUDA 11.4"));
}

TEST(Failures, NoDriverIsToldApartFromAnOldOne) {
  DriverFacts facts{.error_code = 35, .runtime_version = 13000};
  EXPECT_FALSE(diagnose_driver(facts, false));
  facts.card_present = true;
  EXPECT_THAT(diagnose_driver(facts, false)->what(), HasSubstr("has a GPU but no driver"));
  if (!is_cuda_build() || dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) return;
  const Outcome outcome = provoke({program_path(), "run", "any.in", "--device", "gpu"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, ::testing::ContainsRegex("no (GPU )?driver"));
}

// Valgrind's processor has no AVX-512.
TEST(Failures, AProcessorWithoutTheBuildsInstructionsGetsAMessage) {
#if defined(__AVX512F__) && !defined(KEEL_CHECKED)
  if (!std::filesystem::exists("/usr/bin/valgrind")) GTEST_SKIP() << "this needs valgrind";
  const Outcome outcome =
      provoke({"valgrind", "-q", "--tool=none", program_path("faults"), "none"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, HasSubstr("Rebuild with -DKEEL_CPU_LEVEL=x86-64-v3."));
#else
  GTEST_SKIP() << "this needs a release build for AVX-512";
#endif
}

// Run by the test below, on two ranks.
TEST(LongRanks, AMessageOfMoreThanTwoGibibytesArrives) {
  if (ranks::size() != 2) GTEST_SKIP() << "this needs two ranks";
  constexpr Index count = (Index{1} << 28) + 3;
  Buffer<double> values("values", count);
  zero(values.view());
  const std::vector<double> ending{1, 2, 3, 4};
  if (ranks::is_root()) upload(values.view().sub(count - 4, 4), ending);
  const std::vector<Exchange::Message> message{{1 - ranks::rank(), 0, count}};
  const std::vector<Exchange::Message> none;
  Exchange exchange;
  exchange.start(values.view(), ranks::is_root() ? message : none, values.view(),
                 ranks::is_root() ? none : message);
  exchange.finish();
  EXPECT_EQ(download(values.view().sub(count - 4, 4)), ending);
}

TEST(LongFailures, TransfersOfMoreThanTwoGibibytesWork) {
  const Outcome outcome =
      provoke(launch_words(program_path("runtime_tests"), {"--gtest_filter=LongRanks.*"}, 2));
  EXPECT_EQ(count_of(outcome.output, "1 test."), 2) << outcome.output;
  EXPECT_EQ(outcome.status, 0);

  const Folder folder;
  std::vector<std::byte> bytes((std::size_t{1} << 31) + 5);
  bytes.back() = std::byte{7};
  OpenFile(folder.write("large", ""), OpenFile::Mode::write).write(1, bytes);
  bytes.back() = std::byte{0};
  OpenFile(folder / "large", OpenFile::Mode::read).read(1, bytes);
  EXPECT_EQ(bytes.back(), std::byte{7});
}

}  // namespace
}  // namespace keel::test
