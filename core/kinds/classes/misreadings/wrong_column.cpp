#include "core/kinds/classes/misreadings/wrong_column.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/common_words.h"
#include "core/kinds/classes/misreadings/derived_columns.h"
#include "core/kinds/classes/misreadings/other_kinds.h"

namespace crowd {
namespace {

// The first rows of the source, with all its columns.
class FirstRows {
 public:
  FirstRows(SourceTable& source, const VoteColumns& columns)
      : names_(source.column_names()), rows_(source.first_rows(2000)), unused_(names_) {
    for (const std::string* used : {&columns.item, &columns.worker, &columns.label, &columns.by,
                                    &columns.time, &columns.gold}) {
      std::erase(unused_, *used);
    }
  }

  const std::vector<std::string>& unused() const { return unused_; }
  std::size_t size() const { return rows_.size(); }

  // The combinations of values in these columns.
  std::size_t distinct(std::initializer_list<std::string_view> columns) const {
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < names_.size(); ++at) {
      if (std::ranges::count(columns, names_[at]) > 0) places.push_back(at);
    }
    std::set<std::string> seen;
    for (const ValueList& row : rows_) {
      std::string key;
      for (const std::size_t at : places) {
        key.append(row[at].has_bytes() ? std::string(row[at].bytes()) : describe(row[at]));
        key += '\0';
      }
      seen.insert(std::move(key));
    }
    return seen.size();
  }

 private:
  std::vector<std::string> names_;
  std::vector<ValueList> rows_;
  std::vector<std::string> unused_;
};

bool is_synonym(const Options& options, std::string_view role, const std::string& column) {
  return !options.has(role) && plain_name(column) != role;
}

bool names_items(std::string_view name) {
  return has_word(name,
                  "item items subject subjects image img photo picture doc document file filename "
                  "url text sentence tweet post clip video audio prompt unit instance stimulus");
}

// What tells one worker's several answers to one item apart.
bool names_attempts(std::string_view name) {
  return plain_name(name) == "id" ||
         has_word(name,
                  "run sample trial seed attempt round repeat rep pass try draw iteration version "
                  "session temperature time timestamp date created updated at ts n");
}

std::optional<InputProblem> doubt_item(SourceTable& source, const VoteColumns& columns,
                                       bool is_single) {
  const FirstRows rows(source, columns);
  const std::size_t repeats =
      rows.size() - rows.distinct({columns.by, columns.item, columns.worker});
  const std::size_t items = rows.distinct({columns.by, columns.item});
  std::string best;
  int best_merit = 0;
  for (const std::string& name : rows.unused()) {
    if (names_attempts(name) && !names_items(name)) continue;
    const std::size_t finer = rows.distinct({columns.by, columns.item, name});
    if (finer == items) continue;
    const std::size_t votes = rows.distinct({columns.by, columns.item, name, columns.worker});
    const bool ends_repeats = repeats > 0 && 4 * (rows.size() - votes) <= repeats;
    const bool is_shared = finer < votes;  // Several workers have one value.
    const bool fits = is_single
                          ? ends_repeats || names_items(name)
                          : ends_repeats && is_shared && (names_items(name) || finer > 4 * items);
    const int merit =
        1 + (names_items(name) ? 1 : 0) + (is_shared ? 2 : 0) + (ends_repeats ? 2 : 0);
    if (!fits || merit <= best_merit) continue;
    best = name;
    best_merit = merit;
  }
  if (best.empty()) return std::nullopt;
  InputProblem problem = misreading(
      "wrong_column", 1, columns.item,
      concat("the column ", quote(columns.item), " was taken as the item for its name, but ",
             is_single ? "it is the same on every row" : "workers answer each of its values often",
             "; if ", quote(best), " is the item, pass item=", quote_name(best),
             is_single || !columns.by.empty() ? "" : ", by=" + quote_name(columns.item),
             "; otherwise confirm it with item=", quote_name(columns.item)));
  if (is_single) problem.severity = Severity::error;
  return problem;
}

std::optional<InputProblem> doubt_label(SourceTable& source, const VoteColumns& columns) {
  const FirstRows rows(source, columns);
  for (const std::string& name : rows.unused()) {
    if (!has_word(name, "choice vote value annotation decision verdict judgment judgement tag") ||
        words_of(name).size() > 1 ||
        rows.distinct({columns.by, columns.item, name}) ==
            rows.distinct({columns.by, columns.item})) {
      continue;
    }
    return misreading(
        "wrong_column", 1, columns.label,
        concat("the column ", quote(columns.label), " was taken as the label for its ",
               "name, but no two workers differ in it; if ", quote(name),
               " is the label, pass label=", quote_name(name)));
  }
  return std::nullopt;
}

// A tally has one row for each item and label.
std::optional<InputProblem> doubt_tally(SourceTable& source, const VoteColumns& columns) {
  if (std::ranges::none_of(source.column_names(), names_a_count)) return std::nullopt;
  const FirstRows rows(source, columns);
  const auto count = std::ranges::find_if(rows.unused(), names_a_count);
  if (count == rows.unused().end() ||
      rows.distinct({columns.by, columns.item, columns.label}) < rows.size()) {
    return std::nullopt;
  }
  return misreading(
      "counts_ignored", 1, *count,
      concat("each row is read as one vote, whatever its ", quote(*count),
             "; if that counts votes, in place of worker=, pass layout=counts, label=",
             quote_name(columns.label)));
}

bool is_unanimous(const Dataset* data) {
  for (ItemId item = 0; item < data->votes.items(); ++item) {
    const auto votes = data->votes.on(item);
    if (std::ranges::adjacent_find(votes, std::not_equal_to(), &Vote::label) != votes.end()) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<InputProblem> doubt_synonyms(SourceTable& source, const VoteColumns& columns,
                                           const Options& options,
                                           std::span<const Dataset* const> groups) {
  std::uint64_t votes = 0;
  std::uint64_t repeats = 0;
  bool is_single = columns.by.empty();
  for (const Dataset* data : groups) {
    votes += data->votes.size();
    is_single = is_single && data->items.size() == 1;
    for (const InputProblem& problem : data->problems) {
      if (problem.name == "repeated_vote") repeats += problem.count;
    }
  }
  if (votes == 0) return std::nullopt;
  if (columns.layout == SourceLayout::wide && is_single && repeats >= 2 * columns.cells.size() &&
      is_synonym(options, "item", columns.item)) {
    return InputProblem{
        "wrong_column", Severity::error, 1, columns.item,
        concat("the column ", quote(columns.item), " was taken as the item for its ",
               "name, but it is the same on every row; name the right one with ",
               "item=COLUMN, or pass item=rowid")};
  }
  if (columns.layout != SourceLayout::long_table) return std::nullopt;
  if (!options.has("label") && !options.has("classes")) {
    if (auto problem = doubt_other_kind(source, columns, 10 * repeats >= votes)) return problem;
  }
  if (columns.is_anonymous) {
    if (auto problem = doubt_tally(source, columns)) return problem;
  }
  if (is_synonym(options, "item", columns.item) && (is_single || 2 * repeats >= votes)) {
    if (auto problem = doubt_item(source, columns, is_single)) return problem;
  }
  if (is_synonym(options, "label", columns.label) && std::ranges::all_of(groups, is_unanimous)) {
    return doubt_label(source, columns);
  }
  return std::nullopt;
}

}  // namespace crowd
