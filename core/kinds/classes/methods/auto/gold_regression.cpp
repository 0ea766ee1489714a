// The regression is fitted under several normal priors around "no change", from tight to loose, and
// the fits are averaged by how well each predicts held-out gold. So a little gold moves little,
// unless it plainly shows the votes to be wrong.

#include "core/kinds/classes/methods/auto/gold_regression.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/math/lbfgs.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

constexpr std::string_view kPowersBlock = "gold_calibration";       // The powers, then any offsets.
constexpr std::string_view kGoldConfusionBlock = "gold_confusion";  // [given * classes + true]
constexpr std::string_view kGoldWeightBlock = "gold_weight";        // Per worker.

constexpr std::size_t kViews = ItemViews::kViews;
constexpr std::size_t kMostConfusedClasses = 16;
// Factors on the tuning's deviations.
struct Looseness {
  double of_answer;  // The power of the calibrated answer, and the offsets.
  double of_rest;
};
// The last is for votes that say little, where the gold's own class shares are the best guide.
constexpr auto kLooseness =
    std::to_array<Looseness>({{0.2, 0.2}, {0.45, 0.45}, {1, 1}, {2.5, 0.15}});
constexpr std::size_t kFolds = 5;
// Cross-validation stops after the fold that reaches so many examples.
constexpr std::size_t kEnoughHeldOut = 400;

}  // namespace

void GoldRegression::predict(const Votes& votes, const Posterior& slots, ItemId item,
                             std::span<const double> logs, std::vector<double>& chances) const {
  const double* const x = coefficients_.data();
  chances.resize(logs.size() / kViews);
  for (std::size_t slot = 0; slot < chances.size(); ++slot) {
    chances[slot] = kViews + slot < confusion_at_ ? x[kViews + slot] : 0;
    for (std::size_t view = 0; view < kViews; ++view) {
      chances[slot] += x[view] * logs[(slot * kViews) + view];
    }
  }
  const auto on_item = votes.on(item);
  const double share = 1 / static_cast<double>(on_item.size());
  for (const auto [worker, label] : on_item) {
    if (weights_at_ < coefficients_.size()) {
      chances[slots.slot_of(item, label)] += std::sqrt(share) * x[weights_at_ + worker];
    }
    for (std::size_t k = 0; confusion_at_ < weights_at_ && k < chances.size(); ++k) {
      chances[k] += share * x[confusion_at_ + (label * chances.size()) + k];
    }
  }
  softmax_slots(chances, static_cast<double>(slots.classes() - slots.row(item).size()));
}

// Maximises the likelihood of examples under a normal prior. It works in units of the prior's
// standard deviations, on the coefficients that the examples touch.
class GoldRegression::Trainer {
 public:
  Trainer(const Votes& votes, const Posterior& slots, std::span<const Example> examples,
          GoldRegression unchanged, std::span<const double> deviations, Runtime& runtime)
      : votes_(votes),
        slots_(slots),
        examples_(examples),
        runtime_(runtime),
        unchanged_(std::move(unchanged)),
        trial_(unchanged_),
        slope_(deviations.size()) {
    for (std::size_t at = 0; at < deviations.size(); ++at) {
      if (deviations[at] > 0) free_.emplace_back(at, deviations[at]);
    }
  }

