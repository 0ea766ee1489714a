#include "core/kinds/classes/methods/auto/gold_risk.h"

#include <algorithm>
#include <cmath>

#include "core/math/probability.h"

namespace crowd {

double trust_in_gold(const Votes& votes, const Posterior& before,
                     std::span<const GoldRegression::Example> examples,
                     std::span<const std::vector<double>> held_out, const GoldComparison& gold,
                     double weakness) {
  constexpr double kFloor = 0.01;  // So that no single item decides.
  constexpr double kPriorLogOdds = -3;
  double log_odds = 0;
  for (std::size_t at = 0; at < held_out.size(); ++at) {
    if (held_out[at].empty()) continue;
    const ItemId item = examples[at].item;
    const std::size_t answer = before.slot_of(item, votes.gold(item));
    log_odds += std::log((held_out[at][answer] + kFloor) / (before.row(item)[answer] + kFloor));
  }
  // Unexpected errors may be corrections among the gold. Weak votes make errors less unexpected,
  // and give a real sample even odds from the start.
  const auto size = static_cast<double>(examples.size());
  log_odds -= std::max(0.0, gold.corrections_evidence - (weakness * size / 4));
  log_odds += kPriorLogOdds * (1 - (weakness * ramp(size, 25, 50)));
  return 1 / (1 + std::exp(-log_odds));
}

bool is_safe_change(const Votes& votes, const Posterior& before, const Posterior& after,
                    double trust, Runtime& runtime) {
  constexpr double kMostLoss = 0.02;
  double others = 0;
  double changed = 0;
  double loss = 0;  // The expected number of further errors.
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    if (votes.gold(item) != kNoClass) continue;
    others += 1;
    const ClassId was = before.verdict(item).label;
    const ClassId now = after.verdict(item).label;
    changed += was != now ? 1 : 0;
    loss += std::lerp(before.probability(item, was) - before.probability(item, now),
                      after.probability(item, was) - after.probability(item, now), trust);
  }
  // Items with the same votes change together, so with few pins their luck does not average out.
  const double pins = votes.items() - others;
  const double bad_luck = (2.5 * std::sqrt(changed)) + ((1 - trust) * changed * 2 / (4 + pins));
  return std::min(changed, loss + bad_luck) <= kMostLoss * others;
}

}  // namespace crowd
