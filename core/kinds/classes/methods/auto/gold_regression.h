#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/methods/auto/confidence.h"
#include "core/kinds/classes/methods/auto/tuning.h"

namespace crowd {

// A multinomial logistic regression from an item's votes to its class. A class's score adds
// - the log of its probability by each of the ItemViews, times that view's power;
// - an offset;
// - for each label, the label's share of the votes times what it says for the class;
// - the weight of each voter who chose it, over the root of the item's votes.
// Sparse rows have no offsets, and many classes no confusion.
class GoldRegression {
 public:
  // A pinned item, as a fit that had not seen its answer would judge it.
  struct Example {
    ItemId item;
    std::vector<double> logs;  // As ItemViews writes them.
  };

  // One that leaves the calibrated answer as it is.
  GoldRegression() = default;

  // Also gives each example's probabilities by a regression that did not see it; an empty row where
  // there are more examples than that takes.
  static GoldRegression fit(const Votes& votes, const Posterior& slots,
                            std::span<const Example> examples, const AutoTuning& tuning,
                            std::vector<std::vector<double>>& held_out, Runtime& runtime);
  // Fits only the power of the calibrated answer, which changes no label.
  static GoldRegression fit_power(const Votes& votes, const Posterior& slots,
                                  std::span<const Example> examples, Runtime& runtime);

  static GoldRegression read(const Parameters& parameters, const Votes& votes);
  void write(Parameters& parameters) const;

  bool empty() const { return coefficients_.empty(); }
  void predict(const Votes& votes, const Posterior& slots, ItemId item,
               std::span<const double> logs, std::vector<double>& chances) const;
  // What a vote of the worker's adds to the score of its label, on an item with one vote.
  static double weight_of(const Parameters& parameters, const Votes& votes, WorkerId worker);

 private:
  class Trainer;

  // Where each part of the coefficients begins. The powers come first, and a part may be empty.
  std::size_t confusion_at_ = 0;
  std::size_t weights_at_ = 0;
  std::vector<double> coefficients_;
};

}  // namespace crowd
