// GRIB messages, through ecCodes.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "keel/spectral/tools/formats.hpp"

struct grib_handle;

namespace keel::spectral {

class GribMessage {
 public:
  /// `place` names the message in errors.
  GribMessage(grib_handle* handle, std::string place);

  /// One of the messages that come with ecCodes, if it has one of this name.
  static std::optional<GribMessage> sample(const std::string& name);

  const std::string& place() const { return place_; }
  long number(const char* key) const;
  double real(const char* key) const;

  /// Empty if the message has no such key.
  std::string text(const char* key) const;

  /// ECMWF's parameter number, also where CDO wrote it as a bare code. 0 if there is none.
  long parameter() const;
  void set_parameter(long value);

  bool is_spectral() const { return text("gridType") == "sh"; }
  bool is_gaussian() const;

  /// These refuse what is not a triangular truncation, or not a global Gaussian grid.
  int truncation() const;
  Grid grid() const;

  /// From north to south and from longitude 0, with NaN where values are missing.
  std::vector<double> values() const;
  void read_values(std::span<double> values) const;

  /// A message with this one's product, time and level, and no values yet.
  GribMessage on_grid(const Grid& grid) const;
  GribMessage truncated_at(int truncation) const;

  void set(const char* key, long value);

  /// Puts it at a height above the ground.
  void set_height(long metres);

  /// Records the radius of a grid's sphere in whole metres, where the format has room for it.
  void set_radius(double metres);
  void set_values(std::span<const double> values);
  std::span<const std::byte> bytes() const;

 private:
  void check(int code, const char* key) const;
  const char* parameter_key() const;
  PointOrder point_order() const;
  void set_real(const char* key, double value);
  GribMessage on_sample(const std::string& kind) const;

  std::shared_ptr<grib_handle> handle_;
  std::string place_;
};

class GribReader {
 public:
  explicit GribReader(std::filesystem::path path);

  /// Where a message is, to read it again.
  struct Position {
    long offset = 0;
    int number = 0;
  };

  Position position() const { return {std::ftell(file_.get()), count_}; }

  /// Absent at the end of the file. A message that is cut short or damaged is an Error.
  std::optional<GribMessage> next();
  GribMessage at(const Position& position);

  /// Where all further messages are. It reads little more than their lengths.
  std::vector<Position> positions();

 private:
  bool skip();

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  int count_ = 0;
};

}  // namespace keel::spectral
