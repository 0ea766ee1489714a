#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/kinds/classes/quality/agreement.h"
#include "core/kinds/classes/quality/pairs.h"
#include "core/kinds/classes/quality/review.h"
#include "tests/support/crowds.h"

namespace crowd::test {
namespace {

using Lists = std::vector<std::vector<Vote>>;

// Everything that is derived from one fit.
struct Audit {
  Audit(const Votes& votes, std::string_view method, unsigned threads = 1)
      : runtime({.threads = threads}),
        fit(fit_with(method, votes)),
        panel(fit_leave_one_out(votes, fit.posterior, runtime)),
        workers(assess_workers(votes, panel, runtime)),
        queue(review_queue(votes, method, fit.posterior, panel, workers, std::nullopt, runtime)) {}

  Runtime runtime;
  Fit fit;
  LeaveOneOut panel;
  std::vector<WorkerQuality> workers;
  ReviewQueue queue;
};

// Right with probability `accuracy`, else any other class.
ClassId answer(Random& random, ClassId truth, std::uint32_t classes, double accuracy) {
  return random.uniform() < accuracy ? truth : (truth + 1 + random.below(classes - 1)) % classes;
}

using Behaviour = std::function<ClassId(Random&, WorkerId, ClassId truth)>;

// Every worker gets `rounds` items, each with `panel` voters.
Votes crowd_of(std::uint32_t workers, std::uint32_t classes, std::uint32_t panel, int rounds,
               std::uint64_t seed, const Behaviour& behave) {
  Random random(seed);
  std::vector<WorkerId> order(workers);
  std::iota(order.begin(), order.end(), WorkerId{0});
  Lists lists;
  for (int round = 0; round < rounds; ++round) {
    random.shuffle(std::span(order));
    for (std::uint32_t first = 0; first + panel <= workers; first += panel) {
      const ClassId truth = random.below(classes);
      auto& list = lists.emplace_back();
      for (const WorkerId worker : std::span(order).subspan(first, panel)) {
        list.push_back({worker, behave(random, worker, truth)});
      }
    }
  }
  return votes_from_lists(lists, workers, classes);
}

struct Rate {
  double hits = 0;
  double trials = 0;
  void add(bool hit) {
    hits += hit ? 1 : 0;
    trials += 1;
  }
  double percent() const { return 100 * hits / trials; }
};

TEST_CASE("quality: bad workers with 50 votes get their flag, and good ones none") {
  // A fifth of the workers are bad. The good know the answer 45% to 90% of the time, else guess.
  constexpr std::array kBad = {WorkerFlag::random, WorkerFlag::constant, WorkerFlag::inverted};
  for (const std::uint32_t classes : {2U, 3U, 5U, 30U}) {
    const double chance = 1.0 / classes;
    const auto kind = [&](WorkerId id) { return id % 15 < 3 ? kBad[id % 15] : WorkerFlag::ok; };
    const Votes votes =
        crowd_of(3000, classes, 5, 50, classes, [&](Random& random, WorkerId id, ClassId truth) {
          if (kind(id) == WorkerFlag::random) return random.below(classes);
          if (kind(id) == WorkerFlag::constant) return (id / 15) % classes;
          if (kind(id) == WorkerFlag::inverted) {
            return answer(random, (truth + 1) % classes, classes, 0.85);
          }
          return answer(random, truth, classes, std::lerp(chance, 1.0, 0.45 + (0.45 * id / 3000)));
        });
    const Audit audit(votes, "dawid_skene");
    std::map<WorkerFlag, Rate> found;
    for (WorkerId id = 0; id < votes.workers(); ++id) {
      found[kind(id)].add(audit.workers[id].flag == kind(id));
    }
    for (const auto& entry : found) {
      INFO(classes, " classes, ", std::string(flag_name(entry.first)));
      CHECK(entry.second.percent() >= (entry.first == WorkerFlag::ok ? 98 : 90));
    }
  }
}

TEST_CASE("quality: the intervals cover the true accuracy") {
  for (CrowdDesign design : {CrowdDesign{600, 60, 2, 5, 6}, CrowdDesign{2000, 30, 3, 3, 3},
                             CrowdDesign{300, 150, 4, 5, 0}, CrowdDesign{600, 50, 40, 5, 5},
                             CrowdDesign{300, 5, 3, 5, 0}, CrowdDesign{600, 10, 3, 5, 1, 3}}) {
    for (const char* const method : {"majority", "dawid_skene_prior"}) {
      Rate covered;
      double bias = 0;
      for (design.seed = 0; covered.trials < 300; ++design.seed) {
        const Simulation simulation(design);
        const Audit audit(simulated(simulation.design()).votes, method);
        for (WorkerId id = 0; id < design.workers; ++id) {
          const WorkerQuality& worker = audit.workers[id];
          const double truth = simulation.accuracy(id);
          covered.add(worker.accuracy_low <= truth && truth <= worker.accuracy_high);
          bias += worker.accuracy.value_or(truth) - truth;
        }
      }
      INFO(design.workers, " workers, ", design.classes, " classes, ", std::string(method));
      CHECK(covered.percent() >= 90);
      CHECK(covered.percent() <= 98);
      CHECK(std::abs(bias / covered.trials) < 0.02);
    }
  }
}

TEST_CASE("quality: a worker cannot vouch for itself") {
  // Worker 2 answers alone, and three times over.
  Lists lists(40, {{0, 0}, {1, 0}});
  lists.resize(80, {{0, 1}, {1, 1}});
  lists.resize(120, {{2, 1}, {2, 1}, {2, 1}});
  const Audit audit(votes_from_lists(lists, 4, 2), "dawid_skene");
  CHECK(audit.workers[0].accuracy > 0.95);
  CHECK(audit.workers[2].votes == 120);
  for (const WorkerId id : {2, 3}) {
    CHECK_FALSE(audit.workers[id].accuracy.has_value());
    CHECK(audit.workers[id].flag == WorkerFlag::too_new);
  }
}

TEST_CASE("quality: pinned items give the counted accuracy and Agresti and Coull's interval") {
  Lists lists;
  std::vector<ClassId> gold;
  for (ClassId item = 0; item < 100; ++item) {
    lists.push_back({{0, item < 90 ? item % 2 : 1 - (item % 2)}});
    gold.push_back(item % 2);
  }
  lists[0].push_back({1, 0});
  const Audit audit(votes_from_lists(lists, 2, 2).with_gold(gold), "majority");
  CHECK(*audit.workers[0].accuracy == doctest::Approx(0.9));
  CHECK(*audit.workers[0].accuracy_low == doctest::Approx(0.8239).epsilon(1e-4));
  CHECK(*audit.workers[0].accuracy_high == doctest::Approx(0.9465).epsilon(1e-4));
  CHECK(*audit.workers[1].accuracy_low < 0.25);
  CHECK(audit.workers[1].flag == WorkerFlag::too_new);
}

TEST_CASE("quality: a reversed scale is inverted, though right as often as chance") {
  const Votes votes = crowd_of(6, 3, 6, 100, 1, [](Random& random, WorkerId id, ClassId truth) {
    return answer(random, id == 0 ? 2 - truth : truth, 3, 0.85);
  });
  CHECK(Audit(votes, "majority").workers[0].flag == WorkerFlag::inverted);
}

TEST_CASE("quality: guessers cannot discredit experts who always agree") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Votes votes =
        crowd_of(6, 2, 6, 400, seed, [](Random& random, WorkerId id, ClassId truth) {
          return answer(random, truth, 2, id < 3 ? 1 : 0.5);
        });
    const Audit audit(votes, "dawid_skene");
    CHECK(audit.workers[0].flag == WorkerFlag::ok);
    CHECK(audit.workers[0].accuracy > 0.95);
  }
}

