#include "core/kinds/classes/methods/margin/tuning.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/text.h"
#include "core/kinds/classes/model/voting.h"
#include "core/kinds/classes/model/worker_index.h"

namespace crowd {
namespace {

constexpr std::array kMargins = {1.0, 3.0, 5.0};
constexpr std::size_t kGridSize = 9 * kMargins.size();

Options grid_cell(std::size_t cell) {
  return Options()
      .set("c", std::ldexp(1.0, static_cast<int>(cell / kMargins.size()) - 8))
      .set("margin", kMargins[cell % kMargins.size()]);
}

// The cell of the grid that a tuned fit chose.
constexpr std::string_view kChoiceBlock = "tuned";

Problem at_cell(Problem problem, std::size_t cell) {
  problem.options.merge(grid_cell(cell));
  return problem;
}

std::vector<ItemId> items_by_label(std::span<const ClassId> labels, std::uint32_t classes) {
  std::vector<std::uint32_t> next(classes + 1);
  for (const ClassId label : labels) ++next[label + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<ItemId> items(labels.size());
  for (ItemId item = 0; item < labels.size(); ++item) items[next[labels[item]]++] = item;
  return items;
}

std::size_t search_grid(FitFunction fit, double (*memory)(const Shape&), const Problem& problem,
                        Context& context) {
  const Votes& votes = problem.votes;
  const Shape shape = shape_of(votes);
  const double bytes_per_fit = memory(shape) + (16 * shape.votes);
  const auto at_once = static_cast<std::size_t>(
      std::clamp(context.max_memory() / bytes_per_fit, 1.0, static_cast<double>(kGridSize)));
  const double smoothing = problem.options.has("smoothing") ? problem.options.real("smoothing") : 1;

  std::array<double, kGridSize> log_losses{};
  std::atomic<std::size_t> next = 0;
  context.parallel_for(at_once, [&](std::size_t /*lane*/) {
    for (std::size_t cell = next++; cell < kGridSize; cell = next++) {
      const std::vector<ClassId> labels =
          best_labels(fit(at_cell(problem, cell), context).posterior, context);
      log_losses[cell] = label_log_loss(votes, labels, smoothing, context);
    }
  });
  return std::ranges::min_element(log_losses) - log_losses.begin();
}

}  // namespace

double label_log_loss(const Votes& votes, std::span<const ClassId> labels, double smoothing,
                      Runtime& runtime) {
  // With the items in label order, each row of a worker's matrix is one run of their answers.
  const std::vector<ItemId> items = items_by_label(labels, votes.classes());
  runtime.poll();
  const Votes ordered = votes.subset(items);
  runtime.poll();
  const WorkerIndex index(ordered, runtime);
  std::vector<double> counts(votes.classes());
  double log_loss = 0;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    for (auto answers = index.of(worker); !answers.empty();) {
      const ClassId label = labels[items[answers.front().item]];
      std::size_t length = 0;
      for (; length < answers.size() && labels[items[answers[length].item]] == label; ++length) {
        ++counts[answers[length].label];
        runtime.poll(1);
      }
      const double total = static_cast<double>(length) + (votes.classes() * smoothing);
      for (const auto& answer : answers.first(length)) {
        const double count = std::exchange(counts[answer.label], 0.0);
        if (count > 0) log_loss -= count * std::log((count + smoothing) / total);
      }
      answers = answers.subspan(length);
    }
  }
  return log_loss;
}

Fit fit_tuned(FitFunction fit, double (*memory)(const Shape&), const Problem& problem,
              Context& context) {
  if (problem.options.text("tune") == "off") return fit(problem, context);
  const WarmStart* const earlier = problem.warm_start;
  std::size_t cell = 0;
  if (earlier != nullptr && earlier->parameters.has(kChoiceBlock)) {
    const auto choice = earlier->parameters.shared(kChoiceBlock, 1);
    cell = static_cast<std::size_t>(std::clamp(choice[0], 0.0, kGridSize - 1.0));
  } else {
    cell = search_grid(fit, memory, problem, context);
  }
  Fit result = fit(at_cell(problem, cell), context);
  result.chosen = grid_cell(cell);
  result.notes.push_back(concat("tune=likelihood chose c=", result.chosen.real("c"), " and margin=",
                                result.chosen.real("margin"), ", in place of any given values"));
  result.parameters.set_shared(kChoiceBlock, {static_cast<double>(cell)});
  return result;
}

}  // namespace crowd
