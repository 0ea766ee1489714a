#include "extension/store/sureness_table.h"

#include <algorithm>
#include <cmath>

#include "core/base/json.h"
#include "extension/store/number_list.h"

namespace crowd {
namespace {

constexpr std::string_view kAtSurenessKey =
    "WHERE s.fit = ?1 AND s.is_gold = ?2 AND s.votes = ?3 AND s.confidence = ?4 AND "
    "s.lookup = ?5 AND s.id = ?6";

}  // namespace

std::vector<std::string_view> SurenessKey::columns() {
  return {"fit", "is_gold", "votes", "confidence", "lookup", "id"};
}

SurenessKey SurenessKey::in(const ShadowRows& row) {
  const Value confidence = row.get("confidence");
  return {row.get("fit").integer(),
          row.get("is_gold").integer() == 1,
          static_cast<std::uint32_t>(row.get("votes").integer()),
          confidence.is_null() ? 0 : confidence.real(),
          row.get("lookup"),
          row.get("id").integer()};
}

std::string voters_json(std::span<const Vote> votes, std::span<const std::uint32_t> numbers) {
  std::string json = "[";
  for (const Vote& vote : votes) {
    if (json.size() > 1) json += ',';
    append_json_integer(json, numbers[vote.worker]);
  }
  return json += ']';
}

std::optional<std::vector<std::uint32_t>> voters_in(const Shadow& shadow, const ShadowRows& row) {
  const Value json = row.get("voters");
  if (json.is_null()) return std::nullopt;
  std::string_view text = json.bytes();
  std::vector<double> numbers;
  const auto is_number = [](double number) {
    return number >= 0 && number < 0x1p32 && number == std::floor(number);
  };
  if (!take_number_list(text, numbers) || !text.empty() ||
      !std::ranges::all_of(numbers, is_number) ||
      std::ssize(numbers) != row.get("votes").integer()) {
    throw shadow.damage(kSurenessTable, "holds an unsound list of voters");
  }
  std::vector<std::uint32_t> voters(numbers.size());
  std::ranges::transform(numbers, voters.begin(),
                         [](double number) { return static_cast<std::uint32_t>(number); });
  return voters;
}

std::optional<std::vector<std::uint32_t>> read_voters(const Shadow& shadow,
                                                      const SurenessKey& key) {
  ShadowRows rows(shadow, kSurenessTable, {"votes", "voters"}, kAtSurenessKey);
  if (!rows.seek(key.fit, key.is_gold, key.votes, key.confidence, key.lookup, key.id).step()) {
    throw shadow.damage(kSurenessTable, "disagrees with the items table");
  }
  return voters_in(shadow, rows);
}

std::vector<std::int64_t> items_updated_alone(const Shadow& shadow, Runtime& runtime) {
  std::vector<std::int64_t> ids;
  for (ShadowRows rows(shadow, kSurenessTable, {"id"}, "WHERE s.updated_alone"); rows.step();) {
    runtime.poll(16);
    ids.push_back(rows[0].integer());
  }
  std::ranges::sort(ids);
  return ids;
}

SurenessWriter::SurenessWriter(const Shadow& shadow)
    : inserter_(shadow, kSurenessTable),
      remover_(shadow.prepare(kSurenessTable, concat("DELETE FROM ", shadow.table(kSurenessTable),
                                                     " AS s ", kAtSurenessKey))) {}

void SurenessWriter::add(const SurenessKey& key, const Value& voters, bool updated_alone) {
  inserter_ << key.fit << key.is_gold << key.votes << key.confidence << key.lookup << key.id
            << voters << updated_alone;
}

void SurenessWriter::remove(const SurenessKey& key) {
  remover_.bind(1, key.fit).bind(2, key.is_gold).bind(3, key.votes).bind(4, key.confidence);
  remover_.bind(5, key.lookup).bind(6, key.id).run();
}

}  // namespace crowd
