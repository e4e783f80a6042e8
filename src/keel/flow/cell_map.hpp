#pragma once

#include <array>
#include <deque>
#include <optional>
#include <unordered_map>

#include "keel/runtime/array.hpp"

namespace keel::flow {

struct CellHash {
  std::size_t operator()(const Int3& cell) const {
    std::size_t hash = 0;
    for (const int part : cell) hash = (hash + static_cast<unsigned>(part)) * 0x9E3779B97F4A7C15;
    return hash;
  }
};

/// A value for any cell, which starts as T{} and stays in place. Values are kept in small cubes,
/// and those around the last cell are found without hashing.
template <class T>
class CellMap {
 public:
  T& operator[](const Int3& cell) {
    const Int3 key{cell[0] >> 2, cell[1] >> 2, cell[2] >> 2};
    Recent& recent = recent_[place_in_cube(key)];
    if (recent.cube < 0 || recent.key[0] != key[0] || recent.key[1] != key[1] ||
        recent.key[2] != key[2]) {
      const auto [found, is_new] = numbers_.try_emplace(key, static_cast<int>(cubes_.size()));
      if (is_new) cubes_.emplace_back();
      recent = {key, found->second};
    }
    return cubes_[recent.cube][place_in_cube(cell)];
  }

  std::size_t bytes() const { return cubes_.size() * sizeof(Cube); }

 private:
  using Cube = std::array<T, 64>;

  struct Recent {
    Int3 key{};
    int cube = -1;
  };

  static int place_in_cube(const Int3& cell) {
    return (cell[0] & 3) + 4 * (cell[1] & 3) + 16 * (cell[2] & 3);
  }

  std::unordered_map<Int3, int, CellHash> numbers_;
  std::deque<Cube> cubes_;
  std::array<Recent, 64> recent_;
};

/// What `known` holds, which `work` supplies the first time.
template <class T, class Work>
const T& remembered(std::optional<T>& known, const Work& work) {
  if (!known) known = work();
  return *known;
}

}  // namespace keel::flow
