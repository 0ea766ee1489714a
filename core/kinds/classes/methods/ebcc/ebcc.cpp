// Enhanced Bayesian classifier combination. Each class is a mixture of subtypes, and a worker has a
// confusion row for every subtype, so workers may err together. All rows and mixing weights have
// Dirichlet priors, and mean-field rounds raise the evidence lower bound. subtypes=1 is IBCC.
//
// A component is a class and one of its subtypes. With q[i][m] the probability that item i belongs
// to component m, a round has two steps:
//
//   parameters   each Dirichlet = its prior + the expected counts under q
//   items        q[i][m] is proportional to exp(E log P(m) + sum over votes of E log P(vote | m))
//
// The item step, which also makes the counts, is in subtypes.cpp.
//
// Li, Rubinstein and Cohn, Exploiting Worker Correlation for Label Aggregation in Crowdsourcing,
// ICML 2019.
//
// Departures: one random start unless `starts` asks for more, where the paper keeps the best of 40.
// Scores are single-precision; counts are double.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/random.h"
#include "core/engine/large_arrays.h"
#include "core/engine/rounds.h"
#include "core/kinds/classes/methods/ebcc/subtypes.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/voting.h"
#include "core/math/probability.h"
#include "core/math/special.h"
#include "core/port/cpu.h"
#include "core/port/simd.h"

namespace crowd::ebcc_method {
namespace {

constexpr std::array kOptions = {
    integer_option("subtypes", "10", 1, 1000, "Kinds of item within each class"),
    integer_option("starts", "1", 1, 1000, "Random starts; the best lower bound wins"),
    real_option("prior_right", "4", 1e-3, 1e9, "Pseudo-votes for a worker's right answer"),
    real_option("prior_wrong", "1", 1e-3, 1e9, "Pseudo-votes for each wrong answer"),
    max_iter_option("500"),
    tol_option("1e-3", "Stop when no class probability moves by this much"),
};

// Expected log-probabilities.
constexpr std::string_view kComponentBlock = "log_kind";  // Shared: one per component.
constexpr std::string_view kVoteBlock =
    "log_vote";  // Per worker, at [given * components + component].

constexpr double kSubtypePrior = 0.1;  // Shared among a class's subtypes.
constexpr std::size_t kCellsPerTask = 1 << 16;

double bytes_needed(const Shape& shape, double subtypes) {
  const double width = (shape.classes * subtypes) + 7;
  const double cells = (shape.workers * shape.classes + 2) * width;
  return (2 * shape.posterior_bytes()) + (2 * shape.confusion_bytes()) + (20 * cells) +
         ItemSweep::bytes(shape.votes, cells, width);
}

// The parameter side of a round: the priors, and what follows from them and a table of counts.
class ParameterStep {
 public:
  ParameterStep(const EbccLayout& layout, const Options& options, const Posterior& shares,
                Runtime& runtime)
      : layout_(layout),
        right_(options.real("prior_right")),
        wrong_(options.real("prior_wrong")),
        class_prior_(layout.classes, 1e-6),  // Above 0 also for a class without votes.
        runtime_(runtime) {
    for (ItemId item = 0; item < shares.items(); ++item) {
      runtime.poll(1);
      for (std::size_t k = 0; k < layout.classes; ++k) class_prior_[k] += shares.row(item)[k];
    }
  }

