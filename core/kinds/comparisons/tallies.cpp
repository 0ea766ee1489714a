#include "core/kinds/comparisons/tallies.h"

#include <numeric>

#include "core/engine/large_arrays.h"
#include "core/port/simd.h"

namespace crowd::comparisons {
namespace {

constexpr float kFullTally = 4096;  // Larger sums of floats would lose digits.

// Replaces four odds x at a time by of_odds(x, of_tail(exp(-|x|))).
template <class OfTail, class OfOdds>
void apply_to_odds(OddsBlock& odds, std::size_t count, const OfTail& of_tail,
                   const OfOdds& of_odds) {
  for (std::size_t at = count; at % 8 != 0; ++at) odds[at] = 0;
  run_vectorised([&] {
    for (std::size_t first = 0; first < count; first += 8) {
      F32x8 tails;
      for (std::size_t at = 0; at < 8; ++at) {
        tails[at] = -std::abs(static_cast<float>(odds[first + at]));
      }
      tails = simd_exp(tails);
      of_tail(tails);
      of_odds(f64x4_at(&odds[first]), F64x4{tails[0], tails[1], tails[2], tails[3]});
      of_odds(f64x4_at(&odds[first + 4]), F64x4{tails[4], tails[5], tails[6], tails[7]});
    }
  });
}

}  // namespace

void apply_logistic(OddsBlock& odds, std::size_t count) {
  apply_to_odds(
      odds, count, [](F32x8&) {},
      [](F64x4& x, const F64x4& tail) { x = (x < 0 ? tail : F64x4{} + 1) / (1 + tail); });
}

void apply_softplus(OddsBlock& odds, std::size_t count) {
  apply_to_odds(
      odds, count, [](F32x8& tails) { tails = simd_log(1 + tails); },
      [](F64x4& x, const F64x4& rest) { x = simd_max(x, F64x4{}) + rest; });
}

Tallies::Tallies(const Comparisons& data, bool joins_orders, bool pins_gold, Runtime& runtime)
    : joins_orders_(joins_orders), pins_gold_(pins_gold), loads_(data.judges() + 1) {
  const auto for_each_verdict = [&](const auto& visit) {
    for (const Verdict& verdict : data.verdicts) {
      runtime.poll(4);
      visit(verdict);
    }
    for (const Verdict& verdict : data.gold_verdicts) {
      runtime.poll(4);
      const auto [left, right] = data.pairs[verdict.pair];
      const std::uint32_t pool = data.pools.of[left];
      if (pins_gold && pool != Pools::kNone && pool == data.pools.of[right]) visit(verdict);
    }
  };
  std::vector<std::uint32_t> ends(loads_.size() + 1);
  for_each_verdict([&](const Verdict& verdict) { ++ends[verdict.judge + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  assign_zeros(tallies_, ends.back(), runtime);
  for_each_verdict(
      [&](const Verdict& verdict) { tallies_[ends[verdict.judge]++] = tally_of(verdict); });
  merge_pairs(ends, data.pairs.size(), runtime);
}

void Tallies::merge_pairs(std::span<const std::uint32_t> ends, std::size_t pairs,
                          Runtime& runtime) {
  std::vector<std::uint32_t> latest(pairs);  // By pair: its last tally's index, plus 1.
  std::uint32_t kept = 0;
  for (std::uint32_t judge = 0, at = 0; judge < loads_.size(); ++judge) {
    starts_.push_back(kept);
    for (; at < ends[judge]; ++at) {
      runtime.poll(2);
      const Tally next = tallies_[at];
      loads_[judge] += next.weight;
      Tally* const same =
          latest[next.pair] > starts_.back() ? &tallies_[latest[next.pair] - 1] : nullptr;
      if (same != nullptr && same->known == next.known && same->weight < kFullTally) {
        same->weight += next.weight;
        same->left_wins += next.left_wins;
      } else {
        tallies_[kept] = next;
        latest[next.pair] = ++kept;
      }
    }
  }
  starts_.push_back(kept);
  tallies_.resize(kept);
}

}  // namespace crowd::comparisons
