#include "core/kinds/classes/methods/auto/confidence.h"

#include <algorithm>
#include <cmath>

namespace crowd {
namespace {

constexpr std::string_view kSharedErrorBlock = "shared_error";  // The discount and the retreat.
constexpr std::string_view kDoubtBlock = "doubt";               // Absent for 0.

}  // namespace

Calibration Calibration::read(const Parameters& parameters) {
  const auto share = [](double value) { return std::clamp(value, 0.0, 1.0); };
  const auto shared = parameters.shared(kSharedErrorBlock, 2);
  return {share(shared[0]), share(shared[1]),
          parameters.has(kDoubtBlock) ? share(parameters.shared(kDoubtBlock, 1).front()) : 0};
}

void Calibration::write(Parameters& parameters) const {
  parameters.set_shared(kSharedErrorBlock, {discount, retreat});
  if (doubt > 0) parameters.set_shared(kDoubtBlock, {doubt});
}

const std::vector<double>& ItemViews::pool(ItemId item, const Opinion& opinion) {
  const auto on_item = votes_.on(item);
  unlisted_ = static_cast<double>(slots_.classes() - slots_.row(item).size());
  inverse_temperature_ = 1 / calibration_.temperature(on_item.size());
  auto& [pooled, records, weights, shares] = views_;
  is_lifted_ = stated_ != nullptr && stated_->lift(item, slots_, lifts_);
  double stated_say = is_lifted_ ? stated_->say() : 0;
  mix(opinion, say_, stated_say, pooled);
  if (is_lifted_ && on_item.size() == 1) {
    // A lone voter's doubt lowers the confidence, but does not overrule their own vote.
    const std::size_t voted = slots_.slot_of(item, on_item.front().label);
    for (int step = 0; step < 50 && pooled[voted] < std::ranges::max(pooled); ++step) {
      stated_say *= 0.9;
      mix(opinion, say_, stated_say, pooled);
    }
  }
  shares.assign(pooled.size(), 0.0);
  for (const Vote& vote : on_item) shares[slots_.slot_of(item, vote.label)] += 1;
  if (is_lifted_) stated_->soften(item, slots_, shares);
  const double even = 1.0 / slots_.classes();
  for (std::size_t slot = 0; slot < pooled.size(); ++slot) {
    shares[slot] /= static_cast<double>(on_item.size());
    pooled[slot] += calibration_.retreat * (shares[slot] - pooled[slot]);
    pooled[slot] += calibration_.doubt * (even - pooled[slot]);
  }
  return pooled;
}

void ItemViews::write_logs(ItemId item, const Opinion& opinion, std::vector<double>& logs) {
  const std::size_t slots = pool(item, opinion).size();
  mix(opinion, 0, 1, views_[1]);
  mix(opinion, 1, 1, views_[2]);
  const double floor = 0.01 / slots_.classes();
  logs.resize(slots * kViews);
  for (std::size_t at = 0; at < logs.size(); ++at) {
    logs[at] = std::log(views_[at % kViews][at / kViews] + floor);
  }
}

void ItemViews::mix(const Opinion& opinion, double say, double stated_say,
                    std::vector<double>& out) const {
  out.resize(opinion.by_records.size());
  for (std::size_t slot = 0; slot < out.size(); ++slot) {
    out[slot] = inverse_temperature_ *
                (((1 - say) * opinion.by_records[slot]) + (say * opinion.by_weights[slot]));
    if (is_lifted_) out[slot] += inverse_temperature_ * stated_say * lifts_[slot];
  }
  softmax_slots(out, unlisted_);
}

void softmax_slots(std::span<double> scores, double unlisted) {
  const double top = *std::ranges::max_element(scores);
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - top);
  if (unlisted > 0) total += (unlisted - 1) * scores.back();
  for (double& score : scores) score /= total;
}

}  // namespace crowd