  void write_scores(std::span<const double> counts, EbccScores& scores) const {
    const std::size_t workers_per_task = 1 + (kCellsPerTask / layout_.row(1, 0));
    runtime_.parallel_chunks(
        layout_.workers, workers_per_task, [&](std::size_t begin, std::size_t end) {
          std::vector<float> totals(layout_.width);
          for (std::size_t worker = begin; worker < end; ++worker) {
            const std::size_t at = layout_.row(worker, 0);
            run_vectorised([&] { score_worker(&counts[at], totals, &scores[at]); });
          }
        });
    double everything = 0;
    for (std::size_t k = 0; k < layout_.classes; ++k) {
      everything += class_prior_[k] + class_count(counts, k);
    }
    float* const row = &scores[layout_.item_row()];
    std::fill_n(row, layout_.width, kImpossibleScore);
    for (std::size_t k = 0; k < layout_.classes; ++k) {
      const double items = class_count(counts, k);
      const double base =
          digamma(class_prior_[k] + items) - digamma(everything) - digamma(kSubtypePrior + items);
      for (std::size_t component = k * layout_.subtypes; component < (k + 1) * layout_.subtypes;
           ++component) {
        const double own = digamma(subtype_prior() + counts[layout_.item_row() + component]);
        row[component] = static_cast<float>(base + own);
      }
    }
  }

  // The bound at the beliefs that `scores` gave, with the Dirichlets that are best for them: the
  // beliefs' entropy plus the marginal probability of their counts.
  double lower_bound(std::span<const double> counts, const EbccScores& scores) const {
    double bound = counts[layout_.log_evidence()];
    const auto add = [&](DirichletEvidence& evidence, double prior, std::size_t cell) {
      evidence.add(prior, counts[cell]);
      bound -= counts[cell] * scores[cell];
    };
    for (std::size_t worker = 0; worker < layout_.workers; ++worker) {
      for (std::size_t component = 0; component < layout_.components; ++component) {
        runtime_.poll(64 * layout_.classes);
        DirichletEvidence row;
        for (std::size_t given = 0; given < layout_.classes; ++given) {
          add(row, vote_prior(component / layout_.subtypes, given),
              layout_.row(worker, given) + component);
        }
        bound += row.total();
      }
    }
    DirichletEvidence classes;
    for (std::size_t k = 0; k < layout_.classes; ++k) {
      classes.add(class_prior_[k], class_count(counts, k));
      DirichletEvidence subtypes;
      for (std::size_t s = 0; s < layout_.subtypes; ++s) {
        add(subtypes, subtype_prior(), layout_.item_row() + (k * layout_.subtypes) + s);
      }
      bound += subtypes.total();
    }
    return bound + classes.total();
  }

  // The posterior means, averaged over each class's subtypes.
  ConfusionModel marginal_model(std::span<const double> counts) const {
    const std::size_t classes = layout_.classes;
    ConfusionModel model{class_prior_, {}};
    assign_zeros(model.confusion, layout_.workers * classes * classes, runtime_);
    std::vector<double> row(classes);
    for (std::size_t k = 0; k < classes; ++k) model.prior[k] += class_count(counts, k);
    normalise(model.prior);
    for (std::size_t worker = 0; worker < layout_.workers; ++worker) {
      for (std::size_t k = 0; k < classes; ++k) {
        runtime_.poll(classes * layout_.components);
        const auto mean =
            std::span(model.confusion).subspan(((worker * classes) + k) * classes, classes);
        for (std::size_t component = k * layout_.subtypes; component < (k + 1) * layout_.subtypes;
             ++component) {
          double total = 0;
          for (std::size_t given = 0; given < classes; ++given) {
            total += row[given] =
                vote_prior(k, given) + counts[layout_.row(worker, given) + component];
          }
          const double weight = (subtype_prior() + counts[layout_.item_row() + component]) / total;
          for (std::size_t given = 0; given < classes; ++given) mean[given] += weight * row[given];
        }
        normalise(mean);
      }
    }
    return model;
  }

 private:
  double subtype_prior() const { return kSubtypePrior / static_cast<double>(layout_.subtypes); }
  double vote_prior(std::size_t truth, std::size_t given) const {
    return truth == given ? right_ : wrong_;
  }
  double class_count(std::span<const double> counts, std::size_t k) const {
    double total = 0;
    for (const double count :
         counts.subspan(layout_.item_row() + (k * layout_.subtypes), layout_.subtypes)) {
      total += count;
    }
    return total;
  }

