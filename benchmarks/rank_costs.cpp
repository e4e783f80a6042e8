// Plans, on one core, what one rank of a large run would hold, send and spend on the host:
// rank_costs benchmarks/amr/bench-f-euler.in. docs/scaling.md builds its model on the figures.
#include <fmt/core.h>

#include "keel/amr/adapter.hpp"
#include "keel/amr/job.hpp"
#include "keel/amr/stepper.hpp"
#include "keel/mesh/regrid.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/transposition.hpp"

namespace {

using namespace keel;

/// For work that a run does again and again: the least of several tries.
double milliseconds_of(const std::function<void()>& work) {
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Stopwatch watch;
    work();
    least = std::min(least, watch.seconds());
  }
  return 1e3 * least;
}

/// 256^3 cells on each rank, in blocks of 32^3. The regrid splits one block in 512.
void plan_amr(const std::string& deck, const Int3& ranks_along) {
  const int ranks = ranks_along[0] * ranks_along[1] * ranks_along[2];
  RunRequest request{.deck = deck, .overrides = {"parthenon/mesh/refinement=static"}};
  for (int d = 0; d < 3; ++d) {
    request.overrides.push_back(fmt::format("parthenon/mesh/nx{}={}", d + 1, 256 * ranks_along[d]));
    request.overrides.push_back(fmt::format("parthenon/meshblock/nx{}=32", d + 1));
  }
  const amr::Job job(request, amr::built_in_laws());
  const amr::Settings& settings = job.settings();

  const Stopwatch watch;
  const mesh::Mesh mesh(mesh::Tree(settings.mesh.geometry, {}), ranks / 2, ranks);
  const amr::Stepper::Plan plan(settings, mesh);
  const double set_up = 1e3 * watch.seconds();
  Index bytes = 0;
  for (const Exchange::Message& message : plan.halo.values.sends) bytes += 8 * message.count;

  std::vector<mesh::Wish> wishes(mesh.tree().size(), mesh::Wish::keep);
  const double unchanged = milliseconds_of([&] { mesh.tree().adapted(wishes); });
  for (std::size_t leaf = 0; leaf < wishes.size(); leaf += 512) wishes[leaf] = mesh::Wish::split;

  const double regrid = milliseconds_of([&] {
    const mesh::Mesh next(mesh.tree().adapted(wishes).value_or(mesh.tree()), mesh.rank(), ranks);
    const amr::Stepper::Plan next_plan(settings, next);
    mesh::Regridder().plan(mesh, next, settings.problem.components.count);
    amr::Adapter(settings, std::vector<int>(wishes.size())).follow(mesh.tree(), next.tree());
  });
  fmt::print(
      "amr on {:4} ranks: {:2} messages and {:.2f} MB a stage; set-up {:.1f} ms, a step's decision "
      "{:.2f} ms, a regrid {:.1f} ms\n",
      ranks, plan.halo.values.sends.size(), 1e-6 * static_cast<double>(bytes), set_up, unchanged,
      regrid);
}

void plan_spectral(int truncation, int ranks) {
  const int rank = ranks / 2;
  const Stopwatch watch;
  const spectral::Distribution distribution(spectral::Grid::octahedral(truncation + 1), truncation,
                                            ranks, true);
  const spectral::Transposition<double> transposition(distribution, rank);
  const double set_up = 1e3 * watch.seconds();
  Index waves = 0;
  for (Index pair = 0; pair < distribution.pair_count(); ++pair)
    waves += distribution.stored_waves(pair, rank);
  // A wave is a complex number in each hemisphere.
  fmt::print(
      "TCo{} on {:4} ranks: {:.2f} MB of waves and {:.2f} MB of points for each field; set-up "
      "{:.1f} ms\n",
      truncation, ranks, 32e-6 * static_cast<double>(waves),
      8e-6 * static_cast<double>(distribution.points(rank).size()), set_up);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  try {
    if (argc != 2)
      throw Error(Status::bad_input, "no deck is named", "Name benchmarks/amr/bench-f-euler.in.");
    select_device({.choice = DeviceChoice::cpu, .threads = 1});
    for (const Int3& ranks : {Int3{1, 1, 1}, {4, 2, 2}, {8, 4, 4}, {16, 8, 8}})
      plan_amr(argv[1], ranks);
    for (const auto& [truncation, ranks] :
         {std::pair{249, 1}, {999, 16}, {2827, 128}, {7999, 1024}})
      plan_spectral(truncation, ranks);
  } catch (...) {
    ranks::exit_with(current_error());
  }
}
