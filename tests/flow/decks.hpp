// Settings for tests, from a small deck and overrides.
#pragma once

#include <nlohmann/json.hpp>

#include "keel/flow/job.hpp"
#include "support/support.hpp"

namespace keel::test {

/// A periodic unit square or cube of 16 cells a side, at rest.
inline const std::string periodic_flow_deck = R"(max_step = 1
amr.n_cell = 16 16 16
amr.max_level = 0
geometry.prob_hi = 1 1 1
geometry.is_periodic = 1 1 1
ns.cfl = 0.5
ns.vel_visc_coef = 0
ns.scal_diff_coefs = 0 0
prob.probtype = 1
)";

inline flow::Settings flow_settings(int dimensions, const std::string& lines) {
  return flow::read_job(
             {.deck = "inputs", .dimensions = dimensions, .deck_text = periodic_flow_deck + lines},
             {})
      .settings;
}

inline nlohmann::json expected_flow_cases() {
  return nlohmann::json::parse(read_file(reference_path("flow/expected.json")))["cases"];
}

/// The settings of one of those cases.
inline flow::Settings settings_of_case(const nlohmann::json& item) {
  return flow::read_job({.deck = reference_path("flow/decks") / item["deck"].get<std::string>(),
                         .overrides = item["overrides"]},
                        {})
      .settings;
}

}  // namespace keel::test
