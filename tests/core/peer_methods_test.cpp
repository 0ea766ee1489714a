// The peers' estimators against their equations, written out plainly. tests/reference compares them
// with Crowd-Kit, and tests/sql/test_peer_methods.py with its errors on the public sets.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/text.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/voting.h"
#include "core/math/probability.h"
#include "core/math/special.h"
#include "core/port/simd.h"
#include "tests/support/crowds.h"

namespace crowd::test {
namespace {

using Numbers = std::vector<double>;

// A crowd with two spammers, and every seventh item pinned.
Votes pinned_crowd(std::uint32_t classes) {
  const LabelSet set =
      simulated({.items = 150, .workers = 9, .classes = classes, .spammers = 2, .seed = classes});
  std::vector<ClassId> gold(set.truth.size(), kNoClass);
  for (ItemId item = 0; item < gold.size(); item += 7) gold[item] = set.truth[item];
  return set.votes.with_gold(gold);
}

const Numbers& block(const Fit& fit, const std::string& name) {
  return fit.parameters.blocks().at(name).values;
}

double largest_gap(const Numbers& first, const Numbers& second) {
  REQUIRE(first.size() == second.size());
  double gap = 0;
  for (std::size_t at = 0; at < first.size(); ++at) {
    const double here = std::abs(first[at] - second[at]);
    gap = std::isnan(here) ? HUGE_VAL : std::max(gap, here);
  }
  return gap;
}

double sum(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// One round of EBCC in double precision: the next log_vote block, and the class probabilities.
std::pair<Numbers, Numbers> ebcc_round(const Votes& votes, const Fit& fit, std::size_t subtypes) {
  const std::size_t classes = votes.classes();
  const std::size_t kinds = classes * subtypes;
  const Numbers& log_vote = block(fit, "log_vote");
  const auto cell = [&](std::size_t worker, std::size_t given, std::size_t kind) {
    return (((worker * classes) + given) * kinds) + kind;
  };
  Numbers counts(log_vote.size());
  Numbers probabilities;
  for (ItemId item = 0; item < votes.items(); ++item) {
    Numbers belief = block(fit, "log_kind");
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      for (const auto [worker, label] : votes.on(item)) {
        belief[kind] += log_vote[cell(worker, label, kind)];
      }
      if (votes.gold(item) != kNoClass && votes.gold(item) != kind / subtypes) belief[kind] = -1e9;
    }
    softmax(belief);
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      for (const auto [worker, label] : votes.on(item)) {
        counts[cell(worker, label, kind)] += belief[kind];
      }
      if (kind % subtypes == 0) probabilities.push_back(sum({&belief[kind], subtypes}));
    }
  }
  for (std::size_t worker = 0; worker < votes.workers(); ++worker) {
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      double total = 0;
      for (std::size_t given = 0; given < classes; ++given) {
        total += counts[cell(worker, given, kind)] += given == kind / subtypes ? 4 : 1;
      }
      for (std::size_t given = 0; given < classes; ++given) {
        double& count = counts[cell(worker, given, kind)];
        count = digamma(count) - digamma(total);
      }
    }
  }
  return {counts, probabilities};
}

Numbers all_probabilities(const Posterior& posterior) {
  Numbers all;
  for (ItemId item = 0; item < posterior.items(); ++item) {
    for (ClassId k = 0; k < posterior.classes(); ++k) all.push_back(posterior.probability(item, k));
  }
  return all;
}

// The confusion matrices under which a vote for `label` has the given weight.
template <class Weight>
ConfusionModel as_confusion(const Votes& votes, Numbers prior, const Weight& weight) {
  ConfusionModel model{std::move(prior), {}};
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    for (ClassId truth = 0; truth < votes.classes(); ++truth) {
      for (ClassId label = 0; label < votes.classes(); ++label) {
        const double odds = std::exp(weight(worker, label));
        model.confusion.push_back((label == truth ? odds : 1) / (odds + votes.classes() - 1));
      }
    }
  }
  return model;
}

}  // namespace

