#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "keel/runtime/portability.hpp"
#include "keel/runtime/stopwatch.hpp"

namespace keel {

/// The results of one command, for scripts: what --summary writes.
class Summary {
 public:
  using Value = std::variant<bool, Index, double, std::string, std::vector<Index>,
                             std::vector<double>, std::vector<std::string>>;

  void set(const std::string& key, Value value);

  /// Records `seconds_setup`: the time from the command's start until now.
  void end_setup() { set("seconds_setup", seconds()); }

  /// The time since the command started.
  double seconds() const { return watch_.seconds(); }

  /// The value of a key that was set with this type.
  template <class T>
  const T& get(const std::string& key) const {
    return std::get<T>(find(key));
  }

  /// Adds the keys that every command has, and writes one JSON object. Collective.
  void write(const std::filesystem::path& path);

 private:
  const Value& find(const std::string& key) const;

  Stopwatch watch_;
  std::vector<std::pair<std::string, Value>> entries_{{"engine", std::string("none")},
                                                      {"seconds_setup", 0.0}};
};

}  // namespace keel
