#pragma once

namespace crowd {

// The constants of `auto` that were chosen with public gold in view. They are not options, so that
// they can improve; tests/bench/auto.py varies them and chooses again with each set left out.
struct AutoTuning {
  // Pseudo-votes that pull each confusion row towards what the worker's accuracy suggests, besides
  // one per class; and more of them as a share of its votes per row, so that no amount of data cuts
  // a subtype from its class.
  double row_pull = 4;
  double row_pull_share = 0.025;
  // The share of those pseudo-votes' errors that fall as the crowd's do, and not evenly.
  double crowd_errors = 0.5;
  // Pseudo-votes that pull a worker's accuracy towards the crowd's.
  double accuracy_pull = 5;
  // The mean and the precision of the normal prior on a worker's weight.
  double usual_weight = 1;
  double weight_pull = 2;
  // The power of the weighted vote in the consensus.
  double weights_say = 0.25;
  // The imbalance up to which classes count as equally common, and how much more makes them skewed.
  double even_until = 0.1;
  double skew_range = 0.08;
  // The power of skewed classes' shares in the prior. It is over 1 since errors flatten the shares.
  double prior_power = 1.15;
  // Among equal classes, one is rare if it wins less than this part of an even share of the items.
  double rare_below = 0.5;
  // Per unit of correlation between errors: how much each further vote is discounted, and how much
  // of the answer is the plain vote share.
  double discount = 2;
  double retreat = 5;
  double most_correlation = 0.15;
  // Few votes per item hide shared errors, so the discount also gets this, over the mean votes.
  double unseen_discount = 0.25;
  // The precisions of the normal priors on what gold may change: the parts' powers, and an offset
  // per class.
  double gold_power_pull = 16;
  double gold_offset_pull = 8;
};

}  // namespace crowd
