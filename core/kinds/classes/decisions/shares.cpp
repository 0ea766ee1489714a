#include "core/kinds/classes/decisions/shares.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/kinds/classes/input/reference.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

bool has_lone_votes(const Votes& votes, std::span<const ItemId> items, Runtime& runtime) {
  return std::ranges::all_of(items, [&](ItemId item) {
    runtime.poll(1);
    return std::ranges::count_if(votes.on(item), [&](const Vote& vote) {
             return !is_reference(votes, vote.worker);
           }) == 1;
  });
}

// Calls visit(label, share) for the item's best classes, which divide it evenly.
template <class Visit>
void for_each_best(const Posterior& posterior, ItemId item, const Visit& visit) {
  const auto row = posterior.row(item);
  const auto is_best = [floor = std::ranges::max(row) - kTieTolerance](double chance) {
    return chance >= floor;
  };
  const double share = 1 / static_cast<double>(std::ranges::count_if(row, is_best));
  for (std::size_t slot = 0; slot < row.size(); ++slot) {
    if (is_best(row[slot])) visit(posterior.class_at(item, slot), share);
  }
}

double label_share(const Posterior& posterior, ItemId item, ClassId label) {
  double found = 0;
  for_each_best(posterior, item, [&](ClassId best, double share) {
    if (best == label) found = share;
  });
  return found;
}

std::vector<double> label_shares(const Posterior& posterior, std::span<const ItemId> items,
                                 Runtime& runtime) {
  std::vector<double> shares(posterior.classes());
  for (const ItemId item : items) {
    runtime.poll(posterior.row(item).size());
    for_each_best(posterior, item, [&](ClassId label, double share) { shares[label] += share; });
  }
  normalise(shares);
  return shares;
}

// What the gold alone would give, if the judges' share were the true one.
MeanEstimate expected_estimate(double share, std::size_t items) {
  return {.mean = share, .residual_squares = share * (1 - share), .checked = 2, .items = items};
}

ShareRow share_row(const PartValues& values, std::size_t place, ClassId label,
                   const Options& options, Runtime& runtime) {
  const CheckedPart& part = values.part();
  const std::size_t items = part.items.size();
  ShareRow row{.part = place,
               .label = label,
               .estimate = part.has_enough_gold()
                               ? values.estimate(label, runtime)
                               : expected_estimate(values.judged_share(label), items)};
  const double share = std::clamp(row.estimate.mean, 0.0, 1.0);
  if (options.text("population") == "future") row.future_variance = share_variance(share, items);
  if (!part.judged.empty()) row.judged_share = values.judged_share(label);
  if (part.has_enough_gold()) {
    row.share = student_interval(share, row.estimate.variance() + row.future_variance,
                                 row.estimate.degrees(), options.real("level"))
                    .widened(values.skipped_slack(label, options.real("level"), runtime))
                    .clamped(0, 1);
  }
  return row;
}

}  // namespace

PartValues::PartValues(const UnpinnedFit& fit, const CheckedPart& part, Runtime& runtime)
    : fit_(fit),
      part_(part),
      predicts_by_vote_(has_lone_votes(fit.data.votes, part.judged, runtime)),
      judged_shares_(label_shares(fit.posterior, part.judged, runtime)),
      means_(predicts_by_vote_ ? judged_shares_
                               : mean_probabilities(fit.posterior, part.judged, runtime)) {}

double PartValues::predicted(ItemId item, ClassId label) const {
  const bool is_judged =
      part_.judged.size() == part_.items.size() || std::ranges::binary_search(part_.judged, item);
  if (!is_judged) return means_[label];
  return predicts_by_vote_ ? label_share(fit_.posterior, item, label)
                           : fit_.posterior.probability(item, label);
}

double PartValues::truth(ItemId item, ClassId label) const {
  if (const ClassId gold = fit_.data.gold_of(item); gold != kNoClass) {
    return gold == label ? 1 : 0;
  }
  const std::vector<ClassId> tied = leading_classes(fit_.data.votes, item);
  return static_cast<double>(std::ranges::count(tied, label)) / static_cast<double>(tied.size());
}

MeanEstimate PartValues::estimate(ClassId label, Runtime& runtime,
                                  std::optional<double> skipped_truth) const {
  std::vector<CheckedValue> sample;
  sample.reserve(part_.gold.size());
  for (const ItemId item : part_.gold) {
    runtime.poll(4);
    sample.push_back({truth(item, label), predicted(item, label)});
  }
  for (std::size_t at = 0; skipped_truth && at < part_.skipped.size(); ++at) {
    runtime.poll(4);
    sample.push_back({*skipped_truth, predicted(part_.skipped[at], label)});
  }
  return estimate_mean(sample, means_[label], part_.items.size());
}

Slack PartValues::skipped_slack(ClassId label, double level, Runtime& runtime) const {
  if (part_.skipped.empty()) return {};
  const auto interval = [&](std::optional<double> skipped_truth) {
    const MeanEstimate found = estimate(label, runtime, skipped_truth);
    return student_interval(found.mean, found.variance(), found.degrees(), level);
  };
  const Interval answered = interval({});
  return {std::max(0.0, answered.low - interval(0).low),
          std::max(0.0, interval(1).high - answered.high)};
}

double share_variance(double share, std::size_t items) {
  return share * (1 - share) / static_cast<double>(items);
}

std::vector<ShareRow> estimate_shares(const UnpinnedFit& fit, std::span<const CheckedPart> parts,
                                      const Options& options, Runtime& runtime) {
  const ClassId classes = fit.data.votes.classes();
  runtime.require_memory(kBytesPerDecisionRow * static_cast<double>(parts.size()) * classes,
                         concat("a share for each of ", parts.size(), " parts and every class"));
  std::vector<ShareRow> rows;
  for (std::size_t place = 0; place < parts.size(); ++place) {
    const PartValues values(fit, parts[place], runtime);
    for (ClassId label = 0; label < classes; ++label) {
      runtime.poll(1000);
      rows.push_back(share_row(values, place, label, options, runtime));
    }
  }
  return rows;
}

}  // namespace crowd
