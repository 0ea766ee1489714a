#include "extension/store/fingerprint.h"

#include <bit>

#include "core/base/digest.h"
#include "core/base/random.h"
#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/model/statements.h"

namespace crowd {
namespace {

std::uint64_t chain(std::uint64_t so_far, std::uint64_t next) {
  return mix_bits(mix_bits(so_far + 1) ^ next);
}

std::uint64_t hash_of(const Value& value) {
  return chain(static_cast<std::uint64_t>(value.type()),
               value.has_bytes() ? hash_bytes(value.bytes()) : value.integer());
}

std::vector<std::uint64_t> hashes_of(const ValueList& values, std::uint64_t& whole) {
  std::vector<std::uint64_t> hashes(values.size());
  whole = chain(whole, values.size());
  for (std::size_t at = 0; at < hashes.size(); ++at) {
    hashes[at] = hash_of(key_of(values[at]));
    whole = chain(whole, hash_of(values[at]));
  }
  return hashes;
}

// In single precision: a dump and its restore may move a stored count by its last bit.
std::uint64_t hash_of(std::span<const double> numbers, Runtime& runtime) {
  std::uint64_t hash = numbers.size();
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    runtime.poll(1);
    hash = chain(hash, std::bit_cast<std::uint32_t>(static_cast<float>(numbers[at])));
  }
  return hash;
}

}  // namespace

std::int64_t Fingerprint::items_hash() const {
  std::uint64_t sum = 0;
  for (const std::int64_t hash : items) sum += static_cast<std::uint64_t>(hash);
  return static_cast<std::int64_t>(sum);
}

Fingerprint Fingerprint::of(const Group& group, Runtime& runtime) {
  const Dataset& data = group.data;
  std::uint64_t whole = data.skipped;
  const std::vector<std::uint64_t> workers = hashes_of(data.workers, whole);
  std::vector<std::uint64_t> classes = hashes_of(data.classes, whole);
  for (std::uint64_t& hash : classes) hash = mix_bits(hash + 1);  // Unlike a worker of that name.
  const auto class_hash = [&](ClassId label) { return label == kNoClass ? 0 : classes[label]; };

  Fingerprint fingerprint{std::vector<std::int64_t>(data.items.size())};
  for (ItemId item = 0; item < data.items.size(); ++item) {
    runtime.poll(1);
    std::uint64_t hash = chain(hash_of(data.items[item]), class_hash(data.pin_of(item)));
    if (item < data.votes.items()) {
      for (const Vote& vote : data.votes.on(item)) {
        hash += mix_bits(workers[vote.worker] ^ classes[vote.label]);
      }
    }
    if (data.votes.statements() != nullptr && item < data.votes.items()) {
      for (const auto& row : data.votes.statements()->on(item)) {
        if (row.is_plain()) continue;
        hash += chain(workers[row.worker] ^ classes[row.label],
                      std::bit_cast<std::uint32_t>(row.probability));
      }
    }
    const Reference* const reference = data.votes.reference();
    if (reference != nullptr && item < data.votes.items() && reference->decides[item]) ++hash;
    fingerprint.items[item] = static_cast<std::int64_t>(hash);
    whole += chain(hash, class_hash(data.gold_of(item)));
  }
  for (const InputProblem& problem : data.problems) {
    if (problem.name == "repeated_vote" || problem.name == "gold_unmatched") {
      whole += chain(hash_bytes(problem.name), problem.count);
    }
  }
  whole = chain(whole, hash_of(group.history, runtime));
  if (group.pretrained) {
    for (const auto& [name, block] : group.pretrained->parameters.blocks()) {
      whole = chain(chain(whole, hash_bytes(name)), hash_of(block.values, runtime));
    }
  }
  fingerprint.whole = static_cast<std::int64_t>(whole);
  return fingerprint;
}

}  // namespace crowd
