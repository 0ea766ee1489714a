#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/text.h"
#include "core/engine/large_arrays.h"
#include "core/ingest/common_problems.h"
#include "core/ingest/encoding.h"
#include "core/ingest/key_order.h"
#include "core/ingest/spellings.h"
#include "core/kinds/classes/input/classes.h"
#include "core/kinds/classes/input/collector.h"
#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/input/repeats.h"
#include "core/kinds/classes/misreadings/doubts.h"
#include "core/port/cpu.h"

namespace crowd {
namespace {

class Assembly {
 public:
  Assembly(CollectedRows& rows, const ReadingRules& rules, Runtime& runtime)
      : rows_(rows), rules_(rules), runtime_(runtime) {}

  Dataset run(Gold& gold) && {
    data_.pins_gold = rules_.pin_gold;
    data_.skipped = rows_.without_item;
    if (rows_.without_item > 0) data_.problems.push_back(missing_item_problem(rows_.without_item));
    match_gold(gold);
    number_classes();
    count_rows();
    number_workers();
    number_items();
    place_gold();
    group_votes();
    if (!rules_.reference.empty()) add_reference(data_, rules_, runtime_);
    pin_gold();
    warn_of_degenerate_votes();
    check_content();
    return std::move(data_);
  }

 private:
  void warn(std::string_view name, std::uint64_t count, std::string example,
            std::string_view advice) {
    if (count == 0) return;
    data_.problems.push_back(
        {name, Severity::warning, count, std::move(example), std::string(advice)});
  }

  // Matched answers join the labels, so that both follow the same rules.
  void match_gold(Gold& gold) {
    if (gold.empty()) return;
    for (std::uint32_t item = 0; item < rows_.items.size(); ++item) {
      runtime_.poll(1);
      for (const std::uint32_t answer : gold.match(rows_.items.values()[item])) {
        answers_.emplace_back(item, rows_.labels.intern(gold.answers()[answer]));
      }
    }
  }

  void number_classes() {
    std::vector<std::uint32_t> uses(rows_.labels.size());
    for (const auto& block : rows_.blocks) {
      for (const std::uint32_t label : block.labels) ++uses[label];
    }
    classes_ = find_classes(rows_.labels.values(), uses, rules_, data_.problems, runtime_);
    data_.classes = std::move(classes_.classes);
    rows_by_class_.resize(data_.classes.size());
    for (std::size_t label = 0; label < uses.size(); ++label) {
      const ClassId id = classes_.class_of_label[label];
      if (id != kNoClass) rows_by_class_[id] += uses[label];
    }
  }

  void count_rows() {
    assign_zeros(item_votes_, rows_.items.size(), runtime_);
    worker_votes_.resize(rows_.workers.size());
    for (const auto& block : rows_.blocks) {
      runtime_.poll();
      for (std::size_t row = 0; row < block.items.size(); ++row) {
        if (classes_.class_of_label[block.labels[row]] != kNoClass) {
          ++item_votes_[block.items[row]];
          ++worker_votes_[block.workers[row]];
        } else {
          item_skips_.resize(item_votes_.size());
          ++item_skips_[block.items[row]];
          ++data_.skipped;
        }
      }
    }
  }

  void number_workers() {
    const ValueList spellings = rows_.workers.release();
    const ValueList keys = name_keys(spellings, rules_.worker_case, runtime_);
    std::vector<std::uint32_t> order = key_order(keys, runtime_);
    std::erase_if(order, [&](std::uint32_t worker) { return worker_votes_[worker] == 0; });
    if (rules_.worker_case == CaseRule::refuse) {
      refuse_case_variants(keys, order, "worker_case", "worker", "worker_case", data_.problems,
                           runtime_);
    }
    MergedColumn merged = merge_spellings({"worker", "worker_spelling", spellings, worker_votes_},
                                          keys, order, data_.problems, runtime_);
    worker_ids_ = std::move(merged.id_of_spelling);
    std::uint64_t nameless = 0;
    for (std::size_t at = 0; at < order.size() && keys[order[at]].is_null(); ++at) {
      nameless += worker_votes_[order[at]];
      anonymous_ = 0;
    }
    if (nameless > 0 && !rules_.is_anonymous)
      data_.problems.push_back(missing_worker_problem(nameless));
    for (const std::uint32_t best : merged.best_spelling) {
      runtime_.poll(1);
      data_.workers.push_back(keys[best].is_null() ? Value() : spellings[best]);
    }
  }

  MergedColumn merge_items(const ValueList& spellings) {
    // Most sources spell every item as its key, and then need no copy.
    bool all_keys = true;
    for (std::size_t at = 0; at < spellings.size() && all_keys; ++at) {
      runtime_.poll(1);
      all_keys = key_of(spellings[at]) == spellings[at];
    }
    ValueList copied;
    for (std::size_t at = 0; at < spellings.size() && !all_keys; ++at) {
      runtime_.poll(1);
      copied.push_back(key_of(spellings[at]));
    }
    const ValueList& keys = all_keys ? spellings : copied;
    std::vector<std::uint32_t> uses = std::move(item_skips_);
    std::transform(uses.begin(), uses.end(), item_votes_.begin(), uses.begin(), std::plus());
    return merge_spellings({"item", "item_spelling", spellings, uses.empty() ? item_votes_ : uses},
                           keys, key_order(keys, runtime_), data_.problems, runtime_);
  }

