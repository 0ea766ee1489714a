#include "core/ingest/interner.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/random.h"
#include "core/base/short_bytes.h"
#include "core/engine/large_arrays.h"
#include "core/port/cpu.h"

namespace crowd {
namespace {

// The array may have this many entries per distinct value.
constexpr std::uint64_t kSparsest = 16;
// Smaller tables stay in the cache by themselves.
constexpr std::size_t kPrefetchFrom = 1 << 14;

inline std::uint32_t hash_of(const Value& value) {
  if (!value.has_bytes()) return mix_bits(value.integer()) >> 32;
  return XXH3_64bits(value.bytes().data(), value.bytes().size()) >> 32;
}

inline bool is_same(const Value& left, const Value& right) {
  if (left.type() != right.type()) return false;
  return left.has_bytes() ? same_bytes(left.bytes(), right.bytes())
                          : left.integer() == right.integer();
}

}  // namespace

inline std::size_t Interner::locate(const Value& value, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.id == kAbsent || (slot.hash == hash && is_same(values_[slot.id], value))) return at;
  }
}

std::uint32_t Interner::add(const Value& value) {
  if (value.type() == ValueType::integer && value.integer() >> 32 == 0) {
    largest_integer_ = std::max<std::uint64_t>(largest_integer_, value.integer());
  }
  values_.push_back(value);
  return static_cast<std::uint32_t>(values_.size() - 1);
}

inline std::uint32_t Interner::intern_direct(const Value& value) {
  std::uint32_t& id = direct_[value.integer()];
  if (id == kAbsent) id = add(value);
  return id;
}

inline std::uint32_t Interner::intern_hashed(const Value& value, std::uint32_t hash) {
  Slot& slot = slots_[locate(value, hash)];
  if (slot.id == kAbsent) {
    slot = {hash, add(value)};
    ++hashed_;
  }
  return slot.id;
}

void Interner::make_room(std::size_t arriving, Runtime* runtime) {
  if (2 * (hashed_ + arriving) <= slots_.size()) return;
  const auto poll = [&] {
    if (runtime != nullptr) runtime->poll(1);
  };
  const std::size_t former_reach = direct_.size();
  if (largest_integer_ < (kSparsest * size()) + 16 && largest_integer_ >= former_reach) {
    const std::size_t reach = std::bit_ceil(largest_integer_ + 1);
    reserve_large(direct_, reach);
    direct_.resize(reach, kAbsent);
  }
  std::vector<Slot> kept;
  kept.swap(slots_);
  if (direct_.size() > former_reach) {
    for (Slot& slot : kept) {
      poll();
      if (slot.id == kAbsent || !is_direct(values_[slot.id])) continue;
      direct_[values_[slot.id].integer()] = slot.id;
      slot.id = kAbsent;
      --hashed_;
    }
  }
  const std::size_t slot_count = std::bit_ceil((2 * (hashed_ + arriving)) + 8);
  reserve_large(slots_, slot_count);
  slots_.resize(slot_count);
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : kept) {
    poll();
    if (slot.id == kAbsent) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].id != kAbsent) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

std::uint32_t Interner::intern(const Value& value) {
  make_room(1, nullptr);
  return is_direct(value) ? intern_direct(value) : intern_hashed(value, hash_of(value));
}

void Interner::intern(std::span<const Value> batch, std::uint32_t* ids, Runtime& runtime) {
  make_room(batch.size(), &runtime);
  const std::size_t mask = slots_.size() - 1;
  std::array<std::uint32_t, kBatch> hashes;
  for (std::size_t at = 0; at < batch.size(); ++at) {
    if (is_direct(batch[at])) {
      hashes[at] = 0;
      prefetch_read(&direct_[batch[at].integer()]);
    } else {
      hashes[at] = hash_of(batch[at]);
      prefetch_read(&slots_[hashes[at] & mask]);
    }
  }
  if (hashed_ >= kPrefetchFrom) {
    for (std::size_t at = 0; at < batch.size(); ++at) {
      std::size_t place = hashes[at] & mask;
      while (slots_[place].id != kAbsent && slots_[place].hash != hashes[at]) {
        place = (place + 1) & mask;
      }
      ids[at] = slots_[place].id;
      if (ids[at] != kAbsent) values_.prefetch_entry(ids[at]);
    }
    for (std::size_t at = 0; at < batch.size(); ++at) {
      if (ids[at] != kAbsent) values_.prefetch_bytes(ids[at]);
    }
  }
  for (std::size_t at = 0; at < batch.size(); ++at) {
    const Value& value = batch[at];
    ids[at] = is_direct(value) ? intern_direct(value) : intern_hashed(value, hashes[at]);
  }
}

std::uint32_t Interner::find(const Value& value) const {
  if (is_direct(value)) return direct_[value.integer()];
  return slots_.empty() ? kAbsent : slots_[locate(value, hash_of(value))].id;
}

}  // namespace crowd
