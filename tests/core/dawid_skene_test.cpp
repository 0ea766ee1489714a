#include <doctest/doctest.h>

#include <cmath>

#include "core/kinds/classes/model/confusion.h"
#include "tests/support/crowds.h"

namespace crowd::test {

TEST_CASE("the fused pass equals Bayes' rule written out, for every vector width") {
  for (const std::uint32_t classes : {2, 4, 5, 8, 11}) {
    // 400 votes on an item take the path that guards against underflow.
    for (const std::uint32_t votes_per_item : {3, 400}) {
      const LabelSet set = simulated(
          {.items = 20, .workers = 400, .classes = classes, .votes_per_item = votes_per_item});
      Runtime runtime;
      const ConfusionModel model = smoothed(
          expected_counts(set.votes, fit_with("majority", set.votes).posterior, runtime), 0.01);
      const Posterior posterior = bayes_posterior(set.votes, model, runtime);
      double expected_log_likelihood = 0;
      for (ItemId item = 0; item < set.votes.items(); ++item) {
        std::vector<long double> joint(model.prior.begin(), model.prior.end());
        long double total = 0;
        for (std::size_t k = 0; k < classes; ++k) {
          for (const auto [worker, label] : set.votes.on(item)) {
            joint[k] *= model.confusion[(((std::size_t{worker} * classes) + k) * classes) + label];
          }
          total += joint[k];
        }
        expected_log_likelihood += static_cast<double>(std::log(total));
        for (ClassId k = 0; k < classes; ++k) {
          CHECK(std::abs(posterior.probability(item, k) - (joint[k] / total)) < 1e-10);
        }
      }
      CHECK(log_likelihood(set.votes, model, runtime) ==
            doctest::Approx(expected_log_likelihood).epsilon(1e-12));
    }
  }
}

TEST_CASE("EM never lowers its objective, and tol=0 runs exactly max_iter rounds") {
  const LabelSet set = simulated({.items = 200, .spammers = 3});
  double previous = -HUGE_VAL;
  for (int rounds = 1; rounds <= 12; ++rounds) {
    const Fit fit = fit_with("dawid_skene", set.votes, "tol=0, max_iter=" + std::to_string(rounds));
    CHECK(fit.iterations == rounds);
    CHECK(fit.objective.value_or(NAN) >= previous);
    previous = fit.objective.value_or(NAN);
  }
}

TEST_CASE("the baselines reach their published errors on web") {
  const auto web = public_set("web");
  if (!web) return;
  const auto error = [&](const char* method) {
    return error_percent(fit_with(method, web->votes).posterior, web->truth);
  };
  CHECK(std::abs(error("majority") - 26.93) < 0.005);
  CHECK(error("dawid_skene") <= 17.3);
  CHECK(error("dawid_skene_prior") <= 13.6);
}

}  // namespace crowd::test
