#include "core/kinds/classes/methods/margin/labelling.h"

#include <atomic>

#include "core/engine/item_pass.h"
#include "core/kinds/classes/methods/margin/class_scores.h"

namespace crowd {
namespace {

template <class Wanted>
std::size_t relabel(const Votes& votes, std::span<const double> weights, std::span<ClassId> labels,
                    Runtime& runtime, const Wanted& wanted) {
  std::atomic<std::size_t> total = 0;
  ItemParts::short_parts(votes.starts())
      .for_each(runtime, [&](std::size_t /*part*/, ItemId begin, ItemId end) {
        std::size_t changed = 0;
        with_class_scores(votes.classes(), [&](auto& scores) {
          for (ItemId item = begin; item < end; ++item) {
            ClassId& label = labels[item];
            if (votes.gold(item) != kNoClass) {
              label = votes.gold(item);
            } else if (wanted(label)) {
              scores.tally(votes.on(item), weights);
              if (label != kNoClass && scores[label] >= scores.top() - kRelabelGain) continue;
              label = scores.best();
              ++changed;
            }
          }
        });
        total += changed;
      });
  return total;
}

}  // namespace

std::size_t relabel_by_weight(const Votes& votes, std::span<const double> weights,
                              std::span<ClassId> labels, Runtime& runtime) {
  return relabel(votes, weights, labels, runtime, [](ClassId /*label*/) { return true; });
}

std::vector<ClassId> majority_labels(const Votes& votes, Runtime& runtime) {
  std::vector<ClassId> labels(votes.items(), kNoClass);
  relabel_by_weight(votes, std::vector(votes.workers(), 1.0), labels, runtime);
  return labels;
}

std::span<const double> warm_weights(const Problem& problem) {
  if (problem.warm_start == nullptr) return {};
  return problem.warm_start->parameters.per_worker(kWeightBlock, problem.votes.workers(), 1);
}

std::vector<ClassId> settled_labels(const Problem& problem) {
  std::vector<ClassId> labels;
  if (problem.warm_start != nullptr) labels = problem.warm_start->settled;
  labels.resize(problem.votes.items(), kNoClass);
  return labels;
}

std::vector<ClassId> starting_labels(const Problem& problem, Runtime& runtime) {
  if (problem.warm_start == nullptr) return majority_labels(problem.votes, runtime);
  std::vector<ClassId> labels = settled_labels(problem);
  relabel(problem.votes, warm_weights(problem), labels, runtime,
          [](ClassId label) { return label == kNoClass; });
  return labels;
}

}  // namespace crowd
