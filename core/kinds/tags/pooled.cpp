// On an item, each tag is present, plainly absent, or absent but tempting. Worker j ticks it with
// the chance r (recall), f (a stray tick), or f + 0.3 (r - f). Both r and f belong to a worker and
// a tag, and are pulled towards what that worker's and that tag's rates over the whole table imply.
// They are fitted by EM, from the majority vote, on the items with two votes or with gold.
//
// This is the two-class model of Dawid and Skene, Maximum Likelihood Estimation of Observer
// Error-Rates Using the EM Algorithm, 1979, with four departures:
//
// - The tags share what they show about a worker. A rare tag alone has too few cases to fit.
// - Without the tempting state, two workers who confuse the same rare tags would look like proof.
// - Only ticked pairs are visited, so the cost does not grow with the number of tags. Each stands
//   for 1 / P(any tick) tags in its state, as in Horvitz and Thompson 1952.
// - On few items EM drifts from the truth. So the rates are learned from a mix of the probabilities
//   and the majority, whose share is 20 / (20 + items), and a majority adds 0.5 to a tag's log
//   odds.
//
// A tag that all of an item's voters ticked is always present.

#include <cmath>
#include <memory>

#include "core/kinds/tags/estimates.h"
#include "core/kinds/tags/rates.h"

namespace crowd::tags {
namespace {

using States = ByState<double>;

void add_logs(States& sum, const ByState<float>& logs) {
  sum.absent += logs.absent;
  sum.tempting += logs.tempting;
  sum.present += logs.present;
}

States chances_of(const States& logs) {
  const auto exp = [](double log) -> double { return std::exp(static_cast<float>(log)); };
  const double top = std::max({logs.absent, logs.tempting, logs.present});
  const States odds{exp(std::max(logs.absent - top, -60.0)),
                    exp(std::max(logs.tempting - top, -60.0)),
                    exp(std::max(logs.present - top, -60.0))};
  const double scale = 1 / (odds.absent + odds.tempting + odds.present);
  return {odds.absent * scale, odds.tempting * scale, odds.present * scale};
}

// Workers err on the same items, so their ticks prove less than the model takes them to.
double tempered(double probability) {
  constexpr double kShareOfLogOdds = 0.7;
  const double odds = std::pow(probability / std::max(1 - probability, 1e-15), kShareOfLogOdds);
  return odds / (1 + odds);
}

class PooledModel {
 public:
  PooledModel(const Ticks& ticks, bool pins_gold, Runtime& runtime)
      : ticks_(ticks), pins_gold_(pins_gold), groups_(ticks, runtime), on_item_(groups_.size()) {
    const std::size_t workers = ticks.answers.workers.size();
    runtime.require_memory(
        56.0 * static_cast<double>(groups_.size() + 1) * static_cast<double>(workers),
        "the workers' rates");
    counts_.cells.resize(workers * groups_.size());
    counts_.votes.resize(workers);
    counts_.tags.resize(ticks.tags.size());
    constexpr double kMajorityPull = 20;  // In items.
    const auto teaching = std::ranges::count_if(std::views::iota(ItemId{0}, ticks.items()),
                                                [&](ItemId item) { return teaches(item); });
    majority_share_ = kMajorityPull / (kMajorityPull + static_cast<double>(teaching));
  }

  // Writes each pair's probability, and then learns the rates again. The first round takes the
  // majority. Returns how far the probabilities moved, in all.
  double run_round(std::span<double> of_pair, Runtime& runtime) {
    std::ranges::fill(counts_.cells, TickCounts::Cell{});
    std::ranges::fill(counts_.votes, 0);
    std::ranges::fill(counts_.tags, TickCounts::Tag{});
    double moved = 0;
    for (ItemId item = 0; item < ticks_.items(); ++item) {
      runtime.poll((64 * std::size_t{ticks_.ticks_on(item)}) + ticks_.voters(item));
      open_groups(item, runtime);
      rates_.cells.empty() ? take_majority(item) : judge(item);
      if (is_pinned(item)) pin(item);
      const std::uint32_t first = ticks_.pairs.starts[item];
      for (std::size_t at = 0; at < states_.size(); ++at) {
        moved +=
            std::abs(std::exchange(of_pair[first + at], states_[at].present) - states_[at].present);
      }
      if (!teaches(item)) continue;
      if (!is_pinned(item)) mix_with_majority(item);
      count(item);
    }
    estimate_rates(counts_, groups_, ticks_.items(), rates_, runtime);
    return moved;
  }

