#include "keel/doctor/images.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace keel::doctor;
  const Bytes input({data, size});
  try {
    for (const Bytes member : archive_members(input).value_or(std::vector<Bytes>{}))
      read_elf(member);
    // What is not an ELF file is tried as the contents of a section of GPU code.
    const char* const section = size > 0 && data[0] == 'P' ? ".nv_fatbin" : ".hip_fatbin";
    find_gpu_code(is_elf64(input) ? read_elf(input) : ElfFile{.sections = {{section, input}}});
  } catch (const Malformed&) {
    return 0;
  }
  return 0;
}
