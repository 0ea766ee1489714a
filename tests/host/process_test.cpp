// The loadable file as a guest in a process with threads, forks and a long life.

#include <doctest/doctest.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <latch>

#include "tests/host/database.h"

// Present under a sanitizer, which replaces malloc.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace crowd::test {
namespace {

void load_into(const Database& db) {
  sqlite3_enable_load_extension(db.get(), 1);
  if (sqlite3_load_extension(db.get(), CROWD_EXTENSION, nullptr, nullptr) != SQLITE_OK) {
    throw std::runtime_error("cannot load " CROWD_EXTENSION);
  }
}

Database loaded(std::string_view setup = kSmallCrowd) {
  Database db;
  load_into(db);
  db.rows(setup);
  return db;
}

long heap_bytes() {
  return static_cast<long>(__sanitizer_get_current_allocated_bytes != nullptr
                               ? __sanitizer_get_current_allocated_bytes()
                               : mallinfo2().uordblks + mallinfo2().hblkhd);
}

long entries_in(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

// With this many groups, each thread fits some.
constexpr std::string_view kOnThreads =
    "SELECT * FROM crowd_truth('labels', 'dawid_skene, by=shard, threads=2')";

std::string use_everything(const Database& db) {
  std::string rows = db.rows(kOnThreads);
  for (const std::string& method : db.lines("SELECT method FROM crowd_methods")) {
    rows += db.rows("SELECT * FROM crowd_truth('labels', ?1)", method + ", gold=gold, max_iter=3");
  }
  for (const std::string& relation : db.relations()) {
    rows += db.rows("SELECT count(*) FROM " + call_of(relation));
  }
  rows += db.rows(
      "SELECT crowd_truth(item, worker, label, '{\"tol\": 0.5}'), crowd_majority(worker), "
      "crowd_agreement(item, worker, label) FROM labels; SELECT crowd_report('labels')");
  rows += db.rows(
      "CREATE VIRTUAL TABLE m USING crowd_model(source=labels);"
      "DELETE FROM labels WHERE item = 1; SELECT crowd_stale('m');"
      "INSERT INTO m(command) VALUES ('update');"
      "SELECT * FROM m; SELECT * FROM crowd_workers('m');"
      "SELECT * FROM crowd_truth('labels', 'model=m'); DROP TABLE m");
  return rows + db.run("SELECT * FROM crowd_truth('labels', 'no such method')").text;
}

}  // namespace

// First in the file, so that the threads also race to be the first to load the extension.
TEST_CASE("threads: eight connections on eight threads give the rows of one") {
  constexpr int kThreads = 8;
  sqlite3_initialize();
  std::latch start(kThreads);
  std::vector<std::future<std::string>> results(kThreads);
  for (auto& result : results) {
    result = std::async(std::launch::async, [&] {
      start.arrive_and_wait();
      return use_everything(loaded());
    });
  }
  for (const auto& result : results) result.wait();
  const std::string alone = use_everything(loaded());
  for (auto& result : results) CHECK((result.get() == alone));
}

TEST_CASE("threads: every method and relation, on a crowd large enough to be shared out") {
  const Database db = loaded(
      "CREATE TABLE labels AS SELECT * FROM "
      "crowd_simulate('items=17000, workers=40, classes=2, votes_per_item=3');"
      "CREATE TABLE gold AS SELECT DISTINCT item, truth AS label FROM labels WHERE item < 20");
  for (const std::string& method : db.lines("SELECT method FROM crowd_methods")) {
    CHECK(db.rows("SELECT items FROM crowd_summary('labels', ?1)",
                  method + ", gold=gold, max_iter=1, threads=3") == "17000\n");
  }
  for (const std::string relation : {"crowd_workers", "crowd_review", "crowd_agreement"}) {
    CHECK(!db.rows("SELECT * FROM " + relation + "('labels', 'majority, threads=3') LIMIT 1")
               .empty());
  }
}

TEST_CASE("threads: two threads may share a connection") {
  const Database db = loaded();
  const auto query = [&] {
    std::string rows;
    for (int seed = 0; seed < 10; ++seed) {
      rows += db.rows("SELECT * FROM crowd_workers('labels', ?1)", "seed=" + std::to_string(seed));
    }
    return rows;
  };
  auto other = std::async(std::launch::async, query);
  const std::string here = query();
  CHECK((other.get() == here));
}

TEST_CASE("threads: a forked child fits on threads, on an old connection and on a new one") {
  const Database db = loaded();
  const std::string expected = db.rows(kOnThreads);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    // Another seed, or the rows would come from the cache.
    const bool same =
        db.run("SELECT * FROM crowd_truth('labels', 'dawid_skene, by=shard, threads=2, seed=1')")
            .text == expected;
    _exit(same && loaded().run(kOnThreads).text == expected ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

TEST_CASE("a thousand cycles of open, load, query and close leave nothing behind") {
  const auto cycle = [] {
    const Database db = loaded();
    REQUIRE(db.run("SELECT * FROM crowd_truth('labels', 'majority')").code == SQLITE_OK);
    REQUIRE(db.run("SELECT * FROM crowd_truth('absent')").code == SQLITE_ERROR);
  };
  for (int warm_up = 0; warm_up < 20; ++warm_up) cycle();
  const long bytes = heap_bytes();
  const long files = entries_in("/proc/self/fd");
  for (int round = 0; round < 1000; ++round) cycle();
  // malloc's caches count as used. The smallest leak would add 32 bytes a cycle.
  CHECK(heap_bytes() - bytes < 16000);
  CHECK(entries_in("/proc/self/fd") == files);
}

TEST_CASE("loading twice does no harm") {
  const Database db = loaded();
  db.rows("CREATE VIRTUAL TABLE m USING crowd_model(source=labels)");
  const std::string rows = db.rows("SELECT * FROM m");
  load_into(db);
  CHECK(db.rows("INSERT INTO m(command) VALUES ('refresh'); SELECT * FROM m") == rows);
  CHECK(db.rows("SELECT * FROM crowd_truth('labels')") == rows);
}

// The limits that SQLite's page "Defense Against The Dark Arts" recommends for untrusted input,
// but for its 10 variables: a model binds one per stored column.
TEST_CASE("everything works under SQLite's strictest recommended limits") {
  const std::string usual = use_everything(loaded());
  const Database db = loaded();
  for (const auto& [limit, most] : {std::pair(SQLITE_LIMIT_LENGTH, 1000000),
                                    {SQLITE_LIMIT_SQL_LENGTH, 100000},
                                    {SQLITE_LIMIT_COLUMN, 100},
                                    {SQLITE_LIMIT_EXPR_DEPTH, 10},
                                    {SQLITE_LIMIT_COMPOUND_SELECT, 3},
                                    {SQLITE_LIMIT_VDBE_OP, 25000},
                                    {SQLITE_LIMIT_FUNCTION_ARG, 8},
                                    {SQLITE_LIMIT_ATTACHED, 0},
                                    {SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 50},
                                    {SQLITE_LIMIT_VARIABLE_NUMBER, 32},
                                    {SQLITE_LIMIT_TRIGGER_DEPTH, 10}}) {
    sqlite3_limit(db.get(), limit, most);
  }
  sqlite3_db_config(db.get(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(db.get(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(db.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  sqlite3_db_config(db.get(), SQLITE_DBCONFIG_DQS_DDL, 0, nullptr);
  CHECK((use_everything(db) == usual));

  int turns = 0;
  sqlite3_progress_handler(
      db.get(), 1000, [](void* count) { return ++*static_cast<int*>(count) > 3 ? 1 : 0; }, &turns);
  CHECK(db.run("SELECT * FROM crowd_truth('labels', 'dawid_skene, max_iter=2e9, tol=0')").code ==
        SQLITE_INTERRUPT);
}

}  // namespace crowd::test
