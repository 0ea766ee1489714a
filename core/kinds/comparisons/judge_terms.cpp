#include "core/kinds/comparisons/judge_terms.h"

namespace crowd::comparisons {
namespace {

constexpr double kUsualJudges = 2;    // Sh is pulled to its start as if by so many.
constexpr double kLeastKnownGap = 1;  // What a gold verdict says of a pair, at the least.
// The mean sharpness over its mean size. One inverted judge of three leaves 1/3.
constexpr double kLeastAccord = 0.2;

// The log-likelihood's slopes and curvatures in one judge's sharpness and left bias.
struct JudgeSums {
  double sharpness_slope = 0, bias_slope = 0;
  double sharpness_curvature = 0, bias_curvature = 0, cross = 0;
};

// They are times the dispersion.
JudgeSums sum_over(std::span<const Tally> tallies, const Judge judge, const Evidence& evidence,
                   Runtime& runtime) {
  const auto gap_of = [gaps = evidence.gaps.data(),
                       follows_gold = evidence.follows_gold](const Tally& tally) -> Gap {
    if (tally.known == Outcome::none || !follows_gold) return gaps[tally.pair];
    const double size = std::max(kLeastKnownGap, std::abs(gaps[tally.pair].mean));
    return {tally.known == Outcome::left ? size : -size, 0};
  };
  JudgeSums sums;
  for_each_odds(
      tallies, apply_logistic, runtime,
      [&](const Tally& tally) { return judge.odds(gap_of(tally).mean); },
      [&](const Tally& tally, double p) {
        const Gap gap = gap_of(tally);
        const double residual = tally.left_wins - (tally.weight * p);
        const double spread = tally.weight * p * (1 - p);
        sums.sharpness_slope += (gap.mean * residual) - (judge.sharpness * spread * gap.variance);
        sums.bias_slope += residual;
        sums.sharpness_curvature += spread * ((gap.mean * gap.mean) + gap.variance);
        sums.bias_curvature += spread;
        sums.cross += spread * gap.mean;
      });
  return sums;
}

// Over the verdicts, those of the gold aside.
struct MeanSharpness {
  MeanSharpness(std::span<const Judge> judges, const Tallies& tallies) {
    double load = 0;
    for (std::size_t id = 0; id + 1 < judges.size(); ++id) {
      value += tallies.load(id) * judges[id].sharpness;
      size += tallies.load(id) * std::abs(judges[id].sharpness);
      load += tallies.load(id);
    }
    value = size > 0 ? value / load : 1;
    size = size > 0 ? size / load : 1;
  }

  double value = 0;
  double size = 0;
};

void fix_scale(std::span<Judge> judges, const Tallies& tallies) {
  const double scale = MeanSharpness(judges, tallies).size;
  for (Judge& judge : judges.first(judges.size() - 1)) judge.sharpness /= scale;
}

}  // namespace

// The equations are multiplied by the prior's variances, so that those may be 0.
JudgeStep step_judge(Judge& judge, std::span<const Tally> tallies, const Evidence& evidence,
                     const JudgePrior& prior, Runtime& runtime) {
  const JudgeSums sums = sum_over(tallies, judge, evidence, runtime);
  const double for_sharpness =
      prior.sharpness_variance /
      (evidence.dispersion + (prior.apparent_sharpness * sums.sharpness_curvature));
  const double for_bias = prior.bias_variance / evidence.dispersion;
  const double of_sharpness = 1 + (for_sharpness * sums.sharpness_curvature);
  const double of_bias = 1 + (for_bias * sums.bias_curvature);
  const double determinant =
      (of_sharpness * of_bias) - (for_sharpness * for_bias * sums.cross * sums.cross);
  const double up = (for_sharpness * sums.sharpness_slope) - (judge.sharpness - 1);
  const double leftward = (for_bias * sums.bias_slope) - (judge.left_bias - prior.bias);
  const double sharper = ((of_bias * up) - (for_sharpness * sums.cross * leftward)) / determinant;
  const double bias = ((of_sharpness * leftward) - (for_bias * sums.cross * up)) / determinant;
  const double length = std::max(std::abs(sharper), std::abs(bias));
  judge.sharpness += sharper / std::max(1.0, length);
  judge.left_bias += bias / std::max(1.0, length);
  judge.sharpness_variance = for_sharpness * evidence.dispersion * of_bias / determinant;
  return {length, of_sharpness / determinant};
}

void step_judges(std::vector<Judge>& judges, JudgePrior& prior, bool learns_common_bias,
                 const Tallies& tallies, const Evidence& evidence, Runtime& runtime) {
  const std::size_t count = judges.size() - 1;
  double known_biases = 0;  // How many the verdicts have shown, in fractions.
  double bias_sum = 0;
  std::vector<double> bias_doubts(count);
  for (std::size_t id = 0; id < count; ++id) {
    runtime.poll(64);
    const JudgeStep step = step_judge(judges[id], tallies.of(id), evidence, prior, runtime);
    bias_doubts[id] = step.bias_doubt;
    known_biases += 1 - step.bias_doubt;
    bias_sum += judges[id].left_bias - prior.bias;
  }
  step_judge(judges.back(), tallies.of(count), evidence, {prior.sharpness_variance}, runtime);
  judges.back() = {std::max(1.0, judges.back().sharpness)};  // At least the average judge.
  fix_scale(judges, tallies);
  if (prior.bias_variance == 0) return;

  const double pull = prior.bias_variance / kCommonBiasVariance;
  const double shift =
      learns_common_bias ? (bias_sum - (pull * prior.bias)) / (known_biases + pull) : 0;
  prior.bias += shift;
  double squares = kUsualJudges * kUsualBiasVariance;
  for (std::size_t id = 0; id < count; ++id) {
    double& bias = judges[id].left_bias;
    bias += bias_doubts[id] * shift;
    squares += (bias - prior.bias) * (bias - prior.bias);
  }
  // MacKay's form of the EM step for a variance, which needs fewer rounds.
  prior.bias_variance = squares / (known_biases + kUsualJudges);
}

bool are_two_camps(std::span<const Judge> judges, const Tallies& tallies) {
  const MeanSharpness mean(judges, tallies);
  return mean.value < kLeastAccord * mean.size;
}

}  // namespace crowd::comparisons
