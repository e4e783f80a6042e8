// The root lays the file out, and then every rank writes its own values straight to their places.
// That needs no parallel HDF5, runs at the disk's speed, and reports a full disk as such.
#include "keel/amr/dump_writer.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "keel/amr/dump_layout.hpp"
#include "keel/output/output_folder.hpp"
#include "keel/output/seal.hpp"
#include "keel/output/shared_file.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::amr {
namespace {

class DumpWriter {
 public:
  DumpWriter(const std::filesystem::path& path, const OutputSettings& output, Solver& solver)
      : draft_(PendingFile::draft_of(path)),
        output_(output),
        fields_(solver.settings().problem.fields),
        solution_(solver.solution()),
        box_(stored_box(solution_.mesh.geometry(), output)),
        chunk_(mesh::BlockStream::batch_size(box_, solver.settings().problem.components.count)),
        value_bytes_(output.is_single_precision ? 4 : 8) {
    if (output.ghost_cells == 0) return;
    ghosts_.emplace().assign(solution_.mesh, solver.settings().dump_halo_shape());
    ghosts_->fill(solution_.field);
  }

  /// Creates the fields' datasets, and returns where they start unless they are compressed.
  std::vector<Index> create_fields(const hdf5::Node& file) const {
    const hid_t type =
        output_.is_single_precision ? hdf5::type_of<float>() : hdf5::type_of<double>();
    std::vector<Index> offsets;
    for (const int number : output_.fields) {
      const Field& field = fields_[number];
      const hdf5::Shape shape =
          field_shape(field, solution_.mesh.tree().size(), field.components, box_.size);
      const hdf5::Node dataset =
          output_.compression == 0
              ? file.create_dataset(field.name, type, shape)
              : file.create_deflated(field.name, type, shape, field_shape(field, 1, 1, chunk_),
                                     output_.compression);
      dataset.set("TopologicalLocation", std::string("Cell"));
      if (output_.compression == 0) offsets.push_back(dataset.file_offset());
    }
    return offsets;
  }

  void write_in_place(const OpenFile& file, const std::vector<Index>& offsets) {
    for_each_part([&](const mesh::Batch& batch, std::size_t n, std::span<const std::byte> bytes) {
      const Index components = fields_[output_.fields[n]].components;
      const Index first =
          (solution_.mesh.first_leaf() + batch.first_block) * components * box_.volume() +
          mesh::Link::packed(0, 0, box_).at(batch.box.lower);
      // Whole blocks follow each other in the file; the components of a part of one do not.
      const Index runs = batch.box.volume() == box_.volume() ? 1 : components;
      for (Index run = 0; run < runs; ++run) {
        file.write(offsets[n] + (first + run * box_.volume()) * value_bytes_,
                   bytes.subspan(run * (bytes.size() / runs), bytes.size() / runs));
      }
    });
  }

  /// HDF5 must place compressed chunks itself, so only one rank at a time can store them. The root
  /// does so as it goes, while the others compress and keep theirs for store_chunks().
  void deflate() {
    for_each_part([&](const mesh::Batch& batch, std::size_t n, std::span<const std::byte> bytes) {
      const Field& field = fields_[output_.fields[n]];
      std::vector<std::vector<std::byte>> chunks(Index{batch.blocks} * field.components);
      const std::size_t length = bytes.size() / chunks.size();
#pragma omp parallel for schedule(dynamic)
      for (std::size_t i = 0; i < chunks.size(); ++i)
        chunks[i] = deflated(bytes.subspan(i * length, length));
      const Int3 corner = mesh::shifted(batch.box.lower, mesh::negated(box_.lower));
      const int first_leaf = solution_.mesh.first_leaf() + batch.first_block;
      Chunks& kept = waiting_.emplace_back(Chunks{field.name, {}, std::move(chunks)});
      for (Index i = 0; i < std::ssize(kept.bytes); ++i)
        kept.corners.push_back(
            field_shape(field, first_leaf + i / field.components, i % field.components, corner));
      if (ranks::is_root()) store_chunks();
    });
  }

  void store_chunks() {
    if (!file_) file_.emplace(hdf5::Node::open_file(draft_, true));
    for (const auto& [field, corners, bytes] : std::exchange(waiting_, {})) {
      const hdf5::Node dataset = file_->open(field);
      for (std::size_t i = 0; i < bytes.size(); ++i) dataset.write_chunk(corners[i], bytes[i]);
    }
  }

  void close() {
    file_->close();
    OpenFile(draft_, OpenFile::Mode::write).sync();
  }

 private:
  struct Chunks {
    std::string field;
    std::vector<hdf5::Shape> corners;
    std::vector<std::vector<std::byte>> bytes;
  };

