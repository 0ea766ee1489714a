// A fit takes workers who agree to be right, so a bloc of related workers can pass for the experts
// and the independent majority for guessers. Guessers, though, do not agree with one another. So
// the fit is checked on the workers whom it distrusts: the more their errors go together, against
// the little that it grants them, the more of the answer is left to the plain vote.

#include "core/kinds/classes/methods/auto/shared_errors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "core/engine/item_pass.h"
#include "core/kinds/classes/methods/auto/balance.h"
#include "core/kinds/classes/model/tie_breakers.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

// The correlation between two workers' being right on one item, given its class.
struct Correlation {
  double products = 0;
  double squares = 0;
  double pairs = 0;
  double right = 0;
  double votes = 0;

  // Pulled towards 0, for a handful of votes.
  double value() const { return std::max(0.0, products / (squares + 5)); }
  double error() const { return 1 / std::sqrt(pairs + 1); }
  double skill(double classes) const {
    return ((classes * right / std::max(votes, 1e-9)) - 1) / (classes - 1);
  }
  double z() const { return value() / error(); }
};

constexpr std::size_t kCells = sizeof(Correlation) / sizeof(double);

// One item's votes, if its class is `truth`.
struct Surprises {
  double sum = 0;
  double squares = 0;
  double right = 0;
  double count = 0;

  void add(bool is_right, double accuracy) {
    const double surprise = (is_right ? 1 : 0) - accuracy;
    sum += surprise;
    squares += surprise * surprise;
    right += is_right ? 1 : 0;
    count += 1;
  }

  // To the members of a Correlation, in their order.
  void add_to(double* cells, double chance) const {
    if (count < 2) return;
    cells[0] += chance * ((sum * sum) - squares) / count;
    cells[1] += chance * squares * (count - 1) / count;
    cells[2] += chance * count * (count - 1) / 2;
    cells[3] += chance * right;
    cells[4] += chance * count;
  }
};

// A worker under the fit.
struct FittedWorker {
  double votes = 0;
  double accuracy = 0;
  bool is_distrusted = false;
};

// The distrusted are the least accurate workers, who together have 60% of the votes.
std::vector<FittedWorker> describe_workers(const Votes& votes, const WorkerModel& model,
                                           std::span<const double> shares, Runtime& runtime) {
  constexpr std::size_t kSteps = 1024;  // Of accuracy, so that no sort is needed.
  const auto step_of = [](const FittedWorker& fitted) {
    return static_cast<std::size_t>(std::clamp(fitted.accuracy, 0.0, 1.0) * kSteps);
  };
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  std::vector<FittedWorker> workers(votes.workers());
  std::vector<double> votes_at(kSteps + 1);
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll(1);
    FittedWorker& fitted = workers[worker];
    for (ClassId k = 0; k < shares.size(); ++k) {
      fitted.accuracy += shares[k] * model.accuracy(worker, k);
    }
    votes_at[step_of(fitted)] += fitted.votes = counts[worker];
  }
  std::size_t end = 0;
  for (double room = 0.6 * static_cast<double>(votes.size());
       end <= kSteps && votes_at[end] / 2 <= room; ++end) {
    room -= votes_at[end];
  }
  for (FittedWorker& fitted : workers) fitted.is_distrusted = step_of(fitted) < end;
  return workers;
}

// How unevenly the distrusted workers' accuracy falls on the classes, on average. With two even
// classes, a worker's bias is the difference between its accuracies on them.
struct Bias {
  double whole = 0;
  double own = 0;  // Without what they have in common, which unequal classes would explain too.
};

Bias bias_of(const WorkerModel& model, std::span<const FittedWorker> workers,
             std::span<const double> shares, Runtime& runtime) {
  const auto for_each_distrusted = [&](const auto& visit) {
    for (WorkerId worker = 0; worker < workers.size(); ++worker) {
      runtime.poll(1);
      if (!workers[worker].is_distrusted) continue;
      visit(workers[worker].votes,
            [&](ClassId k) { return model.accuracy(worker, k) - workers[worker].accuracy; });
    }
  };
  std::vector<double> common(shares.size());
  double total = 1e-9;
  for_each_distrusted([&](double votes, const auto& lean) {
    total += votes;
    for (ClassId k = 0; k < shares.size(); ++k) common[k] += votes * lean(k);
  });
  Bias bias;
  for_each_distrusted([&](double votes, const auto& lean) {
    Bias squares;
    for (ClassId k = 0; k < shares.size(); ++k) {
      squares.whole += shares[k] * std::pow(lean(k), 2);
      squares.own += shares[k] * std::pow(lean(k) - (common[k] / total), 2);
    }
    bias.whole += 2 * std::sqrt(squares.whole) * votes / total;
    bias.own += 2 * std::sqrt(squares.own) * votes / total;
  });
  return bias;
}

