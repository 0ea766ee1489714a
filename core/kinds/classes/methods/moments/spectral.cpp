// Dawid and Skene's model by the method of moments, with no iteration. The workers are split into
// three groups; the joint distribution of the groups' votes gives each group's confusion matrix
// through an eigendecomposition; and each worker is then scored against the other two groups.
//
// Zhang, Chen, Zhou and Jordan, Spectral Methods Meet EM, 2014. The eigenvalue identity is that of
// "MM" in Kim, A Maximum-Likelihood and Moment-Matching Density Estimator for Crowd-Sourcing Label
// Prediction, 2018.
//
// Departures: a group's votes are averaged per item, so that sparse votes work; estimates are
// projected onto probability vectors; rare workers are shrunk towards their group; and the
// likeliest of five partitions is kept. Where the moments fail, one M step from the vote shares
// takes their place.
//
// spectral_em ("MM+EM" in Kim 2018) starts EM from this estimate instead of the vote shares. It is
// dawid_skene with init=spectral, and has that method's departures too.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/engine/item_pass.h"
#include "core/engine/large_arrays.h"
#include "core/kinds/classes/methods/dawid_skene/dawid_skene.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/math/probability.h"
#include "core/math/three_views.h"

namespace crowd {
namespace {

constexpr std::uint32_t kMostSpectralClasses = 64;  // The eigenvalue step costs classes^4.
constexpr std::uint64_t kPartitions = 5;
constexpr std::size_t kGroups = 3;

struct SpectralEstimate {
  std::optional<ConfusionModel> model;
  std::string note;  // If there is no model: why, and what is used instead.
};

using Groups = std::vector<std::uint8_t>;  // The group of each worker.

// The workers who have votes, the busiest first.
std::vector<WorkerId> rank_workers(const Votes& votes, Runtime& runtime) {
  const std::vector<std::uint32_t> counts = votes.count_by_worker();
  std::vector<WorkerId> ranked;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (counts[worker] > 0) ranked.push_back(worker);
  }
  std::ranges::sort(ranked, [&](WorkerId left, WorkerId right) {
    runtime.poll(1);
    return counts[left] != counts[right] ? counts[left] > counts[right] : left < right;
  });
  return ranked;
}

// Each three workers of similar rank go to different groups, so that the groups get similar shares.
Groups partition_workers(std::span<const WorkerId> ranked, std::size_t workers, Random& random) {
  Groups groups(workers);
  std::array<std::uint8_t, kGroups> order{0, 1, 2};
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    if (rank % kGroups == 0) random.shuffle<std::uint8_t>(order);
    groups[ranked[rank]] = order[rank % kGroups];
  }
  return groups;
}

// One group's votes on one item.
struct Tally {
  std::vector<double> counts;
  std::vector<ClassId> given;  // The classes with a count.
  double total = 0;
};

class GroupTallies {
 public:
  GroupTallies(const Groups& groups, std::size_t classes) : groups_(groups) {
    for (Tally& tally : tallies_) tally.counts.resize(classes);
  }

  const std::array<Tally, kGroups>& of(std::span<const Vote> votes) {
    for (Tally& tally : tallies_) {
      for (const ClassId label : tally.given) tally.counts[label] = 0;
      tally.given.clear();
      tally.total = 0;
    }
    for (const auto [worker, label] : votes) {
      Tally& tally = tallies_[groups_[worker]];
      if (tally.counts[label]++ == 0) tally.given.push_back(label);
      ++tally.total;
    }
    return tallies_;
  }

 private:
  const Groups& groups_;
  std::array<Tally, kGroups> tallies_;
};

// The mean outer product of the groups' vote shares, over the items that all groups voted on.
// Empty if there are fewer such items than classes.
std::vector<double> joint_shares(const Votes& votes, const Groups& groups, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const std::size_t cells = classes * classes * classes;
  ItemSweep sweep(votes.starts(), cells + 1, classes * classes, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    GroupTallies tallies(groups, classes);
    for (ItemId item = begin; item < end; ++item) {
      const auto& [first, second, third] = tallies.of(votes.on(item));
      const double triples = first.total * second.total * third.total;
      if (triples == 0) continue;
      table[cells] += 1;
      for (const ClassId a : first.given) {
        for (const ClassId b : second.given) {
          const double share = first.counts[a] * second.counts[b] / triples;
          double* const row = table + (((a * classes) + b) * classes);
          for (const ClassId c : third.given) row[c] += share * third.counts[c];
        }
      }
    }
  });
  if (sums[cells] < static_cast<double>(classes)) return {};
  std::vector<double> joint(sums.begin(), sums.end() - 1);
  normalise(joint);
  return joint;
}

