#include "core/kinds/common/decisions/parts.h"

#include <algorithm>
#include <utility>

#include "core/base/digest.h"
#include "core/base/random.h"
#include "core/ingest/key.h"

namespace crowd {
namespace {

// Users keep samples for months, so this must never change.
std::uint64_t lot_of(const Value& key, std::uint64_t seed) {
  const std::uint64_t bits =
      key.has_bytes() ? hash_bytes(key.bytes()) : static_cast<std::uint64_t>(key.integer());
  // The constant keeps a sample independent of crowd_simulate's draws under the same seed.
  return Random(seed ^ 0x5A3D1E0F2B4C6879U, bits)();
}

}  // namespace

std::vector<Part> parts_of(const SamplingFrame& frame, Runtime& runtime) {
  if (frame.items.empty()) return {};
  std::vector<Part> parts(frame.parts ? frame.parts->keys.size() : 1);
  for (std::size_t at = 0; frame.parts && at < parts.size(); ++at) {
    parts[at].key = frame.parts->keys[at];
  }
  for (ItemId item = 0; item < frame.items.size(); ++item) {
    runtime.poll(1);
    parts[frame.parts ? frame.parts->of_item[item] : 0].items.push_back(item);
  }
  std::erase_if(parts, [](const Part& part) { return part.items.empty(); });
  return parts;
}

std::vector<ItemId> draw_sample(const SamplingFrame& frame, std::span<const ItemId> items,
                                std::size_t count, std::uint64_t seed, Runtime& runtime) {
  if (count == 0) return {};
  std::vector<std::pair<std::uint64_t, ItemId>> heap;  // The lowest lots so far.
  for (const ItemId item : items) {
    runtime.poll(4);
    const Value task = frame.tasks ? frame.tasks->keys[frame.tasks->of_item[item]] : Value();
    const std::pair entry(lot_of(key_of(task.is_null() ? frame.items[item] : task), seed), item);
    if (heap.size() == count) {
      if (entry > heap.front()) continue;
      std::ranges::pop_heap(heap);
      heap.pop_back();
    }
    heap.push_back(entry);
    std::ranges::push_heap(heap);
  }
  std::vector<ItemId> sample(heap.size());
  for (; !heap.empty(); heap.pop_back()) {
    runtime.poll(32);
    std::ranges::pop_heap(heap);
    sample[heap.size() - 1] = heap.back().second;
  }
  return sample;
}

}  // namespace crowd
