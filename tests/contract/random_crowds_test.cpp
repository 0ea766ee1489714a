// The named methods against voting, on a few small random crowds. `./run bench methods` runs more,
// and docs/choosing-a-method.md says where each is weak by nature. auto has a stricter test.

#include <doctest/doctest.h>

#include <algorithm>

#include "tests/support/method_errors.h"

namespace crowd::test {
namespace {

// The first crowds on which voting errs on a quarter of the items at most, and that are quick to
// fit: the slowest methods take time for each vote and pair of classes.
std::vector<RandomCrowd> quick_crowds(CrowdRange range, std::size_t count, double most_cells) {
  std::vector<RandomCrowd> crowds;
  for (std::uint64_t seed = 0; crowds.size() < count; ++seed) {
    RandomCrowd set = random_crowd(range, seed);
    const double classes = set.votes.classes();
    if (static_cast<double>(set.votes.size()) * classes * classes > most_cells) continue;
    if (method_error(find_estimator("majority"), set) <= 25) crowds.push_back(std::move(set));
  }
  return crowds;
}

// Those in `weak` only have to beat guessing on average.
void check_against_voting(const std::vector<RandomCrowd>& crowds,
                          const std::vector<std::string_view>& weak) {
  for (const Estimator* estimator : all_estimators()) {
    if (estimator->name == "auto") continue;
    INFO("method ", std::string(estimator->name));
    const bool is_weak = std::ranges::count(weak, estimator->name) > 0;
    double behind_voting = 0;
    double behind_guessing = 0;
    double fitted = 0;
    for (const RandomCrowd& set : crowds) {
      const std::optional<double> error = method_error(*estimator, set);
      if (!error) continue;
      INFO(set.description);
      const double behind = *error - method_error(find_estimator("majority"), set).value_or(0);
      if (!is_weak) CHECK(behind <= 20);
      behind_voting += behind;
      behind_guessing += *error - (100 - (100.0 / set.votes.classes()));
      ++fitted;
    }
    REQUIRE(fitted > 0);
    CHECK(behind_guessing < 0);
    if (!is_weak) CHECK(behind_voting / fitted <= 5);
  }
}

}  // namespace

TEST_CASE("random crowds: ordinary ones") {
  check_against_voting(quick_crowds(CrowdRange::ordinary, 12, 20'000),
                       {"dawid_skene_prior", "ordinal_minimax_entropy"});
}

#ifndef CROWD_SANITIZED  // Too slow there.
TEST_CASE("random crowds: large and easy ones") {
  check_against_voting(quick_crowds(CrowdRange::large_easy, 3, 100'000), {});
}
#endif

TEST_CASE("random crowds: two workers") {
  check_against_voting(quick_crowds(CrowdRange::two_workers, 10, 10'000),
                       {"dawid_skene_prior", "ordinal_minimax_entropy"});
}

TEST_CASE("random crowds: screening") {
  check_against_voting(quick_crowds(CrowdRange::screening, 10, 10'000),
                       {"dawid_skene_prior", "spectral", "mlmm", "minimax_entropy",
                        "ordinal_minimax_entropy", "glad", "kos", "mmsr"});
}

}  // namespace crowd::test
