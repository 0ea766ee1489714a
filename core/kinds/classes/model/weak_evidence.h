#pragma once

#include "core/engine/runtime.h"
#include "core/ingest/input_problem.h"
#include "core/kinds/classes/model/votes.h"

// Signs, in the votes alone, that agreement says little about the truth.
namespace crowd {

// With fewer items, neither a crowd's nor a worker's agreement is measured.
constexpr std::uint32_t kFewestToMeasure = 30;
// Each sign has a weakness from 0 to 1. Users are warned from this one on.
constexpr double kWeaknessToWarn = 0.5;

// Whether nearly all votes come from voters who each give one class or abstain.
bool are_one_class_rules(const Votes& votes, Runtime& runtime);

// 1 for a panel of up to ten workers, who may all be related, and 0 from twenty on.
double smallness(const Votes& votes);

// The defaults stand for votes that are too few, or too unanimous, to measure.
struct ChanceAgreement {
  double kappa = 1;  // The agreement of two votes on an item, beyond that of two strangers.
  double error = 0;  // Its standard error, if the workers guess.
  // What one vote tells, on kappa's scale. It stays high where a few good workers stand among many
  // guessers.
  double signal = 1;
  // The agreement beyond that of even guesses. Unlike kappa, it stays high if one class is common.
  double over_even = 1;
  double votes_per_item = 1;

  // How far the votes are too close to chance to show who is right.
  double nearness() const;
  // How far they agree only by favouring one class, which a bias that all share would explain too.
  double one_sidedness() const;
};

ChanceAgreement measure_chance_agreement(const Votes& votes, Runtime& runtime);

// Each names the cause and the cure.
InputProblem one_class_rules_warning();
InputProblem near_chance_warning(double kappa);
InputProblem related_workers_warning(double correlation);

// Per worker, the one label that it gives, or kNoClass if it gives several or none.
std::vector<ClassId> only_labels(const Votes& votes, Runtime& runtime);

// At most about `most_votes` votes, on whole items that are drawn at random.
Votes sample_items(const Votes& votes, std::size_t most_votes);

}  // namespace crowd
