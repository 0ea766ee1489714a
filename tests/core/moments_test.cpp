#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/kinds/classes/methods/moments/mlmm_objective.h"
#include "core/math/assignment.h"
#include "core/math/probability.h"
#include "core/math/three_views.h"
#include "tests/support/crowds.h"
#include "tests/support/numerics.h"

namespace crowd::test {
namespace {

// Three workers and two classes, and 5,000 items whose patterns 000 ... 111 fit them exactly.
const ConfusionModel kExactModel{{0.6, 0.4},
                                 {0.9, 0.1, 0.2, 0.8, 0.8, 0.2, 0.3, 0.7, 0.7, 0.3, 0.1, 0.9}};
constexpr std::array kPatternCounts{1524, 756, 406, 414, 216, 504, 154, 1026};

Votes exact_votes() {
  std::vector<std::vector<Vote>> lists;
  for (ClassId pattern = 0; pattern < 8; ++pattern) {
    lists.insert(lists.end(), kPatternCounts[pattern],
                 {{0, pattern / 4}, {1, pattern / 2 % 2}, {2, pattern % 2}});
  }
  return votes_from_lists(lists, 3, 2);
}

double gap_to_exact(std::string_view method, std::string_view options) {
  const Votes votes = exact_votes();
  const auto model = ConfusionModel::read(fit_with(method, votes, options).parameters, votes);
  return std::max(largest_gap(model.prior, kExactModel.prior),
                  largest_gap(model.confusion, kExactModel.confusion));
}

ConfusionModel random_model(const Votes& votes) {
  const std::size_t classes = votes.classes();
  ConfusionModel counts{normal_draws(classes, 1),
                        normal_draws(votes.workers() * classes * classes, 2)};
  for (double& count : counts.prior) count = std::exp(count);
  for (double& count : counts.confusion) count = std::exp(count);
  return smoothed(counts, 0);
}

// Over every cell of the tensor of these votes.
double squared_distance(const std::vector<Vote>& set, const ConfusionModel& model) {
  const std::size_t classes = model.prior.size();
  const auto cells = static_cast<std::size_t>(std::lround(std::pow(classes, set.size())));
  double sum = 0;
  for (std::size_t cell = 0; cell < cells; ++cell) {
    std::vector<double> terms = model.prior;
    bool seen = true;
    std::size_t digits = cell;
    for (const Vote& vote : set) {
      const std::size_t label = std::exchange(digits, digits / classes) % classes;
      seen = seen && label == vote.label;
      for (std::size_t c = 0; c < classes; ++c) {
        terms[c] *= model.confusion[(((vote.worker * classes) + c) * classes) + label];
      }
    }
    sum += std::pow((seen ? 1 : 0) - std::accumulate(terms.begin(), terms.end(), 0.0), 2);
  }
  return sum;
}

double enumerated_discrepancy(const Votes& votes, const ConfusionModel& model) {
  double total = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    const auto on_item = votes.on(item);
    for (int order = 1; order <= 3; ++order) {
      double sum = 0;
      double sets = 0;
      for (unsigned members = 0; members < 1U << on_item.size(); ++members) {
        if (std::popcount(members) != order) continue;
        std::vector<Vote> set;
        for (std::size_t at = 0; at < on_item.size(); ++at) {
          if ((members >> at & 1) != 0) set.push_back(on_item[at]);
        }
        sum += squared_distance(set, model);
        ++sets;
      }
      if (sets > 0) total += static_cast<double>(on_item.size()) * sum / sets;
    }
  }
  return total;
}

bool mentions(const Fit& fit, std::string_view words) {
  return join(fit.notes).find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("the greatest trace equals the best of all orders") {
  Runtime runtime;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    const std::size_t size = 1 + (seed % 6);
    std::vector<double> matrix = normal_draws(size * size, seed);
    for (double& entry : matrix) entry = seed < 60 ? entry : std::round(entry);  // Ties.
    const auto trace = [&](const std::vector<std::size_t>& order) {
      double sum = 0;
      for (std::size_t k = 0; k < size; ++k) sum += matrix[(order[k] * size) + k];
      return sum;
    };
    const auto found = greatest_trace_order(matrix, size, runtime);
    std::vector<std::size_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    REQUIRE(std::ranges::is_permutation(found, order));
    double best = trace(order);
    if (best == trace(found)) CHECK(found == order);
    while (std::next_permutation(order.begin(), order.end())) best = std::max(best, trace(order));
    CHECK(trace(found) == doctest::Approx(best));
  }
}

TEST_CASE("no corner of the simplex lies beyond the projection") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const std::vector<double> point = normal_draws(1 + (seed % 7), seed);
    std::vector<double> nearest = point;
    project_onto_simplex(nearest);
    CHECK(std::accumulate(nearest.begin(), nearest.end(), 0.0) == doctest::Approx(1));
    double along = 0;
    for (std::size_t k = 0; k < point.size(); ++k) along += (point[k] - nearest[k]) * nearest[k];
    for (std::size_t k = 0; k < point.size(); ++k) {
      CHECK(nearest[k] >= 0);
      CHECK(point[k] - nearest[k] <= along + 1e-12);
    }
  }
}

