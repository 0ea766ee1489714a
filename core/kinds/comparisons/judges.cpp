// What is reported of a judge. The fit pulls judges together, which is best for the scores but
// would hide the odd one out, so here each is estimated again under wide priors.

#include "core/kinds/comparisons/judges.h"

#include <cmath>

#include "core/kinds/comparisons/standings.h"
#include "core/math/distributions.h"
#include "core/math/wilson.h"

namespace crowd::comparisons {
namespace {

constexpr double kWideVariance = 2;  // Of both the sharpness around 1 and the left bias around 0.
constexpr double kLeastScale = 0.05;
constexpr std::uint32_t kFewestToFlag = 10;
constexpr std::uint32_t kFewestToPass = 50;  // Without a sign of skill.
constexpr double kFlagErrors = 2.5;          // There may be hundreds of judges.

struct JudgeEstimate {
  Judge judge;
  double sharpness_error = 0;
  double bias_error = 0;
};

std::vector<JudgeEstimate> estimate_judges(const ScoreFit& fit, const Evidence& evidence,
                                           Runtime& runtime) {
  const JudgePrior prior{kWideVariance, 0, fit.has_side_bias ? kWideVariance : 0};
  std::vector<JudgeEstimate> estimates;
  double sum = 0;
  double load = 0;
  for (std::size_t id = 0; id + 1 < fit.judges.size(); ++id) {
    Judge judge = fit.judges[id];
    JudgeStep step{HUGE_VAL, 1};
    for (int round = 0; round < 30 && step.length > 1e-3; ++round) {
      runtime.poll(64);
      step = step_judge(judge, fit.tallies.of(id), evidence, prior, runtime);
    }
    estimates.push_back(
        {judge, std::sqrt(judge.sharpness_variance), std::sqrt(kWideVariance * step.bias_doubt)});
    sum += fit.tallies.load(id) * std::copysign(1, fit.judges[id].sharpness) * judge.sharpness;
    load += fit.tallies.load(id);
  }
  // Doubtful gaps make every judge look blunt, so the average one is brought back to 1.
  const double scale = load > 0 ? std::max(kLeastScale, sum / load) : 1;
  for (JudgeEstimate& estimate : estimates) {
    estimate.judge.sharpness /= scale;
    estimate.sharpness_error /= scale;
  }
  return estimates;
}

struct VerdictCounts {
  Record sides;
  double decisive = 0, agreeing = 0;
  std::uint32_t gold_votes = 0;
  double gold_right = 0;
  double favouring_left = 0;  // The verdicts on which the scores favour the left.
};

std::vector<VerdictCounts> count_verdicts(const Comparisons& data, const ScoreFit& fit,
                                          std::span<const Gap> gaps, const GoldScores& gold,
                                          Runtime& runtime) {
  std::vector<VerdictCounts> counts(data.judges());
  for (const Verdict& verdict : data.verdicts) {
    runtime.poll(16);
    VerdictCounts& own = counts[verdict.judge];
    const Judge& judge = fit.judges[verdict.judge];
    const Gap& gap = gaps[verdict.pair];
    const double share = left_share(verdict.outcome);
    own.favouring_left += gap.mean > 0 ? 1 : 0;
    const Outcome known =
        is_decisive(verdict.known) ? verdict.known : gold.better_of(data.pairs[verdict.pair]);
    if (known != Outcome::none) {
      ++own.gold_votes;
      own.gold_right += known == Outcome::left ? share : 1 - share;
    }
    own.sides.add(verdict.outcome);
    if (verdict.outcome == Outcome::tie) continue;
    // One Newton step takes the verdict's own pull out of the gap.
    const double residual = share - logistic(judge.odds(gap.mean));
    const double without = gap.mean - (gap.variance * judge.sharpness * residual / fit.dispersion);
    own.decisive += 1;
    const double lead = verdict.outcome == Outcome::left ? without : -without;
    own.agreeing += std::erfc(-lead / std::sqrt(2 * gap.variance)) / 2;
  }
  return counts;
}

// One answer nine times in ten, and on most of the pairs that the scores put the other way.
bool is_constant(const VerdictCounts& counts, double sharpness_low, double share_of_ties,
                 bool has_sides) {
  const double votes = counts.sides.size();
  if (counts.sides.ties >= 0.9 * votes) {
    return sharpness_low <= 0 && share_of_ties < 0.7 &&
           binomial_cdf(votes - counts.sides.ties, votes, 1 - share_of_ties) < 1e-3;
  }
  const bool is_left = counts.sides.wins >= counts.sides.losses;
  const double others = votes - std::max(counts.sides.wins, counts.sides.losses);
  const double due = is_left ? votes - counts.favouring_left : counts.favouring_left;
  return has_sides && others <= 0.1 * votes && others <= due / 4 &&
         binomial_cdf(others, votes, std::min(0.5, due / votes)) < 1e-3;
}

std::string_view flag_of(const VerdictCounts& counts, const JudgeEstimate& estimate,
                         double share_of_ties, bool has_sides) {
  const double sharpness = estimate.judge.sharpness;
  const double low = sharpness - (kFlagErrors * estimate.sharpness_error);
  const double high = sharpness + (kFlagErrors * estimate.sharpness_error);
  if (counts.sides.size() < kFewestToFlag) return "new";
  if (is_constant(counts, low, share_of_ties, has_sides)) return "constant";
  if (high < 0 && sharpness < -0.15) return "inverted";
  if (high < 0.6 && (low < 0 || sharpness < 0.1)) return "random";
  const bool shows_skill = sharpness > 1.645 * estimate.sharpness_error;
  return shows_skill || (counts.sides.size() >= kFewestToPass && sharpness > 0.5) ? "ok" : "new";
}

// The variance that a left bias gains because merit could explain it too.
double bias_confounding(const ScoreFit& fit, Runtime& runtime) {
  ScoreSystem system = fit.system;
  system.shift_curvature = 1 / kWideVariance;
  std::ranges::fill(system.coupling, 0);
  for (std::size_t at = 0; at < system.pairs.size(); ++at) {
    runtime.poll(4);
    system.coupling[system.pairs[at].left] += system.curvature[at];
    system.coupling[system.pairs[at].right] -= system.curvature[at];
    system.shift_curvature += system.curvature[at];
  }
  return std::max(0.0, system.covariance_with_shift(runtime).back() - (1 / system.shift_curvature));
}

}  // namespace

std::vector<JudgeProfile> profile_judges(const Comparisons& data, const ScoreFit& fit,
                                         const GoldScores& gold, double level, Runtime& runtime) {
  const Evidence evidence{fit.gaps(runtime), fit.dispersion, false};
  const std::vector<VerdictCounts> counts = count_verdicts(data, fit, evidence.gaps, gold, runtime);
  const std::vector<JudgeEstimate> estimates = estimate_judges(fit, evidence, runtime);
  const double confounding = bias_confounding(fit, runtime);
  const double reach = normal_reach(level);
  const bool are_sides_as_shown = fit.has_side_bias || data.sides != Sides::by_winner;
  double ties = 0;
  for (const VerdictCounts& own : counts) ties += own.sides.ties;
  std::vector<JudgeProfile> profiles;
  for (WorkerId id = 0; id < data.judges(); ++id) {
    runtime.poll(256);
    const VerdictCounts& own = counts[id];
    const std::uint32_t votes = own.sides.size();
    const auto [swaps, flips] = are_sides_as_shown ? data.swaps[id] : Swaps();
    JudgeProfile& profile = profiles.emplace_back(
        JudgeProfile{{.votes = votes, .gold_votes = own.gold_votes, .flag = "new"},
                     {.worker = id, .name = "sharpness", .value = {}, .votes = votes},
                     {.worker = id, .name = "left_bias", .value = {}, .votes = votes},
                     {.worker = id, .name = "flip_rate", .value = {}, .votes = 2 * swaps},
                     own.sides});
    WorkerRecord& record = profile.record;
    if (own.gold_votes > 0) record.gold_accuracy = own.gold_right / own.gold_votes;
    if (votes == 0) continue;

    const auto set = [](Measure& measure, double value, double low, double high) {
      measure = {measure.worker, measure.name, value, low, high, measure.votes};
    };
    const JudgeEstimate& estimate = estimates[id];
    if (fit.has_side_bias && confounding < kWideVariance / 2) {
      const double bias = estimate.judge.left_bias;
      const double doubt =
          reach * std::sqrt((estimate.bias_error * estimate.bias_error) + confounding);
      set(profile.left_bias, bias, bias - doubt, bias + doubt);
    }
    if (swaps > 0) {
      const double rate = flips / swaps;
      set(profile.flip_rate, rate, wilson_bound(rate, swaps, -1, reach),
          wilson_bound(rate, swaps, 1, reach));
    }
    if (id == data.answers.anonymous) continue;  // The rest is of one person.

    const double sharpness = estimate.judge.sharpness;
    const double error = reach * estimate.sharpness_error;
    if (data.judges() > 1) {
      set(profile.sharpness, sharpness, sharpness - error, sharpness + error);
    } else {
      profile.sharpness.value = 1;
    }
    if (own.decisive > 0) {
      const double accuracy = own.agreeing / own.decisive;
      record.accuracy = accuracy;
      record.accuracy_low = wilson_bound(accuracy, own.decisive, -1, reach);
      record.accuracy_high = wilson_bound(accuracy, own.decisive, 1, reach);
    }
    record.weight = fit.judges[id].sharpness;
    const double others = static_cast<double>(data.verdicts.size()) - votes;
    record.flag =
        flag_of(own, estimate, others > 0 ? (ties - own.sides.ties + 1) / (others + 2) : 1,
                fit.has_side_bias);
  }
  return profiles;
}

}  // namespace crowd::comparisons
