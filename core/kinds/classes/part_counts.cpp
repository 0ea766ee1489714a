#include "core/kinds/classes/part_counts.h"

#include <array>
#include <cstring>
#include <map>

#include "core/base/text.h"
#include "core/kinds/classes/input/alignment.h"
#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"

namespace crowd {
namespace {

void require_plain_em(const Options& options) {
  if (options.text("method") != "dawid_skene" || options.text("init") != "vote") {
    throw Error("only EM from the vote shares can be split; pass method=dawid_skene, without init");
  }
  if (!options.has("classes")) {
    throw Error("all parts must count the same classes; list them in classes=[...]");
  }
  for (const char* name : {"by", "history", "model", "reference"}) {
    if (options.has(name)) throw Error(concat("a split fit cannot use ", name, "; leave it out"));
  }
}

// The rows of crowd_counts, added up by round and worker.
class Totals {
 public:
  Totals(SourceTable& table, CaseRule worker_case, std::size_t classes, Runtime& runtime)
      : classes_(classes), title_(table.title()), workers_(worker_case, "worker_case", title_) {
    const std::vector<std::string> columns{"round", "scope", "worker", "numbers"};
    const std::vector<std::string> names = table.column_names();
    for (const std::string& column : columns) {
      if (std::ranges::count(names, column) == 0) refuse(concat("has no column ", column));
    }
    table.scan(columns, [&](Row row) { add(row, runtime); });
    if (rounds_.empty()) refuse("is empty");
    for (auto& [round, sums] : rounds_) {
      if (sums.shared.empty()) refuse("lacks a shared row");
      sums.by_worker.resize(workers_.names().size() * width());
    }
  }

  const PartCounts& newest() const { return rounds_.rbegin()->second; }
  const PartCounts& previous() const {
    const auto found = rounds_.find(newest().round - 1);
    if (found == rounds_.end()) refuse(concat("lacks the round before round ", newest().round));
    return found->second;
  }
  double objective(const PartCounts& sums) const { return sums.shared[classes_]; }
  double votes() const { return std::max(1.0, newest().shared.back()); }

  // The M step over all workers. The result has the matrices of those in `own`.
  ConfusionModel estimate(const PartCounts& sums, std::span<const std::uint32_t> own, MStep& m_step,
                          Runtime& runtime) const {
    std::vector<double> matrices = sums.by_worker;
    ConfusionModel model{{sums.shared.begin(), sums.shared.end() - 2}, {}};
    m_step.estimate_prior(model.prior);
    for (WorkerId worker = 0; worker < workers_.names().size(); ++worker) {
      runtime.poll(width());
      m_step.estimate_matrix(worker, {&matrices[worker * width()], classes_, 1});
    }
    model.confusion = columns_of<double>(matrices, own, 0, cells());
    return model;
  }

  std::vector<double> records(std::span<const std::uint32_t> own, Runtime& runtime) const {
    std::vector<double> counts = columns_of<double>(newest().by_worker, own, 0, cells());
    const auto flags = columns_of<bool>(newest().by_worker, own, cells(), classes_);
    return worker_records(classes_, std::move(counts), {flags.begin(), flags.end()}, {}, runtime);
  }

  std::vector<std::uint32_t> find(const ValueList& workers, Runtime& runtime) const {
    std::vector<std::uint32_t> own = find_all(workers_, workers, runtime);
    const auto lacking = std::ranges::find(own, Interner::kAbsent);
    if (lacking == own.end()) return own;
    refuse(concat("lacks the worker ", describe(workers[lacking - own.begin()])));
  }

 private:
  std::size_t cells() const { return classes_ * classes_; }
  std::size_t width() const { return cells() + classes_; }

  template <class T>
  std::vector<T> columns_of(std::span<const double> rows, std::span<const std::uint32_t> own,
                            std::size_t first, std::size_t count) const {
    std::vector<T> out;
    for (const std::uint32_t worker : own) {
      const auto row = rows.subspan((worker * width()) + first, count);
      out.insert(out.end(), row.begin(), row.end());
    }
    return out;
  }