  double unticked(ItemId item, TagId tag) const {
    States logs = silence(item, groups_.of_tag[tag]);
    add_logs(logs, rates_.priors[tag]);
    return chances_of(logs).present;
  }

  const std::vector<double>& weights() const { return rates_.weights; }

 private:
  // A group of tags on the current item.
  struct OpenGroup {
    bool is_open = false;
    States silence = {};  // The log of the chance that nobody ticks such a tag.
    double present = 0;
    double tempting = 0;
    double present_scale = 1;  // How many tags a ticked one stands for.
    double tempting_scale = 1;
  };

  bool is_pinned(ItemId item) const { return pins_gold_ && ticks_.has_gold(item); }
  bool teaches(ItemId item) const { return is_pinned(item) || ticks_.voters(item) > 1; }
  // 1 if most voters ticked the pair, 1/2 on a tie, and else 0.
  double majority(ItemId item, std::uint32_t pair) const {
    return std::clamp(0.5 + (2.0 * ticks_.ticks_of_pair[pair]) - ticks_.voters(item), 0.0, 1.0);
  }
  std::size_t cell(std::uint32_t vote, std::uint32_t group) const {
    return (ticks_.workers[vote] * groups_.size()) + group;
  }

  States silence(ItemId item, std::uint32_t group) const {
    States logs;
    for (const std::uint32_t vote : ticks_.votes_on(item)) {
      add_logs(logs, rates_.cells[cell(vote, group)].silence);
    }
    return logs;
  }

  OpenGroup& open(ItemId item, std::uint32_t group) {
    OpenGroup& own = on_item_[group];
    if (own.is_open) return own;
    own = {.is_open = true};
    open_.push_back(group);
    if (rates_.cells.empty()) return own;
    own.silence = silence(item, group);
    const auto scale = [](double log_silence) {
      constexpr float kMostUnseen = 0.75;
      return 1 / (1 - std::min(std::exp(static_cast<float>(std::max(log_silence, -60.0))),
                               kMostUnseen));
    };
    if (!is_pinned(item)) own.present_scale = scale(own.silence.present);
    own.tempting_scale = scale(own.silence.tempting);
    return own;
  }

  void open_groups(ItemId item, Runtime& runtime) {
    for (const std::uint32_t group : open_) on_item_[group].is_open = false;
    open_.clear();
    for (const TagId tag : ticks_.pairs[item]) open(item, groups_.of_tag[tag]);
    runtime.poll(8 * open_.size() * ticks_.voters(item));
  }

  void take_majority(ItemId item) {
    states_.clear();
    for (const std::uint32_t pair : ticks_.pairs.places(item)) {
      const double present = majority(item, pair);
      const double tempting = (1 - present) * (ticks_.ticks_of_pair[pair] > 1 ? 0.6 : 0.3);
      states_.push_back({1 - present - tempting, tempting, present});
    }
  }

  void judge(ItemId item) {
    states_.clear();
    for (const TagId tag : ticks_.pairs[item]) {
      add_logs(states_.emplace_back(on_item_[groups_.of_tag[tag]].silence), rates_.priors[tag]);
    }
    for_each_tick(item, [&](std::size_t of_tick, States& logs) {
      add_logs(logs, rates_.cells[of_tick].tick);
    });
    constexpr double kMajorityOdds = 0.5;
    std::uint32_t pair = ticks_.pairs.starts[item];
    for (States& states : states_) {
      if (is_present(majority(item, pair++))) states.present += kMajorityOdds;
      states = chances_of(states);
    }
  }

  void mix_with_majority(ItemId item) {
    std::uint32_t pair = ticks_.pairs.starts[item];
    const double kept = 1 - majority_share_;
    for (States& states : states_) {
      const double present = majority_share_ * majority(item, pair++);
      states = {(kept * states.absent) + majority_share_ - present, kept * states.tempting,
                (kept * states.present) + present};
    }
  }

