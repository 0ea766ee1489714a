#include "core/kinds/classes/input/wide_sheet.h"

#include "core/base/text.h"
#include "core/ingest/column_names.h"

namespace crowd {

OddColumnCheck::OddColumnCheck(std::span<const std::string> columns, const ReadingRules& rules)
    : columns_(columns), cells_(columns.size()) {
  labels_.intern(Value());
  for (std::size_t at = 0; at < rules.missing.size(); ++at) {
    labels_.intern(name_key_of(rules.missing[at], CaseRule::fold, scratch_));
  }
  missing_labels_ = labels_.size();
}

void OddColumnCheck::see(std::size_t column, const Value& label) {
  const std::size_t id = labels_.intern(name_key_of(label, CaseRule::fold, scratch_));
  if (id < missing_labels_) return;
  if (id - missing_labels_ == uses_.size()) uses_.push_back({column});
  Use& use = uses_[id - missing_labels_];
  use.shared = use.shared || use.first_column != column;
  ++use.cells;
  ++cells_[column];
}

void OddColumnCheck::report(InputProblems& problems) const {
  std::vector<std::uint64_t> unshared(columns_.size());
  std::vector<Value> example(columns_.size());
  for (std::size_t at = 0; at < uses_.size(); ++at) {
    if (uses_[at].shared) continue;
    const std::size_t column = uses_[at].first_column;
    const Value label = labels_.values()[at + missing_labels_];
    unshared[column] += uses_[at].cells;
    if (example[column].is_null() || compare_keys(label, example[column]) < 0)
      example[column] = label;
  }
  std::vector<std::size_t> odd;
  std::vector<std::string> alike;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (2 * unshared[column] > cells_[column]) {
      odd.push_back(column);
    } else if (cells_[column] > 0) {
      alike.push_back(quote_name(columns_[column]));
    }
  }
  if (alike.size() < 2) return;  // There is no rest to be unlike.
  for (const std::size_t column : odd) {
    problems.push_back({"odd_column", Severity::error, unshared[column], columns_[column],
                        concat("the column ", quote(columns_[column]), " holds values unlike the ",
                               "other workers', such as ", describe(example[column]), "; list the ",
                               "worker columns, as in workers=[", join(alike), "]")});
  }
}

}  // namespace crowd
