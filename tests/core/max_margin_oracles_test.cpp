// The max-margin methods against independent truth: a generic QP, their limits, and enumeration.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/kinds/classes/methods/margin/crowdsvm.h"
#include "core/kinds/classes/model/voting.h"
#include "tests/support/crowds.h"
#include "tests/support/numerics.h"

namespace crowd::test {
namespace {

using Vector = std::vector<double>;

Vector class_scores(const Votes& votes, ItemId item, const Vector& weights) {
  Vector scores(votes.classes());
  for (const auto [worker, label] : votes.on(item)) scores[label] += weights[worker];
  return scores;
}

// Each class's score, plus the margin for a rival of `label`.
Vector levels(const Votes& votes, ItemId item, const Vector& weights, ClassId label,
              double margin) {
  Vector scores = class_scores(votes, item, weights);
  for (ClassId k = 0; k < scores.size(); ++k) scores[k] += k == label ? 0 : margin;
  return scores;
}

double hinge_loss(const Votes& votes, std::span<const ClassId> labels, const Vector& weights,
                  Hinge hinge) {
  double loss = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    const Vector level = levels(votes, item, weights, labels[item], hinge.margin);
    loss += hinge.c * (std::ranges::max(level) - level[labels[item]]);
  }
  return loss;
}

struct SvmCase {
  Votes votes;
  std::vector<ClassId> labels;
  Vector prior_mean;
  MarginSettings settings;

  double primal(const Vector& weights) const {
    double squares = 0;
    for (std::size_t j = 0; j < weights.size(); ++j) {
      squares += std::pow(weights[j] - prior_mean[j], 2);
    }
    return (squares / (2 * settings.prior_variance)) +
           hinge_loss(votes, labels, weights, settings.hinge);
  }
};

// With repeated votes, labels that nobody voted for, and every width of scores.
SvmCase random_case(std::uint64_t seed) {
  Random random(seed);
  const std::uint32_t classes = std::array{2, 3, 4, 6, 8, 11}[seed % 6];
  const std::uint32_t workers = 2 + random.below(6);
  std::vector<std::vector<Vote>> lists(2 + random.below(10));
  SvmCase result{};
  for (auto& list : lists) {
    list.resize(1 + random.below(7));
    for (Vote& vote : list) vote = {random.below(workers), random.below(classes)};
    result.labels.push_back(random.uniform() < 0.7 ? list[0].label : random.below(classes));
  }
  result.votes = votes_from_lists(lists, workers, classes);
  for (WorkerId j = 0; j < workers; ++j) result.prior_mean.push_back(random.normal());
  result.settings = {.hinge = {0.1 + random.uniform(), 0.5 + (3 * random.uniform())},
                     .prior_variance = 0.5 + random.uniform(),
                     .gap = 1e-12,
                     .max_epochs = 1000000};
  return result;
}

// Sequential minimal optimisation on the dense dual: move mass between two classes of one item.
Vector weights_by_smo(const SvmCase& svm) {
  const Votes& votes = svm.votes;
  const double variance = svm.settings.prior_variance;
  std::vector mass(votes.items(), Vector(votes.classes()));
  for (ItemId item = 0; item < votes.items(); ++item) {
    mass[item][svm.labels[item]] = svm.settings.hinge.c;
  }
  Vector weights = svm.prior_mean;
  for (double worst = 1; worst > 1e-11;) {
    worst = 0;
    for (ItemId item = 0; item < votes.items(); ++item) {
      const Vector level =
          levels(votes, item, weights, svm.labels[item], svm.settings.hinge.margin);
      const auto to = static_cast<ClassId>(std::ranges::max_element(level) - level.begin());
      ClassId from = to;
      for (ClassId k = 0; k < level.size(); ++k) {
        if (mass[item][k] > 0 && level[k] < level[from]) from = k;
      }
      if (from == to) continue;
      Vector direction(weights.size());
      for (const auto [worker, label] : votes.on(item)) {
        direction[worker] += (label == from ? 1 : 0) - (label == to ? 1 : 0);
      }
      const double norm =
          std::inner_product(direction.begin(), direction.end(), direction.begin(), 1e-300);
      const double step = std::min(mass[item][from], (level[to] - level[from]) / (variance * norm));
      mass[item][from] -= step;
      mass[item][to] += step;
      for (std::size_t j = 0; j < weights.size(); ++j) weights[j] += variance * step * direction[j];
      worst = std::max(worst, level[to] - level[from]);
    }
  }
  return weights;
}

// No multiplier is negative, an item's rivals share at most c, and the weights follow from them.
void check_multipliers(const SvmCase& svm, std::span<const double> pulls, const Vector& weights) {
  Vector rebuilt = svm.prior_mean;
  const double* pull = pulls.data();
  for (ItemId item = 0; item < svm.votes.items(); ++item) {
    Vector rivals(svm.votes.classes());
    double total = svm.settings.hinge.c;
    for (const auto [worker, label] : svm.votes.on(item)) {
      rebuilt[worker] += svm.settings.prior_variance * *pull;
      if (label == svm.labels[item]) {
        total = *pull++;
      } else {
        rivals[label] = -*pull++;
      }
    }
    CHECK(std::ranges::min(rivals) >= 0);
    CHECK(std::accumulate(rivals.begin(), rivals.end(), 0.0) <= total + 1e-12);
    CHECK(total <= svm.settings.hinge.c + 1e-12);
  }
  CHECK(largest_gap(rebuilt, weights) < 1e-9);
}

const Vector& weights_of(const Fit& fit) { return fit.parameters.blocks().at("weight").values; }

std::vector<ClassId> labels_of(const Fit& fit) {
  Runtime runtime;
  return best_labels(fit.posterior, runtime);
}

// Dawid-Skene with hard labels and one pseudo-vote per cell, from the plain vote.
std::vector<ClassId> hard_dawid_skene(const Votes& votes) {
  Runtime runtime;
  std::vector<ClassId> labels = labels_of(fit_with("majority", votes));
  for (std::vector<ClassId> before; before != labels;) {
    before = labels;
    Posterior certain = Posterior::dense(votes.items(), votes.classes());
    for (ItemId item = 0; item < votes.items(); ++item) certain.pin(item, labels[item]);
    ConfusionModel model = smoothed(expected_counts(votes, certain, runtime), 1);
    std::ranges::fill(model.prior, 1.0 / votes.classes());
    labels = best_labels(bayes_posterior(votes, model, runtime), runtime);
  }
  return labels;
}

Votes noisy_votes() {
  return simulated({.items = 400, .workers = 15, .classes = 4, .votes_per_item = 4, .spammers = 4})
      .votes;
}

// Two workers label four items, under c=0.5, margin=1 and `diagonal` more pseudo-votes there.
struct Toy {
  Votes votes;
  Vector history;

