// A worker's stated probabilities p change the log-odds of its vote v against the other classes by
//
//   slope * (margin - centre),  margin = log(p_v + s) - log(mean of the other p + s),
//
// and those of another class k by slope * (log(p_k + s) - log(mean of the other p + s)). A slope of
// 1 suits a calibrated worker, a lower one an overconfident worker, and 0 leaves the plain vote.
// The softening s is a tenth of the worker's usual doubt, so that a rounded 1.0 is no outlier. The
// centre keeps the worker's mean accuracy as it is, and doubt never turns a vote against itself.
//
// The slope is learned from how well the worker's probabilities predict the pins and the other
// workers' plain votes. The others' probabilities are left out, since models that are sure of the
// same items would confirm one another. The likelihood is taken on a grid, under a prior by which
// most workers share one worth, so that workers with few votes borrow from the rest. The procedure
// is this project's own.

#include "core/kinds/classes/methods/auto/stated_worth.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/text.h"
#include "core/engine/item_pass.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

constexpr std::string_view kStatedSayBlock = "stated_say";

// The log-odds that one standard deviation of a worker's margins may be worth, and their prior.
constexpr std::array kWorths = {0.0, 0.25, 0.5, 0.8, 1.2, 1.7, 2.3, 3.0};
constexpr std::array kWorthPrior = {0.35, 0.1, 0.12, 0.13, 0.12, 0.09, 0.06, 0.03};
// The shares of workers who may have a worth of their own, rather than the crowd's.
constexpr std::array kOwnShares = {0.01, 0.15, 0.6};
constexpr double kBorrowedAnswers = 5;  // Pull a worker's averages towards the crowd's.
constexpr double kLeastSpread = 0.2;    // Of margins, so that tiny differences are not blown up.
constexpr double kShareOfDoubt = 0.1;
constexpr double kMostDoubt = 0.9;  // The share of a vote's evidence that doubt can take away.
constexpr double kLargestLift = 10;
constexpr double kLeastSoftening = 0.1;  // Of the plain vote, so that near ties are broken.
constexpr ClassId kMostClassesApart = 4;

using WorthGrid = std::array<double, kWorths.size()>;

// A worker's row holds its slope and its softening, and then a centre and a least lift for each
// label; with many classes, one pair for all.
constexpr std::size_t kSlopeAt = 0, kSofteningAt = 1, kLabelsAt = 2;
std::size_t labels_apart(ClassId classes) { return classes <= kMostClassesApart ? classes : 1; }
std::size_t row_width(ClassId classes) { return kLabelsAt + (2 * labels_apart(classes)); }
std::size_t place_of_label(ClassId label, ClassId classes) { return label % labels_apart(classes); }

// The row that is the answer's vote. Null for a plain vote, and for a tie, whose votes cancel.
const StatedVote* stated_vote(std::span<const StatedVote> answer) {
  if (answer.front().is_plain()) return nullptr;
  const StatedVote& top = *std::ranges::max_element(answer, {}, &StatedVote::probability);
  return std::ranges::count(answer, top.probability, &StatedVote::probability) == 1 ? &top
                                                                                    : nullptr;
}

// One answer in log-odds against the mean class that it does not vote for.
struct StatedOdds {
  StatedOdds(std::span<const StatedVote> answer, const StatedVote& vote, double softening_in,
             ClassId classes)
      : softening(softening_in), other(((1.0 - vote.probability) / (classes - 1)) + softening) {
    margin = of(vote.probability);
    if (answer.size() > 1) unnamed = of(unnamed_probability(answer, classes));
  }
  double of(double probability) const { return std::log((probability + softening) / other); }

  double softening;
  double other;
  double margin = 0;
  double unnamed = 0;
};

double bounded(double lift, double least = -kLargestLift) {
  return std::min(std::max(lift, least), kLargestLift);
}

// Calls visit(label, lift) for the classes that the answer names, with their lift over the others.
template <class Visit>
void for_each_lift(std::span<const StatedVote> answer, std::span<const double> row, ClassId classes,
                   const Visit& visit) {
  const StatedVote* const vote = stated_vote(answer);
  const double slope = row[kSlopeAt];
  if (vote == nullptr || slope == 0) return;
  const StatedOdds odds(answer, *vote, row[kSofteningAt], classes);
  const auto own = row.subspan(kLabelsAt + (2 * place_of_label(vote->label, classes)));
  const double unnamed = bounded(slope * odds.unnamed);
  for (const StatedVote& named : answer) {
    const double lift = &named == vote ? bounded(slope * (odds.margin - own[0]), own[1])
                                       : bounded(slope * odds.of(named.probability));
    visit(named.label, lift - unnamed);
  }
}

