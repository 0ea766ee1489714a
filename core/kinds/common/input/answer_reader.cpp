#include "core/kinds/common/input/answer_reader.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/engine/large_arrays.h"
#include "core/ingest/common_problems.h"
#include "core/ingest/encoding.h"
#include "core/ingest/key_order.h"
#include "core/kinds/common/input/numbering.h"
#include "core/kinds/common/input/row_order.h"

namespace crowd {
namespace {

using RowWords = const std::uint32_t*;

class GroupAssembler {
 public:
  GroupAssembler(ScannedSource& scanned, const Options& options, Runtime& runtime)
      : scanned_(scanned),
        layout_(*scanned.layout),
        options_(options),
        runtime_(runtime),
        numberings_(number_vocabulary(scanned, options, runtime)) {
    list_gold();
  }

  Answers assemble(std::uint32_t group) {
    Answers answers;
    RowBlocks& blocks = scanned_.rows[group];
    for (Numbering& numbering : numberings_) numbering.start_group();
    use_spellings(blocks, answers);
    answers.items = items().number_group(runtime_);
    const std::vector<RowWords> gold = match_gold(group, answers);
    answers.workers = numberings_[RowLayout::kWorker].number_group(runtime_);
    for (Numbering& numbering : std::span(numberings_).subspan(RowLayout::kFirstName)) {
      answers.dictionaries.push_back(numbering.number_group(runtime_));
    }
    if (!answers.workers.empty() && answers.workers[0].is_null()) answers.anonymous = 0;

    std::vector<double> times;
    place_rows(blocks, answers, times);
    sort_within_items(answers.rows, times, runtime_);
    if (layout_.form.is_one_cell) resolve_repeated_answers(answers, times, options_, runtime_);
    place_gold(gold, answers);
    if (!scanned_.parts.empty()) {
      answers.parts = scanned_.parts[group].group("per", answers.items, answers.problems);
      answers.tasks = scanned_.parts[group].group("pair", answers.items, answers.problems);
    }
    if (answers.anonymous && !scanned_.columns.worker.empty()) {
      answers.problems.push_back(missing_worker_problem(
          static_cast<std::uint64_t>(std::ranges::count(answers.rows.workers, 0U))));
    }
    return answers;
  }

  // After all groups.
  void report_gold(InputProblems& problems) {
    if (!scanned_.gold_layout || items().values().empty() || !has_votes_) return;
    const RowLayout& layout = *scanned_.gold_layout;
    const bool by_item = scanned_.gold_has_items;
    std::uint64_t unmatched = 0;
    std::string example;
    for (std::size_t at = 0; at < gold_.size(); ++at) {
      if (gold_[at].is_used || (by_item && at > 0 && gold_[at].key == gold_[at - 1].key)) continue;
      if (unmatched++ > 0) continue;
      const Numbering& keys = by_item ? items() : numbering_of(layout, 0);
      const std::uint32_t id = keys.id_of(gold_[at].row[by_item ? 0 : RowLayout::kFirstName]);
      example = describe(id == kUnused ? Value() : keys.values()[id]);
    }
    if (gold_.empty()) {
      problems.push_back(gold_empty_problem());
    } else if (std::ranges::none_of(gold_, &GoldRow::is_used)) {
      problems.push_back({"gold_unmatched", Severity::error, unmatched, example,
                          concat("no row of the gold ", quote(options_.text("gold")),
                                 " matches the source, which lacks ", example,
                                 " for one; give both the same ids")});
    } else if (unmatched > 0) {
      problems.push_back({"gold_unmatched", Severity::warning, unmatched, example,
                          "gold for what the source lacks is not used"});
    }
  }

 private:
  struct GoldRow {
    std::uint64_t key;  // Its list, and its item in the whole source.
    RowWords row;
    bool is_used = false;
  };

  static std::uint64_t gold_key(std::uint64_t list, std::uint32_t item) {
    return list << 32 | item;
  }

  Numbering& items() { return numberings_[RowLayout::kItem]; }
  Numbering& numbering_of(const RowLayout& layout, std::size_t name) {
    return numberings_[RowLayout::kFirstName + layout.form.fields[layout.names[name]].dictionary];
  }

  template <class Visit>
  void for_each_row(const RowLayout& layout, const RowBlocks& blocks, const Visit& visit) {
    const std::size_t width = layout.width();
    for (const auto& block : blocks) {
      runtime_.poll(block.size());
      for (std::size_t at = 0; at < block.size(); at += width) visit(&block[at]);
    }
  }

