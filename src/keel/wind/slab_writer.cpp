#include "keel/wind/slab_writer.hpp"

#include <endian.h>
#include <netcdf.h>

#include <bit>
#include <cstring>

#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel::wind {
namespace {

std::uint64_t big_endian(double value) { return htobe64(std::bit_cast<std::uint64_t>(value)); }
std::uint32_t big_endian(int value) { return htobe32(std::bit_cast<std::uint32_t>(value)); }

}  // namespace

SlabWriter::SlabWriter(const std::filesystem::path& path) {
  ranks::together([&] {
    file_.emplace(path, OpenFile::Mode::write);
    layout_ = header_.emplace(path).classic_layout();
  });
}

template <class T>
void SlabWriter::write_as(int type, const std::string& name, Index first, std::vector<T>& values) {
  ranks::together([&] {
    if (values.empty()) return;
    const std::optional<Netcdf::Variable> variable = header_->find_variable(name);
    if (!variable || variable->type != type || variable->dimensions.empty())
      throw write_failure(header_->path(), "another program has changed its variable " + name);
    const bool has_records = header_->dimension(variable->dimensions[0]).unlimited;
    for (T& value : values) {
      const auto bits = big_endian(value);
      std::memcpy(&value, &bits, sizeof(T));
    }
    file_->write(layout_.offsets[variable->id] +
                     (has_records ? layout_.records * layout_.record_bytes : 0) +
                     first * bytes_of<T>,
                 std::as_bytes(std::span(values)));
  });
}

void SlabWriter::write(const std::string& variable, Index first, std::vector<double> values) {
  write_as(NC_DOUBLE, variable, first, values);
}

void SlabWriter::write(const std::string& variable, Index first, std::vector<int> values) {
  write_as(NC_INT, variable, first, values);
}

void SlabWriter::sync() {
  ranks::together([&] { file_->sync(); });
}

}  // namespace keel::wind
