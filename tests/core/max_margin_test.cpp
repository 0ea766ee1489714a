// The max-margin methods' options and warm starts.

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "core/kinds/classes/methods/margin/tuning.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/voting.h"
#include "tests/support/crowds.h"

namespace crowd::test {
namespace {

constexpr std::array kJointMethods = {"crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"};
constexpr CrowdDesign kCrowd{.items = 600, .workers = 20, .classes = 3, .spammers = 4, .seed = 3};

const std::vector<double>& block(const Fit& fit, const char* name) {
  return fit.parameters.blocks().at(name).values;
}

std::vector<ClassId> hard_labels(const Fit& fit) {
  Runtime runtime;
  return best_labels(fit.posterior, runtime);
}

std::vector<ItemId> first_items(std::size_t count) {
  std::vector<ItemId> items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

// The first `settled` items keep their labels from `earlier`.
Fit update(std::string_view method, const Votes& votes, const Fit& earlier, std::size_t settled,
           std::string_view options = "") {
  WarmStart start{earlier.parameters, hard_labels(earlier)};
  start.settled.resize(settled);
  start.settled.resize(votes.items(), kNoClass);
  return make_context().fit(method, {votes, Options::parse(options), &start});
}

double agreement(const Fit& first, const Fit& second) {
  return 1 - (error_percent(first.posterior, hard_labels(second)) / 100);
}

// The matrices that `labels` imply, with one pseudo-vote per cell.
ConfusionModel model_of(const Votes& votes, std::span<const ClassId> labels) {
  Posterior certain = Posterior::dense(votes.items(), votes.classes());
  for (ItemId item = 0; item < votes.items(); ++item) certain.pin(item, labels[item]);
  Runtime runtime;
  return smoothed(expected_counts(votes, certain, runtime), 1);
}

double surprise_of(const Votes& votes, const std::vector<ClassId>& labels) {
  Runtime runtime;
  ConfusionModel model = model_of(votes, labels);
  std::ranges::fill(model.prior, 1.0);
  return -log_likelihood(votes.with_gold(labels), model, runtime);
}

void check_counts_each_vote_once(const Fit& fit, const Votes& votes) {
  const auto counts = votes.count_by_worker();
  CHECK(block(fit, "counted") == std::vector<double>(counts.begin(), counts.end()));
}

}  // namespace

TEST_CASE("max-margin: weighted_majority's weights follow the agreement, below zero too") {
  const Votes votes = votes_from_lists({{{0, 0}, {1, 0}, {2, 1}}, {{0, 2}, {1, 2}, {2, 0}}}, 4, 3);
  CHECK(block(fit_with("weighted_majority", votes), "weight") == std::vector<double>{2, 2, -1, 0});
}

TEST_CASE("max-margin: gold turns the weights round") {
  // Workers 0 and 1 are always wrong, and outvote worker 2.
  std::vector<std::vector<Vote>> lists;
  std::vector<ClassId> truth;
  for (ClassId item = 0; item < 60; ++item) {
    lists.push_back({{0, 1 - (item % 2)}, {1, 1 - (item % 2)}, {2, item % 2}});
    truth.push_back(item % 2);
  }
  std::vector<ClassId> gold = truth;
  std::fill(gold.begin() + 45, gold.end(), kNoClass);
  const Votes votes = votes_from_lists(lists, 3, 2).with_gold(gold);
  for (const char* method :
       {"weighted_majority", "m3v", "crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"}) {
    INFO(std::string(method));
    const Fit fit = fit_with(method, votes);
    CHECK(error_percent(fit.posterior, truth) == 0);
    CHECK(block(fit, "weight")[2] > block(fit, "weight")[0] + block(fit, "weight")[1]);
  }
}

TEST_CASE("max-margin: thousands of classes need no table of classes") {
  const LabelSet set = simulated({.items = 1000, .workers = 30, .classes = 3000});
  for (const char* method : {"weighted_majority", "m3v"}) {
    const Fit fit = make_context({.max_memory = 1e6}).fit(method, {set.votes});
    CHECK(fit.posterior.bytes() < 32 * set.votes.size());
    CHECK(error_percent(fit.posterior, set.truth) < 10);
  }
}

TEST_CASE(
    "max-margin: the posterior is the softmax of the scores, and the evidence sums to its "
    "log-odds") {
  for (const std::uint32_t classes : {2, 4, 7, 10}) {
    const Votes votes = simulated({.items = 50, .classes = classes}).votes;
    const Fit fit = fit_with("crowdsvm", votes);
    Runtime runtime;
    const Posterior bayes =
        bayes_posterior(votes, ConfusionModel::read(fit.parameters, votes), runtime);
    for (ItemId item = 0; item < votes.items(); ++item) {
      std::vector<double> scores(classes);
      for (const auto [worker, label] : votes.on(item))
        scores[label] += block(fit, "weight")[worker];
      const auto loss = [&](ClassId label) {
        std::vector<double> others = scores;
        others[label] = -HUGE_VAL;
        return 0.25 * std::max(0.0, 3 - scores[label] + std::ranges::max(others));
      };
      const ClassId last = classes - 1;
      const double log_odds = std::log(bayes.probability(item, 0) / bayes.probability(item, last)) -
                              loss(0) + loss(last);
      CHECK(std::log(fit.posterior.probability(item, 0) / fit.posterior.probability(item, last)) ==
            doctest::Approx(log_odds));
      std::vector<double> evidence(votes.on(item).size());
      vote_evidence(find_estimator("crowdsvm"), votes, fit, {item, 0, last}, evidence);
      CHECK(std::accumulate(evidence.begin(), evidence.end(), 0.0) == doctest::Approx(log_odds));
    }
  }
}

TEST_CASE("max-margin: soft counts are those of the last round's probabilities") {
  const Votes votes = simulated(kCrowd).votes;
  Runtime runtime;
  const Fit first = fit_with("crowdsvm", votes, "counts=soft, max_iter=1");
  const Fit second = fit_with("crowdsvm", votes, "counts=soft, max_iter=2");
  CHECK(block(second, "confusion") ==
        smoothed(expected_counts(votes, first.posterior, runtime), 1).confusion);
}

TEST_CASE(
    "max-margin: a learned class prior helps with a rare class, where the hinge leaves it room") {
  const LabelSet all = simulated({.items = 4000, .classes = 2, .votes_per_item = 5});
  std::vector<ItemId> items;
  std::vector<ClassId> truth;
  for (ItemId item = 0; item < all.votes.items(); ++item) {
    if (all.truth[item] == 1 && item % 10 != 0) continue;
    items.push_back(item);
    truth.push_back(all.truth[item]);
  }
  for (const char* method : kJointMethods) {
    INFO(std::string(method));
    const Fit uniform = fit_with(method, all.votes.subset(items), "c=0.01");
    const Fit learned = fit_with(method, all.votes.subset(items), "c=0.01, class_prior=learned");
    CHECK(block(uniform, "class_prior")[1] == doctest::Approx(0.5));
    CHECK(std::abs(block(learned, "class_prior")[1] - (1.0 / 11)) < 0.03);
    CHECK(error_percent(learned.posterior, truth) < error_percent(uniform.posterior, truth));
  }
}

TEST_CASE("max-margin: history outweighs a majority") {
  const Votes votes = votes_from_lists({{{0, 0}, {1, 0}, {2, 1}}}, 3, 2);
  const std::vector<double> history{50, 50, 50, 50, 50, 50, 50, 50, 100, 0, 0, 100};
  for (const char* method : kJointMethods) {
    CHECK(make_context().fit(method, {votes, {}, nullptr, history}).posterior.verdict(0).label ==
          1);
  }
}

TEST_CASE("max-margin: the ends of every option's range give finite results") {
  const Votes votes =
      simulated({.items = 12, .workers = 8, .classes = 3, .votes_per_item = 2}).votes;
  for (const char* method : {"crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"}) {
    for (int corner = 0; corner < 32; ++corner) {
      Options options = Options::parse("max_iter=3, class_prior=learned");
      for (int bit = 0; const OptionSpec& spec : find_estimator(method).options) {
        if (spec.type != OptionType::real || spec.name == "tol") continue;
        options.set(spec.name, (corner >> bit++) % 2 == 0 ? spec.min : spec.max);
      }
      if (corner >= 16 && method != std::string_view("gibbs_crowdsvm")) break;
      if (corner >= 16) options.set("sampler", "slice");
      INFO(std::string(method), options.to_json());
      const Fit fit = fit_with(method, votes, options.to_json());
      const auto& weights = block(fit, "weight");
      CHECK(std::isfinite(
          std::accumulate(weights.begin(), weights.end(), fit.objective.value_or(0))));
      const auto row = fit.posterior.row(0);
      CHECK(std::accumulate(row.begin(), row.end(), 0.0) == doctest::Approx(1));
    }
  }
}

TEST_CASE("max-margin: tune=likelihood keeps the grid's least surprising fit, on any threads") {
  const Votes votes = simulated({.items = 150, .workers = 12, .classes = 3, .spammers = 3}).votes;
  for (const char* method : {"m3v", "crowdsvm", "gibbs_crowdsvm", "online_crowdsvm"}) {
    INFO(std::string(method));
    const Fit tuned = fit_with(method, votes, "tune=likelihood", 3);
    CHECK((tuned.posterior == fit_with(method, votes, tuned.chosen.to_json()).posterior));
    const double least = surprise_of(votes, hard_labels(tuned));
    Runtime runtime;
    CHECK(label_log_loss(votes, hard_labels(tuned), 1, runtime) == doctest::Approx(least));
    for (int power = -8; power <= 0; ++power) {
      for (const double margin : {1, 3, 5}) {
        const Options cell = Options().set("c", std::ldexp(1, power)).set("margin", margin);
        CHECK(surprise_of(votes, hard_labels(fit_with(method, votes, cell.to_json()))) >=
              least - 1e-6);
      }
    }
    const Fit later = update(method, votes.subset(first_items(20)), tuned, 10, "tune=likelihood");
    CHECK(later.chosen.to_json() == tuned.chosen.to_json());
  }
}

TEST_CASE("max-margin: the sampler follows its seed and its schedule") {
  const Votes votes = simulated({}).votes;
  const auto gibbs = [&](const char* options) {
    return fit_with("gibbs_crowdsvm", votes, options);
  };
  CHECK((gibbs("seed=1").posterior == gibbs("seed=1").posterior));
  CHECK((gibbs("seed=1").posterior != gibbs("seed=2").posterior));
  CHECK(gibbs("samples=7, burn_in=0").iterations == 7);
  CHECK((gibbs("max_iter=10").posterior == gibbs("samples=8, burn_in=2").posterior));
  CHECK(gibbs("max_iter=70").iterations == 50);
  CHECK(gibbs("max_iter=70, tol=0").iterations == 70);
  // The chain is the same whatever is dropped, so the probabilities are means over sweeps.
  const auto chance = [&](const char* options) {
    return gibbs(options).posterior.probability(0, 0);
  };
  CHECK(2 * chance("burn_in=0, samples=2") ==
        doctest::Approx(chance("burn_in=0, samples=1") + chance("burn_in=1, samples=1"))
            .epsilon(1e-12));
}

TEST_CASE("max-margin: after 1% new items a warm crowdsvm agrees with a cold one") {
  const Votes votes = simulated({.items = 30000, .workers = 150, .classes = 4}).votes;
  const Fit cold = fit_with("crowdsvm", votes);
  const Fit warm =
      update("crowdsvm", votes, fit_with("crowdsvm", votes.subset(first_items(29700))), 29700);
  CHECK(agreement(warm, cold) >= 0.99);
  CHECK(warm.iterations < cold.iterations);
  CHECK(warm.objective.value_or(NAN) ==
        doctest::Approx(cold.objective.value_or(NAN)).epsilon(1e-3));
}

TEST_CASE("max-margin: a warm crowdsvm recovers from weights that are far off") {
  const Votes votes = simulated(kCrowd).votes;
  const Fit cold = fit_with("crowdsvm", votes);
  Fit inflated = cold;
  std::vector<double> weights = block(cold, "weight");
  for (double& weight : weights) weight *= 8;
  inflated.parameters.set_per_worker("weight", 1, weights);
  const Fit warm = update("crowdsvm", votes, inflated, votes.items());
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    CHECK(std::abs(block(warm, "weight")[worker] - block(cold, "weight")[worker]) < 0.2);
  }
}

TEST_CASE("max-margin: a stream of updates counts each vote once") {
  const LabelSet set = simulated(kCrowd);
  Fit fit = fit_with("online_crowdsvm", set.votes.subset(first_items(100)));
  for (std::size_t items = 200; items <= 600; items += 100) {
    // The last 30 of the earlier items come again, as if they had been edited.
    const Votes votes = set.votes.subset(first_items(items));
    fit = update("online_crowdsvm", votes, fit, items - 130);
    check_counts_each_vote_once(fit, votes);
  }
  CHECK(agreement(fit, fit_with("crowdsvm", set.votes)) > 0.95);

  const Fit idle = update("online_crowdsvm", set.votes, fit, 600);
  CHECK((idle.parameters == fit.parameters));
  CHECK((idle.posterior == fit.posterior));

  const Votes rest = set.votes.subset(first_items(400));
  const Fit after_deletion = update("online_crowdsvm", rest, fit, 400);
  CHECK(block(after_deletion, "confusion") == model_of(rest, hard_labels(fit)).confusion);
  CHECK(block(after_deletion, "weight") == block(fit, "weight"));
}

TEST_CASE(
    "max-margin: an online update starts from the stored weights and moves only its voters'") {
  const Votes votes = votes_from_lists({{{0, 0}, {1, 0}}, {{0, 1}, {2, 1}}, {{1, 1}}}, 3, 2);
  const Fit before = fit_with("online_crowdsvm", votes.subset(first_items(2)));
  std::vector<double> expected = block(before, "weight");
  expected[1] += 0.25;  // c * prior_variance, since the new item misses the margin.
  CHECK(block(update("online_crowdsvm", votes, before, 2), "weight") == expected);
}

}  // namespace crowd::test
