#include "core/kinds/classes/methods/auto/skill_model.h"

#include "core/base/text.h"
#include "core/engine/rounds.h"
#include "core/kinds/classes/methods/auto/balance.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/item_tally.h"
#include "core/kinds/classes/model/weak_evidence.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

// Shared: present if the workers are one-class rules.
constexpr std::string_view kRulesBlock = "rules";
// The least odds of a lone vote, so that it stands against any class prior.
constexpr double kLoneOdds = 1.5;

// Both also bound numbers that were stored, and may have been edited.
double odds_of(double weight) { return std::exp(std::clamp(weight, -15.0, 15.0)); }
double usable_share(double share) { return std::clamp(share, 1e-12, 1.0); }

// The chance that a vote for the truth came from knowing it.
double knew(double odds, double share) { return odds / (odds + share); }

template <class Odds>
void write_opinion(const Votes& votes, ItemId item, const Posterior& slots,
                   std::span<const double> shares, double lone_odds, const Odds& odds_of_vote,
                   Opinion& opinion) {
  const auto on_item = votes.on(item);
  const std::size_t listed = slots.row(item).size();
  std::vector<double>& scores = opinion.by_records;
  scores.clear();
  double unlisted_share = 1;
  for (std::size_t slot = 0; slot < listed; ++slot) {
    scores.push_back(std::log(shares[slots.class_at(item, slot)]));
    unlisted_share -= shares[slots.class_at(item, slot)];
  }
  if (listed < shares.size()) {
    scores.push_back(
        std::log(usable_share(unlisted_share / static_cast<double>(shares.size() - listed))));
  }
  const double least_odds = on_item.size() == 1 ? lone_odds : 0;
  for (const Vote& vote : on_item) {
    scores[slots.slot_of(item, vote.label)] +=
        std::log1p(std::max(odds_of_vote(vote), least_odds) / shares[vote.label]);
  }
  opinion.by_weights = scores;
}

// EM, with each worker's skill pulled towards the crowd's.
class SkillLearner {
 public:
  SkillLearner(const Problem& problem, double pull, Runtime& runtime)
      : votes_(problem.votes),
        pull_(pull),
        runtime_(runtime),
        shares_(label_shares(votes_)),
        past_(track_records(votes_, problem.history, runtime)),
        odds_(votes_.workers(), 1.0),
        sweep_(votes_.starts(), 2 * std::size_t{votes_.workers()}, 2, runtime) {
    std::ranges::transform(shares_, shares_.begin(), usable_share);
    double luck = 0;
    for (const double share : shares_) luck += share * share;
    for (TrackRecord& record : past_) {
      record.right = std::max(0.0, record.right - (luck * record.votes)) / std::max(1 - luck, 1e-9);
    }
    if (problem.warm_start != nullptr && problem.warm_start->parameters.has(kWeightBlock)) {
      std::ranges::transform(
          problem.warm_start->parameters.per_worker(kWeightBlock, votes_.workers(), 1),
          odds_.begin(), odds_of);
    }
  }

  // Returns the mean change in the skill behind a vote.
  double round() {
    const auto sums = sweep_.run([&](ItemId begin, ItemId end, double* table) {
      ItemBelief belief(shares_);
      for (ItemId item = begin; item < end; ++item) {
        if (is_unchecked(votes_, item)) continue;
        belief.infer(votes_, item, [&](const Vote& vote) {
          return std::log(1 + (odds_[vote.worker] / shares_[vote.label]));
        });
        for (const auto [worker, label] : votes_.on(item)) {
          table[2 * worker] += belief.probability(label) * knew(odds_[worker], shares_[label]);
          table[(2 * worker) + 1] += 1;
        }
      }
    });
    records_ = past_;
    for (std::size_t worker = 0; worker < records_.size(); ++worker) {
      records_[worker].right += sums[2 * worker];
      records_[worker].votes += sums[(2 * worker) + 1];
    }
    crowd_ = crowd_accuracy(records_);
    double moved = 0;
    for (std::size_t worker = 0; worker < records_.size(); ++worker) {
      runtime_.poll(1);
      const double before = std::exchange(odds_[worker], odds_from(records_[worker]));
      moved += sums[(2 * worker) + 1] * std::abs(knew(odds_[worker], 1) - knew(before, 1));
    }
    return moved / static_cast<double>(votes_.size());
  }

