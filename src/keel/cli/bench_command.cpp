#include <memory>

#include "keel/cli/commands.hpp"

namespace keel::cli {

void add_bench_command(CommandLine& commands, const Engines& engines) {
  std::vector<std::string> names;
  for (const Engine& engine : engines) {
    if (engine.bench_cases) names.push_back(engine.name);
  }
  const auto chosen = std::make_shared<std::string>();
  const auto action = [=](Summary& summary) {
    summary.set("engine", chosen->empty() ? "all" : *chosen);
    std::vector<BenchCase> cases;
    for (const Engine& engine : engines) {
      if (!engine.bench_cases || (!chosen->empty() && *chosen != engine.name)) continue;
      for (const BenchCase& item : engine.bench_cases())
        cases.push_back({engine.name + ": " + item.name, item.unit, item.measure});
    }
    run_bench(cases, summary);
  };
  commands
      .add(commands.root(), "bench", "Time the engines on this machine", CommandLine::Needs::device,
           action)
      .add_option("engine", *chosen, "The engine; by default, all")
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

}  // namespace keel::cli
