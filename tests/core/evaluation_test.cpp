#include "core/kinds/classes/quality/evaluation.h"

#include <doctest/doctest.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/random.h"
#include "tests/support/crowds.h"

namespace crowd::test {
namespace {

// Answers that have nothing to do with the votes: only a fit that saw them could beat chance.
std::vector<ClassId> coin_flips(std::size_t items) {
  Random random(5);
  std::vector<ClassId> gold(items);
  for (ClassId& answer : gold) answer = random.below(2);
  return gold;
}

Prediction said(ClassId truth, ClassId label, double confidence) {
  const bool right = truth == label;
  return {0, truth, label, confidence, right ? confidence : 1 - confidence, right ? 1.0 : 0.0};
}

}  // namespace

TEST_CASE("evaluation: an item's own answer never changes what is predicted for it") {
  const LabelSet set = simulated({.items = 40, .workers = 6, .classes = 2, .votes_per_item = 3});
  Context context = make_context();
  const auto predict = [&](const std::vector<ClassId>& gold, bool pins) {
    const ScoringTask task{set.votes.with_gold(gold), gold, pins};
    return std::pair(predict_held_out(task, "dawid_skene", {}, context).predictions,
                     predict_by_best_worker(task, context));
  };
  for (const bool pins : {true, false}) {
    const auto [fitted, asked] = predict(set.truth, pins);
    REQUIRE(fitted.size() == 40);
    int others_moved = 0;
    for (ItemId item = 0; item < 40; ++item) {
      std::vector<ClassId> flipped = set.truth;
      flipped[item] = 1 - flipped[item];
      const auto [refitted, asked_again] = predict(flipped, pins);
      CHECK(refitted[item].label == fitted[item].label);
      CHECK(refitted[item].confidence == fitted[item].confidence);
      CHECK(asked_again[item].label == asked[item].label);
      others_moved += refitted[39 - item].confidence != fitted[39 - item].confidence ? 1 : 0;
    }
    CHECK((others_moved > 0) == pins);
  }
}

TEST_CASE("evaluation: the best of many guessing workers is no better than chance") {
  const Votes votes =
      simulated(
          {.items = 100, .workers = 300, .classes = 2, .votes_per_item = 300, .spammers = 300})
          .votes;
  const std::vector<ClassId> gold = coin_flips(100);
  Runtime runtime;
  // Chosen in hindsight, the best of 300 would score about 0.64.
  CHECK(evaluate_best_worker({votes, gold}, runtime).scores->accuracy < 0.6);
}

TEST_CASE("evaluation: an expert is found, and a stand-in answers where the expert did not") {
  const std::vector<ClassId> gold = coin_flips(60);
  std::vector<std::vector<Vote>> lists;
  for (ItemId item = 0; item < 60; ++item) {
    lists.push_back({{0, 1 - gold[item]}, {1, item % 3 == 0 ? 1 - gold[item] : gold[item]}});
    if (item >= 6) lists.back().push_back({2, gold[item]});
  }
  Runtime runtime;
  const Evaluation row = evaluate_best_worker({votes_from_lists(lists, 3, 2), gold}, runtime);
  CHECK(row.scores->accuracy == doctest::Approx(58.0 / 60));
  CHECK(!row.log_loss);
}

TEST_CASE("evaluation: the scores of a small case, worked out by hand") {
  std::vector<Prediction> predictions(6, said(0, 0, 0.9));
  predictions.insert(predictions.end(),
                     {said(0, 1, 0.6), said(1, 0, 0.6), said(1, 1, 0.6), said(1, 1, 0.9)});
  const LabelScores scores = score_labels(predictions);
  CHECK(scores.accuracy == 0.8);
  CHECK(scores.accuracy_low == doctest::Approx(0.4901625));
  CHECK(scores.accuracy_high == doctest::Approx(0.9433178));
  CHECK(scores.macro_f1 == doctest::Approx(((6.0 / 7) + (2.0 / 3)) / 2));
  CHECK(log_loss(predictions) == doctest::Approx(-std::log(std::pow(0.9, 7) * 0.16 * 0.6) / 10));

  const auto bins = calibration_bins(predictions);
  REQUIRE(bins.size() == 2);
  CHECK(bins[0].gold_items == 3);
  CHECK(bins[0].accuracy == doctest::Approx(1.0 / 3));
  CHECK(bins[1].confidence == doctest::Approx(0.9));
  CHECK(expected_calibration_error(bins) == doctest::Approx(0.15));
  CHECK(calibration_bins({}).empty());
}

TEST_CASE("evaluation: a tie earns its share, also among thousands of classes") {
  for (const std::uint32_t classes : {3U, 3000U}) {
    const Votes votes = votes_from_lists({{{0, 0}, {1, 1}}, {{0, 0}, {1, 1}}}, 2, classes);
    const std::vector<ClassId> gold{1, 2, 0};  // The last item has no votes.
    Context context = make_context();
    const Evaluation row = evaluate_method({votes, gold}, "majority", {}, context);
    CHECK(row.scores->gold_items == 2);
    CHECK(row.scores->accuracy == 0.25);
    CHECK(std::isfinite(*row.log_loss));
  }
}

TEST_CASE("evaluation: a refusal becomes a note, but an interrupt stops the comparison") {
  const LabelSet set = simulated({});
  Context context = make_context();
  const Evaluation row = evaluate_method({set.votes, set.truth}, "kos", {}, context);
  CHECK(!row.scores);
  CHECK(row.notes.at(0).starts_with("method kos needs exactly two classes"));

  Context stopped =
      make_context({.interrupted = [] { return true; }, .poll_interval = std::chrono::seconds(0)});
  CHECK_THROWS_WITH_AS(evaluate_method({set.votes, set.truth}, "glad", {}, stopped), "interrupted",
                       Error);
}

}  // namespace crowd::test
