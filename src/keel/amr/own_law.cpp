#include "keel/amr/own_law.hpp"

#include "keel/mesh/block_sums.hpp"

namespace keel::amr {

void read_own_problem(Keys& keys, const OwnLawNames& names, Problem& problem) {
  Section section = keys.section(names.block);
  problem.cfl =
      section.real("cfl", 0.3, "The Courant number along the most limiting axis.", Range::above(0));
  problem.reconstruction = read_reconstruction(section, "plm");
  problem.fields = {{.name = "cons",
                     .components = problem.components.count,
                     .labels = names.conserved,
                     .first_evolved = 0},
                    primitive_field(problem, "prim", names.primitive)};
  problem.initial = read_formulas(keys, problem, names.primitive, {});
  if (!problem.initial) {
    keys.section("initial").complain(names.primitive[0], "the deck has no <initial> block",
                                     "Add one, with a formula for each variable that is not 0.");
  }
  for (const std::string& name : names.conserved) problem.history_names.push_back("total_" + name);
  problem.history = [components = problem.components.count](const Solution& now) {
    std::vector<double> totals(components);
    for (int c = 0; c < components; ++c)
      totals[c] = mesh::statistics_of(now.mesh, now.field, now.halo, c).powers[0];
    return totals;
  };
}

}  // namespace keel::amr