bool seems_perfect(const FittedWorker& fitted) {
  return fitted.votes >= kFewestToMeasure &&
         (1 - fitted.accuracy) * fitted.votes < 1 + (0.003 * fitted.votes);
}

bool has_outlier(std::span<const FittedWorker> workers, double classes) {
  const double best = std::ranges::max(workers, {}, &FittedWorker::accuracy).accuracy;
  return std::ranges::any_of(workers, [&](const FittedWorker& fitted) {
    return fitted.votes >= kFewestToMeasure && fitted.accuracy < (best + (1 / classes)) / 2;
  });
}

// Among all workers, and among the distrusted ones.
std::pair<Correlation, Correlation> error_correlations(const Votes& votes, const WorkerModel& model,
                                                       const Posterior& slots,
                                                       std::span<const FittedWorker> workers,
                                                       Runtime& runtime) {
  constexpr std::size_t kEnoughVotes = 500000;
  const auto every = static_cast<ItemId>(1 + (votes.size() / kEnoughVotes));
  ItemSweep sweep(votes.starts(), 2 * kCells, 32, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    ItemViews views(votes, slots, model.weights_say(), {});
    const WorkerModel::Listener add = [&](ItemId item, const Opinion& opinion) {
      const ClassId gold = votes.gold(item);
      const auto& belief = views.pool(item, opinion);
      for (std::size_t slot = 0; slot < slots.row(item).size(); ++slot) {
        const ClassId truth = slots.class_at(item, slot);
        const double chance = gold == kNoClass ? belief[slot] : (truth == gold ? 1 : 0);
        if (chance < 0.01) continue;
        Surprises all;
        Surprises some;
        for (const auto [worker, label] : votes.on(item)) {
          const double accuracy = model.accuracy(worker, truth);
          all.add(label == truth, accuracy);
          if (workers[worker].is_distrusted) some.add(label == truth, accuracy);
        }
        all.add_to(table, chance);
        some.add_to(table + kCells, chance);
      }
    };
    // Runs of 64 items, since a sheet may have a period of its own.
    for (ItemId first = begin; first < end; first = (first | 63) + 1) {
      if (first / 64 % every == 0) model.judge(first, std::min(end, (first | 63) + 1), slots, add);
    }
  });
  const auto read = [](const double* cells) {
    return Correlation{cells[0], cells[1], cells[2], cells[3], cells[4]};
  };
  return {read(sums.data()), read(&sums[kCells])};
}

// How far the distrusted workers agree with one another more than with the fit.
double dissent_of(const Correlation& all, const Correlation& distrusted, double classes,
                  double small, const AutoTuning& tuning) {
  const double explained = std::pow(std::max(distrusted.skill(classes), 0.01), 2);
  // With more classes, errors seldom go together by bias alone; nor are hard items the cause where
  // the trusted workers hardly err.
  const double trusted =
      (all.right - distrusted.right) / std::max(all.votes - distrusted.votes, 1.0);
  const double limit =
      std::lerp(0.7, tuning.most_dissent, 1 / (classes - 1)) *
      std::min(std::lerp(1.0, tuning.panel_dissent, small), 1 - (0.3 * ramp(trusted, 0.89, 0.93)));
  const double least_z = classes == 2 ? 1 : 1.75;
  return ramp(distrusted.value() / explained, limit, 1.4 * limit) *
         ramp(distrusted.z(), least_z, least_z + 1);
}

// Near chance a bloc wins easily, so there the distrusted must be shown not to agree.
double unproven_near_chance(const Correlation& distrusted, const ChanceAgreement& agreement,
                            double classes, const AutoTuning& tuning) {
  const double least_kappa = std::abs(agreement.kappa) - (2 * agreement.error);
  const double is_near = ramp(least_kappa, tuning.trusted_kappa, tuning.trusted_kappa - 0.05) *
                         ramp(agreement.over_even, 0.3, 0.2);
  const double at_most = distrusted.value() + (distrusted.error() / std::sqrt(classes - 1));
  const double may_agree = std::max(ramp(at_most / std::max(agreement.signal, 1e-9), 0.2, 0.4),
                                    ramp(distrusted.z(), 2.5, 4));
  // Guessers who all lean one way may rather be fair workers on unequal classes.
  const double lean_alike = ramp(distrusted.skill(classes), 0.1, 0.06) *
                            ramp(agreement.over_even - agreement.kappa, 0.015, 0.03);
  return is_near * std::max(ramp(agreement.signal, 0.3, 0.2) * may_agree, lean_alike);
}

}  // namespace

