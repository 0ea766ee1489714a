// A winner names a side, a tie or a contender. Where a contender is itself called a, left or tie,
// the table as a whole decides which is meant, never the single row.

#include "core/kinds/comparisons/winners.h"

#include "core/ingest/skipped_names.h"

namespace crowd::comparisons {
namespace {

Outcome outcome_of_word(const Value& winner, const AnswerRows& rows) {
  if (!winner.is_text()) return Outcome::none;
  const std::string word = plain_name(winner.bytes());
  const std::string left = plain_name(rows.columns[kLeftField]);
  if (word == left) return Outcome::left;
  if (word == plain_name(rows.columns[kRightField])) return Outcome::right;
  if (word == "left") return Outcome::left;
  if (word == "right") return Outcome::right;
  if (word == "tie" || (word.starts_with("tie(") && word.ends_with(')'))) return Outcome::tie;
  const Outcome side_a = left == "b" || left == "modelb" ? Outcome::right : Outcome::left;
  if (word == "a" || word == "modela") return side_a;
  if (word == "b" || word == "modelb") return mirrored(side_a);
  return Outcome::none;
}

class WinnerReader {
 public:
  WinnerReader(const AnswerRows& rows, Answers& answers, const Options& options, Runtime& runtime)
      : lefts_(rows.names[kLeftField]),
        rights_(rows.names[kRightField]),
        winners_(rows.names[kWinnerField]),
        answers_(answers),
        options_(options),
        runtime_(runtime),
        owner_(&rows == &answers.gold ? "the gold's " : "the ") {
    const CaseRule rule = case_rule_named(options.text("case"));
    const Interner contenders = index_of(name_keys(answers.dictionaries[0], rule, runtime));
    std::string scratch;
    for (std::size_t id = 0; id < spellings().size(); ++id) {
      runtime.poll(64);
      const std::uint32_t named = contenders.find(name_key_of(spellings()[id], rule, scratch));
      meanings_.push_back(
          {outcome_of_word(spellings()[id], rows), named == Interner::kAbsent ? kNoName : named});
    }
  }

  std::vector<Outcome> read() {
    const std::string_view form = options_.text("winner_is");
    const bool names_first = form == "contender" || (form == "auto" && names_contenders());
    std::vector<Outcome> outcomes(winners_.size(), Outcome::none);
    std::vector<Cases> unknown(meanings_.size());
    Cases blank;
    Cases against_itself;
    for (std::uint32_t row = 0; row < outcomes.size(); ++row) {
      runtime_.poll(2);
      if (winners_[row] == kNoName) continue;
      if (!is_pair(row)) {
        (lefts_[row] == kNoName || rights_[row] == kNoName ? blank : against_itself).add(row);
        continue;
      }
      const Meaning& meaning = meanings_[winners_[row]];
      Outcome outcome = meaning.word;
      if (names_first && (meaning.contender != kNoName || form == "contender")) {
        outcome = as_name(row);
        if (outcome == Outcome::none && meaning.word == Outcome::tie) outcome = Outcome::tie;
      }
      if (outcome == Outcome::none) unknown[winners_[row]].add(row);
      outcomes[row] = outcome;
    }
    report_unknown(unknown);
    report_unpaired(blank, against_itself);
    return outcomes;
  }

 private:
  struct Meaning {
    Outcome word;
    ContenderId contender;
  };

  struct Cases {
    std::uint32_t count = 0;
    std::uint32_t first = 0;

    void add(std::uint32_t row) { first = count++ == 0 ? row : first; }
  };

  const ValueList& spellings() const { return answers_.dictionaries[1]; }
  std::string contender(NameId id) const { return describe(answers_.dictionaries[0][id]); }
  std::string matchup(std::uint32_t row) const {
    return concat(contender(lefts_[row]), " against ", contender(rights_[row]));
  }

  bool is_pair(std::uint32_t row) const {
    return lefts_[row] != kNoName && rights_[row] != kNoName && lefts_[row] != rights_[row];
  }

