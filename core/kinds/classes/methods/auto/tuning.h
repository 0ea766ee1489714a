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
  // The share of a subtype's ease, over all classes and workers, that those pseudo-votes have too.
  double shared_ease = 0.35;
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
  // The kappa from which a fit is trusted without a check of the workers whom it distrusts.
  double trusted_kappa = 0.12;
  // How many times more those workers may agree with one another than the fit explains: with two
  // classes, and as a factor on that in a small panel.
  double most_dissent = 3.8;
  double panel_dissent = 0.33;
  // Their mean bias from which neither check is needed.
  double plain_bias = 0.35;
  // The share of the answer that is spread evenly: near chance, and in a small panel per unit of
  // correlation between errors and of kappa below 1.
  double chance_doubt = 0.3;
  double panel_doubt = 1;
  // The chance that a rule which seldom fires knows the class, and how fast that falls as it fires
  // on more items than its class can hold.
  double rule_skill = 0.8;
  double rule_breadth = 0.5;
  // The standard deviations of the loosest prior on each part of the GoldRegression.
  double gold_powers = 0.5;
  double gold_offsets = 0.8;
  double gold_confusion = 1.2;
  double gold_weights = 1.3;
};

}  // namespace crowd