void Reliability::write(Fit& fit) const {
  calibration.write(fit.parameters);
  if (!note.empty()) fit.notes.push_back(note);
}

Reliability allow_for_shared_errors(const Problem& problem, const WorkerModel& model,
                                    const Posterior& slots, const ChanceAgreement& agreement,
                                    const AutoTuning& tuning, Runtime& runtime) {
  const Votes& votes = problem.votes;
  constexpr ClassId kEnoughClasses = 32;
  std::vector<double> shares = label_shares(votes);
  shares.resize(std::min(votes.classes(), kEnoughClasses));
  normalise(shares);
  const std::vector<FittedWorker> workers = describe_workers(votes, model, shares, runtime);
  const auto [all, distrusted] = error_correlations(votes, model, slots, workers, runtime);
  const double heeded = std::min(all.value(), tuning.most_correlation);
  const double small = smallness(votes);
  const double one_sided = small * agreement.one_sidedness();
  const double near_chance = std::max(agreement.nearness(), one_sided);
  // Workers who plainly favour a label, or whom a long history has judged, are distrusted with
  // reason.
  const Bias bias = bias_of(model, workers, shares, runtime);
  const double known = std::accumulate(problem.history.begin(), problem.history.end(), 0.0);
  const double unknown = ramp(known / static_cast<double>(votes.size()), 2, 0);
  const double dissent = unknown *
                         ramp(bias.own, tuning.plain_bias - 0.1, tuning.plain_bias - 0.15) *
                         dissent_of(all, distrusted, votes.classes(), small, tuning);
  const double unproven = unknown * ramp(bias.whole, tuning.plain_bias, tuning.plain_bias - 0.1) *
                          unproven_near_chance(distrusted, agreement, votes.classes(), tuning);
  const auto voters =
      std::ranges::count_if(workers, [](const FittedWorker& fitted) { return fitted.votes > 0; });
  const bool is_pair = voters <= 2;  // Two workers have no bloc, and no vote to fall back on.
  // Two who always agree may be one, and it takes two further workers to tell.
  const bool may_hide_copy = voters == 3 && std::ranges::count_if(workers, seems_perfect) == 2;
  // A sure model overrules any vote share until nearly all of the answer is the vote's.
  const double to_vote = is_pair ? 0 : 1 - std::pow(1 - std::max(dissent, unproven), 3);
  const double disagreement = 1 - std::clamp(agreement.kappa, 0.0, 1.0);

  Reliability reliability;
  reliability.correlation = all.value();
  reliability.calibration = {
      .discount = (tuning.discount * heeded) +
                  (tuning.unseen_discount * votes.items() / static_cast<double>(votes.size())),
      .retreat =
          std::max({std::min(1.0, tuning.retreat * heeded), to_vote, may_hide_copy ? 0.75 : 0}),
      .doubt =
          std::max(tuning.chance_doubt * std::max(near_chance * (is_pair ? 1 : to_vote), one_sided),
                   tuning.panel_doubt * small * heeded * disagreement)};
  // Three votes only where two differ make errors seem to go together.
  const double correlation =
      small > 0 && find_tie_breakers(votes, runtime).empty() ? all.value() : 0;
  const double related = small * ramp(correlation, 0, 0.1) * ramp(disagreement, 0.1, 0.3);
  reliability.weakness = std::max(one_sided, related);
  if (near_chance >= kWeaknessToWarn) {
    reliability.warning = near_chance_warning(agreement.kappa);
  } else if (related >= kWeaknessToWarn) {
    reliability.warning = related_workers_warning(all.value());
  }

  reliability.overrules_a_dissenter =
      may_hide_copy || (small == 1 && has_outlier(workers, votes.classes()));

  const std::string last_word =
      concat("the plain vote got ", format_fixed(100 * reliability.calibration.retreat, 0),
             "% of the last word");
  if (to_vote > tuning.retreat * heeded && to_vote >= 0.05) {
    reliability.note = "the votes do not show reliably which workers are better, so " + last_word;
  } else if (all.value() >= 0.01) {
    reliability.note =
        concat("workers err on the same items (correlation ", format_fixed(all.value(), 2),
               "), so confidence was lowered and ", last_word);
  }
  return reliability;
}

}  // namespace crowd
