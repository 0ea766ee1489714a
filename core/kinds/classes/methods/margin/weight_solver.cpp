#include "core/kinds/classes/methods/margin/weight_solver.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/engine/large_arrays.h"
#include "core/kinds/classes/methods/margin/class_scores.h"
#include "core/port/cpu.h"

namespace crowd {
namespace {

// An item whose multipliers are optimal is set aside if its lead is further from the margin than
// this share of the margin. The next full pass brings it back if that was wrong.
constexpr double kNearMargin = 0.1;

}  // namespace

WeightSolver::WeightSolver(Votes votes, const MarginSettings& settings, std::span<double> weights,
                           Runtime& runtime)
    : votes_(std::move(votes)),
      settings_(settings),
      weights_(weights),
      runtime_(runtime),
      parts_(ItemParts::short_parts(votes_.starts())),
      random_(settings.seed),
      labels_(votes_.items(), kNoClass),
      slots_(votes_.classes()) {
  assign_zeros(totals_, votes_.items(), runtime);
  assign_zeros(coefficients_, votes_.size(), runtime);
  // Only a small batch is worth a list of its own workers.
  std::vector<WorkerId> workers(std::min<std::size_t>(votes_.workers(), 16 * votes_.size()));
  if (workers.size() == votes_.workers()) {
    std::iota(workers.begin(), workers.end(), 0);
  } else {
    workers.resize(votes_.size());
    std::ranges::transform(votes_.all(), workers.begin(), &Vote::worker);
    std::ranges::sort(workers);
    workers.erase(std::unique(workers.begin(), workers.end()), workers.end());
  }
  voters_.reserve(workers.size());
  for (const WorkerId worker : workers) voters_.push_back({worker, weights[worker]});
}

std::span<double> WeightSolver::coefficients_on(ItemId item) {
  return std::span(coefficients_).subspan(votes_.starts()[item], votes_.on(item).size());
}

// The duality gap is the sum of these, and none is negative.
double WeightSolver::item_gap(ItemId item, double lead) {
  double gap = settings_.hinge.loss(lead);
  if (totals_[item] == 0) return gap;
  const double* coefficient = coefficients_on(item).data();
  for (const Vote& vote : votes_.on(item)) gap += *coefficient++ * weights_[vote.worker];
  return gap - (settings_.hinge.margin * totals_[item]);
}

// An item that misses the margin puts all of c on its best rival, and one that clears it nothing.
// The items close to the margin then settle the rest between them.
void WeightSolver::start_near(std::span<const double> guess, std::span<const ClassId> labels) {
  set_labels(labels);
  const Hinge hinge = settings_.hinge;
  double loss = 0;
  with_class_scores(votes_.classes(), [&](auto& scores) {
    for (ItemId item = 0; item < votes_.items(); ++item) {
      const auto votes = votes_.on(item);
      runtime_.poll(votes.size());
      scores.tally(votes, guess);
      const double lead = scores.lead(labels[item]);
      if (lead > hinge.margin * (1 + kNearMargin)) continue;
      if (lead > hinge.margin * (1 - kNearMargin)) active_.push_back(item);
      if (lead >= hinge.margin) continue;
      loss += hinge.loss(lead);
      totals_[item] = hinge.c;
      const ClassId rival = scores.best(labels[item]);
      double* coefficient = coefficients_on(item).data();
      for (const auto [worker, given] : votes) {
        *coefficient =
            hinge.c * (static_cast<int>(given == labels[item]) - static_cast<int>(given == rival));
        weights_[worker] += settings_.prior_variance * *coefficient++;
      }
    }
  });
  ascend(settings_.gap * loss, votes_.items());
}

WeightSolver::Bounds WeightSolver::solve(std::span<const ClassId> labels) {
  const double gap = settings_.gap;
  const std::size_t budget = settings_.max_epochs * votes_.items();
  std::size_t visits = 0;
  // While few labels change, the last full pass still knows where the work is, and a large input is
  // spared another. A small one is left untouched if it is still optimal, so that its rounds end.
  const bool few_changed = set_labels(labels);
  if (few_changed && primal_ > 0 && parts_.size() > 1) {
    visits = ascend(gap * primal_ / 2, budget / 8);
  }
  for (;;) {
    const Bounds bounds = full_pass();
    primal_ = bounds.primal;
    const double enough = gap * bounds.primal;
    const double found = bounds.primal - bounds.dual;
    if (found <= enough || visits >= budget || active_.empty()) return bounds;
    // A full pass costs about a quarter of a visit to every item.
    visits += (votes_.items() / 4) + ascend(std::max(enough / 2, found / 20), budget - visits);
  }
}

// Takes back the multipliers of the items whose label has changed. If those are few, it makes them
// active and returns true.
bool WeightSolver::set_labels(std::span<const ClassId> labels) {
  const std::size_t few = active_.size() / 8;
  std::size_t changed = 0;
  for (ItemId item = 0; item < votes_.items(); ++item) {
    if (labels_[item] == labels[item]) continue;
    labels_[item] = labels[item];
    if (++changed <= few) active_.push_back(item);
    if (totals_[item] == 0) continue;
    totals_[item] = 0;
    double* coefficient = coefficients_on(item).data();
    for (const Vote& vote : votes_.on(item)) {
      weights_[vote.worker] -= settings_.prior_variance * std::exchange(*coefficient++, 0.0);
    }
    runtime_.poll(votes_.on(item).size());
  }
  return changed <= few;
}

// Measures both objectives over all items, and lists the items that are worth a visit.
WeightSolver::Bounds WeightSolver::full_pass() {
  struct Part {
    double loss = 0;
    double gap = 0;
    std::vector<ItemId> active;
  };
  const Hinge hinge = settings_.hinge;
  std::vector<Part> parts(parts_.size());
  parts_.for_each(runtime_, [&](std::size_t run, ItemId begin, ItemId end) {
    Part part;
    with_class_scores(votes_.classes(), [&](auto& scores) {
      for (ItemId item = begin; item < end; ++item) {
        prefetch_read(&coefficients_[std::min<std::size_t>(votes_.starts()[item] + 64,
                                                           coefficients_.size() - 1)]);
        scores.tally(votes_.on(item), weights_);
        const double lead = scores.lead(labels_[item]);
        if (lead > hinge.margin * (1 + kNearMargin) && totals_[item] == 0) continue;
        const double gap = item_gap(item, lead);
        part.loss += hinge.loss(lead);
        part.gap += gap;
        if (lead > hinge.margin * (1 - kNearMargin) || gap > 1e-12 * hinge.loss(lead)) {
          part.active.push_back(item);
        }
      }
    });
    parts[run] = std::move(part);
  });
  double primal = 0;
  for (const auto [worker, prior_mean] : voters_) {
    primal += (weights_[worker] - prior_mean) * (weights_[worker] - prior_mean);
  }
  primal /= 2 * settings_.prior_variance;
  double gap = 0;
  active_.clear();
  for (const Part& part : parts) {
    primal += part.loss;
    gap += part.gap;
    active_.insert(active_.end(), part.active.begin(), part.active.end());
  }
  return {primal, primal - gap};
}

// Visits the active items in fresh random orders until their gaps sum to `enough`. Returns the
// number of visits.
std::size_t WeightSolver::ascend(double enough, std::size_t budget) {
  const double near = kNearMargin * settings_.hinge.margin;
  std::size_t visits = 0;
  for (double gap = HUGE_VAL; gap > enough && visits < budget;) {
    random_.shuffle(std::span(active_));
    visits += active_.size();
    gap = 0;
    std::size_t kept = 0;
    with_class_scores(votes_.classes(), [&](auto& scores) {
      for (std::size_t position = 0; position < active_.size(); ++position) {
        prefetch(position);
        const ItemId item = active_[position];
        const Visit visit = update(item, scores);
        gap += visit.gap;
        if (visit.moved || std::abs(visit.shortfall) < near) active_[kept++] = item;
        runtime_.poll(votes_.on(item).size());
      }
    });
    active_.resize(kept);
  }
  return visits;
}

// Fetches what the visits after this one will read, in two stages.
void WeightSolver::prefetch(std::size_t position) {
  if (position + 16 >= active_.size()) return;
  const ItemId later = active_[position + 16];
  prefetch_read(&votes_.starts()[later]);
  prefetch_read(&labels_[later]);
  prefetch_read(&totals_[later]);
  const ItemId sooner = active_[position + 8];
  for (const std::size_t at : {votes_.starts()[sooner], votes_.starts()[sooner + 1] - 1}) {
    prefetch_read(&votes_.all()[at]);
    prefetch_read(&coefficients_[at]);
  }
}

template <class Scores>
CROWD_KERNEL WeightSolver::Visit WeightSolver::update(ItemId item, Scores& scores) {
  const auto votes = votes_.on(item);
  const ClassId label = labels_[item];
  scores.tally(votes, weights_);
  const double lead = scores.lead(label);
  Visit visit{item_gap(item, lead), settings_.hinge.margin - lead, false};
  if (visit.gap <= 1e-12 * settings_.hinge.loss(lead)) return visit;
  for (const ClassId k : scores.contenders()) slots_[k] = {.level = scores[k]};
  load_slots(item);
  totals_[item] = spread_multipliers(scores.contenders(), label);
  double* coefficient = coefficients_on(item).data();
  for (const auto [worker, given] : votes) {
    const double wanted = slots_[given].coefficient;
    weights_[worker] += settings_.prior_variance * (wanted - std::exchange(*coefficient++, wanted));
  }
  visit.moved = true;
  return visit;
}

// A class's curvature is exact if no worker votes twice on the item, and else an upper bound.
void WeightSolver::load_slots(ItemId item) {
  const auto votes = votes_.on(item);
  const auto coefficients = coefficients_on(item);
  for (std::size_t at = 0, end = 0; at < votes.size();) {
    while (end < votes.size() && votes[end].worker == votes[at].worker) ++end;
    const double curvature = settings_.prior_variance * static_cast<double>(end - at);
    for (; at < end; ++at) {
      slots_[votes[at].label].curvature += curvature;
      slots_[votes[at].label].coefficient = coefficients[at];
    }
  }
}

// Divides c among the item's classes by water-filling: a voted class takes
// max(0, level - water) / curvature, and a class without votes takes whatever would lower the water
// below its level. Leaves the new coefficients in the slots, and returns the rivals' share.
double WeightSolver::spread_multipliers(std::span<const ClassId> contenders, ClassId label) {
  const auto [c, margin] = settings_.hinge;
  double highest = -HUGE_VAL;
  double unvoted_level = -HUGE_VAL;
  for (const ClassId k : contenders) {
    Slot& slot = slots_[k];
    slot.level += (k == label ? slot.curvature * c : margin) - (slot.curvature * slot.coefficient);
    highest = std::max(highest, slot.level);
    if (slot.curvature == 0) unvoted_level = std::max(unvoted_level, slot.level);
  }
  // Levels count from the highest, so that a tiny c is not lost in rounding.
  for (const ClassId k : contenders) slots_[k].level -= highest;
  unvoted_level -= highest;

  // Michelot's iteration: the water only rises, as the classes below it drop out.
  double water = unvoted_level;
  for (;;) {
    double volume = -c;
    double width = 0;
    for (const ClassId k : contenders) {
      const Slot& slot = slots_[k];
      if (slot.level <= water) continue;
      volume += slot.level / slot.curvature;
      width += 1 / slot.curvature;
    }
    const bool rises = width > 0 && volume / width > water;
    if (!rises) break;
    water = volume / width;
  }

  double rivals = 0;
  double own = 0;
  for (const ClassId k : contenders) {
    Slot& slot = slots_[k];
    const double share = slot.level > water ? (slot.level - water) / slot.curvature : 0;
    (k == label ? own : rivals) += share;
    slot.coefficient = -share;
  }
  // Of the unvoted classes a rival has the higher level, which is `margin`.
  if (water == unvoted_level && unvoted_level == margin - highest) rivals = std::max(0.0, c - own);
  slots_[label].coefficient = rivals;
  return rivals;
}

}  // namespace crowd
