#include "keel/spectral/tools/netcdf_records.hpp"

#include <endian.h>
#include <netcdf.h>

#include <bit>
#include <numeric>

#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel::spectral {
namespace {

template <class Real>
void write_big_endian(const OpenFile& file, Index offset, std::span<const double> values) {
  constexpr std::size_t piece = 1 << 18;
  using Bits = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  std::vector<Bits> stored(std::min(piece, values.size()));
  for (std::size_t first = 0; first < values.size(); first += piece) {
    stored.resize(std::min(piece, values.size() - first));
    for (std::size_t i = 0; i < stored.size(); ++i) {
      const auto bits = std::bit_cast<Bits>(static_cast<Real>(values[first + i]));
      stored[i] = sizeof(Real) == 8 ? htobe64(bits) : htobe32(bits);
    }
    file.write(offset + first * sizeof(Real), std::as_bytes(std::span(stored)));
  }
}

}  // namespace

NetcdfRecords::NetcdfRecords(const std::filesystem::path& path,
                             const std::function<void(const std::filesystem::path&)>& lay_out)
    : file_(path) {
  ranks::on_root([&] { lay_out(file_.draft()); });
  ranks::together([&] {
    if (start_of_file(file_.draft(), 3) == "CDF")
      layout_ = classic_.emplace(file_.draft()).classic_layout();
  });
}

void NetcdfRecords::write(const std::function<void(const Put&)>& work) {
  if (classic_) {
    return file_.write_piece([&](const OpenFile& file) {
      work([&](const std::string& name, const auto&... rest) {
        put_classic(file, classic_->find_variable(name).value(), rest...);
      });
    });
  }
  for (int turn = 0; turn < ranks::size(); ++turn) {
    file_.write_piece([&](const OpenFile& /*unused*/) {
      if (turn != ranks::rank()) return;
      std::optional<Netcdf> file;
      work([&](const std::string& name, const auto&... rest) {
        if (!file) file.emplace(file_.draft(), Netcdf::Writing::more_records);
        file->write_record(file->find_variable(name).value(), rest...);
      });
      if (file) file->close();
    });
  }
}

void NetcdfRecords::put_classic(const OpenFile& file, const Netcdf::Variable& variable,
                                const std::vector<Index>& outer, Index record,
                                std::span<const double> values) const {
  Index offset = layout_.offsets[variable.id];
  if (classic_->dimension(variable.dimensions[0]).unlimited) {
    const Index per_time =
        std::accumulate(outer.begin() + 1, outer.end(), Index{1}, std::multiplies());
    offset += record / per_time * layout_.record_bytes;
    record %= per_time;
  }
  const Index first = record * std::ssize(values);
  variable.type == NC_FLOAT
      ? write_big_endian<float>(file, offset + first * bytes_of<float>, values)
      : write_big_endian<double>(file, offset + first * bytes_of<double>, values);
}

}  // namespace keel::spectral
