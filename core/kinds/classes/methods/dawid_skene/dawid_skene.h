#pragma once

#include <optional>

#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/expectation.h"
#include "core/math/log_sum.h"

// EM for Dawid and Skene's model, which other methods build on. dawid_skene.cpp has the model.
namespace crowd {

struct EmSettings {
  double smoothing = 0.1;
  bool learn_prior = true;
  std::int64_t max_iter = 1000;
  double tol = 1e-7;  // On the objective's gain per vote; 0 runs all rounds.
  LoneVotes lone_votes = LoneVotes::counted;
  std::span<const double> history = {};
};

// The M step: turns expected counts into probabilities, in place.
class MStep {
 public:
  MStep(const EmSettings& settings, std::size_t classes) : settings_(settings), classes_(classes) {}

  void estimate_prior(std::span<double> counts);
  void estimate_matrix(WorkerId worker, MatrixCells counts);
  // Of all that it has estimated.
  double log_prior() const {
    return (settings_.smoothing * log_probabilities_.total()) + log_history_;
  }

 private:
  // Classes is their number, or 0 for any.
  template <std::size_t Classes>
  void estimate_row(double* row, std::size_t step);

  const EmSettings& settings_;
  std::size_t classes_;
  LogSum log_probabilities_;
  double log_history_ = 0;
};

constexpr OptionSpec smoothing_option(std::string_view default_value) {
  return real_option("smoothing", default_value, 0, 1e9,
                     "Pseudo-votes added to every cell of a worker's confusion matrix");
}

constexpr OptionSpec class_prior_option(std::string_view default_value) {
  return choice_option("class_prior", default_value, "learned|uniform",
                       "Whether to learn how common each class is");
}

constexpr OptionSpec kEmTolOption =
    tol_option("1e-7", "Stop when a round raises the objective by less than this per vote");

// From the options smoothing, class_prior, max_iter and tol, and the problem's history.
EmSettings em_settings(const Problem& problem, LoneVotes lone_votes = LoneVotes::counted);

// The warm start's model, if the problem has one.
std::optional<ConfusionModel> warm_model(const Problem& problem);

// EM from `start`, or else from the vote shares. The objective is the log-likelihood plus the
// log-prior that the smoothing and the history stand for.
Fit fit_em(const Votes& votes, const EmSettings& settings, std::optional<ConfusionModel> start,
           Runtime& runtime);

// Labels new votes with the parameters that fit_em returned.
Posterior predict_em(const Votes& votes, const Parameters& parameters, const Options& options,
                     Context& context);

// In start.cpp: starts that may find the right classes under the wrong names.

// Equally likely classes, and confusion rows drawn uniformly from all probability vectors.
ConfusionModel random_model(const Votes& votes, std::uint64_t seed, Runtime& runtime);

// The fit's model, with its classes permuted to agree best with the votes. Empty if they already
// do.
std::optional<ConfusionModel> match_classes(const Votes& votes, const Fit& fit, Runtime& runtime);

// fit_em from `start`, then match_classes, then more rounds if that moved a class.
Fit fit_em_matched(const Problem& problem, const EmSettings& settings, ConfusionModel start,
                   Runtime& runtime);

// Whether pins or a history tell the classes apart, so that permuting them changes the objective.
inline bool has_known_answers(const Problem& problem) {
  return problem.votes.has_gold() || !problem.history.empty();
}

// In uncontested.cpp: items with a single vote, or with unanimous votes.

constexpr std::string_view kRecordBlock = "record";  // Per worker: see worker_records.

// Per worker and label: whether another vote, or gold, ever said otherwise.
std::vector<char> find_contradicted(const Votes& votes, Runtime& runtime);

// Each worker's record, P(true | given) at [given * classes + true], from the expected counts of
// the items that have several votes or a pin, and from `history`.
std::vector<double> worker_records(std::size_t classes, std::vector<double> counts,
                                   const std::vector<char>& contradicted,
                                   std::span<const double> history, Runtime& runtime);

// Labels each lone vote by its worker's record. A unanimous item that the dense `posterior`
// overrules gets its label back if the records of all its workers favour that label.
void label_uncontested(const Votes& votes, std::span<const double> records, Posterior& posterior,
                       Runtime& runtime);

}  // namespace crowd
