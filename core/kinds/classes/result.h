#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/engine/relation.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/request.h"

namespace crowd {

// One class of one item.
struct ClassEntry {
  ClassId label;
  std::uint32_t votes;
  double probability;
};

// Each item's class probabilities and vote counts: the Result for Input::estimates.
class ClassEstimates : public Result {
 public:
  using Result::Result;

  virtual const ValueList& items() const = 0;
  virtual const ValueList& classes() const = 0;
  // The items with votes, and then those that have only a pin. The next two take only these.
  virtual std::vector<ItemId> labelled_items() const = 0;
  virtual double probability(ItemId item, ClassId label) const = 0;
  // The classes that have a vote or a probability of their own, in order. `entries` is replaced.
  virtual void list_entries(ItemId item, std::vector<ClassEntry>& entries) const = 0;
};

// The votes of one value of by=, or of the whole source, and their fit: the Result for every input
// that comes from a source.
struct Group final : ClassEstimates {
  Group() = default;
  Group(const Value& group_key, Dataset votes, const Estimator* method)
      : ClassEstimates(group_key), data(std::move(votes)), estimator(method) {}

  const ValueList& items() const override { return data.items; }
  const ValueList& classes() const override { return data.classes; }
  std::vector<ItemId> labelled_items() const override;
  double probability(ItemId item, ClassId label) const override;
  void list_entries(ItemId item, std::vector<ClassEntry>& entries) const override;

  Dataset data;
  const Estimator* estimator = nullptr;
  std::shared_ptr<const Fit> fit;  // Null until it is fitted.
  std::vector<double> history;     // As Problem::history.
  // A stored fit without a posterior. If set, its parameters label the votes and nothing is fitted.
  std::shared_ptr<const Fit> pretrained;
  std::optional<WarmStart> warm_start;
  bool may_know_gold = false;  // Through `pretrained` or `history`.
};

inline const Group& group_of(const Query& query) {
  return dynamic_cast<const Group&>(query.result);
}

// A source as it was read for one statement.
struct GroupedData {
  Request request;
  Options options;            // The request's, with the names of the columns that were found.
  std::vector<Group> groups;  // In key order. Without by= there is exactly one.
  InputProblems problems;     // Those that belong to no single group.

  std::uint64_t votes() const;
};

}  // namespace crowd
