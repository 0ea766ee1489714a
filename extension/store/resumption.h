#pragma once

#include <span>

#include "extension/source/request.h"
#include "extension/store/stored_items.h"
#include "extension/store/stored_model.h"

// Decides whether 'update' fits a group afresh, resumes its fit, or keeps its parameters. A fit
// that is resumed for ever stays in the optimum that its first votes chose, so a model counts what
// has changed since its last fresh fit. Both functions return those counts, as blocks to store.
namespace crowd {

// For a group that is fitted afresh. Empty if its next fit will be a fresh one in any case.
Parameters no_changes(const Group& group, const Estimator& estimator, Runtime& runtime);

struct Resumption {
  Parameters changes;
  bool restarts = false;  // The group could have resumed, but is fitted afresh.
};

// Gives the group a warm start, or lends it the stored parameters, or leaves it to a fresh fit.
Resumption resume(const StoredModel& model, const Request& request,
                  std::span<const EarlierItem> earlier, Group& group, Runtime& runtime);

}  // namespace crowd
