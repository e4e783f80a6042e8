// Finds the GPU code in an ELF file: NVIDIA's fat binaries and clang's offload bundles.
#pragma once

#include <set>
#include <vector>

#include "keel/doctor/architecture.hpp"
#include "keel/doctor/elf.hpp"

namespace keel::doctor {

/// The images of one translation unit's kernels. The driver needs one of them to fit the card.
using Unit = std::set<Architecture>;

/// The units that hold kernels. Throws Malformed.
std::vector<Unit> find_gpu_code(const ElfFile& elf);

}  // namespace keel::doctor
