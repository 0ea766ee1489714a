#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/ingest/common_words.h"
#include "core/kinds/classes/misreadings/doubts.h"

namespace crowd {
namespace {

constexpr ItemId kItemsToCompare = 2000;

// Over neighbouring votes on the first items: how often they agree, and the mean squared gap of
// their `numbers`.
struct Closeness {
  double pairs = 0;
  double agreement = 0;
  double squared_gap = 0;

  Closeness(const Votes& votes, std::span<const double> numbers) {
    for (ItemId item = 0; item < std::min(votes.items(), kItemsToCompare); ++item) {
      const auto on_item = votes.on(item);
      for (std::size_t at = 1; at < std::min<std::size_t>(on_item.size(), 100); ++at) {
        const ClassId left = on_item[at - 1].label;
        const ClassId right = on_item[at].label;
        const double gap = numbers.empty() ? 0 : numbers[left] - numbers[right];
        if (std::isnan(gap)) continue;
        pairs += 1;
        agreement += left == right ? 1 : 0;
        squared_gap += gap * gap;
      }
    }
    agreement /= std::max(1.0, pairs);
    squared_gap /= std::max(1.0, pairs);
  }
};

// Also with a decimal comma or a per cent sign. NaN for other text.
double measurement_of(const Value& label) {
  Value number = number_of(label);
  if (number.is_null() && label.is_text() && label.bytes().size() < 24) {
    std::string text(trim(label.bytes()));
    std::ranges::replace(text, ',', '.');
    if (text.ends_with('%')) text.pop_back();
    number = number_of(text);
  }
  return number.is_null() ? NAN : number.real();
}

// On a rating scale, votes that differ lie much closer together than two that differ by chance.
// A scale of a few steps is often meant as classes.
std::optional<InputProblem> doubt_scale(const Closeness& close, std::size_t steps, double variance,
                                        double chance_to_differ) {
  constexpr double kFewestDiffering = 10;
  constexpr std::size_t kMostStepsAsClasses = 6;
  const double differing = 1 - close.agreement;
  if (steps < 5 || close.pairs * differing < kFewestDiffering ||
      close.squared_gap / differing > 0.45 * 2 * variance / chance_to_differ) {
    return std::nullopt;
  }
  InputProblem problem = misreading(
      "ratings_as_classes", steps, "",
      "the labels look like ratings, and as classes a near miss counts like any other; use "
      "crowd_ratings, or pass kind=ratings; if they are classes, list them in classes=[...]");
  if (steps <= kMostStepsAsClasses) problem.severity = Severity::note;
  return problem;
}

std::optional<InputProblem> doubt_numbers(const VoteFacts& facts) {
  const Dataset& data = facts.data;
  if (data.classes.size() < 4) return std::nullopt;
  std::vector<double> numbers;
  std::optional<ClassId> fraction;
  std::size_t count = 0;
  double rows = 0;
  double sum = 0;
  double squares = 0;
  double same_rows = 0;
  for (ClassId label = 0; label < data.classes.size(); ++label) {
    const double number = numbers.emplace_back(measurement_of(data.classes[label]));
    if (std::isnan(number)) continue;
    if (!fraction && number != std::floor(number)) fraction = label;
    ++count;
    rows += facts.rows_by_class[label];
    same_rows += std::pow(facts.rows_by_class[label], 2);
    sum += facts.rows_by_class[label] * number;
    squares += facts.rows_by_class[label] * number * number;
  }
  // Whole numbers may be a rating scale, or the codes of many classes.
  if (4 * count < 3 * numbers.size() || count < 4) return std::nullopt;
  const Closeness close(data.votes, numbers);
  const double variance = (squares - (sum * sum / rows)) / rows;
  const auto [least, most] = std::pair(numbers.front(), numbers[count - 1]);
  const bool is_short_scale = count <= 11 && most - least <= 10;
  const bool are_near = close.pairs > 0 && close.squared_gap < 0.8 * variance;
  if (fraction ? close.agreement > 0.6 || (close.pairs == 0 && count < 10)
               : is_short_scale || count < 6 || close.agreement > 0.3 || !are_near) {
    return doubt_scale(close, count, variance, 1 - (same_rows / (rows * rows)));
  }
  return misreading(
      "numbers_as_classes", count, describe(data.classes[fraction.value_or(0)]),
      concat("the labels look like measurements, and each of the ", count, " numbers is a class ",
             "of its own, however near another; if they are classes, list them in classes=[...]; ",
             "otherwise use crowd_ratings, or pass kind=ratings"));
}

std::optional<InputProblem> doubt_free_text(const VoteFacts& facts) {
  const Dataset& data = facts.data;
  const std::size_t classes = data.classes.size();
  if (classes < 6 || 2 * classes <= data.votes.size()) return std::nullopt;
  std::size_t phrases = 0;
  for (ClassId label = 0; label < classes; ++label) {
    const Value name = data.classes[label];
    phrases += name.is_text() && std::ranges::count(name.bytes(), ' ') >= 2 ? 1 : 0;
  }
  const Closeness close(data.votes, {});
  if ((classes < 20 && 2 * phrases <= classes) || close.agreement > 0.2) return std::nullopt;
  return misreading(
      "free_text", classes, describe(data.classes[0]),
      concat(counted(data.votes.size(), "vote"), " have ", classes, " different ",
             "labels, which looks like free text or ids, so most results are ties; ",
             "for transcripts use crowd_text; otherwise name the right column with label=COLUMN, ",
             "or the classes with classes=[...]"));
}

// The cure for tags. `ticks` selects item, worker and tag from v.
std::string tag_view(const ReadingRules& rules, std::string_view ticks) {
  return concat(
      "use crowd_tags, or ask one yes/no question per tag: read the view tag_votes with by=tag, "
      "after: ",
      "CREATE TEMP VIEW tag_votes AS WITH _v(item, worker, label) AS (", rules.votes_sql,
      "), _t AS (", ticks, " WHERE label <> '') SELECT item, worker, k.tag, ",
      "max(t.tag = k.tag) AS label FROM _t t, (SELECT DISTINCT tag FROM _t WHERE tag <> "
      "'') k GROUP BY 1, 2, 3;");
}

struct TickSeparator {
  std::string_view mark;
  std::string_view in_json;
  bool is_rare_in_names;
};

constexpr TickSeparator kCommaSeparator{",", ",", false};
constexpr auto kTickSeparators = std::to_array<TickSeparator>({{"\n", "\\n", true},
                                                               {"\t", "\\t", true},
                                                               {"#", "#", true},
                                                               {";", ";", true},
                                                               {"|", "|", true},
                                                               kCommaSeparator,
                                                               {"+", "+", false},
                                                               {"/", "/", false},
                                                               {"&", "&", false},
                                                               {" and ", " and ", false},
                                                               {" ", " ", false}});

std::vector<std::string_view> ticks_in(std::string_view label, std::string_view mark) {
  std::vector<std::string_view> ticks;
  for (std::size_t from = 0; from <= label.size();) {
    const std::size_t end = std::min(label.find(mark, from), label.size());
    const std::string_view tick = trim(label.substr(from, end - from));
    if (!tick.empty()) ticks.push_back(tick);
    from = end + mark.size();
  }
  return ticks;
}

class TickSearch {
 public:
  explicit TickSearch(const VoteFacts& facts) : facts_(facts) {
    for (ClassId label = 0; label < facts.data.classes.size(); ++label) {
      const Value name = facts.data.classes[label];
      texts_.emplace_back(name.is_text() ? std::string(trim(name.bytes())) : describe(name));
    }
    alone_.insert(texts_.begin(), texts_.end());
  }

