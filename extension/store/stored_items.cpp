#include "extension/store/stored_items.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/kinds/classes/input/alignment.h"
#include "extension/store/posterior_codec.h"

namespace crowd {
namespace {

// 'update' leaves a row alone whose confidence has moved by no more.
constexpr double kUnnoticedMove = 1e-3;

constexpr std::size_t kConfidenceColumn = 2;  // Of the items table.

class Comparison {
 public:
  Comparison(const ContinuedItems& group, std::span<const std::int64_t> updated_alone)
      : group_(group), updated_alone_(updated_alone), finder_(*group.data) {
    for (std::size_t at = 0; at < group.data->classes.size(); ++at) {
      classes_.intern(group.data->classes[at]);
    }
    group.items->resize(group.data->items.size());
  }

  // Whether the row's item is still there.
  bool match(const Shadow& shadow, Row row) {
    const auto item = finder_.find(row[2]);
    if (!item) return false;
    StoredItem& earlier = (*group_.items)[*item];
    const Value label = row[3];
    const Value confidence = row[4];
    const bool is_first = earlier.id == 0;
    earlier = {.id = row[1].integer(),
               .confidence = confidence.is_null() ? 0 : confidence.real(),
               .label = label.is_null() ? kNoClass : classes_.find(label),
               .tied = row[5].integer() == 1,
               .same_votes = row[6].integer() == group_.fingerprint->items[*item],
               .is_gold = row[7].integer() == 1,
               .votes = static_cast<std::uint32_t>(row[8].integer())};
    if (std::ranges::binary_search(updated_alone_, earlier.id)) {
      earlier.updated_alone = true;
      earlier.same_votes = false;
    }
    if (!is_first || earlier.id < 1 || (earlier.label == kNoClass) != label.is_null()) {
      throw shadow.damage(kItemsTable, concat("holds an unsound row for ", describe(row[2])));
    }
    return true;
  }

 private:
  ContinuedItems group_;
  std::span<const std::int64_t> updated_alone_;
  ItemFinder finder_;
  Interner classes_;
};

bool is_current(const StoredItem& earlier, const Group& group, ItemId item) {
  if (!earlier.same_votes) return false;
  if (item >= group.data.votes.items()) return true;
  const Verdict verdict = group.fit->posterior.verdict(item);
  return verdict.label == earlier.label && verdict.tied == earlier.tied &&
         std::abs(verdict.confidence - earlier.confidence) <= kUnnoticedMove;
}

// An item's row in the sureness table.
struct RankedItem {
  bool is_gold;
  std::uint32_t votes;
  double confidence;
  std::int64_t id;
  ItemId item;

