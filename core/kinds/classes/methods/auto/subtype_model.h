#pragma once

#include "core/kinds/classes/methods/auto/subtype_table.h"
#include "core/kinds/classes/methods/auto/tuning.h"
#include "core/kinds/classes/methods/auto/worker_model.h"
#include "core/kinds/classes/model/estimator.h"

namespace crowd {

// Per worker: P(given | kind), at [(given * subtypes + subtype) * classes + true].
constexpr std::string_view kSubtypeConfusionBlock = "subtype_confusion";
// Shared: P(kind), at [subtype * classes + true].
constexpr std::string_view kSubtypePriorBlock = "subtype_prior";
// Per worker: P(true | given) for an item with no other vote, at [given * classes + true].
constexpr std::string_view kLoneAnswerBlock = "lone_answer";
// Shared: the one number that WorkerModel::weights_say gives.
constexpr std::string_view kWeightsSayBlock = "weights_say";

// Whether a table of subtypes is small enough, and has enough votes to fill it.
bool suits_subtypes(const Shape& shape);

SubtypeTable read_subtype_table(const Parameters& parameters, const Votes& votes, Runtime& runtime);

// The opinion of both parts on an item that has added `own` to the table.
void write_opinion(const SubtypeTable& table, std::span<const Vote> votes, const double* own,
                   Opinion& opinion);

// Learns the parameters of a SubtypeModel into `fit`, with its notes and rounds but no posterior.
HeldOutOpinions fit_subtypes(const Problem& problem, const AutoTuning& tuning, Fit& fit,
                             Runtime& runtime);

// Peak bytes of that, of the model and of its posterior.
double subtype_bytes(const Shape& shape);

// The stored result of fit_subtypes. `parameters` must outlive it.
class SubtypeModel final : public WorkerModel {
 public:
  SubtypeModel(Votes votes, const Parameters& parameters, Runtime& runtime);

  Posterior blank_posterior() const override;
  double weights_say() const override { return weights_say_; }
  double accuracy(WorkerId worker, ClassId truth) const override;
  void judge(ItemId begin, ItemId end, const Posterior& slots,
             const Listener& listener) const override;

 private:
  Votes votes_;
  SubtypeTable table_;
  std::span<const double> confusion_;
  std::span<const double> lone_answers_;
  double weights_say_;
};

}  // namespace crowd
