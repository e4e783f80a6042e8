#include "keel/output/netcdf.hpp"

#include <fmt/core.h>
#include <netcdf.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <utility>

#include "keel/output/files.hpp"
#include "keel/output/netcdf_packing.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel {
namespace {

using NetcdfName = std::array<char, NC_MAX_NAME + 1>;

/// Where the data of each variable of a classic file start, which the library does not tell.
/// The library also believes any count in the header, so this refuses those that cannot be right.
std::vector<Index> classic_offsets(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  const auto number = [&](int bytes, std::uint64_t most = std::uint64_t{1} << 62) {
    std::uint64_t value = 0;
    while (bytes-- > 0) value = value << 8 | static_cast<unsigned char>(in.get());
    if (!in) refuse_file(path, "the file is truncated within its header", "Copy it again.");
    if (value > most)
      refuse_file(path, "the file is truncated or damaged within its header", "Copy it again.");
    return static_cast<Index>(value);
  };
  const std::uint64_t size = std::filesystem::file_size(path);
  const Index version = number(4) & 0xff;
  const int count_bytes = version == 5 ? 8 : 4;
  const auto skip_array = [&](Index bytes_each, std::uint64_t most) {
    in.ignore(round_up<Index>(number(count_bytes, most) * bytes_each, 4));
  };
  const auto for_each_entry = [&](const auto& read_entry) {
    number(4);
    for (Index left = number(count_bytes, size); left > 0; --left) {
      skip_array(1, NC_MAX_NAME);
      read_entry();
    }
  };
  const auto bytes_of_type = [&] {
    constexpr std::array bytes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const int each = bytes[number(4, bytes.size() - 1)];
    if (each == 0) refuse_file(path, "the file's header is damaged", "Copy it again.");
    return each;
  };
  const auto skip_attributes = [&] { for_each_entry([&] { skip_array(bytes_of_type(), size); }); };
  number(count_bytes);
  for_each_entry([&] { number(count_bytes); });
  skip_attributes();
  std::vector<Index> offsets;
  for_each_entry([&] {
    skip_array(count_bytes, NC_MAX_VAR_DIMS);
    skip_attributes();
    bytes_of_type();
    in.ignore(count_bytes);
    offsets.push_back(number(version == 1 ? 4 : 8));
  });
  return offsets;
}

int format_number(const Netcdf& file) {
  int format = 0;
  file.check(nc_inq_format(file.id(), &format), "its format");
  return format;
}

Netcdf::Variable variable_of(const Netcdf& file, int id) {
  NetcdfName name{};
  int type = 0;
  int rank = 0;
  file.check(nc_inq_var(file.id(), id, name.data(), &type, &rank, nullptr, nullptr), "a variable");
  Netcdf::Variable variable{id, name.data(), type, std::vector<int>(rank)};
  file.check(nc_inq_vardimid(file.id(), id, variable.dimensions.data()), variable.name);
  return variable;
}

/// The start and the counts of one record.
struct Slab {
  Slab(const Netcdf& file, const Netcdf::Variable& variable, const std::vector<Index>& outer,
       Index record)
      : start(variable.dimensions.size()), count(variable.dimensions.size(), 1) {
    for (std::size_t i = start.size(); i-- > 0;) {
      if (i >= outer.size()) {
        count[i] = file.dimension(variable.dimensions[i]).length;
      } else {
        start[i] = record % outer[i];
        record /= outer[i];
      }
    }
  }

  std::vector<std::size_t> start;
  std::vector<std::size_t> count;
};

}  // namespace

void refuse_file(const std::filesystem::path& path, const std::string& cause,
                 const std::string& remedy) {
  throw Error(Status::bad_input, fmt::format("{}: {}", path.string(), cause), remedy);
}

// An absolute path cannot be taken for the address of a server.
Netcdf::Netcdf(std::filesystem::path path) : path_(std::move(path)), writing_(false) {
  if (start_of_file(path_, 3) == "CDF") classic_offsets(path_);
  check(nc_open(std::filesystem::canonical(path_).c_str(), NC_NOWRITE, &id_),
        "it is truncated or damaged");
  try {
    check_whole();
  } catch (...) {
    nc_close(id_);
    throw;
  }
}

Netcdf::Netcdf(std::filesystem::path path, const Netcdf& model, Index largest)
    : path_(std::move(path)), writing_(true) {
  const int format = format_number(model);
  const int mode = format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC ? NC_NETCDF4
                   : format == NC_FORMAT_64BIT_DATA || largest > 4'000'000'000 ? NC_64BIT_DATA
                                                                               : NC_64BIT_OFFSET;
  create(mode);
}

