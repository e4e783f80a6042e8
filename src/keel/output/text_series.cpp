#include "keel/output/text_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/output/output_folder.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

namespace fs = std::filesystem;

/// Commas or blanks part the columns. One that holds no number gives NaN.
std::vector<double> numbers_in(std::string row) {
  std::replace(row.begin(), row.end(), ',', ' ');
  std::istringstream words(row);
  std::vector<double> numbers;
  for (std::string word; words >> word;) {
    double number = 0;
    numbers.push_back(std::istringstream(word) >> number ? number : NAN);
  }
  return numbers;
}

/// A row without its end of line was cut short.
std::string_view rows_up_to(std::string_view rows, int column, double last) {
  std::size_t kept = 0;
  for (auto end = rows.find('\n'); end != std::string_view::npos; end = rows.find('\n', kept)) {
    const std::vector<double> row = numbers_in(std::string(rows.substr(kept, end - kept)));
    if (std::ssize(row) > column && row[column] > last) break;
    kept = end + 1;
  }
  return rows.substr(0, kept);
}

}  // namespace

std::vector<double> take_last_row(std::string_view& rows) {
  if (rows.empty()) return {};
  const std::size_t start = rows.substr(0, rows.size() - 1).rfind('\n') + 1;
  return numbers_in(std::string(std::exchange(rows, rows.substr(0, start)).substr(start)));
}

TextSeries::~TextSeries() {
  try {
    write_rows();
  } catch (...) {  // NOLINT(bugprone-empty-catch): an error is on its way already.
  }
}

void TextSeries::resume(int column, double last,
                        const std::function<bool(std::string_view)>& is_own) {
  is_begun_ = true;
  ranks::on_root([&] {
    if (!fs::exists(path_)) return;
    const std::string text = start_of_file(path_, static_cast<Index>(fs::file_size(path_)));
    const bool has_header = text.starts_with(header_);
    const std::string_view rows =
        has_header ? rows_up_to(std::string_view(text).substr(header_.size()), column, last) : "";
    const bool goes_on = has_header && (!is_own || is_own(rows));
    if (goes_on && header_.size() + rows.size() == text.size()) return;
    const fs::path copy = name_for_old(path_);
    write_text_file(copy, text);
    say(fmt::format("{} {}; it is kept as it was in {}.", path_.string(),
                    goes_on ? "has rows from after the restart's time"
                            : "has other columns or rows than this run wrote",
                    copy.string()));
    write_text_file(path_, header_ + std::string(goes_on ? rows : ""));
  });
}

void TextSeries::append(const std::string& rows) {
  ranks::on_root([&] {
    rows_ += rows;
    if (!is_begun_ || since_flush_.seconds() > 1) write_rows();
  });
}

void TextSeries::flush() {
  ranks::on_root([&] { write_rows(); });
}

void TextSeries::write_rows() {
  since_flush_ = {};
  if (rows_.empty()) return;
  const std::string rows = std::exchange(rows_, "");
  std::exchange(is_begun_, true) && fs::exists(path_) ? append_to_file(path_, rows)
                                                      : write_text_file(path_, header_ + rows);
}

}  // namespace keel
