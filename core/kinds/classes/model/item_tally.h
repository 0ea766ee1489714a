#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/engine/item_pass.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/votes.h"
#include "core/math/log_sum.h"

// Scratch space for one item at a time, at a cost linear in the item's votes, not in the classes.
namespace crowd {

// The summed weights of an item's named classes: those that it has a vote or a pin for.
class ItemTally {
 public:
  explicit ItemTally(std::size_t classes) : sums_(classes), seen_(classes), named_(classes + 1) {}

  template <class Weight>
  void count(const Votes& votes, ItemId item, const Weight& weight_of_vote) {
    for (const ClassId label : named()) {
      sums_[label] = 0;
      seen_[label] = 0;
    }
    std::size_t size = 0;
    const auto name = [&](ClassId label) {
      named_[size] = label;
      size += 1 - seen_[label];
      seen_[label] = 1;
    };
    for (const Vote& vote : votes.on(item)) {
      name(vote.label);
      sums_[vote.label] += weight_of_vote(vote);
    }
    if (votes.gold(item) != kNoClass) name(votes.gold(item));
    size_ = size;
  }

  std::span<const ClassId> named() const { return {named_.data(), size_}; }
  bool names(ClassId label) const { return seen_[label] != 0; }
  double& operator[](ClassId label) { return sums_[label]; }
  double operator[](ClassId label) const { return sums_[label]; }

 private:
  std::vector<double> sums_;
  std::vector<std::uint32_t> seen_;
  std::vector<ClassId> named_;
  std::size_t size_ = 0;
};

// Bayes' rule where a vote multiplies the odds of the class that it names and treats all others
// alike, as in the one-coin model, GLAD and MACE.
class ItemBelief {
 public:
  // The prior must be positive and sum to 1.
  explicit ItemBelief(std::span<const double> prior) : prior_(prior), tally_(prior.size()) {}

  // A vote's weight is the log of its factor. The item's pin is obeyed.
  template <class Weight>
  void infer(const Votes& votes, ItemId item, const Weight& weight_of_vote) {
    tally_.count(votes, item, weight_of_vote);
    const auto named = tally_.named();
    if (const ClassId gold = votes.gold(item); gold != kNoClass) {
      top_ = tally_[gold];
      total_ = prior_[gold];
      for (const ClassId label : named) tally_[label] = label == gold ? 1 : 0;
      unnamed_prior_ = unnamed_scale_ = 0;
      return;
    }
    const bool all_named = named.size() == prior_.size();
    top_ = all_named ? -HUGE_VAL : 0;
    double named_prior = 0;
    for (const ClassId label : named) {
      top_ = std::max(top_, tally_[label]);
      named_prior += prior_[label];
    }
    unnamed_prior_ = all_named ? 0 : std::max(1 - named_prior, 1e-15);
    unnamed_scale_ = all_named ? 0 : std::exp(-top_);
    total_ = unnamed_prior_ * unnamed_scale_;
    for (const ClassId label : named) {
      total_ += tally_[label] = prior_[label] * std::exp(tally_[label] - top_);
    }
    const double inverse = 1 / total_;
    for (const ClassId label : named) tally_[label] *= inverse;
    unnamed_scale_ *= inverse;
  }

  // The classes with a vote or a pin, and the probability of one of them.
  std::span<const ClassId> named() const { return tally_.named(); }
  double probability(ClassId label) const { return tally_[label]; }
  // Any other class has its prior times this.
  double unnamed_scale() const { return unnamed_scale_; }

  // Adds the log of the votes' probability, relative to that of their all being wrong.
  void add_evidence_to(LogSum& evidence) const {
    evidence.add_log(top_);
    evidence.add(total_);
  }

  // The classes that a sparse row leaves out share their total evenly.
  void write(ItemId item, Posterior& posterior) const {
    const auto row = posterior.row(item);
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
      const ClassId label = posterior.class_at(item, slot);
      row[slot] = tally_.names(label) ? tally_[label] : prior_[label] * unnamed_scale_;
    }
    if (const std::size_t unlisted = prior_.size() - row.size(); unlisted > 0) {
      posterior.set_unlisted(item, unnamed_prior_ * unnamed_scale_ / static_cast<double>(unlisted));
    }
  }

 private:
  std::span<const double> prior_;
  ItemTally tally_;
  double top_ = 0;
  double total_ = 1;
  double unnamed_prior_ = 0;
  double unnamed_scale_ = 0;
};

inline std::vector<double> uniform_prior(const Votes& votes) {
  std::vector prior(votes.classes(), 1.0 / votes.classes());
  return prior;
}

// A compact posterior, from infer(belief, item), which takes about `steps_per_vote`.
template <class Infer>
Posterior posterior_of_beliefs(const Votes& votes, std::span<const double> prior,
                               std::size_t steps_per_vote, Runtime& runtime, const Infer& infer) {
  Posterior posterior = Posterior::compact(votes);
  for_item_ranges(votes.starts(), steps_per_vote, runtime, [&](ItemId begin, ItemId end) {
    ItemBelief belief(prior);
    for (ItemId item = begin; item < end; ++item) {
      infer(belief, item);
      belief.write(item, posterior);
    }
  });
  return posterior;
}

// The evidence of each vote in a contest, where a vote adds its weight to the class that it names.
template <class Weight>
void weigh_votes(const Votes& votes, const Contest& contest, std::span<double> out,
                 const Weight& weight_of_vote) {
  std::ranges::transform(votes.on(contest.item), out.begin(), [&](const Vote& vote) {
    if (vote.label == contest.chosen) return weight_of_vote(vote);
    return vote.label == contest.rival ? -weight_of_vote(vote) : 0;
  });
}

}  // namespace crowd
