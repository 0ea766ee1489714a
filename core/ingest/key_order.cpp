#include "core/ingest/key_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "core/engine/large_arrays.h"
#include "core/ingest/key.h"

namespace crowd {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
constexpr std::size_t kBytesPerCode = 7;

// A key's index, and a number that sorts like a part of the key.
struct Entry {
  std::uint32_t code_low;
  std::uint32_t code_high;
  std::uint32_t index;

  std::uint64_t code() const { return (std::uint64_t{code_high} << 32) | code_low; }
  void set_code(std::uint64_t code) {
    code_low = static_cast<std::uint32_t>(code);
    code_high = static_cast<std::uint32_t>(code >> 32);
  }
};

void sort_by_code(std::span<Entry> entries, Runtime& runtime) {
  if (entries.size() < 512) {
    std::ranges::sort(entries, {}, &Entry::code);
    return;
  }
  constexpr int kDigitBits = 11;
  constexpr std::uint64_t kDigit = (1 << kDigitBits) - 1;
  std::uint64_t varying = 0;
  for (const Entry& entry : entries) varying |= entry.code() ^ entries.front().code();
  std::vector<Entry> buffer;
  assign_zeros(buffer, entries.size(), runtime);
  std::span<Entry> from = entries;
  std::span<Entry> to = buffer;
  while (varying != 0) {
    const int shift = std::countr_zero(varying);
    varying &= ~(kDigit << shift);
    std::array<std::uint32_t, kDigit + 1> next{};
    for (const Entry& entry : from) ++next[(entry.code() >> shift) & kDigit];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (std::size_t at = 0; at < from.size(); ++at) {
      runtime.poll(1);
      to[next[(from[at].code() >> shift) & kDigit]++] = from[at];
    }
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::ranges::copy(from, entries.begin());
}

template <class Visit>
void for_each_tie(std::span<Entry> entries, const Visit& visit) {
  for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    while (end < entries.size() && entries[end].code() == entries[begin].code()) ++end;
    if (end - begin > 1) visit(entries.subspan(begin, end - begin));
  }
}

void sort_numbers(std::span<Entry> entries, const ValueList& keys, Runtime& runtime) {
  const bool any_real = std::ranges::any_of(
      entries, [&](const Entry& entry) { return keys[entry.index].type() == ValueType::real; });
  for (Entry& entry : entries) {
    const Value key = keys[entry.index];
    const auto bits = std::bit_cast<std::uint64_t>(key.real());
    const std::uint64_t real_code = (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
    entry.set_code(any_real ? real_code : key.integer() ^ kSignBit);
  }
  sort_by_code(entries, runtime);
  if (!any_real) return;
  // Large integers can round to one double.
  for_each_tie(entries, [&](std::span<Entry> tie) {
    std::ranges::sort(tie, [&](const Entry& left, const Entry& right) {
      return compare_keys(keys[left.index], keys[right.index]) < 0;
    });
  });
}

// The first bytes, then how many there are; one more than fit means that more follow.
std::uint64_t code_of(std::string_view bytes) {
  std::uint64_t code = std::min(bytes.size(), kBytesPerCode + 1);
  for (std::size_t at = 0; at < std::min(bytes.size(), kBytesPerCode); ++at) {
    code |= std::uint64_t{static_cast<unsigned char>(bytes[at])} << (56 - (8 * at));
  }
  return code;
}

void sort_bytes(std::span<Entry> all, const ValueList& keys, Runtime& runtime) {
  struct Run {
    std::span<Entry> entries;
    std::size_t depth;  // The bytes that its keys are known to share.
  };
  std::vector<Run> unsorted;
  if (all.size() > 1) unsorted.push_back({all, 0});
  while (!unsorted.empty()) {
    const Run run = unsorted.back();
    unsorted.pop_back();
    const auto rest_of = [&](const Entry& entry) {
      runtime.poll(1);
      return keys[entry.index].bytes().substr(run.depth);
    };
    std::string_view shared = rest_of(run.entries.front());
    for (const Entry& entry : run.entries) {
      shared = {shared.begin(), std::ranges::mismatch(shared, rest_of(entry)).in1};
      if (shared.empty()) break;
    }
    for (Entry& entry : run.entries) entry.set_code(code_of(rest_of(entry).substr(shared.size())));
    sort_by_code(run.entries, runtime);
    for_each_tie(run.entries, [&](std::span<Entry> tie) {
      if ((tie.front().code() & 0xFF) <= kBytesPerCode) return;
      unsorted.push_back({tie, run.depth + shared.size() + kBytesPerCode});
    });
  }
}

}  // namespace

std::vector<std::uint32_t> key_order(const ValueList& keys, Runtime& runtime) {
  std::vector<Entry> entries;
  reserve_large(entries, keys.size());
  for (const ValueType type :
       {ValueType::null, ValueType::integer, ValueType::text, ValueType::blob}) {
    if (entries.size() == keys.size()) break;
    const std::size_t first = entries.size();
    for (std::uint32_t index = 0; index < keys.size(); ++index) {
      runtime.poll(1);
      const Value key = keys[index];
      if ((key.is_number() ? ValueType::integer : key.type()) == type) {
        entries.push_back({0, 0, index});
      }
    }
    const auto of_type = std::span(entries).subspan(first);
    if (type == ValueType::integer) sort_numbers(of_type, keys, runtime);
    if (type >= ValueType::text) sort_bytes(of_type, keys, runtime);
  }
  std::vector<std::uint32_t> order(entries.size());
  std::ranges::transform(entries, order.begin(), &Entry::index);
  return order;
}

}  // namespace crowd
