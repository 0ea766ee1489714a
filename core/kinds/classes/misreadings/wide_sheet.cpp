#include "core/kinds/classes/misreadings/wide_sheet.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/common_words.h"
#include "core/kinds/classes/misreadings/derived_columns.h"
#include "core/kinds/classes/misreadings/sheet_shape.h"

namespace crowd {
namespace {

using OddColumn = OddColumnCheck::OddColumn;

std::string column_list(const SheetSample& sample, SheetSample::Columns columns) {
  std::vector<std::string> names;
  for (const std::size_t column : columns) names.push_back(quote_name(sample.names()[column]));
  return concat('[', join(names), ']');
}

// Those of `columns` that count votes, without a column of totals; none if they do not.
std::vector<std::size_t> count_columns(const SheetSample& sample,
                                       std::vector<std::size_t> columns) {
  std::erase_if(columns, [&](std::size_t column) {
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      if (sample.number(row, column) >= 0) return false;
    }
    return true;
  });
  if (const auto sum = find_sum_column(sample, columns)) std::erase(columns, *sum);
  if (!holds_counts(sample, columns)) columns.clear();
  return columns;
}

std::optional<InputProblem> doubt_layout(const SheetSample& sample, SheetSample::Columns alike,
                                         std::string_view id) {
  const std::vector<std::size_t> filled = sample.filled_columns();
  const std::vector<std::size_t> counts = count_columns(sample, filled);
  if (!counts.empty() && 2 * counts.size() > filled.size()) {
    return misreading(
        "counts_as_labels", sample.rows(), column_list(sample, counts),
        concat("the cells look like numbers of votes, with a column per class, and are read as ",
               "labels; in place of the wide layout, pass layout=counts",
               counts.size() < filled.size() ? ", classes=" + column_list(sample, counts) : ""));
  }
  if (!has_workers_as_rows(sample, alike.size() < 3 ? filled : alike, id)) return std::nullopt;
  return misreading("workers_as_rows", sample.rows(), std::string(id),
                    concat("the cells agree down the columns, not along the rows, so each row ",
                           "seems to be a worker; in place of the wide layout and item=, pass ",
                           "layout=transposed, worker=", quote_name(id)));
}

// `heads` is what the sheet's columns are taken for.
std::optional<InputProblem> doubt_sheet(const SheetSample& sample, const SourceColumn& heads) {
  const auto column_for = [&](const SourceColumn& role) {
    return std::ranges::find_if(sample.names(),
                                [&](const std::string& name) { return is_usual_name(role, name); });
  };
  const auto head = column_for(heads);
  const auto label = column_for(kLabelColumn);
  if (head == sample.names().end() || label == sample.names().end()) return std::nullopt;
  return misreading(
      "votes_as_rows", sample.rows(), *label,
      concat("the columns ", quote(*head), " and ", quote(*label), " are read as two ", heads.name,
             "s, but each row seems to be one vote; in place of this layout, ",
             "pass layout=long"));
}

}  // namespace

OddColumnCheck::OddColumnCheck(std::size_t columns, const ValueList& missing) : cells_(columns) {
  labels_.intern(Value());
  for (std::size_t at = 0; at < missing.size(); ++at) {
    labels_.intern(name_key_of(missing[at], CaseRule::fold, scratch_));
  }
  missing_labels_ = labels_.size();
}

void OddColumnCheck::see(std::size_t column, const Value& label) {
  const std::size_t id = labels_.intern(name_key_of(label, CaseRule::fold, scratch_));
  if (id < missing_labels_) return;
  if (id - missing_labels_ == uses_.size()) {
    // One rater's own word for a gap does not make the column odd.
    const bool is_gap =
        label.is_text() && (is_placeholder(label.bytes()) || may_be_placeholder(label.bytes()));
    uses_.push_back({column, 0, is_gap});
  }
  Use& use = uses_[id - missing_labels_];
  use.shared = use.shared || use.first_column != column;
  ++use.cells;
  ++cells_[column];
}

std::vector<OddColumn> OddColumnCheck::find(std::vector<std::size_t>& alike) const {
  std::vector<OddColumn> columns;
  columns.reserve(cells_.size());
  for (std::size_t column = 0; column < cells_.size(); ++column) columns.push_back({column});
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (std::size_t at = 0; at < uses_.size(); ++at) {
    const Value label = labels_.values()[at + missing_labels_];
    if (!uses_[at].shared || !label.is_number()) continue;
    least = std::min(least, label.real());
    most = std::max(most, label.real());
  }
  for (std::size_t at = 0; at < uses_.size(); ++at) {
    if (uses_[at].shared) continue;
    OddColumn& odd = columns[uses_[at].first_column];
    const Value label = labels_.values()[at + missing_labels_];
    odd.cells += uses_[at].cells;
    ++odd.values;
    odd.is_on_scale = odd.is_on_scale && label.type() == ValueType::integer &&
                      label.real() >= least - 1 && label.real() <= most + 1;
    if (odd.example.is_null() || compare_keys(label, odd.example) < 0) odd.example = label;
  }
  alike.clear();
  std::vector<OddColumn> found;
  for (const OddColumn& odd : columns) {
    // In a few rows, a rater may well be alone in using a class.
    const bool may_be_luck =
        cells_[odd.column] <= 10 &&
        (odd.is_on_scale || (odd.values == 1 && odd.cells < cells_[odd.column]));
    if (2 * odd.cells > cells_[odd.column] && !may_be_luck) {
      found.push_back(odd);
    } else if (cells_[odd.column] > 0) {
      alike.push_back(odd.column);
    }
  }
  if (alike.size() >= 2) return found;
  // There is no rest to be unlike.
  for (const OddColumn& odd : found) alike.push_back(odd.column);
  std::ranges::sort(alike);
  return {};
}

