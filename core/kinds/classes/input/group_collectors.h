#pragma once

#include <deque>
#include <memory>
#include <span>

#include "core/kinds/classes/input/collector.h"

namespace crowd {

// The rows of every group of by=. A Collector takes kilobytes, so of many groups only the large
// ones get their own, and the rows of the others are packed until they are needed.
class GroupCollectors {
 public:
  // All must outlive this. Nothing is packed if there are `item_columns`.
  GroupCollectors(const ReadingRules& rules, std::span<const ItemColumns::Name> item_columns,
                  Runtime& runtime)
      : rules_(rules), item_columns_(item_columns), runtime_(runtime), recorder_(rules, runtime) {}

  std::size_t size() const { return groups_.size(); }
  // For the group's next row. Groups are numbered in the order of their arrival.
  Collector& collector_for(std::uint32_t group) {
    if (group == size()) groups_.emplace_back();
    Entry& entry = groups_[group];
    if (!entry.collector && (group < kAlwaysCollected || !item_columns_.empty() ||
                             entry.packed.bytes() > kMostPackedBytes)) {
      entry = {{}, unpack(entry)};
    }
    if (entry.collector) return *entry.collector;
    recorder_.record_in(entry.packed);
    return recorder_;
  }

  // Such a group can be finished again, until it is released.
  bool is_packed(std::uint32_t group) const { return !groups_[group].collector; }
  Dataset finish(std::uint32_t group, Gold* gold) {
    Entry& entry = groups_[group];
    const auto collector = entry.collector ? std::move(entry.collector) : unpack(entry);
    return std::move(*collector).finish(gold);
  }
  void release(std::uint32_t group) { groups_[group] = {}; }

 private:
  static constexpr std::uint32_t kAlwaysCollected = 64;
  static constexpr std::size_t kMostPackedBytes = 4096;

  struct Entry {
    PackedValues packed;
    std::unique_ptr<Collector> collector;
  };

  std::unique_ptr<Collector> unpack(const Entry& entry) const {
    auto collector = std::make_unique<Collector>(rules_, runtime_);
    collector->read_item_columns(item_columns_);
    collector->replay(entry.packed);
    return collector;
  }

  const ReadingRules& rules_;
  std::span<const ItemColumns::Name> item_columns_;
  Runtime& runtime_;
  Collector recorder_;
  std::deque<Entry> groups_;
};

}  // namespace crowd
