#include <doctest/doctest.h>

#include <cmath>

#include "core/base/error.h"
#include "core/kinds/classes/methods/minimax/minimax_objective.h"
#include "core/math/lbfgs.h"
#include "tests/support/crowds.h"
#include "tests/support/numerics.h"

namespace crowd::test {
namespace {

using Truth = MinimaxObjective::Truth;

double rosenbrock(std::span<const double> x, std::span<double> gradient) {
  const double bend = x[1] - (x[0] * x[0]);
  gradient[0] = (-400 * x[0] * bend) - (2 * (1 - x[0]));
  gradient[1] = 200 * bend;
  return (100 * bend * bend) + ((1 - x[0]) * (1 - x[0]));
}

// The objective as the papers write it, with the centre and the learned prior.
double written_out(const Votes& votes, const MinimaxTerms& terms, std::span<const double> x) {
  const std::size_t classes = votes.classes();
  const std::size_t block = terms.ordinal ? 4 * (classes - 1) : classes * classes;
  const std::size_t centre = (votes.items() + votes.workers()) * block;
  const auto score = [&](std::size_t owner, std::size_t c, std::size_t k) {
    if (!terms.ordinal) return x[(owner * block) + (c * classes) + k];
    double sum = 0;
    for (std::size_t t = 1; t < classes; ++t) {
      sum += x[(owner * block) + (4 * (t - 1)) + (c >= t ? 2 : 0) + (k >= t ? 1 : 0)];
    }
    return sum;
  };
  double value = x[centre] * x[centre] / 2;
  for (std::size_t at = 0; at < centre; ++at) {
    const double penalty = at < votes.items() * block ? terms.item_penalty : terms.worker_penalty;
    value += penalty * x[at] * x[at] / 2;
  }
  double prior_total = 0;
  for (const double logit : x.last(classes)) prior_total += std::exp(logit);
  for (const double logit : x.last(classes)) value -= logit - std::log(prior_total);
  for (ItemId item = 0; item < votes.items(); ++item) {
    double chance = 0;
    for (ClassId c = 0; c < classes; ++c) {
      double joint = std::exp(x[centre + 1 + c]) / prior_total;
      for (const Vote& vote : votes.on(item)) {
        const auto odds = [&](ClassId k) {
          return std::exp(score(item, c, k) + score(votes.items() + vote.worker, c, k) +
                          (c == k ? x[centre] : 0));
        };
        double total = 0;
        for (ClassId k = 0; k < classes; ++k) total += odds(k);
        joint *= odds(vote.label) / total;
      }
      if (votes.gold(item) == kNoClass || votes.gold(item) == c) chance += joint;
    }
    value -= std::log(chance);
  }
  return value;
}

}  // namespace

TEST_CASE("L-BFGS finds the bottom of Rosenbrock's valley") {
  Runtime runtime;
  std::vector<double> x{-1.2, 1};
  const auto result = minimise(rosenbrock, x, std::vector<float>{1, 1}, {1000, 1e-15}, runtime);
  CHECK(result.converged);
  CHECK(largest_gap(x, std::vector{1.0, 1.0}) < 1e-6);
}

TEST_CASE("L-BFGS leaves a variable of scale 0 alone, and tol=0 runs every round") {
  Runtime runtime;
  std::vector<double> x{-1.5, 1};
  const auto result = minimise(rosenbrock, x, std::vector<float>{0, 1}, {40, 0}, runtime);
  CHECK(x[0] == -1.5);
  CHECK(x[1] == doctest::Approx(2.25));
  CHECK(result.iterations == 40);
  CHECK(!result.converged);
}

TEST_CASE("L-BFGS backs away from where the function is not a number") {
  const auto barrier = [](std::span<const double> x, std::span<double> gradient) {
    gradient[0] = 100 - (1 / x[0]);
    return (100 * x[0]) - std::log(x[0]);
  };
  Runtime runtime;
  std::vector<double> x{1.3};
  CHECK(minimise(barrier, x, std::vector<float>{1}, {100, 1e-14}, runtime).converged);
  CHECK(x[0] == doctest::Approx(0.01).epsilon(1e-6));
}

TEST_CASE("L-BFGS stays put and reports no convergence when no step helps") {
  const auto misleading = [](std::span<const double> x, std::span<double> gradient) {
    gradient[0] = -1;
    return x[0];
  };
  Runtime runtime;
  std::vector<double> x{5};
  CHECK(!minimise(misleading, x, std::vector<float>{1}, {100, 1e-9}, runtime).converged);
  CHECK(x[0] == doctest::Approx(5).epsilon(1e-14));
}

TEST_CASE("L-BFGS needs few rounds when its scale matches a badly conditioned bowl") {
  std::vector<float> scale(70'001);
  for (std::size_t i = 0; i < scale.size(); ++i) scale[i] = std::exp2(-static_cast<float>(i % 30));
  const auto bowl = [&](std::span<const double> x, std::span<double> gradient) {
    double value = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      gradient[i] = 3 * x[i] / scale[i];
      value += gradient[i] * x[i] / 2;
    }
    return value;
  };
  Runtime runtime;
  std::vector<double> x = normal_draws(scale.size(), 1);
  minimise(bowl, x, scale, {6, 0}, runtime);
  CHECK(largest_gap(x, std::vector<double>(x.size())) < 1e-6);
}

TEST_CASE("minimax: the objective equals its formula, and its gradient central differences") {
  Runtime runtime;
  for (const std::uint32_t classes : {2, 3, 4, 5}) {
    for (const int variant : {0, 1, 2, 3}) {
      INFO(classes, " classes, variant ", variant);
      const Votes votes = ragged_votes(classes);
      const bool additions = variant >= 2;
      const MinimaxTerms terms{variant % 2 == 1, additions, additions, 0.7, 1.3};
      const auto check_gradients = [](MinimaxObjective& objective) {
        for (const Truth truth : {Truth::latent, Truth::vote_shares}) {
          const auto function = [&](std::span<const double> at, std::span<double> gradient) {
            return objective.evaluate(at, truth, gradient);
          };
          CHECK(gradient_error(function, normal_draws(objective.variables(), 3)) < 1e-7);
        }
      };
      MinimaxObjective objective(votes, terms, nullptr, runtime);
      check_gradients(objective);
      if (additions) {
        const auto x = normal_draws(objective.variables(), 4);
        CHECK(objective.evaluate(x, Truth::latent, {}) ==
              doctest::Approx(written_out(votes, terms, x)).epsilon(1e-12));
      }
      const ConfusionModel known = objective.model();
      MinimaxObjective items_only(votes, terms, &known, runtime);
      check_gradients(items_only);
    }
  }
}

TEST_CASE("minimax: with two classes the ordinal method is the nominal one") {
  const Votes votes = simulated({.items = 200, .classes = 2, .spammers = 2}).votes;
  const Fit nominal = fit_with("minimax_entropy", votes, "form=published");
  const Fit ordinal = fit_with("ordinal_minimax_entropy", votes);
  CHECK(*ordinal.objective == doctest::Approx(*nominal.objective).epsilon(1e-9));
  for (ItemId item = 0; item < votes.items(); ++item) {
    CHECK(largest_gap(ordinal.posterior.row(item), nominal.posterior.row(item)) < 1e-4);
  }
}

TEST_CASE("minimax: only the centered form learns the prior, and only under a dominant label") {
  const LabelSet set = simulated({.items = 600, .classes = 2});
  std::vector<ItemId> skewed;
  for (ItemId item = 0; item < set.votes.items(); ++item) {
    if (set.truth[item] == 0 || item % 10 == 0) skewed.push_back(item);
  }
  const auto first_share = [](const Votes& votes, const char* options) {
    return fit_with("minimax_entropy", votes, options).parameters.shared(kClassPriorBlock, 2)[0];
  };
  CHECK(first_share(set.votes, "") == 0.5);
  CHECK(first_share(set.votes.subset(skewed), "") > 0.8);
  CHECK(first_share(set.votes.subset(skewed), "form=published") == 0.5);
}

TEST_CASE("minimax: a fit that the penalty flattens gives the vote shares and advice that helps") {
  const LabelSet set = simulated({.items = 100, .workers = 50, .classes = 8});
  const Fit flat = fit_with("minimax_entropy", set.votes, "form=published");
  REQUIRE(flat.notes.size() == 1);
  CHECK(flat.notes[0].find("form=centered") != std::string::npos);
  const Posterior shares = fit_with("majority", set.votes).posterior;
  CHECK((flat.posterior == shares));
  CHECK((make_context().predict("minimax_entropy", set.votes, flat.parameters) == shares));
  const Fit centered = fit_with("minimax_entropy", set.votes, "form=centered");
  CHECK(centered.notes.empty());
  CHECK(error_percent(centered.posterior, set.truth) < 20);
}

TEST_CASE("minimax: hundreds of classes are refused before anything is allocated") {
  const Votes votes = simulated({.items = 2000, .classes = 300}).votes;
  CHECK_THROWS_WITH_AS(make_context({.max_memory = 4e9}).fit("minimax_entropy", {votes}),
                       doctest::Contains("max_memory"), Error);
}

}  // namespace crowd::test
