#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/ingest/interner.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/input/reading_rules.h"

// Matches the workers, classes and items of an earlier fit with those of today's votes.
namespace crowd {

// Numbers labels or workers by the rules of equality, and keeps the first spelling of each.
class NameIndex {
 public:
  // `option` is the one that sets `rule`, and `owner` says whose names these are, for messages.
  NameIndex(CaseRule rule, std::string_view option, std::string owner)
      : rule_(rule), option_(option), owner_(std::move(owner)) {}

  std::uint32_t add(const Value& name);
  // Interner::kAbsent if it is not there. Throws if it is there in another letter case, and the
  // rule does not say what that means.
  std::uint32_t find(const Value& name) const;
  const ValueList& names() const { return names_; }

 private:
  CaseRule rule_;
  std::string_view option_;
  std::string owner_;
  ValueList names_;
  Interner keys_;
  Interner folded_;
  std::vector<std::uint32_t> first_of_folded_;
};

// The index in `known` of each of `names`, or Interner::kAbsent.
std::vector<std::uint32_t> find_all(const NameIndex& known, const ValueList& names,
                                    Runtime& runtime);

// Renumbers the votes and the gold for a longer list of classes, in which today's class k is
// place_of[k]. Today's classes keep their spelling, and the others take its type.
void widen_classes(Dataset& data, const ValueList& classes, std::span<const ClassId> place_of,
                   bool declared, Runtime& runtime);

// Finds items by key, in constant time if they are asked for in their own order.
class ItemFinder {
 public:
  explicit ItemFinder(const Dataset& data) : items_(data.items), voted_(data.votes.items()) {}
  std::optional<ItemId> find(const Value& item);

 private:
  const ValueList& items_;
  ItemId voted_;
  ItemId expected_ = 0;
};

}  // namespace crowd
