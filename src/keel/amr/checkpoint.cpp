#include "keel/amr/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "keel/amr/dump_writer.hpp"
#include "keel/output/seal.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::amr {

Checkpoint::Checkpoint(const std::filesystem::path& path) : path_(path) {
  const std::optional<int> version = check_seal(path);
  if (version) require_known_version(path, *version, checkpoint_version);
  ranks::together([&] {
    const hdf5::Node& file = dump_.emplace(path).file();
    is_keels_ = file.has("Keel");
    if (is_keels_ && !version) {
      throw Error(
          Status::bad_input,
          fmt::format("{} is truncated or was changed: its checksum is missing", path.string()),
          "Use an earlier checkpoint. If you edited this one on purpose, delete its group /Keel.");
    }
    const std::vector<std::string> texts = file.open("Input").texts("File");
    if (texts.size() != 1) file.fail("it holds no deck");
    deck_text_ = texts[0];
    clock_.time = dump_->info().number<double>("Time");
    clock_.cycle = dump_->info().number<Index>("NCycle");
    clock_.previous_dt = dump_->info().number<double>("dt");
    if (is_keels_) {
      const hdf5::Node own = file.open("Keel");
      clock_.cycle = own.number<Index>("Cycle");
      clock_.previous_dt = own.number<double>("PreviousDt");
      clock_.fastest = own.number<double>("FastestRate");
      owes_regrid_ = own.number<int>("OwesRegrid") != 0;
    }
    if (!std::isfinite(clock_.time) || !(clock_.previous_dt > 0) || clock_.cycle < 0)
      file.fail("its time, cycle or step size is out of range");
  });
}

void Checkpoint::require_same_layout(const Settings& settings) const {
  const auto refusal = [&](const std::string& difference) {
    return Error(Status::bad_input, fmt::format("{} {}", path_.string(), difference),
                 "A restart cannot change the domain, the blocks or the fields. Drop what does, or "
                 "start afresh.");
  };
  const mesh::Geometry& stored = dump_->geometry();
  const mesh::Geometry& wanted = settings.mesh.geometry;
  if (stored.block_size != wanted.block_size || stored.root_blocks != wanted.root_blocks ||
      stored.lower != wanted.lower || stored.upper != wanted.upper) {
    throw refusal(
        fmt::format("has {} root blocks of {} cells from ({}) to ({}), which the deck does not",
                    fmt::join(stored.root_blocks, " x "), fmt::join(stored.block_size, " x "),
                    fmt::join(stored.lower, ", "), fmt::join(stored.upper, ", ")));
  }
  const int depth = settings.deepest_halo();
  for (int d = 0; d < stored.dimensions; ++d) {
    if (std::ssize(dump_->blocks()) > mesh::volume_of(stored.root_blocks) &&
        !can_be_refined(stored.block_size[d], depth)) {
      throw refusal(
          fmt::format("has refined blocks too small for the deck's {} ghost cells", depth));
    }
  }
  for (const Field& field : settings.problem.fields) {
    if (!field.is_evolved()) continue;
    if (!dump_->file().has(field.name) && path_.extension() == ".phdf")
      throw Error(Status::bad_input,
                  fmt::format("{} is a dump, which lacks the field {}", path_.string(), field.name),
                  "Restart from a .rhdf file.");
    if (!dump_->file().has(field.name)) throw refusal("lacks the field " + field.name);
    const hdf5::Node dataset = dump_->file().open(field.name);
    const hdf5::Shape shape = dataset.shape();
    if ((shape.size() > 4 ? shape[1] : 1) != static_cast<hsize_t>(field.components)) {
      throw refusal(fmt::format("does not have {} components of {}", field.components, field.name));
    }
    if (dataset.value_bytes() != bytes_of<double>) {
      throw Error(Status::bad_input, fmt::format("{} is in single precision", path_.string()),
                  "Restart from a .rhdf file.");
    }
  }
}

Resumption Checkpoint::resume(const Settings& settings) const {
  std::optional<mesh::Tree> tree;
  std::vector<int> stored_at;
  std::vector<int> merge_counts;
  ranks::together([&] {
    require_same_layout(settings);
    const std::vector<mesh::Location>& blocks = dump_->blocks();
    tree = mesh::Tree::with_leaves(settings.mesh.geometry, blocks);
    if (!tree)
      dump_->file().fail("its blocks do not form a balanced mesh with the deck's boundaries");
    const hdf5::Node group = dump_->file().open("Blocks");
    const std::vector<int> counts =
        group.has("derefinement_count")
            ? group.read_dataset<int>("derefinement_count", std::ssize(blocks))
            : std::vector<int>(blocks.size());
    stored_at.resize(blocks.size());
    merge_counts.resize(blocks.size());
    for (int block = 0; block < std::ssize(blocks); ++block) {
      const int leaf = tree->leaf(tree->find(blocks[block]).node);
      stored_at[leaf] = block;
      merge_counts[leaf] = counts[block];
    }
  });
  return {std::move(*tree),
          std::move(merge_counts),
          clock_,
          is_keels_,
          owes_regrid_,
          [this, &settings, stored_at](const Solution& solution) {
            ranks::together([&] { load(settings, stored_at, solution); });
          }};
}

void Checkpoint::load(const Settings& settings, const std::vector<int>& stored_at,
                      const Solution& solution) const {
  std::vector<double> values;
  solution.stream.write(
      solution.mesh, solution.field, solution.halo, [&](const mesh::Batch& batch) {
        const int* const stored = &stored_at[solution.mesh.first_leaf() + batch.first_block];
        for (const Field& field : settings.problem.fields) {
          if (!field.is_evolved()) continue;
          const hdf5::Node dataset = dump_->file().open(field.name);
          const Index per_block = field.components * batch.box.volume();
          for (int first = 0, count = 0; first < batch.blocks; first += count) {
            for (count = 1;
                 first + count < batch.blocks && stored[first + count] == stored[first] + count;)
              ++count;
            values.resize(count * per_block);
            dump_->read(dataset, stored[first], count, 0, field.components, batch.box, values);
            for (int n = 0; n < count; ++n) {
              std::copy_n(&values[n * per_block], per_block,
                          batch.of(first + n, field.first_evolved).data());
            }
          }
        }
      });
}

}  // namespace keel::amr
