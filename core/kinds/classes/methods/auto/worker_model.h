#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// What a model makes of one item, before calibration. There is a slot for each class in the item's
// posterior row and, where that row is sparse, a last one that stands for each of the others.
struct Opinion {
  // Both are log-probabilities, up to a constant.
  std::vector<double> by_records;
  std::vector<double> by_weights;
};

// Opinions on pinned items, each from records that leave its item out.
using HeldOutOpinions = std::vector<std::pair<ItemId, Opinion>>;

// Learned workers, as calibration sees them. Any thread may ask.
class WorkerModel {
 public:
  using Listener = std::function<void(ItemId, const Opinion&)>;

  virtual ~WorkerModel() = default;

  // An empty posterior, whose rows set the slots.
  virtual Posterior blank_posterior() const = 0;
  // The power of `by_weights` in the geometric mean of the two.
  virtual double weights_say() const = 0;
  // The chance that the worker is right about an item of class `truth`.
  virtual double accuracy(WorkerId worker, ClassId truth) const = 0;
  // Gives an opinion on each of the items [begin, end), whatever its pin says.
  virtual void judge(ItemId begin, ItemId end, const Posterior& slots,
                     const Listener& listener) const = 0;
};

// The pinned items, or an even sample of them where there are more than calibration needs.
inline std::vector<ItemId> calibration_items(const Votes& votes) {
  constexpr std::size_t kEnough = 10000;
  std::vector<ItemId> pinned;
  for (ItemId item = 0; votes.has_gold() && item < votes.items(); ++item) {
    if (votes.gold(item) != kNoClass) pinned.push_back(item);
  }
  if (pinned.size() <= kEnough) return pinned;
  std::vector<ItemId> sample(kEnough);
  for (std::size_t at = 0; at < kEnough; ++at) sample[at] = pinned[at * pinned.size() / kEnough];
  return sample;
}

// A single vote with nothing to check it against says nothing about who errs.
inline bool is_unchecked(const Votes& votes, ItemId item) {
  return votes.on(item).size() == 1 && votes.gold(item) == kNoClass;
}

// How many of each worker's votes were right, of how many.
struct TrackRecord {
  double right = 0;
  double votes = 0;
};

// With two right pseudo-votes and a wrong one, so that workers are trusted until shown wrong.
inline double crowd_accuracy(std::span<const TrackRecord> records) {
  TrackRecord all{2, 3};
  for (const TrackRecord& record : records) {
    all.right += record.right;
    all.votes += record.votes;
  }
  return all.right / all.votes;
}

// From a Problem's history, which may be empty.
inline std::vector<TrackRecord> track_records(const Votes& votes, std::span<const double> history,
                                              Runtime& runtime) {
  std::vector<TrackRecord> records(votes.workers());
  const std::size_t classes = votes.classes();
  for (std::size_t row = 0; row < history.size() / classes; ++row) {
    runtime.poll(classes);
    TrackRecord& record = records[row / classes];
    record.right += history[(row * classes) + (row % classes)];
    for (const double count : history.subspan(row * classes, classes)) record.votes += count;
  }
  return records;
}

}  // namespace crowd
