#include "core/ingest/item_columns.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/ingest/key_order.h"

namespace crowd {

void ItemColumns::add(const Value& item, std::span<const Value> cells) {
  const std::uint32_t id = items_.intern(key_of(item));
  for (std::size_t at = 0; at < cells.size(); ++at) {
    Column& column = columns_[at];
    const std::uint32_t spelling = column.spellings.intern(cells[at]);
    if (spelling == column.key_of_spelling.size()) {
      column.key_of_spelling.push_back(is_blank(cells[at]) ? Interner::kAbsent
                                                           : column.keys.intern(key_of(cells[at])));
    }
    const std::uint32_t key = column.key_of_spelling[spelling];
    if (id == column.key_of_item.size()) column.key_of_item.push_back(key);
    std::uint32_t& known = column.key_of_item[id];
    if (known == key || key == Interner::kAbsent) continue;
    if (known == Interner::kAbsent) {
      known = key;
    } else {
      column.other_key_of_item.resize(items_.size(), Interner::kAbsent);
      column.other_key_of_item[id] = key;
    }
  }
}

std::shared_ptr<const ItemGroups> ItemColumns::group(std::string_view option,
                                                     const ValueList& items,
                                                     InputProblems& problems,
                                                     Runtime& runtime) const {
  const std::size_t column = std::ranges::find(names_, option, &Name::option) - names_.begin();
  if (column == names_.size()) return nullptr;
  std::vector<std::uint32_t> ids(items.size());
  for (std::size_t item = 0; item < items.size(); ++item) {
    runtime.poll(1);
    ids[item] = items_.find(key_of(items[item]));
  }
  report_conflicts(column, items, ids, problems);
  return std::make_shared<const ItemGroups>(group_by(column, ids, runtime));
}

ItemGroups ItemColumns::group_by(std::size_t column, std::span<const std::uint32_t> ids,
                                 Runtime& runtime) const {
  const Column& read = columns_[column];
  ItemGroups groups;
  groups.of_item.reserve(ids.size());
  for (const std::uint32_t id : ids) {
    runtime.poll(1);
    groups.of_item.push_back(id == Interner::kAbsent ? id : read.key_of_item[id]);
  }
  if (std::ranges::count(groups.of_item, Interner::kAbsent) > 0) groups.keys.push_back({});

  // Each key is returned as the source spells it, so that it joins with the source.
  const ValueList& spellings = read.spellings.values();
  std::vector<Value> plainest(read.keys.size());
  for (std::size_t spelling = 0; spelling < spellings.size(); ++spelling) {
    runtime.poll(1);
    if (read.key_of_spelling[spelling] == Interner::kAbsent) continue;
    Value& best = plainest[read.key_of_spelling[spelling]];
    if (best.is_null() || is_plainer_spelling(spellings[spelling], best))
      best = spellings[spelling];
  }
  std::vector<std::uint32_t> place(read.keys.size());
  for (const std::uint32_t key : key_order(read.keys.values(), runtime)) {
    runtime.poll(1);
    place[key] = static_cast<std::uint32_t>(groups.keys.size());
    groups.keys.push_back(plainest[key]);
  }
  for (std::uint32_t& key : groups.of_item) key = key == Interner::kAbsent ? 0 : place[key];
  return groups;
}

void ItemColumns::report_conflicts(std::size_t column, const ValueList& items,
                                   std::span<const std::uint32_t> ids,
                                   InputProblems& problems) const {
  const Column& read = columns_[column];
  const auto has_two = [&](std::uint32_t id) {
    return id < read.other_key_of_item.size() && read.other_key_of_item[id] != Interner::kAbsent;
  };
  const auto first = std::ranges::find_if(ids, has_two);
  if (first == ids.end()) return;
  const auto& [option, name] = names_[column];
  const std::string item = describe(items[first - ids.begin()]);
  const ValueList& keys = read.keys.values();
  problems.push_back(
      {"item_in_two_parts", Severity::error,
       static_cast<std::uint64_t>(std::ranges::count_if(ids, has_two)), item,
       concat("option ", option, " needs one value for each item, and the item ", item, " has ",
              describe(keys[read.key_of_item[*first]]), " and ",
              describe(keys[read.other_key_of_item[*first]]), " in ", quote(name),
              ". If these are different things to label, make a view whose item joins both ",
              "columns, as in task || '/' || system; pair= can then name the task")});
}

}  // namespace crowd
