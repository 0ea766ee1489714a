#pragma once

#include <memory>
#include <string>

#include "core/base/options.h"
#include "core/kinds/ratings/rater_model.h"

namespace crowd::ratings {

// NaN where there is none.
struct Estimate {
  double value = NAN;
  double low = NAN;
  double high = NAN;
};

// What a method made of the ratings.
struct RatingFit {
  std::vector<double> medians;  // By item, as is the next.
  std::vector<Estimate> estimates;
  std::unique_ptr<RaterModel> model;  // Null for a plain method, and if no item has two ratings.
  std::vector<std::string> notes;
};

RatingFit fit_ratings(const Ratings& ratings, const Options& options, bool pins_gold,
                      Runtime& runtime);

// The default's model under its default options, by which the plain methods judge the raters.
std::unique_ptr<RaterModel> fit_rater_model(const Ratings& ratings, std::span<const double> medians,
                                            Runtime& runtime);

constexpr OptionSpec kRatingRoundsOption = max_iter_option("100");
constexpr OptionSpec kRatingTolOption =
    tol_option("0.02", "Stop when a round moves the values by this share of their standard error");

}  // namespace crowd::ratings
