#pragma once

#include "core/kinds/classes/methods/auto/tuning.h"
#include "core/kinds/classes/methods/auto/worker_model.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// For many classes, or many workers with few votes each: one number per worker, the chance that it
// knows the answer. Otherwise it guesses, as often each label as the crowd gives it.

// Learns the parameters of a SkillModel into `fit`, with its notes and rounds but no posterior.
HeldOutOpinions fit_skills(const Problem& problem, const AutoTuning& tuning, Fit& fit,
                           Runtime& runtime);

// The same for rules that each give one class or abstain. Their votes cannot show a skill, since a
// rule that never varies agrees with the others by its class alone. What a rule tells is where it
// stays silent: one that fires on most items must often be wrong.
void fit_rules(const Problem& problem, const AutoTuning& tuning, Fit& fit, Runtime& runtime);

// What a vote adds to the log-probability of its label, from its worker's entry in the weight block
// and its label's in the class prior block.
double skill_evidence(double weight, double share);

class SkillModel final : public WorkerModel {
 public:
  SkillModel(Votes votes, const Parameters& parameters);

  Posterior blank_posterior() const override { return Posterior::compact(votes_); }
  double weights_say() const override { return 0; }
  double accuracy(WorkerId worker, ClassId truth) const override;
  void judge(ItemId begin, ItemId end, const Posterior& slots,
             const Listener& listener) const override;

 private:
  Votes votes_;
  std::vector<double> shares_;
  std::vector<double> odds_;  // Of knowing.
  double lone_odds_;
};

}  // namespace crowd
