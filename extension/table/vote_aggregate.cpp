#include "extension/table/vote_aggregate.h"

#include <array>
#include <optional>

#include "core/base/error.h"
#include "core/ingest/column_names.h"
#include "core/kinds/classes/input/collector.h"
#include "core/kinds/classes/input/reference.h"
#include "extension/source/job.h"
#include "extension/source/request.h"
#include "extension/sqlite/function.h"

namespace crowd {
namespace {

// SQLite also finishes an aggregate after an interrupt, and a large fit should not start then.
constexpr std::uint64_t kVotesWorthAProbe = 10000;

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
    Group group{OwnedValue(), std::move(*collector_).finish(), request.estimator};
    collector_.reset();
    headers_.report(group.data.problems);
    throw_first_error(group.data.problems);
    const std::array<const Dataset*, 1> groups = {&group.data};
    if (auto problem = unknown_reference(groups, request.rules, reading_.context())) {
      throw ProblemError(std::move(*problem));
    }
    Job job(db, request.options, group.data.votes.size());
    if (shared_.aggregate.input == Input::fit) {
      group.fit = std::make_shared<const Fit>(
          job.context().fit(request.estimator->name, {group.data.votes, request.method_options}));
    }
    shared_.aggregate.finish(call, {group, request.options, job.context()});
  }

 private:
  void start(const Value& options) {
    resolved_ = shared_.resolve(options);
    collector_.emplace(resolved_->request.rules, reading_.context());
  }

  Shared& shared_;
  Job reading_;
  HeaderRows headers_;
  std::shared_ptr<const Resolved> resolved_;
  std::optional<Collector> collector_;
};

}  // namespace

void register_vote_aggregate(const SharedConnection& connection, const VoteAggregate& aggregate) {
  for (int arguments = 3; arguments <= (aggregate.takes_gold ? 5 : 4); ++arguments) {
    register_aggregate<State>(
        connection->db, {std::string(aggregate.name), arguments, kPure | SQLITE_RESULT_SUBTYPE},
        Shared{connection, aggregate});
  }
}

}  // namespace crowd
