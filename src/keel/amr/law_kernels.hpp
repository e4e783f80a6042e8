#pragma once

#include <memory>
#include <span>

#include "keel/amr/criterion.hpp"
#include "keel/amr/stage.hpp"

namespace keel::amr {

/// A look over a whole field.
struct Survey {
  mesh::HaloView field;
  View<const mesh::BlockInfo> blocks;
  int scalars;
  Reporter reporter;
  /// If not empty, unsound cells are marked and counted instead of reported.
  View<const mesh::Slot> marks;
  bool keeps_marks = false;
};

/// The launches that depend on the law. The rest of the engine is compiled once, for all laws.
class LawKernels {
 public:
  virtual ~LawKernels() = default;

  virtual void average_level_fluxes(const Stage& stage,
                                    View<const mesh::LevelFace> faces) const = 0;
  virtual void update(const Stage& stage, View<const mesh::BlockInfo> blocks) const = 0;

  /// Reports the first unsound cell and the largest crossing rate.
  virtual void survey(const Survey& survey) const = 0;

  /// Makes the cells of newly split blocks physical.
  virtual void mend_children(const Survey& survey, View<const int> children) const = 0;

  /// Writes one byte of Evidence for each tile of `tiling` in each block.
  virtual void tag(const Criterion& criterion, const mesh::Tiling& tiling,
                   const mesh::HaloView& field, View<unsigned char> evidence) const = 0;

  /// Turns the conserved components of one cell into primitive ones, on the host; or back.
  virtual void to_primitive(std::span<double> cell) const = 0;
  virtual void to_conserved(std::span<double> cell) const = 0;
};

/// Defined in compile_law.hpp, which a kernel source includes.
template <class L>
__attribute__((used)) std::unique_ptr<LawKernels> kernels_for(const L& law);

}  // namespace keel::amr