  Outcome as_name(std::uint32_t row) const {
    const ContenderId named = meanings_[winners_[row]].contender;
    if (named == lefts_[row]) return Outcome::left;
    return named == rights_[row] ? Outcome::right : Outcome::none;
  }

  // True unless some row makes sense only as a side and none only as a name.
  bool names_contenders() {
    const auto is_both = [](const Meaning& meaning) {
      return meaning.word != Outcome::none && meaning.contender != kNoName;
    };
    if (std::ranges::none_of(meanings_, is_both)) return true;
    bool has_side = false;
    bool has_name = false;
    Cases either;
    for (std::uint32_t row = 0; row < winners_.size(); ++row) {
      runtime_.poll(2);
      if (winners_[row] == kNoName || !is_pair(row)) continue;
      const Outcome word = meanings_[winners_[row]].word;
      const Outcome name = as_name(row);
      has_side = has_side || (is_decisive(word) && name == Outcome::none);
      has_name = has_name || (word == Outcome::none && name != Outcome::none);
      if (word != Outcome::none && name != Outcome::none && word != name) either.add(row);
    }
    if (has_side == has_name && either.count > 0) {
      const std::string winner = describe(spellings()[winners_[either.first]]);
      answers_.problems.push_back(misreading(
          "ambiguous_winner", either.count, winner,
          concat(owner_, "winner ", winner, " of ", matchup(either.first),
                 " is read as the contender of that name; pass winner_is=side if it means a side "
                 "or a tie, or winner_is=contender to confirm")));
    }
    return has_name || !has_side;
  }

  std::string cure(std::size_t spelling, std::uint32_t row) const {
    const Value winner = spellings()[spelling];
    if (meanings_[spelling].word != Outcome::none) {
      return " is neither of the two, though other winners name a contender; correct it, or if "
             "all mean a side, pass winner_is=side";
    }
    if (meanings_[spelling].contender != kNoName && as_name(row) != Outcome::none) {
      return " is no side; if winners name the contender, pass winner_is=contender";
    }
    for (const NameId side : {lefts_[row], rights_[row]}) {
      if (ascii_lower(contender(side)) != ascii_lower(describe(winner))) continue;
      return " is in another letter case; correct it, or pass case=fold";
    }
    return concat(" is neither a side (left, right, a, b), nor tie, nor one of the two; translate ",
                  "it in a view, or if it means no answer, pass missing=",
                  option_list(listed_values(options_, "missing"), std::array{winner}));
  }

  void report_unknown(std::span<const Cases> by_spelling) {
    ProblemList problems(answers_.problems);
    for (std::size_t id = 0; id < by_spelling.size(); ++id) {
      const Cases& cases = by_spelling[id];
      if (cases.count == 0) continue;
      problems.add(cases.count, [&]() -> InputProblem {
        const Value winner = spellings()[id];
        return {"unknown_winner", Severity::error, cases.count, describe(winner),
                concat(owner_, "winner ", describe(winner), " of ", matchup(cases.first),
                       cure(id, cases.first))};
      });
    }
  }

  void report_unpaired(const Cases& blank, const Cases& against_itself) {
    if (blank.count > 0) {
      answers_.problems.push_back({"missing_contender", Severity::warning, blank.count, "",
                                   concat(owner_, "rows with a blank left or right are skipped; ",
                                          "name both contenders, or delete those rows")});
    }
    if (against_itself.count == 0) return;
    const std::string name = contender(lefts_[against_itself.first]);
    answers_.problems.push_back(
        misreading("self_comparison", against_itself.count, name,
                   concat(owner_, "rows that compare a contender with itself, such as ", name,
                          ", are skipped; if they are two versions, give each its own name")));
  }

  std::span<const NameId> lefts_, rights_, winners_;
  Answers& answers_;
  const Options& options_;
  Runtime& runtime_;
  std::string_view owner_;
  std::vector<Meaning> meanings_;  // By the winner's spelling.
};

}  // namespace

std::vector<Outcome> read_winners(const AnswerRows& rows, Answers& answers, const Options& options,
                                  Runtime& runtime) {
  return WinnerReader(rows, answers, options, runtime).read();
}

}  // namespace crowd::comparisons
