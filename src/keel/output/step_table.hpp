#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "keel/runtime/portability.hpp"
#include "keel/runtime/stopwatch.hpp"

namespace keel {

/// A CSV file with a row for some steps of a run: the step, the time, and then its own columns.
/// The root rank writes it, and every member function is collective.
class StepTable {
 public:
  /// A fresh run starts the file again. A restart keeps its rows up to `restart_step`, and throws
  /// an Error with Status::bad_input if it has other columns.
  StepTable(std::filesystem::path path, const std::vector<std::string>& columns,
            std::optional<Index> restart_step);

  StepTable(const StepTable&) = delete;
  StepTable& operator=(const StepTable&) = delete;
  /// Saves what it can, as the rows before a failure may explain it. Not collective.
  ~StepTable();

  /// Rows reach the file about once a second.
  void add(Index step, double time, const std::vector<double>& values);
  void flush();

 private:
  void write_rows();

  std::filesystem::path path_;
  std::string rows_;
  Stopwatch since_flush_;
};

}  // namespace keel
