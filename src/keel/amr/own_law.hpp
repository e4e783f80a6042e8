// Makes a user's struct a law that decks can choose. docs/amr-laws.md is the guide.
#pragma once

#include <string>
#include <vector>

#include "keel/amr/law.hpp"
#include "keel/amr/problem.hpp"

namespace keel::amr {

struct OwnLawNames {
  std::string block;
  std::vector<std::string> conserved;
  std::vector<std::string> primitive;
};

/// Reads the keys that every user's law has, for a problem whose law is set.
void read_own_problem(Keys& keys, const OwnLawNames& names, Problem& problem);

/// `L::read(Section&)` gives the law; `L::block`, `L::conserved_names` and `L::primitive_names`
/// say what it is called in decks and files.
template <class L>
LawReader own_law() {
  static_assert(
      std::size(L::conserved_names) == L::size && std::size(L::primitive_names) == L::size,
      "a law needs one name for each component");
  return {L::block, [](Keys& keys, const mesh::Geometry& /*geometry*/, int /*ghost_cells*/) {
            Section section = keys.section(L::block);
            Problem problem{.package = L::block};
            problem.set_law(L::read(section), 0);
            problem.has_floors = HasFloors<L>;
            if constexpr (HasAdmissibleStates<L> && HasPhysicalFlux<L>) {
              problem.corrects_to_first_order = read_first_order_correction(section);
            }
            read_own_problem(keys,
                             {L::block,
                              {std::begin(L::conserved_names), std::end(L::conserved_names)},
                              {std::begin(L::primitive_names), std::end(L::primitive_names)}},
                             problem);
            return problem;
          }};
}

}  // namespace keel::amr
