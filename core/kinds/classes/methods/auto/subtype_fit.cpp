// Two views of the workers teach each other. One is a confusion matrix per worker and subtype, as
// in EBCC, but pulled towards the worker's overall accuracy and fitted by collapsed updates, in
// which no item vouches for itself (Asuncion, Welling, Smyth and Teh 2009). The other is a weighted
// vote, fitted by logistic regression to the consensus, much as in CrowdSVM. The consensus is their
// weighted geometric mean.
//
// A class prior that is learned round by round feeds on the crowd's bias, until one class swallows
// its neighbours. So it is fixed at the shares that a plain vote gives, among the items that the
// rounds see, and used only as far as the classes are plainly unequal.

#include "core/base/text.h"
#include "core/engine/rounds.h"
#include "core/kinds/classes/methods/auto/balance.h"
#include "core/kinds/classes/methods/auto/subtype_model.h"
#include "core/kinds/classes/methods/auto/subtype_pass.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {
namespace {

using Totals = SubtypePass::Totals;

double logit(double chance) { return std::log(chance / (1 - chance)); }

// With under three votes an item, the prior settles most disputes. Equal classes, wrongly assumed,
// would give them all to the rare ones, so less imbalance is enough there.
double skew_for(double imbalance, const Votes& votes, const AutoTuning& tuning) {
  const double per_item = static_cast<double>(votes.size()) / votes.items();
  return ramp(imbalance / std::max(0.1, ramp(per_item, 1.5, 3)), tuning.even_until,
              tuning.even_until + tuning.skew_range);
}

class Learner {
 public:
  Learner(const Problem& problem, const AutoTuning& tuning, Runtime& runtime)
      : votes_(problem.votes),
        history_(problem.history),
        tuning_(tuning),
        runtime_(runtime),
        classes_(votes_.classes()),
        imbalance_(measure_imbalance(votes_, runtime)),
        skew_(skew_for(imbalance_, votes_, tuning)),
        past_(track_records(votes_, history_, runtime)),
        accuracies_(votes_.workers()),
        warm_(problem.warm_start != nullptr &&
              problem.warm_start->parameters.has(kSubtypeConfusionBlock)),
        table_(warm_ ? read_subtype_table(problem.warm_start->parameters, votes_, runtime)
                     : SubtypeTable(votes_.workers(), classes_)),
        pass_(votes_, table_, runtime) {}

  void start() {
    for (WorkerId worker = 0; !warm_ && worker < votes_.workers(); ++worker) {
      table_.set_weight(worker, usual_weight(worker));
    }
    const std::vector<double> tilts = known_tilts();
    fix_class_prior(tilts);
    learn(warm_ ? pass_.run(say()) : pass_.start(tilts));
  }

  // Returns the probability that moved, per item.
  double round() {
    learn(pass_.run(say()));
    return totals_->moved() / votes_.items();
  }

  HeldOutOpinions hold_out_gold() const;
  void write(Fit& fit) const;

 private:
  double say() const { return tuning_.weights_say; }
  double wrong_classes() const { return static_cast<double>(classes_ - 1); }
  double shrunk(const TrackRecord& record, double towards) const {
    const double pull = tuning_.accuracy_pull;
    return std::clamp((record.right + (pull * towards)) / (record.votes + pull), 1e-6, 1 - 1e-6);
  }
  double past_count(std::size_t worker, std::size_t truth, std::size_t label) const {
    return history_.empty() ? 0 : history_[(((worker * classes_) + truth) * classes_) + label];
  }
  double new_count(std::size_t worker, std::size_t truth, std::size_t label) const {
    const double* const counts = totals_->counts(worker, label);
    double count = 0;
    for (std::size_t at = truth; at < table_.kinds(); at += table_.width) count += counts[at];
    return count;
  }
  double class_count(std::size_t worker, std::size_t truth, std::size_t label) const {
    return past_count(worker, truth, label) + new_count(worker, truth, label);
  }
  double least_pull() const { return tuning_.row_pull + static_cast<double>(classes_); }
  // P(label | truth), knowing only a worker's accuracy.
  double expected(double accuracy, std::size_t truth, std::size_t label) const {
    return truth == label ? accuracy : (1 - accuracy) * error_spread_[(truth * classes_) + label];
  }

