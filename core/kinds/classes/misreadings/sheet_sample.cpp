#include "core/kinds/classes/misreadings/sheet_sample.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/ingest/common_words.h"
#include "core/ingest/key.h"

namespace crowd {

SheetSample::SheetSample(std::span<const std::string> names, const ValueList& missing)
    : names_(names), numbers_{NAN} {
  std::string scratch;
  labels_.intern(Value());
  for (std::size_t at = 0; at < missing.size(); ++at) {
    missing_.intern(name_key_of(missing[at], CaseRule::fold, scratch));
  }
}

void SheetSample::add_row(const Value& id, Row cells) {
  if (is_blank(id) || (id.is_text() && names_a_total(id.bytes()))) return;
  std::string scratch;
  for (const Value& cell : cells) {
    const Value key = name_key_of(cell, CaseRule::fold, scratch);
    const bool is_gap =
        missing_.find(key) != Interner::kAbsent || (cell.is_text() && is_placeholder(cell.bytes()));
    ids_.push_back(is_gap ? kGap : labels_.intern(key));
    if (ids_.back() < numbers_.size()) continue;
    const Value number = number_of(key);
    numbers_.push_back(number.is_null() ? NAN : number.real());
  }
}

std::vector<std::size_t> SheetSample::filled_columns() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < names_.size(); ++column) {
    std::size_t row = 0;
    while (row < rows() && id(row, column) == kGap) ++row;
    if (row < rows()) columns.push_back(column);
  }
  return columns;
}

bool SheetSample::share_labels(Columns columns) const {
  std::vector<std::size_t> first_column(numbers_.size(), names_.size());
  std::set<std::size_t> sharing;
  for (const std::size_t column : columns) {
    for (std::size_t row = 0; row < rows(); ++row) {
      if (id(row, column) == kGap) continue;
      std::size_t& first = first_column[id(row, column)];
      if (first == names_.size()) first = column;
      if (first != column) sharing.insert({first, column});
    }
  }
  return 2 * sharing.size() >= columns.size();
}

std::vector<std::uint32_t> SheetSample::row_ids(std::size_t row, Columns columns) const {
  std::vector<std::uint32_t> ids;
  for (const std::size_t column : columns) {
    if (id(row, column) != kGap) ids.push_back(id(row, column));
  }
  return ids;
}

void SheetSample::Pairs::add(std::vector<std::uint32_t> ids) {
  std::ranges::sort(ids);
  double earlier_alike = 0;
  for (std::size_t at = 1; at < ids.size(); ++at) {
    earlier_alike = ids[at] == ids[at - 1] ? earlier_alike + 1 : 0;
    agreeing += earlier_alike;
    all += static_cast<double>(at);
  }
}

}  // namespace crowd
