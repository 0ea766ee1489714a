#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/math/calibration_bin.h"

// Methods measured against known answers that the fits being measured never saw.
namespace crowd {

constexpr std::size_t kDefaultFolds = 5;
constexpr std::size_t kDefaultBins = 10;

constexpr OptionSpec kFoldsOption =
    integer_option("folds", "5", 2, 1000, "Parts that the gold is dealt into, each hidden in turn");

// The known answers, and how a fit may use those that it is not scored on.
struct ScoringTask {
  Votes votes;  // Its pins are ignored.
  // Per item, or kNoClass. Entries past the last item are ignored.
  std::vector<ClassId> gold;
  // If so, the answers are dealt into folds, and each is predicted by a fit that has the others
  // pinned. If not, one fit without any gold predicts them all.
  bool pins_gold = true;
  std::size_t folds = kDefaultFolds;
  std::uint64_t seed = 0;

  // With the options folds and seed. Throws if no gold was asked for. The votes of reference
  // workers are the answers, so they are left out, and so are the items that have no others.
  static ScoringTask of(const Dataset& data, const Options& options, Runtime& runtime);
};

// What a fit said of an item whose answer it did not know.
struct Prediction {
  ItemId item = 0;
  ClassId truth = kNoClass;
  ClassId label = kNoClass;
  double confidence = 0;
  double truth_probability = 0;
  double credit = 0;  // 1 if right, 0 if wrong, and 1/t for a t-way tie that holds the truth.
};

Prediction judge(const Posterior& posterior, ItemId item, ClassId truth);

struct HeldOut {
  std::vector<Prediction> predictions;  // In item order.
  double seconds = 0;                   // Of one fit, on average.
  std::vector<std::string> notes;
};

// `options` are the method's own. Throws what the method throws.
HeldOut predict_held_out(const ScoringTask& task, std::string_view method, const Options& options,
                         Context& context, std::span<const double> history = {});

// Each answer is predicted by one worker: of those who voted on the item, the one whose record on
// the other folds is best. It has labels but no probabilities. Folds are used whatever `pins_gold`.
std::vector<Prediction> predict_by_best_worker(const ScoringTask& task, Runtime& runtime);

// Bins of about equal size, least confident first. Equal confidences stay together, so there may be
// fewer than `bins`.
std::vector<CalibrationBin> calibration_bins(std::span<const Prediction> predictions,
                                             std::size_t bins = kDefaultBins);

// The mean gap between confidence and accuracy, from 0 to 1.
double expected_calibration_error(std::span<const CalibrationBin> bins);

struct LabelScores {
  std::size_t gold_items = 0;
  double accuracy = 0;
  double accuracy_low = 0;  // A 95% Wilson interval.
  double accuracy_high = 0;
  double macro_f1 = 0;  // Over the classes that are some item's truth or label.
};

// Both need at least one prediction.
LabelScores score_labels(std::span<const Prediction> predictions);
// In nats. A probability counts as at least 1e-15.
double log_loss(std::span<const Prediction> predictions);

// A row of a comparison. A method that could not run has only its notes.
struct Evaluation {
  std::string method;
  std::optional<LabelScores> scores;
  std::optional<double> log_loss;
  std::optional<double> ece;
  std::optional<double> seconds;
  std::vector<std::string> notes;
};

// Throws only when interrupted or out of memory.
Evaluation evaluate_method(const ScoringTask& task, std::string_view method, const Options& options,
                           Context& context, std::span<const double> history = {});

Evaluation evaluate_best_worker(const ScoringTask& task, Runtime& runtime);

}  // namespace crowd
