#include "core/model/minimax_objective.h"

#include <algorithm>
#include <cmath>

#include "core/base/cpu.h"
#include "core/base/pacer.h"
#include "core/math/log_sum.h"
#include "core/math/probability.h"
#include "core/model/score_matrix.h"

namespace crowd {
namespace {

// The sums over the items begin with these two, and go on with the expected items of each class and
// the gradient in each worker's scores.
constexpr std::size_t kLogLikelihood = 0;
constexpr std::size_t kItemSquares = 1;
constexpr std::size_t kClassCounts = 2;

std::size_t sum_cells(std::size_t classes, std::size_t matrices) {
  return kClassCounts + classes + (matrices * classes * classes);
}

// Adds the penalty's share to the gradient, if there is one, and returns the sum of squares.
double penalise(std::span<const double> parameters, double penalty, double* gradient) {
  double squares = 0;
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    squares += parameters[at] * parameters[at];
    if (gradient != nullptr) gradient[at] += penalty * parameters[at];
  }
  return squares;
}

}  // namespace

// The evaluation of a run of items, for a number of classes known at compile time, or 0 for any.
// Scores are exponentiated once per worker and item, so a vote costs only multiplications.
template <std::size_t Classes>
class MinimaxObjective::Pass {
 public:
  Pass(const MinimaxObjective& owner, Truth truth, double* sums)
      : owner_(owner),
        truth_(truth),
        sums_(sums),
        classes_(owner.votes_.classes()),
        scores_(classes_, owner.terms_.ordinal),
        pacer_(owner.runtime_),
        odds_(cells()),
        by_score_(cells()),
        log_prior_(classes_),
        log_joint_(classes_),
        belief_(classes_),
        chances_(classes_) {
    std::ranges::transform(owner.model_.prior, log_prior_.begin(),
                           [](double p) { return std::log(p); });
  }

  void visit(ItemId item, std::span<const double> x, std::span<double> gradient,
             Posterior* posterior) {
    const std::size_t at = item * owner_.block_;
    load_item(&x[at]);
    weigh_classes(item);
    sums_[kLogLikelihood] += believe(item);
    for (std::size_t c = 0; c < classes(); ++c) sums_[kClassCounts + c] += belief_[c];
    if (posterior != nullptr) std::ranges::copy(belief_, posterior->row(item).begin());
    double* const slopes = gradient.empty() ? nullptr : &gradient[at];
    if (slopes != nullptr) {
      differentiate(item);
      scores_.collapse(by_score_.data(), slopes);
    }
    sums_[kItemSquares] +=
        penalise(x.subspan(at, owner_.block_), owner_.terms_.item_penalty, slopes);
  }

 private:
  std::size_t classes() const { return Classes != 0 ? Classes : classes_; }
  std::size_t cells() const { return classes() * classes(); }
  const double* matrix_of(WorkerId worker) const {
    return &owner_.model_.confusion[worker * cells()];
  }

  double row_total(const double* matrix, std::size_t row) const {
    double total = 0;
    for (std::size_t k = 0; k < classes(); ++k) total += matrix[row + k] * odds_[row + k];
    return total;
  }

  void load_item(const double* parameters) {
    scores_.expand(parameters, odds_.data());
    for (std::size_t c = 0; c < classes(); ++c) {
      const std::span row(&odds_[c * classes()], classes());
      const double top = std::ranges::max(row);
      for (double& score : row) score = std::max(std::exp(score - top), kLeastProbability);
      pacer_.spend(classes());
    }
  }

  void weigh_classes(ItemId item) {
    std::ranges::fill(chances_, LogSum());
    for (const auto [worker, label] : owner_.votes_.on(item)) {
      const double* const matrix = matrix_of(worker);
      for (std::size_t c = 0, row = 0; c < classes(); ++c, row += classes()) {
        chances_[c].add(matrix[row + label] * odds_[row + label] / row_total(matrix, row));
      }
      pacer_.spend(cells());
    }
    for (std::size_t c = 0; c < classes(); ++c) log_joint_[c] = log_prior_[c] + chances_[c].total();
  }

