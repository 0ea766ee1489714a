#include "core/kinds/classes/quality/warnings.h"

#include "core/kinds/classes/methods/auto/auto.h"
#include "core/kinds/classes/model/gold_sample.h"
#include "core/kinds/classes/model/weak_evidence.h"

namespace crowd {

std::optional<InputProblem> weak_evidence_warning(const Votes& votes, const Parameters& parameters,
                                                  Runtime& runtime) {
  constexpr std::size_t kEnoughGold = 30;
  constexpr std::size_t kEnoughPanelVotes = 30000;
  if (votes.items() < kFewestToMeasure || votes.classes() < 2) return std::nullopt;
  if (votes.workers() == 1 && votes.size() > votes.items())
    return std::nullopt;  // Anonymous votes.
  const std::size_t pins = count_pins(votes);
  if (pins >= kEnoughGold && gold_is_random(votes, parameters, runtime)) return std::nullopt;
  if (are_one_class_rules(votes, runtime)) return one_class_rules_warning();
  if (smallness(votes) > 0) {  // It takes a fit to see whether a panel's errors go together.
    const Votes sample = sample_items(votes, kEnoughPanelVotes);
    return sample.items() < kFewestToMeasure ? std::nullopt : warning_of_auto(sample, runtime);
  }
  const ChanceAgreement agreement = measure_chance_agreement(votes, runtime);
  if (agreement.nearness() < kWeaknessToWarn) return std::nullopt;
  return near_chance_warning(agreement.kappa);
}

std::optional<std::string> picked_gold_note(const Votes& votes, const Parameters& parameters,
                                            Runtime& runtime) {
  if (!votes.has_gold() || votes.gold_sample() != GoldSample::unknown || votes.classes() < 2 ||
      gold_is_random(votes, parameters, runtime)) {
    return std::nullopt;
  }
  return "the gold looks picked, not drawn at random, so it says nothing about how often the rest "
         "is wrong; if it is a random sample, pass gold_sample=random";
}

}  // namespace crowd
