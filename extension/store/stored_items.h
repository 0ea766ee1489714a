#pragma once

#include <optional>
#include <vector>

#include "extension/store/fingerprint.h"
#include "extension/store/relation_rows.h"

namespace crowd {

// What the index holds for an item. Values share it if they are equal as keys, or under any
// affinity that SQLite may apply, so a lookup finds a few too many at most.
Value lookup_key(const Value& item);

// What the items table holds for one of today's items.
struct EarlierItem {
  std::int64_t id = 0;  // 0 for an item that is new.
  double confidence = 0;
  ClassId label = kNoClass;
  bool tied = false;
  bool same_votes = false;
};

// A group whose stored rows are brought up to date rather than replaced.
struct ContinuedItems {
  const Dataset* data;
  const Fingerprint* print;
  std::vector<EarlierItem>* items;  // Filled in.
};

// What becomes of a stored fit's items. With neither, they are deleted.
struct ItemsFate {
  bool kept = false;
  std::optional<ContinuedItems> continued = std::nullopt;
};

// Reads the items table once, with a fate for each of the model's fits. Returns the ids of the
// rows to delete.
std::vector<std::int64_t> compare_items(const StoredModel& model, std::span<const ItemsFate> fates,
                                        Runtime& runtime);

class ItemWriter {
 public:
  explicit ItemWriter(const Shadow& shadow);

  // Writes the items that are new, and those that differ enough from `earlier`, which may be empty.
  void write(std::int64_t fit, const Query& query, const Fingerprint& print,
             std::span<const EarlierItem> earlier);

 private:
  ShadowWriter inserter_;
  ShadowWriter updater_;
};

}  // namespace crowd
