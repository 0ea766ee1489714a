#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/value_list.h"

// What crowd_next needs to know about one group. A fit and a stored model each provide it.
namespace crowd {

// With more classes a worker has one rate of right answers, and no matrix.
constexpr std::uint32_t kMostMatrixClasses = 32;

// The confidence, shrunk towards chance by one imagined vote. While only one class has been seen, a
// second is assumed. An item without votes is the least sure.
inline double sureness(std::uint32_t votes, double confidence, std::uint32_t classes) {
  const double chance = 1.0 / std::max<std::uint32_t>(classes, 2);
  return std::max(chance, ((votes * confidence) + chance) / (votes + 1.0));
}

// WorkerProfile::confusion above kMostMatrixClasses, from the expected number of right answers.
inline double rate_of_right_answers(double right, double votes) {
  return (right + 1) / (votes + 2);
}

// The options settle, min_votes and max_votes.
struct StoppingRule {
  double settle = 0;
  std::uint32_t min_votes = 0;
  std::uint32_t max_votes = 0;

  bool wants_vote(std::uint32_t votes, double confidence) const {
    return votes < max_votes && (votes < min_votes || confidence < settle || settle >= 1);
  }
};

struct OpenItem {
  OwnedValue item;  // As the source spells it.
  std::uint32_t votes = 0;
  double confidence = 0;  // Unused without votes.
  // One for each class, in order. Above kMostMatrixClasses, those of any classes in any order; the
  // others share the rest evenly. Empty for an item without votes.
  std::vector<double> probabilities;
  ValueList voters;  // In any spelling.
};

struct WorkerProfile {
  OwnedValue worker;  // As the source spells it; NULL for the anonymous votes.
  std::uint64_t votes = 0;
  // worker_confusion's probabilities, at [true * classes + given]. Above kMostMatrixClasses, one
  // number: the rate of right answers. Empty if the fit has not seen the worker.
  std::vector<double> confusion;
};

// crowd_next asks only for what it needs: with for=NAME and budget=1, for items until one lacks
// that worker's vote, and for that worker.
class LabellingState {
 public:
  virtual ~LabellingState() = default;

  virtual std::uint32_t classes() const = 0;
  // Replaces `item` with the next unpinned one of which `rule`, the same at every call, wants a
  // vote. They come in order of sureness, then of votes, then of key. False after the last.
  virtual bool next_item(const StoppingRule& rule, OpenItem& item) = 0;
  // Whether the group has the item, open or not. `key` is from key_of. Only for items=.
  virtual bool has_item(const Value& key) = 0;
  // `key` is from name_key_of, under the option worker_case.
  virtual std::optional<WorkerProfile> find_worker(const Value& key) = 0;
  // Only if neither for= nor available= is given, and for the default mean_confusion().
  virtual std::vector<WorkerProfile> all_workers() = 0;
  // The plain mean over the workers, which stands for a new one. Empty if there are none.
  virtual std::vector<double> mean_confusion() {
    std::vector<double> mean;
    double count = 0;
    for (const WorkerProfile& record : all_workers()) {
      if (record.confusion.empty()) continue;
      mean.resize(record.confusion.size());
      for (std::size_t at = 0; at < mean.size(); ++at) mean[at] += record.confusion[at];
      count += 1;
    }
    for (double& cell : mean) cell /= count;
    return mean;
  }
};

}  // namespace crowd
