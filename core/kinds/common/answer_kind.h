#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/engine/kind.h"
#include "core/kinds/common/answers.h"
#include "core/math/agreement.h"
#include "core/report/html.h"

// What a kind of answer other than classes provides. Reading, by=, gold, stored models, the
// report's frame and the relations that all kinds have are built on it.
namespace crowd {

// A row of crowd_workers. What has no meaning for the kind stays empty.
struct WorkerRecord {
  std::uint32_t votes = 0;
  std::optional<double> accuracy = {};  // All three from 0 to 1.
  std::optional<double> accuracy_low = {};
  std::optional<double> accuracy_high = {};
  std::optional<double> weight = {};
  std::uint32_t gold_votes = 0;
  std::optional<double> gold_accuracy = {};
  std::string_view flag = "ok";  // Or new, random, constant or inverted, as for classes.
};

// A row of crowd_measures.
struct Measure {
  WorkerId worker;
  std::string_view name;
  std::optional<double> value;
  std::optional<double> low = {};  // A 95% interval.
  std::optional<double> high = {};
  std::uint32_t votes = 0;  // Those that it rests on.
};

// A row of crowd_evaluate.
struct GoldScore {
  std::size_t gold_items = 0;
  std::optional<double> accuracy = {};
  std::optional<double> accuracy_low = {};
  std::optional<double> accuracy_high = {};
  std::optional<double> macro_f1 = {};
  std::optional<double> log_loss = {};
  std::optional<double> ece = {};
  std::string notes = {};  // What accuracy means here, and the kind's own figures.
};

// How a report shows ids: with the names and texts that names= and items= give.
class ReportNames {
 public:
  virtual ~ReportNames() = default;
  virtual Html worker(WorkerId worker) const = 0;
  virtual Html item(ItemId item) const = 0;
  // Its text and link, if it is among Consensus::disputed_items; else empty.
  virtual Html caption(ItemId item) const = 0;
};

// What a method made of one group's answers. It may point into the Panel and the Answers.
class Consensus {
 public:
  virtual ~Consensus() = default;

  // Those of the kind's own relation.
  virtual std::unique_ptr<Rows> rows(const Options& options, Runtime& runtime) const = 0;
  // One for each worker.
  virtual std::vector<WorkerRecord> workers(Runtime& runtime) const = 0;
  // By worker.
  virtual std::vector<Measure> measures(Runtime& runtime) const = 0;
  // Against Answers::gold. It is only asked of a fit without pins.
  virtual GoldScore score(Runtime& runtime) const = 0;

  // For the report: the few items that it shows, and the kind's own sections, in under 300 KB.
  virtual std::vector<ItemId> disputed_items(Runtime& runtime) const = 0;
  virtual Html sections(std::span<const ItemId> disputed, const ReportNames& names,
                        const Options& options, Runtime& runtime) const = 0;

  // For crowd_summary.
  std::int64_t iterations = 0;
  bool converged = true;
  std::optional<double> objective;
  std::optional<double> log_likelihood;
  std::vector<std::string> notes;
};

// One group's answers in the kind's own terms, checked. It may point into the Answers.
class Panel {
 public:
  virtual ~Panel() = default;

  // By the option method. Without `pins_gold` the fit must not read the gold.
  virtual std::unique_ptr<Consensus> fit(const Options& options, bool pins_gold,
                                         Runtime& runtime) const = 0;
  // The rows of crowd_agreement, under AnswerKind::agreement's options if they are given.
  virtual std::vector<Agreement> agreement(const Options& options, Runtime& runtime) const = 0;

  // For crowd_summary.
  std::uint64_t votes = 0;
  std::optional<std::size_t> classes;
};

struct AnswerKind {
  std::string_view name;
  AnswerForm form;
  std::span<const AnswerForm> gold_forms;  // The first whose columns the gold has is taken.
  std::span<const OptionSpec> options;     // Beyond those for reading. They win over those.
  std::span<const MethodInfo> methods;     // The first is auto.
  // Its consensus, from consensus_relation; its crowd_agreement, from agreement_relation; and any
  // that only some kinds have. The others are added.
  std::span<const Relation* const> relations;
  // Checks the answers, and adds what is wrong to their problems. It is also called for none. After
  // an error the Panel is not used, and may be null.
  std::unique_ptr<Panel> (*prepare)(Answers& answers, const Options& options, Runtime& runtime);
};

// The Result of such a kind.
struct AnswerGroup final : Result {
  AnswerGroup(const Value& group_key, const AnswerKind& of_kind, Answers read)
      : Result(group_key), kind(of_kind), answers(std::move(read)) {}

  const AnswerKind& kind;
  Answers answers;
  std::shared_ptr<const InputProblems> source_problems;  // With by=, those of no single group.
  std::unique_ptr<const Panel> panel;
  std::unique_ptr<const Consensus> consensus;  // Null unless the relation needs a fit.
};

inline const AnswerGroup& answer_group_of(const Query& query) {
  return dynamic_cast<const AnswerGroup&>(query.result);
}

}  // namespace crowd
