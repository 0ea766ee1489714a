#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/kinds/classes/quality/leave_one_out.h"
#include "core/kinds/classes/quality/workers.h"

namespace crowd {

// An item gets the first that applies.
enum class Reason : std::uint8_t {
  tie,
  overruled_majority,
  few_votes,
  weak_voters,
  low_confidence
};

std::string_view reason_name(Reason reason);

struct ReviewEntry {
  ItemId item;
  std::optional<Reason> reason;  // None for a pinned item.
  std::optional<WorkerId> ask;   // The most reliable worker who has not seen it.
};

struct ReviewQueue {
  std::vector<ReviewEntry> entries;     // Every item, the likeliest to be wrong first.
  std::optional<WorkerId> best_worker;  // For an item that nobody has answered.
};

// The worker that stands for the votes without one, if there are any.
std::optional<WorkerId> anonymous_worker(const Dataset& data);

// `method` made the posterior. The `anonymous` worker is never asked.
ReviewQueue review_queue(const Votes& votes, std::string_view method, const Posterior& posterior,
                         const LeaveOneOut& model, std::span<const WorkerQuality> workers,
                         std::optional<WorkerId> anonymous, Runtime& runtime);

}  // namespace crowd