std::string_view likely_layout(const SheetSample& sample, std::string_view id) {
  const auto doubt = doubt_layout(sample, {}, id);
  if (!doubt)
    return sample.rows() < 4 || sample.share_labels(sample.filled_columns()) ? "wide" : "";
  return doubt->name == "counts_as_labels" ? "counts" : "transposed";
}

void check_wide_sheet(const SheetSample& sample, const OddColumnCheck* odd, bool listed,
                      std::string_view id, InputProblems& problems) {
  std::vector<std::size_t> workers = sample.filled_columns();
  const std::vector<OddColumn> strays =
      odd != nullptr ? odd->find(workers) : std::vector<OddColumn>();
  std::optional<InputProblem> doubt = listed ? std::nullopt : doubt_sheet(sample, kWorkerColumn);
  if (!doubt) doubt = doubt_layout(sample, workers, id);
  if (doubt) {
    if (!strays.empty()) doubt->severity = Severity::error;
    problems.push_back(std::move(*doubt));
    return;
  }
  if (listed) return;
  const std::vector<DerivedColumn> derived = take_derived_columns(sample, workers);
  if (odd == nullptr) {  // A rater who starts below the sample is no less a rater.
    const std::vector<std::size_t> filled = sample.filled_columns();
    for (std::size_t column = 0; column < sample.names().size(); ++column) {
      if (!std::ranges::binary_search(filled, column)) workers.push_back(column);
    }
  }
  if (strays.empty() && derived.empty()) return;
  const std::string cure = "workers=" + column_list(sample, workers);
  ProblemList odd_columns(problems);
  for (const OddColumn& stray : strays) {
    const std::string& name = sample.names()[stray.column];
    odd_columns.add(stray.cells, [&] {
      return InputProblem{"odd_column", Severity::error, 0, name,
                          concat("the column ", quote(name), " holds values unlike the other ",
                                 "workers', such as ", describe(stray.example),
                                 "; list the worker columns: pass ", cure)};
    });
  }
  ProblemList derived_columns(problems);
  for (const DerivedColumn& found : derived) {
    const std::string& name = sample.names()[found.column];
    derived_columns.add(sample.rows(), [&] {
      return misreading("derived_column", 0, name,
                        concat("the column ", quote(name), ' ', found.sign, ", yet counts as a ",
                               "worker and distorts the agreement; unless it is one, pass ", cure));
    });
  }
}

void check_transposed_sheet(const SheetSample& sample, const OddColumnCheck& odd,
                            const ReadingRules& rules, std::string_view id,
                            InputProblems& problems) {
  if (auto doubt = doubt_sheet(sample, kItemColumn)) {
    problems.push_back(std::move(*doubt));
    return;
  }
  std::vector<std::size_t> alike;
  std::vector<bool> is_stray(sample.names().size());
  for (const OddColumn& stray : odd.find(alike)) {
    // An item may well be the only one of its class, but then its workers agree.
    is_stray[stray.column] = (stray.values >= 3 && 2 * stray.values > stray.cells) ||
                             has_word(sample.names()[stray.column],
                                      "notes note comment comments timestamp email name score");
  }
  if (has_items_as_rows(sample, alike)) {
    problems.push_back(misreading(
        "items_as_rows", sample.rows(), std::string(id),
        concat("the cells agree along the rows, not down the columns, so each row seems to be an ",
               "item; in place of the transposed layout and worker=, pass layout=wide, item=",
               quote_name(id))));
    return;
  }
  // A form's own columns may share their values, as its two times do, or be blank.
  const bool has_form_columns =
      is_form_column(id) || std::ranges::any_of(sample.names(), is_form_column);
  std::vector<Value> names;
  for (std::size_t column = 0; column < is_stray.size(); ++column) {
    const std::string& name = sample.names()[column];
    if (is_stray[column] || is_form_column(name) ||
        (has_form_columns && plain_name(name) == "name")) {
      names.emplace_back(name);
    }
  }
  if (names.empty()) return;
  problems.push_back(misreading(
      "odd_column", names.size(), std::string(names.front().bytes()),
      concat("the column ", describe(names.front()), " holds values unlike the other items'; ",
             "unless it is an item, pass skip_items=", option_list(rules.skip_items, names))));
}

}  // namespace crowd
