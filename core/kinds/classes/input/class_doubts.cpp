#include "core/kinds/classes/input/class_doubts.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/ingest/interner.h"

namespace crowd {
namespace {

constexpr std::array<std::string_view, 9> kMissingLookalikes = {
    "na", "n/a", "#n/a", "nan", "null", "\\n", "<na>", "-", "?"};

// Without what a typist or a language model puts around an answer, as in **Yes.** or <b>yes</b>.
std::string undecorated(std::string_view label) {
  std::string text = fold_forms(label);
  for (const auto& [opening, closing] : {std::pair('<', '>'), std::pair('\x1B', 'm')}) {
    std::string kept;
    std::size_t from = 0;
    for (std::size_t open = text.find(opening); open != std::string::npos;
         open = text.find(opening, from)) {
      const std::size_t close = text.find(closing, open);
      if (close == std::string::npos) break;
      kept.append(text, from, open - from);
      from = close + 1;
    }
    text = kept.append(text, from);
  }
  constexpr std::string_view kMarks = " \t\r\n!*\"'`_";
  std::erase_if(text, [&](char c) { return kMarks.find(c) != std::string_view::npos; });
  text.erase(text.find_last_not_of(".,;:") + 1);
  return text;
}

void doubt_decorated_classes(const Column& column, const MergedColumn& merged,
                             InputProblems& problems, Runtime& runtime) {
  Interner plain_forms;
  std::vector<std::uint32_t> first_with_form;
  ProblemList lookalikes(problems);
  for (const std::uint32_t& best : merged.best_spelling) {
    runtime.poll(1);
    const Value label = column.spellings[best];
    if (!label.is_text()) continue;
    const std::string form = undecorated(label.bytes());
    if (form.empty()) continue;
    const std::uint32_t id = plain_forms.intern(form);
    if (id == first_with_form.size()) first_with_form.push_back(best);
    const std::uint32_t other = first_with_form[id];
    // Letter case alone has its own rule.
    if (fold_case(column.spellings[other].bytes()) == fold_case(label.bytes())) continue;
    const std::uint32_t rows = std::min(column.uses[best], column.uses[other]);
    lookalikes.add(rows, [&] {
      const std::string pair = concat(describe(column.spellings[other]), " and ", describe(label));
      return InputProblem{"label_lookalike", Severity::warning, 0, pair,
                          concat(pair,
                                 " are two classes; if they are one, correct the labels or "
                                 "clean them in a view")};
    });
  }
}

}  // namespace

void doubt_classes(const Column& column, const MergedColumn& merged, bool declared,
                   InputProblems& problems, Runtime& runtime) {
  ProblemList unvoted(problems);
  ProblemList lookalikes(problems);
  Value previous;
  for (const std::uint32_t best : merged.best_spelling) {
    const Value label = column.spellings[best];
    const auto warning = [&](std::string_view name, std::string_view advice) {
      return InputProblem{name, Severity::warning, column.uses[best], describe(label),
                          concat(describe(label), advice)};
    };
    if (column.uses[best] == 0) {
      unvoted.add(1, [&] {
        return warning("gold_only_class",
                       " is a gold answer that nobody voted for, and is added as a class; check "
                       "that gold and labels use the same names");
      });
    }
    if (declared) continue;
    if (label.is_text() &&
        std::ranges::count(kMissingLookalikes, ascii_lower(trim(label.bytes())))) {
      problems.push_back(warning("missing_lookalike",
                                 " is read as a class; if it means no answer, list it in "
                                 "missing=[...]"));
    }
    if (!number_of(label).is_null() && key_of(number_of(label)) == key_of(number_of(previous))) {
      lookalikes.add(column.uses[best], [&] {
        return warning("number_lookalike", concat(" and ", describe(previous), " are two classes; ",
                                                  "if they are one, CAST the labels in a view"));
      });
    }
    previous = label;
  }
  if (!declared) doubt_decorated_classes(column, merged, problems, runtime);
}

}  // namespace crowd
