// Workers and items both have a matrix of scores. Worker j gives item i of class c the label k with
// probability softmax_k(worker_j[c, k] + item_i[c, k]). The fit maximises the likelihood of the
// votes less a squared penalty on the scores: the dual of regularised minimax conditional entropy.
//
// Zhou, Platt, Basu and Mao, Learning from the Wisdom of Crowds by Minimax Entropy, 2012; in the
// form of Zhou, Liu, Platt and Meek, Aggregating Ordinal Labels from Crowds by Minimax Conditional
// Entropy, 2014.
//
// Departures: L-BFGS moves all parameters together, where the authors alternate. Unless
// form=published, one learned number on every worker's diagonal makes the penalty shrink workers
// towards the crowd's skill instead of towards guessing, and the class prior is learned when one
// label has over 60% of the votes.

#include "core/kinds/classes/methods/minimax/minimax.h"

namespace crowd::minimax_entropy_method {
namespace {

constexpr MinimaxScale kScale = MinimaxScale::nominal;
constexpr auto kOptions = minimax_options("centered");

}  // namespace

extern constinit const Estimator estimator{
    .name = "minimax_entropy",
    .description = "A confusion matrix per worker and per item, so that hard items count for less",
    .citation = "Zhou, Platt, Basu and Mao 2012; Zhou, Liu, Platt and Meek 2014",
    .options = kOptions,
    .capabilities = {.relabel_tolerance = 0.02},
    .fit = [](const Problem& problem,
              Context& context) { return fit_minimax(kScale, problem, context); },
    .memory = [](const Shape& shape) { return minimax_memory(kScale, shape); },
    .predict =
        [](const Votes& votes, const Parameters& parameters, const Options& options,
           Context& context) {
          return predict_minimax(kScale, votes, parameters, options, context);
        },
};

}  // namespace crowd::minimax_entropy_method
