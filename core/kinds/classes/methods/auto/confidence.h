#pragma once

#include <array>
#include <vector>

#include "core/kinds/classes/methods/auto/stated_worth.h"
#include "core/kinds/classes/methods/auto/worker_model.h"
#include "core/kinds/classes/model/parameters.h"

namespace crowd {

// Turns a model's opinions into probabilities that allow for what the model cannot see.
struct Calibration {
  // An item's log-probabilities are divided by 1 + discount * (votes - 1).
  double discount = 0;
  // The share of the answer that is then left to the plain vote.
  double retreat = 0;
  // The share that is last spread evenly over the classes. It changes no label.
  double doubt = 0;

  double temperature(std::size_t votes) const {
    return 1 + (discount * static_cast<double>(votes - 1));
  }

  static Calibration read(const Parameters& parameters);
  void write(Parameters& parameters) const;
};

// An item's probabilities by each view, one per slot: the calibrated answer, the workers' records,
// the weighted vote and the plain vote. Stated probabilities shift them all.
class ItemViews {
 public:
  static constexpr std::size_t kViews = 4;

  ItemViews(const Votes& votes, const Posterior& slots, double weights_say,
            const Calibration& calibration, const StatedWorth* stated = nullptr)
      : votes_(votes),
        slots_(slots),
        say_(weights_say),
        calibration_(calibration),
        stated_(stated) {}

  // The calibrated answer.
  const std::vector<double>& pool(ItemId item, const Opinion& opinion);
  // The logs of all views, at [slot * kViews + view], kept away from minus infinity.
  void write_logs(ItemId item, const Opinion& opinion, std::vector<double>& logs);

 private:
  void mix(const Opinion& opinion, double say, double stated_say, std::vector<double>& out) const;

  const Votes& votes_;
  const Posterior& slots_;
  double say_;
  Calibration calibration_;
  const StatedWorth* stated_;
  bool is_lifted_ = false;
  std::vector<double> lifts_;
  double unlisted_ = 0;
  double inverse_temperature_ = 1;
  std::array<std::vector<double>, kViews> views_;
};

// The softmax of a row of slots, whose last counts `unlisted` times if that is not 0.
void softmax_slots(std::span<double> scores, double unlisted);

}  // namespace crowd
