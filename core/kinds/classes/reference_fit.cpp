#include "core/kinds/classes/reference_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.h"

namespace crowd {
namespace {

// The other workers may break a tie, but cannot make sure what the reference disputes.
constexpr double kSayOfOthers = 0.5;

// Leaves only the `leaders` in the item's row, which holds the others' belief or zeros.
void restrict_row(Posterior& posterior, ItemId item, std::span<const ClassId> leaders) {
  std::vector<double> beliefs;
  double total = 0;
  for (const ClassId label : leaders) {
    total += beliefs.emplace_back(posterior.probability(item, label));
  }
  const auto row = posterior.row(item);
  std::ranges::fill(row, 0.0);
  posterior.set_unlisted(item, 0);
  const double even = 1 / static_cast<double>(leaders.size());
  for (std::size_t at = 0; at < leaders.size(); ++at) {
    // Belief in a class outside the tie is no reason to prefer one within it.
    const double belief = beliefs[at] + ((1 - total) * even);
    row[posterior.slot_of(item, leaders[at])] =
        leaders.size() == 1 ? 1 : std::lerp(even, belief, kSayOfOthers);
  }
}

std::size_t count_ties(const Votes& votes) {
  std::size_t ties = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    ties += votes.reference()->decides[item] && votes.gold(item) == kNoClass ? 1 : 0;
  }
  return ties;
}

}  // namespace

Fit fit_with_reference(const Estimator& estimator, Problem problem, Context& context) {
  const Votes votes = problem.votes;
  const VotePart others = without_reference(votes, context);
  problem.votes = others.votes;
  WarmStart start;
  if (problem.warm_start != nullptr) {
    start = *problem.warm_start;
    start.settled.clear();
    for (const ItemId item : others.items) {
      start.settled.push_back(problem.warm_start->settled[item]);
    }
    problem.warm_start = &start;
  }
  Fit fit = context.fit(estimator.name, std::move(problem));
  fit.posterior = extend_to_reference(votes, others, fit.posterior, context);
  if (const std::size_t ties = count_ties(votes); ties > 0 && votes.reference()->is_pinned) {
    fit.notes.push_back(concat("the reference workers tie on ", counted(ties, "item"),
                               ", where the other votes choose among their answers"));
  }
  return fit;
}

Posterior extend_to_reference(const Votes& votes, const VotePart& others, const Posterior& part,
                              Runtime& runtime) {
  Posterior whole = part.is_sparse() ? Posterior::sparse(votes)
                                     : Posterior::dense(votes.items(), votes.classes());
  ItemId next = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const bool is_fitted = next < others.items.size() && others.items[next] == item;
    if (is_fitted) {
      const auto row = whole.row(item);
      for (std::size_t slot = 0; slot < row.size(); ++slot) {
        runtime.poll(1);
        row[slot] = part.probability(next, whole.class_at(item, slot));
      }
      whole.set_unlisted(item, part.unlisted(next++));
    }
    if (is_fitted && !votes.reference()->is_pinned) continue;
    const std::vector<ClassId> leaders = leading_classes(votes, item);
    if (!leaders.empty()) restrict_row(whole, item, leaders);
  }
  whole.pin_gold(votes);
  return whole;
}

}  // namespace crowd
