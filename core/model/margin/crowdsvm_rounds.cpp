#include "core/model/margin/crowdsvm_rounds.h"

namespace crowd {

Fit run_crowdsvm_rounds(const Votes& votes, std::vector<ClassId> labels,
                        const CrowdSvmSettings& settings, LabelCounts& counts, JointModel& model,
                        Runtime& runtime) {
  std::vector<ClassId> counted = labels;
  counts.add(votes, counted, runtime);
  WeightSolver solver(votes, settings.svm, model.weights(), runtime);
  if (!settings.weight_guess.empty()) solver.start_near(settings.weight_guess, labels);
  Fit fit;
  settings.limit.run(fit, votes, runtime, [&] {
    if (settings.soft_counts && fit.iterations > 0) {
      counts.recount(votes, model.posterior(votes, runtime), runtime);
    } else {
      counts.move(votes, counted, labels, runtime);
    }
    counted = labels;
    counts.update(model, runtime);
    fit.objective = solver.solve(labels).primal;
    return model.relabel(votes, labels, runtime);
  });
  return fit;
}

}  // namespace crowd
