#include "core/kinds/classes/analysis.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "core/base/text.h"
#include "core/ingest/common_problems.h"
#include "core/ingest/encoding.h"
#include "core/ingest/key_order.h"
#include "core/kinds/classes/fitting.h"
#include "core/kinds/classes/input/columns.h"
#include "core/kinds/classes/input/group_collectors.h"
#include "core/kinds/classes/input/layouts.h"
#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/misreadings/doubts.h"
#include "core/kinds/classes/misreadings/wrong_column.h"
#include "core/kinds/classes/registry.h"

namespace crowd {
namespace {

constexpr std::size_t kGroupsPerPart = 1024;

// Without workers there is nothing to learn, so auto counts the votes.
Request adapted(Request request, SourceTable& source, const VoteColumns& columns) {
  request.rules = rules_for(source, columns, request.options, std::move(request.rules));
  if (!columns.is_anonymous || request.estimator->name != "auto" || request.options.has("model") ||
      request.options.has("history")) {
    return request;
  }
  request.estimator = &find_estimator("majority");
  request.options.set("method", "majority").erase("max_iter").erase("tol");
  request.method_options.erase("max_iter").erase("tol");
  return request;
}

class Reader {
 public:
  // With `may_defer`, read() leaves out the small groups after the first kGroupsPerPart, unless
  // they hold an error. Doubts about the source's columns are then judged on the other groups.
  Reader(SourceTable& source, const Request& request, Runtime& runtime, bool may_defer)
      : source_(source),
        runtime_(runtime),
        columns_(find_vote_columns(source, request.options)),
        request_(adapted(request, source, columns_)),
        may_defer_(may_defer && request_.rules.reference.empty()),
        collectors_(request_.rules, columns_.of_items, runtime) {}

  GroupedData read() {
    inputs_.request = request_;
    inputs_.options = request_.options;
    inputs_.options.merge(columns_.as_options());
    const std::uint64_t header_rows =
        scan_votes({source_, columns_, request_.options, request_.rules, runtime_,
                    [this](const Value& key) -> Collector& { return collector_for(key); }},
                   inputs_.problems);
    check_encoding(group_keys_.values(), "group", inputs_.problems, runtime_);
    if (request_.options.has("gold")) read_gold();
    finish_groups();
    report_gold();
    std::vector<const Dataset*> groups;
    groups.reserve(inputs_.groups.size());
    for (const Group& group : inputs_.groups) groups.push_back(&group.data);
    report_reference(groups);
    report_gold_header(groups);
    if (auto problem = doubt_synonyms(source_, columns_, request_.options, groups)) {
      inputs_.problems.insert(inputs_.problems.begin(), std::move(*problem));
    }
    if (auto note = note_numbers_as_text(groups)) inputs_.problems.push_back(std::move(*note));
    if (columns_.by.empty()) {
      Dataset& data = inputs_.groups.front().data;
      data.skipped += header_rows;
      data.problems.insert(data.problems.begin(), inputs_.problems.begin(), inputs_.problems.end());
      inputs_.problems.clear();
    } else if (!inputs_.problems.empty()) {
      source_problems_ = std::make_shared<const InputProblems>(inputs_.problems);
      for (Group& group : inputs_.groups) group.data.source_problems = source_problems_;
    }
    return std::move(inputs_);
  }

  // The groups that read() left out come in key order.
  bool has_deferred() const { return !deferred_.empty(); }
  bool deferred_precedes(const Group& other) const {
    const Value key = key_spellings_.values()[deferred_.front()];
    return compare_keys(key_of(key), key_of(other.key.view())) < 0;
  }
  Group take_deferred() {
    const std::uint32_t spelling = deferred_.front();
    const std::uint32_t group = spellings_[spelling].group;
    deferred_.pop_front();
    Dataset data = collectors_.finish(group, gold_of(group));
    collectors_.release(group);
    data.source_problems = source_problems_;
    return {key_spellings_.values()[spelling], std::move(data), request_.estimator};
  }
  std::uint64_t deferred_votes() const { return deferred_votes_; }

 private:
  struct Spelling {
    std::uint32_t group;
    std::uint64_t rows = 0;
  };

  Collector& collector_for(const Value& key) {
    const std::uint32_t spelling = key_spellings_.intern(key);
    if (spelling == spellings_.size()) spellings_.push_back({group_keys_.intern(key_of(key))});
    ++spellings_[spelling].rows;
    return collectors_.collector_for(spellings_[spelling].group);
  }

  Gold* gold_of(std::uint32_t group) {
    return gold_.empty() ? nullptr : &gold_[gold_.size() == 1 ? 0 : group];
  }

