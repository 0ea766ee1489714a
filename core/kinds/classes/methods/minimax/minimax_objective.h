#pragma once

#include <cstdint>

#include <span>
#include <vector>

#include "core/engine/item_pass.h"
#include "core/kinds/classes/model/confusion.h"

namespace crowd {

struct MinimaxTerms {
  bool ordinal = false;
  bool centered = false;  // One learned number is added to every worker's diagonal.
  bool learn_prior = false;
  double worker_penalty = 0;  // Each is multiplied by half the sum of the squared parameters.
  double item_penalty = 0;
};

// What minimax conditional entropy minimises. Worker j gives item i of class c the label k with
// probability softmax_k(worker_j[c, k] + item_i[c, k]); the value is the penalties less the
// log-likelihood of the votes. The variables are the items' parameters (see ScoreMatrix), then the
// workers', the centre, and the logits of the class prior.
class MinimaxObjective {
 public:
  // Whether an item's class is summed out, or is taken to be distributed as its votes are.
  enum class Truth : std::uint8_t { latent, vote_shares };

  // With `known` workers and prior, only the items have variables. It may be null.
  MinimaxObjective(Votes votes, const MinimaxTerms& terms, const ConfusionModel* known,
                   Runtime& runtime);

  std::size_t variables() const;
  // A guess at the diagonal of the inverse Hessian.
  std::vector<float> scale() const;

  // `gradient` may be empty. `posterior` may be null, and otherwise is dense.
  double evaluate(std::span<const double> x, Truth truth, std::span<double> gradient,
                  Posterior* posterior = nullptr);

  // Both refer to the last evaluate(). The matrices are the workers' on an item whose parameters
  // are 0.
  double log_likelihood() const { return log_likelihood_; }
  ConfusionModel model() const;

 private:
  template <std::size_t Width>
  class Pass;

  std::size_t first_worker() const { return votes_.items() * block_; }
  std::size_t centre_at() const { return first_worker() + (votes_.workers() * block_); }
  void load_workers(std::span<const double> x);
  double add_shared_terms(std::span<const double> x, std::span<const double> sums,
                          std::span<double> gradient);

  Votes votes_;
  MinimaxTerms terms_;
  Runtime& runtime_;
  bool learns_workers_;
  std::size_t block_;  // Parameters per worker or item.
  std::size_t width_;  // Classes, padded to whole vectors.
  std::vector<double> prior_;
  std::vector<double> worker_odds_;  // At [(worker * classes + given) * width + true].
  ItemSweep sweep_;
  double log_likelihood_ = 0;
};

}  // namespace crowd
