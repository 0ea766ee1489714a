#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/kinds/classes/model/votes.h"
#include "extension/store/shadow.h"

// The sureness table lists the items by their votes and confidence, with who voted on each. Among
// items with equally many votes that is the order of sureness, and the settled ones come last.
namespace crowd {

// The columns that it shares with the items table.
struct SurenessKey {
  std::int64_t fit;
  bool is_gold;
  std::uint32_t votes;
  double confidence;  // 0 for none.
  Value lookup;
  std::int64_t id;

  static std::vector<std::string_view> columns();
  // From a row of either table, and lasts as long.
  static SurenessKey in(const ShadowRows& row);
  bool operator==(const SurenessKey&) const = default;
};

// The column voters: the number of each vote's worker.
std::string voters_json(std::span<const Vote> votes, std::span<const std::uint32_t> numbers);
// Nothing if the upgrade from format 1 could not tell them.
std::optional<std::vector<std::uint32_t>> voters_in(const Shadow& shadow, const ShadowRows& row);
// The same for the item of that key.
std::optional<std::vector<std::uint32_t>> read_voters(const Shadow& shadow, const SurenessKey& key);

// The sorted ids of the items whose rows a full update must write again.
std::vector<std::int64_t> items_updated_alone(const Shadow& shadow, Runtime& runtime);

class SurenessWriter {
 public:
  explicit SurenessWriter(const Shadow& shadow);

  void add(const SurenessKey& key, const Value& voters, bool updated_alone);
  void remove(const SurenessKey& key);

 private:
  ShadowWriter inserter_;
  Statement remover_;
};

}  // namespace crowd
