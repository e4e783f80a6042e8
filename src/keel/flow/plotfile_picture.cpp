#include <fmt/core.h>

#include <algorithm>

#include "keel/flow/plotfile_reader.hpp"
#include "keel/output/box_slice.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

int number_of(const Plotfile& file, const std::string& field) {
  const auto found = std::find(file.fields().begin(), file.fields().end(), field);
  return found == file.fields().end() ? -1 : static_cast<int>(found - file.fields().begin());
}

void draw(const Plotfile& file, const PlotRequest& request) {
  const Domain& domain = file.levels()[0].grid;
  const BoxSlice slice(request, domain.lower, domain.upper, domain.dimensions);
  const int axis = slice.axis();
  const int field = request.field.empty() ? 0 : number_of(file, request.field);
  const int fraction = number_of(file, "vfrac");
  if (field < 0) throw no_such_field(request, file.fields());
  slice.draw(file.fields()[field], file.time(), [&](const BoxSlice::Visit& visit) {
    for (const Plotfile::Level& level : file.levels()) {
      const int layer = static_cast<int>(slice.layer(level.grid.cells[axis]));
      for (const Plotfile::Patch& patch : level.patches) {
        mesh::Box box = patch.box;
        if (layer < box.lower[axis] || layer >= box.lower[axis] + box.size[axis]) continue;
        box.lower[axis] = layer;
        box.size[axis] = 1;
        BoxSlice::Piece piece{.cells = box.size, .values = file.read(level, patch, field, box)};
        if (fraction >= 0) piece.volume_fractions = file.read(level, patch, fraction, box);
        for (int d = 0; d < 3; ++d) {
          piece.lower[d] = domain.lower[d] + box.lower[d] * level.grid.spacing(d);
          piece.upper[d] = domain.lower[d] + (box.lower[d] + box.size[d]) * level.grid.spacing(d);
        }
        visit(piece);
      }
    }
  });
}

}  // namespace

void plot(const PlotRequest& request) {
  ranks::on_root([&] {
    if (!is_plotfile(request.file)) {
      throw Error(Status::bad_input, fmt::format("{} is not a plotfile", request.file.string()),
                  "To draw a checkpoint, first write its plotfile: keel run --restart CHECKPOINT "
                  "max_step=0.");
    }
    draw(Plotfile(request.file), request);
  });
}

}  // namespace keel::flow
