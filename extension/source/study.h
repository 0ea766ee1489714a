#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/base/options.h"
#include "core/base/text.h"
#include "core/base/value_list.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// The rows of one value of by=, or of the whole source, and their fit.
struct Group {
  OwnedValue key = OwnedValue();
  Dataset data = {};
  const Estimator* estimator = nullptr;
  std::shared_ptr<const Fit> fit = nullptr;  // Null until it is fitted.
  std::vector<double> history = {};          // As Problem::history.
  // From the option model: a fit without a posterior, whose parameters label the votes.
  std::shared_ptr<const Fit> borrowed = nullptr;
  std::optional<WarmStart> warm_start = std::nullopt;
};

// A source as it was read for one statement.
struct Study {
  Options options;            // Those in force, with the columns that were found.
  std::vector<Group> groups;  // In key order. Without by= there is exactly one.
  InputProblems problems;     // Those of no single group.

  std::uint64_t votes() const {
    std::uint64_t total = 0;
    for (const Group& group : groups) total += group.data.votes.size();
    return total;
  }
};

// Runs `body`, and adds to its error which group of by= it is about.
template <class Body>
void naming_group(const Study& study, const Group& group, const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    if (!study.options.has("by") || error.code() == ErrorCode::interrupted) throw;
    throw Error(concat("where ", study.options.text("by"), " is ", describe(group.key.view()), ", ",
                       error.what()),
                error.code());
  }
}

}  // namespace crowd
