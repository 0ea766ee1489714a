#include "core/kinds/text/transcripts.h"

#include <algorithm>
#include <array>

#include "core/base/unicode.h"
#include "core/ingest/common_words.h"
#include "core/ingest/interner.h"
#include "core/kinds/text/words.h"

namespace crowd::text {
namespace {

// Longer words are still told apart, but their likeness is judged by their beginnings.
constexpr std::size_t kMostLetters = 64;

void refuse_crowded_items(const Answers& answers) {
  for (ItemId item = 0; item < answers.items.size(); ++item) {
    const std::size_t count = answers.rows.of(item).size();
    if (count <= kMostAnswers) continue;
    const std::string name = describe(answers.items[item]);
    throw ProblemError(
        {"too_many_answers", Severity::error, count, name,
         concat("the item ", name, " has ", count, " answers, over the limit of ", kMostAnswers,
                "; check that item= names the right column, or take a sample of them")},
        ErrorCode::over_limit);
  }
}

[[noreturn]] void refuse_long_text(const Value& item, std::size_t limit, std::string_view unit) {
  throw ProblemError({"too_many_words", Severity::error, 1, describe(item),
                      concat("a text of the item ", describe(item), " is over the limit of ", limit,
                             " ", unit, "; split the item into shorter ones")},
                     ErrorCode::over_limit);
}

// Cells that may not be what a worker wrote.
void check_cells(Answers& answers, Runtime& runtime) {
  if (answers.rows.size() == 0) return;
  const ValueList& cells = answers.dictionaries[0];
  std::vector<std::uint32_t> uses(cells.size());
  for (const NameId cell : answers.rows.names[0]) ++uses[cell];
  ProblemList placeholders(answers.problems);
  InputProblem lists = misreading(
      "list_in_cell", 0, "",
      "some texts are JSON arrays, whose brackets and quotes are kept; take the text out in a "
      "view, as with text ->> 0");
  InputProblem bytes{"not_utf8", Severity::warning, 0, "",
                     "some texts are not UTF-8, so their accented words match no others; convert "
                     "the file, as with iconv, and import it again"};
  for (NameId id = 0; id < cells.size(); ++id) {
    const Value cell = cells[id];
    runtime.poll(cell.has_bytes() ? cell.bytes().size() : 1);
    if (uses[id] == 0 || !cell.has_bytes()) continue;
    const auto count = [&](InputProblem& problem) {
      if (problem.count == 0) problem.example = describe(cell);
      problem.count += uses[id];
    };
    if (cell.bytes().starts_with("[\"") && cell.bytes().ends_with("\"]")) count(lists);
    if (!is_utf8(cell.bytes())) count(bytes);
    if (!is_placeholder(cell.bytes())) continue;
    placeholders.add(uses[id], [&] {
      return InputProblem{"missing_lookalike", Severity::warning, 0, describe(cell),
                          concat("the text ", describe(cell), " counts as an answer; if it means ",
                                 "none, pass missing=", option_list({}, std::array{cell}))};
    });
  }
  for (const InputProblem* problem : {&lists, &bytes}) {
    if (problem->count > 0) answers.problems.push_back(*problem);
  }
}

}  // namespace

std::string_view text_of(const Value& cell, std::string& scratch) {
  if (cell.has_bytes()) return cell.bytes();
  scratch = cell.type() == ValueType::real ? format_number(cell.real()) : concat(cell.integer());
  return scratch;
}

Transcripts::Transcripts(Answers& answers, Runtime& runtime) : answers_(answers) {
  refuse_crowded_items(answers);
  split_all(runtime);
  check_cells(answers, runtime);
}

bool Transcripts::is_shared(ItemId item) const {
  const auto own = rows().of(item);
  if (own.size() < 2) return false;
  const WorkerId first = rows().workers[own.front()];
  return first == answers_.anonymous || first != rows().workers[own.back()];
}

void Transcripts::split_all(Runtime& runtime) {
  Interner vocabulary;
  std::vector<WordPlace> places;
  std::string number;
  std::string folded;
  for (const AnswerRows* list : {&answers_.rows, &answers_.gold}) {
    for (ItemId item = 0; item + 1 < list->starts.size(); ++item) {
      for (const std::uint32_t row : list->of(item)) {
        const std::string_view text =
            text_of(answers_.dictionaries[0][list->names[0][row]], number);
        runtime.poll(4 * text.size());
        split_words(text.substr(0, kMostBytes), kMostWords, places);
        if (places.size() > kMostWords) refuse_long_text(answers_.items[item], kMostWords, "words");
        if (text.size() > kMostBytes) refuse_long_text(answers_.items[item], kMostBytes, "bytes");
        if (words_.ids.size() + places.size() > words_.ids.capacity()) {
          // Three times the words, as the array grows; and a fit's records of each row.
          runtime.require_memory((12.0 * static_cast<double>(words_.ids.size() + places.size())) +
                                     (64.0 * rows().size()),
                                 "the words of the texts");
        }
        for (const WordPlace& place : places) {
          const std::string_view key = word_key(place.in(text), folded);
          words_.ids.push_back(vocabulary.intern(key));
          if (vocabulary.size() < letters_.starts.size()) continue;
          append_letters(key, kMostLetters, letters_.ids);
          letters_.end_list();
        }
        words_.end_list();
      }
    }
  }
}

}  // namespace crowd::text