TEST_CASE("spectral: exact moments give back the three observers") {
  Runtime runtime;
  ConfusionModel five = random_model(Votes({0}, {}, 3, 5));
  for (std::size_t row = 0; row < 15; ++row) five.confusion[(row * 5) + (row % 5)] += 1;
  for (const ConfusionModel& model : {kExactModel, smoothed(five, 0)}) {
    const std::size_t size = model.prior.size();
    const auto matrix = [&](std::size_t view) {
      return std::span(model.confusion).subspan(view * size * size, size * size);
    };
    std::vector<double> joint(size * size * size);
    for (std::size_t at = 0; at < joint.size(); ++at) {
      for (std::size_t c = 0; c < size; ++c) {
        joint[at] += model.prior[c] * matrix(0)[(c * size) + (at / size / size)] *
                     matrix(1)[(c * size) + (at / size % size)] *
                     matrix(2)[(c * size) + (at % size)];
      }
      if (size == 2) CHECK(joint[at] * 5000 == doctest::Approx(kPatternCounts[at]));
    }
    Random random(size);
    const auto views = separate_views(joint, size, random, runtime);
    REQUIRE(views);
    CHECK(largest_gap(views->prior, model.prior) < 1e-12);
    for (std::size_t view = 0; view < 3; ++view) {
      CHECK(largest_gap(views->confusion[view], matrix(view)) < 1e-12);
    }
  }
}

TEST_CASE("moments: votes that fit a model exactly give it back") {
  CHECK(gap_to_exact("spectral", "smoothing=1e-9") < 1e-4);
  CHECK(gap_to_exact("spectral_em", "smoothing=1e-9, tol=0, max_iter=300") < 1e-6);
  for (const int lambda : {0, 1, 10}) {
    CHECK(gap_to_exact("mlmm", concat("smoothing=1e-9, tol=1e-13, lambda=", lambda)) < 1e-6);
  }
}

TEST_CASE("spectral: where it cannot work, it says why and starts from the vote shares") {
  const Votes usual = simulated({.items = 200}).votes;
  const Votes unused_class({usual.starts().begin(), usual.starts().end()},
                           {usual.all().begin(), usual.all().end()}, usual.workers(), 4);
  const std::vector<std::pair<Votes, std::string>> cases{
      {simulated({.workers = 2, .votes_per_item = 2}).votes, "three workers"},
      {simulated({.votes_per_item = 2}).votes, "too few items"},
      {unused_class, "rank-deficient"},
      {simulated({.workers = 5, .classes = 65}).votes, "at most 64 classes"}};
  for (const auto& [votes, cause] : cases) {
    INFO(cause);
    const Fit alone = fit_with("spectral", votes);
    CHECK(mentions(alone, cause));
    CHECK((alone.posterior ==
           fit_with("dawid_skene_prior", votes, "smoothing=0.1, class_prior=learned, max_iter=1")
               .posterior));
    const Fit refined = fit_with("spectral_em", votes);
    CHECK(mentions(refined, cause));
    CHECK((refined.posterior == fit_with("dawid_skene", votes).posterior));
  }
  CHECK(fit_with("spectral", usual).notes.empty());
}

TEST_CASE("dawid_skene: init changes the start, and every start ends with the votes' class names") {
  const LabelSet set = simulated({.items = 600, .votes_per_item = 7});
  const auto fit = [&](const std::string& options) {
    return fit_with("dawid_skene", set.votes, options);
  };
  CHECK((fit("init=spectral").posterior == fit_with("spectral_em", set.votes).posterior));
  CHECK(fit("init=spectral, max_iter=1").objective != fit("max_iter=1").objective);
  CHECK(fit("init=random, max_iter=1").objective !=
        fit("init=random, max_iter=1, seed=1").objective);
  const double usual = error_percent(fit("").posterior, set.truth);
  for (int seed = 0; seed < 10; ++seed) {
    const Fit random = fit(concat("init=random, seed=", seed));
    CHECK(random.converged);
    CHECK(error_percent(random.posterior, set.truth) < usual + 1);
    CHECK(fit(concat("init=random, tol=0, max_iter=9, seed=", seed)).iterations == 9);
  }
}

