#pragma once

#include <sqlite3.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "extension/sqlite_crowd.h"

namespace crowd::test {

struct Outcome {
  int code = SQLITE_OK;  // The primary code.
  std::string text;      // The rows, as "a|b\n", or the error.
  bool operator==(const Outcome&) const = default;
};

// A connection as an application holds it, through nothing but SQLite's C interface.
class Database {
 public:
  explicit Database(const std::string& path = ":memory:") {
    sqlite3* opened = nullptr;
    const int code = sqlite3_open(path.c_str(), &opened);
    db_.reset(opened);
    if (code != SQLITE_OK) throw std::runtime_error("cannot open " + path);
  }

  sqlite3* get() const { return db_.get(); }

  // Runs statements up to the first that fails, with `parameter` for each ?1.
  Outcome run(std::string_view sql, std::string_view parameter = "") const {
    Outcome outcome;
    for (const char* next = sql.data(); next != sql.data() + sql.size();) {
      sqlite3_stmt* statement = nullptr;
      int code = sqlite3_prepare_v2(get(), next, static_cast<int>(sql.data() + sql.size() - next),
                                    &statement, &next);
      const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(statement,
                                                                        sqlite3_finalize);
      if (statement != nullptr) code = step_to_end(statement, parameter, outcome.text);
      if (code != SQLITE_OK && code != SQLITE_DONE) return {code & 0xFF, sqlite3_errmsg(get())};
    }
    return outcome;
  }

  // The rows of statements that must succeed.
  std::string rows(std::string_view sql, std::string_view parameter = "") const {
    const Outcome outcome = run(sql, parameter);
    if (outcome.code != SQLITE_OK) throw std::runtime_error(std::string(sql) + ": " + outcome.text);
    return outcome.text;
  }

  std::vector<std::string> lines(std::string_view sql) const {
    const std::string text = rows(sql);
    std::vector<std::string> found;
    for (std::size_t at = 0; at < text.size(); at += found.back().size() + 1) {
      found.push_back(text.substr(at, text.find('\n', at) - at));
    }
    return found;
  }

  std::string image() const {
    sqlite3_int64 size = 0;
    const std::unique_ptr<unsigned char, void (*)(void*)> bytes(
        sqlite3_serialize(get(), "main", &size, 0), sqlite3_free);
    return {bytes.get(), bytes.get() + size};
  }

  // A new connection to a copy of what image() gave.
  static Database from_image(std::string_view image) {
    Database db;
    const auto size = static_cast<sqlite3_int64>(image.size());
    auto* const copy = static_cast<unsigned char*>(sqlite3_malloc64(size));
    std::memcpy(copy, image.data(), size);
    sqlite3_deserialize(db.get(), "main", copy, size, size,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    return db;
  }

  // Every relation that takes a source of classes.
  std::vector<std::string> relations() const {
    return lines(
        "SELECT name FROM pragma_module_list m WHERE name GLOB 'crowd_*' AND name NOT IN "
        "('crowd_model', 'crowd_measures', "
        "'crowd_ratings', 'crowd_ranking', 'crowd_tags', 'crowd_spans', 'crowd_boxes', "
        "'crowd_text') "
        "AND 'crowd_source' IN (SELECT name FROM pragma_table_xinfo(m.name)) ORDER BY name");
  }

 private:
  static int step_to_end(sqlite3_stmt* statement, std::string_view parameter, std::string& text) {
    if (sqlite3_bind_parameter_count(statement) > 0) {
      sqlite3_bind_text(statement, 1, parameter.empty() ? "" : parameter.data(),
                        static_cast<int>(parameter.size()), SQLITE_STATIC);
    }
    int code = SQLITE_ROW;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
      for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        if (column > 0) text += '|';
        const int type = sqlite3_column_type(statement, column);
        if (type == SQLITE_NULL) continue;
        const void* const cell = sqlite3_column_text(statement, column);
        if (cell == nullptr && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM) {
          return SQLITE_NOMEM;
        }
        if (cell != nullptr) {
          text.append(static_cast<const char*>(cell), sqlite3_column_bytes(statement, column));
        }
      }
      text += '\n';
    }
    return code;
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> db_{nullptr, sqlite3_close};
};

// Gives every later connection the copy of the extension that is linked into this program.
inline void use_linked_extension() {
  sqlite3_auto_extension(reinterpret_cast<void (*)()>(sqlite3_crowd_init));
}

// Two classes and some gold, so that every method and relation has work to do.
constexpr std::string_view kSmallCrowd =
    "CREATE TABLE labels AS SELECT item, 'w' || worker AS worker, label, item % 2 AS part, "
    "item AS shard "
    "FROM crowd_simulate('items=12, workers=4, classes=2, votes_per_item=3, seed=2');"
    "CREATE TABLE gold AS SELECT DISTINCT item, truth AS label "
    "FROM crowd_simulate('items=4, workers=4, classes=2, seed=2');";

// A relation of kSmallCrowd, with the options that it cannot do without.
inline std::string call_of(const std::string& relation) {
  std::string options = "method=majority, gold=gold";
  if (relation == "crowd_counts") options = "method=dawid_skene, classes=[0, 1]";
  if (relation == "crowd_compare") options += ", per=part";
  if (relation == "crowd_alt_test") options += ", reference=[w1, w2], epsilon=0.1";
  return relation + "('labels', '" + options + "')";
}

// After kSmallCrowd: enough further votes for 'update' to resume once two items change.
constexpr std::string_view kMoreVotes =
    "INSERT INTO labels SELECT item + 100, 'w' || worker, label, 0, 0 "
    "FROM crowd_simulate('items=320, workers=160, classes=2, votes_per_item=160');";

}  // namespace crowd::test
