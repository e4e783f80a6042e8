#include "keel/spectral/tools/grib.hpp"

#include <eccodes.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "keel/runtime/error.hpp"
#include "keel/spectral/tools/formats.hpp"
#include "keel/spectral/tools/vectors.hpp"

namespace keel::spectral {
namespace {

constexpr const char* damaged_remedy = "Check that the file was copied whole, as with grib_ls.";

/// By itself ecCodes prints its complaints, and aborts on some kinds of damage.
void take_over_reports() {
  codes_context_set_logging_proc(codes_context_get_default(),
                                 [](const codes_context*, int, const char*) {});
  codes_set_codes_assertion_failed_proc([](const char* message) {
    throw Error(Status::bad_input, fmt::format("ecCodes cannot handle a GRIB message: {}", message),
                damaged_remedy);
  });
}

}  // namespace

GribMessage::GribMessage(grib_handle* handle, std::string place)
    : handle_(handle, codes_handle_delete), place_(std::move(place)) {}

std::optional<GribMessage> GribMessage::sample(const std::string& name) {
  take_over_reports();
  grib_handle* const handle = codes_grib_handle_new_from_samples(nullptr, name.c_str());
  return handle != nullptr ? std::optional(GribMessage(handle, name)) : std::nullopt;
}

void GribMessage::check(int code, const char* key) const {
  if (code != 0)
    refuse_file(place_, fmt::format("key {}: {}", key, codes_get_error_message(code)),
                damaged_remedy);
}

long GribMessage::number(const char* key) const {
  long value = 0;
  check(codes_get_long(handle_.get(), key, &value), key);
  return value;
}

double GribMessage::real(const char* key) const {
  double value = 0;
  check(codes_get_double(handle_.get(), key, &value), key);
  return value;
}

std::string GribMessage::text(const char* key) const {
  std::array<char, 1024> value{};
  std::size_t length = value.size();
  return codes_get_string(handle_.get(), key, value.data(), &length) == 0 ? value.data() : "";
}

void GribMessage::set(const char* key, long value) {
  check(codes_set_long(handle_.get(), key, value), key);
}
void GribMessage::set_real(const char* key, double value) {
  check(codes_set_double(handle_.get(), key, value), key);
}

void GribMessage::set_height(long metres) {
  const std::string type = "heightAboveGround";
  std::size_t length = type.size();
  check(codes_set_string(handle_.get(), "typeOfLevel", type.c_str(), &length), "typeOfLevel");
  set("level", metres);
}

void GribMessage::set_radius(double metres) {
  if (number("edition") != 2 || metres >= 4e9) return;
  set("shapeOfTheEarth", 1);
  set("scaleFactorOfRadiusOfSphericalEarth", 0);
  set("scaledValueOfRadiusOfSphericalEarth", std::lround(metres));
}

void GribMessage::set_values(std::span<const double> values) {
  check(codes_set_double_array(handle_.get(), "values", values.data(), values.size()), "values");
}

std::span<const std::byte> GribMessage::bytes() const {
  const void* start = nullptr;
  std::size_t size = 0;
  check(codes_get_message(handle_.get(), &start, &size), "message");
  return {static_cast<const std::byte*>(start), size};
}

const char* GribMessage::parameter_key() const {
  if (number("paramId") != 0) return "paramId";
  if (number("edition") == 1)
    return has_usual_codes(number("table2Version")) ? "indicatorOfParameter" : "paramId";
  return number("discipline") == 255 ? "parameterNumber" : "paramId";
}

long GribMessage::parameter() const { return number(parameter_key()); }
void GribMessage::set_parameter(long value) { set(parameter_key(), value); }

bool GribMessage::is_gaussian() const {
  return text("gridType") == "reduced_gg" || text("gridType") == "regular_gg";
}

int GribMessage::truncation() const {
  const long j = number("J");
  if (number("K") != j || number("M") != j || j > highest_truncation ||
      number("numberOfValues") != spectral_size(static_cast<int>(j))) {
    refuse_file(place_,
                fmt::format("J, K and M are {}, {} and {}, with {} values", j, number("K"),
                            number("M"), number("numberOfValues")),
                fmt::format("keel takes triangular truncations up to {}.", highest_truncation));
  }
  return static_cast<int>(j);
}

PointOrder GribMessage::point_order() const {
  PointOrder order{.south_first = number("jScansPositively") != 0,
                   .westward = number("iScansNegatively") != 0};
  const double start = real("longitudeOfFirstGridPointInDegrees");
  const bool through_zero = text("gridType") == "regular_gg"
                                ? order.start_rings_at(start, number("Ni"))
                                : !order.westward && std::abs(std::remainder(start, 360)) <= 1e-3;
  if (!through_zero || number("jPointsAreConsecutive") != 0 ||
      text("alternativeRowScanning") == "1") {
    refuse_file(place_, "its points are not in rings that all run one way through longitude 0",
                regrid_remedy);
  }
  return order;
}

Grid GribMessage::grid() const {
  const long rings = number("Nj");
  if (rings != 2 * number("N") || rings > 2 * (highest_truncation + 1))
    refuse_file(place_, "its rings do not reach from pole to pole", regrid_remedy);
  const PointOrder order = point_order();
  std::vector<long> pl(rings, text("gridType") == "regular_gg" ? number("Ni") : 0);
  std::size_t count = pl.size();
  if (text("gridType") == "reduced_gg")
    check(codes_get_long_array(handle_.get(), "pl", pl.data(), &count), "pl");
  check(codes_get_size(handle_.get(), "values", &count), "values");
  Grid grid = grid_of_file(place_, {pl.begin(), pl.end()}, count);
  const double spacing = 360.0 / std::ranges::max(pl);
  const double span =
      real("longitudeOfLastGridPointInDegrees") - real("longitudeOfFirstGridPointInDegrees");
  const double gap = std::remainder(order.westward ? span : -span, 360);
  // Writers differ on where a reduced grid ends. GRIB 1 has thousandths of a degree.
  if (text("gridType") == "regular_gg"
          ? std::abs(std::remainder(gap - spacing, 360)) > 0.1 * spacing + 2e-3
          : std::abs(gap) > 2 * spacing + 1e-2) {
    refuse_file(place_, "its rings do not go exactly once all the way round",
                "A transform needs the whole sphere.");
  }
  return grid;
}

std::vector<double> GribMessage::values() const {
  std::size_t count = 0;
  check(codes_get_size(handle_.get(), "values", &count), "values");
  std::vector<double> values(count);
  read_values(values);
  return values;
}

void GribMessage::read_values(std::span<double> values) const {
  constexpr double mark = 0x1p126;
  const bool gaussian = is_gaussian();
  if (gaussian) check(codes_set_double(handle_.get(), "missingValue", mark), "missingValue");
  std::size_t count = values.size();
  check(codes_get_double_array(handle_.get(), "values", values.data(), &count), "values");
  if (count != values.size()) check(CODES_WRONG_ARRAY_SIZE, "values");
  std::ranges::replace(values, mark, NAN);
  if (gaussian) point_order().restore(grid(), values);
}

GribMessage GribMessage::on_sample(const std::string& kind) const {
  const std::string name = fmt::format("{}_grib{}", kind, number("edition"));
  const std::optional<GribMessage> blank = sample(name);
  if (!blank) {
    throw Error(Status::cannot_run, fmt::format("ecCodes cannot find its sample {}", name),
                "Install its data files, or set ECCODES_SAMPLES_PATH.");
  }
  int code = 0;
  GribMessage result(
      codes_grib_util_sections_copy(handle_.get(), blank->handle_.get(),
                                    CODES_SECTION_PRODUCT | CODES_SECTION_LOCAL, &code),
      place_);
  check(code, "product definition");
  // The first edition scales by a power of ten that it keeps among the product's keys.
  result.set("decimalScaleFactor", 0);
  if (number("edition") == 1) result.set("gridDefinition", 255);
  // More bits than the usual 16, so that packing twice adds little to the error of packing once.
  const bool has_floats = text("packingType").ends_with("ieee");
  result.set("bitsPerValue", has_floats ? 32 : std::clamp(number("bitsPerValue"), 24L, 32L));
  return result;
}

GribMessage GribMessage::on_grid(const Grid& grid) const {
  GribMessage result = on_sample(grid.is_regular() ? "regular_gg_pl" : "reduced_gg_pl_32");
  const int longest = std::ranges::max(grid.ring_lengths());
  const double northernmost = northernmost_latitude(grid.rings()).degrees();
  result.set("N", grid.rings() / 2);
  result.set("Nj", grid.rings());
  if (grid.is_regular()) {
    result.set("Ni", longest);
    result.set_real("iDirectionIncrementInDegrees", 360.0 / longest);
  } else {
    const std::vector<long> pl(grid.ring_lengths().begin(), grid.ring_lengths().end());
    check(codes_set_long_array(result.handle_.get(), "pl", pl.data(), pl.size()), "pl");
  }
  result.set_real("latitudeOfFirstGridPointInDegrees", northernmost);
  result.set_real("latitudeOfLastGridPointInDegrees", -northernmost);
  result.set_real("longitudeOfLastGridPointInDegrees", 360 - 360.0 / longest);
  if (number("edition") == 2) {
    result.set("numberOfDataPoints", grid.points());
    result.set("shapeOfTheEarth", 6);
  }
  return result;
}

GribMessage GribMessage::truncated_at(int truncation) const {
  GribMessage result = on_sample("sh_pl");
  for (const char* key : {"J", "K", "M"}) result.set(key, truncation);
  for (const char* key : {"JS", "KS", "MS"}) result.set(key, std::min(20, truncation));
  if (number("edition") == 2) result.set("numberOfDataPoints", spectral_size(truncation));
  return result;
}

GribReader::GribReader(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb"), std::fclose) {
  if (!file_) refuse_file(path_, "it cannot be opened", "Check the path and its permissions.");
  take_over_reports();
}

std::optional<GribMessage> GribReader::next() {
  const std::string place = fmt::format("{}, message {}", path_.string(), ++count_);
  const long start = std::ftell(file_.get());
  int code = 0;
  if (grib_handle* const handle =
          codes_handle_new_from_file(nullptr, file_.get(), PRODUCT_GRIB, &code)) {
    GribMessage message(handle, place);
    if (message.number("edition") == 2 &&
        message.number("offsetSection8") >
            message.number("offsetSection7") + message.number("section7Length")) {
      refuse_file(place, "it holds several fields",
                  "Give each field a message of its own, as grib_copy does.");
    }
    return message;
  }
  // ecCodes takes the start of the word GRIB for padding.
  const long rest = std::ftell(file_.get()) - start;
  if (code == 0 && rest > 0 && rest < 4 && std::fseek(file_.get(), start, SEEK_SET) == 0 &&
      std::fgetc(file_.get()) == 'G') {
    code = CODES_PREMATURE_END_OF_FILE;
  }
  if (code == 0) return std::nullopt;
  refuse_file(
      place,
      code == CODES_PREMATURE_END_OF_FILE ? "the file is truncated" : codes_get_error_message(code),
      damaged_remedy);
}

GribMessage GribReader::at(const Position& position) {
  std::fseek(file_.get(), position.offset, SEEK_SET);
  count_ = position.number;
  return next().value();
}

/// Moves past the next message if its length is plain to see, and it ends as it should.
bool GribReader::skip() {
  const long start = std::ftell(file_.get());
  const auto text_at = [&](long offset, std::size_t size) {
    std::string text(size, ' ');
    const bool found = std::fseek(file_.get(), offset, SEEK_SET) == 0;
    text.resize(found ? std::fread(text.data(), 1, size, file_.get()) : 0);
    return text;
  };
  const std::string window = text_at(start, 256);
  if (const std::size_t at = window.find("GRIB"); at < window.size() && at + 16 <= window.size()) {
    long length = 0;
    for (const unsigned char byte :
         window[at + 7] == 1 ? window.substr(at + 4, 3) : window.substr(at + 10, 6)) {
      length = length << 8 | byte;
    }
    // The first edition's long messages state their length in another way.
    const bool is_plain = window[at + 7] == 2 || (window[at + 7] == 1 && length < 1 << 23);
    if (is_plain && length > 16 && text_at(start + at + length - 4, 4) == "7777") {
      ++count_;
      return true;
    }
  }
  std::fseek(file_.get(), start, SEEK_SET);
  return false;
}

std::vector<GribReader::Position> GribReader::positions() {
  std::vector<Position> all;
  for (Position here = position(); skip() || next(); here = position()) all.push_back(here);
  return all;
}

Grid grid_named(const std::string& name) {
  if (name.size() < 2 || std::toupper(name[0]) != 'N' ||
      name.find_first_not_of("0123456789", 1) != std::string::npos)
    return Grid::named(name);
  const auto message = GribMessage::sample(fmt::format("reduced_gg_pl_{}_grib2", name.substr(1)));
  return message ? message->grid() : Grid::named(name);
}

}  // namespace keel::spectral
