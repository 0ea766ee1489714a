#include "core/kinds/ratings/rater_model.h"

#include <array>
#include <utility>

#include "core/engine/large_arrays.h"

namespace crowd::ratings {
namespace {

constexpr double kWildVariances = 9;
constexpr double kWildItemSpreads = 12;  // Times the squared median distance from the median.
// How many answers, raters or items each prior is worth.
constexpr double kNoisePull = 15;
constexpr double kSpreadPull = 4;
constexpr double kItemPull = 3;
constexpr double kUsualSpread = 0.1;  // Of offsets and slopes, as a share of the noise.
constexpr double kWidestSlopes = 0.25;

// A rater's sums over answers, each weighted by its fading. r is the residual, x the item's place
// with the prior and z without, and f the share of z that other answers decide.
enum RaterSum : std::uint8_t { kOne, kF, kSquares, kR, kRX, kFX, kXZ, kFXZ, kRaterSums };
// The table begins with these.
enum Total : std::uint8_t { kPlaces, kPlaceSquares, kVariances, kChanges, kWild };

double fading(double squared_error, double wild) {
  const double kept = wild / squared_error;
  return squared_error <= wild ? 1 : kept * kept;
}

double squared_error(const Rater& rater, double answer, double place, double variance) {
  const double residual = answer - rater.offset - (rater.slope * place);
  return (residual * residual) + (rater.slope * rater.slope * variance) + rater.offset_variance +
         (rater.slope_variance * place * place);
}

}  // namespace

struct RaterModel::Totals {
  double mean_place;
  double place_squares;  // About their mean, with their variances.
};

RaterModel::RaterModel(const Ratings& ratings, std::span<const double> medians,
                       const ValueScale& of_scale, Runtime& runtime)
    : scale(of_scale), rows_(ratings.rows()), counts_(ratings.count_by_worker(runtime)) {
  constexpr double kLargestSquare = 25;
  assign_zeros(answers_, rows_.size(), runtime);
  assign_zeros(items_, ratings.items(), runtime);
  enum : std::uint8_t { kItems, kMedians, kMedianSquares, kResiduals, kShared, kTied, kSums };
  ItemSweep sweep(rows_.starts, kSums, 16, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    std::vector<double> distances;
    for (ItemId item = begin; item < end; ++item) {
      if (!rows_.has(item)) continue;
      const double median = items_[item].place = scale.to_model(medians[item]);
      double squares = 0;
      double tied = 0;
      distances.resize(rows_.of(item).size());
      for (std::uint32_t row = rows_.starts[item]; double& distance : distances) {
        answers_[row] = scale.to_model(ratings.values()[row]);
        distance = std::abs(answers_[row++] - median);
        squares += std::min(distance * distance, kLargestSquare);
        tied += distance == 0 ? 1 : 0;
      }
      const double usual = std::min(median_of(distances), 1e18);
      // Of two answers, or of equal ones, none can be the odd one out.
      const bool has_no_outlier = distances.size() == 2 || (distances.size() > 2 && squares == 0);
      items_[item].wild =
          has_no_outlier ? INFINITY : static_cast<float>(kWildItemSpreads * usual * usual);
      table[kItems] += 1;
      table[kMedians] += median;
      table[kMedianSquares] += median * median;
      table[kResiduals] += squares;
      if (distances.size() < 2) continue;
      table[kShared] += static_cast<double>(distances.size());
      table[kTied] += tied;
    }
  });
  rated_items = sums[kItems];
  noise_degrees = rows_.size() - rated_items;
  tied_share = sums[kTied] / sums[kShared];
  centre = sums[kMedians] / rated_items;
  shift_ = -centre;
  item_variance = std::max((sums[kMedianSquares] / rated_items) - (centre * centre), 0.1);
  noise = std::max(sums[kResiduals] / noise_degrees, kLeastNoise);
  offset_spread_ = slope_spread_ = kUsualSpread * noise;
  raters.assign(ratings.workers(), {.precision = 1 / noise,
                                    .wild = (kWildVariances * noise) + (scale.step * scale.step),
                                    .noise = noise});
}

