#include "keel/doctor/images.hpp"

#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

namespace keel::doctor {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

enum class Packing { lz4, zlib, zstd };

/// Decompresses, within a budget for the whole file so that a small file cannot cost much.
class Unpacker {
 public:
  explicit Unpacker(U64 packed_bytes) : budget_(1000 * packed_bytes) {}

  /// The result lasts until the next call.
  Bytes unpack(Packing packing, Bytes packed, U64 size) {
    constexpr U64 largest = U64{1} << 30;
    if (size > std::min(largest, budget_) || packed.size() > largest) {
      throw Malformed("a compressed GPU image claims over 1 GiB, or over 1000 times its size");
    }
    budget_ -= size;
    plain_ = std::make_unique_for_overwrite<char[]>(size);
    const char* const from = packed.view().data();
    U64 written = size;
    if (packing == Packing::zstd) {
      written = ZSTD_decompress(plain_.get(), size, from, packed.size());
    } else if (packing == Packing::lz4) {
      written = LZ4_decompress_safe(from, plain_.get(), static_cast<int>(packed.size()),
                                    static_cast<int>(size));
    } else if (uncompress(reinterpret_cast<Bytef*>(plain_.get()), &written,
                          reinterpret_cast<const Bytef*>(from), packed.size()) != Z_OK) {
      written = size + 1;
    }
    if (written != size) throw Malformed("a compressed GPU image is damaged");
    return Bytes({plain_.get(), size});
  }

 private:
  U64 budget_;
  std::unique_ptr<char[]> plain_;
};

/// The header of one image in an NVIDIA container.
struct FatbinEntry {
  U16 kind;
  U16 unused_1;
  U32 header_bytes;
  U64 payload_bytes;
  U32 packed_bytes;
  U32 unused_2[2];
  U32 capability;
  U64 unused_3;
  U64 flags;
  U64 unused_4;
  U64 plain_bytes;