// Scores each vote against an unbiased estimate of its item's one-hot truth: the pin, or else what
// the other two groups said. A row per worker and given class holds the sum of those estimates, and
// then their number.
void add_scores(const Votes& votes, const Groups& groups, const ThreeViews& views, ItemId begin,
                ItemId end, double* table) {
  const std::size_t classes = votes.classes();
  std::vector<double> guesses(kGroups * classes);  // Summed over each group's votes.
  std::vector<double> scores(kGroups * (classes + 1));
  for (ItemId item = begin; item < end; ++item) {
    std::ranges::fill(guesses, 0.0);
    std::array<double, kGroups> voters{};
    for (const auto [worker, label] : votes.on(item)) {
      const std::size_t group = groups[worker];
      const double* const guess = &views.inverse[group][label * classes];
      for (std::size_t c = 0; c < classes; ++c) guesses[(group * classes) + c] += guess[c];
      ++voters[group];
    }
    const ClassId gold = votes.gold(item);
    for (std::size_t group = 0; group < kGroups; ++group) {
      const std::size_t next = (group + 1) % kGroups;
      const std::size_t last = (group + 2) % kGroups;
      const double others = voters[next] + voters[last];
      const double weight = gold == kNoClass && others > 0 ? 1 / others : 0;
      double* const score = &scores[group * (classes + 1)];
      for (std::size_t c = 0; c < classes; ++c) {
        score[c] = weight * (guesses[(next * classes) + c] + guesses[(last * classes) + c]);
      }
      if (gold != kNoClass) score[gold] = 1;
      score[classes] = gold != kNoClass || others > 0 ? 1 : 0;
    }
    for (const auto [worker, label] : votes.on(item)) {
      const double* const score = &scores[groups[worker] * (classes + 1)];
      double* const row = table + (((worker * classes) + label) * (classes + 1));
      for (std::size_t c = 0; c <= classes; ++c) row[c] += score[c];
    }
  }
}

ConfusionModel model_from(const Votes& votes, const Groups& groups, const ThreeViews& views,
                          const EmSettings& settings, Runtime& runtime) {
  const std::size_t classes = votes.classes();
  const std::size_t stride = classes * (classes + 1);
  ItemSweep sweep(votes.starts(), votes.workers() * stride, classes + 1, runtime);
  const auto sums = sweep.run([&](ItemId begin, ItemId end, double* table) {
    add_scores(votes, groups, views, begin, end, table);
  });

  ConfusionModel model{views.prior, {}};
  for (double& share : model.prior) share = (share * votes.items()) + 1;
  normalise(model.prior);
  assign_zeros(model.confusion, votes.workers() * classes * classes, runtime);
  const auto estimate = [&](std::size_t worker, std::size_t truth) {
    const auto scores = sums.subspan(worker * stride, stride);
    const std::size_t first_cell = ((worker * classes) + truth) * classes;
    const auto row = std::span(model.confusion).subspan(first_cell, classes);
    double expected = 0;
    for (std::size_t k = 0; k < classes; ++k) expected += scores[(k * (classes + 1)) + classes];
    expected *= model.prior[truth];
    for (std::size_t k = 0; k < classes && expected > 0; ++k) {
      row[k] = scores[(k * (classes + 1)) + truth] / expected;
    }
    project_onto_simplex(row);
    // One pseudo-vote per class draws a rare worker towards the group.
    const double* const typical = &views.confusion[groups[worker]][truth * classes];
    for (std::size_t k = 0; k < classes; ++k) {
      row[k] = (expected * row[k]) + (static_cast<double>(classes) * typical[k]) +
               settings.smoothing +
               (settings.history.empty() ? 0 : settings.history[first_cell + k]);
    }
    normalise(row);
  };
  runtime.parallel_chunks(votes.workers() * classes, (1 << 17) / classes,
                          [&](std::size_t begin, std::size_t end) {
                            for (std::size_t row = begin; row < end; ++row) {
                              estimate(row / classes, row % classes);
                            }
                          });
  if (!settings.learn_prior) std::ranges::fill(model.prior, 1.0 / votes.classes());
  return model;
}

SpectralEstimate failure(std::string_view cause) {
  return {std::nullopt, concat("the spectral step ", cause, ", so the vote shares took its place")};
}

