#pragma once

#include <deque>
#include <optional>

#include "core/kinds/common/input/answer_columns.h"
#include "core/kinds/common/input/row_collector.h"

namespace crowd {

// A source and its gold after one scan of each.
struct ScannedSource {
  AnswerColumns columns;
  std::optional<RowLayout> layout, gold_layout;
  Vocabulary vocabulary;
  Interner group_keys;            // As key_of gives them. Without by= there is one, NULL.
  ValueList group_spellings;      // The plainest of each.
  std::deque<RowBlocks> rows;     // By group.
  std::deque<RowBlocks> gold;     // By group; or one list for all, unless `gold_has_groups`.
  std::deque<ItemColumns> parts;  // By group; empty without per= and pair=.
  std::size_t gold_form = 0;
  bool gold_has_groups = false;
  bool gold_has_items = true;
  std::uint64_t skipped = 0;
  InputProblems problems;
};

// Fills `scanned`, whose members point to one another.
void scan_answers(SourceTable& source, const AnswerForm& form,
                  std::span<const AnswerForm> gold_forms, const Options& options, Runtime& runtime,
                  ScannedSource& scanned);

}  // namespace crowd