  void add(Row row, Runtime& runtime) {
    const bool is_shared = row[1] == Value("shared");
    const std::size_t count = is_shared ? classes_ + 2 : width();
    if (row[0].type() != ValueType::integer || row[0].integer() < 0 ||
        row[0].real() > kLargestCount || row[3].type() != ValueType::blob ||
        row[3].bytes().size() != count * sizeof(double)) {
      refuse(concat("has a row that is no round of ", counted(classes_, "class")));
    }
    PartCounts& sums = rounds_[row[0].integer()];
    sums.round = row[0].integer();
    if (rounds_.size() > 2) refuse("has more than two rounds");
    std::vector<double>& into = is_shared ? sums.shared : sums.by_worker;
    const std::size_t first = is_shared ? 0 : workers_.add(row[2]) * width();
    if (into.size() < first + count) {
      runtime.require_memory(48 * static_cast<double>(first + count), "the totals");
      into.resize(first + count);
    }
    for (std::size_t at = 0; at < count; ++at) {
      double number = 0;
      std::memcpy(&number, &row[3].bytes()[at * sizeof number], sizeof number);
      const bool is_objective = is_shared && at == classes_;
      if (!(std::abs(number) < 1e100) || (number < 0 && !is_objective)) refuse("has a bad count");
      into[first + at] += number;
    }
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    throw Error(concat("the table of totals ", title_, ' ', fault, "; it takes the rows of ",
                       "crowd_counts from every part, for the last two rounds"));
  }

  std::size_t classes_;
  std::string title_;
  NameIndex workers_;
  std::map<std::int64_t, PartCounts> rounds_;
};

}  // namespace

PartCounts count_part(const Group& group, const Options& options, Runtime& runtime) {
  require_plain_em(options);
  const Votes& votes = group.data.votes;
  const std::size_t classes = votes.classes();
  PartCounts part;
  if (votes.size() == 0) return part;
  runtime.require_memory(6 * shape_of(votes).confusion_bytes(), "the counts");
  Expectation e_step(votes, LoneVotes::left_out, runtime);
  ConfusionModel counts;
  double objective = 0;
  const auto size = static_cast<double>(votes.size());
  if (const Fit* const so_far = group.pretrained.get()) {
    part.round = so_far->iterations + 1;
    part.is_last = so_far->converged || part.round >= options.integer("max_iter");
    objective = e_step.run(ConfusionModel::read(so_far->parameters, votes), &counts, nullptr) +
                (size * so_far->objective.value_or(0));
  } else {
    counts = e_step.count_vote_shares();
  }
  part.shared = std::move(counts.prior);
  part.shared.insert(part.shared.end(), {objective, size});
  const std::vector<char> contradicted = find_contradicted(votes, runtime);
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll(classes * classes);
    const auto out = std::back_inserter(part.by_worker);
    std::copy_n(&counts.confusion[worker * classes * classes], classes * classes, out);
    std::copy_n(&contradicted[worker * classes], classes, out);
  }
  return part;
}

void apply_totals(SourceTable& table, const Request& request, bool labels, Group& group,
                  Runtime& runtime) {
  require_plain_em(request.options);
  const Votes& votes = group.data.votes;
  auto fit = std::make_shared<Fit>();
  group.pretrained = fit;
  if (votes.size() == 0) return;
  const Totals totals(table, request.rules.worker_case, votes.classes(), runtime);
  const std::vector<std::uint32_t> own = totals.find(group.data.workers, runtime);
  const PartCounts& newest = totals.newest();
  const EmSettings settings = em_settings({votes, request.method_options});
  MStep m_step(settings, votes.classes());
  totals.estimate(labels ? totals.previous() : newest, own, m_step, runtime).write(fit->parameters);
  fit->chosen = request.method_options;
  fit->iterations = newest.round;
  fit->converged =
      newest.round > 1 && std::abs(totals.objective(newest) - totals.objective(totals.previous())) <
                              settings.tol * totals.votes();
  if (!labels) {
    fit->objective = m_step.log_prior() / totals.votes();  // Each part adds its share.
    return;
  }
  fit->parameters.set_per_worker(kRecordBlock, std::size_t{votes.classes()} * votes.classes(),
                                 totals.records(own, runtime));
  fit->notes = {concat("labelled with the totals of ", table.title(), ", without a fit")};
}

}  // namespace crowd