Netcdf::Netcdf(std::filesystem::path path, Writing writing)
    : path_(std::move(path)), writing_(true) {
  if (writing != Writing::more_records) {
    create(writing == Writing::large_variables ? NC_64BIT_DATA : NC_64BIT_OFFSET);
    return;
  }
  check(nc_open(std::filesystem::absolute(path_).c_str(), NC_WRITE, &id_), "opening it");
  int earlier = 0;
  check(nc_set_fill(id_, NC_NOFILL, &earlier), "opening it");
}

void Netcdf::create(int mode) {
  check(nc_create(std::filesystem::canonical(path_).c_str(), mode, &id_), "creating it");
  int earlier = 0;
  check(nc_set_fill(id_, NC_NOFILL, &earlier), "creating it");
}

Netcdf::~Netcdf() {
  if (id_ >= 0) nc_close(id_);
}

void Netcdf::close() { check(nc_close(std::exchange(id_, -1)), "closing it"); }

void Netcdf::check(int code, const std::string& subject) const {
  if (code == NC_NOERR) return;
  const std::string cause = fmt::format("{}: {}", subject, nc_strerror(code));
  if (writing_) throw write_failure(path_, cause);
  refuse_file(path_, cause, "Check that the file was copied whole, as with ncdump.");
}

/// The library reads zeros past the end of a classic file, without a word.
void Netcdf::check_whole() const {
  const int format = format_number(*this);
  if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) {
    int groups = 0;
    check(nc_inq_grps(id_, &groups, nullptr), "its groups");
    if (groups > 0)
      refuse_file(path_, "it has groups, which keel does not read",
                  "Flatten it, as with ncks -G :.");
    return;
  }
  const Index end = classic_layout().end;
  if (const auto size = static_cast<Index>(std::filesystem::file_size(path_)); size < end) {
    refuse_file(path_, fmt::format("the file is truncated: it has {} of its {} bytes", size, end),
                "Copy it again.");
  }
}

Netcdf::Layout Netcdf::classic_layout() const {
  Layout layout{classic_offsets(path_)};
  std::vector<Index> record_sizes;
  Index end_of_first_record = 0;
  for (const Variable& variable : variables()) {
    std::size_t value_bytes = 0;
    check(nc_inq_type(id_, variable.type, nullptr, &value_bytes), variable.name);
    auto bytes = static_cast<Index>(value_bytes);
    bool in_records = false;
    for (const int id : variable.dimensions) {
      const Dimension extent = dimension(id);
      if (extent.unlimited) in_records = true, layout.records = extent.length;
      if (!extent.unlimited) bytes = checked_product({bytes, extent.length});
    }
    if (in_records) record_sizes.push_back(bytes);
    Index& last = in_records ? end_of_first_record : layout.end;
    last = std::max(last, layout.offsets.at(variable.id) + bytes);
  }
  for (const Index bytes : record_sizes)
    layout.record_bytes += record_sizes.size() > 1 ? round_up<Index>(bytes, 4) : bytes;
  if (layout.records > 0) {
    layout.end =
        std::max(layout.end,
                 end_of_first_record + checked_product({layout.records - 1, layout.record_bytes}));
  }
  return layout;
}

Netcdf::Dimension Netcdf::dimension(int id) const {
  NetcdfName name{};
  std::size_t length = 0;
  check(nc_inq_dim(id_, id, name.data(), &length), "a dimension");
  int count = 0;
  check(nc_inq_unlimdims(id_, &count, nullptr), name.data());
  std::vector<int> unlimited(count);
  check(nc_inq_unlimdims(id_, &count, unlimited.data()), name.data());
  return {name.data(), static_cast<Index>(length), std::ranges::count(unlimited, id) > 0};
}

std::optional<int> Netcdf::find_dimension(const std::string& name) const {
  int id = 0;
  return nc_inq_dimid(id_, name.c_str(), &id) == NC_NOERR ? std::optional(id) : std::nullopt;
}

std::vector<Netcdf::Variable> Netcdf::variables() const {
  int count = 0;
  check(nc_inq_nvars(id_, &count), "its variables");
  std::vector<Variable> all(count);
  for (int id = 0; id < count; ++id) all[id] = variable_of(*this, id);
  return all;
}

std::optional<Netcdf::Variable> Netcdf::find_variable(const std::string& name) const {
  int id = 0;
  if (nc_inq_varid(id_, name.c_str(), &id) != NC_NOERR) return std::nullopt;
  return variable_of(*this, id);
}

std::vector<std::string> Netcdf::attribute_names(int variable) const {
  int count = 0;
  check(nc_inq_varnatts(id_, variable, &count), "attributes");
  std::vector<std::string> names;
  for (int number = 0; number < count; ++number) {
    NetcdfName name{};
    check(nc_inq_attname(id_, variable, number, name.data()), "attributes");
    names.emplace_back(name.data());
  }
  return names;
}

