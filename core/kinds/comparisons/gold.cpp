#include "core/kinds/comparisons/gold.h"

#include <cmath>
#include <tuple>

#include "core/kinds/comparisons/standings.h"
#include "core/math/wilson.h"

namespace crowd::comparisons {
namespace {

// Counts of places, with sums over all lower places (Fenwick 1994).
class PlaceCounts {
 public:
  explicit PlaceCounts(std::size_t places) : sums_(places + 1) {}

  void add(std::size_t place) {
    for (std::size_t at = place + 1; at < sums_.size(); at += at & (~at + 1)) ++sums_[at];
  }
  double below(std::size_t place) const {
    double sum = 0;
    for (std::size_t at = place; at > 0; at &= at - 1) sum += sums_[at];
    return sum;
  }

 private:
  std::vector<std::uint32_t> sums_;
};

struct ScoredContender {
  NameId pool;
  double gold;
  double score;
};

struct PairCounts {
  double all = 0;
  double right = 0;
};

// `pool` is in the gold's order.
void count_pairs(std::span<const ScoredContender> pool, PairCounts& counts, Runtime& runtime) {
  std::vector<double> sorted;
  for (const ScoredContender& contender : pool) sorted.push_back(contender.score);
  std::ranges::sort(sorted, [&](double one, double other) {
    runtime.poll(1);
    return one < other;
  });
  const auto place = [&](double score) {
    return static_cast<std::size_t>(std::ranges::lower_bound(sorted, score) - sorted.begin());
  };
  PlaceCounts weaker(pool.size());
  for (std::size_t begin = 0, end = 0; begin < pool.size(); begin = end) {
    for (; end < pool.size() && pool[end].gold == pool[begin].gold; ++end) {
      runtime.poll(64);
      counts.all += static_cast<double>(begin);
      counts.right += (weaker.below(place(pool[end].score - kEqualScores)) +
                       weaker.below(place(pool[end].score + kEqualScores))) /
                      2;
    }
    for (std::size_t at = begin; at < end; ++at) weaker.add(place(pool[at].score));
  }
}

}  // namespace

GoldScores::GoldScores(const Comparisons& data, InputProblems& problems, Runtime& runtime) {
  if (!data.has_gold_scores()) return;
  const AnswerRows& gold = data.answers.gold;
  known_.resize(data.names().size());
  ProblemList conflicts(problems);
  for (std::uint32_t row = 0; row < gold.size(); ++row) {
    runtime.poll(4);
    const ContenderId id = gold.names[kContenderField][row];
    const Known next{gold.numbers[kScoreField][row],
                     gold.names[kPoolField].empty() ? kNoName : gold.names[kPoolField][row]};
    if (std::isnan(next.score) || data.pools.of[id] == Pools::kNone) continue;
    const Known first = known_[id].value_or(next);
    known_[id] = first;
    if (first.score == next.score && first.pool == next.pool) continue;
    conflicts.add(1, [&]() -> InputProblem {
      const std::string name = describe(data.names()[id]);
      return {"gold_conflict", Severity::error, 1, name,
              concat("the gold has two scores or pools for ", name, "; keep one")};
    });
  }
}

Outcome GoldScores::better_of(const Pair& pair) const {
  if (known_.empty()) return Outcome::none;
  const std::optional<Known>& left = known_[pair.left];
  const std::optional<Known>& right = known_[pair.right];
  if (!left || !right || left->pool != right->pool || left->score == right->score) {
    return Outcome::none;
  }
  return left->score > right->score ? Outcome::left : Outcome::right;
}

GoldScore GoldScores::score(std::span<const double> scores, Runtime& runtime) const {
  std::vector<ScoredContender> scored;
  for (std::size_t id = 0; id < known_.size(); ++id) {
    if (const auto& known = known_[id]) scored.push_back({known->pool, known->score, scores[id]});
  }
  std::ranges::sort(scored, [&](const ScoredContender& one, const ScoredContender& other) {
    runtime.poll(1);
    return std::tie(one.pool, one.gold) < std::tie(other.pool, other.gold);
  });
  PairCounts counts;
  for (std::size_t begin = 0, end = 0; begin < scored.size(); begin = end) {
    while (end < scored.size() && scored[end].pool == scored[begin].pool) ++end;
    count_pairs(std::span(scored).subspan(begin, end - begin), counts, runtime);
  }
  if (counts.all == 0) {
    return {.gold_items = scored.size(),
            .notes = "no two contenders of a pool differ in their gold"};
  }
  return {.gold_items = scored.size(),
          .accuracy = counts.right / counts.all,
          .notes = concat("accuracy is the share of ",
                          counted(static_cast<std::uint64_t>(counts.all), "pair"),
                          " in the gold's order; pair_error ",
                          format_fixed(1 - (counts.right / counts.all), 3))};
}

GoldScore score_on_verdicts(const Comparisons& data, std::span<const double> scores,
                            bool are_log_odds, Runtime& runtime) {
  std::size_t count = 0;
  double right = 0;
  double loss = 0;
  for (const Verdict& verdict : data.gold_verdicts) {
    runtime.poll(16);
    if (!is_decisive(verdict.outcome)) continue;
    const Pair& pair = data.pairs[verdict.pair];
    const std::uint32_t pool = data.pools.of[pair.left];
    const bool have_met = pool != Pools::kNone && pool == data.pools.of[pair.right];
    const double gap = have_met ? scores[pair.left] - scores[pair.right] : 0;
    const double lead = verdict.outcome == Outcome::left ? gap : -gap;
    ++count;
    right += std::abs(lead) < kEqualScores ? 0.5 : static_cast<double>(lead > 0);
    loss += softplus(-lead);
  }
  if (count == 0) return {.notes = "no gold verdict has a winner"};
  const auto trials = static_cast<double>(count);
  return {.gold_items = count,
          .accuracy = right / trials,
          .accuracy_low = wilson_bound(right / trials, trials, -1),
          .accuracy_high = wilson_bound(right / trials, trials, 1),
          .log_loss = are_log_odds ? std::optional(loss / trials) : std::nullopt,
          .notes = "accuracy is the share of gold verdicts, ties aside, won by the higher score"};
}

}  // namespace crowd::comparisons
