#include "extension/store/stored_items.h"

#include <cmath>

#include "core/kinds/classes/input/alignment.h"
#include "extension/store/posterior_codec.h"

namespace crowd {
namespace {

// 'update' leaves a row alone whose confidence has moved by no more.
constexpr double kUnnoticedMove = 1e-3;

class Comparison {
 public:
  explicit Comparison(const ContinuedItems& group) : group_(group), finder_(*group.data) {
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
               .same_votes = row[6].integer() == group_.fingerprint->items[*item]};
    if (!is_first || earlier.id < 1 || (earlier.label == kNoClass) != label.is_null()) {
      throw shadow.damage(kItemsTable, concat("holds an unsound row for ", describe(row[2])));
    }
    return true;
  }

 private:
  ContinuedItems group_;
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

}  // namespace

Value lookup_key(const Value& item) {
  const Value number = number_of(item);
  return key_of(number.is_null() ? item : Value(number.real()));
}

std::vector<std::int64_t> compare_items(const StoredModel& model,
                                        std::span<const ItemsAction> actions, Runtime& runtime) {
  std::vector<std::optional<Comparison>> comparisons(actions.size());
  for (std::size_t at = 0; at < actions.size(); ++at) {
    if (actions[at].continued) comparisons[at].emplace(*actions[at].continued);
  }
  std::vector<std::size_t> found(actions.size());
  std::vector<std::int64_t> gone;
  const Shadow& shadow = model.shadow();
  shadow.scan(kItemsTable, {"fit", "id", "item", "label", "confidence", "tied", "votes_hash"},
              [&](Row row) {
                runtime.poll(1);
                const std::size_t fit = model.place_of(row[0].integer(), kItemsTable);
                ++found[fit];
                if (actions[fit].kept || (comparisons[fit] && comparisons[fit]->match(shadow, row)))
                  return;
                gone.push_back(row[1].integer());
              });
  for (std::size_t at = 0; at < found.size(); ++at) {
    model.expect_rows(kItemsTable, found[at], model.fits()[at].items);
  }
  return gone;
}

ItemWriter::ItemWriter(const Shadow& shadow)
    : inserter_(shadow, kItemsTable), updater_(shadow, kItemsTable, "id", "lookup") {}

void ItemWriter::write(std::int64_t fit, const Query& query, const Fingerprint& fingerprint,
                       std::span<const StoredItem> earlier) {
  const Group& group = group_of(query);
  const Posterior& posterior = group.fit->posterior;
  RelationRows truth(kItemsTable, query);
  PosteriorEncoder encoder(group);
  for (ItemId item = 0; item < group.data.items.size(); ++item) {
    query.runtime.poll(128);
    const bool is_stored = !earlier.empty() && earlier[item].id != 0;
    if (is_stored && is_current(earlier[item], group, item)) continue;
    const bool lists_some = posterior.is_sparse() && item < posterior.items();
    ShadowWriter& writer = is_stored ? updater_ : inserter_;
    truth.put(item, writer);
    writer << group.key.view() << (is_stored ? earlier[item].id : Value()) << fit
           << lookup_key(group.data.items[item]) << fingerprint.items[item]
           << (lists_some ? posterior.unlisted(item) : Value()) << encoder.json(item);
  }
}

}  // namespace crowd
