#pragma once

#include <memory>
#include <vector>

#include "core/base/value_list.h"
#include "core/ingest/input_problem.h"
#include "core/ingest/item_columns.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// The votes of one fit, with the keys behind their ids, spelled as the source holds them.
struct Dataset {
  Votes votes;      // Holds the gold only if it is pinned.
  ValueList items;  // Those with votes, and after them those whose every label is missing.
  ValueList workers;
  ValueList classes;
  std::vector<ClassId> gold;  // Per entry of `items`, pinned or not; empty if there is none.
  bool pins_gold = true;
  std::shared_ptr<const ItemGroups> parts, tasks;  // Null without per= and pair=.
  std::uint64_t skipped = 0;                       // Rows that gave no vote, repeats aside.
  InputProblems problems;
  // With by=, those that belong to no single group; null if there are none.
  std::shared_ptr<const InputProblems> source_problems;

  ClassId gold_of(ItemId item) const { return gold.empty() ? kNoClass : gold[item]; }
  ClassId pin_of(ItemId item) const { return pins_gold ? gold_of(item) : kNoClass; }
  // NULL for kNoClass.
  Value class_value(ClassId label) const { return label == kNoClass ? Value() : classes[label]; }
};

}  // namespace crowd
