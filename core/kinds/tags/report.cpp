#include "core/kinds/tags/report.h"

#include <numeric>

#include "core/report/captions.h"
#include "core/report/charts.h"

namespace crowd::tags {
namespace {

constexpr std::size_t kMostShownTags = 40;
constexpr std::size_t kMostShownItems = 15;
constexpr std::size_t kMostShownPairs = 8;
constexpr std::size_t kMostShownWorkers = 6;
constexpr std::size_t kRoomForItems = 200'000;

// Keeps the first `most` in the order of `key`.
template <class Key>
void keep_first(std::vector<std::uint32_t>& ids, std::size_t most, const Key& key) {
  const auto kept = static_cast<std::ptrdiff_t>(std::min(ids.size(), most));
  std::ranges::partial_sort(ids, ids.begin() + kept, {},
                            [&](std::uint32_t id) { return std::pair(key(id), id); });
  ids.resize(static_cast<std::size_t>(kept));
}

Html counts_section(const TagFit& fit, Runtime& runtime) {
  struct Count {
    std::size_t items = 0;
    std::size_t ticks = 0;
    std::size_t kept = 0;
  };
  const Ticks& ticks = fit.ticks;
  std::vector<Count> counts(ticks.tags.size());
  std::vector<TagId> present;
  std::size_t bare = 0;
  for (ItemId item = 0; item < ticks.items(); ++item) {
    runtime.poll(8 * ticks.pairs[item].size());
    fit.list_present(item, present);
    bare += present.empty() ? 1 : 0;
    for (const TagId tag : present) ++counts[tag].items;
    for (const std::uint32_t pair : ticks.pairs.places(item)) {
      Count& count = counts[ticks.pairs.tags[pair]];
      count.ticks += ticks.ticks_of_pair[pair];
      count.kept += is_present(fit.of_pair(item, pair)) ? ticks.ticks_of_pair[pair] : 0;
    }
  }
  std::vector<TagId> shown(counts.size());
  std::iota(shown.begin(), shown.end(), TagId{0});
  keep_first(shown, kMostShownTags, [&](TagId tag) { return ticks.items() - counts[tag].items; });
  Html rows;
  for (const TagId tag : shown) {
    const Count& count = counts[tag];
    const double share = static_cast<double>(count.items) / ticks.items();
    const double kept =
        static_cast<double>(count.kept) / std::max(static_cast<double>(count.ticks), 1.0);
    rows.add("<tr><td class='key'>", name_tag(display(ticks.tags[tag])), "</td>",
             number_cell("Items", with_commas(count.items)), number_cell("Share", percent(share)),
             "<td class='wide extra'>", share_bar(share), "</td>",
             number_cell("Ticks", with_commas(count.ticks)),
             number_cell("Ticks kept", count.ticks > 0 ? percent(kept) : "–"), "</tr>");
  }
  Html lead("From <code>crowd_tags</code>: where each tag is present. No tag is on ",
            amount(bare, "item"), ".");
  if (shown.size() < counts.size()) {
    lead.add(" The ", shown.size(), " most common of ", amount(counts.size(), "tag"), ".");
  }
  return section("Tags", lead,
                 stacking_table(Html("<th>Tag</th><th class='n'>Items</th><th class='n'>Share</th>"
                                     "<th></th><th class='n'>Ticks</th>"
                                     "<th class='n'>Ticks kept</th>"),
                                rows));
}

// The smaller of the chances that a pair is present and that it is not; 0 if nobody disagrees.
double doubt_of(const TagFit& fit, ItemId item, std::uint32_t pair) {
  if (fit.ticks.ticks_of_pair[pair] == fit.ticks.voters(item)) return 0;
  const double probability = fit.of_pair(item, pair);
  return std::max(1e-9, std::min(probability, 1 - probability));
}

Html pair_line(const TagFit& fit, ItemId item, std::uint32_t pair, const ReportNames& names) {
  const Ticks& ticks = fit.ticks;
  const TagId tag = ticks.pairs.tags[pair];
  const double probability = fit.of_pair(item, pair);
  Html tickers;
  std::size_t listed = 0;
  for (const std::uint32_t vote : ticks.votes_on(item)) {
    if (!ticks.votes.has(vote, tag) || ticks.workers[vote] == ticks.answers.anonymous) continue;
    if (++listed > kMostShownWorkers) {
      tickers.add(", …");
      break;
    }
    tickers.add(std::string_view(listed > 1 ? ", " : ": "), names.worker(ticks.workers[vote]));
  }
  return Html("<dt>", is_present(probability) ? badge("present", "good") : badge("absent", "plain"),
              "</dt><dd><b>", name_tag(display(ticks.tags[tag])), "</b> ", percent(probability),
              " <small>ticked by ", ticks.ticks_of_pair[pair], " of ", ticks.voters(item), tickers,
              "</small></dd>");
}

Html disputed_item(const TagFit& fit, ItemId item, const ReportNames& names, Runtime& runtime) {
  const auto all = fit.ticks.pairs.places(item);
  std::vector<std::uint32_t> pairs(all.begin(), all.end());
  keep_first(pairs, kMostShownPairs, [&](std::uint32_t at) { return -doubt_of(fit, item, at); });
  keep_first(pairs, kMostShownPairs, [&](std::uint32_t at) { return -fit.of_pair(item, at); });
  Html lines;
  for (const std::uint32_t pair : pairs) {
    runtime.poll(8 * std::size_t{fit.ticks.voters(item)});
    lines.add(pair_line(fit, item, pair, names));
  }
  Html heading("<p><b>", names.item(item), "</b>");
  if (pairs.size() < all.size()) {
    heading.add(" <small>", pairs.size(), " of ", amount(all.size(), "ticked tag"), "</small>");
  }
  return Html("<div class='texts'>", heading, "</p>", names.caption(item), "<dl>", lines,
              "</dl></div>");
}

}  // namespace

std::vector<ItemId> most_disputed_items(const TagFit& fit, Runtime& runtime) {
  std::vector<double> doubts(fit.ticks.items());
  std::vector<ItemId> items;
  for (ItemId item = 0; item < doubts.size(); ++item) {
    runtime.poll(4 * fit.ticks.pairs[item].size());
    if (fit.is_pinned(item)) continue;
    for (const std::uint32_t pair : fit.ticks.pairs.places(item)) {
      doubts[item] += doubt_of(fit, item, pair);
    }
    if (doubts[item] > 0) items.push_back(item);
  }
  keep_first(items, kMostShownItems, [&](ItemId item) { return -doubts[item]; });
  return items;
}

Html tag_sections(const TagFit& fit, std::span<const ItemId> disputed, const ReportNames& names,
                  Runtime& runtime) {
  if (fit.ticks.tags.empty()) return Html("<p>Nobody ticked a tag.</p>");
  Html out = counts_section(fit, runtime);
  if (disputed.empty()) return out;
  Html items;
  for (const ItemId item : disputed) {
    const Html next = disputed_item(fit, item, names, runtime);
    if (items.markup().size() + next.markup().size() < kRoomForItems) items.add(next);
  }
  return out.add(section("Most disputed items",
                         Html("Each ticked tag, its probability, and who ticked it."), items));
}

}  // namespace crowd::tags
