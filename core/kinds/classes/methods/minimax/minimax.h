#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/kinds/classes/model/estimator.h"

// Minimax conditional entropy, as its nominal and its ordinal method share it.
namespace crowd {

enum class MinimaxScale : std::uint8_t { nominal, ordinal };

constexpr std::array<OptionSpec, 4> minimax_options(std::string_view default_form) {
  return {choice_option("form", default_form, "centered|published",
                        "Shrink workers towards the crowd's skill, or towards random guessing"),
          real_option("gamma", "0.25", 1e-6, 1e6,
                      "Strength of the penalties on the workers' and the items' parameters"),
          max_iter_option("500"),
          tol_option("1e-7",
                     "Stop after three rounds that each lower the objective by less than this "
                     "per vote")};
}

// Gives the vote shares and a note if the penalty outweighs the votes, as it does for very few.
Fit fit_minimax(MinimaxScale scale, const Problem& problem, Runtime& runtime);

// Keeps the stored workers and prior, and fits the parameters of each item.
Posterior predict_minimax(MinimaxScale scale, const Votes& votes, const Parameters& parameters,
                          const Options& options, Runtime& runtime);

double minimax_memory(MinimaxScale scale, const Shape& shape);

}  // namespace crowd
