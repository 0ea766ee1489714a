#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/engine/runtime.h"
#include "core/kinds/classes/input/dataset.h"
#include "core/kinds/classes/input/reading_rules.h"
#include "core/kinds/classes/input/repeats.h"

// Signs, in the assembled votes, that the source means something else than was read. Clean votes
// show none without being passed over again.
namespace crowd {

struct VoteFacts {
  const Dataset& data;
  const ReadingRules& rules;
  std::span<const std::uint32_t> rows_by_class;
  const RepeatReport& repeats;
  Runtime& runtime;
};

// Whether it looks like an id rather than a word. Ids mostly end in their digits.
inline bool has_digit(const Value& name) {
  return !name.is_text() || std::any_of(name.bytes().rbegin(), name.bytes().rend(),
                                        [](char c) { return c >= '0' && c <= '9'; });
}

// Classes that mean no answer.
void doubt_placeholders(const VoteFacts& facts, InputProblems& problems);
// Items and workers called #REF! or the like, under which different ones would be merged.
void doubt_placeholder_names(const VoteFacts& facts, InputProblems& problems);
// Labels that are measurements, free text or tags, rather than classes.
void doubt_kind_of_answer(const VoteFacts& facts, InputProblems& problems);
// Items and workers that sum up the others.
void doubt_totals(const VoteFacts& facts, InputProblems& problems);

// Labels such as '1', which SQL outside the extension does not take for 1.
std::optional<InputProblem> note_numbers_as_text(std::span<const Dataset* const> groups);

}  // namespace crowd
