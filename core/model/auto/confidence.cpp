#include "core/model/auto/confidence.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/math/lbfgs.h"
#include "core/model/item_sweep.h"

namespace crowd {
namespace {

constexpr std::string_view kSharedErrorBlock = "shared_error";  // The discount and the retreat.
constexpr std::string_view kGoldBlock = "gold_calibration";
constexpr std::size_t kViews = 4;

// An item's probabilities by each view, one per slot.
class ItemViews {
 public:
  ItemViews(const Votes& votes, const Posterior& slots, double weights_say,
            const Calibration& calibration)
      : votes_(votes), slots_(slots), say_(weights_say), calibration_(calibration) {}

  // The answer without gold.
  std::vector<double>& pool(ItemId item, const Opinion& opinion) {
    const auto on_item = votes_.on(item);
    unlisted_ = static_cast<double>(slots_.classes() - slots_.row(item).size());
    coolness_ = 1 / calibration_.temperature(on_item.size());
    auto& [pooled, records, weights, shares] = views_;
    mix(opinion, say_, pooled);
    shares.assign(pooled.size(), 0.0);
    for (const Vote& vote : on_item) shares[slots_.slot_of(item, vote.label)] += 1;
    for (std::size_t slot = 0; slot < pooled.size(); ++slot) {
      shares[slot] /= static_cast<double>(on_item.size());
      pooled[slot] += calibration_.retreat * (shares[slot] - pooled[slot]);
    }
    return pooled;
  }

  // The logs of all views, at [slot * kViews + view], kept away from minus infinity.
  void write_features(ItemId item, const Opinion& opinion, std::vector<double>& features) {
    const std::size_t slots = pool(item, opinion).size();
    mix(opinion, 0, views_[1]);
    mix(opinion, 1, views_[2]);
    const double floor = 0.01 / slots_.classes();
    features.resize(slots * kViews);
    for (std::size_t at = 0; at < features.size(); ++at) {
      features[at] = std::log(views_[at % kViews][at / kViews] + floor);
    }
  }

  double unlisted() const { return unlisted_; }

  // The last slot counts `unlisted` times, if that is not 0.
  static void softmax(std::span<double> scores, double unlisted) {
    const double top = *std::ranges::max_element(scores);
    double total = 0;
    for (double& score : scores) total += score = std::exp(score - top);
    if (unlisted > 0) total += (unlisted - 1) * scores.back();
    for (double& score : scores) score /= total;
  }

 private:
  void mix(const Opinion& opinion, double say, std::vector<double>& out) const {
    out.resize(opinion.by_records.size());
    for (std::size_t slot = 0; slot < out.size(); ++slot) {
      out[slot] =
          coolness_ * (((1 - say) * opinion.by_records[slot]) + (say * opinion.by_weights[slot]));
    }
    softmax(out, unlisted_);
  }