  // The mean of the weight's prior: the usual one, or the log-odds that the history shows.
  double usual_weight(std::size_t worker) const {
    if (past_[worker].votes == 0) return tuning_.usual_weight;
    const double usual = 1 / (1 + (wrong_classes() * std::exp(-tuning_.usual_weight)));
    return logit(shrunk(past_[worker], usual)) + std::log(wrong_classes());
  }

  // How far gold and history put each worker above or below a fair one, so that the first beliefs
  // do not follow a majority that is known to be wrong.
  std::vector<double> known_tilts() const {
    std::vector<double> tilts(votes_.workers());
    if (!votes_.has_gold() && history_.empty()) return tilts;
    std::vector<TrackRecord> known = past_;
    for (ItemId item = 0; item < votes_.items(); ++item) {
      runtime_.poll(1);
      if (votes_.gold(item) == kNoClass) continue;
      for (const auto [worker, label] : votes_.on(item)) {
        known[worker].right += label == votes_.gold(item) ? 1 : 0;
        known[worker].votes += 1;
      }
    }
    const double fair = std::max(crowd_accuracy(known), 0.2 + (0.8 / votes_.classes()));
    std::ranges::transform(known, tilts.begin(), [&](const TrackRecord& record) {
      return record.votes > 0 ? logit(shrunk(record, fair)) - logit(fair) : 0;
    });
    return tilts;
  }

  template <class Visit>
  void for_each_worker(const Visit& visit) const {
    const std::size_t per_task = 1 + ((1 << 16) / (classes_ * table_.kinds()));
    runtime_.parallel_chunks(votes_.workers(), per_task, [&](std::size_t begin, std::size_t end) {
      for (std::size_t worker = begin; worker < end; ++worker) visit(worker);
    });
  }

  void learn(const Totals& totals) {
    totals_ = &totals;
    sum_counts();
    const double crowd = crowd_accuracy(records_);
    for_each_worker([&](std::size_t worker) {
      accuracies_[worker] = shrunk(records_[worker], crowd);
      learn_rows(worker);
      const double pull = tuning_.weight_pull * (usual_weight(worker) - table_.weights[worker]);
      table_.set_weight(
          worker, table_.weights[worker] + ((totals.slope(worker) + pull) /
                                            (totals.curvature(worker) + tuning_.weight_pull)));
    });
    learn_subtype_shares();
  }

  // Sums the counts into each worker's record, each subtype's ease and the spread of the errors.
  void sum_counts() {
    constexpr double kLeastErrors = 2;  // Pseudo-votes for each kind of error.
    records_ = past_;
    std::array<TrackRecord, kSubtypes> by_subtype{};
    error_spread_.assign(classes_ * classes_, kLeastErrors);
    for (std::size_t worker = 0; worker < records_.size(); ++worker) {
      runtime_.poll(32 * classes_ * classes_);
      for (std::size_t label = 0; label < classes_; ++label) {
        for (std::size_t truth = 0; truth < classes_; ++truth) {
          for (std::size_t subtype = 0; subtype < kSubtypes; ++subtype) {
            const double count = totals_->counts(worker, label)[table_.cell(subtype, truth)];
            for (TrackRecord* const record : {&records_[worker], &by_subtype[subtype]}) {
              record->votes += count;
              record->right += truth == label ? count : 0;
            }
            if (truth != label) error_spread_[(truth * classes_) + label] += count;
          }
        }
      }
    }
    const double crowd = crowd_accuracy(records_);
    for (std::size_t subtype = 0; subtype < kSubtypes; ++subtype) {
      const double tilt = logit(shrunk(by_subtype[subtype], crowd)) - logit(shrunk({}, crowd));
      ease_[subtype] = std::exp(tuning_.shared_ease * tilt);
    }
    for (std::size_t truth = 0; truth < classes_; ++truth) {
      const auto row = std::span(error_spread_).subspan(truth * classes_, classes_);
      row[truth] = 0;
      normalise(row);
      for (double& share : row) share = std::lerp(1 / wrong_classes(), share, tuning_.crowd_errors);
    }
  }

