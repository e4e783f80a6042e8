// Include this in a *.kernels.cpp file to compile the kernels of a law.
#pragma once

#include <algorithm>

#include "keel/amr/law_kernels.hpp"
#include "keel/amr/tag_kernel.hpp"
#include "keel/amr/update_kernel.hpp"
#include "keel/amr/upwind.hpp"
#include "keel/runtime/kernel.hpp"

namespace keel::amr {

template <class L>
class KernelsFor final : public LawKernels {
 public:
  explicit KernelsFor(const L& law) : law_(law) {}

  void average_level_fluxes(const Stage& stage, View<const mesh::LevelFace> faces) const override {
    if (faces.empty()) return;
    const FacePlan plan(needs_of(stage));
    const Index cells =
        faces.size() * mesh::volume_of(stage.in.block_size) / stage.in.block_size[0];
    for_each_tile(
        {.count = checked_int(faces.size() * plan.tiles_per_face.value(), "the number of tiles"),
         .bytes = 2 * stage.depth() * cells * bytes_per_cell(stage.scalars),
         .scratch_bytes = plan.scratch.end * bytes_of<double>,
         .threads = plan.scratch.cell_room},
        AverageLevelFluxes<L>{law_, stage, faces, plan});
  }

  void update(const Stage& stage, View<const mesh::BlockInfo> blocks) const override {
    if (blocks.empty()) return;
    if constexpr (L::size == 0) {
      advect_upwind(stage, blocks, law_.velocity);
    } else {
      const VolumePlan& plan = VolumePlan::best(needs_of(stage));
      const Index cells = blocks.size() * mesh::volume_of(stage.in.block_size);
      for_each_tile(
          {.count = plan.tiling.count(blocks.size()),
           .bytes = (stage.weights.base != 0 ? 3 : 2) * cells * bytes_per_cell(stage.scalars),
           .scratch_bytes = plan.scratch.end * bytes_of<double>,
           .threads = plan.scratch.face_room},
          Update<L>{law_, stage, blocks, plan});
    }
  }

  void survey(const Survey& survey) const override {
    const Int3& size = survey.field.block_size;
    const mesh::Tiling tiling({.size = size}, mesh::slab_of(size, 2048));
    for_each_tile(
        {.count = tiling.count(survey.blocks.size()),
         .bytes = survey.blocks.size() * mesh::volume_of(size) * bytes_per_cell(survey.scalars)},
        SurveyCells<L>{law_, survey, tiling, mesh::Extent(tiling.size())});
  }

  void mend_children([[maybe_unused]] const Survey& survey,
                     [[maybe_unused]] View<const int> children) const override {
    if constexpr (HasAdmissibleStates<L>) {
      const Int3& size = survey.field.block_size;
      const mesh::Extent families(mesh::halved(size));
      for_each_tile({.count = children.size(),
                     .bytes = children.size() * mesh::volume_of(size) * bytes_per_cell(0)},
                    FlattenUnsoundFamilies<L>{law_, survey, children, families});
    }
  }

  void tag(const Criterion& criterion, const mesh::Tiling& tiling, const mesh::HaloView& field,
           View<unsigned char> evidence) const override {
    const mesh::Extent extent(tiling.size());
    const mesh::Extent padded(mesh::Box{.size = tiling.size()}.grown(1, field.dimensions).size);
    const Index per_cell = criterion.components * bytes_of<double>;
    for_each_tile({.count = evidence.size(),
                   .bytes = evidence.size() * extent.volume() *
                            (criterion.is_primitive ? bytes_per_cell(0) : per_cell),
                   .scratch_bytes = criterion.is_pointwise() ? 0 : padded.volume() * per_cell,
                   .threads = extent.volume()},
                  Tag<L>{law_, criterion, field, tiling, extent, padded, evidence});
  }

  void to_primitive(std::span<double> cell) const override {
    convert(cell, [&](const ScalarState<L>& u) { return law_.primitive(u); });
    if constexpr (L::carrier >= 0) {
      for (double& scalar : cell.subspan(L::size)) scalar /= cell[L::carrier];
    }
  }

  void to_conserved(std::span<double> cell) const override {
    convert(cell, [&](const ScalarState<L>& w) { return law_.conserved(w); });
    if constexpr (L::carrier >= 0) {
      for (double& scalar : cell.subspan(L::size)) scalar *= cell[L::carrier];
    }
  }

 private:
  static Index bytes_per_cell(int scalars) { return (L::size + scalars) * bytes_of<double>; }

  static SweepNeeds needs_of(const Stage& stage) {
    return {.block_size = stage.in.block_size,
            .dimensions = stage.in.dimensions,
            .depth = stage.depth(),
            .group_width = group_width(L::size),
            .scalar_weights = stage.scalars == 0 ? 0
                              : L::carrier >= 0  ? 1
                                                 : 2,
            .has_marks = stage.has_marks()};
  }

  template <class Convert>
  static void convert(std::span<double> cell, const Convert& converted) {
    ScalarState<L> state{};
    std::copy_n(cell.begin(), L::size, state.begin());
    state = converted(state);
    std::copy(state.begin(), state.end(), cell.begin());
  }

  L law_;
};

template <class L>
std::unique_ptr<LawKernels> kernels_for(const L& law) {
  return std::make_unique<KernelsFor<L>>(law);
}

}  // namespace keel::amr

/// Compiles the kernels of a law that another source sets up. Use it at global scope.
#define KEEL_AMR_LAW(L) \
  template std::unique_ptr<keel::amr::LawKernels> keel::amr::kernels_for(const L&)
