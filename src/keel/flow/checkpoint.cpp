#include "keel/flow/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "keel/flow/job.hpp"
#include "keel/flow/layout.hpp"
#include "keel/flow/plotfile.hpp"
#include "keel/flow/vectors.hpp"
#include "keel/mesh/block_stream.hpp"
#include "keel/output/output_folder.hpp"
#include "keel/output/seal.hpp"
#include "keel/output/shared_file.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

namespace fs = std::filesystem;
using Header = Checkpoint::Header;

constexpr int checkpoint_version = 1;
constexpr std::string_view checkpoint_mark = "keel flow state\n";
constexpr std::string_view signature_mark = "\n# The walls' signature: ";
constexpr std::size_t name_bytes = 16;
constexpr Index pressures_per_batch = Index{1} << 21;
static_assert(sizeof(Header) == 224 && sizeof(mesh::Location) == 16);

/// Where the parts of a file start.
struct Offsets {
  explicit Offsets(const Header& header)
      : cells(header.block_size[0] * header.block_size[1] * header.block_size[2]),
        nodes((header.block_size[0] + 1) * (header.block_size[1] + 1) *
              (header.dimensions == 3 ? header.block_size[2] + 1 : 1)),
        names(bytes_of<Header> + header.text_bytes),
        leaves(names + header.components * Index{name_bytes}),
        state(leaves + header.blocks * bytes_of<mesh::Location>),
        pressure(state + checked_product({header.blocks, header.components, cells, 8})),
        end(pressure + checked_product({header.blocks, nodes, 8})) {}

  Index cells;  ///< In a block, like the nodes.
  Index nodes;
  Index names;
  Index leaves;
  Index state;
  Index pressure;
  Index end;
};

/// The walls' area, weighted by a function of position that has no symmetry, so that it changes
/// when a body moves or turns. Collective.
double signature_of_walls(Grid& grid) {
  constexpr Real3 slopes{0.5377, 0.8339, 0.3188};
  const WallsView walls = grid.walls().view();
  const std::vector<WallCell> cells = download(walls.cells);
  const std::vector<int> blocks = download(walls.block_of_patch);
  const Domain finest = domain_at(grid.settings().domain, grid.finest_level());
  double sum = 0;
  for (const auto& [patch, cell, id] : download(grid.walls().cut_cells())) {
    const Int3& at = grid.mesh().location(blocks[patch]).at;
    double exponent = 0;
    for (int d = 0; d < finest.dimensions; ++d) {
      const int index = at[d] * grid.geometry().block_size[d] + cell[d];
      exponent += slopes[d] * (index + cells[id].wall_centroid[d]) / finest.cells[d];
    }
    sum += vectors::length(cells[id].wall_area) * std::exp(exponent);
  }
  ranks::sum(std::span(&sum, 1));
  return sum;
}

/// Absent without a body, and in the earliest files.
std::optional<double> signature_in(std::string_view deck_text) {
  const auto at = deck_text.rfind(signature_mark);
  if (at == std::string_view::npos) return std::nullopt;
  return parse_number(std::string(trimmed(deck_text.substr(at + signature_mark.size()))));
}

Header header_of(Solver& solver, const std::string& deck_text) {
  const Grid& grid = solver.grid();
  const Domain& domain = grid.settings().domain;
  const Clock& clock = solver.clock();
  Header header{.dimensions = domain.dimensions,
                .lower = domain.lower,
                .upper = domain.upper,
                .step = clock.step,
                .times = {clock.time, clock.dt, clock.earlier_limit, clock.averaged_time,
                          clock.unaveraged_time},
                .fluid_volume = solver.totals().volume,
                .text_bytes = std::ssize(deck_text),
                .components = grid.fields().count,
                .blocks = grid.mesh().tree().size()};
  checkpoint_mark.copy(header.mark.begin(), checkpoint_mark.size());
  for (int d = 0; d < 3; ++d) {
    header.cells[d] = domain.cells[d];
    header.block_size[d] = grid.geometry().block_size[d];
    header.is_periodic[d] = domain.is_periodic[d] ? 1 : 0;
  }
  return header;
}

/// Calls `visit(first block, its pressures and those of the blocks after it)` for all of a rank's.
template <class Visit>
void for_each_pressure_batch(Solver& solver, const Visit& visit) {
  const mesh::FlatShape& shape = solver.grid().shape();
  const int per_batch =
      static_cast<int>(std::max<Index>(1, pressures_per_batch / shape.nodes_per_block()));
  for (int first = 0; first < solver.grid().blocks(); first += per_batch) {
    const Index count = std::min(per_batch, solver.grid().blocks() - first);
    visit(first, solver.stepper().projection().pressure().sub(shape.node(first, {}),
                                                              count * shape.nodes_per_block()));
  }
}

