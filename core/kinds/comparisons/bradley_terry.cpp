// Bradley and Terry 1952, with terms for the judges. Judge j prefers the left with probability
//
//     logistic(a_j (s_left - s_right) + h_j),
//     s ~ N(0, 16),  a_j ~ N(1, 0.4),  h_j ~ N(h0, Sh),  h0 ~ N(0, 1).
//
// The sharpness a is that of Jin et al. 2020 (Rank aggregation via heterogeneous Thurstone
// preference models), and the left bias h is the home advantage of Agresti 1990. Newton steps on
// the scores and on the judges alternate. Departures:
// - Each step allows for the other's uncertainty, or a judge's verdicts would vouch for themselves.
// - Sh is learned, and h0 is 0 unless the verdicts show otherwise.
// - A tie is half a win. It is less noisy than a coin, which the dispersion allows for.
// - The mean size of a over the verdicts is 1, which keeps the plain model's scale.
// - Judges' own tastes can pass for sharpness, which tastes.cpp allows for. Between two contenders,
//   between two camps of judges, and where tastes outweigh sharpness, a = 1.
//
// The plain model has a = 1 and h = 0, and the prior only where the likelihood has no maximum.

#include "core/kinds/comparisons/bradley_terry.h"

#include "core/kinds/comparisons/graph.h"
#include "core/kinds/comparisons/tastes.h"

namespace crowd::comparisons {
namespace {

constexpr double kScoreVariance = 16;
constexpr double kNoPrior = 1e-9;     // A precision that only keeps the equations solvable.
constexpr double kLongestStep = 1.5;  // In log odds. Newton's method may overshoot from further.

class ScoreFitter {
 public:
  ScoreFitter(const Comparisons& data, bool with_judges, bool pins_gold, Runtime& runtime)
      : data_(data),
        runtime_(runtime),
        fit_(data, with_judges, pins_gold, runtime),
        totals_(data.pairs.size()),
        sums_(data.pairs.size()) {
    std::ranges::fill(fit_.system.prior, 1 / kScoreVariance);
    for (std::size_t judge = 0; judge < fit_.judges.size(); ++judge) {
      for (const Tally& tally : fit_.tallies.of(judge)) {
        runtime.poll(2);
        totals_[tally.pair].weight += tally.weight;
        totals_[tally.pair].left_wins += tally.left_wins;
      }
    }
  }

  ScoreFit plain(const RoundLimit& limit) && {
    drop_needless_priors();
    run_plain(limit);
    sum_by_pair();
    return std::move(*this).finish();
  }

  ScoreFit with_judges(std::string_view side_bias, const RoundLimit& limit) && {
    for (const Verdict& verdict : data_.verdicts) {
      ties_ += verdict.outcome == Outcome::tie ? verdict.weight : 0;
    }
    run_plain({std::max<std::int64_t>(limit.max_iter, 20), 1e-3, false});
    fit_.has_side_bias =
        side_bias == "on" || (side_bias == "auto" && data_.sides != Sides::by_winner);
    fit_.has_common_bias = side_bias == "on" || (fit_.has_side_bias && shows_common_bias());
    const bool has_one_gap = data_.has_two_contenders();
    if (data_.judges() > 1 && fit_.has_side_bias && !(has_one_gap && data_.sides == Sides::fixed)) {
      fit_.prior.bias_variance = kUsualBiasVariance;
    }
    if (fit_.tallies.load(data_.judges()) > 0) {
      run_with_gold(limit);
    } else if (data_.judges() > 1 && !has_one_gap) {
      run_with_sharpness(limit);
    } else {
      run_with_judges(limit);
    }
    fit_.iterations = rounds_;
    sum_by_judge(false);
    return std::move(*this).finish();
  }

 private:
  struct PairTotal {
    double weight = 0, left_wins = 0;
  };
  struct PairSums {
    double gap = 0, slope = 0, curvature = 0, coupling = 0;
  };
  struct ShiftSums {
    double slope = 0, curvature = 0;
  };

  bool is_gold(std::size_t judge) const { return judge == data_.judges(); }

  // Zermelo 1929: the maximum exists if every contender has beaten every other, at some remove.
  void drop_needless_priors() {
    std::vector<Pair> beats;
    for (std::size_t at = 0; at < totals_.size(); ++at) {
      const auto [left, right] = data_.pairs[at];
      if (totals_[at].left_wins > 0) beats.push_back({left, right});
      if (totals_[at].left_wins < totals_[at].weight) beats.push_back({right, left});
    }
    const std::vector<bool> has_maximum = strongly_connected(beats, data_.pools, runtime_);
    for (std::size_t pool = 0; pool < has_maximum.size(); ++pool) {
      if (!has_maximum[pool]) {
        ++fit_.pools_with_prior;
        continue;
      }
      for (const ContenderId id : data_.pools.members[pool]) fit_.system.prior[id] = kNoPrior;
    }
  }