// The likeliest estimate of several partitions. It uses the settings' smoothing, prior and history.
SpectralEstimate spectral_estimate(const Votes& votes, const EmSettings& settings,
                                   std::uint64_t seed, Runtime& runtime) {
  if (votes.classes() > kMostSpectralClasses) {
    return failure(concat("takes at most ", kMostSpectralClasses, " classes"));
  }
  const std::vector<WorkerId> ranked = rank_workers(votes, runtime);
  if (ranked.size() < kGroups) return failure("needs at least three workers");

  SpectralEstimate best;
  double best_likelihood = -HUGE_VAL;
  bool overlapped = false;
  for (std::uint64_t partition = 0; partition < kPartitions; ++partition) {
    runtime.progress(static_cast<double>(partition), kPartitions);
    Random random(seed, partition);
    const Groups groups = partition_workers(ranked, votes.workers(), random);
    const std::vector<double> joint = joint_shares(votes, groups, runtime);
    if (joint.empty()) continue;
    overlapped = true;
    const auto views = separate_views(joint, votes.classes(), random, runtime);
    if (!views) continue;
    ConfusionModel model = model_from(votes, groups, *views, settings, runtime);
    if (const double score = log_likelihood(votes, model, runtime); score > best_likelihood) {
      best_likelihood = score;
      best.model = std::move(model);
    }
  }
  if (best.model) return best;
  return failure(overlapped ? "found the moments rank-deficient (a class is unused, or the votes "
                              "do not tell two apart)"
                            : "found too few items with votes from three groups of workers");
}

double spectral_memory(const Shape& shape) {
  const double classes = shape.classes;
  if (classes > kMostSpectralClasses) return fallback_memory(shape);
  const double cube = classes * classes * classes;
  return fallback_memory(shape) + (16 * shape.workers) + (16 * cube) +
         ItemSweep::bytes(shape.votes, cube, classes * classes) +
         ItemSweep::bytes(shape.votes, shape.workers * classes * (classes + 1), classes + 1);
}

}  // namespace

namespace spectral_method {

constexpr std::array kOptions = {smoothing_option("0.1"), class_prior_option("learned")};

static Fit labelled_by(ConfusionModel model, const Votes& votes, Runtime& runtime) {
  Fit fit;
  fit.posterior = Posterior::dense(votes.items(), votes.classes());
  fit.log_likelihood =
      Expectation(votes, LoneVotes::counted, runtime).run(model, nullptr, &fit.posterior);
  std::move(model).write(fit.parameters);
  return fit;
}

static Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const EmSettings one_step{.smoothing = problem.options.real("smoothing"),
                            .learn_prior = problem.options.text("class_prior") == "learned",
                            .max_iter = 1,
                            .history = problem.history};
  SpectralEstimate estimate =
      spectral_estimate(votes, one_step, problem.options.integer("seed"), context);
  if (!estimate.model) {
    Fit result = fit_em(votes, one_step, std::nullopt, context);
    result.iterations = 0;
    result.converged = true;
    result.objective.reset();
    result.notes.push_back(std::move(estimate.note));
    return result;
  }
  Fit result = labelled_by(std::move(*estimate.model), votes, context);
  if (has_known_answers(problem)) return result;
  auto renamed = match_classes(votes, result, context);
  return renamed ? labelled_by(std::move(*renamed), votes, context) : std::move(result);
}

extern constinit const Estimator estimator{
    .name = "spectral",
    .description = "Confusion matrices from the moments of three groups of workers, without EM",
    .citation = "Zhang, Chen, Zhou and Jordan 2014; Kim 2018",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .fit = fit,
    .memory = spectral_memory,
};

}  // namespace spectral_method

namespace spectral_em_method {

constexpr std::array kOptions = {smoothing_option("0.1"), class_prior_option("learned"),
                                 max_iter_option("1000"), kEmTolOption};

static Fit fit(const Problem& problem, Context& context) {
  const EmSettings settings = em_settings(problem, LoneVotes::left_out);
  if (problem.warm_start != nullptr)
    return fit_em(problem.votes, settings, warm_model(problem), context);
  auto [start, note] =
      spectral_estimate(problem.votes, settings, problem.options.integer("seed"), context);
  if (start) return fit_em_matched(problem, settings, std::move(*start), context);
  Fit result = fit_em(problem.votes, settings, std::nullopt, context);
  result.notes.push_back(std::move(note));
  return result;
}

extern constinit const Estimator estimator{
    .name = "spectral_em",
    .description = "Dawid-Skene EM, started from the spectral estimate",
    .citation = "Zhang, Chen, Zhou and Jordan 2014",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory =
        [](const Shape& shape) { return spectral_memory(shape) + (2 * shape.confusion_bytes()); },
    .predict = predict_em,
};

}  // namespace spectral_em_method

}  // namespace crowd
