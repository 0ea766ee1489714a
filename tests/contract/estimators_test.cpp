// What every method in the registry promises. tests/sql/test_contract.py holds the promises that
// need rows: any row order, repeats, and the same columns from every method.

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/base/random.h"
#include "tests/support/crowds.h"

namespace crowd::test {
namespace {

template <class Check>
void for_each_method(const Check& check) {
  for (const Estimator* estimator : all_estimators()) {
    INFO("method ", std::string(estimator->name));
    check(*estimator);
  }
}

// A simulated crowd that meets the method's needs.
LabelSet crowd_for(const Estimator& estimator, CrowdDesign design) {
  if (estimator.capabilities.needs_two_classes) design.classes = 2;
  LabelSet set = simulated(design);
  if (estimator.capabilities.needs_gold) {
    std::vector<ClassId> gold(design.items, kNoClass);
    for (ItemId item = 0; item < design.items; item += 3) gold[item] = set.truth[item];
    set.votes = set.votes.with_gold(gold);
  }
  return set;
}

bool is_sound(const Posterior& posterior, const Votes& votes) {
  if (posterior.items() != votes.items() || posterior.classes() != votes.classes()) return false;
  for (ItemId item = 0; item < votes.items(); ++item) {
    double total = 0;
    for (ClassId k = 0; k < votes.classes(); ++k) {
      if (!(posterior.probability(item, k) >= 0)) return false;
      total += posterior.probability(item, k);
    }
    if (!(std::abs(total - 1) < 1e-9)) return false;
  }
  return true;
}

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_sound(const Estimator& estimator, const Votes& votes) {
  const Fit fit = fit_with(estimator.name, votes);
  REQUIRE(is_sound(fit.posterior, votes));
  CHECK(std::isfinite(fit.objective.value_or(0)));
  CHECK(std::isfinite(fit.log_likelihood.value_or(0)));
  for (const auto& [name, block] : fit.parameters.blocks()) {
    CHECK(all_finite(block.values));
    CHECK(block.values.size() == block.width * (block.per_worker ? votes.workers() : 1));
  }
  CHECK(is_sound(make_context().predict(estimator.name, votes, fit.parameters, fit.chosen), votes));
  if (votes.classes() < 2 || votes.items() == 0) return;
  std::vector<double> evidence(votes.on(0).size(), NAN);
  vote_evidence(estimator, votes, fit, {0, 0, 1}, evidence);
  CHECK(all_finite(evidence));
}

double share_relabelled(const Posterior& first, const Posterior& second) {
  double changed = 0;
  for (ItemId item = 0; item < first.items(); ++item) {
    changed += first.verdict(item).label != second.verdict(item).label ? 1 : 0;
  }
  return changed / first.items();
}

// Few items and workers, repeats, idle workers, unused classes and stray pins.
Votes degenerate_votes(const Estimator& estimator, std::uint64_t seed) {
  Random random(seed);
  const std::uint32_t workers = 1 + random.below(5);
  const std::uint32_t some_classes = seed % 10 == 9 ? 18 : 1 + random.below(4);
  const std::uint32_t classes = estimator.capabilities.needs_two_classes ? 2 : some_classes;
  const std::uint32_t used_classes = 1 + random.below(classes);
  const std::uint32_t most_votes = 1 + random.below(6);
  std::vector<std::vector<Vote>> lists(1 + random.below(8));
  for (auto& list : lists) {
    list.resize(1 + random.below(most_votes));
    for (Vote& vote : list) vote = {random.below(workers), random.below(used_classes)};
  }
  std::vector<ClassId> gold(lists.size(), kNoClass);
  if (estimator.capabilities.needs_gold || seed % 3 == 0) gold[0] = random.below(classes);
  return votes_from_lists(lists, workers, classes).with_gold(gold);
}

constexpr CrowdDesign kSmall{.items = 300, .workers = 12, .classes = 3, .spammers = 2, .seed = 1};

}  // namespace

TEST_CASE("contract: a method describes itself and its defaults are valid") {
  for_each_method([](const Estimator& estimator) {
    CHECK(&find_estimator(estimator.name) == &estimator);
    CHECK(!estimator.description.empty());
    CHECK(!estimator.citation.empty());
    CHECK_NOTHROW(Options().resolve(option_specs(estimator), "test"));
  });
}

TEST_CASE("contract: probabilities are sound and the labels beat most single workers") {
  for_each_method([](const Estimator& estimator) {
    const LabelSet set = crowd_for(estimator, kSmall);
    check_sound(estimator, set.votes);
    CHECK(error_percent(fit_with(estimator.name, set.votes).posterior, set.truth) < 25);
  });
}

TEST_CASE("contract: empty and degenerate votes give sound probabilities") {
  for_each_method([](const Estimator& estimator) {
    check_sound(estimator, Votes());
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
      INFO("seed ", seed);
      check_sound(estimator, degenerate_votes(estimator, seed));
    }
  });
}

TEST_CASE("contract: 2,000 votes on one item do not underflow") {
  std::vector<std::vector<Vote>> lists{{}, {{0, 0}}};
  for (WorkerId worker = 0; worker < 2000; ++worker) {
    lists[0].push_back({worker, worker < 800 ? 1U : 0U});
  }
  for_each_method([&](const Estimator& estimator) {
    const ClassId pin = estimator.capabilities.needs_gold ? 0 : kNoClass;
    check_sound(estimator, votes_from_lists(lists, 2000, 2).with_gold({kNoClass, pin}));
  });
}