  CROWD_KERNEL void score_worker(const double* counts, std::span<float> totals,
                                 float* scores) const {
    const std::size_t width = layout_.width;
    std::ranges::fill(totals, 0.F);
    for (std::size_t given = 0; given < layout_.classes; ++given) {
      const double* const count = counts + (given * width);
      float* const row = scores + (given * width);
      for (std::size_t at = 0; at < width; ++at) row[at] = static_cast<float>(count[at] + wrong_);
      for (std::size_t at = given * layout_.subtypes; at < (given + 1) * layout_.subtypes; ++at) {
        row[at] = static_cast<float>(count[at] + right_);
      }
      for (std::size_t q = 0; q < width / 8; ++q) as_f32x8(totals.data())[q] += as_f32x8(row)[q];
    }
    for (std::size_t q = 0; q < width / 8; ++q) {
      const F32x8 whole = simd_digamma(as_f32x8(totals.data())[q]);
      for (std::size_t given = 0; given < layout_.classes; ++given) {
        F32x8& cell = as_f32x8(scores + (given * width))[q];
        cell = simd_digamma(cell) - whole;
      }
    }
  }

  EbccLayout layout_;
  double right_;
  double wrong_;
  std::vector<double> class_prior_;
  Runtime& runtime_;
};

void store_scores(const EbccLayout& layout, const EbccScores& scores, Parameters& parameters,
                  Runtime& runtime) {
  std::vector<double> rows;
  rows.reserve(layout.workers * layout.classes * layout.components);
  for (std::size_t row = 0; row < layout.workers * layout.classes; ++row) {
    runtime.poll(layout.components);
    const float* const first = &scores[row * layout.width];
    rows.insert(rows.end(), first, first + layout.components);
  }
  parameters.set_per_worker(kVoteBlock, layout.classes * layout.components, std::move(rows));
  const float* const components = &scores[layout.item_row()];
  parameters.set_shared(kComponentBlock, {components, components + layout.components});
}

EbccScores load_scores(const EbccLayout& layout, const Parameters& parameters, Runtime& runtime) {
  const auto rows =
      parameters.per_worker(kVoteBlock, layout.workers, layout.classes * layout.components);
  const auto narrow = [](double score) { return static_cast<float>(std::clamp(score, -1e9, 1e9)); };
  EbccScores scores;
  assign_zeros(scores, layout.cells(), runtime);
  for (std::size_t row = 0; row < layout.workers * layout.classes; ++row) {
    runtime.poll(layout.components);
    std::ranges::transform(rows.subspan(row * layout.components, layout.components),
                           &scores[row * layout.width], narrow);
  }
  std::fill_n(&scores[layout.item_row()], layout.width, kImpossibleScore);
  std::ranges::transform(parameters.shared(kComponentBlock, layout.components),
                         &scores[layout.item_row()], narrow);
  return scores;
}

// Single precision leaves a row's sum a little off 1.
void normalise_rows(const Votes& votes, Posterior& posterior, Runtime& runtime) {
  for_item_ranges(votes.starts(), votes.classes(), runtime, [&](ItemId begin, ItemId end) {
    for (ItemId item = begin; item < end; ++item) normalise(posterior.row(item));
  });
}

// The number of subtypes in stored parameters. A damaged block is refused later, when it is read.
std::size_t stored_subtypes(const Parameters& parameters, const Votes& votes) {
  const auto found = parameters.blocks().find(kComponentBlock);
  const std::size_t components = found != parameters.blocks().end() ? found->second.width : 0;
  return std::max<std::size_t>(1, components / votes.classes());
}

Fit fit_once(const Problem& problem, const EbccLayout& layout, std::uint64_t seed,
             Context& context) {
  const Votes& votes = problem.votes;
  Fit fit;
  fit.posterior = vote_shares(votes, Posterior::dense(votes.items(), votes.classes()), context);
  const ParameterStep parameter_step(layout, problem.options, fit.posterior, context);
  EbccItemStep item_step(votes, layout, context);

  const WarmStart* const warm = problem.warm_start;
  const bool resume =
      warm != nullptr && stored_subtypes(warm->parameters, votes) == layout.subtypes;
  EbccScores scores;
  std::span<const double> counts;
  if (resume) {
    scores = load_scores(layout, warm->parameters, context);
    counts = item_step.infer(scores, 0, fit.posterior);
  } else {
    assign_zeros(scores, layout.cells(), context);
    counts = item_step.draw(fit.posterior, seed);
  }
  run_rounds(round_limit(problem.options), context, fit, [&](double tol) {
    parameter_step.write_scores(counts, scores);
    counts = item_step.infer(scores, tol, fit.posterior);
    return counts[layout.moved()] == 0;
  });
  normalise_rows(votes, fit.posterior, context);
  fit.objective = parameter_step.lower_bound(counts, scores);
  store_scores(layout, scores, fit.parameters, context);
  parameter_step.marginal_model(counts).write(fit.parameters);
  return fit;
}

Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const EbccLayout layout(votes, problem.options.integer("subtypes"));
  const Shape shape = shape_of(votes);
  context.require_memory(bytes_needed(shape, static_cast<double>(layout.subtypes)), "method ebcc");
  Random seeds(problem.options.integer("seed"));
  Fit best = fit_once(problem, layout, seeds(), context);
  const std::int64_t starts = problem.warm_start != nullptr ? 1 : problem.options.integer("starts");
  for (std::int64_t start = 1; start < starts; ++start) {
    Fit other = fit_once(problem, layout, seeds(), context);
    if (other.objective > best.objective) best = std::move(other);
  }
  return best;
}

Posterior predict(const Votes& votes, const Parameters& parameters, const Options& /*options*/,
                  Context& context) {
  const EbccLayout layout(votes, stored_subtypes(parameters, votes));
  Posterior posterior = Posterior::dense(votes.items(), votes.classes());
  EbccItemStep(votes, layout, context)
      .infer(load_scores(layout, parameters, context), 0, posterior);
  normalise_rows(votes, posterior, context);
  return posterior;
}

// Votes are not independent here, so each is worth what the log-odds would lose without it.
void evidence(const Votes& votes, const Fit& fit, const Contest& contest, std::span<double> out) {
  const EbccLayout layout(votes, stored_subtypes(fit.parameters, votes));
  const auto rows =
      fit.parameters.per_worker(kVoteBlock, layout.workers, layout.classes * layout.components);
  const auto on_item = votes.on(contest.item);
  std::vector<double> rest(layout.subtypes);
  std::ranges::fill(out, 0.0);
  for (const auto& [label, sign] : {std::pair(contest.chosen, 1), std::pair(contest.rival, -1)}) {
    const std::size_t first = label * layout.subtypes;
    const auto row_of = [&](const Vote& vote) {
      return &rows[(((vote.worker * layout.classes) + vote.label) * layout.components) + first];
    };
    const auto prior =
        fit.parameters.shared(kComponentBlock, layout.components).subspan(first, rest.size());
    std::vector<double> all(prior.begin(), prior.end());
    for (const Vote& vote : on_item) {
      std::ranges::transform(all, std::span(row_of(vote), all.size()), all.begin(), std::plus());
    }
    rest = all;
    const double with_all = softmax(rest);
    for (std::size_t at = 0; at < on_item.size(); ++at) {
      std::ranges::transform(all, std::span(row_of(on_item[at]), all.size()), rest.begin(),
                             std::minus());
      out[at] += sign * (with_all - softmax(rest));
    }
  }
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "ebcc",
    .description = "Bayesian confusion matrices with subtypes, for workers who err together",
    .citation = "Li, Rubinstein and Cohn 2019 (ICML)",
    .options = kOptions,
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = [](const Shape& shape) { return bytes_needed(shape, 10); },
    .predict = predict,
    .evidence = evidence,
};

}  // namespace crowd::ebcc_method