std::string Netcdf::text(int variable, const char* attribute) const {
  int type = 0;
  std::size_t length = 0;
  if (nc_inq_att(id_, variable, attribute, &type, &length) != NC_NOERR) return "";
  if (type == NC_STRING && length == 1) {
    char* value = nullptr;
    check(nc_get_att_string(id_, variable, attribute, &value), attribute);
    std::string copy = value != nullptr ? value : "";
    nc_free_string(1, &value);
    return copy;
  }
  std::string value(type == NC_CHAR ? length : 0, ' ');
  if (type == NC_CHAR) check(nc_get_att_text(id_, variable, attribute, value.data()), attribute);
  return value.substr(0, value.find('\0'));
}

std::vector<double> Netcdf::numbers(int variable, const char* attribute) const {
  std::size_t length = 0;
  if (nc_inq_attlen(id_, variable, attribute, &length) != NC_NOERR) return {};
  std::vector<double> values(length);
  check(nc_get_att_double(id_, variable, attribute, values.data()), attribute);
  return values;
}

std::vector<double> Netcdf::read(const Variable& variable) const {
  std::vector<double> values(record_count(variable, 0));
  check(nc_get_var_double(id_, variable.id, values.data()), variable.name);
  return values;
}

Index Netcdf::record_count(const Variable& variable, int inner) const {
  Index count = 1;
  for (int i = 0; i + inner < std::ssize(variable.dimensions); ++i) {
    count = checked_product({count, dimension(variable.dimensions[i]).length});
  }
  return count;
}

std::vector<Index> Netcdf::outer_lengths(const Variable& variable, int inner) const {
  std::vector<Index> outer(variable.dimensions.size() - inner);
  for (std::size_t i = 0; i < outer.size(); ++i)
    outer[i] = dimension(variable.dimensions[i]).length;
  return outer;
}

void Netcdf::read_record(const Variable& variable, int inner, Index record,
                         std::span<double> values) const {
  const Slab slab(*this, variable, outer_lengths(variable, inner), record);
  check(nc_get_vara_double(id_, variable.id, slab.start.data(), slab.count.data(), values.data()),
        variable.name);
  unpack_values(*this, variable, values);
}

void Netcdf::copy_values(const Variable& variable, const Netcdf& source, const Variable& original) {
  const int rank = static_cast<int>(original.dimensions.size());
  const Index total = source.record_count(original, 0);
  if (total == 0) return;
  int inner = rank;
  while (inner > 1 && total / source.record_count(original, inner) > 1 << 20) --inner;
  const Index count = total / source.record_count(original, inner);
  std::size_t value_bytes = 0;
  check(nc_inq_type(id_, variable.type, nullptr, &value_bytes), variable.name);
  std::vector<std::byte> values(count * value_bytes);
  for (Index record = 0; record < total / count; ++record) {
    const Slab slab(source, original, source.outer_lengths(original, inner), record);
    source.check(
        nc_get_vara(source.id_, original.id, slab.start.data(), slab.count.data(), values.data()),
        original.name);
    const int code =
        nc_put_vara(id_, variable.id, slab.start.data(), slab.count.data(), values.data());
    if (variable.type == NC_STRING) nc_free_string(count, reinterpret_cast<char**>(values.data()));
    check(code, variable.name);
  }
}

void Netcdf::write_record(const Variable& variable, const std::vector<Index>& outer, Index record,
                          std::span<const double> values) {
  const Slab slab(*this, variable, outer, record);
  check(nc_put_vara_double(id_, variable.id, slab.start.data(), slab.count.data(), values.data()),
        variable.name);
}

int Netcdf::add_dimension(const Dimension& dimension) {
  int id = 0;
  check(nc_def_dim(id_, dimension.name.c_str(),
                   dimension.unlimited ? NC_UNLIMITED : dimension.length, &id),
        dimension.name);
  return id;
}

Netcdf::Variable Netcdf::add_variable(const std::string& name, int type,
                                      const std::vector<int>& dimensions) {
  int id = 0;
  check(nc_def_var(id_, name.c_str(), type, static_cast<int>(dimensions.size()), dimensions.data(),
                   &id),
        name);
  return {id, name, type, dimensions};
}

void Netcdf::set(int variable, const char* attribute, const std::string& text) {
  check(nc_put_att_text(id_, variable, attribute, text.size(), text.data()), attribute);
}

void Netcdf::set(int variable, const char* attribute, int type, double number) {
  check(nc_put_att_double(id_, variable, attribute, type, 1, &number), attribute);
}

}  // namespace keel