double logit_of(double chance) { return std::log(chance / (1 - chance)); }

// A worker's answers with one label, or all of them where labels are not kept apart.
struct LabelRecord {
  double answers = 0;
  double margin = 0;  // The mean.
  double accuracy = 0;
  double log_odds = 0;
  double least_lift = 0;

  // Lifts of this spread would lower the mean accuracy; by the probit approximation, this undoes
  // it.
  double correction(double worth) const {
    return log_odds * (std::sqrt(1 + (std::numbers::pi / 8 * worth * worth)) - 1);
  }
};

class WorthLearner {
 public:
  WorthLearner(const Votes& votes, const Posterior& belief, Runtime& runtime)
      : votes_(votes),
        belief_(belief),
        runtime_(runtime),
        classes_(votes.classes()),
        apart_(labels_apart(classes_)),
        crowd_(votes.workers()),
        softenings_(crowd_ + 1),
        spreads_(crowd_ + 1),
        records_((crowd_ + 1) * apart_) {}

  std::string write(Parameters& parameters) && {
    find_softenings();
    find_records();
    std::vector<double> worths = find_worths();
    const std::size_t width = row_width(classes_);
    std::vector<double> rows;
    rows.reserve((crowd_ + 1) * width);
    for (std::size_t worker = 0; worker <= crowd_; ++worker) {
      runtime_.poll(32);
      worths[worker] = std::min(worths[worker], log_odds_of_vote(worker));
      const double slope = spreads_[worker] > 0 ? worths[worker] / spreads_[worker] : 0;
      rows.insert(rows.end(), {slope, softenings_[worker]});
      for (const LabelRecord& record : records_of(worker)) {
        const double shift = slope > 0 ? record.correction(worths[worker]) / slope : 0;
        rows.insert(rows.end(), {record.margin - shift, record.least_lift});
      }
    }
    std::size_t stating = 0;
    std::size_t heeded = 0;
    for (std::size_t worker = 0; worker < crowd_; ++worker) {
      if (answers_of(worker) == 0) continue;
      ++stating;
      heeded += rows[(worker * width) + kSlopeAt] > 0 ? 1 : 0;
    }
    std::vector<double> unseen(rows.end() - static_cast<std::ptrdiff_t>(width), rows.end());
    rows.resize(crowd_ * width);
    parameters.set_per_worker(kStatedWorthBlock, width, std::move(rows), std::move(unseen));
    if (heeded > 0) {
      return concat("stated probabilities counted for ", heeded, " of the ",
                    counted(stating, "worker"), " who gave any");
    }
    return std::ranges::count(spreads_, 0.0) == std::ssize(spreads_)
               ? "the stated probabilities do not vary, so only the labels counted"
               : "the stated probabilities did not tell right votes from wrong ones, so only the "
                 "labels counted";
  }

 private:
  std::span<LabelRecord> records_of(std::size_t worker) {
    return std::span(records_).subspan(worker * apart_, apart_);
  }
  double answers_of(std::size_t worker) {
    double answers = 0;
    for (const LabelRecord& record : records_of(worker)) answers += record.answers;
    return answers;
  }

  // A calibrated worker's margins spread by about this much. A higher worth means that they predict
  // the others' errors too.
  double log_odds_of_vote(std::size_t worker) {
    double right = 0;
    for (const LabelRecord& record : records_of(worker)) {
      right += (record.answers + 1) * record.accuracy;
    }
    const double accuracy = right / (answers_of(worker) + static_cast<double>(apart_));
    return std::max(0.0, logit_of(accuracy) + std::log(classes_ - 1.0));
  }

  // Sums for each worker, and then for the crowd, of add(item, answer, vote, the worker's sums).
  template <class Add>
  std::vector<double> sum_answers(std::size_t width, std::size_t work, const Add& add) const {
    ItemSweep sweep(votes_.starts(), (crowd_ + 1) * width, work, runtime_);
    const auto table = sweep.run([&](ItemId begin, ItemId end, double* sums) {
      for (ItemId item = begin; item < end; ++item) {
        votes_.statements()->for_each_answer(item, [&](std::span<const StatedVote> answer) {
          runtime_.poll(work * answer.size());
          const StatedVote* const vote = stated_vote(answer);
          if (vote != nullptr) add(item, answer, *vote, sums + (vote->worker * width));
        });
      }
    });
    std::vector<double> sums(table.begin(), table.end());
    for (std::size_t at = 0; at < crowd_ * width; ++at) {
      sums[(crowd_ * width) + (at % width)] += sums[at];
    }
    return sums;
  }

