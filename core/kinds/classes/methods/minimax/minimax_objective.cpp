#include "core/kinds/classes/methods/minimax/minimax_objective.h"

#include <algorithm>
#include <cmath>

#include "core/kinds/classes/methods/minimax/score_matrix.h"
#include "core/math/probability.h"
#include "core/port/cpu.h"
#include "core/port/simd.h"

namespace crowd {
namespace {

// The sums over the items begin with these two, and go on with the expected items of each class and
// the gradient in each worker's scores.
constexpr std::size_t kLogLikelihood = 0;
constexpr std::size_t kItemSquares = 1;
constexpr std::size_t kClassCounts = 2;

// Above this, a product of chances can take another without underflow.
constexpr double kSafeProduct = 1e-200;

// Converts between one worker's or item's parameters and the tables that the votes read and write,
// which are at [given * width + true] so that a vector holds four true classes.
class Tables {
 public:
  Tables(std::size_t classes, bool ordinal, Runtime& runtime)
      : classes_(classes),
        width_(padded_to_4(classes)),
        layout_(classes, ordinal),
        square_(classes * classes),
        runtime_(runtime) {}

  // The exponentials of the scores, with `centre` added to the diagonal. Each true class's greatest
  // is 1. The padding is left alone.
  void write_odds(const double* parameters, double centre, double* odds) {
    layout_.expand(parameters, square_.data());
    for (std::size_t c = 0; c < classes_; ++c) {
      const std::span row(&square_[c * classes_], classes_);
      row[c] += centre;
      const double top = std::ranges::max(row);
      for (std::size_t k = 0; k < classes_; ++k) {
        odds[(k * width_) + c] = std::max(std::exp(row[k] - top), kLeastProbability);
      }
      runtime_.poll(classes_);
    }
  }

  void write_gradient(const double* slopes, double* gradient) {
    for (std::size_t c = 0; c < classes_; ++c) {
      for (std::size_t k = 0; k < classes_; ++k) {
        square_[(c * classes_) + k] = slopes[(k * width_) + c];
      }
      runtime_.poll(classes_);
    }
    layout_.collapse(square_.data(), gradient);
  }

 private:
  std::size_t classes_;
  std::size_t width_;
  ScoreMatrix layout_;
  std::vector<double> square_;
  Runtime& runtime_;
};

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

// The evaluation of a run of items. Width is the padded number of classes, or 0 for any. Scores are
// exponentiated once per worker and item, so a vote costs only multiplications and a division.
template <std::size_t Width>
class MinimaxObjective::Pass {
 public:
  Pass(const MinimaxObjective& owner, Truth truth, double* sums)
      : owner_(owner),
        truth_(truth),
        sums_(sums),
        classes_(owner.votes_.classes()),
        tables_(classes_, owner.terms_.ordinal, owner.runtime_),
        runtime_(owner.runtime_),
        odds_(classes_ * width(), 1.0),
        slopes_(classes_ * width()),
        log_prior_(width()),
        belief_(width()) {
    std::ranges::transform(owner.prior_, log_prior_.begin(), [](double p) { return std::log(p); });
  }

  CROWD_KERNEL void visit(ItemId item, std::span<const double> x, std::span<double> gradient,
                          Posterior* posterior) {
    const std::size_t at = item * owner_.block_;
    const auto votes = owner_.votes_.on(item);
    tables_.write_odds(&x[at], 0, odds_.data());
    log_joint_ = log_prior_;
    for (std::size_t c = 0; c < width(); c += 4) add_log_chances(votes, c);
    sums_[kLogLikelihood] += infer_class(item);
    for (std::size_t c = 0; c < classes_; ++c) sums_[kClassCounts + c] += belief_[c];
    if (posterior != nullptr) std::copy_n(belief_.begin(), classes_, posterior->row(item).begin());
    double* const own_gradient = gradient.empty() ? nullptr : &gradient[at];
    if (own_gradient != nullptr) {
      std::ranges::fill(slopes_, 0.0);
      for (std::size_t c = 0; c < width(); c += 4) add_slopes(votes, c);
      tables_.write_gradient(slopes_.data(), own_gradient);
    }
    sums_[kItemSquares] +=
        penalise(x.subspan(at, owner_.block_), owner_.terms_.item_penalty, own_gradient);
  }

 private:
  std::size_t width() const { return Width != 0 ? Width : owner_.width_; }

  CROWD_KERNEL static F64x4 total_odds(const double* worker, const double* item, std::size_t cells,
                                       std::size_t width) {
    F64x4 total{};
    for (std::size_t at = 0; at < cells; at += width) {
      total += f64x4_at(worker + at) * f64x4_at(item + at);
    }
    return total;
  }