  // Gold that has the by= column goes to its group; other gold serves them all.
  void read_gold() {
    const auto gold = source_.other_table(request_.options.text("gold"));
    const GoldColumns& columns = gold_columns_ = find_gold_columns(*gold, columns_);
    std::vector<std::string> list{columns.item, columns.label};
    if (!columns.by.empty()) list.push_back(columns.by);
    gold_.resize(columns.by.empty() ? 1 : collectors_.size() + 1);
    gold->scan(list, [&](Row row) {
      const std::size_t group = group_keys_.find(key_of(row.size() > 2 ? row[2] : Value()));
      gold_[std::min(group, gold_.size() - 1)].add(row[0], row[1]);
    });
  }

  void finish_groups() {
    std::vector<std::uint32_t> best(collectors_.size(), Interner::kAbsent);
    const ValueList& keys = key_spellings_.values();
    for (std::uint32_t at = 0; at < spellings_.size(); ++at) {
      std::uint32_t& chosen = best[spellings_[at].group];
      const bool is_better = chosen == Interner::kAbsent ||
                             spellings_[at].rows > spellings_[chosen].rows ||
                             (spellings_[at].rows == spellings_[chosen].rows &&
                              is_plainer_spelling(keys[at], keys[chosen]));
      if (is_better) chosen = at;
    }
    if (!may_defer_) inputs_.groups.reserve(collectors_.size());
    for (const std::uint32_t group : key_order(group_keys_.values(), runtime_)) {
      runtime_.poll();
      const bool named = !group_keys_.values()[group].is_null();
      const bool defers =
          may_defer_ && inputs_.groups.size() >= kGroupsPerPart && collectors_.is_packed(group);
      Dataset data = collectors_.finish(group, gold_of(group));
      has_gold_ = has_gold_ || !data.gold.empty();
      if (defers &&
          std::ranges::count(data.problems, Severity::error, &InputProblem::severity) == 0) {
        deferred_.push_back(best[group]);
        deferred_votes_ += data.votes.size();
        continue;
      }
      collectors_.release(group);
      // A blank line is no group.
      if (!named && !columns_.by.empty() && data.items.empty()) {
        inputs_.problems.insert(inputs_.problems.end(), data.problems.begin(), data.problems.end());
        continue;
      }
      inputs_.groups.emplace_back(named ? keys[best[group]] : Value(), std::move(data),
                                  request_.estimator);
    }
  }

  void report_gold() {
    const Options& options = request_.options;
    const auto first = std::ranges::find_if(
        inputs_.groups, [](const Group& group) { return !group.data.items.empty(); });
    if (first == inputs_.groups.end() || (!options.has("gold") && columns_.gold.empty())) return;
    std::uint64_t matched = 0;
    std::uint64_t unmatched = 0;
    std::string example;
    for (const Gold& gold : gold_) {
      matched += gold.matched();
      unmatched += gold.unmatched();
      if (const std::string item = gold.first_unmatched(); !item.empty()) {
        example = example.empty() ? item : std::min(example, item);
      }
    }
    // The gold may all be among the unvoted items of crowd_next, which checks that itself.
    const bool awaits_items = options.has("items") && options.has("settle");
    if (unmatched > 0 && matched == 0 && !awaits_items) {
      inputs_.problems.push_back(
          {"gold_unmatched", Severity::error, unmatched, example,
           concat("no row of the gold ", quote(options.text("gold")), " matches an item: it has ",
                  "items such as ", example, ", and the source such as ",
                  describe(first->data.items[0]), "; give both the same ids")});
    } else if (unmatched > 0) {
      inputs_.problems.push_back({"gold_unmatched", Severity::warning, unmatched, example,
                                  "gold for items that the source lacks is not used"});
    } else if (!has_gold_) {
      inputs_.problems.push_back(gold_empty_problem());
    }
  }

  // Any two columns serve as gold, so a file without a header loses its first answer to their
  // names.
  void report_gold_header(std::span<const Dataset* const> groups) {
    const auto has = [&](const ValueList& values, const std::string& name) {
      for (std::size_t at = 0; at < values.size(); ++at) {
        runtime_.poll(1);
        if (key_of(values[at]) == key_of(name)) return true;
      }
      return false;
    };
    if (gold_.empty() || std::ranges::none_of(groups, [&](const Dataset* data) {
          return has(data->classes, gold_columns_.label) && has(data->items, gold_columns_.item);
        })) {
      return;
    }
    inputs_.problems.push_back(
        {"no_header", Severity::warning, 1, gold_columns_.item,
         concat("the gold seems to have no header, so its answer for the item ",
                quote(gold_columns_.item),
                " names the columns and is not used; add the line item,label to its file")});
  }

  void report_reference(std::span<const Dataset* const> groups) {
    const ReadingRules& rules = request_.rules;
    if (rules.reference.empty() || !rules.reference_must_vote) return;
    if (auto problem = unknown_reference(groups, rules, runtime_)) {
      inputs_.problems.push_back(std::move(*problem));
      return;
    }
    for (Group& group : inputs_.groups) {
      const std::vector<bool>& workers = group.data.votes.reference()->workers;
      if (workers.empty() || std::ranges::count(workers, true) > 0) continue;
      group.data.problems.push_back(
          {"reference_absent", Severity::warning, 1, "",
           "no reference worker voted in this group, so its fit goes without them"});
    }
  }

