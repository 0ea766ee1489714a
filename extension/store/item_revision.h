#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/kinds/classes/input/alignment.h"
#include "extension/store/stored_items.h"

// The stored side of an item update. Nothing here costs more in a larger model.
namespace crowd {

// Whether a column's affinity could make the two equal, as it does 7 and '007'.
bool may_be_same_key(const Value& left, const Value& right);

// What an item's stored row has added to its fit's counts.
struct CountedItem {
  std::int64_t fit;
  OwnedValue item, group_key, label;
  StoredItem stored;
  std::int64_t votes_hash;
  std::string posterior;
  std::optional<std::vector<std::uint32_t>> voters;
};

// The rows of that item, in the group if its key is not NULL, else in all groups.
std::vector<CountedItem> find_item_rows(const Shadow& shadow, const Value& item,
                                        const Value& group_key);

// How one fit follows today's votes on one item.
class ItemRevision {
 public:
  // `today` holds the group's votes on the item, or is null if it has no such row any more. Its
  // other items, which a collation may have let in, are passed over.
  ItemRevision(const StoredModel& model, const StoredFit& fit, const Value& item,
               std::span<const CountedItem> rows, Group* today);

  // Gives `today` the fit's classes, and the parameters of its workers. False if the stored fit
  // cannot serve, and the group must be fitted again.
  bool prepare(const Request& request, Runtime& runtime);
  bool changes_nothing() const { return written_.empty() && replaced_.empty(); }
  std::int64_t added_items() const { return added_items_; }
  // Once `today` has its posterior.
  void write(ItemWriter& items, const Options& options, Runtime& runtime);

 private:
  bool adopt_classes(Runtime& runtime);
  bool adopt_workers(Runtime& runtime);
  void compare_rows(Runtime& runtime);
  bool count_changes();
  bool has_outgrown_parameters() const;
  void write_class_counts() const;
  std::int64_t write_worker_counts() const;
  void write_totals(std::int64_t added_workers) const;

  struct ClassChange {
    std::int64_t votes = 0;
    std::int64_t items = 0;
  };

  const StoredModel& model_;
  const Shadow& shadow_;
  const StoredFit& fit_;
  Value item_;
  std::vector<const CountedItem*> rows_;
  Group* today_;
  NameIndex classes_;

  // For each of today's workers.
  std::vector<std::optional<KnownWorker>> known_;
  std::vector<std::uint32_t> numbers_;

  Fingerprint fingerprint_;
  std::vector<StoredItem> earlier_;
  std::vector<ItemId> written_;
  std::vector<const CountedItem*> replaced_;  // Those that are gone, too.
  std::vector<std::int64_t> gone_;

  std::map<ClassId, ClassChange> by_class_;
  std::map<std::uint32_t, std::int64_t> by_worker_;  // Added votes, by the worker's number.
  std::int64_t added_votes_ = 0;
  std::int64_t added_items_ = 0;
  std::uint64_t added_hash_ = 0;
};

}  // namespace crowd
