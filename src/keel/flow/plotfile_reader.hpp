#pragma once

#include "keel/flow/plotfile.hpp"

namespace keel::flow {

/// A 2D or 3D plotfile. Whatever is damaged is an Error with Status::bad_input that names the file.
class Plotfile {
 public:
  struct Patch {
    mesh::Box box;
    std::string file;
    Index offset;
  };

  struct Level {
    Domain grid;
    Int3 first_cell{};  ///< AMReX's index of the domain's lower corner.
    std::filesystem::path folder;
    std::vector<Patch> patches;
  };

  /// Takes the folder or its Header.
  explicit Plotfile(const std::filesystem::path& path);

  const std::vector<std::string>& fields() const { return fields_; }
  double time() const { return time_; }
  const std::vector<Level>& levels() const { return levels_; }

  /// One field's values, x fastest, in a part of a patch's box.
  std::vector<double> read(const Level& level, const Patch& patch, int field,
                           const mesh::Box& part) const;

 private:
  std::vector<std::string> fields_;
  double time_ = 0;
  std::vector<Level> levels_;
};

}  // namespace keel::flow