  // This and add_slopes handle the four true classes from `first` on.
  void add_log_chances(std::span<const Vote> votes, std::size_t first) {
    const std::size_t cells = odds_.size();
    const double* const item_odds = &odds_[first];
    const F64x4 ones = F64x4{} + 1;
    F64x4 product = ones;
    const auto flush = [&] {
      for (std::size_t lane = 0; lane < 4 && first + lane < classes_; ++lane) {
        log_joint_[first + lane] += std::log(product[lane]);
      }
      product = ones;
    };
    for (const auto [worker, label] : votes) {
      const double* const worker_odds = &owner_.worker_odds_[(worker * cells) + first];
      const std::size_t given = label * width();
      product *= f64x4_at(worker_odds + given) * f64x4_at(item_odds + given) /
                 total_odds(worker_odds, item_odds, cells, width());
      if (std::min({product[0], product[1], product[2], product[3]}) < kSafeProduct) flush();
      runtime_.poll(classes_);
    }
    flush();
  }

  // Sets the belief, and returns the item's term of the log-likelihood.
  double infer_class(ItemId item) {
    const std::span belief(belief_.data(), classes_);
    const ClassId gold = owner_.votes_.gold(item);
    if (gold == kNoClass && truth_ == Truth::latent) {
      std::ranges::copy(std::span(log_joint_).first(classes_), belief.begin());
      return softmax(belief);
    }
    std::ranges::fill(belief, 0.0);
    if (gold != kNoClass) {
      belief[gold] = 1;
    } else {
      for (const Vote& vote : owner_.votes_.on(item)) belief[vote.label] += 1;
      normalise(belief);
    }
    double expected = 0;
    for (std::size_t c = 0; c < classes_; ++c) expected += belief[c] * log_joint_[c];
    return expected;
  }

  // A vote adds belief[c] * (P(k | c) - [k is the vote]) to its item's and its worker's cell.
  void add_slopes(std::span<const Vote> votes, std::size_t first) {
    const std::size_t cells = odds_.size();
    const std::size_t step = width();
    const double* const item_odds = &odds_[first];
    double* const item_slopes = &slopes_[first];
    const F64x4 belief = f64x4_at(&belief_[first]);
    for (const auto [worker, label] : votes) {
      const double* const worker_odds = &owner_.worker_odds_[(worker * cells) + first];
      // Known workers share one table of slopes, which nobody reads.
      double* const worker_slopes =
          sums_ + kClassCounts + classes_ + (owner_.learns_workers_ ? worker * cells : 0) + first;
      const F64x4 weight = belief / total_odds(worker_odds, item_odds, cells, step);
      for (std::size_t at = 0; at < cells; at += step) {
        const F64x4 slope = weight * f64x4_at(worker_odds + at) * f64x4_at(item_odds + at);
        f64x4_at(item_slopes + at) += slope;
        f64x4_at(worker_slopes + at) += slope;
      }
      f64x4_at(item_slopes + (label * step)) -= belief;
      f64x4_at(worker_slopes + (label * step)) -= belief;
      runtime_.poll(classes_);
    }
  }

