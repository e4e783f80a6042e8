// The groups of options that the `keel lattice` commands share.
#pragma once

#include <CLI/CLI.hpp>
#include <map>

#include "keel/lattice/chain.hpp"

namespace keel::cli {

/// Accepts the numbers from `low` to `high`, and unlike CLI::Range, not NaN.
CLI::Validator within(double low, double high);

/// An option whose value is one of some words.
template <class T>
CLI::Option* add_choice(CLI::App& command, const std::string& name, T& target,
                        const std::map<std::string, std::type_identity_t<T>>& choices,
                        const std::string& help) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&target, choices](const std::string& word) { target = choices.at(word); };
  return command.add_option_function<std::string>(name, choose, help)
      ->transform(CLI::IsMember(words, CLI::ignore_case));
}

/// --grid and --mpi, and those of Grid's flags that have no effect in keel.
void add_grid_options(CLI::App& command, std::optional<lattice::Int4>& extents,
                      std::optional<lattice::Int4>& split);

void add_slices_option(CLI::App& command, int& ls);
void add_precision_option(CLI::App& command, lattice::Precision& precision,
                          const std::string& help);
void add_action_options(CLI::App& command, lattice::Action& action);
void add_solver_options(CLI::App& command, lattice::SolverOptions& options);
void add_chain_options(CLI::App& command, lattice::ChainSettings& settings, lattice::ChainRun& run);

}  // namespace keel::cli