  static double pulled(double sum, double count, double towards) {
    return (sum + (kBorrowedAnswers * towards)) / (count + kBorrowedAnswers);
  }

  void find_softenings() {
    const auto sums = sum_answers(2, 16, [](ItemId, auto, const StatedVote& vote, double* own) {
      if (vote.probability == 1) return;
      own[0] += 1;
      own[1] += std::log(1.0 - vote.probability);
    });
    const double usual = pulled(sums[(2 * crowd_) + 1], sums[2 * crowd_], -1);
    for (std::size_t worker = 0; worker <= crowd_; ++worker) {
      runtime_.poll(16);
      softenings_[worker] = kShareOfDoubt *
                            std::exp(pulled(sums[(2 * worker) + 1], sums[2 * worker], usual)) /
                            (classes_ - 1);
    }
  }

  struct Moments {
    double answers, margins, squares, right;
    double rivals;  // The variance of the log-odds among the other classes.

    double variance_around(double centre) const {
      return squares - (2 * centre * margins) + (answers * centre * centre) + rivals;
    }
  };
  static constexpr std::size_t kMoments = sizeof(Moments) / sizeof(double);

  std::vector<double> sum_moments() const {
    return sum_answers(
        apart_ * kMoments, 32, [&](ItemId item, auto answer, const StatedVote& vote, double* own) {
          const StatedOdds odds(answer, vote, softenings_[vote.worker], classes_);
          own += place_of_label(vote.label, classes_) * kMoments;
          own[0] += 1;
          own[1] += odds.margin;
          own[2] += odds.margin * odds.margin;
          own[3] += belief_.probability(item, vote.label);
          for (const StatedVote& named : answer) {
            if (&named == &vote) continue;
            own[4] += std::pow(odds.of(named.probability), 2) / static_cast<double>(answer.size());
          }
        });
  }

  // The crowd comes first, since the workers are pulled towards it.
  void find_records() {
    const std::vector<double> sums = sum_moments();
    std::vector<double> shares(apart_, 1.0 / classes_);
    if (apart_ > 1) shares = class_shares();
    double crowd_variance = 0;
    for (std::size_t worker = crowd_ + 1; worker-- > 0;) {
      runtime_.poll(64);
      const bool is_crowd = worker == crowd_;
      double variance = 0;
      double own_variance = 0;
      for (std::size_t label = 0; label < apart_; ++label) {
        const double* const at = &sums[((worker * apart_) + label) * kMoments];
        const Moments own{at[0], at[1], at[2], at[3], at[4]};
        const LabelRecord usual = records_of(crowd_)[label];
        const double mean = own.margins / std::max(own.answers, 1.0);
        LabelRecord& record = records_of(worker)[label];
        record.answers = own.answers;
        record.margin = is_crowd ? mean : pulled(own.margins, own.answers, usual.margin);
        record.accuracy = std::clamp(
            pulled(own.right, own.answers, is_crowd ? 0.7 : usual.accuracy), 1e-3, 1 - 1e-3);
        record.log_odds = logit_of(record.accuracy);
        record.least_lift = -kMostDoubt * std::max(0.0, record.log_odds - logit_of(shares[label]));
        variance += own.variance_around(record.margin);
        own_variance += own.variance_around(mean);
      }
      const double answers = answers_of(worker);
      if (is_crowd) crowd_variance = std::max(variance, 0.0) / std::max(answers, 1.0);
      const bool is_constant =
          (answers >= 2 * kBorrowedAnswers ? own_variance / answers : crowd_variance) < 1e-8;
      spreads_[worker] = is_constant ? 0
                                     : std::sqrt(pulled(variance, answers, crowd_variance) +
                                                 (kLeastSpread * kLeastSpread));
    }
  }

  std::vector<double> class_shares() const {
    std::vector<double> shares(classes_, 1);
    for (ItemId item = 0; item < votes_.items(); ++item) {
      runtime_.poll(classes_);
      for (ClassId label = 0; label < classes_; ++label) {
        shares[label] += belief_.probability(item, label);
      }
    }
    normalise(shares);
    return shares;
  }