  // With the deviations times `looseness`, on the examples for which uses(index) holds.
  template <class Uses>
  const GoldRegression& train(Looseness looseness, const Uses& uses) {
    const auto deviation_of = [&](std::size_t at) {
      const auto [place, deviation] = free_[at];
      const bool is_answer = place == 0 || (place >= kViews && place < trial_.confusion_at_);
      return deviation * (is_answer ? looseness.of_answer : looseness.of_rest);
    };
    const auto move_to = [&](std::span<const double> x) {
      for (std::size_t at = 0; at < x.size(); ++at) {
        const std::size_t place = free_[at].first;
        trial_.coefficients_[place] = unchanged_.coefficients_[place] + (deviation_of(at) * x[at]);
        slope_[place] = 0;
      }
    };
    const auto loss = [&](std::span<const double> x, std::span<double> gradient) {
      move_to(x);
      double value = 0;
      for (std::size_t at = 0; at < examples_.size(); ++at) {
        runtime_.poll(512 + (32 * votes_.on(examples_[at].item).size()));
        if (uses(at)) value += add_slope(examples_[at]);
      }
      for (std::size_t at = 0; at < x.size(); ++at) {
        gradient[at] = x[at] + (deviation_of(at) * slope_[free_[at].first]);
        value += x[at] * x[at] / 2;
      }
      return value;
    };
    std::vector<double> x(free_.size());
    const auto size = static_cast<double>(examples_.size());
    std::vector<float> scale(x.size());
    for (std::size_t at = 0; at < x.size(); ++at) {
      scale[at] = static_cast<float>(1 / (1 + (deviation_of(at) * deviation_of(at) * size / 4)));
    }
    minimise(loss, x, scale, {.max_iter = 100, .tol = 1e-5 * size}, runtime_);
    move_to(x);
    return trial_;
  }

 private:
  // Returns the example's loss.
  double add_slope(const Example& example) {
    const ItemId item = example.item;
    trial_.predict(votes_, slots_, item, example.logs, chances_);
    const std::size_t answer = slots_.slot_of(item, votes_.gold(item));
    const double loss = -std::log(std::max(chances_[answer], 1e-300));
    if (const std::size_t unlisted = slots_.classes() - slots_.row(item).size(); unlisted > 0) {
      chances_.back() *= static_cast<double>(unlisted);
    }
    chances_[answer] -= 1;
    for (std::size_t slot = 0; slot < chances_.size(); ++slot) {
      if (kViews + slot < trial_.confusion_at_) slope_[kViews + slot] += chances_[slot];
      for (std::size_t view = 0; view < kViews; ++view) {
        slope_[view] += chances_[slot] * example.logs[(slot * kViews) + view];
      }
    }
    if (trial_.weights_at_ == slope_.size()) return loss;
    const double share = 1 / static_cast<double>(votes_.on(item).size());
    const std::size_t confused = trial_.confusion_at_ < trial_.weights_at_ ? chances_.size() : 0;
    for (const auto [worker, label] : votes_.on(item)) {
      slope_[trial_.weights_at_ + worker] +=
          std::sqrt(share) * chances_[slots_.slot_of(item, label)];
      for (std::size_t k = 0; k < confused; ++k) {
        slope_[trial_.confusion_at_ + (label * confused) + k] += share * chances_[k];
      }
    }
    return loss;
  }

  const Votes& votes_;
  const Posterior& slots_;
  std::span<const Example> examples_;
  Runtime& runtime_;
  GoldRegression unchanged_;
  GoldRegression trial_;
  std::vector<std::pair<std::size_t, double>> free_;  // A coefficient's place and deviation.
  std::vector<double> slope_;
  std::vector<double> chances_;
};

