#include "core/kinds/classes/quality/evaluation.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/kinds/classes/input/reference.h"
#include "core/math/calibration.h"

namespace crowd {
namespace {

using Fold = std::vector<ItemId>;

// Deals the items with an answer at random, without looking at the answers.
std::vector<Fold> deal(const ScoringTask& task, std::size_t most_folds) {
  Fold items;
  for (ItemId item = 0; item < std::min<std::size_t>(task.gold.size(), task.votes.items());
       ++item) {
    if (task.gold[item] != kNoClass) items.push_back(item);
  }
  Random(task.seed).shuffle(std::span(items));
  std::vector<Fold> folds(std::min(most_folds, items.size()));
  for (std::size_t at = 0; at < items.size(); ++at) folds[at % folds.size()].push_back(items[at]);
  return folds;
}

Votes pinned_except(const ScoringTask& task, const std::vector<Fold>& folds, const Fold& hidden) {
  if (folds.size() == 1) return task.votes.with_gold({});
  const auto known =
      std::span(task.gold).first(std::min<std::size_t>(task.gold.size(), task.votes.items()));
  std::vector<ClassId> pins(known.begin(), known.end());
  pins.resize(task.votes.items(), kNoClass);
  for (const ItemId item : hidden) pins[item] = kNoClass;
  return task.votes.with_gold(std::move(pins));
}

// The ends of Wilson's 95% score interval for a share: `side` is -1 or 1.
double wilson_bound(double share, double trials, double side) {
  constexpr double kZ = 1.959963984540054;
  const double pull = kZ * kZ / trials;
  const double reach = std::sqrt(pull * ((share * (1 - share)) + (pull / 4)));
  return std::clamp((share + (pull / 2) + (side * reach)) / (1 + pull), 0.0, 1.0);
}

// Each worker's votes on the items with an answer.
class GoldRecords {
 public:
  GoldRecords(const ScoringTask& task, Runtime& runtime)
      : task_(task), runtime_(runtime), right_(task.votes.workers()), all_(right_.size()) {}

  void add(const Fold& fold, double sign) {
    for (std::size_t at = 0; at < fold.size(); ++at) {
      runtime_.poll(1);
      for (const auto [worker, label] : task_.votes.on(fold[at])) {
        all_[worker] += sign;
        right_[worker] += label == task_.gold[fold[at]] ? sign : 0;
      }
    }
  }

  // The low end of the interval, so that a long good record beats a short perfect one.
  double merit(WorkerId worker) const {
    const double votes = all_[worker];
    return right_[worker] > 0 ? wilson_bound(right_[worker] / votes, votes, -1) : -votes;
  }

