// The input is a source of a kind other than classes: three bytes that pick the kind, how to read
// it and its method, then lines of up to eight comma-separated cells.

#include <array>

#include "core/base/text.h"
#include "core/kinds/kinds.h"
#include "tests/fuzz/fuzzing.h"

namespace crowd::test {
namespace {

constexpr std::array<std::string_view, 8> kReadings = {
    "seed=0",      "worker_case=fold, missing=[NA, -1]", "by=extra",   "gold=gold",
    "worker=none", "gold=gold, gold_use=score",          "item=rowid", "by=extra, gold=gold",
};

// The kind's answer, from the columns a to e.
std::string_view answer_columns(std::string_view kind) {
  if (kind == "ratings") return "a AS value";
  if (kind == "comparisons") return R"(a AS "left", b AS "right", c AS winner)";
  if (kind == "spans") return R"(a AS start, b AS "end", c AS label)";
  if (kind == "boxes") return "a AS x, b AS y, c AS width, d AS height, e AS label";
  return kind == "text" ? "a AS text" : "a AS label";
}

Database with_source(std::string_view kind, std::string_view text) {
  use_linked_extension();
  Database db;
  const std::string select = concat("SELECT item, worker, extra, ", answer_columns(kind), " FROM ");
  db.rows(concat("CREATE TABLE cells(item, worker, extra, a, b, c, d, e);",
                 "CREATE VIEW answers AS ", select, "cells;", "CREATE VIEW reversed AS ", select,
                 "(SELECT * FROM cells ORDER BY rowid DESC LIMIT -1);", "CREATE VIEW gold AS ",
                 select, "cells WHERE rowid % 7 = 1"));
  insert_lines(db, "INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?)", text);
  return db;
}

void check_answers(const Database& db, std::string_view relation, const std::string& options) {
  const Outcome errors = attempt(
      db, "SELECT count(*) > 0 FROM crowd_check('answers', ?1) WHERE severity = 'error'", options);
  const Outcome fit = attempt(db, concat("SELECT * FROM ", relation, "('answers', ?1)"), options);
  if (errors.code == SQLITE_INTERRUPT || fit.code == SQLITE_INTERRUPT) return;
  expect(errors.code == SQLITE_OK, "crowd_check never fails on content", errors.text);
  expect((errors.text == "1\n") == (fit.code != SQLITE_OK),
         "crowd_check finds an error exactly when the fit is refused", fit.text);
  if (fit.code != SQLITE_OK) return;

  if (options.find("rowid") == std::string::npos) {
    const Outcome reversed =
        attempt(db, concat("SELECT * FROM ", relation, "('reversed', ?1)"), options);
    expect(reversed == fit || reversed.code == SQLITE_INTERRUPT, "row order does not matter",
           concat(fit.text, "--\n", reversed.text));
  }
  const Outcome report = attempt(db, "SELECT crowd_report('answers', ?1)", options);
  expect(report.code == SQLITE_OK || report.code == SQLITE_INTERRUPT, "a fit has a report",
         report.text);
  attempt(db, "SELECT * FROM crowd_evaluate('answers', ?1)", options);
  const Outcome stored =
      attempt(db, concat("CREATE VIRTUAL TABLE m USING crowd_model(source=answers, options='",
                         options, "'); SELECT * FROM m"));
  expect(stored == fit || stored.code == SQLITE_INTERRUPT, "a model holds the fit", stored.text);
}

}  // namespace
}  // namespace crowd::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace crowd;
  using namespace crowd::test;
  if (size < 3) return -1;
  const Kind& kind = *all_kinds()[1 + (data[0] % (all_kinds().size() - 1))];
  const std::vector<MethodInfo> methods = kind.methods();
  check_answers(with_source(kind.name, text_of(data + 3, size - 3)), kind.relations().front()->name,
                concat("kind=", kind.name, ", method=", methods[data[2] % methods.size()].name,
                       ", ", kReadings[data[1] % kReadings.size()]));
  return 0;
}
