#include "core/kinds/classes/input/history.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/spellings.h"
#include "core/kinds/classes/input/classes.h"

namespace crowd {
namespace {

constexpr std::uint32_t kEveryGroup = 0;
constexpr double kLargestRecord = 1e15;

[[noreturn]] void refuse(std::string_view problem, const Value& example, std::string advice) {
  throw ProblemError({problem, Severity::error, 1, describe(example), std::move(advice)});
}

}  // namespace

History::History(const ReadingRules& rules)
    : rules_(rules),
      workers_(rules.worker_case, "worker_case", "the history"),
      classes_(rules.label_case, "case", "the history") {
  groups_.intern({});
}

void History::add(const Value& group, const Value& worker, const Value& truth, const Value& given,
                  const Value& count) {
  const Value number = number_of(count);
  if (number.is_null() || !(number.real() >= 0 && number.real() <= kLargestRecord)) {
    refuse("history_count", count,
           concat("the history gives the worker ", describe(worker), " a count of ",
                  describe(count), "; each count must be a number from 0 to 1e15"));
  }
  if (is_blank(truth) || is_blank(given)) {
    refuse("history_label", worker,
           concat("a row of the history for the worker ", describe(worker),
                  " lacks its true_label or given_label; fill it in or leave the row out"));
  }
  const Entry entry{workers_.add(worker), groups_.intern(key_of(group)), classes_.add(truth),
                    classes_.add(given), number.real()};
  if (entry.count > 0) entries_.push_back(entry);
  sorted_ = false;
}

std::vector<History::Entry> History::entries_for(const Value& group, const Dataset& data,
                                                 Runtime& runtime) {
  // This also keeps the order of the rows out of the sums.
  if (!std::exchange(sorted_, true)) std::ranges::sort(entries_);
  std::vector<std::uint32_t> groups{kEveryGroup};
  if (const auto own = groups_.find(key_of(group)); own != kEveryGroup) groups.push_back(own);
  const std::vector<std::uint32_t> known = find_all(workers_, data.workers, runtime);
  std::vector<Entry> found;
  for (WorkerId worker = 0; worker < known.size(); ++worker) {
    runtime.poll(1);
    for (const std::uint32_t wanted : groups) {
      for (Entry entry : std::ranges::equal_range(
               entries_, std::pair(known[worker], wanted), {},
               [](const Entry& at) { return std::pair(at.worker, at.group); })) {
        entry.worker = worker;
        found.push_back(entry);
      }
    }
  }
  return found;
}

std::vector<ClassId> History::place_classes(const Dataset& data, Runtime& runtime) const {
  std::vector<ClassId> places(classes_.names().size(), kNoClass);
  const std::vector<std::uint32_t> known = find_all(classes_, data.classes, runtime);
  for (ClassId label = 0; label < known.size(); ++label) {
    if (known[label] != Interner::kAbsent) places[known[label]] = label;
  }
  return places;
}

void History::add_classes(std::span<const Entry> entries, Dataset& data, Runtime& runtime) const {
  std::vector<bool> wanted(classes_.names().size());
  for (const Entry& entry : entries) wanted[entry.truth] = wanted[entry.given] = true;
  for (const std::uint32_t label : find_all(classes_, rules_.missing, runtime)) {
    if (label != Interner::kAbsent) wanted[label] = false;
  }
  const std::vector<ClassId> places = place_classes(data, runtime);
  ValueList all = data.classes;
  for (std::size_t label = 0; label < wanted.size(); ++label) {
    if (wanted[label] && places[label] == kNoClass) all.push_back(classes_.names()[label]);
  }
  if (all.size() > kMostClasses) refuse_too_many_classes(all.size());

  const ValueList keys = name_keys(all, rules_.label_case, runtime);
  std::vector<ClassId> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, class_precedes, [&](ClassId label) { return keys[label]; });
  std::vector<ClassId> place_of(data.classes.size());
  for (ClassId place = 0; place < order.size(); ++place) {
    if (order[place] < place_of.size()) place_of[order[place]] = place;
  }
  widen_classes(data, pick(all, order, runtime), place_of, false, runtime);
}

std::vector<double> History::counts_for(const Value& group, Dataset& data, Runtime& runtime) {
  if (data.votes.size() == 0) return {};
  const std::vector<Entry> entries = entries_for(group, data, runtime);
  if (entries.empty()) {
    data.problems.push_back({"history_unmatched", Severity::warning, data.workers.size(),
                             describe(data.workers[0]),
                             "no worker has a record in the history, so the fit goes without"});
    return {};
  }
  const auto is_known = [](ClassId place) { return place != kNoClass; };
  if (data.classes.size() > 1 && std::ranges::none_of(place_classes(data, runtime), is_known)) {
    refuse("history_classes", classes_.names()[0],
           concat("the history has no class in common with the source: it has labels such as ",
                  describe(classes_.names()[0]), ", and the source such as ",
                  describe(data.classes[0]), "; give both the same labels"));
  }
  if (rules_.classes.empty()) add_classes(entries, data, runtime);

  const std::size_t classes = data.classes.size();
  const std::size_t cells = data.workers.size() * classes * classes;
  runtime.require_memory(8 * static_cast<double>(cells), "the history");
  const std::vector<ClassId> places = place_classes(data, runtime);
  std::vector<double> counts(cells);
  for (const Entry& entry : entries) {
    if (!is_known(places[entry.truth]) || !is_known(places[entry.given])) continue;
    counts[(((entry.worker * classes) + places[entry.truth]) * classes) + places[entry.given]] +=
        entry.count;
  }
  return counts;
}

void History::read(SourceTable& table, std::string_view by) {
  const std::vector<std::string> names = table.column_names();
  std::vector<std::string> columns;
  const auto take = [&](std::string_view wanted) {
    const auto found = std::ranges::find(names, plain_name(wanted), plain_name);
    if (found != names.end()) columns.push_back(*found);
    return found != names.end();
  };
  for (const std::string_view wanted : {"worker", "true_label", "given_label", "count"}) {
    if (take(wanted)) continue;
    throw ProblemError({"missing_column", Severity::error, 1, std::string(wanted),
                        concat("the history ", table.title(), " has no column ", wanted,
                               "; it must be a model, or have worker_confusion's columns worker, ",
                               "true_label, given_label and count")});
  }
  const bool grouped = !by.empty() && (take(by) || take("group_key"));
  table.scan(columns,
             [&](Row row) { add(grouped ? row[4] : Value(), row[0], row[1], row[2], row[3]); });
}

}  // namespace crowd
