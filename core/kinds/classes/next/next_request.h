#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/base/options.h"
#include "core/engine/runtime.h"
#include "core/engine/source_table.h"
#include "core/ingest/interner.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/next/labelling_state.h"

// The options of crowd_next, and the tables that they name.
namespace crowd {

inline constexpr std::array kNextOptions = {
    integer_option("budget", "", 0, kLargestCount, "The most rows to list, in each group"),
    plain_option("available", OptionType::list, "",
                 "Who may be asked: a list, or a table of workers or of items and workers"),
    plain_option("for", OptionType::text, "", "List only this worker's queue"),
    plain_option("items", OptionType::text, "", "A table or view of all items, with votes or not"),
    real_option("settle", "0.9", 0, 1, "The confidence that settles an item; 1 settles none"),
    integer_option("min_votes", "2", 1, kLargestCount, "The fewest votes that settle an item"),
    integer_option("max_votes", "", 1, kLargestCount, "Leave out items with this many votes"),
    real_option("spread", "2", 1, 1e9, "A worker's quota, as a multiple of an even share"),
};

// The columns of a table that items= or available= names. Empty means none.
struct ListColumns {
  std::string item, worker, by;
};

// The rows of such a table that belong to one group, without blanks.
struct ListedNames {
  ValueList items, workers;  // Each is empty, or has an entry for every row.
};

// A table's rows by group. Without the column of by=, all of them serve every group.
class GroupedNames {
 public:
  void read(SourceTable& table, const ListColumns& columns, Runtime& runtime);
  ListedNames& for_all() { return shared_; }
  ListedNames& for_group(const Value& group_key);

  const ListedNames& of(const Value& group_key) const;
  // The values of by=, as the table first spells them.
  const ValueList& groups() const { return spellings_; }
  template <class Visit>
  void for_each_item(const Visit& visit) const {
    for (std::size_t at = 0; at < shared_.items.size(); ++at) visit(shared_.items[at]);
    for (const ListedNames& group : by_group_) {
      for (std::size_t at = 0; at < group.items.size(); ++at) visit(group.items[at]);
    }
  }

 private:
  ListedNames shared_;
  Interner keys_;
  ValueList spellings_;
  std::vector<ListedNames> by_group_;
};

struct NextRequest {
  enum class Available : std::uint8_t { everyone, workers, pairs };

  // `in_force` are all the resolved options, kNextOptions and the names of the source's columns
  // among them. `given` are the caller's, which alone tell available=[name] from available=name.
  // `source` only leads to the other tables.
  NextRequest(const Options& in_force, const Options& given, const SourceTable& source,
              Runtime& runtime);

  StoppingRule rule;
  std::size_t budget;
  double spread;
  CaseRule worker_case;
  std::uint32_t declared_classes;  // 0 without classes=.
  OwnedValue only_worker;          // NULL without for=.
  Available limit = Available::everyone;
  GroupedNames available;
  GroupedNames items;
  GroupedNames pinned;  // The items of gold=, if it is pinned and items= is given.
  Interner skipped_items, skipped_workers;  // Their keys.
};

}  // namespace crowd
