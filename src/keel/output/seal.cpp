#include "keel/output/seal.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel {
namespace {

struct Seal {
  Index length;
  std::uint32_t version;
  std::uint32_t checksum;
  std::array<char, 8> mark;
};
static_assert(sizeof(Seal) == 24 && std::endian::native == std::endian::little);

constexpr std::array<char, 8> seal_mark{'k', 'e', 'e', 'l', 's', 'e', 'a', 'l'};

/// Each rank reads a share of the file, and its threads share the arithmetic.
std::uint32_t checksum_of(const std::filesystem::path& path, Index length) {
  constexpr Index piece = Index{1} << 20;
  constexpr Index pieces_per_read = 16;
  const Index pieces = ceil_div(length, piece);
  const auto length_of = [&](Index number) { return std::min(piece, length - number * piece); };
  const Index first = pieces * ranks::rank() / ranks::size();
  std::vector<uLong> sums(pieces * (ranks::rank() + 1) / ranks::size() - first);
  ranks::together([&] {
    const OpenFile file(path, OpenFile::Mode::read);
    std::vector<Bytef> bytes;
    for (Index done = 0; done < std::ssize(sums); done += pieces_per_read) {
      const Index count = std::min(pieces_per_read, std::ssize(sums) - done);
      const Index offset = (first + done) * piece;
      bytes.resize(std::min(count * piece, length - offset));
      file.read(offset, std::as_writable_bytes(std::span(bytes)));
#pragma omp parallel for if (count > 1)
      for (Index n = 0; n < count; ++n) {
        sums[done + n] = crc32_z(0, &bytes[n * piece], length_of(first + done + n));
      }
    }
  });
  sums = ranks::gather(sums);
  uLong checksum = 0;
  for (Index number = 0; number < pieces; ++number) {
    checksum = crc32_combine(checksum, sums[number], length_of(number));
  }
  return static_cast<std::uint32_t>(checksum);
}

Index size_of(const std::filesystem::path& path) {
  Index size = 0;
  ranks::on_root([&] { size = OpenFile(path, OpenFile::Mode::read).size(); });
  return ranks::broadcast(size);
}

}  // namespace

void seal_file(const std::filesystem::path& path, int format_version) {
  const Index length = size_of(path);
  const Seal seal{length, static_cast<std::uint32_t>(format_version), checksum_of(path, length),
                  seal_mark};
  ranks::on_root([&] {
    OpenFile(path, OpenFile::Mode::write).write(length, std::as_bytes(std::span(&seal, 1)));
  });
}

std::optional<int> check_seal(const std::filesystem::path& path) {
  const Index length = size_of(path) - bytes_of<Seal>;
  if (length < 0) return std::nullopt;
  Seal seal{};
  ranks::together([&] {
    OpenFile(path, OpenFile::Mode::read).read(length, std::as_writable_bytes(std::span(&seal, 1)));
  });
  if (seal.mark != seal_mark) return std::nullopt;
  if (seal.length != length || seal.checksum != checksum_of(path, length)) {
    throw Error(Status::bad_input,
                fmt::format("{} is damaged: its contents do not match its checksum", path.string()),
                "Use an earlier checkpoint, or copy this one again.");
  }
  return static_cast<int>(seal.version);
}

void require_known_version(const std::filesystem::path& path, long version, int newest) {
  if (version >= 1 && version <= newest) return;
  throw Error(Status::bad_input,
              fmt::format("{} has format version {}, and this keel knows versions up to {}",
                          path.string(), version, newest),
              "Use the keel that wrote it, or a later one. If there is none, the file is damaged.");
}

}  // namespace keel
