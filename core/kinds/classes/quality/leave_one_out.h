#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/engine/runtime.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/kinds/classes/model/votes.h"
#include "core/port/cpu.h"

namespace crowd {

// In a pass over the items, fetches the entries of `table` that a later item's voters will need.
template <class Entry>
[[gnu::always_inline]] inline void prefetch_workers(const Votes& votes, ItemId item,
                                                    const std::vector<Entry>& table) {
  constexpr ItemId kAhead = 3;
  if (item + kAhead >= votes.items()) return;
  for (const Vote& vote : votes.on(item + kAhead)) prefetch_read(&table[vote.worker]);
}

// What an item's other voters say, for judging one of them.
//
// Few methods can take a vote back out of a posterior, and few are calibrated. So the fit's
// posterior only starts a small confusion model, which a few rounds make consistent with the votes.
// A worker's rates on an item are counted without that item (the zero-order collapsed update of
// Asuncion et al. 2009) and shrunk towards the crowd's. Memory follows the votes: with many classes
// a worker has one rate of right answers, and only workers with enough votes have a matrix.
class LeaveOneOut {
 public:
  static constexpr std::size_t kMostCandidates = 16;
  using Chances = std::array<double, kMostCandidates + 1>;

  // Class probabilities: one per candidate of the item, then one for all other classes together,
  // which share it as the prior does.
  struct Belief {
    double purity = 0;           // The sum of the squared probabilities.
    double distance = 0;         // Squared, from the prior.
    double chance_variance = 0;  // Of probability - prior, at a label drawn from the prior.
    Chances chances{};
  };

  // One item under the model. Each thread needs its own.
  class Item {
   public:
    explicit Item(const LeaveOneOut& model) : model_(model) {}

    void open(ItemId item);
    // Given every vote but that of `worker`, who must have voted, and its clones.
    Belief without(WorkerId worker) const;
    double probability(const Belief& belief, ClassId label) const;
    // Among the item's candidates.
    ClassId likeliest(const Belief& belief) const;

   private:
    friend class LeaveOneOut;

    void choose_candidates();
    std::size_t place_of(ClassId label) const;
    Chances likelihood(const Vote& vote) const;

    const LeaveOneOut& model_;
    ItemId item_ = 0;
    std::vector<std::uint32_t> slots_;  // The candidates' places in the posterior's row.
    std::array<ClassId, kMostCandidates> candidates_{};
    Chances prior_{};
    Chances joint_{};
  };

  // Worker w counts as leaders[w], so that a group of clones counts once.
  LeaveOneOut(const Votes& votes, std::vector<WorkerId> leaders, const Posterior& start,
              Runtime& runtime);

  // One per item and group of clones.
  const Votes& votes() const { return votes_; }
  WorkerId leader(WorkerId worker) const { return has_clone_[worker] ? leaders_[worker] : worker; }
  bool has_clone(WorkerId worker) const { return has_clone_[worker]; }
  // The vote of the group of `worker`, who must have voted.
  const Vote& vote_of(WorkerId worker, ItemId item) const;
  const Posterior& posterior() const { return posterior_; }
  std::span<const double> prior() const { return prior_; }
  // How often each class is the likeliest on the checked items.
  std::vector<double> label_shares(Runtime& runtime) const;
  // Whether anything but a single vote speaks about the item.
  bool is_checked(ItemId item) const {
    return votes_.on(item).size() > 1 || votes_.gold(item) != kNoClass;
  }
  // Whether the worker has enough checked votes, and they are all for one class.
  bool gives_one_answer(WorkerId worker) const { return habit_of(leader(worker)) != Habit::varied; }
  // Whether the item is unpinned, and only rules that give one class or abstain voted on it.
  bool is_among_rules(ItemId item) const;
  // The one voter of an unpinned item whose fellow voters are all constant, and so check nothing.
  std::optional<WorkerId> only_varying_voter(ItemId item) const;
  // Whether beliefs about so many items, with this total distance, are more than fitted noise.
  bool is_informative(double distance, double items) const {
    return distance > std::max(1e-6, 0.1 * items * (1 - prior_squares_));
  }
  // For each true class, the chance that two independent workers give the same wrong answer. With
  // many classes the first entry stands for all.
  Chances chances_of_shared_error(WorkerId first, WorkerId second) const;

 private:
  static constexpr std::uint32_t kNoMatrix = ~std::uint32_t{0};
  struct Record {
    double right = 0;
    std::uint32_t votes = 0;
    std::uint32_t matrix = kNoMatrix;
  };

  // A rule gives one class on items of its choice. A constant worker gives it on nearly all items,
  // while the others vary.
  enum class Habit : std::uint8_t { varied, rule, constant };

  Habit habit_of(WorkerId leader) const {
    return habits_.empty() ? Habit::varied : habits_[leader];
  }
  void find_habits(Runtime& runtime);
  // Whether at least half of the votes, here and overall, are from workers with one answer. A
  // confusion model learns nothing from them, so the item keeps its start.
  bool keeps_start(ItemId item) const;
  // Sets the item's row to the shares of the voters who are not constant, if they are outnumbered.
  void start_without_constants(ItemId item);
  void begin(const Posterior& start, Runtime& runtime);
  void count(Runtime& runtime);
  double update(Runtime& runtime);
  // The worker's odds of being right, over the crowd's.
  double tilt(double right, double votes) const;
  // With few classes: P(given | each class), without an item whose probabilities were `own`.
  void rates(const Record& record, double tilt, ClassId given, const double* own,
             Chances& out) const;

  Votes votes_;
  std::vector<WorkerId> leaders_;
  std::vector<bool> has_clone_;
  std::vector<Habit> habits_;    // Empty if all are varied.
  bool has_few_varied_ = false;  // Varied voices cast at most half of the checked votes.
  bool is_screened_ = false;     // One answer of one voice decides which items are checked.
  Posterior posterior_;
  std::vector<Record> records_;
  std::vector<double> matrices_;  // Each a row per given class and a last row of totals.
  std::vector<double> crowd_;     // P(given | truth) laid out likewise, then its diagonal.
  std::vector<double> prior_;
  double crowd_accuracy_ = 0;
  double prior_squares_ = 0;
  double prior_cubes_ = 0;
};

// The model for a fit's posterior, in which each group of clones counts once.
LeaveOneOut fit_leave_one_out(const Votes& votes, const Posterior& posterior, Runtime& runtime);

}  // namespace crowd
