#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/kinds/classes/methods/dawid_skene/em.h"

namespace crowd {

// The moment methods have steps that cost classes^3 per worker, or classes^4.
constexpr std::uint32_t kMostMomentClasses = 64;

struct SpectralEstimate {
  std::optional<ConfusionModel> model;
  std::string note;  // If there is no model: why, and that the vote shares stand in.
};

// Dawid and Skene's model from the third moments of three groups of workers, without iterating.
// It uses the settings' smoothing, prior and history.
SpectralEstimate spectral_estimate(const Votes& votes, const EmSettings& settings,
                                   std::uint64_t seed, Runtime& runtime);

// Peak bytes of spectral_estimate, and of a posterior from it.
double spectral_memory(const Shape& shape);

}  // namespace crowd
