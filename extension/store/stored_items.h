#pragma once

#include <optional>
#include <vector>

#include "extension/store/fingerprint.h"
#include "extension/store/stored_rows.h"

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

class ItemWriter {
 public:
  explicit ItemWriter(const Shadow& shadow);

  // Writes the items that are new, and those that differ enough from `earlier`, which may be empty.
  void write(std::int64_t fit, const Query& query, const Fingerprint& fingerprint,
             std::span<const StoredItem> earlier);

 private:
  ShadowWriter inserter_;
  ShadowWriter updater_;
};

}  // namespace crowd