  // Nearly the table's order. Writing in it spares the page cache.
  bool operator<(const RankedItem& other) const {
    return std::tie(is_gold, votes, confidence, item) <
           std::tie(other.is_gold, other.votes, other.confidence, other.item);
  }
};

}  // namespace

Value lookup_key(const Value& item) {
  const Value number = number_of(item);
  return key_of(number.is_null() ? item : Value(number.real()));
}

std::vector<std::int64_t> compare_items(const StoredModel& model,
                                        std::span<const ItemsAction> actions, Runtime& runtime) {
  const std::vector<std::int64_t> updated_alone = items_updated_alone(model.shadow(), runtime);
  std::vector<std::optional<Comparison>> comparisons(actions.size());
  for (std::size_t at = 0; at < actions.size(); ++at) {
    if (actions[at].continued) comparisons[at].emplace(*actions[at].continued, updated_alone);
  }
  std::vector<std::size_t> found(actions.size());
  std::vector<std::int64_t> gone;
  const Shadow& shadow = model.shadow();
  shadow.scan(
      kItemsTable,
      {"fit", "id", "item", "label", "confidence", "tied", "votes_hash", "is_gold", "votes"},
      [&](Row row) {
        runtime.poll(1);
        const std::size_t fit = model.place_of(row[0].integer(), kItemsTable);
        ++found[fit];
        if (actions[fit].kept || (comparisons[fit] && comparisons[fit]->match(shadow, row))) return;
        gone.push_back(row[1].integer());
      });
  for (std::size_t at = 0; at < found.size(); ++at) {
    model.expect_rows(kItemsTable, found[at], model.fits()[at].items);
  }
  return gone;
}

std::vector<ItemId> outdated_items(const Group& group, std::span<const StoredItem> earlier,
                                   Runtime& runtime) {
  std::vector<ItemId> items;
  for (ItemId item = 0; item < group.data.items.size(); ++item) {
    runtime.poll(8);
    if (earlier.empty() || !is_current(earlier[item], group, item)) items.push_back(item);
  }
  return items;
}

ItemWriter::ItemWriter(const Shadow& shadow)
    : shadow_(shadow),
      inserter_(shadow, kItemsTable),
      updater_(shadow, kItemsTable, "id", "lookup"),
      sureness_(shadow) {}

void ItemWriter::write(const ItemSource& source, std::span<const ItemId> items) {
  const Group& group = group_of(source.query);
  const Dataset& data = group.data;
  const Posterior& posterior = group.fit->posterior;
  Runtime& runtime = source.query.runtime;
  const auto votes_on = [&](ItemId item) {
    return item < data.votes.items() ? data.votes.on(item) : std::span<const Vote>();
  };
  RelationRows truth(kItemsTable, source.query);
  PosteriorEncoder encoder(group);
  std::vector<RankedItem> before;
  std::vector<RankedItem> after;
  after.reserve(items.size());
  for (const ItemId item : items) {
    runtime.poll(128);
    const StoredItem earlier = source.earlier.empty() ? StoredItem() : source.earlier[item];
    const bool is_stored = earlier.id != 0;
    const bool lists_some = posterior.is_sparse() && item < posterior.items();
    ShadowWriter& writer = is_stored ? updater_ : inserter_;
    truth.put(item, writer);
    writer << group.key.view() << (is_stored ? earlier.id : Value()) << source.fit
           << lookup_key(data.items[item]) << source.fingerprint.items[item]
           << (lists_some ? posterior.unlisted(item) : Value()) << encoder.json(item);
    if (is_stored) {
      before.push_back({earlier.is_gold, earlier.votes, earlier.confidence, earlier.id, item});
    }
    const Value confidence = truth.cell(item, kConfidenceColumn);
    after.push_back({data.pin_of(item) != kNoClass,
                     static_cast<std::uint32_t>(votes_on(item).size()),
                     confidence.is_null() ? 0 : confidence.real(),
                     is_stored ? earlier.id : sqlite3_last_insert_rowid(shadow_.db()), item});
  }

  const auto in_order = [&](std::vector<RankedItem>& rows, const auto& visit) {
    std::sort(rows.begin(), rows.end(), [&](const RankedItem& left, const RankedItem& right) {
      runtime.poll(0);
      return left < right;
    });
    for (const auto& [is_gold, votes, confidence, id, item] : rows) {
      runtime.poll(128);
      visit(SurenessKey{source.fit, is_gold, votes, confidence, lookup_key(data.items[item]), id},
            item);
    }
  };
  in_order(before, [&](const SurenessKey& key, ItemId /*item*/) { sureness_.remove(key); });
  in_order(after, [&](const SurenessKey& key, ItemId item) {
    sureness_.add(key, voters_json(votes_on(item), source.workers.numbers), source.updated_alone);
  });
}

void ItemWriter::remove(std::span<const std::int64_t> ids, Runtime& runtime) {
  if (ids.empty()) return;
  ShadowRows rows(shadow_, kItemsTable, SurenessKey::columns(), "WHERE s.id = ?1");
  Statement remover = shadow_.prepare(
      kItemsTable, concat("DELETE FROM ", shadow_.table(kItemsTable), " WHERE id = ?1"));
  for (const std::int64_t id : ids) {
    runtime.poll(256);
    if (rows.seek(id).step()) sureness_.remove(SurenessKey::in(rows));
    rows.reset();
    remover.bind(1, id).run();
  }
}

}  // namespace crowd