  // Whether labels such as 1,2 join two classes, rather than being numbers with a decimal comma.
  bool joins_numbers() const {
    const std::vector<ClassId> labels = joined_by(kCommaSeparator);
    return most_are_made_of_classes(labels, ",") &&
           !std::ranges::all_of(labels,
                                [&](ClassId label) { return texts_[label].ends_with(",5"); });
  }

  std::optional<InputProblem> run() const {
    if (const std::vector<ClassId> labels = lists(); !labels.empty()) {
      // What is not a JSON array is cut at its commas, and loses its brackets and quotes.
      return report(labels,
                    "iif(json_valid(label) AND label GLOB '[[]*', label, '[' || replace(json_quote("
                    "substr(label, instr(label, '[') + 1)), ',', '\",\"') || ']')",
                    texts_[labels.front()].starts_with('(') ? "32, 34, 39, 40, 41"
                                                            : "32, 34, 39, 93, 123, 125");
    }
    for (const TickSeparator& separator : kTickSeparators) {
      const std::vector<ClassId> labels = joined_by(separator);
      if (labels.empty()) continue;
      return report(
          labels,
          concat("'[' || replace(json_quote(label), '", separator.in_json, "', '\",\"') || ']'"),
          "13, 32");
    }
    return std::nullopt;
  }

 private:
  std::vector<ClassId> lists() const {
    std::vector<ClassId> labels;
    std::set<std::ptrdiff_t> lengths;  // Ranges such as [0, 10] all have one.
    bool is_quoted = false;
    for (ClassId label = 0; label < texts_.size(); ++label) {
      const std::string& text = texts_[label];
      if (text.size() < 2 || text.find_first_of("[{(") != 0 ||
          text.find_last_of("]})") + 1 != text.size() ||
          (text.starts_with("{\"") && text.find("\":") != std::string::npos &&
           text.find('[') == std::string::npos)) {
        continue;
      }
      const std::ptrdiff_t commas = std::ranges::count(text, ',');
      lengths.insert(commas);
      if (commas == 0) continue;
      labels.push_back(label);
      is_quoted = is_quoted || text.find_first_of("\"'") != std::string::npos;
    }
    if (!is_quoted && lengths.size() < 2) labels.clear();
    return labels;
  }

