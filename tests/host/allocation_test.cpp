// Each allocation of a query is refused in turn. The query must then fail with SQLITE_NOMEM or give
// its usual rows, the connection must still work, and closing it must free every block.

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/base/text.h"
#include "core/kinds/kinds.h"
#include "tests/host/database.h"
#include "tests/host/failing_allocator.h"

namespace crowd::test {
namespace {

// How many evenly spread allocations of a query are tried, unless CROWD_ALLOCATION_POINTS says.
constexpr long kSomePoints = 40;

struct Trial {
  std::string query;
  std::string setup = {};
  std::string check = {};  // Its rows must be as before or as after the query, never in between.
};

// Every attempt gets a new connection, so that nothing is cached and each point is the same one.
class Sweep {
 public:
  explicit Sweep(Trial trial) : trial_(std::move(trial)) {
    watch_sqlite_allocator();
    use_linked_extension();
    const Database db;
    db.rows(std::string(kSmallCrowd) + trial_.setup);
    image_ = db.image();
    before_ = db.run(trial_.check);
    usual_ = {SQLITE_OK, db.rows(trial_.query)};
    after_ = db.run(trial_.check);
  }

  void through(Heap heap, long points = kSomePoints) const {
    if (const char* const asked = std::getenv("CROWD_ALLOCATION_POINTS")) points = std::stol(asked);
    INFO(trial_.query);
    INFO("in SQLite's allocator: ", heap == Heap::sqlite);
    const long allocations = count_allocations(heap);
    REQUIRE(allocations > 0);
    long refused = 0;
    for (long point = 0; point < allocations; point += 1 + (allocations / points)) {
      for (const bool lasting : {false, true}) {
        INFO("allocation ", point, " of ", allocations, ", and all later ones: ", lasting);
        const long blocks = live_blocks();
        refused += attempt({heap, point, lasting}) ? 1 : 0;
        REQUIRE(live_blocks() == blocks);
      }
    }
    CHECK(refused > 0);
  }

 private:
  Database open() const {
    Database db = Database::from_image(image_);
    db.rows("SELECT 1 FROM labels LIMIT 0");  // Reading the schema is no part of the query.
    return db;
  }

  long count_allocations(Heap heap) const {
    const Database db = open();
    arm({heap, kNever, false});
    db.run(trial_.query);
    return disarm();
  }

  // Returns whether the query failed.
  bool attempt(const Failure& failure) const {
    const Database db = open();
    arm(failure);
    const Outcome outcome = db.run(trial_.query);
    disarm();
    INFO(outcome.text);
    if (outcome.code == SQLITE_OK) {
      REQUIRE(outcome.text == usual_.text);
    } else {
      REQUIRE(outcome.code == SQLITE_NOMEM);
      REQUIRE(sqlite3_txn_state(db.get(), nullptr) == SQLITE_TXN_NONE);
      const Outcome left = db.run(trial_.check);
      if (!trial_.check.empty() && left == after_) return true;
      REQUIRE(left.text == before_.text);
      REQUIRE(db.rows(trial_.query) == usual_.text);
    }
    REQUIRE(db.run(trial_.check).text == after_.text);
    return outcome.code != SQLITE_OK;
  }

