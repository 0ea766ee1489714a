#include "core/kinds/ratings/estimates.h"

#include <array>

#include "core/base/text.h"
#include "core/engine/large_arrays.h"
#include "core/kinds/ratings/gold.h"
#include "core/math/distributions.h"

namespace crowd::ratings {
namespace {

// Turns the model into values and intervals. An interval is where more raters of this kind would
// land: it adds the doubt about the item, about its raters, and about the whole panel's scale.
class ModelEstimator {
 public:
  ModelEstimator(const Ratings& ratings, const RaterModel& model, const GoldLine& line,
                 double level)
      : ratings_(ratings),
        model_(model),
        line_(line),
        own_reach_(student_reach(level, std::max(1.0, model.noise_degrees / 2))),
        least_(model.scale.least),
        most_(model.scale.most) {
    // Raters who round alike agree more closely than they know the value.
    const double rounding = model.scale.step * model.scale.step / 12;
    constexpr double kFewestToBeSure = 20;
    if (rounding > 0 && (model.tied_share < 1 || model.noise_degrees < kFewestToBeSure)) {
      rounding_ = rounding * std::exp(-model.noise / (2 * rounding));
    }
    line.items > 0 ? measure_gold(level) : measure_panel(level);
  }

  Estimate estimate(ItemId item, double median, std::vector<double>& precisions) const {
    // With few items, their spread is too uncertain to pull them together fully.
    constexpr double kItemsForPull = 4;
    constexpr double kNegligible = 1e-4;
    const Evidence evidence = model_.weigh(item, precisions);
    const double variance = model_.variance_given(evidence);
    const double pull = model_.rated_items / (model_.rated_items + kItemsForPull);
    const double x = evidence.total / (evidence.precision + (pull / model_.item_variance));
    double own = variance + rounding_;
    for (std::uint32_t row = ratings_.rows().starts[item]; const double precision : precisions) {
      const Rater& rater = model_.raters[ratings_.rows().workers[row++]];
      const double share = precision * rater.slope * variance;
      own += share * share * (rater.offset_variance + (rater.slope_variance * x * x));
    }
    const double reach = std::sqrt((own_reach_ * own_reach_ * line_.slope * line_.slope * own) +
                                   shift_reach_ + (tilt_reach_ * x * x));
    const double place = model_.centre + line_.shift + (line_.slope * x);
    const auto value_at = [&](double at) {
      return std::clamp(model_.scale.from_model(at), least_, most_);
    };
    // Raters who agree exactly get their value back, not one a rounding error away.
    const bool is_exact = (model_.tied_share == 1 && !line_.moves()) ||
                          (model_.noise < kNegligible / 100 &&
                           std::abs(place - model_.scale.to_model(median)) < kNegligible);
    const double value = is_exact ? median : value_at(place);
    if (is_exact && reach < kNegligible) return {value, value, value};
    return {value, std::min(value, value_at(place - reach)),
            std::max(value, value_at(place + reach))};
  }

 private:
  // Another panel would have another average offset and slope.
  void measure_panel(double level) {
    constexpr double kUsualSpread = 0.5;  // As a share of the noise; it is worth one rater.
    double shares = 0;
    double offsets = 0;
    double slopes = 0;
    for (WorkerId worker = 0; worker < model_.raters.size(); ++worker) {
      const Rater& rater = model_.raters[worker];
      if (worker != ratings_.answers().anonymous) shares += rater.share * rater.share;
      offsets += rater.share * ((rater.offset * rater.offset) + rater.offset_variance);
      slopes += rater.share * (((rater.slope - 1) * (rater.slope - 1)) + rater.slope_variance);
    }
    if (shares < 1e-12) return;
    const double panel = 1 / shares;
    const double factor = std::pow(student_reach(level, panel) / panel, 2);
    shift_reach_ = factor * ((panel * offsets) + (kUsualSpread * model_.noise));
    tilt_reach_ = factor * ((panel * slopes) + (kUsualSpread * model_.noise));
  }