  Toy(std::uint32_t classes, ClassId third_vote, double diagonal)
      : votes(votes_from_lists({{{0, 0}, {1, 1}},
                                {{0, 0}, {1, 0}},
                                {{0, third_vote}, {1, third_vote - 1}},
                                {{0, 1}, {1, 1}}},
                               2, classes)),
        history(std::size_t{2} * classes * classes) {
    for (std::size_t row = 0; row < std::size_t{2} * classes; ++row) {
      history[(row * classes) + (row % classes)] = diagonal;
    }
  }

  // With the matrices integrated out: a Polya urn per row.
  double chance_of_votes(std::span<const ClassId> labels) const {
    const std::size_t classes = votes.classes();
    Vector urns = history;
    double chance = 1;
    for (ItemId item = 0; item < votes.items(); ++item) {
      for (const auto [worker, label] : votes.on(item)) {
        const auto urn =
            std::span(urns).subspan(((worker * classes) + labels[item]) * classes, classes);
        chance *= (urn[label] + 1) / std::accumulate(urn.begin(), urn.end(), 1.0 * votes.classes());
        ++urn[label];
      }
    }
    return chance;
  }

  // P(second item is class 0) and both mean weights, by enumeration and the midpoint rule.
  Vector exact() const {
    Vector sums(3);
    double total = 0;
    const std::uint32_t classes = votes.classes();
    for (std::uint32_t code = 0; code < classes * classes * classes * classes; ++code) {
      const std::vector labels{code % classes, code / classes % classes,
                               code / (classes * classes) % classes,
                               code / (classes * classes * classes)};
      const double chance = chance_of_votes(labels);
      for (int cell = 0; cell < 60 * 60; ++cell) {
        const auto [row, column] = std::div(cell, 60);
        const Vector w{(row - 29.5) / 6, (column - 29.5) / 6};
        const double mass = chance * std::exp((-((w[0] * w[0]) + (w[1] * w[1])) / 2) -
                                              (2 * hinge_loss(votes, labels, w, {0.5, 1})));
        total += mass;
        add_scaled(Vector{labels[1] == 0 ? 1.0 : 0.0, w[0], w[1]}, mass, sums);
      }
    }
    for (double& sum : sums) sum /= total;
    return sums;
  }

