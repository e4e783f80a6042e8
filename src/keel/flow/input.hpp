#pragma once

#include "keel/flow/checkpoint.hpp"
#include "keel/flow/job.hpp"
#include "keel/flow/layout.hpp"

namespace keel::flow {

/// What a run begins from: its settings, and the checkpoint if it is a restart.
struct Input {
  /// Collective.
  explicit Input(const RunRequest& request)
      : job(read_job(request, [&](const std::filesystem::path& path) {
          return checkpoint.emplace(path).deck_text();
        })) {
    if (!checkpoint && !job.settings.restart.empty()) checkpoint.emplace(job.settings.restart);
    if (!checkpoint) return;
    checkpoint->require_same_fields(job.settings);
    checkpoint->require_same_body(job.settings.body);
  }

  Int3 block_size(int ranks) const {
    return checkpoint ? checkpoint->block_size(job.settings, ranks)
                      : choose_block_size(job.settings, ranks);
  }

  std::optional<Checkpoint> checkpoint;
  Job job;
};

}  // namespace keel::flow
