#pragma once

namespace crowd {

// The constants of `auto` that were chosen with public gold in view. They are not options, so that
// they can improve; tests/bench/auto.py varies them and chooses again with each set left out.
struct AutoTuning {
  // Pseudo-votes that pull each confusion row towards the worker's overall accuracy, and more of
  // them as a share of its votes per row, so that no amount of data cuts a subtype from its class.
  double row_pull = 10;
  double row_pull_share = 0.025;
  // Pseudo-votes that pull that accuracy towards the crowd's.
  double accuracy_pull = 5;
  // The mean and the precision of the normal prior on a worker's weight.
  double usual_weight = 1;
  double weight_pull = 2;
  // The imbalance up to which classes count as equally common, and from which they count as skewed.
  double even_until = 0.1;
  double skewed_from = 0.18;
  // Per unit of correlation between errors: how much each further vote is discounted, and how much
  // of the answer is the plain vote share.
  double discount = 2;
  double retreat = 5;
  double most_correlation = 0.15;
};

}  // namespace crowd