  Trial trial_;
  std::string image_;
  Outcome before_, usual_, after_;
};

void sweep_both(Trial trial, long points = kSomePoints) {
  const Sweep sweep(std::move(trial));
  sweep.through(Heap::sqlite, points);
  sweep.through(Heap::extension, points);
}

std::vector<std::string> names(std::string_view sql = "") {
  watch_sqlite_allocator();
  use_linked_extension();
  return sql.empty() ? Database().relations() : Database().lines(sql);
}

}  // namespace

TEST_CASE("allocation failure: every point of the main query") {
  sweep_both({"SELECT * FROM crowd_truth('labels')"}, kNever);
}

TEST_CASE("allocation failure: loading") {
  names();
  for (const Heap heap : {Heap::sqlite, Heap::extension}) {
    bool struck = true;
    for (long point = 0; struck; ++point) {
      INFO("allocation ", point);
      const long blocks = live_blocks();
      sqlite3* db = nullptr;
      arm({heap, point, false});
      const int code = sqlite3_open(":memory:", &db);
      struck = disarm() > point;
      const int usable = sqlite3_exec(db, "SELECT crowd_version()", nullptr, nullptr, nullptr);
      REQUIRE(sqlite3_close(db) == SQLITE_OK);
      REQUIRE((code == SQLITE_OK ? usable == SQLITE_OK : code == SQLITE_NOMEM));
      REQUIRE(live_blocks() == blocks);
    }
  }
}

TEST_CASE("allocation failure: sources, joins and functions") {
  for (const char* const query : {
           "SELECT * FROM crowd_truth(crowd_sql('SELECT * FROM labels WHERE item > ?', 2), "
           "'{\"method\": \"majority\", \"by\": \"part\", \"classes\": [0, 1], \"gold\": "
           "\"gold\"}')",
           "SELECT * FROM crowd_truth(crowd_sql('SELECT item, ''É'' a, ''é'' b FROM gold'), "
           "'majority, layout=wide, case=fold')",
           "SELECT (SELECT label FROM crowd_truth('labels', 'majority') t WHERE t.item = g.item) "
           "FROM gold g",
           "SELECT crowd_truth(item, worker, label, 'majority') FROM labels GROUP BY part",
           "SELECT crowd_majority(worker) OVER (ROWS 2 PRECEDING) FROM labels WHERE item < 3",
           "SELECT crowd_agreement(item, worker, label) FROM labels",
       }) {
    sweep_both({query});
  }
}

TEST_CASE("allocation failure: decisions") {
  const std::string source =
      "(crowd_sql('SELECT *, item % 2 AS part, (item + 1) / 2 AS task, "
      "iif(item <= 44, truth, NULL) AS known FROM crowd_simulate(''items=48, workers=3, "
      "classes=2'')'), 'majority, gold_column=known, ";
  for (const std::string& call :
       {"crowd_sample" + source + "per=part, pair=task')", "crowd_share" + source + "per=part')",
        "crowd_compare" + source + "per=part, pair=task')",
        "crowd_accept" + source + "max_error=0.4')",
        "crowd_alt_test" + source + "reference=[1, 2], epsilon=0.1')"}) {
    sweep_both({"SELECT * FROM " + call});
  }
}

TEST_CASE("allocation failure: every method") {
  for (const std::string& method : names("SELECT method FROM crowd_methods")) {
    Sweep({"SELECT * FROM crowd_truth('labels', '" + method + ", gold=gold, max_iter=2')"})
        .through(Heap::extension);
  }
}

TEST_CASE("allocation failure: every relation") {
  for (const std::string& relation : names()) {
    // Its column seconds differs from run to run.
    const char* const columns = relation == "crowd_evaluate" ? "method, accuracy, notes" : "*";
    Sweep({concat("SELECT ", columns, " FROM ", call_of(relation))}).through(Heap::extension);
  }
  Sweep({"SELECT crowd_report('labels', 'majority')"}).through(Heap::extension);
}

TEST_CASE("allocation failure: stated probabilities and split fits") {
  const std::string split = "('labels', 'dawid_skene, classes=[0, 1]";
  Sweep({"SELECT * FROM crowd_truth(crowd_sql('SELECT *, 0.6 + item / 40.0 AS p FROM labels'), "
         "'probability=p')"})
      .through(Heap::extension);
  Sweep({concat("SELECT * FROM crowd_truth", split, ", totals=totals')"),
         concat("CREATE TABLE totals AS SELECT * FROM crowd_counts", split, "');",
                "INSERT INTO totals SELECT * FROM crowd_counts", split, ", totals=totals')")})
      .through(Heap::extension);
}

TEST_CASE("allocation failure: stored models") {
  const std::string create =
      "CREATE VIRTUAL TABLE m USING crowd_model(source=labels, method=dawid_skene, max_iter=2);";
  const std::string behind = create + "UPDATE labels SET label = 1 - label WHERE item < 3";
  const std::string state = "SELECT * FROM m; SELECT * FROM worker_confusion('m')";
  sweep_both({create, "", state});
  sweep_both({"INSERT INTO m(command) VALUES ('refresh')", behind, state});
  sweep_both({"INSERT INTO m(command) VALUES ('update')", behind, state});
  sweep_both({"INSERT INTO m(command) VALUES ('update')",
              concat(kMoreVotes, create, "DELETE FROM labels WHERE item IN (101, 102)"), state},
             10);
  sweep_both({"INSERT INTO m(command, item) VALUES ('update', 2), ('update', 13)",
              behind + "; INSERT INTO labels VALUES (13, 'new', 1, 1, 13)", state});
  sweep_both({"ALTER TABLE m RENAME TO n", create, state});
  sweep_both({"DROP TABLE m", create, state});
  for (const char* const query : {
           "SELECT * FROM m WHERE item = 3 UNION ALL SELECT * FROM m",
           "SELECT * FROM crowd_posterior('m')",
           "SELECT crowd_stale('m')",
           "SELECT * FROM crowd_next('m', 'for=w1, settle=1')",
           "SELECT * FROM crowd_truth('labels', 'model=m')",
           "SELECT * FROM crowd_truth('labels', 'dawid_skene, history=m')",
       }) {
    sweep_both({query, behind});
  }
}

TEST_CASE("allocation failure: every other kind of answer") {
  std::ostringstream crowds;
  crowds << std::ifstream("tests/support/kinds.sql").rdbuf();
  for (const Kind* kind : all_kinds().subspan(1)) {
    const std::string options =
        concat("kind=", kind->name, ", by=part, gold=", kind->name, "_gold");
    const std::string create =
        concat("CREATE VIRTUAL TABLE m USING crowd_model(source=", kind->name, ", ", options, ')');
    Sweep({concat("SELECT crowd_report('", kind->name, "', '", options, "')"), crowds.str()})
        .through(Heap::extension);
    sweep_both({create, crowds.str(), "SELECT * FROM m; SELECT * FROM crowd_measures('m')"}, 20);
  }
}

TEST_CASE("allocation failure: on helper threads") {
  Sweep({"SELECT * FROM crowd_truth('labels', 'dawid_skene, max_iter=2, by=shard, threads=2')"})
      .through(Heap::extension);
}

}  // namespace crowd::test
