#include "keel/output/netcdf_packing.hpp"

#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace keel {
namespace {

/// What the library leaves where nothing was written. Every value of a byte is a real one.
double default_fill(int type) {
  const std::map<int, double> fills{{NC_SHORT, NC_FILL_SHORT},
                                    {NC_USHORT, NC_FILL_USHORT},
                                    {NC_INT, NC_FILL_INT},
                                    {NC_UINT, NC_FILL_UINT},
                                    {NC_INT64, static_cast<double>(NC_FILL_INT64)},
                                    {NC_UINT64, static_cast<double>(NC_FILL_UINT64)}};
  return fills.contains(type) ? fills.at(type) : NC_FILL_DOUBLE;
}

class Packing {
 public:
  Packing(const Netcdf& file, const Netcdf::Variable& variable) : file_(file), variable_(variable) {
    for (const double scale : file.numbers(variable.id, "scale_factor")) scale_ = scale;
    for (const double offset : file.numbers(variable.id, "add_offset")) offset_ = offset;
    // The classic formats have no unsigned types.
    const std::map<int, double> periods{{NC_BYTE, 0x1p8}, {NC_SHORT, 0x1p16}, {NC_INT, 0x1p32}};
    const std::string is_unsigned = file.text(variable.id, "_Unsigned");
    if ((is_unsigned == "true" || is_unsigned == "True") && periods.contains(variable.type))
      period_ = periods.at(variable.type);

    marks_ = file.numbers(variable.id, "_FillValue");
    if (marks_.empty()) marks_ = {default_fill(variable.type)};
    for (const double mark : file.numbers(variable.id, "missing_value"))
      marks_.push_back(rounded(mark));

    const std::vector<double> range = limits("valid_range");
    if (range.size() == 2) lowest_ = std::ranges::min(range), highest_ = std::ranges::max(range);
    for (const double limit : limits("valid_min"))
      (is_reversed("valid_min") ? highest_ : lowest_) = limit;
    for (const double limit : limits("valid_max"))
      (is_reversed("valid_max") ? lowest_ : highest_) = limit;
    // A limit that was given unpacked may round to either neighbouring number.
    if (is_unpacked("valid_range") || is_unpacked("valid_min") || is_unpacked("valid_max")) {
      lowest_ = std::floor(lowest_);
      highest_ = std::ceil(highest_);
    }
  }

  void unpack(std::span<double> values) const {
    constexpr std::size_t cached = 2048;
    for (std::size_t first = 0; first < values.size(); first += cached) {
      const std::span<double> piece =
          values.subspan(first, std::min(cached, values.size() - first));
      for (const double mark : marks_) {
        for (double& value : piece) value = value == mark ? NAN : value;
      }
      for (double& value : piece) {
        const double stored = wrapped(value);
        value = stored < lowest_ || stored > highest_ ? NAN : stored * scale_ + offset_;
      }
    }
  }

 private:
  double wrapped(double stored) const { return stored < 0 ? stored + period_ : stored; }
  double rounded(double number) const {
    return variable_.type == NC_FLOAT ? static_cast<float>(number) : number;
  }

  /// Limits should be on the stored numbers. Real ones for packed integers, as NCEP writes, are on
  /// the unpacked values.
  bool is_unpacked(const char* attribute) const {
    int type = NC_NAT;
    nc_inq_atttype(file_.id(), variable_.id, attribute, &type);
    const auto is_real = [](int kind) { return kind == NC_FLOAT || kind == NC_DOUBLE; };
    return is_real(type) && !is_real(variable_.type) && (scale_ != 1 || offset_ != 0);
  }
  bool is_reversed(const char* attribute) const { return is_unpacked(attribute) && scale_ < 0; }

  /// As stored numbers. Some files have a text there, which says nothing that can be relied on.
  std::vector<double> limits(const char* attribute) const {
    if (!file_.text(variable_.id, attribute).empty()) return {};
    std::vector<double> found = file_.numbers(variable_.id, attribute);
    for (double& limit : found)
      limit = is_unpacked(attribute) ? (limit - offset_) / scale_ : wrapped(rounded(limit));
    return found;
  }

  const Netcdf& file_;
  const Netcdf::Variable& variable_;
  double scale_ = 1;
  double offset_ = 0;
  double period_ = 0;
  double lowest_ = -HUGE_VAL;
  double highest_ = HUGE_VAL;
  std::vector<double> marks_;
};

}  // namespace

void unpack_values(const Netcdf& file, const Netcdf::Variable& variable, std::span<double> values) {
  Packing(file, variable).unpack(values);
}

}  // namespace keel