  // The gold shows how far the results are off, also where all raters err alike.
  void measure_gold(double level) {
    const double factor = std::pow(student_reach(level, line_.items - 2), 2);
    const double expected =
        own_reach_ * own_reach_ * line_.slope * line_.slope * line_.own_variance;
    const double of_line = factor * line_.residual_variance / line_.items;
    shift_reach_ = of_line + std::max(0.0, (factor * line_.residual_variance) - expected);
    tilt_reach_ = of_line / model_.item_variance;
    for (const double gold : ratings_.answers().gold.numbers.front()) {
      least_ = std::min(least_, gold);
      most_ = std::max(most_, gold);
    }
    // Gold that the line takes past the raters' range shows that the range is no limit.
    if (!line_.moves()) return;
    const auto moved = [&](double value) {
      const double place = model_.scale.to_model(value) - model_.centre;
      return model_.scale.from_model(model_.centre + line_.shift + (line_.slope * place));
    };
    const auto [low, high] = std::minmax({moved(model_.scale.least), moved(model_.scale.most)});
    if (least_ < model_.scale.least) least_ = std::min(least_, low);
    if (most_ > model_.scale.most) most_ = std::max(most_, high);
  }

  const Ratings& ratings_;
  const RaterModel& model_;
  GoldLine line_;
  double own_reach_;  // In standard errors.
  double least_;
  double most_;
  double rounding_ = 0;
  double shift_reach_ = 0;  // Both are squared.
  double tilt_reach_ = 0;
};

// The value that splits the item's raters, each weighted by 1 over their noise.
double weighted_median(const Ratings& ratings, const RaterModel& model, ItemId item) {
  std::vector<std::pair<double, double>> answers;
  double half = 0;
  for (const std::uint32_t row : ratings.rows().of(item)) {
    answers.emplace_back(ratings.values()[row],
                         1 / std::sqrt(model.raters[ratings.rows().workers[row]].noise));
    half += answers.back().second / 2;
  }
  std::ranges::sort(answers);
  const double tie = 1e-9 * half;
  for (std::size_t at = 0; at + 1 < answers.size(); ++at) {
    half -= answers[at].second;
    if (half < -tie) return answers[at].first;
    if (half <= tie) return (answers[at].first + answers[at + 1].first) / 2;
  }
  return answers.back().first;
}

// Facts that are looked up, not judged: many answers are equal, and the others far off.
bool is_right_or_wild(const RaterModel& model) {
  return model.scale.is_fine && model.tied_share > 0.4 &&
         (model.scale.is_log || model.wild_share > 0.03);
}

template <class Body>
void for_rated_items(const Ratings& ratings, Runtime& runtime, const Body& body) {
  for_item_ranges(ratings.rows().starts, 32, runtime, [&](ItemId begin, ItemId end) {
    std::vector<double> scratch;
    for (ItemId item = begin; item < end; ++item) {
      if (ratings.rows().has(item)) body(item, scratch);
    }
  });
}

void estimate_by_model(const Ratings& ratings, const Options& options, bool pins_gold,
                       RatingFit& fit, Runtime& runtime) {
  RaterModel& model = *fit.model;
  model.fit(round_limit(options), {}, runtime);
  const bool takes_median = is_right_or_wild(model);
  GoldLine line;
  if (pins_gold && ratings.answers().gold.size() > 0) {
    std::vector<ItemId> rated;
    std::vector<ItemId> gold;
    for (ItemId item = 0; item < ratings.items(); ++item) {
      if (ratings.rows().has(item)) rated.push_back(item);
      if (ratings.gold(item)) gold.push_back(item);
    }
    const std::string_view sample = options.text("gold_sample");
    const bool looks_picked =
        sample == "unknown" && is_unlike_the_rest(ratings, gold, rated, runtime);
    if (looks_picked) {
      fit.notes.emplace_back(
          "the gold looks picked, so the other items keep the raters' scale; if it is a random "
          "sample, pass gold_sample=random");
    }
    line = learn_from_gold(ratings, model, round_limit(options),
                           sample != "picked" && !looks_picked && !takes_median, runtime);
  }
  const ModelEstimator estimator(ratings, model, line, options.real("level"));
  for_rated_items(ratings, runtime, [&](ItemId item, std::vector<double>& scratch) {
    Estimate& found = fit.estimates[item] = estimator.estimate(item, fit.medians[item], scratch);
    if (!takes_median) return;
    found.value = weighted_median(ratings, model, item);
    found = {found.value, std::min(found.low, found.value), std::max(found.high, found.value)};
  });

  if (model.scale.is_log) {
    fit.notes.emplace_back(
        "the values span orders of magnitude, so their logarithms are modelled, and offsets and "
        "noises are in natural logarithms");
  }
  if (takes_median) {
    fit.notes.emplace_back(
        "answers are either equal or far apart, so each value is a median, weighted by precision");
  }
  if (line.moves()) {
    const ValueScale& scale = model.scale;
    fit.notes.push_back(concat("the values are moved to the gold's scale: the raters' ",
                               format_digits(scale.from_model(model.centre), 4), " is its ",
                               format_digits(scale.from_model(model.centre + line.shift), 4),
                               ", with a slope of ", format_fixed(line.slope, 2),
                               "; if the gold is no random sample, pass gold_sample=picked"));
  }
}

// With Student's interval.
void estimate_by_mean(const Ratings& ratings, double level, RatingFit& fit, Runtime& runtime) {
  std::vector<double> reaches;  // By the number of ratings; quantiles are slow.
  for (ItemId item = 0; item < ratings.items(); ++item) {
    const std::span<const double> values = ratings.on(item);
    runtime.poll(4 * values.size());
    if (values.empty()) continue;
    const double mean = fit.estimates[item].value = mean_of(values);
    if (values.size() < 2) continue;
    const auto count = static_cast<double>(values.size());
    reaches.resize(std::max(reaches.size(), values.size() + 1));
    if (reaches[values.size()] == 0) reaches[values.size()] = student_reach(level, count - 1);
    const double reach = reaches[values.size()] * std::sqrt(variance_of(values) / count);
    fit.estimates[item] = {mean, mean - reach, mean + reach};
  }
}

std::unique_ptr<RaterModel> start_model(const Ratings& ratings, std::span<const double> medians,
                                        Runtime& runtime) {
  const ItemStarts starts = ratings.rows().starts;
  const auto has_two = [](std::uint32_t begin, std::uint32_t end) { return end - begin > 1; };
  if (std::ranges::adjacent_find(starts, has_two) == starts.end()) return nullptr;
  const double votes = ratings.rows().size();
  const double workers = ratings.workers();
  runtime.require_memory((20 * votes) + (60.0 * ratings.items()) + (sizeof(Rater) * workers) +
                             ItemSweep::bytes(votes, 8 * workers, 16),
                         "the model of the raters");
  return std::make_unique<RaterModel>(ratings, medians, value_scale(ratings, medians, runtime),
                                      runtime);
}

}  // namespace

RatingFit fit_ratings(const Ratings& ratings, const Options& options, bool pins_gold,
                      Runtime& runtime) {
  RatingFit fit;
  fit.medians = ratings.medians(runtime);
  const std::string_view method = options.text("method");
  if (method == "auto") fit.model = start_model(ratings, fit.medians, runtime);
  assign_zeros(fit.estimates, ratings.items(), runtime);
  if (fit.model) {
    estimate_by_model(ratings, options, pins_gold, fit, runtime);
  } else if (method == "mean") {
    estimate_by_mean(ratings, options.real("level"), fit, runtime);
  } else {
    for (ItemId item = 0; item < ratings.items(); ++item)
      fit.estimates[item].value = fit.medians[item];
  }
  for (ItemId item = 0; pins_gold && item + 1 < ratings.answers().gold.starts.size(); ++item) {
    if (const auto gold = ratings.gold(item)) fit.estimates[item] = {*gold, *gold, *gold};
  }
  return fit;
}

std::unique_ptr<RaterModel> fit_rater_model(const Ratings& ratings, std::span<const double> medians,
                                            Runtime& runtime) {
  constexpr std::array kSpecs = {kRatingRoundsOption, kRatingTolOption};
  auto model = start_model(ratings, medians, runtime);
  if (model) model->fit(round_limit(Options().resolve(kSpecs, "")), {}, runtime);
  return model;
}

}  // namespace crowd::ratings
