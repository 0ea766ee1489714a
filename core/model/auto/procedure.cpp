#include "core/model/auto/procedure.h"

#include <map>
#include <memory>

#include "core/base/text.h"
#include "core/model/auto/clones.h"
#include "core/model/auto/confidence.h"
#include "core/model/auto/skill_model.h"
#include "core/model/auto/subtype_fit.h"
#include "core/model/auto/subtype_model.h"
#include "core/model/confusion.h"
#include "core/model/fallbacks.h"

namespace crowd {
namespace {

// Per worker: a number that it shares with its clones, or 0. Absent if nobody copies.
constexpr std::string_view kCloneGroupBlock = "clone_group";
constexpr std::size_t kFewestToCalibrate = 10;

// Gives every clone its leader's parameters, so that any of them can lead in another source.
void share_among_clones(std::span<const WorkerId> leaders, Fit& fit) {
  std::vector<double> groups(leaders.size());
  std::size_t group_count = 0;
  std::size_t followers = 0;
  for (WorkerId worker = 0; worker < leaders.size(); ++worker) {
    if (leaders[worker] == worker) continue;
    double& group = groups[leaders[worker]];
    if (group == 0) group = static_cast<double>(++group_count);
    groups[worker] = group;
    ++followers;
  }
  fit.parameters = fit.parameters.for_workers(leaders);
  fit.parameters.set_per_worker(kCloneGroupBlock, 1, std::move(groups), {0});
  fit.notes.push_back(concat(followers + group_count,
                             " workers give the same answers, also when wrong, and counted as ",
                             group_count, "; see crowd_worker_pairs"));
}

std::span<const double> clone_groups(const Parameters& parameters, const Votes& votes) {
  if (!parameters.has(kCloneGroupBlock)) return {};
  return parameters.per_worker(kCloneGroupBlock, votes.workers(), 1);
}

std::unique_ptr<WorkerModel> read_model(const Votes& votes, const Parameters& parameters,
                                        Runtime& runtime) {
  if (!parameters.has(kSubtypeConfusionBlock)) {
    return std::make_unique<SkillModel>(votes, parameters);
  }
  return std::make_unique<SubtypeModel>(votes, parameters, runtime);
}

// Scales the votes for by some factor and those against by its inverse, so that all keep their
// signs and add up to `total`, if that can be done.
void scale_to_sum(std::span<double> pulls, double total) {
  double pro = 0;
  double contra = 0;
  for (const double pull : pulls) (pull > 0 ? pro : contra) += std::abs(pull);
  const double root = std::sqrt((total * total) + (4 * pro * contra));
  const double factor = total > 0 ? (total + root) / (2 * pro) : 2 * contra / (root - total);
  if (!std::isnormal(factor)) return;
  for (double& pull : pulls) pull *= pull > 0 ? factor : 1 / factor;
}

}  // namespace

Fit fit_auto(const Problem& problem, const AutoTuning& tuning, Runtime& runtime) {
  const std::vector<WorkerId> leaders = find_clones(problem.votes, runtime);
  Problem merged = problem;
  merged.votes = merge_clones(problem.votes, leaders, runtime);
  const Votes& votes = merged.votes;

  Fit fit;
  const Shape shape{static_cast<double>(votes.items()), static_cast<double>(votes.workers()),
                    static_cast<double>(votes.classes()),
                    static_cast<double>(problem.votes.size())};
  const HeldOutOpinions held_out =
      (suits_subtypes(shape) ? fit_subtypes : fit_skills)(merged, tuning, fit, runtime);
  if (!leaders.empty()) share_among_clones(leaders, fit);

  const auto model = read_model(votes, fit.parameters, runtime);
  fit.posterior = model->blank_posterior();
  const double correlation = error_correlation(votes, *model, fit.posterior, runtime);
  const double heeded = std::min(correlation, tuning.most_correlation);
  const double unseen = tuning.unseen_discount * shape.items / static_cast<double>(votes.size());
  Calibration calibration{
      (tuning.discount * heeded) + unseen, std::min(1.0, tuning.retreat * heeded), {}};
  if (correlation >= 0.01) {
    fit.notes.push_back(concat("workers err on the same items (correlation ",
                               format_fixed(correlation, 2),
                               "), so confidence was lowered and the plain vote got ",
                               format_fixed(100 * calibration.retreat, 0), "% of the last word"));
  }
  if (held_out.size() >= kFewestToCalibrate) {
    calibrate_on_gold(votes, *model, fit.posterior, held_out, tuning, calibration, runtime);
    fit.notes.push_back(
        concat(counted(held_out.size(), "gold item"),
               ", each left out in turn, weighed the parts and set the confidence"));
  }
  write_posterior(votes, *model, calibration, fit.posterior, runtime);
  calibration.write(fit.parameters);
  return fit;
}

Posterior predict_auto(const Votes& votes, const Parameters& parameters, Runtime& runtime) {
  std::vector<WorkerId> leaders;
  std::map<double, WorkerId> first_of_group;
  for (const double group : clone_groups(parameters, votes)) {
    const auto worker = static_cast<WorkerId>(leaders.size());
    leaders.push_back(group == 0 ? worker
                                 : first_of_group.try_emplace(group, worker).first->second);
  }
  const Votes merged = merge_clones(votes, leaders, runtime);
  const auto model = read_model(merged, parameters, runtime);
  Posterior posterior = model->blank_posterior();
  write_posterior(merged, *model, Calibration::read(parameters, votes), posterior, runtime);
  return posterior;
}

void auto_evidence(const Votes& votes, const Fit& fit, const Contest& contest,
                   std::span<double> out) {
  const Parameters& parameters = fit.parameters;
  const auto on_item = votes.on(contest.item);
  const auto weights = parameters.per_worker(kWeightBlock, votes.workers(), 1);
  const auto prior = parameters.shared(kClassPriorBlock, votes.classes());
  const bool has_matrices = parameters.has(kConfusionBlock);
  const double say = has_matrices ? parameters.shared(kWeightsSayBlock, 1).front() : 0;
  const Calibration calibration = Calibration::read(parameters, votes);
  const double trust = (1 - calibration.retreat) / calibration.temperature(on_item.size());

  const auto groups = clone_groups(parameters, votes);
  std::map<double, double> group_votes;
  for (const Vote& vote : groups.empty() ? on_item.first(0) : on_item) {
    group_votes[groups[vote.worker]] += 1;
  }
  if (has_matrices) fallback_evidence(votes, fit, contest, out);
  for (std::size_t at = 0; at < on_item.size(); ++at) {
    const auto [worker, label] = on_item[at];
    const double side = (label == contest.chosen ? 1 : 0) - (label == contest.rival ? 1 : 0);
    const double by_model = has_matrices ? ((1 - say) * out[at]) + (say * side * weights[worker])
                                         : side * skill_evidence(weights[worker], prior[label]);
    out[at] = (trust * by_model) + (calibration.retreat * side);
    if (!groups.empty() && groups[worker] != 0) out[at] /= group_votes[groups[worker]];
  }

  const double odds = fit.posterior.probability(contest.item, contest.chosen) /
                      fit.posterior.probability(contest.item, contest.rival);
  if (!std::isnormal(odds)) return;  // A pin, not the votes, decided.
  if (on_item.size() == 1) {
    out[0] = std::log(odds);
    return;
  }
  const double prior_odds = std::max(prior[contest.chosen], kLeastProbability) /
                            std::max(prior[contest.rival], kLeastProbability);
  scale_to_sum(out, std::log(odds) - (trust * (1 - say) * std::log(prior_odds)));
}

double auto_bytes(const Shape& shape) {
  const double merged_votes = 8 * (shape.votes + shape.items);
  return merged_votes + (suits_subtypes(shape) ? subtype_bytes(shape)
                                               : linear_memory(shape) + (64 * shape.workers));
}

}  // namespace crowd
