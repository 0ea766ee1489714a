#include "core/kinds/common/decisions/means.h"

#include <algorithm>

#include "core/base/text.h"

namespace crowd {
namespace {

// What the gold alone would give, if the workers' mean were the true one.
MeanEstimate expected_estimate(const PartValues& values, Quantity label) {
  const double mean = values.judged_mean(label);
  return {.mean = mean,
          .residual_squares = values.item_variance(mean),
          .error_size = values.error_size,
          .checked = 2,
          .items = values.part().items.size()};
}

ShareRow share_row(const PartValues& values, std::size_t place, Quantity label,
                   const Options& options, Runtime& runtime) {
  const CheckedPart& part = values.part();
  const std::size_t items = part.items.size();
  ShareRow row{.part = place,
               .label = label,
               .estimate = part.has_enough_gold() ? values.estimate(label, runtime)
                                                  : expected_estimate(values, label)};
  const double share = std::clamp(row.estimate.mean, values.least, values.most);
  if (options.text("population") == "future") {
    row.future_variance = values.item_variance(share) / static_cast<double>(items);
  }
  if (!part.judged.empty()) row.judged_share = values.judged_mean(label);
  if (part.has_enough_gold()) {
    row.share = student_interval(share, row.estimate.variance() + row.future_variance,
                                 row.estimate.degrees(), options.real("level"))
                    .widened(values.skipped_slack(label, options.real("level"), runtime))
                    .clamped(values.least, values.most);
  }
  return row;
}

}  // namespace

MeanEstimate PartValues::estimate(Quantity quantity, Runtime& runtime,
                                  std::optional<double> skipped_truth) const {
  std::vector<CheckedValue> sample;
  sample.reserve(part_.gold.size());
  for (const ItemId item : part_.gold) {
    runtime.poll(4);
    sample.push_back({truth(item, quantity), predicted(item, quantity)});
  }
  for (std::size_t at = 0; skipped_truth && at < part_.skipped.size(); ++at) {
    runtime.poll(4);
    sample.push_back({*skipped_truth, predicted(part_.skipped[at], quantity)});
  }
  return estimate_mean(sample, mean_predicted(quantity), part_.items.size(), error_size);
}

Slack PartValues::skipped_slack(Quantity quantity, double level, Runtime& runtime) const {
  if (part_.skipped.empty()) return {};
  const auto interval = [&](std::optional<double> skipped_truth) {
    const MeanEstimate found = estimate(quantity, runtime, skipped_truth);
    return student_interval(found.mean, found.variance(), found.degrees(), level);
  };
  const Interval answered = interval({});
  return {std::max(0.0, answered.low - interval(least).low),
          std::max(0.0, interval(most).high - answered.high)};
}

std::vector<ShareRow> estimate_shares(const Predictions& fit, std::span<const CheckedPart> parts,
                                      const Options& options, Runtime& runtime) {
  const Quantity classes = fit.quantities();
  runtime.require_memory(kBytesPerDecisionRow * static_cast<double>(parts.size()) * classes,
                         concat("a share for each of ", parts.size(), " parts and every class"));
  std::vector<ShareRow> rows;
  for (std::size_t place = 0; place < parts.size(); ++place) {
    const auto values = fit.values(parts[place], runtime);
    for (Quantity label = 0; label < classes; ++label) {
      runtime.poll(1000);
      rows.push_back(share_row(*values, place, label, options, runtime));
    }
  }
  return rows;
}

}  // namespace crowd