TEST_CASE("quality: on a hard task, workers who all beat chance a little are not flagged") {
  const Votes votes = crowd_of(700, 2, 7, 60, 1, [](Random& random, WorkerId, ClassId truth) {
    return answer(random, truth, 2, 0.65);
  });
  CHECK(std::ranges::count_if(Audit(votes, "dawid_skene").workers, is_flagged) <= 14);
}

TEST_CASE("quality: pairs match a count over all items") {
  const Votes votes = simulated({.items = 60, .workers = 25, .votes_per_item = 3}).votes;
  std::map<std::pair<WorkerId, WorkerId>, std::vector<std::pair<ClassId, ClassId>>> expected;
  for (ItemId item = 0; item < votes.items(); ++item) {
    for (const Vote& a : votes.on(item)) {
      for (const Vote& b : votes.on(item)) {
        if (a.worker < b.worker) expected[{a.worker, b.worker}].emplace_back(a.label, b.label);
      }
    }
  }
  Audit audit(votes, "majority");
  const std::vector<WorkerPair> pairs = compare_workers(votes, audit.panel, audit.runtime);
  REQUIRE(pairs.size() == expected.size());
  auto pair = pairs.begin();
  for (const auto& [ids, answers] : expected) {
    Rate alike;
    for (const auto& [a, b] : answers) alike.add(a == b);
    CHECK(std::pair(pair->first, pair->second) == ids);
    CHECK(pair->shared == answers.size());
    CHECK(100 * pair->agreement == doctest::Approx(alike.percent()));
    ++pair;
  }
}