  // The labels with several ticks, if the parts also occur alone or in other places.
  std::vector<ClassId> joined_by(const TickSeparator& separator) const {
    std::vector<ClassId> labels;
    std::set<std::string_view> first_ticks;
    std::set<std::string_view> later_ticks;
    bool is_shown = separator.mark == "\n";
    for (ClassId label = 0; label < texts_.size(); ++label) {
      facts_.runtime.poll(texts_[label].size());
      if (texts_[label].find(separator.mark) == std::string::npos) continue;
      const auto ticks = ticks_in(texts_[label], separator.mark);
      if (ticks.size() < 2 || is_placeholder(texts_[label])) continue;
      labels.push_back(label);
      first_ticks.insert(ticks.front());
      later_ticks.insert(ticks.begin() + 1, ticks.end());
      const auto alone =
          std::ranges::count_if(ticks, [&](auto tick) { return alone_.contains(tick); });
      // Prose puts a space beside a mark, and "Issue#3" numbers its classes.
      const bool is_tight =
          texts_[label].find(' ') == std::string::npos && number_of(ticks.back()).is_null();
      const bool is_rare = separator.is_rare_in_names || (is_tight && separator.mark == ",");
      is_shown = is_shown || alone == std::ssize(ticks) || (alone > 0 && is_rare) ||
                 (is_tight && (separator.mark == "#" || separator.mark == ";"));
    }
    if (separator.is_rare_in_names || separator.mark == ",") {
      is_shown = is_shown || (labels.size() > 1 && std::ranges::any_of(first_ticks, [&](auto tick) {
                                return later_ticks.contains(tick);
                              }));
    }
    // Among many names, one such as "hot dog" is made of two others by chance.
    const bool is_wordy = separator.mark.starts_with(' ');
    if (!is_shown || (is_wordy && !most_are_made_of_classes(labels, separator.mark)))
      labels.clear();
    return labels;
  }

  bool most_are_made_of_classes(std::span<const ClassId> labels, std::string_view mark) const {
    const auto made = std::ranges::count_if(labels, [&](ClassId label) {
      return std::ranges::all_of(ticks_in(texts_[label], mark),
                                 [&](auto tick) { return alone_.contains(tick); });
    });
    return 2 * made > std::ssize(labels);
  }

  std::optional<InputProblem> report(std::span<const ClassId> labels, std::string_view json,
                                     std::string_view trimmed) const {
    if (labels.empty()) return std::nullopt;
    std::uint64_t rows = 0;
    for (const ClassId label : labels) rows += facts_.rows_by_class[label];
    const std::string example = describe(facts_.data.classes[labels.front()]);
    return misreading(
        "several_ticks", rows, example,
        concat("the label ", example,
               " looks like several ticks in one cell, and each combination ",
               "is a class of its own; ",
               tag_view(facts_.rules, concat("SELECT item, worker, trim(value, char(", trimmed,
                                             ")) AS tag ", "FROM _v, json_each(", json, ')'))));
  }

  const VoteFacts& facts_;
  std::vector<std::string> texts_;
  std::set<std::string_view> alone_;
};

// A worker who answers again mostly says the same. One who ticks tags never does.
std::optional<InputProblem> doubt_tags(const VoteFacts& facts) {
  const RepeatReport& repeats = facts.repeats;
  if (facts.rules.repeats == Repeats::latest || facts.data.classes.size() < 3 ||
      repeats.all_different < 2 || 3 * repeats.with_equal > repeats.all_different ||
      12 * repeats.all_different < facts.data.votes.size()) {
    return std::nullopt;
  }
  return misreading(
      "tags", repeats.all_different, describe(facts.data.items[repeats.first_item]),
      concat("workers give one item several different labels, so these look like ",
             "tags; if they are corrections, use repeats=latest with time=COLUMN; ", "otherwise ",
             tag_view(facts.rules, "SELECT item, worker, label AS tag FROM _v")));
}

}  // namespace

std::optional<InputProblem> note_numbers_as_text(std::span<const Dataset* const> groups) {
  for (const Dataset* data : groups) {
    std::size_t count = 0;
    Value example;
    for (ClassId label = 0; label < data->classes.size(); ++label) {
      const Value name = data->classes[label];
      if (!name.is_text() || !key_of(name).is_number()) continue;
      if (count++ == 0 || key_of(name) == Value(1)) example = name;
    }
    if (count == 0 || 2 * count < data->classes.size()) continue;
    const std::string number = describe(key_of(example));
    return InputProblem{
        "numbers_as_text",
        Severity::note,
        count,
        describe(example),
        concat("the labels are numbers stored as text, as .import leaves them, so sum(label = ",
               number, ") finds none; write sum(label + 0 = ", number,
               "), or use crowd_truth's label_number"),
        true};
  }
  return std::nullopt;
}

void doubt_kind_of_answer(const VoteFacts& facts, InputProblems& problems) {
  std::optional<InputProblem> doubt;
  if (facts.rules.classes.empty()) {
    const TickSearch ticks(facts);
    if (!ticks.joins_numbers()) doubt = doubt_numbers(facts);
    if (!doubt) doubt = doubt_free_text(facts);
    if (!doubt) doubt = ticks.run();
  }
  if (!doubt) doubt = doubt_tags(facts);
  if (doubt) problems.push_back(std::move(*doubt));
}

}  // namespace crowd