TEST_CASE("peers: the special functions match libm") {
  CHECK(digamma(1) == doctest::Approx(-std::numbers::egamma).epsilon(1e-10));
  for (int step = 0; step < 300; ++step) {
    const auto x = static_cast<float>(1e-3 * std::pow(1.1, step));
    const double slope = (std::lgamma(x * 1.00001) - std::lgamma(x * 0.99999)) / (2e-5 * x);
    CHECK(digamma(x) == doctest::Approx(slope).epsilon(1e-7));
    CHECK(simd_digamma(F32x8{} + x)[3] == doctest::Approx(slope).epsilon(2e-6));
    CHECK(simd_log(F32x8{} + x)[5] == doctest::Approx(std::log(x)).epsilon(1e-6));
    const float exponent = -0.2F * static_cast<float>(step);
    CHECK(std::abs((simd_exp(F32x8{} + exponent)[7] / std::exp(exponent)) - 1) < 1e-6);
  }
}

TEST_CASE("peers: an ebcc round follows the mean-field equations at every row width") {
  for (const auto& [classes, subtypes] :
       {std::pair(2U, 10U), {3, 10}, {4, 10}, {5, 10}, {6, 10}, {3, 1}, {3, 7}}) {
    INFO(classes, " classes, ", subtypes, " subtypes");
    const Votes votes = pinned_crowd(classes);
    const Fit third = fit_with("ebcc", votes, concat("max_iter=3, tol=0, subtypes=", subtypes));
    const Fit fourth = fit_with("ebcc", votes, concat("max_iter=4, tol=0, subtypes=", subtypes));
    const auto [log_vote, probabilities] = ebcc_round(votes, third, subtypes);
    CHECK(largest_gap(probabilities, all_probabilities(third.posterior)) < 1e-5);
    CHECK(largest_gap(log_vote, block(fourth, "log_vote")) < 1e-4);
  }
}

TEST_CASE("peers: no round lowers the objective, and more starts never do") {
  const Votes votes = pinned_crowd(3);
  for (const std::string method : {"ebcc", "mace", "one_coin"}) {
    INFO(method);
    Numbers objectives;
    for (int rounds = 1; rounds <= 12; ++rounds) {
      objectives.push_back(*fit_with(method, votes, concat("tol=0, max_iter=", rounds)).objective);
      if (rounds > 1) CHECK(objectives.back() > objectives[rounds - 2] - 1e-4);
    }
    CHECK(objectives.back() > objectives.front());
  }
  Numbers gains;
  for (int seed = 0; seed < 4; ++seed) {
    gains.push_back(*fit_with("ebcc", votes, concat("starts=4, seed=", seed)).objective -
                    *fit_with("ebcc", votes, concat("seed=", seed)).objective);
  }
  CHECK(std::ranges::min(gains) >= 0);
  CHECK(std::ranges::max(gains) > 0);
  CHECK(*fit_with("mace", votes, "starts=4").objective >= *fit_with("mace", votes).objective);
}

TEST_CASE("peers: bwa stops at a fixed point of the paper's updates") {
  const Votes votes = pinned_crowd(2).with_gold({});
  const Fit fit = fit_with("bwa", votes, "tol=1e-12");
  Runtime runtime;
  const Posterior shares = vote_shares(votes, Posterior::compact(votes), runtime);
  const auto counts = votes.count_by_worker();
  Numbers errors(votes.workers());
  double prior_error = 0;
  double mean = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    const double z = fit.posterior.probability(item, 1);
    mean += z / votes.items();
    for (const auto [worker, label] : votes.on(item)) {
      errors[worker] += (z - label) * (z - label);
      prior_error +=
          15 * 2 * shares.row(item)[0] * shares.row(item)[1] / static_cast<double>(votes.size());
    }
  }
  for (ItemId item = 0; item < votes.items(); ++item) {
    double weighted = mean;
    double weight = 1;
    for (const auto [worker, label] : votes.on(item)) {
      const double precision = (15 + counts[worker]) / (prior_error + errors[worker]);
      weighted += precision * label;
      weight += precision;
    }
    CHECK(fit.posterior.probability(item, 1) == doctest::Approx(weighted / weight).epsilon(1e-9));
  }
}