TEST_CASE("quality: clones are flagged, and independent workers are not") {
  Rate false_flags;
  for (CrowdDesign design : {CrowdDesign{1000, 10, 3, 5, 1, 3}, CrowdDesign{1000, 50, 30, 8, 2, 2},
                             CrowdDesign{1000, 20, 2, 3, 2}, CrowdDesign{3000, 10, 5, 5, 2}}) {
    for (design.seed = 0; design.seed < 3; ++design.seed) {
      const Votes votes = simulated(design).votes;
      Audit audit(votes, "dawid_skene");
      const WorkerId end = design.workers - design.spammers;
      for (const WorkerPair& pair : compare_workers(votes, audit.panel, audit.runtime)) {
        if (pair.first >= end - design.clones && pair.second < end) {
          CHECK(pair.flag == PairFlag::clone);
        } else if (pair.shared_error_z) {
          false_flags.add(pair.flag != PairFlag::ok);
        }
      }
    }
  }
  CHECK(false_flags.trials > 1000);
  CHECK(false_flags.percent() < 1);
}

TEST_CASE("quality: workers who agree because they are right are no clones") {
  for (const std::uint32_t workers : {2U, 3U, 4U, 7U}) {
    const Votes votes =
        crowd_of(workers, 2, workers, 500, workers, [](Random& random, WorkerId id, ClassId truth) {
          return answer(random, truth, 2, id < 2 ? 0.997 : 0.7);
        });
    Audit audit(votes, "dawid_skene");
    const WorkerPair pair = compare_workers(votes, audit.panel, audit.runtime).front();
    CHECK(pair.agreement >= 0.98);
    CHECK(pair.flag == PairFlag::ok);
    CHECK(audit.workers[0].accuracy > 0.95);
  }
}

TEST_CASE("quality: a worker who copies half its answers is correlated") {
  Lists lists(800);
  Random random(4);
  for (auto& list : lists) {
    const ClassId truth = random.below(3);
    for (WorkerId id = 0; id < 7; ++id) list.push_back({id, answer(random, truth, 3, 0.75)});
    if (random.uniform() < 0.5) list[1].label = list[0].label;
  }
  const Votes votes = votes_from_lists(lists, 7, 3);
  Audit audit(votes, "dawid_skene");
  CHECK(compare_workers(votes, audit.panel, audit.runtime).front().flag == PairFlag::correlated);
}

// Straight from the definition, over all pairs of votes.
double ratio_alpha_by_pairs(const Votes& votes, std::span<const double> numbers) {
  const auto total = [&](std::span<const Vote> some) {
    double sum = 0;
    for (const Vote& a : some) {
      for (const Vote& b : some) {
        const double x = numbers[a.label];
        const double y = numbers[b.label];
        if (x != y) sum += std::pow((x - y) / (x + y), 2);
      }
    }
    return sum / static_cast<double>(some.size() - 1);
  };
  double observed = 0;
  for (ItemId item = 0; item < votes.items(); ++item) observed += total(votes.on(item));
  return 1 - (observed / total(votes.all()));
}

TEST_CASE("quality: the ratio scale stays exact with thousands of values") {
  std::vector<double> numbers(3000);
  for (std::size_t at = 1; at < numbers.size(); ++at)
    numbers[at] = std::exp(0.005 * static_cast<double>(at));
  Lists lists;
  for (ClassId at = 0; at < 1000; ++at)
    lists.push_back({{0, 2 * at}, {1, (2 * at) + 1 + (at % 700)}});
  const Votes votes = votes_from_lists(lists, 2, 3000);
  Runtime runtime;
  const auto results = measure_agreement(votes, {Scale::ratio, numbers, false}, runtime);
  CHECK(*results[0].value == doctest::Approx(ratio_alpha_by_pairs(votes, numbers)).epsilon(1e-9));
}