  void pin(ItemId item) {
    const auto tags = ticks_.pairs[item];
    for (std::size_t at = 0; at < tags.size(); ++at) {
      const States& guess = states_[at];
      const double tempting = (guess.tempting + 1e-30) / (guess.tempting + guess.absent + 2e-30);
      states_[at] =
          ticks_.gold.has(item, tags[at]) ? States{0, 0, 1} : States{1 - tempting, tempting, 0};
    }
  }

  // Calls visit(the cell of the worker and the tag, the pair's states).
  template <class Visit>
  void for_each_tick(ItemId item, const Visit& visit) {
    const std::uint32_t first = ticks_.pairs.starts[item];
    for (const std::uint32_t vote : ticks_.votes_on(item)) {
      for (const std::uint32_t tick : ticks_.votes.places(vote)) {
        visit(cell(vote, groups_.of_tag[ticks_.votes.tags[tick]]),
              states_[ticks_.pair_of_tick[tick] - first]);
      }
    }
  }

  void count_tag(ItemId item, TagId tag, const States& states) {
    OpenGroup& group = open(item, groups_.of_tag[tag]);
    const double present = states.present * group.present_scale;
    const double tempting = states.tempting * group.tempting_scale;
    group.present += present;
    group.tempting += tempting;
    counts_.tags[tag].present += present;
    counts_.tags[tag].tempting += tempting;
  }

  void count(ItemId item) {
    const auto tags = ticks_.pairs[item];
    for (std::size_t at = 0; at < tags.size(); ++at) {
      ++counts_.tags[tags[at]].pairs;
      count_tag(item, tags[at], states_[at]);
    }
    for (const TagId tag : is_pinned(item) ? ticks_.gold[item] : std::span<const TagId>()) {
      if (groups_.pairs[tag] > 0 && !ticks_.pairs.has(item, tag)) count_tag(item, tag, {0, 0, 1});
    }
    for (const std::uint32_t vote : ticks_.votes_on(item)) {
      ++counts_.votes[ticks_.workers[vote]];
      for (const std::uint32_t group : open_) {
        TickCounts::Cell& own = counts_.cells[cell(vote, group)];
        own.present += on_item_[group].present;
        own.tempting += on_item_[group].tempting;
      }
    }
    for_each_tick(item, [&](std::size_t of_tick, const States& states) {
      counts_.cells[of_tick].hits += states.present;
      counts_.cells[of_tick].strays += states.absent;
    });
  }

  const Ticks& ticks_;
  bool pins_gold_;
  double majority_share_ = 0;
  TagGroups groups_;
  TickCounts counts_;
  TickRates rates_;
  std::vector<OpenGroup> on_item_;  // By group.
  std::vector<std::uint32_t> open_;
  std::vector<States> states_;  // Of the current item's pairs.
};

}  // namespace

TagEstimates fit_pooled(const Ticks& ticks, const Options& options, bool pins_gold,
                        Runtime& runtime) {
  constexpr double kLeastIfUnanimous = 0.51;
  TagEstimates estimates{std::vector<double>(ticks.ticks_of_pair.size())};
  if (estimates.of_pair.empty()) return estimates;
  const auto model = std::make_shared<PooledModel>(ticks, pins_gold, runtime);
  model->run_round(estimates.of_pair, runtime);
  const double tolerance = options.real("tol") * static_cast<double>(estimates.of_pair.size());
  const std::int64_t most_rounds = options.integer("max_iter");
  estimates.converged = false;
  while (!estimates.converged && estimates.iterations < most_rounds) {
    estimates.converged = model->run_round(estimates.of_pair, runtime) < tolerance;
    ++estimates.iterations;
  }
  for (ItemId item = 0; item < ticks.items(); ++item) {
    for (const std::uint32_t pair : ticks.pairs.places(item)) {
      estimates.of_pair[pair] = tempered(estimates.of_pair[pair]);
      if (ticks.ticks_of_pair[pair] < ticks.voters(item)) continue;
      estimates.of_pair[pair] = std::max(estimates.of_pair[pair], kLeastIfUnanimous);
    }
  }
  estimates.weights = model->weights();
  estimates.unticked = [model](ItemId item, TagId tag) {
    return tempered(model->unticked(item, tag));
  };
  return estimates;
}

}  // namespace crowd::tags
