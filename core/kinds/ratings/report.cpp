// The report's sections on ratings: their spread, the best and worst items, and the most disputed.

#include <array>

#include "core/base/text.h"
#include "core/kinds/ratings/consensus.h"
#include "core/report/charts.h"

namespace crowd::ratings {
namespace {

constexpr std::size_t kMostShownItems = 12;
constexpr std::size_t kMostShownAnswers = 12;
constexpr std::size_t kShownAtEachEnd = 10;

// Places values between the least and the most of the ratings and results.
class Axis {
 public:
  explicit Axis(const RatingConsensus& consensus)
      : is_log_(consensus.fit.model && consensus.fit.model->scale.is_log) {
    const auto widen = [&](double value) {
      if (std::isnan(value) || (is_log_ && value <= 0)) return;
      least_ = std::min(least_, value);
      most_ = std::max(most_, value);
    };
    std::ranges::for_each(consensus.ratings.values(), widen);
    std::ranges::for_each(consensus.fit.estimates, widen, &Estimate::value);
  }

  double share(double value) const {
    if (most_ <= least_) return 0.5;
    value = std::clamp(value, least_, most_);
    return is_log_ ? std::log(value / least_) / std::log(most_ / least_)
                   : (value - least_) / (most_ - least_);
  }
  std::string text_at(double share) const {
    return text(is_log_ ? least_ * std::pow(most_ / least_, share)
                        : least_ + (share * (most_ - least_)));
  }
  // With the digits that tell the values apart.
  std::string text(double value) const {
    const double range = is_log_ ? value : most_ - least_;
    if (range <= 0 || range > 1e12 || range < 1e-6) return format_digits(value, 6);
    return format_fixed(value, std::clamp(static_cast<int>(2.99 - std::log10(range)), 0, 9));
  }

 private:
  bool is_log_;
  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
};

// The `count` items with the least keys, of those that have one.
template <class Key>
std::vector<ItemId> least_items(ItemId items, std::size_t count, Runtime& runtime, const Key& key) {
  std::vector<std::pair<double, ItemId>> least;
  for (ItemId item = 0; item < items; ++item) {
    runtime.poll(16);
    const std::pair entry(key(item), item);
    if (std::isnan(entry.first) || (least.size() == count && entry > least.back())) continue;
    least.insert(std::ranges::upper_bound(least, entry), entry);
    least.resize(std::min(least.size(), count));
  }
  const auto ids = least | std::views::values;
  return {ids.begin(), ids.end()};
}

Html spread_section(const RatingFit& fit, const Axis& axis) {
  std::array<std::size_t, 20> counts{};
  for (const Estimate& estimate : fit.estimates) {
    if (std::isnan(estimate.value)) continue;
    const auto bin = static_cast<std::size_t>(axis.share(estimate.value) * counts.size());
    ++counts[std::min(bin, counts.size() - 1)];
  }
  return section("Values", Html("From <code>crowd_ratings</code>: each item's consensus."),
                 histogram(counts, "Value", "item", [&](double at) { return axis.text_at(at); }));
}

Html leaders_section(const RatingConsensus& consensus, const Axis& axis, const ReportNames& names,
                     double level, Runtime& runtime) {
  const std::vector<Estimate>& estimates = consensus.fit.estimates;
  const ItemId items = consensus.ratings.items();
  Html rows;
  const auto add = [&](ItemId item) {
    const auto [value, low, high] = estimates[item];
    const bool has_ends = !std::isnan(low);
    rows.add(
        "<tr><td>", names.item(item), "</td><td class='n'>", axis.text(value),
        "</td><td class='n plain'>",
        has_ends ? concat(axis.text(low), " to ", axis.text(high)) : "–", "</td><td class='wide'>",
        interval_bar(axis.share(has_ends ? low : value), axis.share(value),
                     axis.share(has_ends ? high : value), "good"),
        "</td><td class='n extra'>", with_commas(consensus.ratings.on(item).size()), "</td></tr>");
  };
  const bool has_gap = items > 2 * kShownAtEachEnd;
  const std::vector<ItemId> highest =
      least_items(items, has_gap ? kShownAtEachEnd : items, runtime,
                  [&](ItemId item) { return -estimates[item].value; });
  std::ranges::for_each(highest, add);
  if (has_gap) {
    rows.add("<tr><td class='gap' colspan='5'>…</td></tr>");
    std::vector<ItemId> lowest = least_items(items, kShownAtEachEnd, runtime,
                                             [&](ItemId item) { return estimates[item].value; });
    std::erase_if(lowest, [&](ItemId item) { return std::ranges::count(highest, item) > 0; });
    std::ranges::for_each(lowest | std::views::reverse, add);
  }
  return section("Highest and lowest items",
                 Html("A ", format_number(100 * level),
                      "% interval is where more raters of this kind would land."),
                 table(Html("<th>Item</th><th class='n'>Value</th><th class='n'>Interval</th>"
                            "<th></th><th class='n extra'>Ratings</th>"),
                       rows));
}

Html disputed_section(const RatingConsensus& consensus, std::span<const ItemId> disputed,
                      const Axis& axis, const ReportNames& names) {
  const Ratings& ratings = consensus.ratings;
  Html rows;
  for (const ItemId item : disputed) {
    std::vector<std::uint32_t> own(ratings.rows().of(item).begin(), ratings.rows().of(item).end());
    std::ranges::stable_sort(own, {}, [&](std::uint32_t row) { return ratings.values()[row]; });
    const std::size_t shown = std::min(own.size(), kMostShownAnswers);
    Html answers;
    for (std::size_t at = 0; at < shown; ++at) {
      const std::uint32_t row = own[at * (own.size() - 1) / (shown - 1)];
      answers.add("<span class='vote'><b>", format_digits(ratings.values()[row], 6), "</b> <small>",
                  names.worker(ratings.rows().workers[row]), "</small></span> ");
    }
    if (shown < own.size()) answers.add("<small>of ", with_commas(own.size()), "</small>");
    const Html caption = names.caption(item);
    rows.add(caption.empty() ? Html("<tr>") : Html("<tr class='captioned'>"), "<td class='key'>",
             names.item(item), "</td>",
             number_cell("Value", axis.text(consensus.fit.estimates[item].value)), "<td>", answers,
             "</td></tr>");
    if (!caption.empty()) rows.add("<tr><td class='caption' colspan='3'>", caption, "</td></tr>");
  }
  return section(
      "Most disputed items", Html("Those whose ratings lie furthest apart."),
      stacking_table(Html("<th>Item</th><th class='n'>Value</th><th>Ratings</th>"), rows));
}

}  // namespace

std::vector<ItemId> RatingConsensus::disputed_items(Runtime& runtime) const {
  const bool is_log = fit.model && fit.model->scale.is_log;
  return least_items(ratings.items(), kMostShownItems, runtime, [&](ItemId item) -> double {
    const std::span<const double> values = ratings.on(item);
    if (values.size() < 2 || (pins_gold && ratings.gold(item))) return NAN;
    const double variance = variance_of(values);
    if (variance == 0) return NAN;
    return is_log ? -variance / std::pow(mean_of(values), 2) : -variance;
  });
}

Html RatingConsensus::sections(std::span<const ItemId> disputed, const ReportNames& names,
                               const Options& options, Runtime& runtime) const {
  const Axis axis(*this);
  runtime.poll();
  return Html(spread_section(fit, axis),
              leaders_section(*this, axis, names, options.real("level"), runtime),
              disputed.empty() ? Html() : disputed_section(*this, disputed, axis, names));
}

}  // namespace crowd::ratings