 private:
  const ScoringTask& task_;
  Runtime& runtime_;
  std::vector<double> right_;
  std::vector<double> all_;
};

// A worker with several votes on the item earns the share of them that are right.
Prediction ask_best_worker(const ScoringTask& task, const GoldRecords& records, ItemId item) {
  const auto on_item = task.votes.on(item);
  const Vote best =
      std::ranges::max(on_item, {}, [&](const Vote& vote) { return records.merit(vote.worker); });
  const ClassId truth = task.gold[item];
  const auto right = static_cast<double>(std::ranges::count(on_item, Vote{best.worker, truth}));
  const auto all = static_cast<double>(std::ranges::count(on_item, best.worker, &Vote::worker));
  return {.item = item, .truth = truth, .label = best.label, .credit = right / all};
}

constexpr std::string_view kNothingToScore = "no item has both a vote and a known answer";

}  // namespace

ScoringTask ScoringTask::of(const Dataset& data, const Options& options, Runtime& runtime) {
  if (options.has("model")) {
    throw Error(
        "scores need fits that never saw the answers, and the model may have seen them; leave out "
        "model=, or join crowd_truth with answers that the model was not given");
  }
  if (data.gold.empty() && !options.has("gold") && !options.has("gold_column") &&
      !options.has("reference")) {
    throw Error(
        "there are no known answers to score against; pass gold=TABLE, gold_column=COLUMN or "
        "reference=[WORKER, ...]");
  }
  ScoringTask task{data.votes, data.gold, data.pins_gold};
  if (options.has("folds")) task.folds = static_cast<std::size_t>(options.integer("folds"));
  task.seed = static_cast<std::uint64_t>(options.integer("seed"));
  if (data.votes.reference() == nullptr) return task;
  const VotePart others = without_reference(data.votes, runtime);
  task.votes = others.votes;
  task.gold.clear();
  for (const ItemId item : others.items) task.gold.push_back(data.gold_of(item));
  return task;
}

Prediction judge(const Posterior& posterior, ItemId item, ClassId truth) {
  const Verdict verdict = posterior.verdict(item);
  const double probability = posterior.probability(item, truth);
  const auto row = posterior.row(item);
  const double floor = std::max(std::ranges::max(row), posterior.unlisted(item)) - kTieTolerance;
  std::size_t tied = std::ranges::count_if(row, [&](double other) { return other >= floor; });
  if (posterior.unlisted(item) >= floor) tied += posterior.classes() - row.size();
  const double credit = probability >= floor ? 1 / static_cast<double>(tied) : 0;
  return {item, truth, verdict.label, verdict.confidence, probability, credit};
}

HeldOut predict_held_out(const ScoringTask& task, std::string_view method, const Options& options,
                         Context& context, std::span<const double> history) {
  using Clock = std::chrono::steady_clock;
  const std::vector<Fold> folds = deal(task, task.pins_gold ? task.folds : 1);
  HeldOut result;
  std::size_t unconverged = 0;
  for (const Fold& fold : folds) {
    Problem problem{pinned_except(task, folds, fold), options, nullptr, history};
    const auto start = Clock::now();
    Fit fit = context.fit(method, std::move(problem));
    result.seconds += std::chrono::duration<double>(Clock::now() - start).count() /
                      static_cast<double>(folds.size());
    for (std::size_t at = 0; at < fold.size(); ++at) {
      context.poll(1);
      result.predictions.push_back(judge(fit.posterior, fold[at], task.gold[fold[at]]));
    }
    unconverged += fit.converged ? 0 : 1;
    // The folds' notes differ only in their figures.
    if (&fold == &folds.front()) result.notes = std::move(fit.notes);
  }
  if (unconverged > 0) {
    result.notes.push_back(concat(unconverged, " of ", counted(folds.size(), "fit"),
                                  " stopped at max_iter without converging"));
  }
  std::ranges::sort(result.predictions, {}, &Prediction::item);
  return result;
}

std::vector<Prediction> predict_by_best_worker(const ScoringTask& task, Runtime& runtime) {
  const std::vector<Fold> folds = deal(task, task.folds);
  GoldRecords records(task, runtime);
  for (const Fold& fold : folds) records.add(fold, 1);
  std::vector<Prediction> predictions;
  for (const Fold& fold : folds) {
    records.add(fold, -1);
    for (const ItemId item : fold) {
      runtime.poll(1);
      predictions.push_back(ask_best_worker(task, records, item));
    }
    records.add(fold, 1);
  }
  std::ranges::sort(predictions, {}, &Prediction::item);
  return predictions;
}

std::vector<CalibrationBin> calibration_bins(std::span<const Prediction> predictions,
                                             std::size_t bins) {
  std::vector<std::pair<double, double>> ranked(predictions.size());
  std::ranges::transform(predictions, ranked.begin(), [](const Prediction& one) {
    return std::pair(one.confidence, one.credit);
  });
  return bins_by_rank(std::move(ranked), bins);
}

double expected_calibration_error(std::span<const CalibrationBin> bins) {
  return calibration_error(bins);
}

LabelScores score_labels(std::span<const Prediction> predictions) {
  struct ClassRecord {
    double hits = 0;
    double mentions = 0;  // As a truth, plus as a label.
  };
  std::map<ClassId, ClassRecord> classes;
  double credit = 0;
  for (const Prediction& prediction : predictions) {
    credit += prediction.credit;
    classes[prediction.label].mentions += 1;
    classes[prediction.truth].mentions += 1;
    if (prediction.label == prediction.truth) classes[prediction.truth].hits += 1;
  }
  double f1_sum = 0;
  for (const auto& [label, record] : classes) f1_sum += 2 * record.hits / record.mentions;
  const auto items = static_cast<double>(predictions.size());
  const double accuracy = credit / items;
  return {predictions.size(), accuracy, wilson_bound(accuracy, items, -1),
          wilson_bound(accuracy, items, 1), f1_sum / static_cast<double>(classes.size())};
}

double log_loss(std::span<const Prediction> predictions) {
  double loss = 0;
  for (const Prediction& prediction : predictions) {
    loss -= std::log(std::max(prediction.truth_probability, 1e-15));
  }
  return loss / static_cast<double>(predictions.size());
}

Evaluation evaluate_method(const ScoringTask& task, std::string_view method, const Options& options,
                           Context& context, std::span<const double> history) {
  Evaluation row;
  row.method = method;
  HeldOut held_out;
  try {
    held_out = predict_held_out(task, method, options, context, history);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::interrupted) throw;
    row.notes.emplace_back(error.what());
    return row;
  }
  if (held_out.predictions.empty()) {
    row.notes.emplace_back(kNothingToScore);
    return row;
  }
  row.scores = score_labels(held_out.predictions);
  row.log_loss = log_loss(held_out.predictions);
  row.ece = expected_calibration_error(calibration_bins(held_out.predictions));
  row.seconds = held_out.seconds;
  row.notes = std::move(held_out.notes);
  return row;
}

Evaluation evaluate_best_worker(const ScoringTask& task, Runtime& runtime) {
  Evaluation row;
  row.method = "best_worker";
  const std::vector<Prediction> predictions = predict_by_best_worker(task, runtime);
  if (predictions.empty()) {
    row.notes.emplace_back(kNothingToScore);
    return row;
  }
  row.scores = score_labels(predictions);
  row.notes.emplace_back("each item's voter with the best record on the other folds' gold");
  return row;
}

}  // namespace crowd