  // For each worth, how much likelier the answer's probabilities make all else that is known of
  // the item than its plain vote does.
  void add_likelihoods(ItemId item, std::span<const StatedVote> answer, const StatedVote& vote,
                       double* logs) const {
    const double spread = spreads_[vote.worker];
    if (spread == 0 || (votes_.on(item).size() == 1 && votes_.gold(item) == kNoClass)) return;
    const LabelRecord& record =
        records_[(vote.worker * apart_) + place_of_label(vote.label, classes_)];
    const StatedOdds odds(answer, vote, softenings_[vote.worker], classes_);
    WorthGrid after{};
    WorthGrid before{};
    double believed_rest = 1;
    double expected_rest = 1;
    const auto add = [&](double believed, double expected, const auto& lift) {
      for (std::size_t at = 1; at < kWorths.size(); ++at) {
        const double factor = std::exp(lift(kWorths[at]));
        after[at] += believed * factor;
        before[at] += expected * factor;
      }
      believed_rest -= believed;
      expected_rest -= expected;
    };
    add(belief_.probability(item, vote.label), record.accuracy, [&](double worth) {
      const double lift = worth / spread * (odds.margin - record.margin);
      return bounded(lift + record.correction(worth), record.least_lift);
    });
    for (const StatedVote& named : answer) {
      if (&named == &vote) continue;
      const double standard = odds.of(named.probability) / spread;
      add(belief_.probability(item, named.label), (1 - record.accuracy) / (classes_ - 1),
          [&](double worth) { return bounded(worth * standard); });
    }
    for (std::size_t at = 1; at < kWorths.size(); ++at) {
      const double factor =
          odds.unnamed == 0 ? 1 : std::exp(bounded(kWorths[at] * odds.unnamed / spread));
      logs[at] += std::log((after[at] + (std::max(believed_rest, 0.0) * factor)) /
                           (before[at] + (std::max(expected_rest, 0.0) * factor)));
    }
  }

  // Each worker's posterior mean, or 0 where no worth at all is likelier than not.
  std::vector<double> find_worths() const {
    constexpr std::size_t kSize = kWorths.size();
    std::vector<double> chances = sum_answers(
        kSize, 256, [&](ItemId item, auto answer, const StatedVote& vote, double* logs) {
          add_likelihoods(item, answer, vote, logs);
        });
    std::fill(chances.end() - kSize, chances.end(), 0.0);  // An unseen worker has shown nothing.
    // Calls visit(hypothesis, own share, crowd's worth, the worker's likelihood under them).
    const auto for_each_hypothesis = [&](std::size_t worker, const auto& visit) {
      runtime_.poll(512);
      const double* const own = &chances[worker * kSize];
      const double alone = std::inner_product(own, own + kSize, kWorthPrior.begin(), 0.0);
      for (std::size_t at = 0; at < kOwnShares.size() * kSize; ++at) {
        const double share = kOwnShares[at / kSize];
        visit(at, share, at % kSize, std::lerp(own[at % kSize], alone, share));
      }
    };
    std::array<double, kOwnShares.size() * kSize> hypotheses{};
    for (std::size_t at = 0; at < hypotheses.size(); ++at) {
      hypotheses[at] = std::log(kWorthPrior[at % kSize]);
    }
    for (std::size_t worker = 0; worker <= crowd_; ++worker) {
      softmax(std::span(chances).subspan(worker * kSize, kSize));
      for_each_hypothesis(worker, [&](std::size_t at, double, std::size_t, double likelihood) {
        hypotheses[at] += std::log(likelihood);
      });
    }
    softmax(hypotheses);
    std::vector<double> worths;
    for (std::size_t worker = 0; worker <= crowd_; ++worker) {
      WorthGrid posterior{};
      double alone = 0;
      for_each_hypothesis(worker,
                          [&](std::size_t at, double share, std::size_t usual, double likelihood) {
                            posterior[usual] += hypotheses[at] * (1 - share) / likelihood;
                            alone += hypotheses[at] * share / likelihood;
                          });
      for (std::size_t at = 0; at < kSize; ++at) {
        posterior[at] =
            (posterior[at] + (alone * kWorthPrior[at])) * chances[(worker * kSize) + at];
      }
      const double mean =
          std::inner_product(kWorths.begin(), kWorths.end(), posterior.begin(), 0.0);
      worths.push_back(posterior[0] > 0.5 ? 0 : mean);
    }
    return worths;
  }

  const Votes& votes_;
  const Posterior& belief_;
  Runtime& runtime_;
  ClassId classes_;
  std::size_t apart_;
  std::size_t crowd_;  // The place after the workers', which stands for all of them.
  std::vector<double> softenings_, spreads_;
  std::vector<LabelRecord> records_;
};

}  // namespace

