#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "keel/runtime/stopwatch.hpp"

namespace keel {

/// A text file of rows under a header, which grows as a run goes. Its first rows replace an earlier
/// file. The root's text counts, and every member function is collective.
class TextSeries {
 public:
  TextSeries(std::filesystem::path path, std::string header)
      : path_(std::move(path)), header_(std::move(header)) {}

  TextSeries(const TextSeries&) = delete;
  TextSeries& operator=(const TextSeries&) = delete;
  /// Saves what it can, as the rows before a failure may explain it. Not collective.
  ~TextSeries();

  /// Has a restart add to the file, after the rows whose number in `column` is at most `last`.
  /// The root calls `is_own`, if given, with those rows. A file that has later rows, another header
  /// or another run's rows is first copied to NAME.old-1.
  void resume(int column, double last, const std::function<bool(std::string_view)>& is_own = {});

  /// Rows reach the file about once a second.
  void append(const std::string& rows);
  void flush();

 private:
  void write_rows();

  std::filesystem::path path_;
  std::string header_;
  bool is_begun_ = false;
  std::string rows_;
  Stopwatch since_flush_;
};

/// Removes the last of these rows, if there is one, and returns its numbers.
std::vector<double> take_last_row(std::string_view& rows);

}  // namespace keel
