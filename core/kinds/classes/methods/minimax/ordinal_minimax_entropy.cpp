// Minimax conditional entropy for grades. A worker or an item has four parameters for each
// threshold between neighbouring classes, one for each side on which the truth and the vote may
// fall, and a score is their sum over the thresholds. Near misses thus share their evidence.
//
// Zhou, Liu, Platt and Meek, Aggregating Ordinal Labels from Crowds by Minimax Conditional Entropy,
// 2014.
//
// Departure: L-BFGS moves all parameters together, where the authors alternate. form=centered adds
// what minimax_entropy does by default.

#include "core/kinds/classes/methods/minimax/minimax.h"

namespace crowd::ordinal_minimax_entropy_method {
namespace {

constexpr MinimaxScale kScale = MinimaxScale::ordinal;
constexpr auto kOptions = minimax_options("published");

}  // namespace

extern constinit const Estimator estimator{
    .name = "ordinal_minimax_entropy",
    .description = "Minimax entropy for ordered classes, such as grades or ratings",
    .citation = "Zhou, Liu, Platt and Meek 2014",
    .options = kOptions,
    .capabilities = {.needs_ordered_classes = true, .relabel_tolerance = 0.02},
    .fit = [](const Problem& problem,
              Context& context) { return fit_minimax(kScale, problem, context); },
    .memory = [](const Shape& shape) { return minimax_memory(kScale, shape); },
    .predict =
        [](const Votes& votes, const Parameters& parameters, const Options& options,
           Context& context) {
          return predict_minimax(kScale, votes, parameters, options, context);
        },
};

}  // namespace crowd::ordinal_minimax_entropy_method
