#include "keel/doctor/elf.hpp"

#include <ar.h>
#include <elf.h>

#include <charconv>

namespace keel::doctor {
namespace {

class SectionTable {
 public:
  SectionTable(Bytes file, const Elf64_Ehdr& header) : file_(file) {
    if (header.e_shoff == 0) throw Malformed("its section table was stripped");
    if (header.e_shentsize != sizeof(Elf64_Shdr)) throw Malformed("its section table is garbled");
    table_ = file.from(header.e_shoff, "the section table");
    // Numbers too large for the file's header are kept in section 0.
    count = header.e_shnum != 0 ? header.e_shnum : at(0).sh_size;
    names = header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : at(0).sh_link;
  }

  Elf64_Shdr at(std::uint64_t number) const {
    return table_.read<Elf64_Shdr>(number * sizeof(Elf64_Shdr), "the section table");
  }

  Bytes contents(std::uint64_t number) const {
    const Elf64_Shdr section = at(number);
    // A cubin's shared-memory sections have private types, and no bytes either.
    if (section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL ||
        section.sh_type >= SHT_LOPROC) {
      return {};
    }
    return file_.part(section.sh_offset, section.sh_size, "a section");
  }

  std::uint64_t count;
  std::uint64_t names;

 private:
  Bytes file_;
  Bytes table_;
};

void read_dynamic(Bytes entries, Bytes strings, ElfFile& elf) {
  constexpr std::size_t most_entries = 4096;
  for (std::size_t i = 0; i < entries.size() / sizeof(Elf64_Dyn); ++i) {
    const auto entry = entries.read<Elf64_Dyn>(i * sizeof(Elf64_Dyn), "the dynamic section");
    if (entry.d_tag == DT_NULL) return;
    if (i == most_entries) throw Malformed("its dynamic section has more than 4096 entries");
    const auto text = [&](std::size_t limit) {
      return std::string(strings.text(entry.d_un.d_val, limit, "a library's name"));
    };
    if (entry.d_tag == DT_NEEDED) elf.needed.push_back(text(4096));
    if (entry.d_tag == DT_RPATH) elf.rpath = text(65536);
    if (entry.d_tag == DT_RUNPATH) elf.runpath = text(65536);
  }
}

}  // namespace

bool is_elf64(Bytes file) { return file.view().starts_with(ELFMAG "\2\1"); }

std::optional<std::vector<Bytes>> archive_members(Bytes file) {
  if (file.view().starts_with("!<thin>\n"))
    throw Malformed("it is a thin archive, which only names its members");
  if (!file.view().starts_with(ARMAG)) return std::nullopt;
  std::vector<Bytes> members;
  for (std::uint64_t offset = SARMAG; offset < file.size();) {
    const auto header = file.read<ar_hdr>(offset, "a member's header");
    std::uint64_t size = 0;
    if (std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size).ec !=
        std::errc()) {
      throw Malformed("a member's header is garbled");
    }
    const Bytes member = file.part(offset + sizeof header, size, "a member");
    if (is_elf64(member)) members.push_back(member);
    offset += sizeof header + size + size % 2;
  }
  return members;
}

ElfFile read_elf(Bytes file) {
  if (!is_elf64(file)) {
    throw Malformed(file.view().starts_with("#!") ? "it is a script, not the program itself"
                                                  : "it is not a 64-bit little-endian ELF file");
  }
  const auto header = file.read<Elf64_Ehdr>(0, "the ELF header");
  const SectionTable table(file, header);
  const Bytes names = table.contents(table.names);

  ElfFile elf{.machine = header.e_machine};
  bool has_dynamic = false;
  for (std::uint64_t number = 0; number < table.count; ++number) {
    const Elf64_Shdr section = table.at(number);
    const Bytes contents = table.contents(number);
    elf.sections.push_back({names.text(section.sh_name, 64, "a section's name"), contents});
    if (section.sh_type != SHT_DYNAMIC) continue;
    if (has_dynamic) throw Malformed("it has two dynamic sections");
    has_dynamic = true;
    read_dynamic(contents, table.contents(section.sh_link), elf);
  }
  return elf;
}

}  // namespace keel::doctor