TEST_CASE("quality: the bootstrap covers the true agreement, also on bundles of items") {
  // Three classes and 70% accuracy: two votes agree 53.5% of the time, and by chance a third.
  const std::array<double, 4> truth = {0.3025, 0.3025, 0.3025, 0.535};
  Runtime runtime;
  for (const int items : {100, 3000}) {
    Rate covered;
    for (std::uint64_t seed = 0; seed < (items == 100 ? 200 : 40); ++seed) {
      const Votes votes = crowd_of(
          3, 3, 3, items, seed,
          [](Random& random, WorkerId, ClassId right) { return answer(random, right, 3, 0.7); });
      const auto results = measure_agreement(votes, {.seed = seed}, runtime);
      for (std::size_t at = 0; at < truth.size(); ++at) {
        covered.add(results[at].low <= truth[at] && truth[at] <= results[at].high);
      }
    }
    CHECK(covered.percent() >= 88);
    CHECK(covered.percent() < 99);
  }
}

TEST_CASE("quality: the review queue holds each item once and asks a new, reliable worker") {
  const LabelSet set =
      simulated({.items = 2000, .workers = 12, .votes_per_item = 4, .spammers = 3});
  std::vector<ClassId> gold(2000, kNoClass);
  gold[7] = set.truth[7];
  const Audit audit(set.votes.with_gold(gold), "dawid_skene");
  CHECK(audit.queue.entries.back().item == 7);
  CHECK_FALSE(audit.queue.entries.back().reason.has_value());
  std::set<ItemId> items;
  for (const ReviewEntry& entry : std::span(audit.queue.entries).first(1999)) {
    items.insert(entry.item);
    REQUIRE(entry.ask < 9U);
    CHECK(std::ranges::count(set.votes.on(entry.item), *entry.ask, &Vote::worker) == 0);
  }
  CHECK(items.size() == 1999);
}

TEST_CASE("quality: threads change nothing") {
  const Votes votes = simulated({.items = 140000, .workers = 50, .votes_per_item = 2}).votes;
  const Audit one(votes, "majority");
  const Audit many(votes, "majority", 3);
  CHECK(std::ranges::equal(one.workers, many.workers, {}, &WorkerQuality::accuracy,
                           &WorkerQuality::accuracy));
  CHECK(std::ranges::equal(one.queue.entries, many.queue.entries, {}, &ReviewEntry::item,
                           &ReviewEntry::item));
}

TEST_CASE("quality: one item with 100,000 votes") {
  for (const std::uint32_t classes : {2U, 5000U}) {
    Lists lists(1);
    for (WorkerId id = 0; id < 100000; ++id)
      lists[0].push_back({id, id % 3 == 0 ? id % classes : 1});
    const Votes votes = votes_from_lists(lists, 100000, classes);
    const Audit audit(votes, "majority");
    CHECK(audit.workers[0].accuracy < 0.01);
    CHECK(audit.workers[1].accuracy > 0.99);
    Runtime limited({.max_memory = 4e9});
    CHECK_THROWS_AS(compare_workers(votes, audit.panel, limited), Error);
  }
}

TEST_CASE("quality: every step can be interrupted") {
  const Votes votes = simulated({.items = 3000}).votes;
  const Audit audit(votes, "majority");
  const std::vector<std::function<void(Runtime&)>> steps = {
      [&](Runtime& stop) { fit_leave_one_out(votes, audit.fit.posterior, stop); },
      [&](Runtime& stop) { assess_workers(votes, audit.panel, stop); },
      [&](Runtime& stop) { compare_workers(votes, audit.panel, stop); },
      [&](Runtime& stop) { measure_agreement(votes, {}, stop); },
      [&](Runtime& stop) {
        review_queue(votes, "majority", audit.fit.posterior, audit.panel, audit.workers, {}, stop);
      }};
  for (const auto& step : steps) {
    Runtime stop({.interrupted = [] { return true; }, .poll_interval = {}});
    CHECK_THROWS_AS(step(stop), Error);
  }
}

}  // namespace
}  // namespace crowd::test