  /// Calls `visit(batch, number of the field in the output, its values as stored)`.
  template <class Visit>
  void for_each_part(const Visit& visit) {
    solution_.stream.read(solution_.mesh, solution_.field, ghosts_ ? *ghosts_ : solution_.halo,
                          output_.ghost_cells, [&](const mesh::Batch& batch) {
                            for (std::size_t n = 0; n < output_.fields.size(); ++n) {
                              const std::span<const double> values =
                                  values_of(fields_[output_.fields[n]], batch);
                              if (output_.is_single_precision)
                                singles_.assign(values.begin(), values.end());
                              visit(batch, n,
                                    output_.is_single_precision ? std::as_bytes(std::span(singles_))
                                                                : std::as_bytes(values));
                            }
                          });
  }

  std::span<const double> values_of(const Field& field, const mesh::Batch& batch) {
    if (field.is_evolved() && field.components == batch.components) return batch.values;
    const Index cells = batch.box.volume();
    values_.resize(cells * batch.blocks * field.components);
    const auto out = [&](int block, int c) {
      return &values_[(Index{block} * field.components + c) * cells];
    };
    const bool is_large = values_.size() > 1 << 14;
    if (field.is_evolved()) {
#pragma omp parallel for collapse(2) if (is_large)
      for (int block = 0; block < batch.blocks; ++block) {
        for (int c = 0; c < field.components; ++c)
          std::copy_n(batch.of(block, field.first_evolved + c).begin(), cells, out(block, c));
      }
      return values_;
    }
#pragma omp parallel if (is_large)
    {
      std::vector<double> evolved(batch.components);
      std::vector<double> derived(field.components);
#pragma omp for collapse(2)
      for (int block = 0; block < batch.blocks; ++block) {
        for (Index i = 0; i < cells; ++i) {
          for (int c = 0; c < batch.components; ++c) evolved[c] = batch.of(block, c)[i];
          field.derive(evolved, derived);
          for (int c = 0; c < field.components; ++c) out(block, c)[i] = derived[c];
        }
      }
    }
    return values_;
  }

  std::vector<std::byte> deflated(std::span<const std::byte> bytes) const {
    std::vector<Bytef> whole(mesh::volume_of(chunk_) *
                             value_bytes_);  // A block's last part may be short.
    std::memcpy(whole.data(), bytes.data(), bytes.size());
    uLongf length = compressBound(whole.size());
    std::vector<std::byte> packed(length);
    require(compress2(reinterpret_cast<Bytef*>(packed.data()), &length, whole.data(), whole.size(),
                      output_.compression) == Z_OK,
            "zlib could not compress a chunk");
    packed.resize(length);
    return packed;
  }

  std::filesystem::path draft_;
  const OutputSettings& output_;
  const std::vector<Field>& fields_;
  Solution solution_;
  mesh::Box box_;
  Int3 chunk_;
  Index value_bytes_;
  std::optional<mesh::Halo> ghosts_;
  std::vector<double> values_;
  std::vector<float> singles_;
  std::vector<Chunks> waiting_;
  std::optional<hdf5::Node> file_;
};

}  // namespace

void write_dump(const std::filesystem::path& path, const OutputSettings& output, Solver& solver,
                const std::string& deck_text, double wall_seconds,
                const std::filesystem::path& continued) {
  DumpWriter writer(path, output, solver);
  SharedFile shared(path);
  const std::vector<BlockTable> tables = block_tables(output, solver);
  std::vector<Index> table_offsets;
  std::vector<Index> offsets;
  ranks::on_root([&] {
    hdf5::Node file = hdf5::Node::create_file(shared.draft());
    write_layout(file, output, solver, deck_text, wall_seconds);
    for (const BlockTable& table : tables)
      table_offsets.push_back(
          file.create_dataset(table.name, table.type, table.shape).file_offset());
    offsets = writer.create_fields(file);
    file.close();
  });
  offsets = ranks::broadcast(offsets);
  table_offsets = ranks::broadcast(table_offsets);

  shared.write([&](const OpenFile& file) {
    for (std::size_t n = 0; n < tables.size(); ++n) {
      file.write(table_offsets[n] + solver.mesh().first_leaf() * tables[n].row_bytes,
                 tables[n].own_rows);
    }
    if (output.compression == 0) writer.write_in_place(file, offsets);
  });
  if (output.compression > 0) ranks::together([&] { writer.deflate(); });
  for (int turn = 0; output.compression > 0 && turn < ranks::size(); ++turn) {
    ranks::together([&] {
      if (turn != ranks::rank()) return;
      writer.store_chunks();
      writer.close();
    });
  }
  if (output.schedule.is_checkpoint) seal_file(shared.draft(), checkpoint_version);
  if (output.schedule.is_checkpoint && path.stem().extension() != ".now")
    keep_aside(path, continued);
  shared.commit();
  if (output.has_xdmf) write_xdmf(path, output, solver);
}

}  // namespace keel::amr
