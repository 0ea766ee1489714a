// On separate items the two means are independent, so their variances add. On shared tasks the
// estimator runs on the differences within each task, which cancels how hard the task is.

#include "core/kinds/common/decisions/comparison.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/kinds/common/decisions/checked_parts.h"
#include "core/kinds/common/decisions/means.h"

namespace crowd {
namespace {

// A part's items on one task: usually one.
struct Task {
  std::uint32_t id;
  std::uint32_t begin;  // Among the part's items in the order of their tasks.
  std::uint32_t end;
  bool is_checked;  // All its items have gold that counts.
};

struct ComparedPart {
  ComparedPart(const Predictions& fit, const CheckedPart& part, double level, Runtime& runtime)
      : values(fit.values(part, runtime)) {
    if (!part.has_enough_gold()) return;
    for (Quantity label = 0; label < fit.quantities(); ++label) {
      estimates.push_back(values->estimate(label, runtime));
      slacks.push_back(values->skipped_slack(label, level, runtime));
    }
    if (const ItemGroups* groups = fit.frame().tasks) list_tasks(*groups, runtime);
  }

  void list_tasks(const ItemGroups& groups, Runtime& runtime) {
    const CheckedPart& part = values->part();
    for (const ItemId item : part.items) {
      runtime.poll(1);
      const std::uint32_t task = groups.of_item[item];
      if (!groups.keys[task].is_null()) items.emplace_back(task, item);
    }
    std::ranges::sort(items, [&](const auto& left, const auto& right) {
      runtime.poll(0);
      return left < right;
    });
    for (std::uint32_t at = 0; at < items.size(); ++at) {
      runtime.poll(8);
      const auto [task, item] = items[at];
      if (tasks.empty() || tasks.back().id != task) tasks.push_back({task, at, at, true});
      tasks.back().end = at + 1;
      tasks.back().is_checked &= std::ranges::binary_search(part.gold, item);
    }
  }

  CheckedValue value_of(const Task& task, Quantity label) const {
    CheckedValue mean{0, 0};
    const double weight = 1.0 / (task.end - task.begin);
    for (std::uint32_t at = task.begin; at < task.end; ++at) {
      if (task.is_checked) mean.truth += weight * values->truth(items[at].second, label);
      mean.predicted += weight * values->predicted(items[at].second, label);
    }
    return mean;
  }

  std::unique_ptr<const PartValues> values;
  std::vector<MeanEstimate> estimates;  // By quantity, as is the next.
  std::vector<Slack> slacks;
  std::vector<std::pair<std::uint32_t, ItemId>> items;
  std::vector<Task> tasks;
};

struct Estimate {
  double value = 0;
  double variance = 0;
  double degrees = 0;
  double future_variance = 0;
};

Estimate separate_difference(const ComparedPart& one, const ComparedPart& other, Quantity label) {
  const MeanEstimate& first = one.estimates[label];
  const MeanEstimate& second = other.estimates[label];
  const double a = std::clamp(first.mean, one.values->least, one.values->most);
  const double b = std::clamp(second.mean, one.values->least, one.values->most);
  const double variance = first.variance() + second.variance();
  // Welch and Satterthwaite's degrees of freedom.
  const double spread = (first.variance() * first.variance() / first.degrees()) +
                        (second.variance() * second.variance() / second.degrees());
  return {a - b, variance,
          spread > 0 ? variance * variance / spread : first.degrees() + second.degrees(),
          (one.values->item_variance(a) / static_cast<double>(first.items)) +
              (other.values->item_variance(b) / static_cast<double>(second.items))};
}

class Pair {
 public:
  Pair(const ComparedPart& first, const ComparedPart& second, Runtime& runtime)
      : first_(first), second_(second), runtime_(runtime) {
    for_each_shared([&](const Task& a, const Task& b) {
      ++shared_;
      if (a.is_checked && b.is_checked) checked_.emplace_back(a, b);
    });
  }

  // Pairing uses only the gold that both parts have on one task, which must be most of it.
  bool is_paired() const {
    const auto checked_tasks = [](const ComparedPart& part) {
      return static_cast<std::size_t>(std::ranges::count(part.tasks, true, &Task::is_checked));
    };
    return checked_.size() >= kFewestGold &&
           3 * checked_.size() >= 2 * std::min(checked_tasks(first_), checked_tasks(second_));
  }

  std::string note(const Options& options) const {
    if (shared_ == 0) return "the parts share no task, so they are compared on separate items";
    if (!is_paired()) {
      return concat("only ", counted(checked_.size(), "task"), " of ", shared_,
                    " have gold in both parts, so they are compared on separate items; to pair ",
                    "them, ", how_to_draw(options, first_.values->part().gold.size()));
    }
    if (shared_ == first_.tasks.size() && shared_ == second_.tasks.size()) return {};
    return concat("on the ", shared_, " tasks that both parts have");
  }

