#include <elf.h>
#include <zlib.h>

#include <random>

#include "keel/doctor/images.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

using doctor::Architecture;
using U64 = std::uint64_t;
using Names = std::vector<std::string>;

template <class... T>
std::string raw(const T&... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof(values)) + ...);
}

std::string elf_with(const std::string& section, const std::string& contents) {
  const std::string names = '\0' + section + '\0';
  const Elf64_Ehdr header{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                          .e_shoff = sizeof(Elf64_Ehdr) + names.size() + contents.size(),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = 2};
  return raw(header) + names + contents +
         raw(Elf64_Shdr{.sh_type = SHT_STRTAB, .sh_offset = 64, .sh_size = names.size()},
             Elf64_Shdr{.sh_name = 1,
                        .sh_type = SHT_PROGBITS,
                        .sh_offset = 64 + names.size(),
                        .sh_size = contents.size()});
}

std::string nvidia_container(int capability, const std::string& cubin_section) {
  const std::string cubin = elf_with(cubin_section, "code");
  return raw(0xBA55ED50, 0x100001, U64{64 + cubin.size()}) +
         raw(2, 64, U64{cubin.size()}, U64{}, 0, capability, U64{}, U64{}, U64{}, U64{}) + cubin;
}

std::string amd_bundle(const std::string& target) {
  std::string bundle = "__CLANG_OFFLOAD_BUNDLE__" + raw(U64{2});
  for (const std::string& id : Names{"host-x86_64-linux", "hipv4-amdgcn-amd-amdhsa--" + target}) {
    bundle += raw(U64{}, U64{}, U64{id.size()}) + id;
  }
  return bundle;
}