  static constexpr U16 ptx = 1, sass = 2;
  static constexpr U64 lz4 = 0x2000, zstd = 0x8000, exact = 0x100000, family = 0x200000;
};
static_assert(sizeof(FatbinEntry) == 64);

bool cubin_has_code(const FatbinEntry& entry, Bytes payload, Unpacker& unpacker) {
  if ((entry.flags & (FatbinEntry::lz4 | FatbinEntry::zstd)) != 0) {
    payload = unpacker.unpack((entry.flags & FatbinEntry::lz4) != 0 ? Packing::lz4 : Packing::zstd,
                              payload.part(0, entry.packed_bytes, "a compressed GPU image"),
                              entry.plain_bytes);
  }
  // Some of NVIDIA's own libraries scramble their images.
  if (!is_elf64(payload)) return true;
  const std::vector<Section> sections = read_elf(payload).sections;
  return std::any_of(sections.begin(), sections.end(),
                     [](const Section& section) { return section.name.starts_with(".text."); });
}

/// Empty for a container without kernels, such as the one that linking with nvcc adds.
Unit read_container(Bytes entries, Unpacker& unpacker) {
  const char* const what = "an NVIDIA image";
  Unit unit;
  bool seen_cubin = false;
  while (entries.size() > 0) {
    const auto entry = entries.read<FatbinEntry>(0, what);
    if (entry.header_bytes < sizeof(entry) || entry.capability < 10 || entry.capability > 9999) {
      throw Malformed("the header of an NVIDIA image is garbled");
    }
    const Bytes payload = entries.part(entry.header_bytes, entry.payload_bytes, what);
    entries = entries.from(entry.header_bytes + entry.payload_bytes, what);

    const bool is_sass = entry.kind == FatbinEntry::sass;
    if (!is_sass && entry.kind != FatbinEntry::ptx) continue;
    if (is_sass && !seen_cubin && !cubin_has_code(entry, payload, unpacker)) return {};
    seen_cubin |= is_sass;
    unit.insert({.kind = is_sass ? Architecture::Kind::sass : Architecture::Kind::ptx,
                 .capability = static_cast<int>(entry.capability),
                 .suffix = (entry.flags & FatbinEntry::exact) != 0    ? "a"
                           : (entry.flags & FatbinEntry::family) != 0 ? "f"
                                                                      : ""});
  }
  return unit;
}

/// Reads the container at the start of `rest`, and returns its length.
U64 read_nvidia(Bytes rest, Unpacker& unpacker, Unit& unit) {
  const char* const what = "an NVIDIA container";
  const U64 header_bytes = rest.read<U16>(6, what);
  if (rest.read<U32>(0, what) != 0xBA55ED50 || header_bytes < 16) {
    throw Malformed("its NVIDIA code is in a layout that keel does not know");
  }
  const Bytes entries = rest.part(header_bytes, rest.read<U64>(8, what), what);
  unit = read_container(entries, unpacker);
  return header_bytes + entries.size();
}

U64 read_bundle(Bytes rest, Unit& unit) {
  const char* const what = "an AMD bundle";
  constexpr std::string_view magic = "__CLANG_OFFLOAD_BUNDLE__";
  if (!rest.view().starts_with(magic)) {
    throw Malformed("its AMD code is in a layout that keel does not know");
  }
  U64 at = magic.size() + 8;
  U64 end = 0;
  for (U64 left = rest.read<U64>(magic.size(), what); left > 0; --left) {
    const U64 offset = rest.read<U64>(at, what);
    const Bytes image = rest.part(offset, rest.read<U64>(at + 8, what), what);
    const std::string_view id = rest.part(at + 24, rest.read<U64>(at + 16, what), what).view();
    at += 24 + id.size();
    end = std::max(end, offset + image.size());
    const auto processor = id.find("-gfx");
    if (processor == std::string_view::npos) continue;
    const auto target = Architecture::parse(std::string(id.substr(processor + 1)));
    if (!target) throw Malformed("the name of an AMD image is garbled");
    unit.insert(*target);
  }
  return std::max(at, end);
}

U64 read_amd(Bytes rest, Unpacker& unpacker, Unit& unit) {
  if (!rest.view().starts_with("CCOB")) return read_bundle(rest, unit);
  const char* const what = "a compressed AMD bundle";
  const U16 version = rest.read<U16>(4, what);
  if (version != 2 && version != 3) {
    throw Malformed("its AMD code is compressed in a way that keel does not know");
  }
  const U64 total = version == 2 ? rest.read<U32>(8, what) : rest.read<U64>(8, what);
  const U64 plain = version == 2 ? rest.read<U32>(12, what) : rest.read<U64>(16, what);
  const Bytes packed = rest.part(0, total, what).from(version == 2 ? 24 : 32, what);
  const Packing packing = rest.read<U16>(6, what) == 0 ? Packing::zlib : Packing::zstd;
  read_bundle(unpacker.unpack(packing, packed, plain), unit);
  return total;
}

}  // namespace

std::vector<Unit> find_gpu_code(const ElfFile& elf) {
  std::vector<Unit> units;
  for (const auto& [name, read] : {std::pair{".hip_fatbin", &read_amd},
                                   {".nv_fatbin", &read_nvidia},
                                   {"__nv_relfatbin", &read_nvidia}}) {
    // Relocatable code counts only until it is linked.
    if (name == std::string_view("__nv_relfatbin") && !units.empty()) break;
    const auto section = std::find_if(elf.sections.begin(), elf.sections.end(),
                                      [name = name](const Section& s) { return s.name == name; });
    if (section == elf.sections.end()) continue;
    const Bytes all = section->contents;
    Unpacker unpacker(all.size());
    // The linker pads between the units with zeros.
    for (U64 at = 0; (at = all.view().find_first_not_of('\0', at)) != std::string_view::npos;) {
      Unit unit;
      at += read(all.from(at, name), unpacker, unit);
      if (!unit.empty()) units.push_back(std::move(unit));
    }
  }
  return units;
}

}  // namespace keel::doctor