TEST_CASE("peers: one_coin is EM for its confusion matrices, with dense and with sparse rows") {
  for (const std::uint32_t classes : {3U, 20U}) {
    const Votes votes = pinned_crowd(classes);
    const Fit fit = fit_with("one_coin", votes, "tol=0, max_iter=300");
    const ConfusionModel model =
        as_confusion(votes, block(fit, "class_prior"),
                     [&](WorkerId worker, ClassId) { return block(fit, "weight")[worker]; });
    Runtime runtime;
    CHECK(*fit.log_likelihood == doctest::Approx(log_likelihood(votes, model, runtime)));
    const ConfusionModel counts =
        expected_counts(votes, bayes_posterior(votes, model, runtime), runtime);
    CHECK(largest_gap(smoothed(counts, 0.1).prior, model.prior) < 1e-8);
    for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
      const std::size_t matrix = worker * classes * classes;
      double right = 0.1;
      for (ClassId k = 0; k < classes; ++k) right += counts.confusion[matrix + (k * (classes + 1))];
      CHECK(model.confusion[matrix] ==
            doctest::Approx(right / (votes.count_by_worker()[worker] + 0.2)));
    }
  }
}

TEST_CASE("peers: mace stops at a fixed point of the variational updates") {
  const Votes votes = pinned_crowd(3);
  const Fit fit = fit_with("mace", votes, "tol=0, max_iter=2000");
  const Numbers& weights = block(fit, "vote_weight");
  Runtime runtime;
  const Posterior posterior = bayes_posterior(
      votes,
      as_confusion(votes, Numbers(3, 1.0 / 3),
                   [&](WorkerId worker, ClassId label) { return weights[(3 * worker) + label]; }),
      runtime);
  CHECK(largest_gap(all_probabilities(posterior), all_probabilities(fit.posterior)) < 1e-9);
  Numbers known(votes.workers());
  Numbers guessed(weights.size());
  for (ItemId item = 0; item < votes.items(); ++item) {
    for (const auto [worker, label] : votes.on(item)) {
      const std::size_t cell = (3 * worker) + label;
      const double knew = posterior.probability(item, label) * (1 - std::exp(-weights[cell]));
      known[worker] += knew;
      guessed[cell] += 1 - knew;
    }
  }
  for (std::size_t cell = 0; cell < weights.size(); ++cell) {
    const double guesses = sum({&guessed[cell / 3 * 3], 3});
    const double knows = std::exp(digamma(0.5 + known[cell / 3]));
    const double guesses_this =
        std::exp(digamma(0.5 + guesses) + digamma(10 + guessed[cell]) - digamma(30 + guesses));
    CHECK(weights[cell] == doctest::Approx(std::log(1 + (knows / guesses_this))));
  }
}

TEST_CASE("peers: the skills of a small crowd, worked out by hand") {
  // Worker 2 is outvoted twice; the last item is a tie between workers 0 and 2.
  const Votes votes = votes_from_lists(
      {{{0, 0}, {1, 0}, {2, 1}}, {{0, 1}, {1, 1}, {2, 0}}, {{1, 1}, {2, 1}}, {{0, 1}, {2, 0}}}, 3,
      2);
  const Fit wawa = fit_with("wawa", votes);
  CHECK(largest_gap(block(wawa, "weight"), {2.5 / 3, 1, 1.5 / 4}) < 1e-12);
  CHECK(wawa.posterior.probability(3, 1) == doctest::Approx(20.0 / 29));
  CHECK(largest_gap(block(fit_with("zero_based_skill", votes), "weight"), {1, 1, 0.25}) < 1e-12);

  const Fit gold = fit_with("gold_majority", votes.with_gold({kNoClass, kNoClass, kNoClass, 0}));
  CHECK(block(gold, "weight") == Numbers{0, 0.5, 1});
  CHECK(gold.posterior.verdict(0).label == 1);
  CHECK(gold.notes ==
        std::vector<std::string>{"1 worker met no gold item and got the crowd's accuracy"});
}

TEST_CASE("peers: a worker who always lies gets a negative weight") {
  const LabelSet set = simulated({.items = 400, .workers = 7, .classes = 2, .seed = 3});
  std::vector<std::vector<Vote>> lists;
  for (ItemId item = 0; item < set.votes.items(); ++item) {
    lists.emplace_back(set.votes.on(item).begin(), set.votes.on(item).end());
    lists.back().push_back({7, 1 - set.truth[item]});
  }
  for (const std::string method : {"one_coin", "glad", "kos", "mmsr"}) {
    INFO(method);
    const Fit fit = fit_with(method, votes_from_lists(lists, 8, 2));
    CHECK(block(fit, "weight")[7] < 0);
    CHECK(error_percent(fit.posterior, set.truth) < 5);
  }
}