Evidence RaterModel::weigh(ItemId item, std::vector<double>& precisions) const {
  const Item& last = items_[item];
  const double place = place_of(last);
  Evidence evidence;
  precisions.resize(rows_.of(item).size());
  for (std::uint32_t row = rows_.starts[item]; double& precision : precisions) {
    const Rater& rater = raters[rows_.workers[row]];
    const double said = answers_[row++] - centre;
    precision = rater.precision * fading(squared_error(rater, said, place, last.variance),
                                         std::max<double>(rater.wild, last.wild));
    evidence.precision += precision * rater.slope * rater.slope;
    evidence.total += precision * rater.slope * (said - rater.offset);
  }
  return evidence;
}

void RaterModel::add_item(ItemId item, double pin, std::vector<double>& scratch, double* table) {
  const Evidence evidence = weigh(item, scratch);
  const double last_place = place_of(items_[item]);
  const double last_variance = items_[item].variance;
  const double variance = variance_given(evidence);
  const double place = variance * evidence.total;
  const double change = place - std::exchange(items_[item].place, place);
  items_[item].variance = static_cast<float>(std::min(variance, 1e30));
  table[kPlaces] += place;
  table[kPlaceSquares] += place * place;
  table[kVariances] += variance;
  table[kChanges] += change * change;

  const bool is_pinned = !std::isnan(pin);
  if (scratch.size() < 2 && !is_pinned) return;
  const double inverse = is_pinned ? 0 : 1 / std::max(evidence.precision, 1e-200);
  const double x = is_pinned ? pin - centre : place;
  const double z = is_pinned ? x : evidence.total * inverse;
  for (std::uint32_t row = rows_.starts[item]; const double precision : scratch) {
    const WorkerId worker = rows_.workers[row];
    const Rater& rater = raters[worker];
    const double said = answers_[row++] - centre;
    const double error =
        squared_error(rater, said, is_pinned ? x : last_place, is_pinned ? 0 : last_variance);
    double u = 1;
    if (error > rater.wild) {
      u = fading(error, rater.wild);
      table[kWild] += u < 0.5 ? 1 : 0;
    }
    const double r = said - rater.offset - (rater.slope * z);
    const double f = 1 - (precision * rater.slope * rater.slope * inverse);
    const double doubt = rater.offset_variance + (rater.slope_variance * x * x);
    const std::array<double, kRaterSums> terms = {
        1, f, (r * r) + (f * f * doubt), r, r * x, f * x, x * z, f * x * z};
    double* const sums = table + ((std::size_t{worker} + 1) * kRaterSums);
    for (std::size_t at = 0; at < kRaterSums; ++at) sums[at] += u * terms[at];
  }
}

