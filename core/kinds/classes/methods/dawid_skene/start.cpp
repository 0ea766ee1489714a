// Permuting the hidden classes leaves the likelihood unchanged. EM from a random or a spectral
// start may therefore end with the classes in any order, and they must be matched to the labels.

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/engine/large_arrays.h"
#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/math/assignment.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

// The expected votes for each label on the items of each class, at [true * classes + given].
std::vector<double> pooled_counts(const Votes& votes, const Posterior& posterior,
                                  Runtime& runtime) {
  const std::size_t classes = votes.classes();
  std::vector<double> counts;
  assign_zeros(counts, classes * classes, runtime);
  for (ItemId item = 0; item < votes.items(); ++item) {
    const auto belief = posterior.row(item);
    for (const Vote& vote : votes.on(item)) {
      for (std::size_t c = 0; c < classes; ++c) counts[(c * classes) + vote.label] += belief[c];
      runtime.poll(classes);
    }
  }
  return counts;
}

}  // namespace

ConfusionModel random_model(const Votes& votes, std::uint64_t seed, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  ConfusionModel model{std::vector(classes, 1.0 / votes.classes()), {}};
  assign_zeros(model.confusion, votes.workers() * classes * classes, runtime);
  Random random(seed);
  for (std::size_t at = 0; at < model.confusion.size(); at += classes) {
    const auto row = std::span(model.confusion).subspan(at, classes);
    for (double& draw : row) draw = -std::log(1 - random.uniform());
    normalise(row);
    runtime.poll(classes);
  }
  return model;
}

std::optional<ConfusionModel> match_classes(const Votes& votes, const Fit& fit, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const auto order =
      greatest_trace_order(pooled_counts(votes, fit.posterior, runtime), classes, runtime);
  if (std::ranges::is_sorted(order)) return std::nullopt;
  const auto prior = fit.parameters.shared(kClassPriorBlock, classes);
  const auto rows = fit.parameters.per_worker(kConfusionBlock, votes.workers(), classes * classes);
  ConfusionModel model;
  for (const std::size_t former : order) model.prior.push_back(prior[former]);
  model.confusion.reserve(rows.size());
  for (std::size_t worker = 0; worker < votes.workers(); ++worker) {
    for (const std::size_t former : order) {
      const auto row = rows.subspan(((worker * classes) + former) * classes, classes);
      model.confusion.insert(model.confusion.end(), row.begin(), row.end());
      runtime.poll(classes);
    }
  }
  return model;
}

Fit fit_em_matched(const Problem& problem, const EmSettings& settings, ConfusionModel start,
                   Runtime& runtime) {
  const Votes& votes = problem.votes;
  Fit fit = fit_em(votes, settings, std::move(start), runtime);
  // Lone votes, pins and history all depend on the order, so at least one more round is needed.
  auto renamed = match_classes(votes, fit, runtime);
  if (!renamed) return fit;
  EmSettings remainder = settings;
  remainder.max_iter = std::max<std::int64_t>(1, settings.max_iter - fit.iterations);
  Fit second = fit_em(votes, remainder, std::move(renamed), runtime);
  second.iterations = std::min(settings.max_iter, fit.iterations + second.iterations);
  if (has_known_answers(problem) && fit.objective > second.objective) return fit;
  return second;
}

}  // namespace crowd
