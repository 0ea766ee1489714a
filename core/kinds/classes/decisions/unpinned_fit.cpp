#include "core/kinds/classes/decisions/unpinned_fit.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/model/gold_sample.h"

namespace crowd {

SamplingFrame frame_of(const Dataset& data) {
  const Reference* const reference = data.votes.reference();
  return {data.items, data.parts.get(), data.tasks.get(), [&data, reference](ItemId item) {
            return data.gold_of(item) != kNoClass ||
                   (reference != nullptr && item < data.votes.items() && reference->decides[item]);
          }};
}

bool UnpinnedFit::is_judged(ItemId item) const {
  const Votes& votes = data.votes;
  return item < votes.items() &&
         std::ranges::any_of(
             votes.on(item), [&](const Vote& vote) { return !is_reference(votes, vote.worker); });
}

std::string UnpinnedFit::how_gold_was_seen(std::span<const CheckedPart> parts,
                                           const Options& options, Runtime& runtime) const {
  if (may_know_gold) {
    const std::string_view option = options.has("model") ? "model" : "history";
    return concat("what ", option, "= names may have seen the gold; leave the option out");
  }
  const Votes& votes = data.votes;
  const auto right_workers = [&](ItemId item) {
    std::vector<WorkerId> workers;
    if (item >= votes.items()) return workers;
    for (const auto [worker, given] : votes.on(item)) {
      if (given == data.gold_of(item) && !is_reference(votes, worker)) workers.push_back(worker);
    }
    return workers;
  };
  const auto worker = worker_with_gold(parts, votes.count_by_worker(), right_workers, runtime);
  if (!worker) return {};
  const std::string name = describe(data.workers[*worker]);
  return concat("the fit has seen the gold, as the votes of the worker ", name,
                "; leave those votes out, or pass reference=[", name, ']');
}

// Compares the gold items with the part's other items, as a fit does with its pins.
bool UnpinnedFit::looks_picked(const CheckedPart& part, Runtime& runtime) const {
  const Votes& all = data.votes;
  if (all.classes() < 2) return false;
  std::vector<ClassId> pins(part.judged.size(), kNoClass);
  std::size_t answers = 0;
  for (const ItemId item : part.gold) {
    runtime.poll(1);
    const auto found = std::ranges::lower_bound(part.judged, item);
    if (found == part.judged.end() || *found != item) continue;
    const ClassId answer = data.gold_of(item);
    pins[found - part.judged.begin()] =
        answer != kNoClass ? answer : leading_classes(all, item).front();
    ++answers;
  }
  if (answers == 0) return false;
  if (part.judged.size() == all.items() && all.reference() == nullptr) {
    return compare_gold(all.with_gold(std::move(pins)), posterior, runtime).is_clearly_picked;
  }
  Votes votes = all.subset(part.judged);
  const Posterior rows = posterior_of_items(posterior, part.judged, votes, runtime);
  if (all.reference() != nullptr) {
    const auto is_other = [&](ItemId, WorkerId worker) { return !is_reference(all, worker); };
    votes = select_votes(votes, is_other, runtime).votes;
  }
  return compare_gold(votes.with_gold(std::move(pins)), rows, runtime).is_clearly_picked;
}

}  // namespace crowd
