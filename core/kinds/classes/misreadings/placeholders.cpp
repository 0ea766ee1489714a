#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/common_words.h"
#include "core/kinds/classes/misreadings/doubts.h"

namespace crowd {
namespace {

bool starts_with_capital(const Value& label) {
  return trim(label.bytes()).front() >= 'A' && trim(label.bytes()).front() <= 'Z';
}

// A real class "None" is spelled like the other classes, and workers agree on it. Gaps do not
// follow the item, so they meet no more often than chance has it.
bool acts_like_a_class(const VoteFacts& facts, ClassId label) {
  const Dataset& data = facts.data;
  bool has_its_like = false;
  for (ClassId other = 0; other < data.classes.size(); ++other) {
    const Value name = data.classes[other];
    if (name.is_text() && has_word(name.bytes(), "mild moderate severe low some minor partial")) {
      return true;  // It is the foot of a scale.
    }
    has_its_like =
        has_its_like || (other != label && name.is_text() && number_of(name).is_null() &&
                         starts_with_capital(name) == starts_with_capital(data.classes[label]));
  }
  if (!has_its_like) return false;
  double own = 0;
  double backing = 0;
  double all = 0;
  for (ItemId item = 0; item < data.votes.items(); ++item) {
    facts.runtime.poll(8);
    const auto votes = data.votes.on(item);
    if (votes.size() < 2) continue;
    const auto count = static_cast<double>(std::ranges::count(votes, label, &Vote::label));
    own += count;
    backing += count * (count - 1) / static_cast<double>(votes.size() - 1);
    all += static_cast<double>(votes.size());
  }
  return all == 0 || (own > 0 && backing / own > (own / all) + (0.15 * (1 - (own / all))));
}

// Codes such as -99 and 999, far off a short scale.
bool is_missing_code(const ValueList& classes, ClassId label) {
  const auto is_code = [](const Value& name) {
    const Value number = number_of(name);
    const double size = number.is_null() ? 0 : std::abs(number.real());
    return size == 99 || size == 999 || size == 9999 || (size == 9 && number.real() < 0);
  };
  if (!is_code(classes[label]) || classes.size() < 3) return false;
  const double code = std::abs(number_of(classes[label]).real());
  for (ClassId other = 0; other < classes.size(); ++other) {
    const Value number = number_of(classes[other]);
    if (number.is_null() || is_code(number)) continue;
    if (code == 9 ? number.real() < 0 : std::abs(number.real()) > 10) return false;
  }
  return true;
}

// Among words, "null" and "?" may be what is labelled, and NA may be someone's initials.
std::vector<Value> placeholder_names(const ValueList& names, Runtime& runtime) {
  std::vector<Value> errors;
  std::vector<Value> words;
  std::size_t numbered = 0;
  for (std::size_t at = 0; at < names.size(); ++at) {
    runtime.poll(1);
    const Value name = names[at];
    const bool is_error = name.is_text() && name.bytes().starts_with('#');
    if (!is_error && has_digit(name)) {
      ++numbered;
    } else if ((is_error || at - numbered < 1000) && is_placeholder(name.bytes())) {
      (is_error ? errors : words).push_back(name);
    }
  }
  if (2 * numbered > names.size()) errors.insert(errors.end(), words.begin(), words.end());
  return errors;
}

}  // namespace

void doubt_placeholder_names(const VoteFacts& facts, InputProblems& problems) {
  const auto check = [&](const ValueList& names, std::string_view noun, const ValueList& skipped) {
    const std::vector<Value> found = placeholder_names(names, facts.runtime);
    if (found.empty()) return;
    const std::string example = describe(found.front());
    problems.push_back(misreading("missing_name", found.size(), example,
                                  concat(example, " is read as one ", noun, "; if it stands for ",
                                         "names that were lost, restore them, or pass skip_", noun,
                                         "s=", option_list(skipped, found))));
  };
  check(facts.data.items, "item", facts.rules.skip_items);
  if (!facts.rules.has_worker_columns)
    check(facts.data.workers, "worker", facts.rules.skip_workers);
}

void doubt_placeholders(const VoteFacts& facts, InputProblems& problems) {
  const ValueList& classes = facts.data.classes;
  bool has_plus = false;
  for (ClassId label = 0; label < classes.size(); ++label) {
    has_plus = has_plus || key_of(classes[label]) == Value("+");
  }
  std::vector<ClassId> gaps;
  std::vector<Value> names;
  for (ClassId label = 0; label < classes.size(); ++label) {
    facts.runtime.poll(16);
    const Value name = classes[label];
    const std::string_view text = name.is_text() ? trim(name.bytes()) : "";
    if (facts.rows_by_class[label] == 0 || (has_plus && (text == "-" || text == "--"))) continue;
    if (is_placeholder(text) || is_missing_code(classes, label) ||
        (may_be_placeholder(text) && !acts_like_a_class(facts, label))) {
      gaps.push_back(label);
      names.push_back(name);
    }
  }
  ProblemList listed(problems);
  for (const ClassId label : gaps) {
    listed.add(facts.rows_by_class[label], [&] {
      const std::string example = describe(classes[label]);
      return misreading("missing_lookalike", 0, example,
                        concat(example, " is read as a class; if it means no answer, pass missing=",
                               option_list(facts.rules.missing, names)));
    });
  }
}

}  // namespace crowd
