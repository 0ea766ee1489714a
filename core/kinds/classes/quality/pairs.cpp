#include "core/kinds/classes/quality/pairs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/kinds/classes/quality/overlap.h"

namespace crowd {
namespace {

constexpr double kFlaggedZ = 3;
constexpr double kCloneAgreement = 0.98;
// The model's own relative error, so that a trifling excess on many items is not flagged.
constexpr double kModelError = 0.05;

// `counts` has a zero per class, and keeps it.
std::optional<double> cohens_kappa(std::span<const SharedItem> shared, double agreement,
                                   std::span<std::uint32_t> counts) {
  for (const SharedItem& item : shared) ++counts[item.first];
  std::uint64_t matches = 0;
  for (const SharedItem& item : shared) matches += counts[item.second];
  for (const SharedItem& item : shared) counts[item.first] = 0;
  const std::uint64_t all = std::uint64_t{shared.size()} * shared.size();
  if (matches == all) return std::nullopt;
  const double chance = static_cast<double>(matches) / static_cast<double>(all);
  return (agreement - chance) / (1 - chance);
}

// The signed root of the Poisson deviance of the shared errors, which stays close to normal when
// few are expected.
std::optional<double> excess_of_shared_errors(const LeaveOneOut& model, WorkerId first,
                                              WorkerId second, std::span<const SharedItem> shared) {
  const Posterior& posterior = model.posterior();
  const bool clones = model.leader(first) == model.leader(second);
  // The posterior and the rates know a clone only by its group's answer.
  const auto heard = [&](WorkerId worker, ItemId item, ClassId label) {
    return model.has_clone(worker) && !clones ? model.vote_of(worker, item).label : label;
  };
  LeaveOneOut::Chances class_items{};
  double observed = 0;
  std::size_t checked = 0;
  for (const auto [item, label, other_label] : shared) {
    if (!model.is_checked(item)) continue;
    ++checked;
    const ClassId given = heard(first, item, label);
    if (given == heard(second, item, other_label)) {
      observed += 1 - posterior.probability(item, given);
    }
    if (posterior.is_sparse()) continue;
    for (ClassId k = 0; k < posterior.classes(); ++k) class_items[k] += posterior.row(item)[k];
  }
  if (checked < kFewestToJudge) return std::nullopt;
  if (posterior.is_sparse()) class_items[0] = static_cast<double>(checked);
  const double expected =
      std::inner_product(class_items.begin(), class_items.end(),
                         model.chances_of_shared_error(first, second).begin(), 0.0);
  if (expected <= 0) return std::nullopt;
  const double deviance =
      2 * ((observed > 0 ? observed * std::log(observed / expected) : 0) - observed + expected);
  const double dispersion = 1 + (kModelError * kModelError * expected);
  return std::copysign(std::sqrt(std::max(0.0, deviance) / dispersion), observed - expected);
}

}  // namespace

std::string_view flag_name(PairFlag flag) {
  constexpr std::array<std::string_view, 3> kNames = {"ok", "correlated", "clone"};
  return kNames[static_cast<std::size_t>(flag)];
}

void for_each_pair(const Votes& votes, const LeaveOneOut& model, std::uint32_t fewest,
                   Runtime& runtime, const std::function<void(const WorkerPair&)>& visit) {
  std::vector<std::uint32_t> counts(votes.classes());
  const auto compare = [&](WorkerId first, WorkerId second, std::span<const SharedItem> shared) {
    const double agreement = share_agreeing(shared);
    std::optional<double> z;
    if (shared.size() >= kFewestToJudge) z = excess_of_shared_errors(model, first, second, shared);
    PairFlag flag = z >= kFlaggedZ ? PairFlag::correlated : PairFlag::ok;
    if (z && model.leader(first) == model.leader(second)) {
      flag = agreement >= kCloneAgreement ? PairFlag::clone : PairFlag::correlated;
    }
    visit({first, second, static_cast<std::uint32_t>(shared.size()), flag, agreement,
           cohens_kappa(shared, agreement, counts), z});
  };
  for_each_overlap(one_vote_per_group(votes, {}, runtime), fewest, runtime, compare);
}

std::vector<WorkerPair> compare_workers(const Votes& votes, const LeaveOneOut& model,
                                        Runtime& runtime, std::uint32_t fewest) {
  const auto require_room = [&](double pairs) {
    runtime.require_memory(pairs * sizeof(WorkerPair),
                           "the list of pairs (min_shared= shortens it)");
  };
  // The busiest item alone gives this many, so a hopeless request fails at once.
  double most_voters = 0;
  for (ItemId item = 0; item < votes.items(); ++item) {
    most_voters = std::max(most_voters, static_cast<double>(model.votes().on(item).size()));
  }
  if (fewest == 1) require_room(most_voters * (most_voters - 1) / 2);

  // Counting first is cheap, and spares the copies of a growing vector.
  std::size_t count = 0;
  for_each_overlap(one_vote_per_group(votes, {}, runtime), fewest, runtime,
                   [&](WorkerId /*first*/, WorkerId /*second*/,
                       std::span<const SharedItem> /*shared*/) { ++count; });
  require_room(static_cast<double>(count));
  std::vector<WorkerPair> pairs;
  pairs.reserve(count);
  for_each_pair(votes, model, fewest, runtime,
                [&](const WorkerPair& pair) { pairs.push_back(pair); });
  return pairs;
}

}  // namespace crowd