  Estimate paired_difference(Quantity label) const {
    std::vector<CheckedValue> sample;
    double squares = 0;
    for (const auto& [a, b] : checked_) {
      runtime_.poll(8);
      const double truth = sample.emplace_back(difference(a, b, label)).truth;
      squares += truth * truth;
    }
    const MeanEstimate estimate =
        estimate_mean(sample, mean_predicted(label), shared_,
                      std::max(first_.values->error_size, second_.values->error_size));
    const double spread =
        (squares / static_cast<double>(sample.size())) - (estimate.mean * estimate.mean);
    return {estimate.mean, estimate.variance(), estimate.degrees(),
            std::max(spread, 0.0) / static_cast<double>(shared_)};
  }

 private:
  template <class Visit>
  void for_each_shared(const Visit& visit) const {
    runtime_.poll(first_.tasks.size() + second_.tasks.size());
    auto other = second_.tasks.begin();
    for (const Task& task : first_.tasks) {
      while (other != second_.tasks.end() && other->id < task.id) ++other;
      if (other != second_.tasks.end() && other->id == task.id) visit(task, *other);
    }
  }

  CheckedValue difference(const Task& a, const Task& b, Quantity label) const {
    const CheckedValue left = first_.value_of(a, label);
    const CheckedValue right = second_.value_of(b, label);
    return {left.truth - right.truth, left.predicted - right.predicted};
  }

  double mean_predicted(Quantity label) const {
    if (shared_ == first_.values->part().items.size() &&
        shared_ == second_.values->part().items.size()) {
      return first_.values->mean_predicted(label) - second_.values->mean_predicted(label);
    }
    double total = 0;
    for_each_shared([&](const Task& a, const Task& b) {
      runtime_.poll(4);
      total += difference(a, b, label).predicted;
    });
    return total / static_cast<double>(shared_);
  }

  const ComparedPart& first_;
  const ComparedPart& second_;
  Runtime& runtime_;
  std::size_t shared_ = 0;
  std::vector<std::pair<Task, Task>> checked_;
};

// Each part's own notes, under its name.
std::vector<std::string> notes_on(const CheckedPart& first, const CheckedPart& second,
                                  const Options& options) {
  std::vector<std::string> notes;
  std::string last;
  for (const CheckedPart* part : {&first, &second}) {
    std::string own =
        part->has_enough_gold() ? join(part->notes, "; ") : why_no_interval(*part, options);
    if (own.empty()) continue;
    if (own == last) return {concat("both parts: ", own)};
    notes.push_back(concat(describe(part->key), ": ", own));
    last = std::move(own);
  }
  return notes;
}

void compare_two(const ComparedPart& a, const ComparedPart& b, Quantity classes,
                 const Options& options, Runtime& runtime,
                 const std::function<void(const Difference&)>& visit) {
  const CheckedPart& first = a.values->part();
  const CheckedPart& second = b.values->part();
  const bool has_gold = first.has_enough_gold() && second.has_enough_gold();
  const Pair pair(a, b, runtime);
  const bool is_paired = pair.is_paired();
  const double range = a.values->most - a.values->least;
  std::vector<std::string> shared_notes = notes_on(first, second, options);
  if (has_gold && options.has("pair")) shared_notes.push_back(pair.note(options));
  std::erase(shared_notes, "");

  for (Quantity label = 0; label < classes; ++label) {
    runtime.poll(1000);
    std::vector<std::string> notes = shared_notes;
    std::optional<Interval> interval;
    if (has_gold) {
      const Estimate estimate =
          is_paired ? pair.paired_difference(label) : separate_difference(a, b, label);
      const auto with = [&](double more_variance) {
        return student_interval(estimate.value, estimate.variance + more_variance, estimate.degrees,
                                options.real("level"))
            .widened({a.slacks[label].down + b.slacks[label].up,
                      a.slacks[label].up + b.slacks[label].down})
            .clamped(-range, range);
      };
      const Interval future = with(estimate.future_variance);
      interval = options.text("population") == "future" ? future : with(0);
      if (future.holds(0) && !interval->holds(0)) {
        notes.emplace_back("the lead is on these items only: under population=future it may be 0");
      }
    }
    visit({first, second, label, interval, join(notes, "; ")});
  }
}

}  // namespace

void compare_parts(const Predictions& fit, std::span<const CheckedPart> parts,
                   const Options& options, Runtime& runtime,
                   const std::function<void(const Difference&)>& visit) {
  if (parts.size() > kMostComparedParts) {
    throw Error(concat(quote(options.text("per")), " has ", parts.size(),
                       " values, over the limit of 1,000 parts to compare; name the column of the ",
                       "systems with per=, and that of their tasks with pair="),
                ErrorCode::over_limit);
  }
  const Quantity classes = fit.quantities();
  const auto count = static_cast<double>(parts.size());
  runtime.require_memory(kBytesPerDecisionRow * count * (count - 1) / 2 * classes,
                         concat("comparing ", parts.size(), " parts in every class"));
  std::vector<ComparedPart> compared;
  compared.reserve(parts.size());
  for (const CheckedPart& part : parts) {
    compared.emplace_back(fit, part, options.real("level"), runtime);
  }
  for (std::size_t first = 0; first < parts.size(); ++first) {
    for (std::size_t second = first + 1; second < parts.size(); ++second) {
      compare_two(compared[first], compared[second], classes, options, runtime, visit);
    }
  }
}

}  // namespace crowd