std::string compressed(const std::string& bundle, U64 claimed_size) {
  std::string packed(compressBound(bundle.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(bundle.data()), bundle.size());
  return "CCOB" + raw(3, U64{32 + size}, claimed_size, U64{}) + packed.substr(0, size);
}

std::string amd_sample() {
  const std::string second = amd_bundle("gfx90a:xnack-");
  return elf_with(".hip_fatbin",
                  amd_bundle("gfx90a") + std::string(99, '\0') + compressed(second, second.size()));
}

std::string nvidia_sample() {
  return elf_with(".nv_fatbin", nvidia_container(75, ".note") + nvidia_container(86, ".text.f"));
}

std::vector<doctor::Unit> units_of(const std::string& file) {
  return doctor::find_gpu_code(doctor::read_elf(doctor::Bytes(file)));
}

TEST(Architecture, FollowsTheVendorsCompatibilityRules) {
  const std::vector<std::tuple<std::string, Names, Names>> table{
      {"sm_86", {"sm_86", "sm_89"}, {"sm_80", "sm_90", "gfx90a"}},
      {"compute_86", {"sm_86", "sm_90", "sm_120"}, {"sm_80"}},
      {"compute_90a", {"sm_90"}, {"sm_100"}},
      {"sm_100a", {"sm_100"}, {"sm_103"}},
      {"compute_100f", {"sm_100", "sm_103"}, {"sm_110", "sm_90"}},
      {"gfx90a", {"gfx90a", "gfx90a:xnack+"}, {"gfx908", "sm_90"}},
      {"gfx90a:xnack-", {"gfx90a", "gfx90a:sramecc+:xnack-"}, {"gfx90a:xnack+"}}};
  for (const auto& [name, fitting, others] : table) {
    const Architecture image = *Architecture::parse(name);
    EXPECT_EQ(image.name(), name);
    for (const auto& card : fitting) EXPECT_TRUE(image.runs_on(*Architecture::parse(card))) << card;
    for (const auto& card : others) EXPECT_FALSE(image.runs_on(*Architecture::parse(card))) << card;
  }
}

TEST(Images, SkipsTheContainerThatLinkingAdds) {
  EXPECT_EQ(units_of(nvidia_sample()), std::vector<doctor::Unit>{{*Architecture::parse("sm_86")}});
}

TEST(Images, IncludeRelocatableCode) {
  EXPECT_EQ(units_of(elf_with("__nv_relfatbin", nvidia_container(86, ".text.f"))),
            units_of(nvidia_sample()));
}

TEST(Images, AreFoundInEachMemberOfAStaticLibrary) {
  const Folder folder;
  folder.write("odd.txt", "x");
  folder.write("a_member_with_a_long_name.o", nvidia_sample());
  folder.write("b.o", elf_with(".nv_fatbin", nvidia_container(90, ".text.g")));
  ASSERT_EQ(Process({"ar", "qcS", "lib.a", "odd.txt", "a_member_with_a_long_name.o", "b.o"},
                    folder.path())
                .wait()
                .status,
            0);
  const Outcome outcome = run_keel(folder, {"doctor", "lib.a", "--gpu", "sm_90"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, HasSubstr("1 of its 2 units were built only for sm_86"));
}

TEST(Images, RefusesADecompressionBomb) {
  EXPECT_THROW(units_of(elf_with(".hip_fatbin", compressed(amd_bundle("gfx90a"), 1 << 29))),
               doctor::Malformed);
}

TEST(Images, EveryTruncationIsRefused) {
  for (const std::string& file : {amd_sample(), nvidia_sample()}) {
    for (std::size_t size = 0; size < file.size(); ++size) {
      EXPECT_THROW(units_of(file.substr(0, size)), doctor::Malformed) << size;
    }
  }
}

TEST(Images, RandomDamageIsRefusedOrGivesValidNames) {
  std::mt19937_64 random(1);
  int refused = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string file = trial % 2 == 0 ? amd_sample() : nvidia_sample();
    for (int hit = 0; hit <= trial % 5; ++hit) {
      file[random() % file.size()] = static_cast<char>(trial % 3 == 0 ? 0xff : random());
    }
    try {
      for (const doctor::Unit& unit : units_of(file)) {
        for (const Architecture& image : unit) EXPECT_EQ(Architecture::parse(image.name()), image);
      }
    } catch (const doctor::Malformed&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(DoctorBinary, JudgesAmdCodeAndNamesTheFlag) {
  const Folder folder;
  folder.write("program", amd_sample());
  const auto summary = summary_of(folder, {"doctor", "program", "--gpu", "gfx90a"});
  EXPECT_EQ(summary["architectures"], Names({"gfx90a", "gfx90a:xnack-"}));
  EXPECT_EQ(summary["runs"], true);

  const Outcome outcome =
      run_keel(folder, {"doctor", "program", "--gpu", "gfx942", "--summary", "no.json"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, HasSubstr("-DCMAKE_HIP_ARCHITECTURES=gfx942"));
  EXPECT_EQ(nlohmann::json::parse(read_file(folder / "no.json"))["runs"], false);
}

TEST(DoctorBinary, ExcusesOnlyTheVendorsOwnLibraries) {
  const Folder folder;
  for (const auto& [name, status] : {std::pair{"libcublasLt.so.13", 0},
                                     {"librocblas.so", 0},
                                     {"libcuda_kernels.so", 3},
                                     {"libhipace.so", 3},
                                     {"libnvector.so.7", 3}}) {
    folder.write(name, nvidia_sample());
    EXPECT_EQ(run_keel(folder, {"doctor", name, "--gpu", "sm_90"}).status, status) << name;
  }
}

TEST(DoctorBinary, RefusesWhatIsNotAWholeProgram) {
  const Folder folder;
  folder.write("cut", amd_sample().substr(0, 200));
  folder.write("script", "#!/bin/sh\n");
  for (const auto& [name, cause] : {std::pair{"cut", "past the end"},
                                    {"script", "a script"},
                                    {"absent", "No such file"},
                                    {".", "directory"}}) {
    const Outcome outcome = run_keel(folder, {"doctor", name, "--gpu", "sm_90"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.output, HasSubstr(cause));
  }
  EXPECT_EQ(run_keel(folder, {"doctor", program_path(), "--gpu", "H100"}).status, 2);
}

TEST(DoctorBinary, JudgesEachUnitOfALinkedLibraryWithoutRunningAnything) {
  const std::string sample = program_path("doctor_sample");
  if (!std::filesystem::exists(sample)) GTEST_SKIP() << "the sample needs a CUDA build";
  const Folder folder;
  EXPECT_EQ(summary_of(folder, {"doctor", sample, "--gpu", "sm_86"})["architectures"],
            Names({"sm_80", "sm_90a", "compute_80"}));
  EXPECT_THAT(run_keel(folder, {"doctor", sample, "--gpu", "sm_90"}).output, HasSubstr("only PTX"));

  const Outcome outcome = run_keel(folder, {"doctor", sample, "--gpu", "sm_100"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output,
              HasSubstr("library.so: 1 of its 2 units were built only for sm_80, sm_90a"));
  EXPECT_THAT(outcome.output, HasSubstr("-DCMAKE_CUDA_ARCHITECTURES=100"));
  EXPECT_EQ(folder.names(), Names{"summary.json"});

  std::filesystem::copy(sample, folder / "moved");
  EXPECT_EQ(summary_of(folder, {"doctor", "moved", "--gpu", "sm_90"})["missing_libraries"],
            Names{"libdoctor_sample_library.so"});
}

TEST(DoctorMachine, AnnouncesTheExchangeBeforeTryingIt) {
  const Folder folder;
  const Outcome outcome = run_keel(folder, {"doctor"}, 2);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, ::testing::ContainsRegex("a copy moves.*trying.*arrived intact"));
  EXPECT_EQ(count_of(outcome.output, "No problem"), 1);
}

}  // namespace
}  // namespace keel::test