  Vector sampled(std::string_view sampler) const {
    const Options options =
        Options::parse("c=0.5, margin=1, samples=100000").set("sampler", sampler);
    const Fit fit = make_context().fit("gibbs_crowdsvm", {votes, options, nullptr, history});
    return {fit.posterior.probability(1, 0), weights_of(fit)[0], weights_of(fit)[1]};
  }
};

void check_marginals(const Vector& sampled, const Vector& exact) {
  CHECK(std::abs(sampled[0] - exact[0]) < 0.01);
  CHECK(largest_gap(sampled, exact) < 0.02);
}

}  // namespace

TEST_CASE("max-margin: the solver closes the duality gap at a generic QP's solution") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    SvmCase svm = random_case(seed);
    Runtime runtime;
    Vector weights = svm.prior_mean;
    WeightSolver solver(svm.votes, svm.settings, weights, runtime);
    if (seed % 5 == 0) solver.start_near(Vector(weights.size(), 1), svm.labels);
    // The second solve starts from the first one's multipliers.
    for (int solve = 0; solve < 2; ++solve) {
      const auto [primal, dual] = solver.solve(svm.labels);
      CHECK(primal == doctest::Approx(svm.primal(weights)).epsilon(1e-12));
      CHECK(dual <= primal + 1e-12);
      CHECK(std::abs(primal - dual) <= 1e-10 * (1 + primal));
      CHECK(largest_gap(weights, weights_by_smo(svm)) < 3e-7);
      check_multipliers(svm, solver.coefficients(), weights);
      svm.labels[0] = (svm.labels[0] + 1) % svm.votes.classes();
    }
  }
}

TEST_CASE("max-margin: a solve that stops early brackets the optimum") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SvmCase svm = random_case(seed);
    svm.settings.gap = 0.2;
    Runtime runtime;
    Vector weights = svm.prior_mean;
    WeightSolver solver(svm.votes, svm.settings, weights, runtime);
    const auto [primal, dual] = solver.solve(svm.labels);
    const double optimum = svm.primal(weights_by_smo(svm));
    CHECK(dual <= optimum + 1e-9);
    CHECK(optimum <= primal + 1e-9);
    CHECK(primal - dual <= 0.2 * primal);
    check_multipliers(svm, solver.coefficients(), weights);
  }
}

TEST_CASE("max-margin: the rivals of an item share one bound c") {
  Runtime runtime;
  Vector weight{0};
  const auto bounds =
      WeightSolver(votes_from_lists({{{0, 0}}}, 1, 3), {{0.25, 3}, 1}, weight, runtime)
          .solve(std::vector<ClassId>{0});
  CHECK(weight[0] == 0.25);  // A bound for each rival would give 0.5.
  CHECK(bounds.primal == 0.71875);
  CHECK(bounds.dual == 0.71875);
}

TEST_CASE("max-margin: doubling c and the margin doubles m3v's weights") {
  const Fit base = fit_with("m3v", noisy_votes(), "c=0.25, margin=3");
  const Fit doubled = fit_with("m3v", noisy_votes(), "c=0.5, margin=6");
  Vector expected = weights_of(base);
  for (double& weight : expected) weight *= 2;
  CHECK(largest_gap(weights_of(doubled), expected) < 1e-9);
  CHECK(labels_of(doubled) == labels_of(base));
}