void write_own_blocks(const OpenFile& file, const Offsets& offsets, Solver& solver) {
  Grid& grid = solver.grid();
  const Index first_leaf = grid.mesh().first_leaf();
  const std::vector<mesh::Location> leaves = grid.mesh().locations();
  file.write(offsets.leaves + first_leaf * bytes_of<mesh::Location>,
             std::as_bytes(std::span(leaves)));

  mesh::BlockStream().read(
      grid.mesh(), grid.state().field, grid.state().halo, 0, [&](const mesh::Batch& batch) {
        const Index first = (first_leaf + batch.first_block) * batch.components * offsets.cells +
                            grid.shape().cell(0, batch.box.lower);
        if (batch.box.volume() == offsets.cells)
          return file.write(offsets.state + 8 * first, std::as_bytes(batch.values));
        for (int c = 0; c < batch.components; ++c)
          file.write(offsets.state + 8 * (first + c * offsets.cells),
                     std::as_bytes(batch.of(0, c)));
      });
  for_each_pressure_batch(solver, [&](int first, View<double> pressures) {
    const std::vector<double> values = download(pressures);
    file.write(offsets.pressure + 8 * (first_leaf + first) * offsets.nodes,
               std::as_bytes(std::span(values)));
  });
}

bool is_iamrs_checkpoint(const fs::path& path) {
  return fs::is_regular_file(path / "Header") &&
         start_of_file(path / "Header", 17) == "CheckPointVersion";
}

}  // namespace

void write_checkpoint(const fs::path& path, Solver& solver, const std::string& deck_text) {
  std::string text = deck_text;
  if (solver.grid().walls().exist())
    text += fmt::format("{}{}", signature_mark, signature_of_walls(solver.grid()));
  const Header header = header_of(solver, text);
  SharedFile shared(path);
  ranks::on_root([&] {
    std::string start = std::string(reinterpret_cast<const char*>(&header), sizeof header) + text;
    for (const Quantity quantity : solver.grid().fields().quantities())
      start += fmt::format("{:{}}", name_of(quantity), name_bytes);
    append_to_file(shared.draft(), start);
  });
  shared.write([&](const OpenFile& file) { write_own_blocks(file, Offsets(header), solver); });
  seal_file(shared.draft(), checkpoint_version);
  keep_aside(path, solver.grid().settings().restart);
  shared.commit();
}

bool is_checkpoint(const fs::path& path) {
  return is_iamrs_checkpoint(path) ||
         start_of_file(path, checkpoint_mark.size()) == checkpoint_mark;
}

/// Copies stored values into blocks, which need not be of the stored size.
class Checkpoint::Reader {
 public:
  Reader(const Checkpoint& checkpoint, const Grid& grid)
      : file_(checkpoint.path_, OpenFile::Mode::read),
        offsets_(checkpoint.header_),
        tree_(checkpoint.stored_tree(grid.settings())),
        grid_(grid),
        components_(checkpoint.header_.components) {}

  void read_cells(int block, const mesh::Box& box, int component, std::span<double> values) {
    copy_overlaps(block, box, 0, values, [&](Index leaf) {
      return offsets_.state + 8 * (leaf * components_ + component) * offsets_.cells;
    });
  }

  void read_pressure(int block, std::span<double> values) {
    copy_overlaps(block, grid_.geometry().interior(), 1, values,
                  [&](Index leaf) { return offsets_.pressure + 8 * leaf * offsets_.nodes; });
  }

