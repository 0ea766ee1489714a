#pragma once

#include <optional>
#include <vector>

#include "extension/store/fingerprint.h"
#include "extension/store/stored_rows.h"
#include "extension/store/sureness_table.h"
#include "extension/store/worker_ids.h"

namespace crowd {

// The value under which the items table indexes an item. It is the same for all values that are
// equal as keys or under any of SQLite's affinities, so a lookup may find too many, never too few.
Value lookup_key(const Value& item);

// What the items table holds for one of today's items.
struct StoredItem {
  std::int64_t id = 0;  // 0 for an item that is new.
  double confidence = 0;
  ClassId label = kNoClass;
  bool tied = false;
  bool same_votes = false;
  bool updated_alone = false;  // By an item update, so that its votes are not those last scanned.
  bool is_gold = false;
  std::uint32_t votes = 0;
};

// A group whose stored rows are brought up to date rather than replaced.
struct ContinuedItems {
  const Dataset* data;
  const Fingerprint* fingerprint;
  std::vector<StoredItem>* items;  // Filled in.
};

// Whether a stored fit's items are kept as they are, brought up to date, or else deleted.
struct ItemsAction {
  bool kept = false;
  std::optional<ContinuedItems> continued = std::nullopt;
};

// Reads the items table once, with an action for each of the model's fits. Returns the ids of the
// rows to delete.
std::vector<std::int64_t> compare_items(const StoredModel& model,
                                        std::span<const ItemsAction> actions, Runtime& runtime);

// The items that are new, and those that differ enough from `earlier`, which may be empty.
std::vector<ItemId> outdated_items(const Group& group, std::span<const StoredItem> earlier,
                                   Runtime& runtime);

// What the rows of one group's items are made from.
struct ItemSource {
  std::int64_t fit;
  const Query& query;
  const Fingerprint& fingerprint;
  std::span<const StoredItem> earlier;  // May be empty.
  const NumberedWorkers& workers;
  bool updated_alone = false;
};

// Keeps the items table and the sureness table in step.
class ItemWriter {
 public:
  explicit ItemWriter(const Shadow& shadow);

  void write(const ItemSource& source, std::span<const ItemId> items);
  void remove(std::span<const std::int64_t> ids, Runtime& runtime);

 private:
  const Shadow& shadow_;
  ShadowWriter inserter_;
  ShadowWriter updater_;
  SurenessWriter sureness_;
};

}  // namespace crowd
