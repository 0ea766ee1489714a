// The default method, in four steps. docs/auto.md has the reasons.
//
// 1. Workers who copy one another become one, and those who always give one label are set aside.
// 2. Without the gold, confusion matrices with three subtypes to a class and a weighted vote are
//    fitted together, each to a geometric mean of both. The plain vote's class shares are the
//    prior, as far as the classes are plainly unequal. Where matrices would be too large, each
//    worker gets one skill instead, and one-class rules count by how seldom they fire.
// 3. The more the workers err on the same items, the less each further vote counts, and the more of
//    the answer is left to the plain vote. Stated probabilities then make each vote count more or
//    less, as far as they have shown their worth.
// 4. Gold other than corrections joins a second fit, and a random sample also trains a regression
//    on that fit and the votes. The result replaces the first as far as the gold proves it better.
//
// The subtypes are from Li, Rubinstein and Cohn, Exploiting Worker Correlation for Label
// Aggregation in Crowdsourcing, 2019, and the pairing of matrices with weights from Tian and Zhu,
// Max-Margin Majority Voting for Learning from Crowds, 2015. The procedure is this project's own.

#include "core/kinds/classes/methods/auto/auto.h"

#include <memory>

#include "core/base/text.h"
#include "core/engine/item_pass.h"
#include "core/kinds/classes/methods/auto/distinct_votes.h"
#include "core/kinds/classes/methods/auto/gold_regression.h"
#include "core/kinds/classes/methods/auto/gold_risk.h"
#include "core/kinds/classes/methods/auto/shared_errors.h"
#include "core/kinds/classes/methods/auto/skill_model.h"
#include "core/kinds/classes/methods/auto/subtype_model.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/gold_sample.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

constexpr std::size_t kFewestToCalibrate = 10;

std::unique_ptr<WorkerModel> read_model(const Votes& votes, const Parameters& parameters,
                                        Runtime& runtime) {
  if (!parameters.has(kSubtypeConfusionBlock)) {
    return std::make_unique<SkillModel>(votes, parameters);
  }
  return std::make_unique<SubtypeModel>(votes, parameters, runtime);
}

// Classes that differ from the best only by rounding get exactly its probability.
void write_row(ItemId item, std::span<const double> chances, Posterior& posterior) {
  const auto row = posterior.row(item);
  const double top = *std::ranges::max_element(chances);
  for (std::size_t slot = 0; slot < row.size(); ++slot) {
    row[slot] = chances[slot] > top - 1e-9 ? top : chances[slot];
  }
  posterior.set_unlisted(item, chances.size() > row.size() ? chances.back() : 0);
  posterior.normalise_row(item);
}

// Every item's probabilities under the parameters, whatever its pin says.
Posterior label_items(const Votes& votes, const Redundancy& redundancy,
                      const Parameters& parameters, Runtime& runtime) {
  const StatedWorth stated(votes, parameters, redundancy.clone_groups());
  const auto model = read_model(votes, parameters, runtime);
  const Calibration calibration = Calibration::read(parameters);
  const GoldRegression regression = GoldRegression::read(parameters, votes);
  Posterior posterior = model->blank_posterior();
  for_item_ranges(votes.starts(), 32, runtime, [&](ItemId begin, ItemId end) {
    ItemViews views(votes, posterior, model->weights_say(), calibration, &stated);
    std::vector<double> logs;
    std::vector<double> chances;
    model->judge(begin, end, posterior, [&](ItemId item, const Opinion& opinion) {
      if (regression.empty()) {
        write_row(item, views.pool(item, opinion), posterior);
        return;
      }
      views.write_logs(item, opinion, logs);
      regression.predict(votes, posterior, item, logs, chances);
      write_row(item, chances, posterior);
    });
  });
  return posterior;
}

// A fit of the workers, without a posterior.
struct WorkerFit {
  Fit fit;
  Reliability reliability;
  std::vector<GoldRegression::Example> examples;
};

class Procedure {
 public:
  Procedure(const Problem& problem, const AutoTuning& tuning, Runtime& runtime)
      : problem_(problem),
        tuning_(tuning),
        runtime_(runtime),
        are_rules_(are_one_class_rules(problem.votes, runtime)),
        redundancy_(Redundancy::find(problem.votes, are_rules_, runtime)),
        votes_(redundancy_.distinct_votes(problem.votes, runtime)),
        agreement_(are_rules_ ? ChanceAgreement() : measure_chance_agreement(votes_, runtime)) {}

  Fit run() const {
    WorkerFit unpinned = learn(votes_.with_gold({}));
    unpinned.fit.posterior = label_items(votes_, redundancy_, unpinned.fit.parameters, runtime_);
    if (const Reliability& reliability = unpinned.reliability;
        reliability.overrules_a_dissenter && !reliability.warning && !votes_.has_gold()) {
      unpinned.fit.notes.emplace_back(
          "in so small a panel, the votes cannot show whether a worker who differs from the rest "
          "is wrong or they share a mistake; check 50 random items, and pass their answers as "
          "gold");
    }
    Fit fit = votes_.has_gold() ? use_gold(std::move(unpinned)) : std::move(unpinned.fit);
    redundancy_.write(fit);
    return fit;
  }

