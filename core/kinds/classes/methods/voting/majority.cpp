// Majority vote: a class's probability is its share of the item's votes. With stated
// probabilities it is their mean, in which a plain vote is certain of its label.
// The baseline "MV" of Tian and Zhu, Max-Margin Majority Voting for Learning from Crowds, 2015.

#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/statements.h"
#include "core/kinds/classes/model/voting.h"

namespace crowd::majority_method {
namespace {

constexpr ClassId kMostListedClasses = 100;

// With more classes than are listed, those without a vote share their probabilities evenly.
Posterior mean_statements(const Votes& votes, Runtime& runtime) {
  const ClassId classes = votes.classes();
  const bool is_dense = classes <= kMostListedClasses;
  if (is_dense) runtime.require_memory(shape_of(votes).posterior_bytes(), "method majority");
  Posterior mean = is_dense ? Posterior::dense(votes.items(), classes) : Posterior::sparse(votes);
  const std::size_t work = 8 + std::min(classes, kMostListedClasses);
  for_item_ranges(votes.starts(), work, runtime, [&](ItemId begin, ItemId end) {
    for (ItemId item = begin; item < end; ++item) {
      const auto row = mean.row(item);
      double for_all = 0;
      double for_unlisted = 0;
      votes.statements()->for_each_answer(item, [&](std::span<const StatedVote> answer) {
        const double unnamed = unnamed_probability(answer, classes);
        for_all += unnamed;
        for (const StatedVote& named : answer) {
          const std::size_t slot = mean.slot_of(item, named.label);
          (slot < row.size() ? row[slot] : for_unlisted) +=
              (named.is_plain() ? 1 : named.probability) - unnamed;
        }
      });
      for (double& sum : row) sum = std::max(0.0, sum + for_all);
      const auto unlisted = static_cast<double>(std::max<std::size_t>(1, classes - row.size()));
      mean.set_unlisted(item, std::max(0.0, for_all + (for_unlisted / unlisted)));
      mean.normalise_row(item);
    }
  });
  return mean;
}

Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  Fit result;
  result.posterior = votes.statements() != nullptr
                         ? mean_statements(votes, context)
                         : vote_shares(votes, Posterior::compact(votes), context);
  return result;
}

// The gap between the two probabilities that the voter states. Of tied votes, the first has it.
void evidence(const Votes& votes, const Fit& fit, const Contest& contest, std::span<double> out) {
  if (votes.statements() == nullptr) {
    fallback_evidence(votes, fit, contest, out);
    return;
  }
  const auto on_item = votes.on(contest.item);
  std::ranges::fill(out, 0);
  votes.statements()->for_each_answer(contest.item, [&](std::span<const StatedVote> answer) {
    const auto chance_of = [&](ClassId label) -> double {
      const auto named = std::ranges::find(answer, label, &StatedVote::label);
      if (named == answer.end()) return unnamed_probability(answer, votes.classes());
      return named->is_plain() ? 1 : named->probability;
    };
    const StatedVote& first = answer.front();
    const auto own = answer.size() == 1
                         ? std::ranges::equal_range(on_item, Vote{first.worker, first.label})
                         : std::ranges::equal_range(on_item, first.worker, {}, &Vote::worker);
    out[own.begin() - on_item.begin()] += chance_of(contest.chosen) - chance_of(contest.rival);
  });
  share_among_equal_votes(on_item, out);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "majority",
    .description = "Plain voting; the confidence is the vote share",
    .citation = "The baseline of Tian and Zhu 2015",
    .capabilities = {.takes_probability = true},
    .fit = fit,
    .memory = linear_memory,
    .evidence = evidence,
};

}  // namespace crowd::majority_method