  void learn_rows(std::size_t worker) {
    const double per_row = records_[worker].votes / static_cast<double>(kSubtypes * classes_);
    const double pull = least_pull() + (tuning_.row_pull_share * per_row);
    double* const sums = &table_.rows[table_.sums(worker)];
    for (std::size_t label = 0; label < classes_; ++label) {
      const double* const counts = totals_->counts(worker, label);
      double* const row = &table_.rows[table_.row(worker, label)];
      for (std::size_t subtype = 0; subtype < kSubtypes; ++subtype) {
        const double odds = accuracies_[worker] / (1 - accuracies_[worker]) * ease_[subtype];
        for (std::size_t truth = 0; truth < classes_; ++truth) {
          const std::size_t at = table_.cell(subtype, truth);
          row[at] = counts[at] + (pull * expected(odds / (1 + odds), truth, label)) +
                    past_count(worker, truth, label);
          sums[at] = (label > 0 ? sums[at] : 0) + row[at];
        }
      }
    }
  }

  // Among equal classes, only one that is much rarer than the rest is held back.
  void fix_class_prior(std::vector<double> tilts) {
    for (double& tilt : tilts) tilt = std::exp(tilt);
    class_prior_ = winning_shares(votes_, tilts, runtime_);
    for (double& share : class_prior_) {
      const double support = std::min(1.0, share * votes_.classes() / tuning_.rare_below);
      share = std::pow(share, skew_ * tuning_.prior_power) * std::pow(support, 1 - skew_);
    }
  }

  void learn_subtype_shares() {
    const double* const items = totals_->items();
    for (std::size_t k = 0; k < classes_; ++k) {
      double in_class = 0;
      for (std::size_t at = k; at < table_.kinds(); at += table_.width) in_class += items[at];
      for (std::size_t at = k; at < table_.kinds(); at += table_.width) {
        table_.prior[at] =
            class_prior_[k] * (items[at] + kLeastItems) / (in_class + (kSubtypes * kLeastItems));
      }
    }
    normalise(table_.prior);
  }

  // P(true | the worker gave `label`), had nobody else voted, leaving out one pinned item of class
  // `without`. A few pseudo-votes make the vote stand until the record speaks against it.
  void lone_answer(std::size_t worker, std::size_t label, ClassId without,
                   std::span<double> out) const {
    const double trust = std::max(accuracies_[worker], 0.6);
    for (std::size_t truth = 0; truth < classes_; ++truth) {
      const double count = class_count(worker, truth, label) - (truth == without ? 1 : 0);
      const double trusted = truth == label ? trust : (1 - trust) / wrong_classes();
      out[truth] = std::max(count, 0.0) + (tuning_.accuracy_pull * trusted);
    }
    normalise(out);
  }

  std::string describe_classes() const;

  static constexpr double kLeastItems = 0.01;  // Of a subtype.