  void number_items() {
    const ValueList spellings = rows_.items.release();
    MergedColumn merged = merge_items(spellings);
    item_ids_ = std::move(merged.id_of_spelling);
    std::vector<std::uint32_t>& counts = grouped_.starts;
    counts.reserve(merged.best_spelling.size() + 1);
    counts.resize(merged.best_spelling.size());
    for (std::size_t at = 0; at < item_ids_.size(); ++at) {
      runtime_.poll(1);
      counts[item_ids_[at]] += item_votes_[at];
    }
    if (std::ranges::count(counts, 0U) > 0) move_unvoted_items_last(merged.best_spelling);
    counts.push_back(0);
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
    data_.items = pick(spellings, merged.best_spelling, runtime_);
  }

  void move_unvoted_items_last(std::vector<std::uint32_t>& best_spelling) {
    std::vector<std::uint32_t>& counts = grouped_.starts;
    std::vector<ItemId> moved(counts.size());
    std::vector<std::uint32_t> reordered;
    reordered.reserve(counts.size());
    for (const bool voted : {true, false}) {
      for (ItemId item = 0; item < counts.size(); ++item) {
        if ((counts[item] > 0) != voted) continue;
        moved[item] = static_cast<ItemId>(reordered.size());
        reordered.push_back(best_spelling[item]);
      }
    }
    for (std::uint32_t& id : item_ids_) id = moved[id];
    best_spelling = std::move(reordered);
    std::erase(counts, 0U);
  }

  void place_gold() {
    for (auto& [item, answer] : answers_) {
      item = item_ids_[item];
      answer = classes_.class_of_label[answer];
    }
    std::erase_if(answers_, [](const auto& answer) { return answer.second == kNoClass; });
    if (answers_.empty()) return;
    data_.gold.assign(data_.items.size(), kNoClass);
    for (const auto& [item, answer] : answers_) {
      data_.gold[item] = std::min(data_.gold[item], answer);
    }
    std::erase_if(answers_,
                  [&](const auto& given) { return data_.gold[given.first] == given.second; });
    std::ranges::sort(answers_);
    answers_.erase(std::unique(answers_.begin(), answers_.end()), answers_.end());
    ProblemList conflicts(data_.problems);
    for (const auto& rival : answers_) {
      conflicts.add(1, [&] {
        return gold_conflict_problem(data_.items[rival.first],
                                     data_.classes[data_.gold[rival.first]],
                                     data_.classes[rival.second]);
      });
    }
  }

  // Where each spelling's first vote goes, which spares every vote the lookup of its item's id.
  // Uses up the counts and the ids.
  std::vector<std::uint32_t> take_first_places() {
    const std::vector<std::uint32_t> ids = std::move(item_ids_);
    std::vector<std::uint32_t> places = std::move(item_votes_);
    std::vector<std::uint32_t> unclaimed = grouped_.starts;
    for (std::size_t at = 0; at < ids.size(); ++at) {
      runtime_.poll(1);
      if (const std::uint32_t votes = places[at]; votes > 0) {
        places[at] = std::exchange(unclaimed[ids[at]], unclaimed[ids[at]] + votes);
      }
    }
    return places;
  }

  void scatter_votes() {
    std::vector<std::uint32_t> next = take_first_places();
    assign_zeros(grouped_.votes, grouped_.starts.back(), runtime_);
    if (rules_.repeats == Repeats::latest) grouped_.times.resize(grouped_.votes.size());
    const bool is_stated = rows_.probabilities.has_any();
    if (is_stated) grouped_.probabilities.resize(grouped_.votes.size());
    for (auto& stored : rows_.blocks) {
      runtime_.poll();
      CollectedRows::Block block = std::move(stored);
      // A short loop for each kind of random access keeps many of them in flight.
      std::vector<std::uint32_t>& places = block.items;
      for (std::size_t row = 0; row < places.size(); ++row) {
        if (row + 32 < places.size()) prefetch_write(&next[places[row + 32]]);
        block.labels[row] = classes_.class_of_label[block.labels[row]];
        places[row] = block.labels[row] != kNoClass ? next[places[row]]++ : 0;
      }
      for (std::size_t row = 0; row < places.size(); ++row) {
        if (block.labels[row] == kNoClass) continue;
        if (row + 32 < places.size()) prefetch_write(&grouped_.votes[places[row + 32]]);
        grouped_.votes[places[row]] = {worker_ids_[block.workers[row]], block.labels[row]};
        if (!block.times.empty()) grouped_.times[places[row]] = block.times[row];
        if (is_stated) grouped_.probabilities[places[row]] = block.probabilities[row];
      }
    }
  }

