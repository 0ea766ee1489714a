#include "core/ingest/item_columns.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/ingest/key_order.h"

namespace crowd {

void ItemColumns::add(const Value& item, std::span<const Value> cells) {
  std::size_t bytes = ValueBatch::size_of(item);
  for (const Value& cell : cells) bytes += ValueBatch::size_of(cell);
  if (!batch_.has_room(bytes)) {
    flush();
    batch_.restart(bytes, rows_);
  }
  if (item.type() == ValueType::integer) {
    batch_.hold(0, item);
  } else {
    batch_.hold(0, key_of(item));
  }
  for (std::size_t at = 0; at < cells.size(); ++at) batch_.hold(at + 1, cells[at]);
  batch_.end_row();
}

// A short loop for each kind of random access keeps many of them in flight.
void ItemColumns::flush() {
  const std::size_t rows = batch_.rows();
  if (rows == 0) return;
  rows_ += rows;
  std::array<std::uint32_t, Interner::kBatch> ids;
  std::array<std::uint32_t, Interner::kBatch> keys;
  items_.intern(batch_.column(0), ids.data(), runtime_);
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    Column& column = columns_[at];
    column.key_of_item.resize(items_.size(), Interner::kAbsent);
    for (std::size_t row = 0; row < rows; ++row) prefetch_write(&column.key_of_item[ids[row]]);
    column.spellings.intern(batch_.column(at + 1), keys.data(), runtime_);
    while (column.key_of_spelling.size() < column.spellings.size()) {
      const Value key = key_of(column.spellings.values()[column.key_of_spelling.size()]);
      column.key_of_spelling.push_back(key.is_null() ? Interner::kAbsent : column.keys.intern(key));
    }
    for (std::size_t row = 0; row < rows; ++row) keys[row] = column.key_of_spelling[keys[row]];
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint32_t& known = column.key_of_item[ids[row]];
      known = known == Interner::kAbsent ? keys[row] : known;
      if (known == keys[row] || keys[row] == Interner::kAbsent) continue;
      column.other_key_of_item.resize(items_.size(), Interner::kAbsent);
      column.other_key_of_item[ids[row]] = keys[row];
    }
  }
}

std::shared_ptr<const ItemGroups> ItemColumns::group(std::string_view option,
                                                     const ValueList& items,
                                                     InputProblems& problems) {
  const std::size_t column = std::ranges::find(names_, option, &Name::option) - names_.begin();
  if (column == names_.size()) return nullptr;
  flush();
  batch_.restart(0, 0);
  ids_.reserve(items.size());
  while (ids_.size() < items.size()) {
    runtime_.poll(1);
    ids_.push_back(items_.find(key_of(items[ids_.size()])));
  }
  report_conflicts(column, items, ids_, problems);
  return std::make_shared<const ItemGroups>(group_by(column, ids_));
}

ItemGroups ItemColumns::group_by(std::size_t column, std::span<const std::uint32_t> ids) const {
  const Column& read = columns_[column];
  ItemGroups groups;
  groups.of_item.reserve(ids.size());
  for (const std::uint32_t id : ids) {
    runtime_.poll(1);
    groups.of_item.push_back(id == Interner::kAbsent ? id : read.key_of_item[id]);
  }
  if (std::ranges::count(groups.of_item, Interner::kAbsent) > 0) groups.keys.push_back({});

  // Each key is returned as the source spells it, so that it joins with the source.
  const ValueList& spellings = read.spellings.values();
  std::vector<Value> plainest(read.keys.size());
  for (std::size_t spelling = 0; spelling < spellings.size(); ++spelling) {
    runtime_.poll(1);
    if (read.key_of_spelling[spelling] == Interner::kAbsent) continue;
    Value& best = plainest[read.key_of_spelling[spelling]];
    if (best.is_null() || is_plainer_spelling(spellings[spelling], best))
      best = spellings[spelling];
  }
  std::vector<std::uint32_t> place(read.keys.size());
  for (const std::uint32_t key : key_order(read.keys.values(), runtime_)) {
    runtime_.poll(1);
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