  void run_plain(const RoundLimit& limit) {
    run_rounds(limit, runtime_, fit_, [&](double tol) {
      sum_by_pair();
      return step_scores() < tol;
    });
  }

  void run_with_judges(const RoundLimit& limit) {
    const bool judges_differ = fit_.prior.sharpness_variance + fit_.prior.bias_variance > 0;
    run_rounds(limit, runtime_, fit_, [&](double tol) {
      const std::vector<Judge> before = fit_.judges;
      if (judges_differ) step_all_judges();
      sum_by_judge(true);
      // Both steps move the common bias, perhaps back and forth, so only the net move counts.
      double longest = step_scores();
      for (std::size_t id = 0; id < before.size(); ++id) {
        const Judge& judge = fit_.judges[id];
        longest = std::max({longest, std::abs(judge.sharpness - before[id].sharpness) / 10,
                            std::abs(judge.left_bias - before[id].left_bias) / 10});
      }
      return longest < tol;
    });
    rounds_ += fit_.iterations;
  }

  // Akaike's rule, on the score test for h0 at the plain fit.
  bool shows_common_bias() {
    // Where the sides are fixed and the stronger has the same one, only the shape of the logistic
    // curve could tell a bias from merit.
    double stronger_left = 0;
    double all = 0;
    for (std::size_t at = 0; at < totals_.size(); ++at) {
      stronger_left += fit_.gap(data_.pairs[at]) > 0 ? totals_[at].weight : 0;
      all += totals_[at].weight;
    }
    if (data_.sides == Sides::fixed && std::abs(stronger_left - (all / 2)) >= 0.4 * all) {
      return false;
    }
    fit_.has_common_bias = true;
    sum_by_pair();
    const double slope = fit_.system.gradient.back();
    return slope * slope * fit_.system.covariance_with_shift(runtime_).back() > 2;
  }

  // With all scores 0 only known verdicts speak, so a majority of inverted judges cannot win.
  void run_with_gold(const RoundLimit& limit) {
    fit_.prior.sharpness_variance = kSharpnessVariance;
    std::ranges::fill(fit_.scores, 0);
    for (int round = 0; round < 5; ++round) step_all_judges();
    run_with_judges(limit);
  }

  // Until the judges are fitted, their bias and sharpness partly pass for tastes. So one step comes
  // first, and tastes that matter are estimated again.
  void run_with_sharpness(const RoundLimit& limit) {
    fit_.prior.sharpness_variance = kSharpnessVariance;
    step_all_judges();
    for (int pass = 0; pass < 2; ++pass) {
      Tastes tastes = estimate_tastes(data_, fit_, runtime_);
      fit_.prior.apparent_sharpness = tastes.apparent_sharpness;
      fit_.taste_variances = std::move(tastes.of_scores);
      run_with_judges(limit);
      if (tastes.apparent_sharpness < kSharpnessVariance / 100) break;
    }
    fit_.has_two_camps = are_two_camps(fit_.judges, fit_.tallies);
    if (!fit_.has_two_camps && fit_.prior.apparent_sharpness < kSharpnessVariance) return;
    fit_.prior.sharpness_variance = 0;
    for (Judge& judge : fit_.judges) judge = {.left_bias = judge.left_bias};
    run_with_judges(limit);
  }

  // The plain model needs no pass over the judges.
  void sum_by_pair() {
    ShiftSums shift;
    for (std::size_t at = 0; at < sums_.size(); ++at) {
      runtime_.poll(8);
      const double gap = fit_.gap(data_.pairs[at]);
      const double p = logistic(gap);
      const double residual = totals_[at].left_wins - (totals_[at].weight * p);
      const double spread = totals_[at].weight * p * (1 - p);
      sums_[at] = {gap, residual, spread, spread};
      shift.slope += residual;
      shift.curvature += spread;
    }
    set_system(shift);
  }

  void sum_by_judge(bool doubts_judges) {
    for (std::size_t at = 0; at < sums_.size(); ++at) sums_[at] = {fit_.gap(data_.pairs[at])};
    ShiftSums shift;
    for (std::size_t id = 0; id < fit_.judges.size(); ++id) {
      const Judge judge = fit_.judges[id];
      const double a = judge.sharpness;
      const double doubt = doubts_judges ? judge.sharpness_variance : 0;
      const double sees_sides = is_gold(id) ? 0 : 1;
      ShiftSums own;
      const auto odds_of = [&](const Tally& tally) { return judge.odds(sums_[tally.pair].gap); };
      for_each_odds(fit_.tallies.of(id), apply_logistic, runtime_, odds_of,
                    [&](const Tally& tally, double p) {
                      PairSums& sums = sums_[tally.pair];
                      const double residual = tally.left_wins - (tally.weight * p);
                      const double spread = tally.weight * p * (1 - p);
                      sums.slope += (a * residual) - (spread * doubt * sums.gap);
                      sums.curvature += spread * ((a * a) + doubt);
                      sums.coupling += spread * a * sees_sides;
                      own.slope += residual;
                      own.curvature += spread;
                    });
      shift.slope += own.slope * sees_sides;
      shift.curvature += own.curvature * sees_sides;
    }
    set_system(shift);
  }

