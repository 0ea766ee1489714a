#include "core/kinds/ratings/gold.h"

#include <array>

namespace crowd::ratings {
namespace {

constexpr double kFewestForLine = 10;
constexpr double kLeastSpread = 0.1;  // Of the gold's items, as a share of all items' variance.

// James and Stein's rule: a departure within the noise is dropped, and a clear one is kept.
double shrunk(double departure, double variance) {
  constexpr double kNoiseVariances = 3;
  const double square = departure * departure;
  if (square <= kNoiseVariances * variance) return 0;
  return departure * (1 - (kNoiseVariances * variance / square));
}

GoldLine line_through(const Ratings& ratings, const RaterModel& model, std::span<const ItemId> gold,
                      Runtime& runtime) {
  std::vector<double> places;
  std::vector<double> errors;
  std::vector<double> scratch;
  GoldLine line{.items = static_cast<double>(gold.size())};
  for (const ItemId item : gold) {
    const Evidence evidence = model.weigh(item, scratch);
    runtime.poll(8 * scratch.size());
    places.push_back(model.variance_given(evidence) * evidence.total);
    errors.push_back(model.scale.to_model(ratings.gold(item).value_or(0)) - model.centre -
                     places.back());
    line.own_variance += model.variance_given(evidence) / line.items;
  }
  const double mean_place = mean_of(places);
  const double mean_error = mean_of(errors);
  const double squares = std::max(variance_of(places) * (line.items - 1), kLeastNoise);
  double products = 0;
  for (std::size_t at = 0; at < gold.size(); ++at) {
    products += (places[at] - mean_place) * (errors[at] - mean_error);
  }
  const double unexplained =
      (variance_of(errors) * (line.items - 1)) - (products * products / squares);
  const double variance = std::max(unexplained, 0.0) / (line.items - 2);
  // Gold from one stretch of the scale, or all alike, says nothing about the slope.
  const auto known = [&](ItemId item) { return ratings.gold(item); };
  const bool spans_scale = variance_of(places) >= kLeastSpread * model.item_variance &&
                           std::ranges::count(gold, known(gold.front()), known) < std::ssize(gold);
  const double tilt = spans_scale ? shrunk(products / squares, variance / squares) : 0;
  line.slope = 1 + tilt;
  const double level_variance = spans_scale ? variance : variance_of(errors);
  line.shift = shrunk(mean_error, level_variance / line.items) - (tilt * mean_place);
  for (std::size_t at = 0; at < gold.size(); ++at) {
    const double residual = errors[at] - line.shift - (tilt * places[at]);
    line.residual_variance += residual * residual / (line.items - 2);
  }
  return line;
}

}  // namespace

GoldLine learn_from_gold(const Ratings& ratings, RaterModel& model, const RoundLimit& limit,
                         bool moves_scale, Runtime& runtime) {
  std::vector<ItemId> gold;
  for (ItemId item = 0; item < ratings.items(); ++item) {
    if (ratings.rows().has(item) && ratings.gold(item)) gold.push_back(item);
  }
  if (gold.empty()) return {};
  moves_scale = moves_scale && static_cast<double>(gold.size()) >= kFewestForLine;
  const GoldLine line = moves_scale ? line_through(ratings, model, gold, runtime) : GoldLine();
  // Gold that the panel does not follow would only make every rater look noisy.
  const double explained = line.slope * line.slope * model.item_variance;
  if (explained <= line.residual_variance) return line;

  std::vector<double> pins(ratings.items(), NAN);
  for (const ItemId item : gold) {
    const double place = model.scale.to_model(ratings.gold(item).value_or(0)) - model.centre;
    pins[item] = model.centre + ((place - line.shift) / line.slope);
  }
  model.fit(limit, pins, runtime);
  return moves_scale ? line_through(ratings, model, gold, runtime) : line;
}

bool is_unlike_the_rest(const Ratings& ratings, std::span<const ItemId> gold,
                        std::span<const ItemId> rated, Runtime& runtime) {
  constexpr double kClearErrors = 3.5;  // Standard errors.
  const auto differs = [&](const auto& measure) {
    std::vector<double> all;
    std::vector<double> own;
    for (const ItemId item : rated) {
      runtime.poll(16 + ratings.on(item).size());
      all.push_back(measure(ratings.on(item)));
      if (std::ranges::binary_search(gold, item)) own.push_back(all.back());
    }
    if (own.empty() || own.size() == all.size()) return false;
    const double variance =
        std::max(variance_of(all), variance_of(own)) *
        ((1 / static_cast<double>(own.size())) - (1 / static_cast<double>(all.size())));
    return std::abs(mean_of(own) - mean_of(all)) > kClearErrors * std::sqrt(variance);
  };
  return differs(mean_of) ||
         differs([](std::span<const double> values) { return std::sqrt(variance_of(values)); });
}

}  // namespace crowd::ratings