 private:
  /// `extra` is 1 for nodes, of which a box has one more than cells along each axis.
  template <class OffsetOf>
  void copy_overlaps(int block, const mesh::Box& box, int extra, std::span<double> values,
                     const OffsetOf& offset_of) {
    const mesh::Location& location = grid_.mesh().location(block);
    const Int3& stored_size = tree_.geometry().block_size;
    const Int3 more{extra, extra, grid_.geometry().dimensions == 3 ? extra : 0};
    Int3 first;
    mesh::Box sources;
    for (int d = 0; d < 3; ++d) {
      first[d] = location.at[d] * grid_.geometry().block_size[d] + box.lower[d];
      sources.lower[d] = first[d] / stored_size[d];
      sources.size[d] = (first[d] + box.size[d] - 1) / stored_size[d] - sources.lower[d] + 1;
    }
    const auto place = [&](const Int3& size, const Int3& at) {
      return at[0] + Index{size[0] + more[0]} * (at[1] + Index{size[1] + more[1]} * at[2]);
    };
    mesh::for_each_cell(sources, [&](const Int3& at) {
      mesh::Box part;  // Within the stored block.
      Int3 shift;
      Int3 last;
      for (int d = 0; d < 3; ++d) {
        shift[d] = at[d] * stored_size[d] - first[d];
        part.lower[d] = std::max(0, -shift[d]);
        part.size[d] = std::min(stored_size[d], box.size[d] - shift[d]) + more[d] - part.lower[d];
        last[d] = part.lower[d] + part.size[d] - 1;
      }
      const Index start = place(stored_size, part.lower);
      stored_.resize(place(stored_size, last) - start + 1);
      file_.read(offset_of(tree_.leaf(tree_.find({location.level, at}).node)) + 8 * start,
                 std::as_writable_bytes(std::span(stored_)));
      mesh::for_each_cell({part.lower, mesh::replaced(part.size, 0, 1)}, [&](const Int3& row) {
        std::copy_n(&stored_[place(stored_size, row) - start], part.size[0],
                    &values[place(box.size, mesh::shifted(row, shift))]);
      });
    });
  }

  OpenFile file_;
  Offsets offsets_;
  mesh::Tree tree_;
  const Grid& grid_;
  Index components_;
  std::vector<double> stored_;
};

Checkpoint::Checkpoint(fs::path path) : path_(std::move(path)) {
  const auto unusable = [&](const std::string& cause, const std::string& remedy) {
    return Error(Status::bad_input, path_.string() + " " + cause, remedy);
  };
  ranks::on_root([&] {
    if (is_iamrs_checkpoint(path_))
      throw unusable("is a checkpoint of IAMR, which keel cannot read",
                     "Start the run afresh with keel.");
    if (is_plotfile(path_))
      throw unusable("is a plotfile", "Restart from a checkpoint, such as chk00100.");
    if (!is_checkpoint(path_)) throw unusable("is not a checkpoint of a flow", "Check the path.");
  });
  const std::optional<int> version = check_seal(path_);
  if (!version)
    throw unusable("is truncated: its checksum is missing", "Use an earlier checkpoint.");
  require_known_version(path_, *version, checkpoint_version);
  ranks::together([&] {
    const OpenFile file(path_, OpenFile::Mode::read);
    file.read(0, std::as_writable_bytes(std::span(&header_, 1)));
    const Offsets offsets(header_);
    require(offsets.end <= file.size(), "a sealed checkpoint is shorter than its header says");
    std::string text(offsets.leaves - bytes_of<Header>, ' ');
    file.read(bytes_of<Header>, std::as_writable_bytes(std::span(text)));
    deck_text_ = text.substr(0, header_.text_bytes);
    settings_ = stored_settings(deck_text_, static_cast<int>(header_.dimensions));
    for (Index c = 0; c < header_.components; ++c)
      names_.emplace_back(trimmed(text.substr(header_.text_bytes + c * name_bytes, name_bytes)));
    leaves_.resize(header_.blocks);
    file.read(offsets.leaves, std::as_writable_bytes(std::span(leaves_)));
  });
}

void Checkpoint::refuse(const std::string& difference) const {
  throw Error(Status::bad_input, fmt::format("{} {}", path_.string(), difference),
              "A restart cannot change that. Leave out the deck to use the checkpoint's own, or "
              "start afresh.");
}