  void set_system(const ShiftSums& shift) {
    if (ties_ > 0) fit_.dispersion = std::max(0.25, 1 - (ties_ / (4 * shift.curvature)));
    const double scale = 1 / fit_.dispersion;
    const double shift_scale = fit_.has_common_bias ? scale : 0;
    ScoreSystem& system = fit_.system;
    for (std::size_t id = 0; id < system.shift(); ++id) {
      system.gradient[id] = -system.prior[id] * fit_.scores[id];
      system.coupling[id] = 0;
    }
    for (std::size_t at = 0; at < sums_.size(); ++at) {
      runtime_.poll(4);
      const auto [left, right] = data_.pairs[at];
      system.curvature[at] = sums_[at].curvature * scale;
      system.gradient[left] += sums_[at].slope * scale;
      system.gradient[right] -= sums_[at].slope * scale;
      system.coupling[left] += sums_[at].coupling * shift_scale;
      system.coupling[right] -= sums_[at].coupling * shift_scale;
    }
    system.gradient.back() = (shift.slope * shift_scale) - (fit_.prior.bias / kCommonBiasVariance);
    system.shift_curvature = (shift.curvature * shift_scale) + (1 / kCommonBiasVariance);
  }

  // Returns the largest change of a gap that it proposed.
  double step_scores() {
    std::vector<double> step = fit_.system.solve(fit_.system.gradient, 1e-3, runtime_);
    centre(step, data_.pools);
    double longest = 0;
    for (std::size_t at = 0; at < totals_.size(); ++at) {
      const auto [left, right] = data_.pairs[at];
      if (totals_[at].weight > 0) longest = std::max(longest, std::abs(step[left] - step[right]));
    }
    const double share = kLongestStep / std::max({kLongestStep, longest, std::abs(step.back())});
    add_multiple(fit_.scores, share, step.data());
    fit_.prior.bias += share * step.back();
    for (std::size_t id = 0; id < data_.judges(); ++id) {
      fit_.judges[id].left_bias += share * step.back();
    }
    return longest;
  }

  void step_all_judges() {
    step_judges(fit_.judges, fit_.prior, fit_.has_common_bias, fit_.tallies,
                {fit_.gaps(runtime_), fit_.dispersion, true}, runtime_);
  }

  ScoreFit finish() && {
    double sum = 0;
    for (std::size_t id = 0; id < data_.judges(); ++id) {
      const Judge judge = fit_.judges[id];
      const auto odds_of = [&](const Tally& tally) { return judge.odds(sums_[tally.pair].gap); };
      for_each_odds(fit_.tallies.of(id), apply_softplus, runtime_, odds_of,
                    [&](const Tally& tally, double loss_if_right) {
                      sum += (tally.left_wins * odds_of(tally)) - (tally.weight * loss_if_right);
                    });
    }
    fit_.log_likelihood = sum;
    return std::move(fit_);
  }

  const Comparisons& data_;
  Runtime& runtime_;
  ScoreFit fit_;
  std::vector<PairTotal> totals_;
  std::vector<PairSums> sums_;
  double ties_ = 0;
  std::int64_t rounds_ = 0;  // With the judges, over all runs.
};

}  // namespace

std::vector<Gap> ScoreFit::gaps(Runtime& runtime) const {
  const std::vector<double> precisions = system.diagonal(runtime);
  std::vector<Gap> all;
  all.reserve(system.pairs.size());
  for (const Pair& pair : system.pairs) {
    runtime.poll(4);
    all.push_back({gap(pair), (1 / precisions[pair.left]) + (1 / precisions[pair.right])});
  }
  return all;
}

ScoreFit fit_bradley_terry(const Comparisons& data, const RoundLimit& limit, Runtime& runtime) {
  return ScoreFitter(data, false, false, runtime).plain(limit);
}

ScoreFit fit_with_judges(const Comparisons& data, std::string_view side_bias, bool pins_gold,
                         const RoundLimit& limit, Runtime& runtime) {
  return ScoreFitter(data, true, pins_gold, runtime).with_judges(side_bias, limit);
}

}  // namespace crowd::comparisons