  // Sets the belief, and returns the item's term of the log-likelihood.
  double believe(ItemId item) {
    const ClassId gold = owner_.votes_.gold(item);
    if (gold == kNoClass && truth_ == Truth::latent) {
      std::ranges::copy(log_joint_, belief_.begin());
      return softmax(belief_);
    }
    std::ranges::fill(belief_, 0.0);
    if (gold != kNoClass) {
      belief_[gold] = 1;
    } else {
      for (const Vote& vote : owner_.votes_.on(item)) belief_[vote.label] += 1;
      normalise(belief_);
    }
    double expected = 0;
    for (std::size_t c = 0; c < classes(); ++c) expected += belief_[c] * log_joint_[c];
    return expected;
  }

  // A vote adds belief[c] * (P(k | c) - [k is the vote]) to its item's and its worker's cell.
  void differentiate(ItemId item) {
    std::ranges::fill(by_score_, 0.0);
    for (const auto [worker, label] : owner_.votes_.on(item)) {
      // Known workers share one matrix of slopes, which nobody reads.
      const std::size_t slot = owner_.learns_workers_ ? worker : 0;
      add_vote(matrix_of(worker), label, by_score_.data(),
               &sums_[kClassCounts + classes() + (slot * cells())]);
      pacer_.spend(cells());
    }
  }

  void add_vote(const double* matrix, std::size_t label, double* __restrict for_item,
                double* __restrict for_worker) const {
    for (std::size_t c = 0, row = 0; c < classes(); ++c, row += classes()) {
      const double belief = belief_[c];
      const double weight = belief / row_total(matrix, row);
      for (std::size_t k = 0; k < classes(); ++k) {
        const double slope =
            (weight * matrix[row + k] * odds_[row + k]) - (k == label ? belief : 0);
        for_item[row + k] += slope;
        for_worker[row + k] += slope;
      }
    }
  }

  const MinimaxObjective& owner_;
  Truth truth_;
  double* sums_;
  std::size_t classes_;
  ScoreMatrix scores_;
  Pacer pacer_;
  std::vector<double> odds_;  // The item's exponentiated scores.
  std::vector<double> by_score_;
  std::vector<double> log_prior_;
  std::vector<double> log_joint_;
  std::vector<double> belief_;
  std::vector<LogSum> chances_;
};

MinimaxObjective::MinimaxObjective(Votes votes, const MinimaxTerms& terms,
                                   std::optional<ConfusionModel> known, Runtime& runtime)
    : votes_(std::move(votes)),
      terms_(terms),
      runtime_(runtime),
      learns_workers_(!known),
      block_(ScoreMatrix::parameters<std::size_t>(votes_.classes(), terms.ordinal)),
      model_(std::move(known).value_or(ConfusionModel{})),
      sweep_(votes_, sum_cells(votes_.classes(), learns_workers_ ? votes_.workers() : 1),
             std::size_t{votes_.classes()} * votes_.classes(), runtime) {
  const std::size_t classes = votes_.classes();
  if (learns_workers_) {
    model_.prior.resize(classes);
    assign_zeros(model_.confusion, votes_.workers() * classes * classes, runtime);
    return;
  }
  for (auto* const table : {&model_.prior, &model_.confusion}) {
    for (double& p : *table) p = std::clamp(p, kLeastProbability, 1.0);
  }
}

std::size_t MinimaxObjective::variables() const {
  return learns_workers_ ? centre_at() + 1 + votes_.classes() : first_worker();
}

std::vector<float> MinimaxObjective::scale() const {
  const double classes = votes_.classes();
  const double curvature_per_vote = terms_.ordinal ? 0.25 : 1 / (classes * classes);
  std::vector<float> scale;
  scale.reserve(variables());
  Pacer pacer(runtime_);
  const auto append = [&](std::size_t count, double curvature) {
    scale.insert(scale.end(), count, static_cast<float>(1 / curvature));
    pacer.spend(count);
  };
  for (ItemId item = 0; item < votes_.items(); ++item) {
    append(block_, terms_.item_penalty +
                       (curvature_per_vote * static_cast<double>(votes_.on(item).size())));
  }
  if (!learns_workers_) return scale;
  for (const double count : votes_.count_by_worker()) {
    append(block_, terms_.worker_penalty + (curvature_per_vote * count));
  }
  append(1, 1 + (0.2 * static_cast<double>(votes_.size())));
  append(votes_.classes(), votes_.items() / classes);
  return scale;
}

