// crowd_truth, worker_confusion and crowd_workers as aggregates: the relation's rows as JSON.

#include <algorithm>
#include <climits>
#include <utility>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "extension/sqlite/barrier.h"
#include "extension/sqlite/values.h"
#include "extension/table/vote_aggregate.h"

namespace crowd {
namespace {

constexpr unsigned kJsonSubtype = 'J';
constexpr std::size_t kPieceBytes = 1 << 16;

void append_cell(std::string& json, const Value& cell, std::string_view column) {
  switch (cell.type()) {
    case ValueType::null:
      json += "null";
      break;
    case ValueType::integer:
      append_json_integer(json, cell.integer());
      break;
    case ValueType::real:
      append_json_real(json, cell.real());
      break;
    case ValueType::text:
      append_json_text(json, cell.bytes());
      break;
    case ValueType::blob:
      throw Error(concat("JSON cannot hold the BLOB in ", column, "; pass it through hex(), or ",
                         "select FROM the relation of the same name"));
  }
}

// Text in SQLite's own memory. It grows by realloc and becomes the result without a copy, which
// for a hundred megabytes would keep an interrupt waiting.
class ResultText {
 public:
  ResultText(sqlite3_context* call, const Relation& relation)
      : call_(call), relation_(relation), text_(sqlite3_str_new(sqlite3_context_db_handle(call))) {}
  ResultText(const ResultText&) = delete;
  ResultText& operator=(const ResultText&) = delete;
  ~ResultText() { sqlite3_free(sqlite3_str_finish(text_)); }

  void append(const std::string& piece) {
    const int size = static_cast<int>(std::min<std::size_t>(piece.size(), INT_MAX));
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is passed.
    sqlite3_str_append(text_, piece.data(), size);
    const int code = sqlite3_str_errcode(text_);
    if (code == SQLITE_NOMEM) throw std::bad_alloc();
    if (code == SQLITE_OK) return;
    throw SqliteError(SQLITE_TOOBIG, concat("the JSON is too big for one value; select FROM ",
                                            relation_.name, "('table') instead"));
  }

  void finish() {
    const int size = sqlite3_str_length(text_);
    sqlite3_result_text(call_, sqlite3_str_finish(std::exchange(text_, nullptr)), size,
                        sqlite3_free);
  }

 private:
  sqlite3_context* call_;
  const Relation& relation_;
  sqlite3_str* text_;
};

void return_as_json(const Relation& relation, sqlite3_context* call, const Query& query) {
  const std::unique_ptr<Rows> rows = relation.open(query);
  ResultText result(call, relation);
  std::vector<std::string> leads;
  for (const ColumnSpec& column : relation.columns) {
    leads.push_back(concat(leads.empty() ? "{\"" : ",\"", column.name, "\":"));
  }
  std::string json = "[";
  for (std::size_t row = 0; row < rows->size(); ++row) {
    query.context.poll(1);
    if (row > 0) json += ',';
    for (std::size_t column = 0; column < leads.size(); ++column) {
      json += leads[column];
      append_cell(json, rows->cell(row, column), relation.columns[column].name);
    }
    json += '}';
    if (json.size() < kPieceBytes) continue;
    result.append(json);
    json.clear();
  }
  result.append(json += ']');
  result.finish();
  sqlite3_result_subtype(call, kJsonSubtype);
}

}  // namespace

void register_json_aggregates(const SharedConnection& connection) {
  for (const Relation* relation : all_relations()) {
    if (!relation->is_also_aggregate) continue;
    const auto finish = [relation](sqlite3_context* call, const Query& query) {
      return_as_json(*relation, call, query);
    };
    for (const std::string_view name : {relation->name, relation->alias}) {
      if (!name.empty()) register_vote_aggregate(connection, {.name = name, .finish = finish});
    }
  }
}

}  // namespace crowd