TEST_CASE("moments: pins and history outweigh a crowd that inverts its labels") {
  const LabelSet set = simulated({.items = 400, .classes = 2});
  std::vector<ClassId> inverted = set.truth;
  for (ClassId& label : inverted) label = 1 - label;
  std::vector<ClassId> pins(inverted.size(), kNoClass);
  std::copy_n(inverted.begin(), 300, pins.begin());
  std::fill_n(inverted.begin(), 300, kNoClass);
  std::vector<double> history;
  for (WorkerId worker = 0; worker < set.votes.workers(); ++worker) {
    history.insert(history.end(), {200, 800, 800, 200});
  }
  for (const auto& [method, text] : {std::pair{"spectral", ""},
                                     {"spectral_em", ""},
                                     {"dawid_skene", "init=random"},
                                     {"mlmm", "lambda=0.1"}}) {
    INFO(std::string(method));
    const Fit pinned = fit_with(method, set.votes.with_gold(pins), text);
    CHECK(error_percent(pinned.posterior, inverted) < 15);
    const Fit recorded =
        make_context().fit(method, {set.votes, Options::parse(text), nullptr, history});
    CHECK(error_percent(recorded.posterior, inverted) < 15);
  }
}

TEST_CASE("mlmm: one item has its known likelihood and discrepancy") {
  Runtime runtime;
  const Votes votes = votes_from_lists({{{0, 0}, {1, 0}, {2, 1}}}, 3, 2);
  CHECK(std::abs(log_likelihood(votes, kExactModel, runtime) + 1.8891518152) < 1e-10);
  CHECK(std::abs(MomentDiscrepancy(votes, runtime).evaluate(kExactModel, nullptr) - 5.68791296) <
        1e-10);
}

TEST_CASE("mlmm: the discrepancy equals enumeration, and the gradient central differences") {
  Runtime runtime;
  for (const std::uint32_t classes : {2, 3, 4, 5}) {
    const Votes votes = ragged_votes(classes);
    const ConfusionModel model = random_model(votes);
    MlmmObjective objective(votes, {.history = model.confusion}, runtime);
    CHECK(std::abs(objective.discrepancy(model) - enumerated_discrepancy(votes, model)) < 1e-12);
    for (const double lambda : {0.0, 0.7, 3.0}) {
      const auto function = [&](std::span<const double> at, std::span<double> gradient) {
        return objective.evaluate(at, lambda, gradient);
      };
      CHECK(gradient_error(function, objective.logits_of(model)) < 1e-7);
    }
  }
}

TEST_CASE("mlmm: lambda=0 is EM, and a larger lambda trades likelihood for closer moments") {
  Runtime runtime;
  const Votes votes = simulated({.items = 150, .clones = 3}).votes;
  const Fit em = fit_with("dawid_skene", votes);
  CHECK((fit_with("mlmm", votes, "lambda=0").posterior == em.posterior));
  double last_discrepancy = HUGE_VAL;
  double last_smoothed_likelihood = HUGE_VAL;
  for (const double lambda : {0.0, 0.3, 3.0, 30.0}) {
    const Fit fit = fit_with("mlmm", votes, concat("lambda=", lambda));
    const double discrepancy = MomentDiscrepancy(votes, runtime)
                                   .evaluate(ConfusionModel::read(fit.parameters, votes), nullptr);
    const double smoothed_likelihood = (lambda * discrepancy) - *fit.objective;
    CHECK(discrepancy < last_discrepancy - 1e-3);
    last_discrepancy = discrepancy;
    CHECK(smoothed_likelihood < last_smoothed_likelihood - 1e-3);
    last_smoothed_likelihood = smoothed_likelihood;
    CHECK(mentions(fit, "discrepancy " + format_fixed(discrepancy / 750, 6)));
    CHECK(fit_with("mlmm", votes, concat("tol=0, max_iter=7, lambda=", lambda)).iterations == 7);
  }
}

TEST_CASE("mlmm: a warm start keeps its lambda unless one is given") {
  const Votes votes = simulated({}).votes;
  const WarmStart start{fit_with("mlmm", votes, "lambda=0.77").parameters, {}};
  const auto lambda_with = [&](const char* options) {
    return make_context()
        .fit("mlmm", {votes, Options::parse(options), &start})
        .chosen.real("lambda");
  };
  CHECK(lambda_with("") == 0.77);
  CHECK(lambda_with("lambda=2") == 2);
}

TEST_CASE("mlmm: too many classes give EM and a note, or an error if a penalty was asked for") {
  const Votes votes = simulated({.workers = 5, .classes = 65}).votes;
  const Fit fit = fit_with("mlmm", votes);
  CHECK(mentions(fit, "EM alone"));
  CHECK(fit.chosen.real("lambda") == 0);
  CHECK_THROWS_WITH_AS(fit_with("mlmm", votes, "lambda=1"), doctest::Contains("64 classes"), Error);
}

}  // namespace crowd::test