Int3 Checkpoint::stored_block_size() const {
  const auto [x, y, z] = header_.block_size.values;
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

mesh::Tree Checkpoint::stored_tree(const Settings& settings) const {
  const Domain& domain = settings.domain;
  bool is_same = header_.dimensions == domain.dimensions && header_.lower == domain.lower &&
                 header_.upper == domain.upper;
  for (int d = 0; d < 3; ++d)
    is_same = is_same && header_.cells[d] == domain.cells[d] &&
              (header_.is_periodic[d] != 0) == domain.is_periodic[d];
  if (!is_same) {
    const auto list = [&](const auto& values) {
      return fmt::format("{}", fmt::join(values.begin(), values.begin() + header_.dimensions, " "));
    };
    refuse(fmt::format(
        "has {} cells from ({}) to ({}) with periodicity {}, which the deck does not",
        list(header_.cells), list(header_.lower), list(header_.upper), list(header_.is_periodic)));
  }
  std::optional<mesh::Tree> tree =
      mesh::Tree::with_leaves(geometry_of(domain, stored_block_size()), leaves_);
  if (!tree) refuse("holds no whole mesh");
  if (tree->finest_level() > finest_tree_level(settings.refinement))
    refuse("has finer levels than amr.max_level allows");
  return std::move(*tree);
}

Int3 Checkpoint::block_size(const Settings& settings, int ranks) const {
  return stored_tree(settings).finest_level() > 0 ? stored_block_size()
                                                  : choose_block_size(settings, ranks);
}

mesh::Tree Checkpoint::tree(const Settings& settings, const Int3& block_size) const {
  return block_size == stored_block_size()
             ? stored_tree(settings)
             : mesh::Tree(geometry_of(settings.domain, block_size), {});
}

void Checkpoint::require_same_body(const BodySettings& body) const {
  const BodySettings& stored = settings_.body;
  std::error_code absent;
  // Another file may hold the same body in other units, or about another origin.
  if (body.shape != stored.shape ||
      (!body.stl_file.empty() && !fs::equivalent(body.stl_file, stored.stl_file, absent)))
    return;
  const auto sizes_of = [](const BodySettings& of) {
    return std::tuple(of.radius, of.large_radius, of.height, of.axis, of.box.lower, of.box.upper,
                      of.normal, of.stl_scale, of.has_fluid_inside);
  };
  if (body.centre != stored.centre)
    refuse("was written with another body: the eb2 keys give it another place");
  if (sizes_of(body) != sizes_of(stored))
    refuse("was written with another body: the eb2 keys give it another size or shape");
}

void Checkpoint::require_same_fields(const Settings& settings) const {
  if (header_.dimensions != settings.domain.dimensions)
    refuse(fmt::format("is of a flow in {}D", header_.dimensions));
  const Fields fields(settings);
  for (int number = 0; Quantity{number} < Quantity::x_vel_average; ++number) {
    const std::string name = name_of(Quantity{number});
    const bool is_stored = std::find(names_.begin(), names_.end(), name) != names_.end();
    const bool is_wanted = fields.component_of(Quantity{number}) != Fields::absent;
    if (is_wanted && !is_stored) refuse("lacks the field " + name);
    if (is_stored && !is_wanted) refuse("has the field " + name + ", which this run would drop");
  }
}

void Checkpoint::resume(Solver& solver) const {
  Grid& grid = solver.grid();
  const Settings& settings = grid.settings();
  const auto [time, dt, earlier_limit, averaged_time, unaveraged_time] = header_.times.values;
  Clock clock{header_.step, time, dt, earlier_limit, averaged_time, unaveraged_time};
  // Running means may begin at a restart.
  std::vector<int> stored_as;
  for (const Quantity quantity : grid.fields().quantities()) {
    const auto found = std::find(names_.begin(), names_.end(), name_of(quantity));
    if (found == names_.end()) clock.averaged_time = clock.unaveraged_time = 0;
    stored_as.push_back(found == names_.end() ? Fields::absent
                                              : static_cast<int>(found - names_.begin()));
  }
  const std::string other_body = "was written with another body, or with the body on another level";
  const mesh::Mesh mesh(tree(settings, grid.geometry().block_size));
  ranks::together([&] {
    grid.walls().classify(mesh.locations());
    for (int block = 0; block < mesh.blocks(); ++block) {
      const mesh::Location& location = mesh.location(block);
      if (location.level < finest_tree_level(settings.refinement) &&
          grid.walls().kind_of(location) == CellKind::cut)
        refuse(other_body);
    }
  });

  const auto fill = [&] {
    Reader reader(*this, grid);
    mesh::BlockStream().write(grid.mesh(), grid.state().field, grid.state().halo,
                              [&](const mesh::Batch& batch) {
                                std::fill(batch.values.begin(), batch.values.end(), 0);
                                for (int block = 0; block < batch.blocks; ++block) {
                                  for (int c = 0; c < batch.components; ++c) {
                                    if (stored_as[c] != Fields::absent)
                                      reader.read_cells(batch.first_block + block, batch.box,
                                                        stored_as[c], batch.of(block, c));
                                  }
                                }
                              });
    for_each_pressure_batch(solver, [&](int first, View<double> pressures) {
      const Index nodes = grid.shape().nodes_per_block();
      std::vector<double> values(pressures.size());
      for (int n = 0; n < pressures.size() / nodes; ++n)
        reader.read_pressure(first + n, std::span(values).subspan(n * nodes, nodes));
      upload(pressures, std::span(values));
    });
  };
  solver.resume(mesh, clock, [&] {
    ranks::together(fill);
    const auto differs = [](double now, double stored) {
      return std::abs(now - stored) > 1e-10 * stored;
    };
    const std::optional<double> signature = signature_in(deck_text_);
    if (differs(solver.totals().volume, header_.fluid_volume) ||
        (signature && differs(signature_of_walls(grid), *signature)))
      refuse(other_body);
  });
}

}  // namespace keel::flow