  void group_votes() {
    scatter_votes();
    StatedVotes stated;
    if (grouped_.probabilities.empty()) {
      repeats_ = resolve_repeats(grouped_, rules_.repeats, anonymous_, runtime_);
    } else {
      stated = resolve_statements(grouped_, rules_.repeats,
                                  static_cast<std::uint32_t>(data_.classes.size()), anonymous_,
                                  runtime_);
      repeats_ = stated.repeats;
    }
    if (!rules_.probability.empty()) report_probabilities(stated);
    report_repeats(repeats_);
    Votes votes(std::move(grouped_.starts), std::move(grouped_.votes),
                static_cast<std::uint32_t>(data_.workers.size()),
                static_cast<std::uint32_t>(data_.classes.size()));
    votes.set_ordered(classes_.ordered);
    votes.set_gold_sample(rules_.gold_sample);
    votes.set_statements(std::move(stated.statements));
    data_.votes = std::move(votes);
  }

  void pin_gold() {
    if (!rules_.pin_gold || data_.gold.empty()) return;
    const auto first = data_.gold.begin();
    data_.votes = data_.votes.with_gold({first, first + data_.votes.items()});
  }

  void report_probabilities(const StatedVotes& stated) {
    rows_.probabilities.report(rules_.probability, data_.problems);
    if (data_.classes.size() == 1 && stated.statements && stated.statements->has_low_score) {
      const std::string only = describe(data_.classes[0]);
      data_.problems.push_back(
          {"unnamed_class", Severity::error, 1, only,
           concat("every row gives a probability of ", only, ", and no row names another class; ",
                  "name both with classes=[...]")});
    }
    if (stated.overfull == 0) return;
    warn("probability_sum", stated.overfull,
         concat("worker ", describe(data_.workers[stated.overfull_worker]), " on item ",
                describe(data_.items[stated.overfull_item])),
         "a worker's probabilities on one item add up to more than 1, and are scaled down; if the "
         "rows are corrections, use repeats=latest with time=COLUMN");
  }

  void report_repeats(const RepeatReport& report) {
    if (report.extra_rows == 0) return;
    const std::string example = concat("worker ", describe(data_.workers[report.first_worker]),
                                       " on item ", describe(data_.items[report.first_item]));
    data_.problems.push_back(repeated_vote_problem(report.extra_rows, example,
                                                   rules_.repeats == Repeats::error,
                                                   "most_frequent, all or latest"));
    if (report.met_unreadable_time)
      data_.problems.push_back(unreadable_time_problem(rows_.unreadable_time));
  }

  void check_content() {
    check_encoding(data_.classes, "label", data_.problems, runtime_);
    check_encoding(data_.workers, "worker", data_.problems, runtime_);
    check_encoding(data_.items, "item", data_.problems, runtime_);
    if (rules_.votes_sql.empty() || data_.votes.size() == 0) return;
    const VoteFacts facts{data_, rules_, rows_by_class_, repeats_, runtime_};
    if (rules_.classes.empty()) doubt_placeholders(facts, data_.problems);
    doubt_placeholder_names(facts, data_.problems);
    doubt_kind_of_answer(facts, data_.problems);
    doubt_totals(facts, data_.problems);
  }

  void warn_of_degenerate_votes() {
    const Votes& votes = data_.votes;
    if (votes.size() == 0) return;
    constexpr std::string_view kConstant =
        "; check the column, since SQLite reads a misspelt \"double-quoted\" name as a constant";
    const ClassId first = votes.all().front().label;
    if (std::ranges::all_of(votes.all(), [&](const Vote& vote) { return vote.label == first; })) {
      warn("single_class", votes.size(), describe(data_.classes[first]),
           concat("every vote is for one class", kConstant));
    }
    if (votes.workers() == 1 && !rules_.is_anonymous) {
      warn("single_worker", votes.size(), describe(data_.workers[0]),
           concat("every vote is from one worker", kConstant));
    } else if (votes.size() == votes.items()) {
      warn("no_overlap", votes.size(), "",
           "no item has two votes, so only gold can tell who errs; have some items labelled twice");
    }
  }

  CollectedRows& rows_;
  const ReadingRules& rules_;
  Runtime& runtime_;
  Dataset data_;
  ClassSet classes_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> answers_;  // Gold, as item and label.
  // All by spelling.
  std::vector<std::uint32_t> item_votes_, item_skips_, worker_votes_, item_ids_, worker_ids_;
  std::optional<WorkerId> anonymous_;
  GroupedVotes grouped_;
  RepeatReport repeats_;
  std::vector<std::uint32_t> rows_by_class_;
};

}  // namespace

Dataset assemble(CollectedRows& rows, Gold& gold, const ReadingRules& rules, Runtime& runtime) {
  return Assembly(rows, rules, runtime).run(gold);
}

}  // namespace crowd
