#include "core/kinds/classes/model/votes.h"

#include <algorithm>

#include "core/kinds/classes/model/statements.h"

namespace crowd {

Votes::Votes(std::vector<std::uint32_t> starts, std::vector<Vote> votes, std::uint32_t workers,
             std::uint32_t classes)
    : storage_(std::make_shared<Storage>(Storage{std::move(starts), std::move(votes)})),
      starts_(storage_->starts),
      all_(storage_->votes),
      workers_(workers),
      classes_(classes) {}

Votes Votes::with_gold(std::vector<ClassId> gold) const {
  Votes copy = *this;
  const bool any = std::ranges::any_of(gold, [](ClassId label) { return label != kNoClass; });
  copy.gold_ = any ? std::make_shared<std::vector<ClassId>>(std::move(gold)) : nullptr;
  return copy;
}

Votes Votes::with_votes(std::vector<std::uint32_t> starts, std::vector<Vote> votes) const {
  Votes copy = *this;
  copy.storage_ = std::make_shared<Storage>(Storage{std::move(starts), std::move(votes)});
  copy.starts_ = copy.storage_->starts;
  copy.all_ = copy.storage_->votes;
  return copy;
}

Votes Votes::subset(std::span<const ItemId> items) const {
  std::vector<std::uint32_t> starts{0};
  std::vector<ClassId> pins;
  starts.reserve(items.size() + 1);
  for (const ItemId item : items) {
    starts.push_back(starts.back() + static_cast<std::uint32_t>(on(item).size()));
    if (has_gold()) pins.push_back(gold(item));
  }
  std::vector<Vote> votes;
  votes.reserve(starts.back());
  for (const ItemId item : items) votes.insert(votes.end(), on(item).begin(), on(item).end());
  Votes part = with_votes(std::move(starts), std::move(votes)).with_gold(std::move(pins));
  part.reference_ = nullptr;
  if (statements_)
    part.statements_ = statements_->select(items, [](ItemId, WorkerId) { return true; });
  return part;
}

std::vector<std::uint32_t> Votes::count_by_worker() const {
  std::vector<std::uint32_t> counts(workers_);
  for (const Vote& vote : all_) ++counts[vote.worker];
  return counts;
}

std::vector<std::uint32_t> Votes::count_by_class() const {
  std::vector<std::uint32_t> counts(classes_);
  for (const Vote& vote : all_) ++counts[vote.label];
  return counts;
}

}  // namespace crowd
