#include "core/ingest/gold.h"

#include <algorithm>

#include "core/ingest/key.h"

namespace crowd {

void Gold::add(const Value& item, const Value& answer) {
  if (is_blank(answer) || is_blank(item)) return;
  const std::uint32_t id = items_.intern(key_of(item));
  const std::uint32_t answer_id = answers_.intern(answer);
  if (id == first_answer_.size()) {
    first_answer_.push_back(answer_id);
    matched_.push_back(false);
  } else if (first_answer_[id] != answer_id) {
    further_answers_.emplace(id, answer_id);
  }
}

std::vector<std::uint32_t> Gold::match(const Value& item) {
  const std::uint32_t id = items_.find(key_of(item));
  if (id == Interner::kAbsent) return {};
  matched_[id] = true;
  std::vector answers{first_answer_[id]};
  for (auto further = further_answers_.lower_bound({id, 0});
       further != further_answers_.end() && further->first == id; ++further) {
    answers.push_back(further->second);
  }
  return answers;
}

std::size_t Gold::unmatched() const { return std::count(matched_.begin(), matched_.end(), false); }

std::string Gold::first_unmatched() const {
  Value first;
  for (std::size_t id = 0; id < matched_.size(); ++id) {
    const Value item = items_.values()[id];
    if (!matched_[id] && (first.is_null() || compare_keys(item, first) < 0)) first = item;
  }
  return first.is_null() ? "" : describe(first);
}

}  // namespace crowd
