#include "core/kinds/classes/input/classes.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/ingest/interner.h"
#include "core/ingest/key_order.h"
#include "core/ingest/spellings.h"

namespace crowd {
namespace {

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

// Warns of classes that may be accidents: another class's lookalike, or a
// gold answer that nobody voted for. Classes that the user `declared` are taken as meant.
void warn_of_suspect_classes(const Column& column, const MergedColumn& merged, bool declared,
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

// Takes blank labels, and those that `missing` lists, out of `order`.
void drop_missing(const Column& column, const ValueList& keys, const ReadingRules& rules,
                  std::vector<std::uint32_t>& order, InputProblems& problems, Runtime& runtime) {
  const Interner missing = index_of(name_keys(rules.missing, rules.label_case, runtime));
  std::uint64_t rows = 0;
  std::erase_if(order, [&](std::uint32_t label) {
    if (!keys[label].is_null() && missing.find(keys[label]) == Interner::kAbsent) return false;
    rows += column.uses[label];
    return true;
  });
  if (rows == 0) return;
  problems.push_back({"missing_label", Severity::warning, rows, "",
                      "rows without a label are skipped; fill them in if they hold an answer"});
}

// Puts `order` in the declared order and takes the other labels out of it.
void keep_declared(const Column& column, const ValueList& keys, const Interner& declared,
                   std::vector<std::uint32_t>& order, InputProblems& problems) {
  ProblemList strays(problems);
  std::erase_if(order, [&](std::uint32_t label) {
    if (declared.find(keys[label]) != Interner::kAbsent) return false;
    const bool is_gold = column.uses[label] == 0;
    strays.add(std::max(1U, column.uses[label]), [&] {
      const std::string example = describe(column.spellings[label]);
      return InputProblem{is_gold ? "undeclared_gold" : "undeclared_label", Severity::warning, 0,
                          example,
                          concat(is_gold ? "the gold answer " : "the label ", example,
                                 " is not in classes, so it is skipped; correct it or declare it")};
    });
    return true;
  });
  std::ranges::stable_sort(order, {},
                           [&](std::uint32_t label) { return declared.find(keys[label]); });
}

// Options are text, so a class that nobody voted for takes the type of the other labels.
Value in_style_of(const ValueList& labels, const Value& declared) {
  for (std::size_t at = 0; at < labels.size(); ++at) {
    if (labels[at].is_number() && declared.is_text()) return key_of(declared);
  }
  return declared;
}

}  // namespace

ClassSet find_classes(const ValueList& labels, std::span<const std::uint32_t> uses,
                      const ReadingRules& rules, InputProblems& problems, Runtime& runtime) {
  const Column column{"label", "label_spelling", labels, uses};
  ValueList keys = name_keys(labels, rules.label_case, runtime);
  std::vector<std::uint32_t> order = key_order(keys, runtime);
  drop_missing(column, keys, rules, order, problems, runtime);

  const Interner declared = index_of(name_keys(rules.classes, rules.label_case, runtime));
  if (rules.label_case == CaseRule::refuse) {
    std::vector<std::uint32_t> compared = order;
    for (std::size_t at = 0; at < declared.size(); ++at) {
      compared.push_back(static_cast<std::uint32_t>(keys.size()));
      keys.push_back(declared.values()[at]);
    }
    refuse_case_variants(keys, compared, "label_case", "label", "case", problems, runtime);
  }
  const bool is_declared = declared.size() > 0;
  if (is_declared) {
    keep_declared(column, keys, declared, order, problems);
  } else {
    std::size_t distinct = 0;
    for (std::size_t at = 0; at < order.size(); ++at) {
      distinct += at == 0 || keys[order[at]] != keys[order[at - 1]] ? 1 : 0;
    }
    if (distinct > kMostClasses) refuse_too_many_classes(distinct);
    std::ranges::sort(order, class_precedes, [&](std::uint32_t label) { return keys[label]; });
  }
  MergedColumn merged = merge_spellings(column, keys, order, problems, runtime);
  warn_of_suspect_classes(column, merged, is_declared, problems, runtime);

  ClassSet set{{}, std::move(merged.id_of_spelling)};
  if (!is_declared) {
    set.classes = pick(labels, merged.best_spelling, runtime);
    set.ordered = std::ranges::none_of(
        merged.best_spelling, [&](std::uint32_t best) { return number_of(keys[best]).is_null(); });
    return set;
  }
  for (const std::uint32_t label : order) set.class_of_label[label] = declared.find(keys[label]);
  auto seen = merged.best_spelling.begin();
  for (ClassId id = 0; id < declared.size(); ++id) {
    const bool is_seen = seen != merged.best_spelling.end() && set.class_of_label[*seen] == id;
    set.classes.push_back(is_seen ? labels[*seen++] : in_style_of(labels, rules.classes[id]));
  }
  return set;
}

void refuse_too_many_classes(std::size_t count) {
  throw ProblemError(
      {"too_many_classes", Severity::error, count, "",
       concat("there are at least ", count, " distinct labels, over the limit of ",
              "65,535 classes. Is the label column free text? Name the right column ",
              "with label=, or the classes with classes=[...]")},
      ErrorCode::over_limit);
}

}  // namespace crowd