  bool is_no_answer(const RowLayout& layout, RowWords row) {
    if (!layout.form.is_one_cell) return false;
    if (layout.names.empty()) return std::isnan(layout.number(row, 0));
    return numbering_of(layout, 0).id_of(row[RowLayout::kFirstName]) == kUnused;
  }

  void use_names(const RowLayout& layout, RowWords row) {
    for (std::size_t at = 0; at < layout.names.size(); ++at) {
      numbering_of(layout, at).use(row[RowLayout::kFirstName + at]);
    }
  }

  void use_spellings(const RowBlocks& blocks, Answers& answers) {
    const bool is_only = scanned_.rows.size() == 1;
    if (is_only) items().use_all(scanned_.vocabulary[RowLayout::kItem].uses);
    for_each_row(layout_, blocks, [&](RowWords row) {
      if (!is_only) items().use(row[RowLayout::kItem]);
      if (is_no_answer(layout_, row)) {
        ++answers.skipped;
        return;
      }
      numberings_[RowLayout::kWorker].use(row[RowLayout::kWorker]);
      use_names(layout_, row);
    });
    has_votes_ = has_votes_ || !blocks.empty();
  }

  void list_gold() {
    for (std::size_t list = 0; list < scanned_.gold.size(); ++list) {
      for_each_row(*scanned_.gold_layout, scanned_.gold[list], [&](RowWords row) {
        if (is_no_answer(*scanned_.gold_layout, row)) return;
        gold_.push_back({gold_key(list, scanned_.gold_has_items ? items().id_of(row[0]) : 0), row});
      });
    }
    std::ranges::sort(gold_, [&](const GoldRow& left, const GoldRow& right) {
      runtime_.poll(1);
      return left.key < right.key;
    });
  }

  // Whether the group's votes have all of the row's names in dictionary 0.
  bool has_known_names(RowWords row, std::span<const std::uint32_t> known) {
    const RowLayout& layout = *scanned_.gold_layout;
    for (std::size_t at = 0; at < layout.names.size(); ++at) {
      if (layout.form.fields[layout.names[at]].dictionary != 0) continue;
      const std::uint32_t id = numbering_of(layout, at).id_of(row[RowLayout::kFirstName + at]);
      if (!std::ranges::binary_search(known, id)) return false;
    }
    return true;
  }

  // The group's gold rows, by item. It sets their starts.
  std::vector<RowWords> match_gold(std::uint32_t group, Answers& answers) {
    answers.gold_form = scanned_.gold_form;
    answers.gold_has_items = scanned_.gold_has_items;
    std::vector<RowWords> matched;
    if (gold_.empty()) return matched;
    const std::uint32_t list = scanned_.gold_has_groups ? group : 0;
    const auto take = [&](std::uint32_t item, const auto& accepts) {
      runtime_.poll(16);
      for (GoldRow& gold :
           std::ranges::equal_range(gold_, gold_key(list, item), {}, &GoldRow::key)) {
        runtime_.poll(4);
        if (!accepts(gold.row)) continue;
        gold.is_used = true;
        matched.push_back(gold.row);
        use_names(*scanned_.gold_layout, gold.row);
      }
      answers.gold.starts.push_back(static_cast<std::uint32_t>(matched.size()));
    };
    if (scanned_.gold_has_items) {
      for (const std::uint32_t item : items().source_ids())
        take(item, [](RowWords) { return true; });
    } else {
      Numbering& names = numberings_[RowLayout::kFirstName];
      names.number_group(runtime_);
      take(0, [&](RowWords row) { return has_known_names(row, names.source_ids()); });
    }
    return matched;
  }

  void size_columns(const RowLayout& layout, AnswerRows& rows) {
    rows.columns = layout.columns;
    rows.names.resize(layout.columns.size());
    rows.numbers.resize(layout.columns.size());
    for (const std::size_t field : layout.names)
      assign_zeros(rows.names[field], rows.size(), runtime_);
    for (const std::size_t field : layout.numbers) {
      assign_zeros(rows.numbers[field], rows.size(), runtime_);
    }
  }

  void put_cells(const RowLayout& layout, RowWords row, AnswerRows& rows, std::size_t place) {
    for (std::size_t at = 0; at < layout.names.size(); ++at) {
      rows.names[layout.names[at]][place] =
          numbering_of(layout, at).in_group(row[RowLayout::kFirstName + at]);
    }
    for (std::size_t at = 0; at < layout.numbers.size(); ++at) {
      rows.numbers[layout.numbers[at]][place] = layout.number(row, at);
    }
  }