  SourceTable& source_;
  Runtime& runtime_;
  VoteColumns columns_;
  const Request request_;
  bool may_defer_;
  Interner key_spellings_;
  std::vector<Spelling> spellings_;
  Interner group_keys_;
  GroupCollectors collectors_;
  std::deque<std::uint32_t> deferred_;  // The spellings of their keys.
  std::uint64_t deferred_votes_ = 0;
  bool has_gold_ = false;
  std::shared_ptr<const InputProblems> source_problems_;
  GoldColumns gold_columns_;
  std::vector<Gold> gold_;  // One for all groups, or one for each and one for unknown groups.
  GroupedData inputs_;
};

void list_refusal(Group& group, const Request& request) {
  try {
    check_feasible(*group.estimator, group.data.votes, request.options.bytes("max_memory"));
  } catch (const Error& error) {
    group.data.problems.push_back(
        {"method_refuses", Severity::error, 1, std::string(request.estimator->name), error.what()});
  }
}

// Under Input::problems it lists every error in the content, and whatever the method would refuse.
// `reader` is left with the groups that it has deferred.
GroupedData read_with(std::optional<Reader>& reader, SourceTable& source, const Request& request,
                      Input input, Runtime& runtime, bool may_defer) {
  Request used = request;
  if (input == Input::unpinned_fit) {
    if (request.estimator->capabilities.needs_gold) {
      throw Error(concat("this takes a fit without gold, which method ", request.estimator->name,
                         " cannot make; use another method"));
    }
    used.rules.pin_gold = false;
  }
  GroupedData inputs;
  try {
    inputs = reader.emplace(source, used, runtime, may_defer).read();
  } catch (const ProblemError& error) {
    if (input != Input::problems) throw;
    reader.reset();
    inputs = {request, request.options, {}, {error.problem()}};
  }
  if (input != Input::problems) {
    throw_first_error(inputs.problems);
    for (const Group& group : inputs.groups) {
      naming_group(inputs.options, group, [&] { throw_first_error(group.data.problems); });
    }
    return inputs;
  }
  for (Group& group : inputs.groups) list_refusal(group, request);
  if (!inputs.problems.empty()) {
    inputs.groups.emplace(inputs.groups.begin())->data.problems = std::move(inputs.problems);
  }
  return inputs;
}

// Hands over the groups of `inputs` and the deferred ones in key order, a part at a time.
void analyse_in_parts(Reader& reader, GroupedData& inputs, Input input,
                      const Environment& environment) {
  const std::uint64_t votes = inputs.votes() + reader.deferred_votes();
  Context fitting = make_context(environment.host(inputs.options, votes));
  auto kept = inputs.groups.begin();
  const auto has_more = [&] { return kept != inputs.groups.end() || reader.has_deferred(); };
  while (has_more()) {
    GroupedData part{inputs.request, inputs.options, {}, {}};
    while (has_more() && part.groups.size() < kGroupsPerPart) {
      if (kept == inputs.groups.end() ||
          (reader.has_deferred() && reader.deferred_precedes(*kept))) {
        part.groups.push_back(reader.take_deferred());
        if (input == Input::problems) list_refusal(part.groups.back(), inputs.request);
      } else {
        part.groups.push_back(std::move(*kept++));
      }
    }
    if (needs_fit(input)) fit_uncached(part, fitting);
    environment.take_part(analysis_of(std::move(part)));
  }
  inputs.groups.clear();
}

}  // namespace

GroupedData read_votes(SourceTable& source, const Request& request, Input input, Runtime& runtime) {
  std::optional<Reader> reader;
  return read_with(reader, source, request, input, runtime, false);
}

Analysis analyse_votes(SourceTable& source, const Options& given, const Relation& relation,
                       const Environment& environment) {
  const Request request = Request::resolve(given, relation.options);
  Runtime reading(environment.host(request.options, 0));
  std::optional<Reader> reader;
  GroupedData inputs =
      read_with(reader, source, request, relation.input, reading, environment.take_part != nullptr);
  if (reader && reader->has_deferred()) {
    analyse_in_parts(*reader, inputs, relation.input, environment);
    return analysis_of(std::move(inputs));
  }
  reader.reset();
  if (needs_fit(relation.input)) {
    Context fitting = make_context(environment.host(request.options, inputs.votes()));
    FitCache::in(environment.cache).fit(inputs, fitting);
  }
  return analysis_of(std::move(inputs));
}

Analysis analysis_of(GroupedData inputs) {
  Analysis analysis{std::move(inputs.options), {}, inputs.votes()};
  for (Group& group : inputs.groups) {
    analysis.groups.push_back(std::make_unique<Group>(std::move(group)));
  }
  return analysis;
}

}  // namespace crowd
