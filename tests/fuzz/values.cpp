// The input is a source: three bytes that pick how to read it, a method and a relation, then lines
// of up to four comma-separated cells.

#include <array>

#include "core/base/text.h"
#include "core/kinds/classes/registry.h"
#include "tests/fuzz/fuzzing.h"

namespace crowd::test {
namespace {

constexpr std::array<std::string_view, 12> kReadings = {
    "repeats=most_frequent",
    "case=fold, worker_case=fold",
    "case=keep, worker_case=keep, repeats=all",
    "repeats=latest, time=extra",
    "repeats=error",
    "by=extra",
    "gold_column=extra",
    "gold=gold, gold_use=score",
    "gold=gold, case=fold",
    "classes=[1, a, 'é', 2.5], missing=[NA, -1]",
    "layout=wide",
    "layout=wide, workers=[worker, label], gold_column=extra, case=fold",
};

const Database& database() {
  static const Database db = [] {
    use_linked_extension();
    Database made;
    made.rows(
        "CREATE TABLE labels(item, worker, label, extra);"
        "CREATE VIEW reversed AS SELECT * FROM (SELECT * FROM labels ORDER BY rowid DESC LIMIT -1);"
        "CREATE VIEW gold AS SELECT item, extra AS label FROM labels");
    return made;
  }();
  return db;
}

void check_source(const Database& db, const std::string& options, std::string_view relation) {
  const Outcome errors = attempt(
      db, "SELECT count(*) > 0 FROM crowd_check('labels', ?1) WHERE severity = 'error'", options);
  const Outcome truth = attempt(db, "SELECT * FROM crowd_truth('labels', ?1)", options);
  if (errors.code == SQLITE_INTERRUPT || truth.code == SQLITE_INTERRUPT) return;
  expect(errors.code == SQLITE_OK, "crowd_check never fails on content", errors.text);
  expect((errors.text == "1\n") == (truth.code != SQLITE_OK),
         "crowd_check finds an error exactly when the fit is refused", truth.text);
  if (truth.code != SQLITE_OK) return;

  const Outcome reversed = attempt(db, "SELECT * FROM crowd_truth('reversed', ?1)", options);
  expect(reversed == truth || reversed.code == SQLITE_INTERRUPT, "row order does not matter",
         concat(truth.text, "--\n", reversed.text));
  const Outcome sound = attempt(db, sound_posterior_sql("'labels', ?1"), options);
  expect(sound.text == "1\n" || sound.code == SQLITE_INTERRUPT, "probabilities sum to 1", options);
  attempt(db, relation, options);
}

// Each takes the options as ?1.
std::vector<std::string> further_queries(const Database& db) {
  std::vector<std::string> queries{
      "SELECT crowd_report('labels', ?1)",
      "SELECT count(*) FROM labels l JOIN crowd_votes('labels', ?1) v USING (item, worker, label)",
      "SELECT crowd_majority(label, 'case=fold') OVER (ROWS 2 PRECEDING) FROM labels",
      "SELECT crowd_agreement(item, worker, label, 'scale=ratio') FROM labels",
      "SELECT * FROM crowd_compare('labels', ?1 || ', per=extra, pair=item')",
      "SELECT * FROM crowd_agreement('labels', 'scale=interval')",
      "SELECT crowd_workers(item, worker, label, 'majority', extra) FROM labels"};
  for (const std::string& relation : db.relations()) {
    queries.push_back("SELECT * FROM " + relation + "('labels', ?1)");
  }
  return queries;
}

}  // namespace
}  // namespace crowd::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace crowd;
  using namespace crowd::test;
  if (size < 3) return -1;
  const Database& db = database();
  static const std::vector<std::string> queries = further_queries(db);
  db.rows("DELETE FROM labels");
  insert_lines(db, "INSERT INTO labels VALUES (?, ?, ?, ?)", text_of(data + 3, size - 3));
  const std::string_view method = all_estimators()[data[1] % all_estimators().size()]->name;
  check_source(db,
               concat("method=", method, ", max_iter=5, ", kReadings[data[0] % kReadings.size()]),
               queries[data[2] % queries.size()]);
  const Outcome json =
      attempt(db, "SELECT json_valid(crowd_truth(item, worker, label, 'majority')) FROM labels");
  expect(json.text != "0\n", "the aggregate returns JSON");
  return 0;
}