TEST_CASE("peers: where workers never overlap, each vote stands") {
  const Votes votes = votes_from_lists({{{0, 0}}, {{1, 1}}, {{1, 0}}, {{2, 1}}}, 3, 2);
  for (const std::string method :
       {"ebcc", "bwa", "one_coin", "glad", "mace", "wawa", "zero_based_skill", "kos", "mmsr"}) {
    INFO(method);
    CHECK(error_percent(fit_with(method, votes).posterior, {0, 1, 0, 1}) == 0);
  }
}

TEST_CASE("peers: mmsr's trimming sees through spammers who copy each other") {
  const LabelSet set =
      simulated({.items = 2000, .workers = 12, .classes = 2, .votes_per_item = 12});
  const LabelSet noise = simulated({.items = 2000, .workers = 5, .classes = 2, .seed = 9});
  std::vector<std::vector<Vote>> lists;
  for (ItemId item = 0; item < set.votes.items(); ++item) {
    lists.emplace_back(set.votes.on(item).begin(), set.votes.on(item).end());
    for (WorkerId copier = 12; copier < 18; ++copier) {
      lists.back().push_back({copier, noise.truth[item]});
    }
  }
  const Votes votes = votes_from_lists(lists, 18, 2);
  const double plain = error_percent(fit_with("mmsr", votes, "trim=0").posterior, set.truth);
  const double trimmed = error_percent(fit_with("mmsr", votes, "trim=0.3").posterior, set.truth);
  CHECK(plain > 30);
  CHECK(trimmed < 5);
}

TEST_CASE("peers: thousands of classes and workers need little memory") {
  const LabelSet set = simulated({.items = 5000, .workers = 3000, .classes = 5000});
  std::vector<ClassId> gold(set.truth.begin(), set.truth.begin() + 4000);
  gold.resize(set.truth.size(), kNoClass);
  const Votes votes = set.votes.with_gold(gold);
  const auto count_wrong = [&](const Fit& fit) {
    int wrong = 0;
    for (ItemId item = 0; item < set.truth.size(); ++item) {
      wrong += fit.posterior.verdict(item).label != set.truth[item] ? 1 : 0;
    }
    return wrong;
  };
  for (const std::string method :
       {"one_coin", "glad", "wawa", "zero_based_skill", "gold_majority", "mmsr"}) {
    INFO(method);
    const Fit fit = make_context({.max_memory = 1e7}).fit(method, {votes});
    CHECK(fit.posterior.bytes() + fit.parameters.bytes() < 1000000);
    // A worker has about seven gold votes, too few for gold_majority to beat voting.
    const int factor = method == "gold_majority" ? 2 : 1;
    CHECK(count_wrong(fit) < factor * count_wrong(fit_with("majority", votes)));
  }
}

TEST_CASE("peers: the votes' evidence adds up to the log-odds") {
  const Votes votes = pinned_crowd(3).with_gold({});
  for (const std::string method : {"glad", "mace", "mmsr"}) {
    INFO(method);
    const Fit fit = fit_with(method, votes);
    for (ItemId item = 0; item < 20; ++item) {
      Numbers evidence(votes.on(item).size());
      vote_evidence(find_estimator(method), votes, fit, {item, 2, 0}, evidence);
      const auto row = fit.posterior.row(item);
      CHECK(sum(evidence) == doctest::Approx(std::log(row[2] / row[0])));
    }
  }
}

TEST_CASE("peers: an ebcc vote's evidence is what the log-odds lose without it") {
  const Votes votes = pinned_crowd(3).with_gold({});
  const Fit fit = fit_with("ebcc", votes);
  Numbers evidence(votes.on(0).size());
  vote_evidence(find_estimator("ebcc"), votes, fit, {0, 1, 2}, evidence);
  const Votes fewer = votes_from_lists({{votes.on(0).begin() + 1, votes.on(0).end()}}, 9, 3);
  const Posterior without = make_context().predict("ebcc", fewer, fit.parameters);
  const auto log_odds = [](const Posterior& p) { return std::log(p.row(0)[1] / p.row(0)[2]); };
  CHECK(evidence[0] == doctest::Approx(log_odds(fit.posterior) - log_odds(without)).epsilon(1e-4));
}

}  // namespace crowd::test