  std::optional<InputProblem> warning() const { return learn(votes_).reliability.warning; }

 private:
  // From the pins of `taught`, which are all or none.
  WorkerFit learn(const Votes& taught) const {
    // Stored parameters may hold what the gold taught, so a fit with gold starts afresh.
    const Problem problem{taught, problem_.options,
                          votes_.has_gold() ? nullptr : problem_.warm_start, problem_.history};
    const Shape shape = shape_of(votes_);
    const auto fit_crowd = suits_subtypes(shape) ? fit_subtypes : fit_skills;
    WorkerFit learned;
    Fit& fit = learned.fit;
    HeldOutOpinions opinions;
    if (are_rules_) {
      fit_rules(problem, tuning_, fit, runtime_);
    } else {
      opinions = fit_crowd(problem, tuning_, fit, runtime_);
    }

    const auto model = read_model(votes_, fit.parameters, runtime_);
    const Posterior slots = model->blank_posterior();
    learned.reliability =
        are_rules_ ? Reliability{.weakness = 1, .warning = one_class_rules_warning()}
                   : allow_for_shared_errors(problem, *model, slots, agreement_, tuning_, runtime_);
    learned.reliability.write(fit);

    if (votes_.statements() != nullptr) weigh_probabilities(taught, learned);

    const StatedWorth stated(votes_, fit.parameters, redundancy_.clone_groups());
    ItemViews views(votes_, slots, model->weights_say(), learned.reliability.calibration, &stated);
    const auto add_example = [&](ItemId item, const Opinion& opinion) {
      runtime_.poll(128 * votes_.on(item).size());
      views.write_logs(item, opinion, learned.examples.emplace_back(item).logs);
    };
    for (const auto& [item, opinion] : opinions) add_example(item, opinion);
    if (opinions.empty()) {  // The model has seen no answer, so its own opinions serve.
      for (const ItemId item : calibration_items(votes_)) {
        model->judge(item, item + 1, slots, add_example);
      }
    }
    return learned;
  }

  void weigh_probabilities(const Votes& taught, WorkerFit& learned) const {
    // The fallback on vote shares would make the others' evidence seem weaker than it is.
    Parameters by_model = learned.fit.parameters;
    Calibration{.discount = learned.reliability.calibration.discount, .retreat = 0}.write(by_model);
    Posterior belief = label_items(votes_, redundancy_, by_model, runtime_);
    belief.pin_gold(taught);
    // Related workers are sure of the same mistakes.
    const double say = 1 - ramp(learned.reliability.correlation, 0.1, 0.2);
    learned.fit.notes.push_back(
        StatedWorth::learn(taught, belief, say, learned.fit.parameters, runtime_));
  }

  Fit use_gold(WorkerFit unpinned) const {
    const Posterior& before = unpinned.fit.posterior;
    const GoldComparison gold = compare_gold(votes_, before, runtime_);
    std::optional<Fit> taught;
    if (!gold.is_biased) taught = learn_from_gold(unpinned, gold);
    const std::string items = counted(count_pins(votes_), "gold item");
    std::string note;
    if (taught) {
      note = gold.is_random ? ", taken for a random sample, weighed the workers and set the "
                              "confidence"
                            : " added to the workers' records";
    } else if (gold.is_random && unpinned.examples.size() >= kFewestToCalibrate) {
      GoldRegression::fit_power(votes_, before, unpinned.examples, runtime_)
          .write(unpinned.fit.parameters);
      unpinned.fit.posterior = label_items(votes_, redundancy_, unpinned.fit.parameters, runtime_);
      note = ", taken for a random sample, set the confidence, but showed no better labels";
    } else {
      note = " changed no other item";
    }
    Fit fit = taught ? std::move(*taught) : std::move(unpinned.fit);
    fit.notes.push_back(items + note);
    fit.parameters.set_shared(kRandomGoldBlock, {gold.is_random ? 1.0 : 0.0});
    return fit;
  }

  // The fit that has learned from the pins, unless its changes to the other labels are a risk.
  std::optional<Fit> learn_from_gold(const WorkerFit& unpinned, const GoldComparison& gold) const {
    const Posterior& before = unpinned.fit.posterior;
    WorkerFit pinned = learn(votes_);
    double trust = 0;  // The chance that the new probabilities are the right ones.
    if (gold.is_random) {
      std::vector<std::vector<double>> held_out;
      GoldRegression::fit(votes_, before, pinned.examples, tuning_, held_out, runtime_)
          .write(pinned.fit.parameters);
      trust = trust_in_gold(votes_, before, pinned.examples, held_out, gold,
                            unpinned.reliability.weakness);
    }
    pinned.fit.posterior = label_items(votes_, redundancy_, pinned.fit.parameters, runtime_);
    const bool is_proven = gold.backs_a_dissenter && trust > 0.9;
    if (!is_proven && !is_safe_change(votes_, before, pinned.fit.posterior, trust, runtime_)) {
      return std::nullopt;
    }
    return std::move(pinned.fit);
  }