std::string StatedWorth::learn(const Votes& votes, const Posterior& belief, double say,
                               Parameters& parameters, Runtime& runtime) {
  const Shape shape = shape_of(votes);
  const auto labels = static_cast<double>(labels_apart(votes.classes()));
  runtime.require_memory((2 * static_cast<double>(belief.bytes())) +
                             (12 * static_cast<double>(votes.statements()->rows.size())) +
                             (shape.workers * (160 + (120 * labels))),
                         "weighing the stated probabilities");
  parameters.set_shared(kStatedSayBlock, {say});
  return WorthLearner(votes, belief, runtime).write(parameters);
}

StatedWorth::StatedWorth(const Votes& votes, const Parameters& parameters,
                         std::span<const WorkerId> leaders)
    : votes_(votes), leaders_(leaders) {
  if (votes.statements() == nullptr || !parameters.has(kStatedWorthBlock)) return;
  rows_ = parameters.per_worker(kStatedWorthBlock, votes.workers(), row_width(votes.classes()));
  say_ = std::clamp(parameters.shared(kStatedSayBlock, 1).front(), 0.0, 1.0);
}

std::span<const double> StatedWorth::row_of(WorkerId worker) const {
  const std::size_t width = row_width(votes_.classes());
  return rows_.subspan(worker * width, width);
}

template <class Visit>
void StatedWorth::for_each_voice(ItemId item, const Visit& visit) const {
  const Statements& statements = *votes_.statements();
  std::vector<WorkerId> groups;
  if (!leaders_.empty()) {
    statements.for_each_answer(item, [&](std::span<const StatedVote> answer) {
      groups.push_back(leaders_[answer.front().worker]);
    });
    std::ranges::sort(groups);
  }
  statements.for_each_answer(item, [&](std::span<const StatedVote> answer) {
    const WorkerId worker = answer.front().worker;
    const bool is_alone = leaders_.empty() || worker == statements.anonymous;
    const auto clones = is_alone ? 1 : std::ranges::equal_range(groups, leaders_[worker]).size();
    visit(answer, 1 / static_cast<double>(clones));
  });
}

bool StatedWorth::lift(ItemId item, const Posterior& slots, std::vector<double>& lifts) const {
  if (rows_.empty()) return false;
  const std::size_t listed = slots.row(item).size();
  lifts.assign(listed + 1, 0);
  bool has_any = false;
  for_each_voice(item, [&](std::span<const StatedVote> answer, double say) {
    const auto row = row_of(answer.front().worker);
    for_each_lift(answer, row, votes_.classes(), [&](ClassId label, double lift) {
      if (const std::size_t slot = slots.slot_of(item, label); slot < listed)
        lifts[slot] += say * lift;
      has_any = true;
    });
  });
  return has_any;
}

void StatedWorth::soften(ItemId item, const Posterior& slots, std::span<double> counts) const {
  const std::size_t listed = slots.row(item).size();
  for_each_voice(item, [&](std::span<const StatedVote> answer, double say) {
    const StatedVote* const vote = stated_vote(answer);
    if (vote == nullptr || row_of(vote->worker)[kSlopeAt] == 0) return;
    const std::size_t own = slots.slot_of(item, vote->label);
    if (own >= listed) return;
    // A clone whom its group outvoted has no count to give away.
    const double given = std::min(say, counts[own]) * std::max(say_, kLeastSoftening);
    const double unnamed = unnamed_probability(answer, votes_.classes());
    for (double& count : counts) count += given * unnamed;
    counts[own] -= given;
    for (const StatedVote& named : answer) {
      const std::size_t slot = slots.slot_of(item, named.label);
      if (slot < listed) counts[slot] += given * (named.probability - unnamed);
    }
  });
}

void StatedWorth::add_evidence(ItemId item, ClassId chosen, ClassId rival, double scale,
                               std::span<double> evidence) const {
  if (rows_.empty()) return;
  const auto on_item = votes_.on(item);
  votes_.statements()->for_each_answer(item, [&](std::span<const StatedVote> answer) {
    const WorkerId worker = answer.front().worker;
    for_each_lift(answer, row_of(worker), votes_.classes(), [&](ClassId label, double lift) {
      const double side = (label == chosen ? 1 : 0) - (label == rival ? 1 : 0);
      const auto own = std::ranges::lower_bound(on_item, Vote{worker, stated_vote(answer)->label});
      evidence[own - on_item.begin()] += scale * say_ * side * lift;
    });
  });
  share_among_equal_votes(on_item, evidence);
}

}  // namespace crowd