GoldRegression GoldRegression::fit(const Votes& votes, const Posterior& slots,
                                   std::span<const Example> examples, const AutoTuning& tuning,
                                   std::vector<std::vector<double>>& held_out, Runtime& runtime) {
  const std::size_t classes = slots.is_sparse() ? 0 : votes.classes();
  GoldRegression unchanged;
  std::vector deviations(kViews, tuning.gold_powers);
  unchanged.confusion_at_ = kViews + classes;
  deviations.resize(unchanged.confusion_at_, tuning.gold_offsets);
  unchanged.weights_at_ =
      unchanged.confusion_at_ + (classes <= kMostConfusedClasses ? classes * classes : 0);
  deviations.resize(unchanged.weights_at_, tuning.gold_confusion);
  deviations.resize(unchanged.weights_at_ + votes.workers());
  for (const Example& example : examples) {
    for (const Vote& vote : votes.on(example.item)) {
      deviations[unchanged.weights_at_ + vote.worker] = tuning.gold_weights;
    }
  }
  unchanged.coefficients_.resize(deviations.size());
  unchanged.coefficients_[0] = 1;
  Trainer trainer(votes, slots, examples, unchanged, deviations, runtime);

  std::array<double, kLooseness.size()> shares{};  // First the log-likelihood of the held-out gold.
  std::array<std::vector<std::vector<double>>, kLooseness.size()> chances;
  for (std::size_t prior = 0; prior < shares.size(); ++prior) {
    chances[prior].resize(examples.size());
    std::size_t tested = 0;
    for (std::size_t fold = 0; fold < kFolds && tested < kEnoughHeldOut; ++fold) {
      const GoldRegression& trained =
          trainer.train(kLooseness[prior], [&](std::size_t at) { return at % kFolds != fold; });
      for (std::size_t at = fold; at < examples.size(); at += kFolds, ++tested) {
        const ItemId item = examples[at].item;
        trained.predict(votes, slots, item, examples[at].logs, chances[prior][at]);
        shares[prior] +=
            std::log(std::max(chances[prior][at][slots.slot_of(item, votes.gold(item))], 1e-300));
      }
    }
  }
  softmax(shares);

  GoldRegression mean = unchanged;
  mean.coefficients_[0] = 0;
  held_out.assign(examples.size(), {});
  const auto add = [](std::vector<double>& sum, double share, std::span<const double> part) {
    sum.resize(part.size());
    for (std::size_t at = 0; at < part.size(); ++at) sum[at] += share * part[at];
  };
  for (std::size_t prior = 0; prior < shares.size(); ++prior) {
    add(mean.coefficients_, shares[prior],
        trainer.train(kLooseness[prior], [](std::size_t) { return true; }).coefficients_);
    for (std::size_t at = 0; at < examples.size(); ++at) {
      add(held_out[at], shares[prior], chances[prior][at]);
    }
  }
  return mean;
}

GoldRegression GoldRegression::fit_power(const Votes& votes, const Posterior& slots,
                                         std::span<const Example> examples, Runtime& runtime) {
  GoldRegression unchanged;
  unchanged.confusion_at_ = unchanged.weights_at_ = kViews;
  unchanged.coefficients_ = {1, 0, 0, 0};
  constexpr std::array<double, kViews> kDeviations = {0.4};
  GoldRegression fitted = Trainer(votes, slots, examples, unchanged, kDeviations, runtime)
                              .train({1, 1}, [](std::size_t) { return true; });
  fitted.coefficients_[0] = std::max(fitted.coefficients_[0], 0.05);
  return fitted;
}

GoldRegression GoldRegression::read(const Parameters& parameters, const Votes& votes) {
  GoldRegression stored;
  if (!parameters.has(kPowersBlock)) return stored;
  const auto append = [&](std::span<const double> values) {
    for (const double value : values) stored.coefficients_.push_back(std::clamp(value, -1e3, 1e3));
    return stored.coefficients_.size();
  };
  const std::size_t classes = votes.classes();
  const bool has_offsets = parameters.blocks().find(kPowersBlock)->second.width != kViews;
  stored.weights_at_ = stored.confusion_at_ =
      append(parameters.shared(kPowersBlock, kViews + (has_offsets ? classes : 0)));
  if (parameters.has(kGoldConfusionBlock) && classes <= kMostConfusedClasses) {
    stored.weights_at_ = append(parameters.shared(kGoldConfusionBlock, classes * classes));
  }
  if (parameters.has(kGoldWeightBlock)) {
    append(parameters.per_worker(kGoldWeightBlock, votes.workers(), 1));
  }
  return stored;
}

void GoldRegression::write(Parameters& parameters) const {
  if (empty()) return;
  const double* const first = coefficients_.data();
  parameters.set_shared(kPowersBlock, {first, first + confusion_at_});
  if (confusion_at_ < weights_at_) {
    parameters.set_shared(kGoldConfusionBlock, {first + confusion_at_, first + weights_at_});
  }
  if (weights_at_ < coefficients_.size()) {
    parameters.set_per_worker(kGoldWeightBlock, 1,
                              {first + weights_at_, first + coefficients_.size()}, {0});
  }
}

double GoldRegression::weight_of(const Parameters& parameters, const Votes& votes,
                                 WorkerId worker) {
  if (!parameters.has(kGoldWeightBlock)) return 0;
  return parameters.per_worker(kGoldWeightBlock, votes.workers(), 1)[worker];
}

}  // namespace crowd
