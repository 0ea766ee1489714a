#include "core/kinds/classes/model/confusion.h"

#include "core/kinds/classes/model/expectation.h"

namespace crowd {

ConfusionModel ConfusionModel::read(const Parameters& parameters, const Votes& votes) {
  const std::size_t classes = votes.classes();
  const auto confusion = parameters.per_worker(kConfusionBlock, votes.workers(), classes * classes);
  ConfusionModel model{std::vector(classes, 1.0 / votes.classes()),
                       {confusion.begin(), confusion.end()}};
  if (parameters.has(kClassPriorBlock)) {
    std::ranges::copy(parameters.shared(kClassPriorBlock, classes), model.prior.begin());
  }
  return model;
}

void ConfusionModel::write(Parameters& parameters) && {
  parameters.set_per_worker(kConfusionBlock, prior.size() * prior.size(), std::move(confusion));
  parameters.set_shared(kClassPriorBlock, std::move(prior));
}

ConfusionModel expected_counts(const Votes& votes, const Posterior& posterior, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  ConfusionModel counts{std::vector<double>(classes),
                        std::vector<double>(votes.workers() * classes * classes)};
  std::vector<double> belief(classes);
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(classes * votes.on(item).size());
    for (ClassId k = 0; k < classes; ++k) {
      belief[k] = posterior.probability(item, k);
      counts.prior[k] += belief[k];
    }
    for (const auto [worker, label] : votes.on(item)) {
      double* const column = &counts.confusion[(worker * classes * classes) + label];
      for (ClassId k = 0; k < classes; ++k) column[k * classes] += belief[k];
    }
  }
  return counts;
}

Posterior bayes_posterior(const Votes& votes, const ConfusionModel& model, Runtime& runtime) {
  Posterior posterior = Posterior::dense(votes.items(), votes.classes());
  Expectation(votes, LoneVotes::counted, runtime).run(model, nullptr, &posterior);
  return posterior;
}

double log_likelihood(const Votes& votes, const ConfusionModel& model, Runtime& runtime) {
  return Expectation(votes, LoneVotes::counted, runtime).run(model, nullptr, nullptr);
}

}  // namespace crowd
