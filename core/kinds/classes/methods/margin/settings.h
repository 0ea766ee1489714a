#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/options.h"
#include "core/kinds/classes/model/parameters.h"

// The options that the max-margin methods share.
namespace crowd {

constexpr OptionSpec kCostOption = real_option(
    "c", "0.25", 1e-12, 1e12, "The cost of each unit by which an item misses the margin");
constexpr OptionSpec kMarginOption = real_option(
    "margin", "3", 1e-6, 1e6, "The lead in summed worker weights that a label should have");
constexpr OptionSpec kPriorVarianceOption = real_option(
    "prior_variance", "1", 1e-12, 1e6, "The variance of the normal prior on a worker's weight");
constexpr OptionSpec kTuneOption =
    choice_option("tune", "off", "off|likelihood",
                  "likelihood fits 27 pairs of c and margin, and keeps the pair whose labels "
                  "explain the votes best");
constexpr OptionSpec kCountsOption =
    choice_option("counts", "hard", "hard|soft",
                  "Whether confusion matrices count each item's label or its probabilities");

constexpr OptionSpec relabel_tol_option(std::string_view default_value) {
  return tol_option(default_value, "Stop when a round relabels less than this share of the items");
}

// The loss c * max(0, margin - lead) of a label that leads the weighted vote by `lead`.
struct Hinge {
  double c;
  double margin;

  double loss(double lead) const { return c * std::max(0.0, margin - lead); }

  // A fit keeps its hinge with its parameters, since it may have chosen it.
  static Hinge read(const Parameters& parameters) {
    const auto values = parameters.shared("hinge", 2);
    return {values[0], values[1]};
  }
  void write(Parameters& parameters) const { parameters.set_shared("hinge", {c, margin}); }
};

struct MarginSettings {
  Hinge hinge;
  double prior_variance;
  std::uint64_t seed = 0;
  // A solve stops once primal - dual <= gap * primal, or after the work of max_epochs passes.
  double gap = 1e-3;
  std::size_t max_epochs = 200;

  static MarginSettings read(const Options& options) {
    return {{options.real("c"), options.real("margin")},
            options.real("prior_variance"),
            static_cast<std::uint64_t>(options.integer("seed"))};
  }
};

}  // namespace crowd