TEST_CASE("contract: gold is pinned, even against every vote") {
  for_each_method([](const Estimator& estimator) {
    const LabelSet set = crowd_for(estimator, kSmall);
    std::vector<ClassId> gold(set.votes.items(), kNoClass);
    for (ItemId item = 0; item < 10; ++item) {
      gold[item] = (set.truth[item] + 1) % set.votes.classes();
    }
    const Fit fit = fit_with(estimator.name, set.votes.with_gold(gold));
    for (ItemId item = 0; item < 10; ++item)
      CHECK(fit.posterior.probability(item, gold[item]) == 1);
  });
}

TEST_CASE("contract: the thread count does not change a bit") {
  for_each_method([](const Estimator& estimator) {
    // Large enough to be cut into several tasks.
    const LabelSet set = crowd_for(estimator, {.items = 35000, .workers = 60, .votes_per_item = 4});
    const Fit one = fit_with(estimator.name, set.votes, "max_iter=2", 1);
    const Fit three = fit_with(estimator.name, set.votes, "max_iter=2", 3);
    CHECK((one.posterior == three.posterior));
    CHECK((one.parameters == three.parameters));
    CHECK((one.objective == three.objective));
  });
}

TEST_CASE("contract: the chosen options give the same fit again") {
  for_each_method([](const Estimator& estimator) {
    const LabelSet set = crowd_for(estimator, kSmall);
    const Fit first = fit_with(estimator.name, set.votes);
    const Fit again = fit_with(estimator.name, set.votes, first.chosen.to_json());
    CHECK((first.posterior == again.posterior));
  });
}

TEST_CASE("contract: stored parameters give the fit's labels, and cope with unseen workers") {
  for_each_method([](const Estimator& estimator) {
    const LabelSet set = crowd_for(estimator, kSmall);
    const Fit fit = fit_with(estimator.name, set.votes);
    Context context = make_context();
    const Posterior again = context.predict(estimator.name, set.votes, fit.parameters, fit.chosen);
    CHECK(share_relabelled(fit.posterior, again) <= estimator.capabilities.relabel_tolerance);

    const Parameters strangers =
        fit.parameters.for_workers(std::vector(set.votes.workers(), kUnseenWorker));
    const Posterior guessed = context.predict(estimator.name, set.votes, strangers, fit.chosen);
    REQUIRE(is_sound(guessed, set.votes));
    CHECK(error_percent(guessed, set.truth) < 35);
  });
}

TEST_CASE("contract: a warm start on the same votes stays close to the fit") {
  for_each_method([](const Estimator& estimator) {
    const LabelSet set = crowd_for(estimator, kSmall);
    const Fit cold = fit_with(estimator.name, set.votes);
    WarmStart start{cold.parameters, std::vector(set.votes.items(), kNoClass)};
    for (ItemId item = 10; item < set.votes.items(); ++item) {
      start.settled[item] = cold.posterior.verdict(item).label;
    }
    const Fit warm = make_context().fit(estimator.name, {set.votes, {}, &start});
    REQUIRE(is_sound(warm.posterior, set.votes));
    CHECK(share_relabelled(cold.posterior, warm.posterior) <= 0.05);
  });
}

TEST_CASE("contract: a warm start keeps the options that its fit chose") {
  const Votes votes =
      simulated({.items = 200, .workers = 12, .classes = 3, .spammers = 5, .seed = 2}).votes;
  const Votes few = votes.subset(std::vector<ItemId>{0, 1, 2, 3});
  for (const auto& [method, options] :
       {std::pair("mlmm", ""), std::pair("crowdsvm", "tune=likelihood"),
        std::pair("m3v", "tune=likelihood")}) {
    INFO("method ", std::string(method));
    const Fit first = fit_with(method, votes, options);
    const WarmStart start{first.parameters, std::vector(few.items(), kNoClass)};
    const Fit warm = make_context().fit(method, {few, Options::parse(options), &start});
    CHECK(warm.chosen.to_json() == first.chosen.to_json());
    CHECK(fit_with(method, few, options).chosen.to_json() != first.chosen.to_json());
  }
}

TEST_CASE("contract: an interrupt at any poll stops the fit") {
  for_each_method([](const Estimator& estimator) {
    const LabelSet set = crowd_for(estimator, kSmall);
    int polls = 0;
    int stop_at = 0;
    const auto run = [&] {
      polls = 0;
      make_context({.interrupted = [&] { return ++polls >= stop_at && stop_at > 0; },
                    .poll_interval = std::chrono::milliseconds(0)})
          .fit(estimator.name, {set.votes});
    };
    run();
    const int total = polls;
    REQUIRE(total > 0);
    for (const int point : {1, (total + 1) / 2, total}) {
      stop_at = point;
      CHECK_THROWS_WITH_AS(run(), "interrupted", Error);
    }
  });
}

TEST_CASE("contract: a method refuses what it cannot do") {
  const Votes votes = simulated(kSmall).votes;
  Votes unordered = votes;
  unordered.set_ordered(false);
  for_each_method([&](const Estimator& estimator) {
    const Capabilities& needs = estimator.capabilities;
    if (needs.needs_gold || needs.needs_two_classes || needs.needs_ordered_classes) {
      CHECK_THROWS_WITH_AS(fit_with(estimator.name, unordered), doctest::Contains("needs"), Error);
    }
    CHECK_THROWS_WITH_AS(
        make_context({.max_memory = 100}).fit(estimator.name, {crowd_for(estimator, kSmall).votes}),
        doctest::Contains("max_memory"), Error);
  });
}

}  // namespace crowd::test
