#include "extension/source/filtered_table.h"

#include "core/base/text.h"
#include "core/ingest/interner.h"
#include "core/ingest/key.h"

namespace crowd {

void FilteredTable::keep(const std::string& column, const ValueList& keys) {
  Interner spellings;
  for (std::size_t at = 0; at < keys.size(); ++at) {
    const Value key = key_of(keys[at]);
    spellings.intern(keys[at]);
    spellings.intern(key);
    if (key.is_number()) spellings.intern(describe(key));
    if (key.type() == ValueType::integer) spellings.intern(describe(key) + ".0");
  }
  for (std::size_t at = 0; at < spellings.size(); ++at) {
    parameters_.push_back(spellings.values()[at]);
  }
  condition_ += concat(condition_.empty() ? "WHERE s." : " AND s.", quote_name(column), " IN (",
                       join(std::vector<std::string_view>(spellings.size(), "?")), ')');
}

std::vector<std::string> FilteredTable::column_names() {
  if (!column_names_) column_names_ = whole_.column_names();
  return *column_names_;
}

void FilteredTable::scan(std::span<const std::string> columns, const VisitRow& visit) {
  const NestingGuard nesting(connection_);
  connection_.scanner.scan(connection_.db, {whole_.from().sql, parameters_}, columns, visit,
                           condition_);
}

std::unique_ptr<SourceTable> FilteredTable::other_table(std::string_view name) const {
  auto other =
      std::make_unique<FilteredTable>(connection_, Source{std::string(name), {}, home_schema_});
  if (filter_others_) filter_others_(*other);
  return other;
}

}  // namespace crowd