// One step for all raters at once. It is at most half a Newton step, since two raters who moved
// fully towards each other would only swap places.
void RaterModel::update_raters(const double* table) {
  const auto sums_of = [&](std::size_t worker) { return table + ((worker + 1) * kRaterSums); };
  double squares = 0;
  double degrees = 0;
  for (std::size_t worker = 0; worker < raters.size(); ++worker) {
    squares += sums_of(worker)[kSquares];
    degrees += sums_of(worker)[kF];
  }
  if (degrees > 0) noise = std::max(squares / degrees, kLeastNoise);

  double offsets = kSpreadPull * kUsualSpread * noise;
  double slopes = offsets;
  for (std::size_t worker = 0; worker < raters.size(); ++worker) {
    const double* const sums = sums_of(worker);
    Rater& rater = raters[worker];
    rater.noise = ((kNoisePull * noise) + sums[kSquares]) / (kNoisePull + sums[kF]);
    const double offset_pull = rater.noise / offset_spread_;
    const double slope_pull = rater.noise / slope_spread_;
    const double known = std::max(sums[kF], 0.0);
    const double known_slope = std::max(sums[kFXZ], 0.0);
    const double step =
        (sums[kR] - (offset_pull * rater.offset)) / (std::min(sums[kOne], 2 * known) + offset_pull);
    rater.offset += step;
    rater.slope += (sums[kRX] - (step * sums[kFX]) - (slope_pull * (rater.slope - 1))) /
                   (std::min(sums[kXZ], 2 * known_slope) + slope_pull);
    rater.offset_variance = rater.noise / (known + offset_pull);
    rater.slope_variance = rater.noise / (known_slope + slope_pull);
    offsets += (rater.offset * rater.offset) + rater.offset_variance;
    slopes += ((rater.slope - 1) * (rater.slope - 1)) + rater.slope_variance;
  }
  const double count = static_cast<double>(raters.size()) + kSpreadPull;
  offset_spread_ = offsets / count;
  slope_spread_ = std::min(slopes / count, kWidestSlopes);
}

// The answers fix only differences between raters. The scale is the average of the panel, in which
// raters with a flat slope or much noise count less: they would squeeze it.
void RaterModel::anchor(const Totals& totals) {
  double shares = 0;
  double share_offsets = 0;
  double share_slopes = 0;
  double weights = 0;
  double weighted_slopes = 0;
  for (std::size_t worker = 0; worker < raters.size(); ++worker) {
    Rater& rater = raters[worker];
    const double root = std::sqrt(noise / rater.noise);
    rater.share = counts_[worker] * std::clamp(rater.slope, 0.0, 1.0) * root;
    shares += rater.share;
    share_offsets += rater.share * rater.offset;
    share_slopes += rater.share * rater.slope;
    weights += rater.share * root;
    weighted_slopes += rater.share * root * rater.slope;
  }
  const bool has_panel = shares > 0;
  stretch_ = has_panel ? weighted_slopes / weights : 1;
  const double panel_offset = has_panel ? share_offsets * stretch_ / share_slopes : 0;
  shift_ = -stretch_ * totals.mean_place;
  const double centre_step = panel_offset - shift_;
  centre += centre_step;
  item_variance =
      ((stretch_ * stretch_ * totals.place_squares) + kItemPull) / (rated_items - 1 + kItemPull);
  for (Rater& rater : raters) {
    rater.slope /= stretch_;
    rater.offset -= (rater.slope * shift_) + centre_step;
    rater.share = has_panel ? rater.share / shares : 1 / static_cast<double>(raters.size());
    rater.precision =
        1 / (rater.noise + rater.offset_variance + (rater.slope_variance * item_variance));
    // One step of the scale is never wild, however well the raters agree.
    rater.wild = (kWildVariances * std::max(noise, rater.noise)) + (scale.step * scale.step);
  }
}

void RaterModel::fit(const RoundLimit& limit, std::span<const double> pins, Runtime& runtime) {
  ItemSweep sweep(rows_.starts, (raters.size() + 1) * kRaterSums, 2 * kRaterSums, runtime);
  run_rounds(limit, runtime, *this, [&](double tol) {
    const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
      std::vector<double> scratch;
      for (ItemId item = begin; item < end; ++item) {
        if (rows_.has(item)) add_item(item, pins.empty() ? NAN : pins[item], scratch, table);
      }
    });
    const double last_noise = noise;
    const double mean = sums[kPlaces] / rated_items;
    wild_share = sums[kWild] / rows_.size();
    update_raters(sums.data());
    runtime.poll();
    anchor({mean, std::max(0.0, sums[kPlaceSquares] - (mean * sums[kPlaces])) + sums[kVariances]});
    return iterations > 1 && sums[kChanges] <= tol * tol * sums[kVariances] &&
           std::abs(noise - last_noise) <= tol * noise;
  });
}

}  // namespace crowd::ratings