double MinimaxObjective::evaluate(std::span<const double> x, Truth truth,
                                  std::span<double> gradient, Posterior* posterior) {
  if (learns_workers_) load_model(x);
  const std::size_t classes = votes_.classes();
  const auto sums = sweep_.run([&](ItemId begin, ItemId end, double* table) {
    const auto visit = [&]<std::size_t Classes>() {
      Pass<Classes> pass(*this, truth, table);
      run_vectorised([&] {
        for (ItemId item = begin; item < end; ++item) pass.visit(item, x, gradient, posterior);
      });
    };
    if (classes == 2) {
      visit.operator()<2>();
    } else if (classes == 3) {
      visit.operator()<3>();
    } else if (classes == 4) {
      visit.operator()<4>();
    } else {
      visit.operator()<0>();
    }
  });
  log_likelihood_ = sums[kLogLikelihood];
  const double value = (terms_.item_penalty / 2 * sums[kItemSquares]) - log_likelihood_;
  return learns_workers_ ? value + add_shared_terms(x, sums, gradient) : value;
}

void MinimaxObjective::load_model(std::span<const double> x) {
  const std::size_t classes = votes_.classes();
  const auto to_probabilities = [](std::span<double> row) {
    softmax(row);
    for (double& p : row) p = std::max(p, kLeastProbability);
  };
  for (std::size_t c = 0; c < classes; ++c) {
    model_.prior[c] = terms_.learn_prior ? x[centre_at() + 1 + c] : 0;
  }
  to_probabilities(model_.prior);

  const double centre = terms_.centered ? x[centre_at()] : 0;
  const auto load_workers = [&](std::size_t begin, std::size_t end) {
    ScoreMatrix scores(classes, terms_.ordinal);
    for (std::size_t worker = begin; worker < end; ++worker) {
      double* const matrix = &model_.confusion[worker * classes * classes];
      scores.expand(&x[first_worker() + (worker * block_)], matrix);
      for (std::size_t c = 0; c < classes; ++c) {
        matrix[(c * classes) + c] += centre;
        to_probabilities({matrix + (c * classes), classes});
      }
    }
  };
  runtime_.parallel_chunks(votes_.workers(), 1 + ((1 << 17) / (classes * classes)), load_workers);
}

// Returns the penalties on the workers, the centre and the prior, and writes their gradients.
double MinimaxObjective::add_shared_terms(std::span<const double> x, std::span<const double> sums,
                                          std::span<double> gradient) {
  const std::size_t classes = votes_.classes();
  ScoreMatrix scores(classes, terms_.ordinal);
  Pacer pacer(runtime_);
  double squares = 0;
  double diagonal = 0;
  for (std::size_t worker = 0; worker < votes_.workers(); ++worker) {
    const std::size_t at = first_worker() + (worker * block_);
    const double* const by_score = &sums[kClassCounts + classes + (worker * classes * classes)];
    double* const slopes = gradient.empty() ? nullptr : &gradient[at];
    if (slopes != nullptr) scores.collapse(by_score, slopes);
    squares += penalise(x.subspan(at, block_), terms_.worker_penalty, slopes);
    for (std::size_t c = 0; c < classes; ++c) diagonal += by_score[(c * classes) + c];
    pacer.spend(classes * classes);
  }
  const double centre = terms_.centered ? x[centre_at()] : 0;
  double value = ((terms_.worker_penalty * squares) + (centre * centre)) / 2;
  if (terms_.learn_prior) {
    for (const double p : model_.prior) value -= std::log(p);
  }
  if (gradient.empty()) return value;

  gradient[centre_at()] = terms_.centered ? centre + diagonal : 0;
  const auto pseudo_items = static_cast<double>(votes_.items() + classes);
  for (std::size_t c = 0; c < classes; ++c) {
    const double slope = (pseudo_items * model_.prior[c]) - sums[kClassCounts + c] - 1;
    gradient[centre_at() + 1 + c] = terms_.learn_prior ? slope : 0;
  }
  return value;
}

}  // namespace crowd
