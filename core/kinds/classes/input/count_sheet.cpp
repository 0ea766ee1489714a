#include "core/kinds/classes/input/count_sheet.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/spellings.h"
#include "core/kinds/classes/misreadings/derived_columns.h"

namespace crowd {

CountReader::CountReader(std::span<const std::string> columns, const ReadingRules& rules,
                         Runtime& runtime)
    : columns_(columns),
      rules_(rules),
      runtime_(runtime),
      missing_(index_of(name_keys(rules.missing, rules.label_case, runtime))),
      bad_cells_(columns.size()) {}

std::uint64_t CountReader::read(std::size_t column, const Value& cell) {
  constexpr double kBytesPerVote = 20;  // As it is collected, and then grouped by item.
  const Value key = name_key_of(cell, rules_.label_case, scratch_);
  if (key.is_null() || missing_.find(key) != Interner::kAbsent) return 0;
  const Value number = number_of(key);
  if (number.is_null() || number.real() < 0 || number.real() != std::floor(number.real())) {
    if (bad_cells_[column].empty()) bad_cells_[column] = describe(cell);
    return 0;
  }
  votes_ += number.real();
  const bool too_many = number.real() > static_cast<double>(rules_.most_votes);
  if (!too_many && votes_ * kBytesPerVote <= runtime_.max_memory()) {
    return static_cast<std::uint64_t>(number.real());
  }
  throw ProblemError({"too_many_votes", Severity::error, 1, describe(cell),
                      concat("with the count ", describe(cell), " in the column ",
                             quote(columns_[column]), ", the votes are over ",
                             too_many ? concat("the limit of ", rules_.most_votes, " in one fit; ")
                                      : concat("max_memory=", format_bytes(runtime_.max_memory()),
                                               "; raise it, or "),
                             "name the columns that hold counts with classes=[...]")},
                     ErrorCode::over_limit);
}

void CountReader::refuse_bad_cells() const {
  std::vector<Value> good;
  std::size_t bad = columns_.size();
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (bad_cells_[column].empty()) good.emplace_back(columns_[column]);
    if (!bad_cells_[column].empty()) bad = std::min(bad, column);
  }
  if (bad == columns_.size()) return;
  throw ProblemError(
      {"bad_count", Severity::error, columns_.size() - good.size(), bad_cells_[bad],
       concat("the column ", quote(columns_[bad]), " holds ", bad_cells_[bad], ", which is no ",
              "whole number of votes; correct it, or list it in missing=[...] if it means 0",
              good.size() < 2
                  ? "; if the cells are labels, pass layout=wide"
                  : "; if the column is no class, pass classes=" + option_list({}, good))});
}

void check_count_sheet(const SheetSample& sample, InputProblems& problems) {
  const auto sum = find_sum_column(sample, sample.filled_columns());
  if (!sum) return;
  const std::string& name = sample.names()[*sum];
  std::vector<Value> classes(sample.names().begin(), sample.names().end());
  std::erase(classes, Value(name));
  problems.push_back(misreading(
      "derived_column", sample.rows(), name,
      concat("the column ", quote(name), " seems to be the sum of the others, yet counts as a ",
             "class; unless it is one, pass classes=", option_list({}, classes))));
}

}  // namespace crowd
