// The aggregates over votes: a relation's rows as JSON, and crowd_agreement.

#include <algorithm>
#include <array>
#include <climits>
#include <functional>
#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/kinds/classes/input/collector.h"
#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/quality/agreement_options.h"
#include "core/kinds/classes/request.h"
#include "core/kinds/classes/result.h"
#include "extension/source/query_context.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/barrier.h"
#include "extension/sqlite/function.h"
#include "extension/sqlite/values.h"

namespace crowd {
namespace {

// SQLite also finishes an aggregate after an interrupt, and a large fit should not start then.
constexpr std::uint64_t kVotesWorthAProbe = 10000;

// An aggregate NAME(item, worker, label [, options [, gold_label]]).
struct VoteAggregate {
  std::string_view name;
  std::span<const OptionSpec> options = {};
  Input input = Input::fit;  // Or Input::votes.
  bool takes_gold = true;
  // Sets the result for one group, which may be empty.
  std::function<void(sqlite3_context*, const Query&)> finish;
};

struct Resolved {
  OwnedValue text;
  Request request;
};

struct Shared {
  SharedConnection connection;
  VoteAggregate aggregate;
  std::shared_ptr<const Resolved> latest = nullptr;  // Groups nearly always share their options.

  std::shared_ptr<const Resolved> resolve(const Value& text) {
    if (latest && latest->text.view() == text) return latest;
    const Options given = parse_options(text);
    refuse_table_options(given);
    return latest = std::make_shared<const Resolved>(
               Resolved{OwnedValue(text), Request::resolve(given, aggregate.options)});
  }
};

class State {
 public:
  explicit State(Shared& shared) : shared_(shared), reading_(shared.connection->db, {}) {}

  void add(Arguments arguments) {
    const Value options = arguments.size() > 3 ? read_value(arguments[3]) : Value();
    if (!collector_) {
      start(options);
    } else if (options != resolved_->text.view()) {
      throw Error("the options differ between the rows of one group; pass a constant");
    }
    const Value item = read_value(arguments[0]);
    const Value worker = read_value(arguments[1]);
    const Value label = read_value(arguments[2]);
    if (headers_.skip(item, worker, label)) return;
    collector_->add(item, worker, label);
    if (arguments.size() > 4) collector_->add_gold(item, read_value(arguments[4]));
  }

  void result(sqlite3_context* call) {
    if (!collector_) start({});
    sqlite3* const db = shared_.connection->db;
    if (collector_->size() >= kVotesWorthAProbe) InterruptProbe(db).throw_if_interrupted();
    const Request& request = resolved_->request;
    Group group({}, std::move(*collector_).finish(), request.estimator);
    collector_.reset();
    headers_.report(group.data.problems);
    throw_first_error(group.data.problems);
    const std::array<const Dataset*, 1> groups = {&group.data};
    if (auto problem = unknown_reference(groups, request.rules, reading_.get())) {
      throw ProblemError(std::move(*problem));
    }
    QueryContext context(db, request.options, group.data.votes.size());
    if (shared_.aggregate.input == Input::fit) {
      group.fit = std::make_shared<const Fit>(
          context.get().fit(request.estimator->name, {group.data.votes, request.method_options}));
    }
    shared_.aggregate.finish(call, {group, request.options, context.get()});
  }

 private:
  void start(const Value& options) {
    resolved_ = shared_.resolve(options);
    collector_.emplace(resolved_->request.rules, reading_.get());
  }

  Shared& shared_;
  QueryContext reading_;
  HeaderRows headers_;
  std::shared_ptr<const Resolved> resolved_;
  std::optional<Collector> collector_;
};

void register_vote_aggregate(const SharedConnection& connection, const VoteAggregate& aggregate) {
  for (int arguments = 3; arguments <= (aggregate.takes_gold ? 5 : 4); ++arguments) {
    register_aggregate<State>(
        connection->db, {std::string(aggregate.name), arguments, kPure | SQLITE_RESULT_SUBTYPE},
        Shared{connection, aggregate});
  }
}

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
    query.runtime.poll(1);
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

constexpr std::array kAgreementOptions = {kMetricOption, kScaleOption};

// One metric, without its interval.
void return_agreement(sqlite3_context* call, const Query& query) {
  const Dataset& data = group_of(query).data;
  set_result(call, requested_agreement(data, query.options, false, query.runtime).front().value);
}

}  // namespace

void register_json_aggregate(const SharedConnection& connection, const Relation& relation) {
  const auto finish = [&relation](sqlite3_context* call, const Query& query) {
    return_as_json(relation, call, query);
  };
  for (const std::string_view name : {relation.name, relation.alias}) {
    if (!name.empty()) register_vote_aggregate(connection, {.name = name, .finish = finish});
  }
}

void register_crowd_agreement(const SharedConnection& connection) {
  register_vote_aggregate(connection, {.name = "crowd_agreement",
                                       .options = kAgreementOptions,
                                       .input = Input::votes,
                                       .takes_gold = false,
                                       .finish = return_agreement});
}

}  // namespace crowd
