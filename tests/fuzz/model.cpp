// The input damages a stored model, which is then read, used and refreshed. Its first byte picks
// the method, and its second the query. Each line is one injury: four bytes that pick its kind, a
// shadow table, a column and some rows, and then a cell.

#include <array>

#include "core/base/digest.h"
#include "core/base/text.h"
#include "core/kinds/classes/registry.h"
#include "extension/store/layout.h"
#include "tests/fuzz/fuzzing.h"

namespace crowd::test {
namespace {

// The model is behind its source, so that 'update' has work to do. Only a large one resumes.
std::string image_with_model(std::string_view method, bool grouped, bool large) {
  use_linked_extension();
  const Database db;
  db.rows(concat("PRAGMA page_size = 512;", kSmallCrowd, large ? kMoreVotes : "",
                 "CREATE VIRTUAL TABLE m USING crowd_model(source=labels, gold=gold, max_iter=3, ",
                 "method=", method, grouped ? ", by=part" : "", ");",
                 "UPDATE labels SET label = 1 - label WHERE item IN (7, 101, 102);"
                 "INSERT INTO labels VALUES (13, 'new', 1, 1, 13), (13, 'w1', 1, 1, 13)"));
  return db.image();
}

const std::string& image_for(std::uint8_t choice) {
  const auto methods = all_estimators();
  static std::vector<std::string> images(3 * methods.size());
  const std::size_t small = 2 * methods.size();
  // Large models are slow, so few choices give one.
  const bool large = choice >= 256 - methods.size();
  const std::size_t at = large ? small + (255 - choice) : choice % small;
  if (images[at].empty()) {
    images[at] =
        image_with_model(methods[large ? at - small : at / 2]->name, !large && at % 2 == 1, large);
  }
  return images[at];
}

std::string injury_sql(std::span<const std::uint8_t, 4> picks) {
  const Layout& layout = *kShadowTables[picks[1] % kShadowTables.size()];
  const std::string table = concat("m_", layout.suffix);
  const std::string column = concat('"', layout.fields[picks[2] % layout.fields.size()].name, '"');
  const std::string_view id =
      layout.ending.find("position") != std::string::npos ? "position" : "rowid";
  const std::string some = picks[3] >= 128 ? "" : concat(" WHERE ", id, " % 8 = ", picks[3] % 8);
  const std::string set = concat("UPDATE OR REPLACE ", table, " SET ", column, " = ");
  const std::string place = concat(picks[3] % 128);
  switch (picks[0] % 12) {
    case 0:
      return concat("DELETE FROM ", table, some);
    case 1:  // Loses the constraints, and repeats some rows.
      return concat("CREATE TABLE copy AS SELECT * FROM ", table, " UNION ALL SELECT * FROM ",
                    table, some, "; DROP TABLE ", table, "; ALTER TABLE copy RENAME TO ", table);
    case 2:
      return concat("ALTER TABLE ", table, " RENAME COLUMN ", column, " TO other");
    case 3:
      return concat("DROP TABLE ", table, "; CREATE VIEW ", table, " AS SELECT * FROM m");
    case 4:
      return concat(set, column, " + ?1", some);
    case 5:
      return concat(set, "substr(", column, ", 1, ", place, ") || ?1");
    case 6:
      return concat(set, "substr(", column, ", 1, ", place, ") || ?1 || substr(", column, ", ",
                    place, " + 2)");
    case 7:
      return concat(set, "?1 WHERE ", column, " = (SELECT ", column, " FROM ", table, some, ')');
    case 9:  // Keeps the shape of a block, so that its numbers are used.
      return concat("UPDATE m_parameters SET numbers = (SELECT json_group_array(iif(key % 3 = ",
                    picks[2] % 4, ", value, ?1)) FROM json_each(numbers)) WHERE block = (SELECT ",
                    "DISTINCT block FROM m_parameters LIMIT 1 OFFSET ", picks[3] % 8, ')');
    default:
      return concat(set, "?1", some);
  }
}

void injure(const Database& db, std::string_view line) {
  if (line.size() < 4) return;
  const std::string sql = injury_sql(
      std::span<const std::uint8_t, 4>(reinterpret_cast<const std::uint8_t*>(line.data()), 4));
  if (sql.find("?1") == std::string::npos) {
    db.run(sql);
    return;
  }
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(db.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) return;
  bind_cell(statement, 1, line.substr(4));
  sqlite3_step(statement);
  sqlite3_finalize(statement);
}

// Anyone who writes a file can do this, and without it no changed number would reach a method.
void mend_parameter_hashes(const Database& db) {
  const auto step = [](sqlite3_context* call, int count, sqlite3_value** values) {
    auto* const digest = static_cast<Digest*>(sqlite3_aggregate_context(call, sizeof(Digest)));
    for (sqlite3_value* const value : std::span(values, count)) {
      const unsigned char* const text = sqlite3_value_text(value);
      digest->add_bytes(text_of(text, sqlite3_value_bytes(value)));
    }
  };
  const auto finish = [](sqlite3_context* call) {
    const auto* const digest = static_cast<Digest*>(sqlite3_aggregate_context(call, 0));
    sqlite3_result_int64(call,
                         static_cast<std::int64_t>((digest != nullptr ? *digest : Digest()).low));
  };
  sqlite3_create_function(db.get(), "digest", 3, SQLITE_UTF8, nullptr, nullptr, step, finish);
  db.run(
      "UPDATE m_fits SET parameters_hash = (SELECT digest(block, scope, numbers) FROM "
      "(SELECT * FROM m_parameters p WHERE p.fit = m_fits.fit ORDER BY position))");
}

std::vector<std::string> queries_of(const Database& db) {
  std::vector<std::string> queries{
      "SELECT * FROM m; SELECT * FROM m WHERE item = 3; SELECT crowd_stale('m')",
      "SELECT * FROM crowd_votes('labels', 'model=m')",
      "SELECT * FROM crowd_workers('labels', 'model=m')",
      "SELECT * FROM crowd_truth('labels', 'dawid_skene, history=m')",
      "SELECT crowd_report('m')",
      "ALTER TABLE m RENAME TO n; ALTER TABLE n RENAME TO m"};
  for (const std::string& relation : db.relations()) {
    queries.push_back("SELECT * FROM " + relation + "('m')");
  }
  return queries;
}

}  // namespace
}  // namespace crowd::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace crowd::test;
  if (size < 2) return -1;
  const Database db = Database::from_image(image_for(data[0]));
  static const std::vector<std::string> queries = queries_of(db);
  for (std::string_view text = text_of(data + 2, size - 2); !text.empty();) {
    injure(db, take_until(text, '\n'));
  }
  if (data[1] < 192) mend_parameter_hashes(db);
  attempt(db, queries[data[1] % queries.size()]);
  attempt(db, "SELECT * FROM crowd_truth('labels', 'model=m')");
  if (size % 2 == 1) {
    attempt(db, "INSERT INTO m(command, item) VALUES ('update', 7), ('update', 13)");
  }
  attempt(db, "INSERT INTO m(command) VALUES ('update')");
  if (size % 4 == 0 && attempt(db, "INSERT INTO m(command) VALUES ('refresh')").code == SQLITE_OK) {
    const Outcome stale = attempt(db, "SELECT crowd_stale('m')");
    expect(stale.text != "1\n", "a refreshed model is up to date");
  }
  return 0;
}