  HeldOutOpinions hold_out_gold() const {
    HeldOutOpinions opinions;
    if (!votes_.has_gold()) return opinions;
    const std::vector<ItemId> items = calibration_items(votes_);
    const Votes pinned = votes_.subset(items);
    const Posterior slots = Posterior::compact(pinned);
    for (ItemId at = 0; at < items.size(); ++at) {
      runtime_.poll(512 * pinned.on(at).size());
      const auto odds_without = [&](const Vote& vote) {
        TrackRecord rest = records_[vote.worker];
        if (vote.label == pinned.gold(at))
          rest.right -= knew(odds_[vote.worker], shares_[vote.label]);
        rest.votes -= 1;
        return odds_from(rest);
      };
      write_opinion(pinned, at, slots, shares_, kLoneOdds, odds_without,
                    opinions.emplace_back(items[at], Opinion{}).second);
    }
    return opinions;
  }

  void write(Parameters& parameters) const {
    std::vector<double> weights(odds_.size());
    std::ranges::transform(odds_, weights.begin(), [](double odds) { return std::log(odds); });
    parameters.set_per_worker(kWeightBlock, 1, std::move(weights));
    parameters.set_shared(kClassPriorBlock, shares_);
  }

 private:
  double odds_from(const TrackRecord& record) const {
    const double skill =
        std::clamp((record.right + (pull_ * crowd_)) / (record.votes + pull_), 1e-6, 1 - 1e-6);
    return skill / (1 - skill);
  }

  Votes votes_;
  double pull_;
  Runtime& runtime_;
  std::vector<double> shares_;
  std::vector<TrackRecord> past_;  // In both, `right` counts the answers that were known.
  std::vector<TrackRecord> records_;
  double crowd_ = 0;
  std::vector<double> odds_;
  ItemSweep sweep_;
};

}  // namespace

HeldOutOpinions fit_skills(const Problem& problem, const AutoTuning& tuning, Fit& fit,
                           Runtime& runtime) {
  SkillLearner learner(problem, tuning.accuracy_pull, runtime);
  run_rounds(round_limit(problem.options), runtime, fit,
             [&](double tol) { return learner.round() < tol; });
  learner.write(fit.parameters);
  fit.notes.push_back(concat("confusion matrices for ", counted(problem.votes.workers(), "worker"),
                             " and ", counted(problem.votes.classes(), "class"),
                             " would be too large, so each worker got one skill"));
  return learner.hold_out_gold();
}

void fit_rules(const Problem& problem, const AutoTuning& tuning, Fit& fit, Runtime& runtime) {
  const Votes& votes = problem.votes;
  const std::vector<ClassId> only = only_labels(votes, runtime);
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  const std::vector<TrackRecord> past = track_records(votes, problem.history, runtime);
  const double chance = 1.0 / votes.classes();
  std::vector<double> weights(votes.workers());
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll(1);
    const double coverage = only[worker] == kNoClass ? 0 : 1.0 * counts[worker] / votes.items();
    const double usual = tuning.rule_skill * (1 - coverage) /
                         (1 + (tuning.rule_breadth * (votes.classes() - 1) * coverage));
    const double known = (past[worker].right - (chance * past[worker].votes)) / (1 - chance);
    const double skill = std::clamp(
        (known + (tuning.accuracy_pull * usual)) / (past[worker].votes + tuning.accuracy_pull),
        0.01, 0.99);
    weights[worker] = std::log(skill / (1 - skill));
  }
  fit.parameters.set_per_worker(kWeightBlock, 1, std::move(weights));
  fit.parameters.set_shared(kClassPriorBlock, uniform_prior(votes));
  fit.parameters.set_shared(kRulesBlock, {1});
  fit.notes.emplace_back("a rule counted for less, the more items it fires on");
}

double skill_evidence(double weight, double share) {
  return std::log1p(odds_of(weight) / usable_share(share));
}

SkillModel::SkillModel(Votes votes, const Parameters& parameters)
    : votes_(std::move(votes)),
      shares_(votes_.classes()),
      odds_(votes_.workers()),
      lone_odds_(parameters.has(kRulesBlock) ? 0 : kLoneOdds) {
  std::ranges::transform(parameters.shared(kClassPriorBlock, shares_.size()), shares_.begin(),
                         usable_share);
  std::ranges::transform(parameters.per_worker(kWeightBlock, odds_.size(), 1), odds_.begin(),
                         odds_of);
}

double SkillModel::accuracy(WorkerId worker, ClassId truth) const {
  return (odds_[worker] + shares_[truth]) / (odds_[worker] + 1);
}

void SkillModel::judge(ItemId begin, ItemId end, const Posterior& slots,
                       const Listener& listener) const {
  Opinion opinion;
  for (ItemId item = begin; item < end; ++item) {
    write_opinion(
        votes_, item, slots, shares_, lone_odds_,
        [&](const Vote& vote) { return odds_[vote.worker]; }, opinion);
    listener(item, opinion);
  }
}

}  // namespace crowd
