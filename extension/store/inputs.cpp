#include "extension/store/inputs.h"

#include <functional>

#include "extension/source/job.h"
#include "extension/source/reader.h"
#include "extension/store/history_reader.h"
#include "extension/store/lender.h"

namespace crowd {
namespace {

Inputs gather(Connection& connection, const Source& source, const Options& given,
              std::span<const OptionSpec> extra, bool lists_errors) {
  std::optional<Lender> lender;
  if (given.has("model")) lender.emplace(connection, source, given);
  Inputs inputs{Request::resolve(lender ? lender->options() : given, extra), {}};
  inputs.request.rules.reference_must_vote = given.has("reference");
  const Request& request = inputs.request;
  Study& study = inputs.study;
  study = (lists_errors ? check_source : read_source)(connection, source, request);
  if (!lender && !request.options.has("history")) return inputs;

  const auto attempt = [&](InputProblems& problems, const std::function<void()>& body) {
    try {
      body();
    } catch (const ProblemError& error) {
      if (!lists_errors) throw;
      problems.push_back(error.problem());
    }
  };
  Job job(connection.db, request.options);
  std::optional<History> history;
  if (!lender && !study.groups.empty()) {
    attempt(study.groups.front().data.problems,
            [&] { history.emplace(read_history(connection, source, request)); });
  }
  for (Group& group : study.groups) {
    job.context().poll();
    naming_group(study, group, [&] {
      attempt(group.data.problems, [&] {
        if (lender) lender->lend(request, group, job.context());
        if (history) {
          group.history = history->counts_for(group.key.view(), group.data, job.context());
        }
      });
    });
  }
  return inputs;
}

}  // namespace

Inputs Inputs::read(Connection& connection, const Source& source, const Options& given,
                    std::span<const OptionSpec> extra) {
  return gather(connection, source, given, extra, false);
}

Inputs Inputs::check(Connection& connection, const Source& source, const Options& given,
                     std::span<const OptionSpec> extra) {
  return gather(connection, source, given, extra, true);
}

}  // namespace crowd
