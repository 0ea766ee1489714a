#include "core/kinds/classes/decisions/shares.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/kinds/classes/input/reference.h"
#include "core/math/distributions.h"

namespace crowd {
namespace {

// What the gold alone would give, if the judges' share were the true one.
MeanEstimate expected_estimate(double share, std::size_t items) {
  return {.mean = share, .residual_squares = share * (1 - share), .checked = 2, .items = items};
}

ShareRow share_row(const PartValues& values, std::size_t place, ClassId label,
                   const Options& options, Runtime& runtime) {
  const CheckedPart& part = values.part();
  const double level = options.real("level");
  const std::size_t items = part.items.size();
  const MeanEstimate estimate = part.has_enough_gold()
                                    ? values.estimate(label, runtime)
                                    : expected_estimate(values.judged_share(label), items);
  const double share = std::clamp(estimate.mean, 0.0, 1.0);
  const double future = options.text("population") == "future" ? share_variance(share, items) : 0;
  const double reach = normal_reach(level);
  const double target = std::pow(options.real("within") / reach, 2) - future;

  ShareRow row{place, label, {}, {}, estimate.checks_for(target, kFewestGold), {}};
  if (!part.judged.empty()) row.judged_share = values.judged_share(label);
  if (!part.has_enough_gold()) {
    row.notes = why_no_interval(part, options);
    return row;
  }
  row.share = student_interval(share, estimate.variance() + future, estimate.degrees(), level)
                  .clamped(0, 1);
  std::vector<std::string> notes = part.notes;
  if (target < 0) {
    notes.push_back(concat("within=", options.text("within"), " is out of reach: checking all ",
                           items, " items gives ", format_fixed(reach * std::sqrt(future), 3),
                           "; label more items, or pass population=items"));
  }
  row.notes = join(notes, "; ");
  return row;
}

}  // namespace

PartValues::PartValues(const Group& group, const CheckedPart& part, Runtime& runtime)
    : group_(group),
      part_(part),
      judged_shares_(mean_probabilities(group.fit->posterior, part.judged, runtime)) {}

double PartValues::predicted(ItemId item, ClassId label) const {
  const bool is_judged =
      part_.judged.size() == part_.items.size() || std::ranges::binary_search(part_.judged, item);
  return is_judged ? group_.fit->posterior.probability(item, label) : judged_shares_[label];
}

double PartValues::truth(ItemId item, ClassId label) const {
  if (const ClassId gold = group_.data.gold_of(item); gold != kNoClass) {
    return gold == label ? 1 : 0;
  }
  const std::vector<ClassId> tied = leading_classes(group_.data.votes, item);
  return static_cast<double>(std::ranges::count(tied, label)) / static_cast<double>(tied.size());
}

MeanEstimate PartValues::estimate(ClassId label, Runtime& runtime) const {
  std::vector<CheckedValue> sample;
  sample.reserve(part_.gold.size());
  for (const ItemId item : part_.gold) {
    runtime.poll(4);
    sample.push_back({truth(item, label), predicted(item, label)});
  }
  return estimate_mean(sample, judged_shares_[label], part_.items.size());
}

double share_variance(double share, std::size_t items) {
  return share * (1 - share) / static_cast<double>(items);
}

std::vector<ShareRow> estimate_shares(const Group& group, std::span<const CheckedPart> parts,
                                      const Options& options, Runtime& runtime) {
  const ClassId classes = group.data.votes.classes();
  runtime.require_memory(kBytesPerDecisionRow * static_cast<double>(parts.size()) * classes,
                         concat("a share for each of ", parts.size(), " parts and every class"));
  std::vector<ShareRow> rows;
  for (std::size_t place = 0; place < parts.size(); ++place) {
    const PartValues values(group, parts[place], runtime);
    for (ClassId label = 0; label < classes; ++label) {
      runtime.poll(1000);
      rows.push_back(share_row(values, place, label, options, runtime));
    }
  }
  return rows;
}

}  // namespace crowd