TEST_CASE("max-margin: with tight solves no round raises the objective") {
  const Votes votes = noisy_votes();
  const MarginSettings tight{
      .hinge = {0.25, 3}, .prior_variance = 1, .gap = 1e-6, .max_epochs = 9999};
  Runtime runtime;
  Vector weights(votes.workers());
  WeightSolver solver(votes, tight, weights, runtime);
  std::vector<ClassId> m3v_labels = majority_labels(votes, runtime);
  Vector m3v;
  Vector crowdsvm;
  for (int rounds = 1; rounds <= 8; ++rounds) {
    m3v.push_back(solver.solve(m3v_labels).primal);
    relabel_by_weight(votes, weights, m3v_labels, runtime);

    std::vector<ClassId> labels = majority_labels(votes, runtime);
    LabelCounts counts({votes, Options::parse("smoothing=1")}, runtime);
    counts.add(votes, labels, runtime);
    JointModel model(votes, tight.hinge, runtime);
    const Fit fit =
        run_crowdsvm_rounds(votes, labels, {tight, {rounds, 0}}, counts, model, runtime);
    crowdsvm.push_back(fit.objective.value_or(NAN) + counts.log_loss(runtime));
  }
  for (const Vector& objective : {m3v, crowdsvm}) {
    CHECK(objective[2] < objective[1]);
    for (std::size_t round = 1; round < objective.size(); ++round) {
      CHECK(objective[round] <= objective[round - 1] * (1 + 1e-6));
    }
  }
}

TEST_CASE("max-margin: as c goes to 0, crowdsvm is Dawid-Skene with hard labels") {
  const std::vector<ClassId> expected = hard_dawid_skene(noisy_votes());
  CHECK(labels_of(fit_with("crowdsvm", noisy_votes(), "c=1e-12")) == expected);
  CHECK(labels_of(fit_with("crowdsvm", noisy_votes())) != expected);
  CHECK(labels_of(fit_with("dawid_skene_prior", noisy_votes())) !=
        expected);  // Its counts are soft.
}

TEST_CASE("max-margin: as c goes to infinity, a round of crowdsvm is one of m3v") {
  const Votes votes = noisy_votes();
  const Fit m3v = fit_with("m3v", votes, "max_iter=1");
  const Options options =
      Options::parse("max_iter=1").set("c", 0x1p30).set("prior_variance", 0x1p-32);
  const Fit crowdsvm = fit_with("crowdsvm", votes, options.to_json());
  CHECK(largest_gap(weights_of(crowdsvm), weights_of(m3v)) < 1e-9);
  for (ItemId item = 0; item < votes.items(); ++item) {
    const Verdict verdict = m3v.posterior.verdict(item);
    if (!verdict.tied) CHECK(crowdsvm.posterior.verdict(item).label == verdict.label);
  }
}

TEST_CASE("max-margin: online_crowdsvm with a single batch is crowdsvm") {
  const Fit online = fit_with("online_crowdsvm", noisy_votes(), "batch_size=400, max_iter=100");
  const Fit batch = fit_with("crowdsvm", noisy_votes());
  CHECK(batch.iterations > 2);
  CHECK((online.posterior == batch.posterior));
  CHECK(weights_of(online) == weights_of(batch));
}

TEST_CASE("max-margin: with two classes both samplers find the exact marginals") {
  const Toy toy(2, 1, 1);
  const Vector exact = toy.exact();
  CHECK(largest_gap(exact, Vector{0.8605, 0.4947, 0.4947}) < 0.003);
  check_marginals(toy.sampled("augmented"), exact);
  check_marginals(toy.sampled("slice"), exact);
}

TEST_CASE("max-margin: with three classes only the slice sampler does") {
  const Toy toy(3, 2, 0);
  const Vector exact = toy.exact();
  CHECK(largest_gap(exact, Vector{0.5809, 0.2205, 0.2424}) < 0.003);
  check_marginals(toy.sampled("slice"), exact);
  CHECK(std::abs(toy.sampled("augmented")[0] - 0.685) < 0.01);
}

TEST_CASE("max-margin: the samplers stay exact when a worker votes twice") {
  Toy toy(2, 1, 1);
  toy.votes = votes_from_lists(
      {{{0, 0}, {0, 1}, {1, 1}}, {{0, 0}, {0, 0}, {1, 1}}, {{0, 1}}, {{1, 1}, {1, 1}}}, 2, 2);
  const Vector exact = toy.exact();
  check_marginals(toy.sampled("augmented"), exact);
  check_marginals(toy.sampled("slice"), exact);
}

}  // namespace crowd::test
