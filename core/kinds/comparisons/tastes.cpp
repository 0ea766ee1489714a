// Each judge is taken to add noise of their own to each score. The part of it that runs along the
// ranking passes for sharpness, so among a few close contenders the fit would follow a chance
// faction, and leave no residual to widen its intervals. The noise's variance is estimated from the
// part that runs across the ranking, by the moments of DerSimonian and Laird 1986.

#include "core/kinds/comparisons/tastes.h"

#include <utility>

#include "core/kinds/comparisons/clusters.h"

namespace crowd::comparisons {
namespace {

// Over the judges of one contender: E(squares) = by_chance + variance * per_taste.
struct Moments {
  double squares = 0, by_chance = 0, per_taste = 0;
};

class TasteEstimator {
 public:
  TasteEstimator(const Comparisons& data, const ScoreFit& fit, Runtime& runtime)
      : data_(data),
        fit_(fit),
        runtime_(runtime),
        sums_(fit.scores.size()),
        couplings_(fit.scores.size()),
        moments_(fit.scores.size()) {}

  Tastes run() && {
    for (WorkerId id = 0; id < data_.judges(); ++id) add_judge(id);
    double excess = 0;
    double per_taste = 0;
    for (ContenderId id = 0; id < moments_.size(); ++id) {
      runtime_.poll(8);
      const double left_by_score = 1 - (1 / sums_.effective_clusters(id));
      excess += moments_[id].squares - (left_by_score * moments_[id].by_chance);
      per_taste += left_by_score * moments_[id].per_taste;
    }
    Tastes tastes{0, std::vector<double>(moments_.size())};
    if (excess <= 0 || per_taste < 1e-6) return tastes;
    const double variance = excess / per_taste;
    tastes.apparent_sharpness = variance / (dot(fit_.scores, fit_.scores.data()) + 1e-9);
    for (const auto& members : data_.pools.members) {
      runtime_.poll(8 * members.size());
      const double around_mean = 1 - (1 / static_cast<double>(members.size()));
      for (const ContenderId id : members) {
        tastes.of_scores[id] = variance * around_mean * around_mean / sums_.effective_clusters(id);
      }
    }
    return tastes;
  }

 private:
  void add_judge(WorkerId id) {
    const Judge judge = fit_.judges[id];
    const bool is_named = id != data_.answers.anonymous;
    double slope = 0;  // Of the log-likelihood in the sharpness.
    double curvature = 1e-9;
    const auto add = [&](const Tally& tally, double p) {
      const Pair& pair = data_.pairs[tally.pair];
      const double information = tally.weight * p * (1 - p) / fit_.dispersion;
      if (!is_named) {
        sums_.add_alone(pair, information);
        return;
      }
      const double residual = (tally.left_wins - (tally.weight * p)) / fit_.dispersion;
      const double gap = fit_.gap(pair);
      sums_.add(pair, residual, information);
      couplings_[pair.left] += information * gap;
      couplings_[pair.right] -= information * gap;
      slope += residual * gap;
      curvature += information * gap * gap;
    };
    const auto odds_of = [&](const Tally& tally) {
      return judge.odds(fit_.gap(data_.pairs[tally.pair]));
    };
    for_each_odds(fit_.tallies.of(id), apply_logistic, runtime_, odds_of, add);
    for (const ContenderId contender : sums_.present()) {
      const double coupling = std::exchange(couplings_[contender], 0);
      const double across = sums_.residual(contender) - (coupling * slope / curvature);
      const double information = sums_.information(contender) - (coupling * coupling / curvature);
      moments_[contender].squares += across * across;
      moments_[contender].by_chance += information;
      moments_[contender].per_taste += information * sums_.information(contender);
    }
    sums_.close_cluster();
  }

  const Comparisons& data_;
  const ScoreFit& fit_;
  Runtime& runtime_;
  ClusterSums sums_;
  std::vector<double> couplings_;  // By contender, with the open judge's sharpness.
  std::vector<Moments> moments_;
};

}  // namespace

Tastes estimate_tastes(const Comparisons& data, const ScoreFit& fit, Runtime& runtime) {
  return TasteEstimator(data, fit, runtime).run();
}

}  // namespace crowd::comparisons
