#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/kinds/comparisons/verdicts.h"

// The verdicts as a fit reads them, and the pass that it makes over them.
namespace crowd::comparisons {

inline double logistic(double odds) { return 1 / (1 + std::exp(-odds)); }
// log(1 + exp(odds)).
inline double softplus(double odds) {
  return std::max(odds, 0.0) + std::log1p(std::exp(-std::abs(odds)));
}

// Some of one judge's verdicts on one ordered pair.
struct Tally {
  std::uint32_t pair;
  float weight;
  float left_wins;  // A tie counts half.
  Outcome known;
};

class Tallies {
 public:
  // With `pins_gold`, the gold verdicts are those of one more judge.
  Tallies(const Comparisons& data, bool joins_orders, bool pins_gold, Runtime& runtime);

  std::span<const Tally> of(std::size_t judge) const {
    return std::span(tallies_).subspan(starts_[judge], starts_[judge + 1] - starts_[judge]);
  }
  // The weight of a judge's verdicts.
  double load(std::size_t judge) const { return loads_[judge]; }

  Tally tally_of(const Verdict& verdict) const {
    const float weight = joins_orders_ ? verdict.weight : 1;
    return {verdict.pair, weight, weight * static_cast<float>(left_share(verdict.outcome)),
            pins_gold_ ? verdict.known : Outcome::none};
  }

 private:
  void merge_pairs(std::span<const std::uint32_t> ends, std::size_t pairs, Runtime& runtime);

  bool joins_orders_;
  bool pins_gold_;
  std::vector<Tally> tallies_;
  std::vector<std::uint32_t> starts_;
  std::vector<double> loads_;
};

constexpr std::size_t kOddsPerBlock = 256;
using OddsBlock = std::array<double, kOddsPerBlock>;

// Both replace the first `count` odds, and are good to 1e-7. Opposite odds give chances that add up
// to 1 far more exactly, so that equal contenders get equal scores.
void apply_logistic(OddsBlock& odds, std::size_t count);
void apply_softplus(OddsBlock& odds, std::size_t count);

// Calls visit(entry, function(odds_of(entry))) for each entry, in order.
template <class Entry, class Odds, class Visit>
void for_each_odds(std::span<const Entry> entries, void (*function)(OddsBlock&, std::size_t),
                   Runtime& runtime, const Odds& odds_of, const Visit& visit) {
  OddsBlock values;
  for (std::size_t first = 0; first < entries.size(); first += kOddsPerBlock) {
    const auto block = entries.subspan(first, std::min(kOddsPerBlock, entries.size() - first));
    runtime.poll(8 * block.size());
    for (std::size_t at = 0; at < block.size(); ++at) values[at] = odds_of(block[at]);
    function(values, block.size());
    for (std::size_t at = 0; at < block.size(); ++at) visit(block[at], values[at]);
  }
}

}  // namespace crowd::comparisons