  const Problem& problem_;
  const AutoTuning& tuning_;
  Runtime& runtime_;
  bool are_rules_;
  Redundancy redundancy_;
  Votes votes_;  // The distinct ones, with the pins.
  ChanceAgreement agreement_;
};

// Scales the votes for by some factor and those against by its inverse, so that all keep their
// signs and add up to `total`, if that can be done.
void scale_to_sum(std::span<double> pulls, double total) {
  double pro = 0;
  double contra = 0;
  for (const double pull : pulls) (pull > 0 ? pro : contra) += std::abs(pull);
  const double root = std::sqrt((total * total) + (4 * pro * contra));
  const double factor = total > 0 ? (total + root) / (2 * pro) : 2 * contra / (root - total);
  if (!std::isnormal(factor)) return;
  for (double& pull : pulls) pull *= pull > 0 ? factor : 1 / factor;
}

}  // namespace

Fit fit_auto(const Problem& problem, const AutoTuning& tuning, Runtime& runtime) {
  return Procedure(problem, tuning, runtime).run();
}

std::optional<InputProblem> warning_of_auto(const Votes& votes, Runtime& runtime) {
  Votes plain = votes.with_gold({});
  plain.set_statements(nullptr);
  const Problem problem{plain, Options().set("max_iter", "50").set("tol", "1e-3")};
  return Procedure(problem, {}, runtime).warning();
}

Posterior predict_auto(const Votes& votes, const Parameters& parameters, Runtime& runtime) {
  const Redundancy redundancy = Redundancy::read(parameters, votes);
  return label_items(redundancy.distinct_votes(votes, runtime), redundancy, parameters, runtime);
}

void auto_evidence(const Votes& votes, const Fit& fit, const Contest& contest,
                   std::span<double> out) {
  const Parameters& parameters = fit.parameters;
  const auto on_item = votes.on(contest.item);
  const auto weights = parameters.per_worker(kWeightBlock, votes.workers(), 1);
  const auto prior = parameters.shared(kClassPriorBlock, votes.classes());
  const bool has_matrices = parameters.has(kConfusionBlock);
  const double say = has_matrices ? parameters.shared(kWeightsSayBlock, 1).front() : 0;
  const Calibration calibration = Calibration::read(parameters);
  const double trust = (1 - calibration.retreat) / calibration.temperature(on_item.size());

  if (has_matrices) fallback_evidence(votes, fit, contest, out);
  for (std::size_t at = 0; at < on_item.size(); ++at) {
    const auto [worker, label] = on_item[at];
    const double side = (label == contest.chosen ? 1 : 0) - (label == contest.rival ? 1 : 0);
    const double by_model = has_matrices ? ((1 - say) * out[at]) + (say * side * weights[worker])
                                         : side * skill_evidence(weights[worker], prior[label]);
    const double by_gold = GoldRegression::weight_of(parameters, votes, worker) /
                           std::sqrt(static_cast<double>(on_item.size()));
    out[at] = (trust * by_model) + ((calibration.retreat + by_gold) * side);
  }
  const StatedWorth stated(votes, parameters, {});
  stated.add_evidence(contest.item, contest.chosen, contest.rival, trust, out);
  discount_redundant(votes, parameters, contest.item, out);

  const double odds = fit.posterior.probability(contest.item, contest.chosen) /
                      fit.posterior.probability(contest.item, contest.rival);
  if (!std::isnormal(odds)) return;  // A pin, not the votes, decided.
  if (on_item.size() == 1) {
    out[0] = std::log(odds);
    return;
  }
  const double prior_odds = std::max(prior[contest.chosen], kLeastProbability) /
                            std::max(prior[contest.rival], kLeastProbability);
  scale_to_sum(out, std::log(odds) - (trust * (1 - say) * std::log(prior_odds)));
}

double auto_bytes(const Shape& shape) {
  const double merged_votes = 8 * (shape.votes + shape.items);
  return merged_votes + (suits_subtypes(shape) ? subtype_bytes(shape)
                                               : linear_memory(shape) + (64 * shape.workers));
}

}  // namespace crowd

namespace crowd::auto_method {
namespace {

constexpr std::array kOptions = {
    max_iter_option("200"),
    tol_option("1e-3", "Stop when a round moves less probability than this per item"),
};

Fit fit(const Problem& problem, Context& context) { return fit_auto(problem, {}, context); }

Posterior predict(const Votes& votes, const Parameters& parameters, const Options& /*options*/,
                  Context& context) {
  return predict_auto(votes, parameters, context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "auto",
    .description =
        "The default: confusion matrices and a weighted vote, with calibrated confidence",
    .citation = "This project, after Li, Rubinstein and Cohn 2019 and Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true, .takes_probability = true},
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = auto_bytes,
    .predict = predict,
    .evidence = auto_evidence,
};

}  // namespace crowd::auto_method
