#pragma once

#include "core/kinds/ratings/rater_model.h"

namespace crowd::ratings {

// The line from the panel's scale to the gold's, in the model's units: t - centre becomes
// shift + slope (t - centre).
struct GoldLine {
  double shift = 0;
  double slope = 1;
  double items = 0;  // Those that it rests on; 0 if the gold is too little, or picked.
  double residual_variance = 0;
  double own_variance = 0;  // The part of that which the fit expected.

  bool moves() const { return shift != 0 || slope != 1; }
};

// Fits the model again with the gold items pinned, so that they teach who is precise. With
// `moves_scale`, enough gold also shows where the whole panel is off.
GoldLine learn_from_gold(const Ratings& ratings, RaterModel& model, const RoundLimit& limit,
                         bool moves_scale, Runtime& runtime);

// Whether the `gold` items clearly differ from the rest of the `rated` ones, in their mean rating
// or in how much their raters disagree. Both lists are in order.
bool is_unlike_the_rest(const Ratings& ratings, std::span<const ItemId> gold,
                        std::span<const ItemId> rated, Runtime& runtime);

}  // namespace crowd::ratings
