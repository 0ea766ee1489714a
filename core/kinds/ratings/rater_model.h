#pragma once

#include <span>
#include <vector>

#include "core/engine/rounds.h"
#include "core/kinds/ratings/scale.h"

// The default for ratings. Rater j says of an item with the true value t
//
//   centre + offset_j + slope_j (t - centre) + noise of variance noise_j,
//
// and the offsets, slopes, noises and true values are each drawn from a distribution that is
// learned too. Answers far beyond the noise fade. All is in the units of a ValueScale.
//
// After Li, Bampis, Krasula, Janowski and Katsavounidis, "A Simple Model for Subject Behavior in
// Subjective Experiments", 2020, which has offsets and noises. Departures: the slope, without which
// a rater who always says the same looks precise; the priors; and the fading. Raters are learned
// from differences within items alone (restricted likelihood), so that a team that got the better
// items is not taken for lenient.
namespace crowd::ratings {

struct Rater {
  double offset = 0;
  double slope = 1;
  double precision = 0;  // Of an answer, with the doubt about the offset and slope.
  double wild = 0;       // The squared error beyond which an answer fades.
  double offset_variance = 0;
  double slope_variance = 0;
  double noise = 0;
  double share = 0;  // In the panel whose average sets the scale.
};

// What an item's answers say of t - centre, without the prior.
struct Evidence {
  double precision = 0;
  double total = 0;  // The estimate times its precision.
};

class RaterModel {
 public:
  // `ratings` must outlive it, and have an item with two answers. `medians` are the items'.
  RaterModel(const Ratings& ratings, std::span<const double> medians, const ValueScale& of_scale,
             Runtime& runtime);

  // `pins` is empty, or has each item's known value or NaN. A further fit goes on from the last.
  void fit(const RoundLimit& limit, std::span<const double> pins, Runtime& runtime);

  double answer(std::uint32_t row) const { return answers_[row]; }
  // Also gives each answer's precision, as faded.
  Evidence weigh(ItemId item, std::vector<double>& precisions) const;
  // Of t - centre, with the prior.
  double variance_given(const Evidence& evidence) const {
    return 1 / (evidence.precision + (1 / item_variance));
  }

  ValueScale scale;
  std::vector<Rater> raters;
  double centre = 0;
  double item_variance = 1;
  double noise = 1;          // Of all raters together.
  double noise_degrees = 0;  // The answers, less one for each item.
  double rated_items = 0;
  double wild_share = 0;
  double tied_share = 0;  // Among items with two answers or more, those equal to the median.
  std::int64_t iterations = 0;
  bool converged = false;

 private:
  struct Item {
    double place = 0;  // t - centre, before the last change of units.
    float variance = 0;
    float wild = 0;  // No answer fades that is about as near as the item's others.
  };
  struct Totals;

  double place_of(const Item& item) const { return (stretch_ * item.place) + shift_; }
  void add_item(ItemId item, double pin, std::vector<double>& scratch, double* table);
  void update_raters(const double* table);
  void anchor(const Totals& totals);

  const AnswerRows& rows_;
  std::vector<std::uint32_t> counts_;
  std::vector<double> answers_;
  std::vector<Item> items_;
  double stretch_ = 1;
  double shift_ = 0;
  double offset_spread_ = 0;  // Both are variances among the raters.
  double slope_spread_ = 0;
};

// The variance of a panel that agrees exactly.
constexpr double kLeastNoise = 1e-12;

}  // namespace crowd::ratings