  // A short loop for each kind of random access keeps many of them in flight. The item's word
  // becomes its id in the group, and then the row's place.
  void place_rows(RowBlocks& blocks, Answers& answers, std::vector<double>& times) {
    const std::size_t width = layout_.width();
    AnswerRows& rows = answers.rows;
    std::vector<std::uint32_t> next(answers.items.size() + 1);
    for (auto& block : blocks) {
      runtime_.poll(block.size());
      for (std::size_t at = 0; at < block.size(); at += width) {
        const bool is_vote = answers.skipped == 0 || !is_no_answer(layout_, &block[at]);
        block[at] = is_vote ? items().in_group(block[at]) : kUnused;
      }
      for (std::size_t at = 0; at < block.size(); at += width) {
        if (block[at] != kUnused) ++next[block[at]];
      }
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    rows.starts = next;
    size_columns(layout_, rows);
    assign_zeros(rows.workers, rows.size(), runtime_);
    assign_zeros(times, layout_.has_time ? rows.size() : 0, runtime_);
    const Numbering& workers = numberings_[RowLayout::kWorker];
    for (auto& stored : blocks) {
      std::vector<std::uint32_t> block = std::move(stored);
      runtime_.poll(4 * block.size());
      for (std::size_t at = 0; at < block.size(); at += width) {
        if (block[at] != kUnused) block[at] = next[block[at]]++;
      }
      for (std::size_t at = 0; at < block.size(); at += width) {
        if (const std::size_t ahead = at + (16 * width);
            ahead < block.size() && block[ahead] != kUnused) {
          prefetch_write(&rows.workers[block[ahead]]);
          if (!layout_.numbers.empty())
            prefetch_write(&rows.numbers[layout_.numbers[0]][block[ahead]]);
        }
        const std::uint32_t place = block[at];
        if (place == kUnused) continue;
        rows.workers[place] = workers.in_group(block[at + RowLayout::kWorker]);
        put_cells(layout_, &block[at], rows, place);
        if (layout_.has_time) times[place] = layout_.number(&block[at], layout_.numbers.size());
      }
    }
  }

  void place_gold(std::span<const RowWords> gold, Answers& answers) {
    if (!scanned_.gold_layout) return;
    const RowLayout& layout = *scanned_.gold_layout;
    size_columns(layout, answers.gold);
    for (std::size_t at = 0; at < gold.size(); ++at) put_cells(layout, gold[at], answers.gold, at);
    std::vector<double> no_times;
    sort_within_items(answers.gold, no_times, runtime_);
    if (!layout.form.is_one_cell) return;
    const auto cell = [&](std::uint32_t row) {
      if (layout.names.empty()) return key_of(answers.gold.numbers[0][row]);
      return answers.dictionaries[layout.form.fields[0].dictionary][answers.gold.names[0][row]];
    };
    ProblemList conflicts(answers.problems);
    for (ItemId item = 0; item < answers.items.size(); ++item) {
      if (!answers.gold.has(item)) continue;
      const Value first = cell(answers.gold.of(item).front());
      const Value last = cell(answers.gold.of(item).back());
      if (key_of(first) == key_of(last)) continue;
      conflicts.add(1, [&] { return gold_conflict_problem(answers.items[item], first, last); });
    }
  }

  ScannedSource& scanned_;
  const RowLayout& layout_;
  const Options& options_;
  Runtime& runtime_;
  std::vector<Numbering> numberings_;
  std::vector<GoldRow> gold_;  // By key.
  bool has_votes_ = false;
};

}  // namespace

SourceAnswers read_answers(SourceTable& source, const AnswerForm& form,
                           std::span<const AnswerForm> gold_forms, const Options& options,
                           Runtime& runtime) {
  ScannedSource scanned;
  scan_answers(source, form, gold_forms, options, runtime, scanned);
  check_encoding(scanned.group_keys.values(), "group", scanned.problems, runtime);
  GroupAssembler assembler(scanned, options, runtime);
  SourceAnswers read{scanned.columns.as_options(form), {}, {}};
  read.groups.reserve(scanned.group_keys.size());
  for (const std::uint32_t group : key_order(scanned.group_keys.values(), runtime)) {
    runtime.poll(256);
    read.groups.push_back({OwnedValue(scanned.group_spellings[group]), assembler.assemble(group)});
  }
  assembler.report_gold(scanned.problems);
  if (options.has("by")) {
    read.problems = std::move(scanned.problems);
  } else {
    Answers& answers = read.groups.front().answers;
    answers.skipped += scanned.skipped;
    answers.problems.insert(answers.problems.begin(), scanned.problems.begin(),
                            scanned.problems.end());
  }
  return read;
}

}  // namespace crowd
