#include "core/kinds/ratings/consensus.h"

namespace crowd::ratings {

RatingConsensus::RatingConsensus(const Ratings& of_ratings, const Options& options, bool with_pins,
                                 Runtime& runtime)
    : ratings(of_ratings),
      pins_gold(with_pins),
      fit(fit_ratings(ratings, options, pins_gold, runtime)) {
  notes = fit.notes;
  if (!fit.model) return;
  iterations = fit.model->iterations;
  converged = fit.model->converged;
}

std::unique_ptr<Rows> RatingConsensus::rows(const Options& /*options*/,
                                            Runtime& /*runtime*/) const {
  return computed_rows(ratings.items(), [this](std::size_t row, std::size_t column) -> Value {
    const auto item = static_cast<ItemId>(row);
    const auto number = [](double value) { return std::isnan(value) ? Value() : Value(value); };
    switch (column) {
      case 0:
        return ratings.answers().items[item];
      case 1:
        return number(fit.estimates[item].value);
      case 2:
        return number(fit.estimates[item].low);
      case 3:
        return number(fit.estimates[item].high);
      case 4:
        return ratings.on(item).size();
      case 5:
        return ratings.on(item).empty() ? Value() : Value(mean_of(ratings.on(item)));
      case 6:
        return number(fit.medians[item]);
      default:
        return pins_gold && ratings.gold(item).has_value();
    }
  });
}

RaterTables RatingConsensus::assess(Runtime& runtime) const {
  if (fit.model) return assess_raters(ratings, fit.model.get(), pins_gold, runtime);
  const auto model = fit_rater_model(ratings, fit.medians, runtime);
  return assess_raters(ratings, model.get(), pins_gold, runtime);
}

std::vector<WorkerRecord> RatingConsensus::workers(Runtime& runtime) const {
  std::vector<WorkerRecord> records = assess(runtime).workers;
  if (fit.model) return records;
  for (WorkerRecord& record : records) record.weight = 1;
  return records;
}

}  // namespace crowd::ratings
