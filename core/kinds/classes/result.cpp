#include "core/kinds/classes/result.h"

#include <algorithm>

namespace crowd {

std::vector<ItemId> Group::labelled_items() const {
  std::vector<ItemId> labelled;
  for (ItemId item = 0; item < data.items.size(); ++item) {
    if (item < data.votes.items() || data.pin_of(item) != kNoClass) labelled.push_back(item);
  }
  return labelled;
}

double Group::probability(ItemId item, ClassId label) const {
  if (item < data.votes.items()) return fit->posterior.probability(item, label);
  return label == data.pin_of(item) ? 1 : 0;
}

void Group::list_entries(ItemId item, std::vector<ClassEntry>& entries) const {
  entries.clear();
  if (item >= data.votes.items()) {
    if (data.pin_of(item) != kNoClass) entries.push_back({data.pin_of(item), 0, 1});
    return;
  }
  const Posterior& posterior = fit->posterior;
  for (const double listed : posterior.row(item)) {
    entries.push_back({posterior.class_at(item, entries.size()), 0, listed});
  }
  for (const Vote& vote : data.votes.on(item)) {
    auto entry = std::ranges::lower_bound(entries, vote.label, {}, &ClassEntry::label);
    if (entry == entries.end() || entry->label != vote.label) {
      entry = entries.insert(entry, {vote.label, 0, posterior.unlisted(item)});
    }
    ++entry->votes;
  }
}

std::uint64_t GroupedData::votes() const {
  std::uint64_t total = 0;
  for (const Group& group : groups) total += group.data.votes.size();
  return total;
}

}  // namespace crowd
