#include "core/kinds/classes/quality/inverted_workers.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/kinds/classes/quality/vote_checks.h"

namespace crowd {
namespace {

// A worker's answers against the others' beliefs, for a test of independence.
class CrossTable {
 public:
  explicit CrossTable(std::size_t classes)
      : classes_(classes), cells_(classes * classes), squares_(classes) {}

  void add(const CheckedVote& check) {
    for (std::size_t k = 0; k < classes_; ++k) {
      const double chance = check.belief.chances[k];
      cells_[(check.label * classes_) + k] += check.weight * chance;
      squares_[k] += check.weight * chance * chance;
    }
  }

  // Pearson's test, scaled for soft counts: is the dependence both certain and strong?
  bool is_dependent() const {
    LeaveOneOut::Chances given{};
    LeaveOneOut::Chances truth{};
    for (std::size_t at = 0; at < cells_.size(); ++at) {
      given[at / classes_] += cells_[at];
      truth[at % classes_] += cells_[at];
    }
    const double total = std::accumulate(given.begin(), given.end(), 0.0);
    double pearson = 0;
    double sharpness = -1;  // classes - 1 for certain beliefs.
    double rows = 0;
    for (std::size_t k = 0; k < classes_; ++k) {
      rows += given[k] > 0 ? 1 : 0;
      if (truth[k] <= 0) continue;
      sharpness += squares_[k] / truth[k];
      for (std::size_t label = 0; label < classes_; ++label) {
        const double expected = given[label] * truth[k] / total;
        if (expected > 0)
          pearson += std::pow(cells_[(label * classes_) + k] - expected, 2) / expected;
      }
    }
    if (total < 3 * static_cast<double>(classes_)) return false;
    if (rows < 2 || sharpness < 1e-6 || pearson < 0.15 * total * sharpness) return false;
    // Wilson and Hilferty's normal approximation of chi-squared.
    const double variance = 2 / (9 * (rows - 1) * static_cast<double>(classes_ - 1));
    return std::cbrt(pearson / (sharpness * (rows - 1))) > 1 - variance + (3 * std::sqrt(variance));
  }

 private:
  std::size_t classes_;
  std::vector<double> cells_;  // At [given * classes + true].
  std::vector<double> squares_;
};

// With many classes that table is nearly empty. So ask instead whether two items of one class get
// one answer far more often than any two items do.
class Coincidences {
 public:
  void add(const CheckedVote& check) {
    if (check.weight < 1 || seen_.size() == kEnoughItems) return;
    const ClassId truth = check.item_model.likeliest(check.belief);
    if (check.item_model.probability(check.belief, truth) > 0.5) {
      seen_.emplace_back(truth, check.label);
    }
  }

  bool is_dependent() {
    const auto items = static_cast<double>(seen_.size());
    const double all = items * (items - 1) / 2;
    const double same_class = pairs_alike(&Answer::first);
    const double by_chance = same_class * pairs_alike(&Answer::second) / std::max(1.0, all);
    return pairs_alike(std::identity()) - by_chance >
           std::max(same_class / 5, 3 + (5 * std::sqrt(by_chance)));
  }

 private:
  using Answer = std::pair<ClassId, ClassId>;  // The true class, and the one given.
  static constexpr std::size_t kEnoughItems = 2000;

  template <class Key>
  double pairs_alike(const Key& key) {
    std::ranges::sort(seen_, {}, key);
    double pairs = 0;
    double run = 0;
    for (std::size_t at = 1; at < seen_.size(); ++at) {
      run = std::invoke(key, seen_[at]) == std::invoke(key, seen_[at - 1]) ? run + 1 : 0;
      pairs += run;
    }
    return pairs;
  }

  std::vector<Answer> seen_;
};

template <class Test>
std::vector<WorkerId> dependent_among(std::span<const WorkerId> suspects, const Test& blank,
                                      const Votes& votes, const LeaveOneOut& model,
                                      Runtime& runtime) {
  std::vector<Test> tests(suspects.size(), blank);
  std::vector<Test*> test_of(votes.workers());
  for (std::size_t at = 0; at < suspects.size(); ++at) test_of[suspects[at]] = &tests[at];
  for_each_checked_vote(votes, model, runtime, [&](const CheckedVote& check) {
    if (Test* const test = test_of[check.worker]) test->add(check);
  });
  std::vector<WorkerId> found;
  for (std::size_t at = 0; at < suspects.size(); ++at) {
    runtime.poll();
    if (tests[at].is_dependent()) found.push_back(suspects[at]);
  }
  return found;
}

}  // namespace

std::vector<WorkerId> find_inverted_workers(const Votes& votes, const LeaveOneOut& model,
                                            std::span<const WorkerId> suspects, Runtime& runtime) {
  // With two classes, a swap is worse than chance.
  if (suspects.empty() || votes.classes() < 3) return {};
  return model.posterior().is_sparse()
             ? dependent_among(suspects, Coincidences(), votes, model, runtime)
             : dependent_among(suspects, CrossTable(votes.classes()), votes, model, runtime);
}

}  // namespace crowd