  const MinimaxObjective& owner_;
  Truth truth_;
  double* sums_;
  std::size_t classes_;
  Tables tables_;
  Runtime& runtime_;
  std::vector<double> odds_;  // These tables are for the current item.
  std::vector<double> slopes_;
  std::vector<double> log_prior_;
  std::vector<double> log_joint_;
  std::vector<double> belief_;
};

MinimaxObjective::MinimaxObjective(Votes votes, const MinimaxTerms& terms,
                                   const ConfusionModel* known, Runtime& runtime)
    : votes_(std::move(votes)),
      terms_(terms),
      runtime_(runtime),
      learns_workers_(known == nullptr),
      block_(ScoreMatrix::parameters<std::size_t>(votes_.classes(), terms.ordinal)),
      width_(padded_to_4(votes_.classes())),
      prior_(votes_.classes()),
      sweep_(votes_.starts(),
             kClassCounts + prior_.size() +
                 ((learns_workers_ ? votes_.workers() : 1) * prior_.size() * width_),
             prior_.size() * width_, runtime) {
  const std::size_t classes = votes_.classes();
  const auto usable = [](double p) { return std::clamp(p, kLeastProbability, 1.0); };
  if (known != nullptr) std::ranges::transform(known->prior, prior_.begin(), usable);
  worker_odds_.reserve(votes_.workers() * classes * width_);
  for (std::size_t row = 0; row < votes_.workers() * classes; ++row) {
    worker_odds_.insert(worker_odds_.end(), width_, 1.0);
    for (std::size_t c = 0; c < classes && known != nullptr; ++c) {
      worker_odds_[(row * width_) + c] =
          usable(known->confusion[((row - (row % classes) + c) * classes) + (row % classes)]);
    }
    runtime.poll(width_);
  }
}

ConfusionModel MinimaxObjective::model() const {
  const std::size_t classes = votes_.classes();
  ConfusionModel model{prior_, {}};
  model.confusion.reserve(votes_.workers() * classes * classes);
  for (std::size_t worker = 0; worker < votes_.workers(); ++worker) {
    for (std::size_t c = 0; c < classes; ++c) {
      for (std::size_t k = 0; k < classes; ++k) {
        model.confusion.push_back(worker_odds_[(((worker * classes) + k) * width_) + c]);
      }
      normalise(std::span(model.confusion).last(classes));
      runtime_.poll(classes);
    }
  }
  return model;
}

std::size_t MinimaxObjective::variables() const {
  return learns_workers_ ? centre_at() + 1 + votes_.classes() : first_worker();
}

std::vector<float> MinimaxObjective::scale() const {
  const double classes = votes_.classes();
  const double curvature_per_vote = terms_.ordinal ? 0.25 : 1 / (classes * classes);
  std::vector<float> scale;
  scale.reserve(variables());
  const auto append = [&](std::size_t count, double curvature) {
    scale.insert(scale.end(), count, static_cast<float>(1 / curvature));
    runtime_.poll(count);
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
  if (learns_workers_) load_workers(x);
  const auto sums = sweep_.run([&](ItemId begin, ItemId end, double* table) {
    const auto visit = [&]<std::size_t Width>() {
      Pass<Width> pass(*this, truth, table);
      run_vectorised([&] {
        for (ItemId item = begin; item < end; ++item) pass.visit(item, x, gradient, posterior);
      });
    };
    width_ == 4 ? visit.operator()<4>() : visit.operator()<0>();
  });
  log_likelihood_ = sums[kLogLikelihood];
  const double value = (terms_.item_penalty / 2 * sums[kItemSquares]) - log_likelihood_;
  return learns_workers_ ? value + add_shared_terms(x, sums, gradient) : value;
}

void MinimaxObjective::load_workers(std::span<const double> x) {
  const std::size_t classes = votes_.classes();
  for (std::size_t c = 0; c < classes; ++c) {
    prior_[c] = terms_.learn_prior ? x[centre_at() + 1 + c] : 0;
  }
  softmax(prior_);
  for (double& p : prior_) p = std::max(p, kLeastProbability);

  const double centre = terms_.centered ? x[centre_at()] : 0;
  const auto load = [&](std::size_t begin, std::size_t end) {
    Tables tables(classes, terms_.ordinal, runtime_);
    for (std::size_t worker = begin; worker < end; ++worker) {
      tables.write_odds(&x[first_worker() + (worker * block_)], centre,
                        &worker_odds_[worker * classes * width_]);
    }
  };
  runtime_.parallel_chunks(votes_.workers(), 1 + ((1 << 17) / (classes * classes)), load);
}

// Returns the penalties on the workers, the centre and the prior, and writes their gradients.
double MinimaxObjective::add_shared_terms(std::span<const double> x, std::span<const double> sums,
                                          std::span<double> gradient) {
  const std::size_t classes = votes_.classes();
  Tables tables(classes, terms_.ordinal, runtime_);
  double squares = 0;
  double diagonal = 0;
  for (std::size_t worker = 0; worker < votes_.workers(); ++worker) {
    const std::size_t at = first_worker() + (worker * block_);
    const double* const by_score = &sums[kClassCounts + classes + (worker * classes * width_)];
    double* const slopes = gradient.empty() ? nullptr : &gradient[at];
    if (slopes != nullptr) tables.write_gradient(by_score, slopes);
    squares += penalise(x.subspan(at, block_), terms_.worker_penalty, slopes);
    for (std::size_t c = 0; c < classes; ++c) diagonal += by_score[(c * width_) + c];
    runtime_.poll(block_);
  }
  const double centre = terms_.centered ? x[centre_at()] : 0;
  double value = ((terms_.worker_penalty * squares) + (centre * centre)) / 2;
  if (terms_.learn_prior) {
    for (const double p : prior_) value -= std::log(p);
  }
  if (gradient.empty()) return value;

  gradient[centre_at()] = terms_.centered ? centre + diagonal : 0;
  const auto pseudo_items = static_cast<double>(votes_.items() + classes);
  for (std::size_t c = 0; c < classes; ++c) {
    const double slope = (pseudo_items * prior_[c]) - sums[kClassCounts + c] - 1;
    gradient[centre_at() + 1 + c] = terms_.learn_prior ? slope : 0;
  }
  return value;
}

}  // namespace crowd
