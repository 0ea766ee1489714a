#include "core/kinds/ratings/mean_ratings.h"

#include "core/base/text.h"
#include "core/ingest/key.h"
#include "core/kinds/common/decisions/checked_parts.h"
#include "core/kinds/common/decisions/decision_rows.h"
#include "core/kinds/ratings/consensus.h"
#include "core/kinds/ratings/gold.h"

namespace crowd::ratings {
namespace {

SamplingFrame frame_of(const Answers& answers) {
  return {answers.items, answers.parts.get(), answers.tasks.get(),
          [&answers](ItemId item) { return answers.gold.has(item); }};
}

class RatingValues final : public PartValues {
 public:
  RatingValues(const RatingConsensus& consensus, const CheckedPart& of_part, double least_value,
               double most_value, Runtime& runtime)
      : PartValues(of_part), consensus_(consensus) {
    runtime.poll(8 * of_part.items.size());
    least = least_value;
    most = most_value;
    std::vector<double> values;
    values.reserve(of_part.judged.size());
    for (const ItemId item : of_part.judged) values.push_back(consensus.fit.estimates[item].value);
    if (!values.empty()) {
      mean_ = mean_of(values);
      variance_ = variance_of(values);
    }
    const double predicted_variance = variance_;
    values.clear();
    for (const ItemId item : of_part.gold) values.push_back(truth(item, 0));
    if (of_part.has_enough_gold()) variance_ = variance_of(values);
    // Where nearly all values are equal, the error that a sample misses is a step of the scale.
    constexpr double kLeastShareOfRange = 0.1;
    error_size = std::max({std::sqrt(std::max(variance_, predicted_variance)),
                           std::min(kLeastShareOfRange * (most - least), 1.0), 1e-100});
  }

  double judged_mean(Quantity /*quantity*/) const override { return mean_; }
  double mean_predicted(Quantity /*quantity*/) const override { return mean_; }
  double item_variance(double /*mean*/) const override { return variance_; }
  double predicted(ItemId item, Quantity /*quantity*/) const override {
    return consensus_.ratings.rows().has(item) ? consensus_.fit.estimates[item].value : mean_;
  }
  double truth(ItemId item, Quantity /*quantity*/) const override {
    return consensus_.ratings.gold(item).value_or(mean_);
  }

 private:
  const RatingConsensus& consensus_;
  double mean_ = 0;
  double variance_ = 0;
};

class RatingPredictions final : public Predictions {
 public:
  explicit RatingPredictions(const Query& query)
      : consensus_(dynamic_cast<const RatingConsensus&>(*answer_group_of(query).consensus)),
        ratings_(consensus_.ratings),
        is_random_(query.options.text("gold_sample") == "random") {
    for (const AnswerRows* rows : {&ratings_.rows(), &ratings_.answers().gold}) {
      if (rows->size() == 0) continue;
      const auto [low, high] = std::ranges::minmax(rows->numbers.front());
      least_ = std::min(least_, low);
      most_ = std::max(most_, high);
    }
    if (least_ > most_) least_ = most_ = 0;
  }

  double range() const { return most_ - least_; }

  SamplingFrame frame() const override { return frame_of(ratings_.answers()); }
  Quantity quantities() const override { return 1; }
  Value label(Quantity /*quantity*/) const override { return {}; }
  std::unique_ptr<const PartValues> values(const CheckedPart& part,
                                           Runtime& runtime) const override {
    return std::make_unique<RatingValues>(consensus_, part, least_, most_, runtime);
  }
  bool is_judged(ItemId item) const override { return ratings_.rows().has(item); }
  bool is_known_random() const override { return is_random_; }
  bool looks_picked(const CheckedPart& part, Runtime& runtime) const override {
    return is_unlike_the_rest(ratings_, part.gold, part.judged, runtime);
  }

  std::string how_gold_was_seen(std::span<const CheckedPart> parts, const Options& /*options*/,
                                Runtime& runtime) const override {
    const auto right_workers = [&](ItemId item) {
      std::vector<WorkerId> workers;
      for (const std::uint32_t row : ratings_.rows().of(item)) {
        if (ratings_.values()[row] != ratings_.gold(item)) continue;
        workers.push_back(ratings_.rows().workers[row]);
      }
      return workers;
    };
    const auto worker =
        worker_with_gold(parts, ratings_.count_by_worker(runtime), right_workers, runtime);
    if (!worker) return {};
    const std::string name = describe(ratings_.answers().workers[*worker]);
    return concat("the fit has seen the gold, as the ratings of the worker ", name,
                  "; pass skip_workers=[", name, ']');
  }

 private:
  const RatingConsensus& consensus_;
  const Ratings& ratings_;
  bool is_random_;
  double least_ = HUGE_VAL;
  double most_ = -HUGE_VAL;
};

constexpr std::array kMeanOptions = {
    kPerOption, kPairOption, population_option("future"),
    real_option("within", "", 1e-100, 1e100,
                "The half-width that gold_needed aims at; by default 2% of the values' range")};
constexpr std::array kDifferenceOptions = {kPerOption, kPairOption, population_option("items")};

std::unique_ptr<Rows> open_share(const Query& query) {
  const RatingPredictions predictions(query);
  const bool is_given = query.options.has("within");
  return share_rows(predictions, is_given ? query.options.real("within") : predictions.range() / 50,
                    query);
}

}  // namespace

constinit const Relation kRatingSample{.name = "crowd_sample",
                                       .columns = kSampleColumns,
                                       .options = kSampleOptions,
                                       .input = Input::votes,
                                       .open = [](const Query& query) {
                                         return sample_rows(
                                             frame_of(answer_group_of(query).answers), query);
                                       }};

constinit const Relation kRatingShare{.name = "crowd_share",
                                      .columns = kShareColumns,
                                      .options = kMeanOptions,
                                      .input = Input::unpinned_fit,
                                      .open = open_share};

constinit const Relation kRatingCompare{
    .name = "crowd_compare",
    .columns = kCompareColumns,
    .options = kDifferenceOptions,
    .input = Input::unpinned_fit,
    .open = [](const Query& query) { return compare_rows(RatingPredictions(query), query); }};

}  // namespace crowd::ratings
