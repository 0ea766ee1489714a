#include "core/kinds/classes/methods/margin/crowdsvm_rounds.h"

#include <algorithm>
#include <vector>

namespace crowd {

Fit run_crowdsvm_rounds(const Votes& votes, std::span<ClassId> labels,
                        const CrowdSvmSettings& settings, LabelCounts& counts, JointModel& model,
                        Runtime& runtime) {
  std::vector<ClassId> next(labels.begin(), labels.end());
  WeightSolver solver(votes, settings.svm, model.weights(), runtime);
  if (!settings.weight_guess.empty()) solver.start_near(settings.weight_guess, labels);
  Fit fit;
  settings.limit.run(fit, votes, runtime, [&] {
    if (settings.soft_counts && fit.iterations > 0) {
      counts.recount(votes, model.posterior(votes, runtime), runtime);
    } else {
      counts.move(votes, labels, next, runtime);
    }
    std::ranges::copy(next, labels.begin());
    counts.update(model, runtime);
    fit.objective = solver.solve(labels).primal;
    return model.relabel(votes, next, runtime);
  });
  return fit;
}

}  // namespace crowd
