#include "core/kinds/common/input/numbering.h"

#include <algorithm>

#include "core/ingest/encoding.h"
#include "core/ingest/key_order.h"

namespace crowd {
namespace {

// How the spellings of one column become its values.
struct MergeRule {
  std::string_view noun;
  std::string_view spelling_problem;
  std::string_view case_option = {};  // Empty for items, whose accents are not composed either.
  std::string_view case_problem = {};
  bool is_answer = false;  // A blank or missing one gets no id.
  bool is_verbatim = false;
};

ValueList keys_under(const MergeRule& rule, CaseRule case_rule, const ValueList& spellings,
                     Runtime& runtime) {
  if (!rule.case_option.empty()) return name_keys(spellings, case_rule, runtime);
  ValueList keys;
  keys.reserve(spellings.size());
  for (std::size_t at = 0; at < spellings.size(); ++at) {
    runtime.poll(1);
    keys.push_back(key_of(spellings[at]));
  }
  return keys;
}

Numbering merge(SpellingCounts& counts, const MergeRule& rule, const Options& options,
                InputProblems& problems, Runtime& runtime) {
  const ValueList spellings = counts.spellings.release();
  const CaseRule case_rule = case_rule_named(options.text(rule.case_option));
  const ValueList own_keys =
      rule.is_verbatim ? ValueList() : keys_under(rule, case_rule, spellings, runtime);
  const ValueList& keys = rule.is_verbatim ? spellings : own_keys;
  std::vector<std::uint32_t> order = key_order(keys, runtime);
  if (rule.is_answer) {
    SkippedNames missing(listed_values(options, "missing"), case_rule, runtime);
    std::erase_if(order, [&](std::uint32_t at) {
      runtime.poll(1);
      return is_blank(spellings[at]) || missing.has(spellings[at]);
    });
  }
  if (!rule.case_option.empty() && case_rule == CaseRule::refuse) {
    refuse_case_variants(keys, order, rule.case_problem, rule.noun, rule.case_option, problems,
                         runtime);
  }
  MergedColumn merged = merge_spellings({rule.noun, rule.spelling_problem, spellings, counts.uses},
                                        keys, order, problems, runtime);
  ValueList values;
  if (!order.empty() && keys[order.front()].is_null()) {  // However it is spelled, a blank is NULL.
    values.push_back({});
    for (const std::uint32_t best : std::span(merged.best_spelling).subspan(1)) {
      runtime.poll(1);
      values.push_back(spellings[best]);
    }
  } else {
    values = pick(spellings, merged.best_spelling, runtime);
  }
  if (!rule.is_verbatim) check_encoding(values, rule.noun, problems, runtime);
  return {std::move(merged.id_of_spelling), std::move(values)};
}

MergeRule dictionary_rule(const ScannedSource& scanned, std::size_t dictionary) {
  for (const auto* layout : {&scanned.layout, &scanned.gold_layout}) {
    for (const AnswerField& field : *layout ? (*layout)->form.fields : std::span<AnswerField>()) {
      if (field.type == CellType::number || field.dictionary != dictionary) continue;
      const bool is_name = field.type == CellType::name;
      return {field.noun, field.spelling_problem, is_name ? "case" : "", "label_case", true,
              !is_name};
    }
  }
  return {"label", "label_spelling"};  // No column fills it.
}

}  // namespace

void Numbering::start_group() {
  in_group_.resize(id_of_spelling_.size(), kUnused);
  for (const std::uint32_t spelling : used_) in_group_[spelling] = kUnused;
  used_.clear();
}

void Numbering::use_all(std::span<const std::uint32_t> uses) {
  for (std::uint32_t spelling = 0; spelling < uses.size(); ++spelling) {
    if (uses[spelling] > 0) use(spelling);
  }
}

ValueList Numbering::number_group(Runtime& runtime) {
  source_ids_.clear();
  std::vector<std::uint32_t> own_ids;  // By id. Only a large group can afford it.
  if (used_.size() * 32 > values_.size()) {
    own_ids.assign(values_.size(), kUnused);
    for (const std::uint32_t spelling : used_) {
      runtime.poll(1);
      if (id_of(spelling) != kUnused) own_ids[id_of(spelling)] = 0;
    }
    for (std::uint32_t id = 0; id < own_ids.size(); ++id) {
      if (own_ids[id] == kUnused) continue;
      own_ids[id] = static_cast<std::uint32_t>(source_ids_.size());
      source_ids_.push_back(id);
    }
  } else {
    for (const std::uint32_t spelling : used_) source_ids_.push_back(id_of(spelling));
    std::erase(source_ids_, kUnused);
    std::ranges::sort(source_ids_);
    source_ids_.erase(std::unique(source_ids_.begin(), source_ids_.end()), source_ids_.end());
  }
  for (const std::uint32_t spelling : used_) {
    runtime.poll(1);
    const std::uint32_t id = id_of(spelling);
    if (id == kUnused || !own_ids.empty()) {
      in_group_[spelling] = id == kUnused ? id : own_ids[id];
    } else {
      in_group_[spelling] = static_cast<std::uint32_t>(std::ranges::lower_bound(source_ids_, id) -
                                                       source_ids_.begin());
    }
  }
  return pick(values_, source_ids_, runtime);
}

std::vector<Numbering> number_vocabulary(ScannedSource& scanned, const Options& options,
                                         Runtime& runtime) {
  std::vector<Numbering> numberings;
  for (SpellingCounts& counts : scanned.vocabulary) {
    const std::size_t at = numberings.size();
    MergeRule rule{"item", "item_spelling"};
    if (at == RowLayout::kWorker)
      rule = {"worker", "worker_spelling", "worker_case", "worker_case"};
    if (at >= RowLayout::kFirstName) rule = dictionary_rule(scanned, at - RowLayout::kFirstName);
    numberings.push_back(merge(counts, rule, options, scanned.problems, runtime));
  }
  return numberings;
}

}  // namespace crowd
