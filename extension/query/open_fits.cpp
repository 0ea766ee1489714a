#include "extension/query/open_fits.h"

#include "core/base/text.h"

namespace crowd {

std::string OpenFits::key() const {
  if (source_.query || relation_.input > Input::fit || !relation_.options.empty() ||
      given_.has("model") || given_.has("history") || given_.has("totals")) {
    return {};
  }
  std::vector<std::string_view> names{source_.name};
  if (given_.has("gold")) names.push_back(given_.text("gold"));
  std::string key = concat(kind_.name, ' ', given_.to_json());
  for (const std::string_view name : names) {
    const Table table = locate_table(connection_.db, name, source_.home_schema);
    const char* const schema = table.schema.c_str();
    unsigned version = 0;
    if (table.kind != TableKind::table ||
        sqlite3_txn_state(connection_.db, schema) != SQLITE_TXN_READ ||
        sqlite3_file_control(connection_.db, schema, SQLITE_FCNTL_DATA_VERSION, &version) !=
            SQLITE_OK) {
      return {};
    }
    key += concat(' ', table.from_clause().sql, ' ', version);
  }
  return key;
}

std::shared_ptr<const Analysis> OpenFits::find() const {
  auto& open = connection_.open_fits;
  std::erase_if(open, [](const auto& entry) { return entry.second.expired(); });
  if (open.empty()) return nullptr;
  const auto found = open.find(key());
  if (found == open.end()) return nullptr;
  auto analysis = found->second.lock();
  SqlTable(connection_, source_).column_names();  // So that an authorizer is still asked.
  return analysis;
}

void OpenFits::offer(const std::shared_ptr<const Analysis>& analysis) const {
  if (std::string own = key(); !own.empty()) connection_.open_fits[std::move(own)] = analysis;
}

}  // namespace crowd
