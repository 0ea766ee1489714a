#include "core/kinds/classes/methods/margin/joint_model.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/base/random.h"
#include "core/engine/item_pass.h"
#include "core/engine/large_arrays.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/math/probability.h"
#include "core/port/cpu.h"
#include "core/port/simd.h"

namespace crowd {
namespace {

// The largest of a row of scores, which may be padded with minus infinity.
template <std::size_t Size>
double highest(std::span<double, Size> scores) {
  double top = scores[0];
  for (const double score : scores) top = std::max(top, score);
  return top;
}

// To about six digits. The size is a multiple of 8.
void exponentiate(std::span<float> values) {
  run_vectorised([&] {
    F32x8* const vectors = as_f32x8(values.data());
    for (std::size_t at = 0; at < values.size() / 8; ++at) vectors[at] = simd_exp(vectors[at]);
  });
}

// Draws in proportion to `odds`. Adds `share` of each class's probability to `mean`.
ClassId draw_class(std::span<const float> odds, double share, std::span<double> mean,
                   Random& random) {
  double total = 0;
  for (const float chance : odds) total += chance;
  const double point = random.uniform() * total;
  const double scale = share / total;
  double passed = 0;
  ClassId label = 0;
  for (std::size_t k = 0; k < odds.size(); ++k) {
    label += static_cast<ClassId>(k > 0 && passed <= point);
    passed += odds[k];
    mean[k] += scale * odds[k];
  }
  return label;
}

}  // namespace

JointModel::JointModel(const Votes& votes, Hinge hinge, Runtime& runtime)
    : classes_(votes.classes()),
      width_(padded_classes(classes_)),
      hinge_(hinge),
      weights_(votes.workers()),
      log_prior_(width_) {
  assign_zeros(logs_, std::size_t{votes.workers()} * classes_ * width_, runtime);
}

JointModel JointModel::read(const Parameters& parameters, const Votes& votes, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const auto confusion = parameters.per_worker(kConfusionBlock, votes.workers(), classes * classes);
  JointModel model(votes, Hinge::read(parameters), runtime);
  std::ranges::copy(parameters.per_worker(kWeightBlock, votes.workers(), 1),
                    model.weights_.begin());
  model.set_prior(parameters.shared(kClassPriorBlock, classes));
  for (std::size_t row = 0; row < votes.workers() * classes; ++row) {
    model.set_row(row, confusion.subspan(row * classes, classes));
    runtime.poll(classes);
  }
  return model;
}

void JointModel::set_prior(std::span<const double> probabilities) {
  std::ranges::transform(probabilities, log_prior_.begin(), floored_log);
}

void JointModel::set_row(std::size_t row, std::span<const double> probabilities) {
  const std::size_t classes = classes_;
  const std::size_t truth = row % classes;
  double* const column = &logs_[((row - truth) * width_) + truth];
  double logarithm = 0;
  for (std::size_t given = 0; given < classes; ++given) {
    // Most cells of a large matrix hold the smoothing alone.
    if (given == 0 || probabilities[given] != probabilities[given - 1]) {
      logarithm = floored_log(probabilities[given]);
    }
    column[given * width_] = logarithm;
  }
}

// Calls visit(item, scores) for the unpinned items. The span of scores has the padded width.
template <class Visit>
void JointModel::score_items(const Votes& votes, ItemId begin, ItemId end,
                             const Visit& visit) const {
  with_class_scores(classes_, [&]<class Scores>(Scores& weighted) {
    constexpr std::size_t kWidth = Scores::kWidth;
    const std::size_t classes = classes_;
    const auto logs_of = [logs = logs_.data(), classes](const Vote& vote) {
      return logs + (((vote.worker * classes) + vote.label) * (kWidth == 0 ? classes : kWidth));
    };
    const Vote* const last_vote = &votes.all().back();
    const Hinge hinge = hinge_;
    std::vector<double> many_scores(kWidth == 0 ? classes : 0);
    for (ItemId item = begin; item < end; ++item) {
      if (votes.gold(item) != kNoClass) continue;
      const auto on_item = votes.on(item);
      weighted.tally(on_item, weights_);
      if constexpr (kWidth == 0) {
        for (ClassId k = 0; k < classes; ++k) many_scores[k] = log_prior_[k];
        for (const Vote& vote : on_item) add_scaled({logs_of(vote), classes}, 1, many_scores);
        for (ClassId k = 0; k < classes; ++k) many_scores[k] -= hinge.loss(weighted.lead(k));
        visit(item, std::span(many_scores));
      } else {
        std::array<double, kWidth> scores;
        for (std::size_t q = 0; q < kWidth / 4; ++q) {
          F64x4 sum = as_f64x4(log_prior_.data())[q];
          for (const Vote& vote : on_item) {
            prefetch_read(logs_of(last_vote - &vote >= 32 ? (&vote)[32] : vote));
            sum += as_f64x4(logs_of(vote))[q];
          }
          const F64x4 shortfall = hinge.margin - as_f64x4(weighted.leads())[q];
          as_f64x4(scores.data())[q] = sum - (hinge.c * simd_max(shortfall, F64x4{}));
        }
        visit(item, std::span(scores));
      }
    }
  });
}

std::size_t JointModel::relabel(const Votes& votes, std::span<ClassId> labels,
                                Runtime& runtime) const {
  std::atomic<std::size_t> total = 0;
  ItemParts::short_parts(votes.starts(), classes_)
      .for_each(runtime, [&](std::size_t /*part*/, ItemId begin, ItemId end) {
        std::size_t changed = 0;
        score_items(votes, begin, end, [&](ItemId item, auto scores) {
          if (highest(scores) <= scores[labels[item]] + kRelabelGain) return;
          const auto real = scores.first(classes_);
          labels[item] = static_cast<ClassId>(std::ranges::max_element(real) - real.begin());
          ++changed;
        });
        total += changed;
      });
  return total;
}

Posterior JointModel::posterior(const Votes& votes, Runtime& runtime) const {
  Posterior posterior = Posterior::dense(votes.items(), classes_);
  ItemParts::short_parts(votes.starts(), classes_)
      .for_each(runtime, [&](std::size_t /*part*/, ItemId begin, ItemId end) {
        score_items(votes, begin, end, [&](ItemId item, auto scores) {
          const double top = highest(scores);
          const auto row = posterior.row(item);
          for (std::size_t k = 0; k < row.size(); ++k) row[k] = scores[k] - top;
        });
        // Loops of their own, so that one item's work overlaps the next one's.
        for (ItemId item = begin; item < end; ++item) {
          for (double& score : posterior.row(item)) score = std::exp(score);
        }
        for (ItemId item = begin; item < end; ++item) normalise(posterior.row(item));
      });
  posterior.pin_gold(votes);
  return posterior;
}

void JointModel::draw_labels(const Votes& votes, std::uint64_t seed, std::span<ClassId> labels,
                             double share, Posterior& mean, Runtime& runtime) const {
  ItemParts::short_parts(votes.starts(), classes_)
      .for_each(runtime, [&](std::size_t run, ItemId begin, ItemId end) {
        Random random(seed, run);
        // A block of items at a time, so that their exponentials are taken together.
        constexpr ItemId kBlock = 64;
        std::vector<float> odds(std::size_t{kBlock} * classes_);
        for (ItemId first = begin; first < end; first += kBlock) {
          const ItemId last = std::min(end, first + kBlock);
          std::ranges::fill(odds, 0.F);
          const auto odds_of = [&](ItemId item) {
            return std::span(odds).subspan(std::size_t{item - first} * classes_, classes_);
          };
          score_items(votes, first, last, [&](ItemId item, auto scores) {
            const double top = highest(scores);
            const auto row = odds_of(item);
            for (std::size_t k = 0; k < scores.size(); ++k) {
              if (k < row.size()) row[k] = static_cast<float>(scores[k] - top);
            }
          });
          exponentiate(odds);
          for (ItemId item = first; item < last; ++item) {
            if (votes.gold(item) == kNoClass)
              labels[item] = draw_class(odds_of(item), share, mean.row(item), random);
          }
        }
      });
}

Parameters joint_parameters(ConfusionModel confusion, std::span<const double> weights,
                            Hinge hinge) {
  Parameters parameters;
  std::move(confusion).write(parameters);
  parameters.set_per_worker(kWeightBlock, 1, {weights.begin(), weights.end()});
  hinge.write(parameters);
  return parameters;
}

Posterior predict_joint(const Votes& votes, const Parameters& parameters,
                        const Options& /*options*/, Context& context) {
  return JointModel::read(parameters, votes, context).posterior(votes, context);
}

// The hinge is no sum over votes. Its part of the log-odds is shared out in proportion to what each
// vote adds to the weighted lead of the chosen class over the rival, so that the evidence still
// sums to the log-odds, apart from the class prior.
void joint_evidence(const Votes& votes, const Fit& fit, const Contest& contest,
                    std::span<double> out) {
  fallback_evidence(votes, fit, contest, out);
  const auto weights = fit.parameters.per_worker(kWeightBlock, votes.workers(), 1);
  const Hinge hinge = Hinge::read(fit.parameters);
  double slope = 0;
  with_class_scores(votes.classes(), [&](auto& scores) {
    scores.tally(votes.on(contest.item), weights);
    const double difference = scores[contest.chosen] - scores[contest.rival];
    if (difference == 0) return;
    slope = (hinge.loss(scores.lead(contest.rival)) - hinge.loss(scores.lead(contest.chosen))) /
            difference;
  });
  double* evidence = out.data();
  for (const auto [worker, label] : votes.on(contest.item)) {
    if (label == contest.chosen) *evidence += slope * weights[worker];
    if (label == contest.rival) *evidence -= slope * weights[worker];
    ++evidence;
  }
}

}  // namespace crowd