  const Votes& votes_;
  const Posterior& slots_;
  double say_;
  const Calibration& calibration_;
  double unlisted_ = 0;
  double coolness_ = 1;
  std::array<std::vector<double>, kViews> views_;
};

void regress(std::span<const double> coefficients, std::span<const double> features,
             double unlisted, std::vector<double>& chances) {
  const auto offsets = coefficients.subspan(kViews);
  chances.resize(features.size() / kViews);
  for (std::size_t slot = 0; slot < chances.size(); ++slot) {
    chances[slot] = slot < offsets.size() ? offsets[slot] : 0;
    for (std::size_t view = 0; view < kViews; ++view) {
      chances[slot] += coefficients[view] * features[(slot * kViews) + view];
    }
  }
  ItemViews::softmax(chances, unlisted);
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

}  // namespace

Calibration Calibration::read(const Parameters& parameters, const Votes& votes) {
  const auto shared = parameters.shared(kSharedErrorBlock, 2);
  Calibration calibration{std::clamp(shared[0], 0.0, 1.0), std::clamp(shared[1], 0.0, 1.0), {}};
  if (const auto found = parameters.blocks().find(kGoldBlock); found != parameters.blocks().end()) {
    const std::size_t width = found->second.width == kViews ? kViews : kViews + votes.classes();
    for (const double value : parameters.shared(kGoldBlock, width)) {
      calibration.from_gold.push_back(std::clamp(value, -1e3, 1e3));
    }
  }
  return calibration;
}

void Calibration::write(Parameters& parameters) const {
  parameters.set_shared(kSharedErrorBlock, {discount, retreat});
  if (!from_gold.empty()) parameters.set_shared(kGoldBlock, from_gold);
}

double error_correlation(const Votes& votes, const WorkerModel& model, const Posterior& slots,
                         Runtime& runtime) {
  constexpr std::size_t kEnoughVotes = 500000;
  constexpr double kPull = 5;  // Towards 0, for a handful of votes.
  const auto every = static_cast<ItemId>(1 + (votes.size() / kEnoughVotes));
  const Calibration none;
  ItemSweep sweep(votes, 2, 32, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    ItemViews views(votes, slots, model.weights_say(), none);
    const WorkerModel::Listener add = [&](ItemId item, const Opinion& opinion) {
      const auto on_item = votes.on(item);
      const auto count = static_cast<double>(on_item.size());
      const ClassId gold = votes.gold(item);
      const auto& belief = views.pool(item, opinion);
      for (std::size_t slot = 0; count > 1 && slot < slots.row(item).size(); ++slot) {
        const ClassId truth = slots.class_at(item, slot);
        const double chance = gold == kNoClass ? belief[slot] : (truth == gold ? 1 : 0);
        if (chance < 0.01) continue;
        double sum = 0;
        double squares = 0;
        for (const auto [worker, label] : on_item) {
          const double surprise = (label == truth ? 1 : 0) - model.accuracy(worker, truth);
          sum += surprise;
          squares += surprise * surprise;
        }
        table[0] += chance * ((sum * sum) - squares) / count;
        table[1] += chance * squares * (count - 1) / count;
      }
    };
    // Runs of 64 items, since a sheet may have a period of its own.
    for (ItemId first = begin; first < end; first = (first | 63) + 1) {
      if (first / 64 % every == 0) model.judge(first, std::min(end, (first | 63) + 1), slots, add);
    }
  });
  return std::max(0.0, sums[0] / (sums[1] + kPull));
}

void calibrate_on_gold(const Votes& votes, const WorkerModel& model, const Posterior& slots,
                       const HeldOutOpinions& opinions, const AutoTuning& tuning,
                       Calibration& calibration, Runtime& runtime) {
  struct Example {
    std::vector<double> features;
    std::size_t answer;
    double unlisted;
  };
  std::vector<Example> examples(opinions.size());
  ItemViews views(votes, slots, model.weights_say(), calibration);
  for (std::size_t at = 0; at < opinions.size(); ++at) {
    const auto& [item, opinion] = opinions[at];
    if (votes.on(item).size() > 100 || at % 256 == 255) runtime.poll();
    views.write_features(item, opinion, examples[at].features);
    examples[at].answer = slots.slot_of(item, votes.gold(item));
    examples[at].unlisted = views.unlisted();
  }

  std::vector<double> coefficients(kViews + (slots.is_sparse() ? 0 : votes.classes()));
  coefficients[0] = 1;
  const std::vector<double> unchanged = coefficients;
  std::vector<double> chances;
  const auto loss = [&](std::span<const double> x, std::span<double> gradient) {
    double value = 0;
    for (std::size_t at = 0; at < x.size(); ++at) {
      gradient[at] = (at < kViews ? tuning.gold_power_pull : tuning.gold_offset_pull) *
                     (x[at] - unchanged[at]);
      value += gradient[at] * (x[at] - unchanged[at]) / 2;
    }
    std::size_t step = 0;
    for (const auto& [features, answer, unlisted] : examples) {
      regress(x, features, unlisted, chances);
      value -= std::log(std::max(chances[answer], 1e-300));
      if (unlisted > 0) chances.back() *= unlisted;
      chances[answer] -= 1;
      for (std::size_t slot = 0; slot < chances.size(); ++slot) {
        runtime.poll_at(step++);
        if (x.size() > kViews) gradient[kViews + slot] += chances[slot];
        for (std::size_t view = 0; view < kViews; ++view) {
          gradient[view] += chances[slot] * features[(slot * kViews) + view];
        }
      }
    }
    return value;
  };
  const auto size = static_cast<double>(examples.size());
  const std::vector scale(coefficients.size(),
                          static_cast<float>(1 / (tuning.gold_power_pull + size)));
  minimise(loss, coefficients, scale, {.max_iter = 100, .tol = 1e-7 * size}, runtime);
  calibration.from_gold = std::move(coefficients);
}

void write_posterior(const Votes& votes, const WorkerModel& model, const Calibration& calibration,
                     Posterior& posterior, Runtime& runtime) {
  for_item_runs(votes, 32, runtime, [&](ItemId begin, ItemId end) {
    ItemViews views(votes, posterior, model.weights_say(), calibration);
    std::vector<double> features;
    std::vector<double> chances;
    model.judge(begin, end, posterior, [&](ItemId item, const Opinion& opinion) {
      if (calibration.from_gold.empty()) {
        write_row(item, views.pool(item, opinion), posterior);
        return;
      }
      views.write_features(item, opinion, features);
      regress(calibration.from_gold, features, views.unlisted(), chances);
      write_row(item, chances, posterior);
    });
  });
}

}  // namespace crowd