  Votes votes_;
  std::span<const double> history_;
  const AutoTuning& tuning_;
  Runtime& runtime_;
  std::size_t classes_;
  double imbalance_;
  double skew_;  // The power of the class shares in the prior.
  std::vector<double> class_prior_;
  std::vector<TrackRecord> past_;
  std::vector<TrackRecord> records_;
  std::vector<double> accuracies_;
  std::vector<double> error_spread_;      // P(label | truth, wrong), at [truth * classes + label].
  std::array<double, kSubtypes> ease_{};  // Factors on a worker's odds of being right.
  bool warm_;
  SubtypeTable table_;
  SubtypePass pass_;
  const Totals* totals_ = nullptr;
};

HeldOutOpinions Learner::hold_out_gold() const {
  HeldOutOpinions opinions;
  std::vector<double> chances;
  for (const ItemId item : calibration_items(votes_)) {
    const auto on_item = votes_.on(item);
    runtime_.poll(512 * on_item.size());
    Opinion& opinion = opinions.emplace_back(item, Opinion{}).second;
    if (on_item.size() == 1) {
      opinion.by_records.resize(classes_);
      lone_answer(on_item[0].worker, on_item[0].label, votes_.gold(item), opinion.by_records);
      for (double& score : opinion.by_records) score = std::log(score);
      opinion.by_weights = opinion.by_records;
      continue;
    }
    SubtypeReader<>::Kinds own{};
    std::ranges::copy(pass_.own(item), own.begin());
    write_opinion(table_, on_item, own.data(), opinion);
    // One Newton step takes the item's part out of each weight.
    chances = opinion.by_weights;
    softmax(chances);
    for (const auto [worker, label] : on_item) {
      opinion.by_weights[label] -= ((label == votes_.gold(item) ? 1 : 0) - chances[label]) /
                                   (totals_->curvature(worker) / 2 + tuning_.weight_pull);
    }
  }
  return opinions;
}

std::string Learner::describe_classes() const {
  const char* const look = skew_ == 0  ? "about equally common"
                           : skew_ < 1 ? "somewhat unequal"
                                       : "unequal";
  const char* const prior = skew_ == 0  ? "none was favoured"
                            : skew_ < 1 ? "the common ones were favoured a little"
                                        : "the common ones were favoured";
  return concat("confusion matrices and a weighted vote were fitted together; the classes look ",
                look, " (imbalance ", format_fixed(imbalance_, 2), "), so ", prior);
}

void Learner::write(Fit& fit) const {
  const std::size_t cells = classes_ * classes_;
  const std::size_t kinds = kSubtypes * classes_;
  const auto pack = [&](double* out, const auto& value_at) {
    for (std::size_t at = 0; at < table_.kinds(); at += table_.width) {
      for (std::size_t k = 0; k < classes_; ++k) *out++ = value_at(at + k);
    }
  };
  std::vector<double> prior(kinds);
  pack(prior.data(), [&](std::size_t at) { return table_.prior[at]; });
  std::vector<double> by_kind(votes_.workers() * classes_ * kinds);
  std::vector<double> lone(votes_.workers() * cells);
  ConfusionModel by_class{std::vector<double>(classes_), std::vector<double>(lone.size())};
  for (std::size_t kind = 0; kind < kinds; ++kind) by_class.prior[kind % classes_] += prior[kind];
  for_each_worker([&](std::size_t worker) {
    for (std::size_t k = 0; k < classes_; ++k) {
      const std::size_t row = (worker * classes_) + k;
      pack(&by_kind[row * kinds], [&](std::size_t at) {
        return table_.rows[table_.row(worker, k) + at] / table_.rows[table_.sums(worker) + at];
      });
      lone_answer(worker, k, kNoClass, std::span(lone).subspan(row * classes_, classes_));
      const auto given = std::span(by_class.confusion).subspan(row * classes_, classes_);
      for (std::size_t label = 0; label < classes_; ++label) {
        given[label] = class_count(worker, k, label) +
                       (least_pull() * expected(accuracies_[worker], k, label));
      }
      normalise(given);
    }
  });
  fit.parameters.set_shared(kSubtypePriorBlock, std::move(prior));
  fit.parameters.set_per_worker(kSubtypeConfusionBlock, classes_ * kinds, std::move(by_kind));
  fit.parameters.set_per_worker(kLoneAnswerBlock, cells, std::move(lone));
  fit.parameters.set_per_worker(kWeightBlock, 1, table_.weights);
  fit.parameters.set_shared(kWeightsSayBlock, {say()});
  std::move(by_class).write(fit.parameters);
  fit.notes.push_back(describe_classes());
}

}  // namespace

HeldOutOpinions fit_subtypes(const Problem& problem, const AutoTuning& tuning, Fit& fit,
                             Runtime& runtime) {
  Learner learner(problem, tuning, runtime);
  learner.start();
  run_rounds(round_limit(problem.options), runtime, fit,
             [&](double tol) { return learner.round() < tol; });
  learner.write(fit);
  return learner.hold_out_gold();
}

double subtype_bytes(const Shape& shape) {
  const double kinds = kSubtypes * 4 * std::ceil(shape.classes / 4);
  const double table = shape.workers * (shape.classes + 1) * kinds;
  const double learning = (4 * shape.items * kinds) + ItemSweep::bytes(shape.votes, table, kinds);
  // Parameters are copied once where there are clones.
  return (8 * table) + (2 * (kSubtypes + 2) * shape.confusion_bytes()) + (96 * shape.workers) +
         std::max(learning, shape.posterior_bytes());
}

}  // namespace crowd
