// Bradley and Terry 1952, with terms for the judges. Judge j prefers the left with probability
//
//     logistic(a_j (s_left - s_right) + h_j),
//     s ~ N(0, 16),  a_j ~ N(1, Sa),  h_j ~ N(h0, Sh),  h0 ~ N(0, 1).
//
// The sharpness a is that of Jin et al. 2020 (Rank aggregation via heterogeneous Thurstone
// preference models), and the left bias h is the home advantage of Agresti 1990. Newton steps on
// the scores and on the judges alternate. Departures:
// - Each step allows for the other's uncertainty, or a judge's verdicts would vouch for themselves.
// - Sa and Sh are learned, and h0 is 0 unless the verdicts show otherwise, so judges who are alike
//   give the plain model.
// - A tie is half a win. It is less noisy than a coin, which the dispersion allows for.
// - The mean size of a over the verdicts is 1, which keeps the plain model's scale.
//
// The plain model has a = 1 and h = 0, and the prior only where the likelihood has no maximum.

#include "core/kinds/comparisons/bradley_terry.h"

#include <numeric>
#include <cstdlib>

#include "core/engine/large_arrays.h"
#include "core/kinds/comparisons/graph.h"

namespace crowd::comparisons {
namespace {
double tune(const char* n, double d) { const char* v = std::getenv(n); return v ? std::atof(v) : d; }

#define kScoreVariance tune("SV", 16)
constexpr double kNoPrior = 1e-9;  // A precision that only keeps the equations solvable.
constexpr double kCommonBiasVariance = 1;
// Sa and Sh start here, and are pulled back as if by so many judges.
#define kUsualSharpnessVariance tune("SA", 0.25)
#define kUsualBiasVariance tune("SH", 0.25)
#define kUsualJudges tune("NU", 2)
constexpr double kLongestStep = 1.5;     // In log odds. Newton's method may overshoot from further.
constexpr double kLeastKnownGap = 1;     // What a gold verdict says of a pair, at the least.
constexpr float kFullTally = 4096;       // Larger sums of floats would lose digits.
constexpr std::size_t kTalliesPerPoll = 1024;

// Sorts the verdicts by judge, and adds up those on the same pair.
void tally_verdicts(const Comparisons& data, bool pins_gold, ScoreFit& fit, Runtime& runtime) {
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
  std::vector<std::uint32_t> ends(data.judges() + 2);
  for_each_verdict([&](const Verdict& verdict) { ++ends[verdict.judge + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Tally>& tallies = fit.tallies;
  assign_zeros(tallies, ends.back(), runtime);
  for_each_verdict([&](const Verdict& verdict) {
    const float weight = fit.joins_orders ? verdict.weight : 1;
    tallies[ends[verdict.judge]++] = {verdict.pair, weight,
                                      weight * static_cast<float>(left_share(verdict.outcome)),
                                      pins_gold ? verdict.known : Outcome::none};
  });

  std::vector<std::uint32_t> latest(data.pairs.size());  // By pair: its last tally's index, plus 1.
  std::uint32_t kept = 0;
  for (std::uint32_t judge = 0, at = 0; judge <= data.judges(); ++judge) {
    fit.starts.push_back(kept);
    for (; at < ends[judge]; ++at) {
      runtime.poll(2);
      const Tally next = tallies[at];
      Tally* const same =
          latest[next.pair] > fit.starts.back() ? &tallies[latest[next.pair] - 1] : nullptr;
      if (same != nullptr && same->known == next.known && same->weight < kFullTally) {
        same->weight += next.weight;
        same->left_wins += next.left_wins;
      } else {
        tallies[kept] = next;
        latest[next.pair] = ++kept;
      }
    }
  }
  fit.starts.push_back(kept);
  tallies.resize(kept);
}

template <class Visit>
void for_each_tally(std::span<const Tally> tallies, Runtime& runtime, const Visit& visit) {
  for (std::size_t at = 0; at < tallies.size(); at += kTalliesPerPoll) {
    const auto piece = tallies.subspan(at, std::min(kTalliesPerPoll, tallies.size() - at));
    runtime.poll(8 * piece.size());
    for (const Tally& tally : piece) visit(tally);
  }
}

class ScoreFitter {
 public:
  ScoreFitter(const Comparisons& data, bool with_judges, bool pins_gold, Runtime& runtime)
      : data_(data),
        runtime_(runtime),
        fit_{.tallies = {}, .starts = {}, .joins_orders = with_judges,
             .scores = std::vector<double>(data.names().size()),
             .judges = std::vector<Judge>(data.judges() + 1),
             .system = ScoreSystem(data)},
        totals_(data.pairs.size()),
        sums_(data.pairs.size()),
        loads_(fit_.judges.size()) {
    tally_verdicts(data, pins_gold, fit_, runtime);
    std::ranges::fill(fit_.system.prior, 1 / kScoreVariance);
    for (std::size_t judge = 0; judge < loads_.size(); ++judge) {
      for_each_tally(fit_.of(judge), runtime, [&](const Tally& tally) {
        totals_[tally.pair].weight += tally.weight;
        totals_[tally.pair].left_wins += tally.left_wins;
        loads_[judge] += tally.weight;
      });
    }
  }

  ScoreFit plain(const RoundLimit& limit) && {
    drop_needless_priors();
    run_plain(limit);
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
    judges_differ_ = data_.judges() > 1;
    if (judges_differ_ && loads_.back() > 0) start_from_gold();
    run_rounds(limit, runtime_, fit_, [&](double tol) {
      const double judges_moved = judges_differ_ || loads_.back() > 0 ? step_judges() : 0;
      sum_by_judge(true);
      return std::max(step_scores(), judges_moved / 10) < tol;
    });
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
  void start_from_gold() {
    std::ranges::fill(fit_.scores, 0);
    for (int round = 0; round < 5; ++round) step_judges();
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
      for_each_tally(fit_.of(id), runtime_, [&](const Tally& tally) {
        PairSums& sums = sums_[tally.pair];
        const double p = logistic((a * sums.gap) + judge.left_bias);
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
    system.gradient.back() = (shift.slope * shift_scale) - (fit_.common_bias / kCommonBiasVariance);
    system.shift_curvature = (shift.curvature * shift_scale) + (1 / kCommonBiasVariance);
  }

  // Both steps return the largest change that they proposed.
  double step_scores() {
    std::vector<double> step = fit_.system.solve(fit_.system.gradient, 1e-3, runtime_);
    centre(step, data_.pools);
    double longest = std::abs(step.back());
    for (std::size_t at = 0; at < totals_.size(); ++at) {
      const auto [left, right] = data_.pairs[at];
      if (totals_[at].weight > 0) longest = std::max(longest, std::abs(step[left] - step[right]));
    }
    const double share = kLongestStep / std::max(kLongestStep, longest);
    add_multiple(fit_.scores, share, step.data());
    fit_.common_bias += share * step.back();
    for (std::size_t id = 0; id < data_.judges(); ++id) {
      fit_.judges[id].left_bias += share * step.back();
    }
    return longest;
  }

  double step_judges() {
    const std::vector<Gap> gaps = gaps_of(fit_, runtime_);
    const std::vector<Judge> before = fit_.judges;
    const bool learns_biases = fit_.has_side_bias && judges_differ_;
    double sharpness_squares = kUsualJudges * kUsualSharpnessVariance;
    double sharpness_judges = kUsualJudges;
    double bias_squares = kUsualJudges * kUsualBiasVariance;
    double bias_judges = kUsualJudges;
    double bias_sum = 0;
    std::vector<double> bias_doubts(data_.judges());  // Shares of Sh that remain.
    for (std::size_t id = 0; id < fit_.judges.size(); ++id) {
      Judge& judge = fit_.judges[id];
      const JudgeSums sums = sum_over(fit_.of(id), judge, gaps, fit_.dispersion, true, runtime_);
      const bool has_bias = learns_biases && !is_gold(id);
      const double cross = has_bias ? sums.cross : 0;
      const double of_sharpness = sums.sharpness_curvature + (1 / sharpness_variance_);
      const double of_bias = sums.bias_curvature + (1 / bias_variance_);
      const double determinant = (of_sharpness * of_bias) - (cross * cross);
      const double up = sums.sharpness_slope - ((judge.sharpness - 1) / sharpness_variance_);
      const double leftward =
          has_bias ? sums.bias_slope - ((judge.left_bias - fit_.common_bias) / bias_variance_) : 0;
      const double sharpness_step = ((of_bias * up) - (cross * leftward)) / determinant;
      const double bias_step = ((of_sharpness * leftward) - (cross * up)) / determinant;
      const double share = 1 / std::max({1.0, std::abs(sharpness_step), std::abs(bias_step)});
      judge.sharpness += share * sharpness_step;
      judge.left_bias += share * bias_step;
      if (is_gold(id)) continue;
      judge.sharpness_variance = of_bias / determinant;
      bias_doubts[id] = of_sharpness / determinant / bias_variance_;
      // MacKay's form of the EM step for a variance, which needs fewer rounds.
      sharpness_judges += 1 - (judge.sharpness_variance / sharpness_variance_);
      bias_judges += 1 - bias_doubts[id];
      bias_sum += judge.left_bias - fit_.common_bias;
    }
    if (learns_biases && fit_.has_common_bias) {
      const double step = ((bias_sum / bias_variance_) - (fit_.common_bias / kCommonBiasVariance)) /
                          (((bias_judges - kUsualJudges) / bias_variance_) + 1 / kCommonBiasVariance);
      fit_.common_bias += step;
      for (std::size_t id = 0; id < data_.judges(); ++id) {
        fit_.judges[id].left_bias += bias_doubts[id] * step;
      }
    }
    fix_scale();
    double moved = 0;
    for (std::size_t id = 0; id < data_.judges(); ++id) {
      const Judge& judge = fit_.judges[id];
      sharpness_squares += (judge.sharpness - 1) * (judge.sharpness - 1);
      bias_squares += (judge.left_bias - fit_.common_bias) * (judge.left_bias - fit_.common_bias);
      moved = std::max({moved, std::abs(judge.sharpness - before[id].sharpness),
                        std::abs(judge.left_bias - before[id].left_bias)});
    }
    sharpness_variance_ = sharpness_squares / sharpness_judges;
    bias_variance_ = bias_squares / bias_judges;
    if (tune("FA", 0) > 0) sharpness_variance_ = tune("FA", 0);
    return moved;
  }

  void fix_scale() {
    double sum = 0;
    double load = 0;
    for (std::size_t id = 0; id < data_.judges(); ++id) {
      sum += loads_[id] * std::abs(fit_.judges[id].sharpness);
      load += loads_[id];
    }
    for (Judge& judge : fit_.judges) judge.sharpness *= sum > 0 ? load / sum : 1;
    // The gold is at least as good as the average judge.
    fit_.judges.back().sharpness = std::max(1.0, fit_.judges.back().sharpness);
  }

  ScoreFit finish() && {
    fit_.joins_orders ? sum_by_judge(false) : sum_by_pair();
    for (std::size_t id = 0; id < data_.judges(); ++id) {
      const Judge& judge = fit_.judges[id];
      for_each_tally(fit_.of(id), runtime_, [&](const Tally& tally) {
        const double odds = (judge.sharpness * sums_[tally.pair].gap) + judge.left_bias;
        fit_.log_likelihood += (tally.left_wins * odds) - (tally.weight * softplus(odds));
      });
    }
    return std::move(fit_);
  }

  const Comparisons& data_;
  Runtime& runtime_;
  ScoreFit fit_;
  std::vector<PairTotal> totals_;
  std::vector<PairSums> sums_;
  std::vector<double> loads_;  // By judge: the weight of their verdicts.
  double ties_ = 0;
  bool judges_differ_ = false;
  double sharpness_variance_ = kUsualSharpnessVariance;
  double bias_variance_ = kUsualBiasVariance;
};

}  // namespace

std::vector<Gap> gaps_of(const ScoreFit& fit, Runtime& runtime) {
  const std::vector<double> precisions = fit.system.diagonal(runtime);
  std::vector<Gap> gaps;
  gaps.reserve(fit.system.pairs.size());
  for (const Pair& pair : fit.system.pairs) {
    runtime.poll(4);
    gaps.push_back({fit.gap(pair), (1 / precisions[pair.left]) + (1 / precisions[pair.right])});
  }
  return gaps;
}

JudgeSums sum_over(std::span<const Tally> tallies, const Judge& judge, std::span<const Gap> gaps,
                   double dispersion, bool follows_gold, Runtime& runtime) {
  JudgeSums sums;
  const double scale = 1 / dispersion;
  for_each_tally(tallies, runtime, [&](const Tally& tally) {
    Gap gap = gaps[tally.pair];
    if (tally.known != Outcome::none && follows_gold) {
      const double size = std::max(kLeastKnownGap, std::abs(gap.mean));
      gap = {tally.known == Outcome::left ? size : -size, 0};
    }
    const double p = logistic((judge.sharpness * gap.mean) + judge.left_bias);
    const double residual = (tally.left_wins - (tally.weight * p)) * scale;
    const double spread = tally.weight * p * (1 - p) * scale;
    sums.sharpness_slope += (gap.mean * residual) - (judge.sharpness * spread * gap.variance);
    sums.bias_slope += residual;
    sums.sharpness_curvature += spread * ((gap.mean * gap.mean) + gap.variance);
    sums.bias_curvature += spread;
    sums.cross += spread * gap.mean;
  });
  return sums;
}

ScoreFit fit_bradley_terry(const Comparisons& data, const RoundLimit& limit, Runtime& runtime) {
  return ScoreFitter(data, false, false, runtime).plain(limit);
}

ScoreFit fit_with_judges(const Comparisons& data, std::string_view side_bias, bool pins_gold,
                         const RoundLimit& limit, Runtime& runtime) {
  return ScoreFitter(data, true, pins_gold, runtime).with_judges(side_bias, limit);
}

}  // namespace crowd::comparisons
