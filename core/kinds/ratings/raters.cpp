#include "core/kinds/ratings/raters.h"

#include <bit>

#include "core/base/text.h"
#include "core/math/usual_answer.h"

namespace crowd::ratings {
namespace {

constexpr double kReach = 1.96;

// Pearson's, by Welford's running sums.
class Correlation {
 public:
  void add(double first, double second) {
    ++count_;
    const double first_step = first - first_mean_;
    const double second_step = second - second_mean_;
    first_mean_ += first_step / count_;
    second_mean_ += second_step / count_;
    first_squares_ += first_step * (first - first_mean_);
    second_squares_ += second_step * (second - second_mean_);
    products_ += first_step * (second - second_mean_);
  }
  std::uint32_t count() const { return count_; }
  std::optional<double> value() const {
    if (count_ < 3 || first_squares_ <= 0 || second_squares_ <= 0) return {};
    return std::clamp(products_ / std::sqrt(first_squares_) / std::sqrt(second_squares_), -1.0,
                      1.0);
  }
  // So many standard errors away, by Fisher's transformation.
  std::optional<double> end(double errors) const {
    const std::optional<double> found = value();
    if (!found || count_ < 4) return {};
    return std::tanh(std::atanh(*found) + (errors / std::sqrt(count_ - 3)));
  }

 private:
  std::uint32_t count_ = 0;
  double first_mean_ = 0, second_mean_ = 0;
  double first_squares_ = 0, second_squares_ = 0, products_ = 0;
};

struct Comparisons {
  Correlation correlation;
  UsualAnswer usual;
  double squares = 0;  // Of the errors against the others.
  double fourth_powers = 0;
  double others_variance = 0;  // What the others' noise adds to `squares`.
  double own_squares = 0;      // The rater's part of them, as the model divides them.
  double gold_squares = 0;
};

void compare_with_others(const Ratings& ratings, const RaterModel& model, bool pins_gold,
                         std::span<Comparisons> raters, Runtime& runtime) {
  std::vector<double> precisions;
  for (ItemId item = 0; item < ratings.items(); ++item) {
    runtime.poll(32 * ratings.on(item).size());
    const std::optional<double> gold = pins_gold ? ratings.gold(item) : std::nullopt;
    const bool is_alone = ratings.on(item).size() < 2;
    if (is_alone && !gold) continue;
    const Evidence all = model.weigh(item, precisions);
    for (std::uint32_t row = ratings.rows().starts[item]; const double precision : precisions) {
      const WorkerId worker = ratings.rows().workers[row];
      const Rater& rater = model.raters[worker];
      const double said = model.answer(row++) - model.centre - rater.offset;
      const Evidence others{std::max(0.0, all.precision - (precision * rater.slope * rater.slope)),
                            all.total - (precision * rater.slope * said)};
      const double variance = is_alone ? 0 : model.variance_given(others);
      const double place =
          is_alone ? model.scale.to_model(*gold) - model.centre : variance * others.total;
      const double square = std::pow(said - (rater.slope * place), 2);
      const double blurring = rater.slope * rater.slope * variance;
      const double blame = rater.noise / (rater.noise + blurring);
      Comparisons& own = raters[worker];
      own.correlation.add(said, place);
      own.usual.add(std::bit_cast<std::uint64_t>(said),
                    std::abs(said + rater.offset - place) > std::max(model.scale.step / 2, 0.5));
      own.squares += square;
      own.fourth_powers += square * square;
      own.others_variance += blurring;
      own.own_squares += blame * ((blame * square) + blurring);
    }
  }
}

Measure noise_of(WorkerId worker, const Comparisons& own, const RaterModel& model) {
  constexpr double kPull = 2;
  const double count = own.correlation.count();
  const double value = (own.own_squares + (kPull * model.noise)) / (count + kPull);
  const double mean = std::max(own.squares / count, kLeastNoise);
  const double kurtosis = std::max(3.0, own.fourth_powers / count / (mean * mean));
  const double factor = std::exp(kReach * std::sqrt((kurtosis - 1) / std::max(count - 2, 0.5)));
  const auto deviation = [&](double variance) {
    return variance < 100 * kLeastNoise ? 0 : model.scale.spread * std::sqrt(variance);
  };
  return {worker,
          "noise",
          deviation(value),
          deviation(std::min(value, (mean / factor) - (own.others_variance / count))),
          deviation(std::max(value, (mean * factor) - (own.others_variance / count))),
          own.correlation.count()};
}

// `usual` is the panel's correlation. Where that is low, a low one shows nothing.
std::string_view flag_of(const Comparisons& own, const Rater& rater, double usual) {
  constexpr std::uint32_t kFewestCompared = 5;
  constexpr double kFlatSlope = 0.6;
  if (own.correlation.count() < kFewestCompared) return "new";
  if (own.usual.is_constant() && rater.slope < kFlatSlope) return "constant";
  const std::optional<double> high = own.correlation.end(kReach);
  if (!high || usual < 0.3 || rater.slope >= kFlatSlope) return "ok";
  if (own.correlation.end(3).value_or(0) < 0) return "inverted";
  return *high < 0.75 * usual && own.correlation.end(-3).value_or(0) < 0.1 ? "random" : "ok";
}

// The median rater's, by votes.
double usual_correlation(std::span<const Comparisons> raters) {
  std::vector<std::pair<double, std::uint32_t>> found;
  double half = 0;
  for (const Comparisons& own : raters) {
    const std::optional<double> value = own.correlation.value();
    if (value) half += found.emplace_back(*value, own.correlation.count()).second / 2.0;
  }
  std::ranges::sort(found);
  for (const auto& [value, count] : found) {
    half -= count;
    if (half < 0) return value;
  }
  return 0;
}

}  // namespace

RaterTables assess_raters(const Ratings& ratings, const RaterModel* model, bool pins_gold,
                          Runtime& runtime) {
  runtime.require_memory(600.0 * ratings.workers(), "the raters' measures");
  RaterTables out{std::vector<WorkerRecord>(ratings.workers()), {}};
  std::vector<Comparisons> raters(ratings.workers());
  if (model != nullptr) compare_with_others(ratings, *model, pins_gold, raters, runtime);
  for (ItemId item = 0; item < ratings.items(); ++item) {
    runtime.poll(ratings.on(item).size());
    const std::optional<double> gold = ratings.gold(item);
    for (const std::uint32_t row : ratings.rows().of(item)) {
      const WorkerId worker = ratings.rows().workers[row];
      ++out.workers[worker].votes;
      if (!gold) continue;
      ++out.workers[worker].gold_votes;
      raters[worker].gold_squares += std::pow(ratings.values()[row] - *gold, 2);
    }
  }

  const double usual = usual_correlation(raters);
  for (WorkerId id = 0; id < ratings.workers(); ++id) {
    runtime.poll(200);
    const Comparisons& own = raters[id];
    WorkerRecord& record = out.workers[id];
    record.flag = "new";
    if (id == ratings.answers().anonymous) continue;
    const std::uint32_t count = own.correlation.count();
    if (model == nullptr || count == 0 || ratings.workers() == 1) {
      for (const std::string_view name : {"offset", "slope", "noise", "correlation"}) {
        out.measures.push_back({id, name, {}});
      }
    } else {
      const Rater& rater = model->raters[id];
      const auto add = [&](std::string_view name, double value, double variance, double unit) {
        const double reach = kReach * std::sqrt(variance);
        out.measures.push_back(
            {id, name, unit * value, unit * (value - reach), unit * (value + reach), count});
      };
      add("offset", rater.offset, rater.offset_variance, model->scale.spread);
      add("slope", rater.slope, rater.slope_variance, 1);
      out.measures.push_back(noise_of(id, own, *model));
      out.measures.push_back({id, "correlation", own.correlation.value(),
                              own.correlation.end(-kReach), own.correlation.end(kReach), count});
      record.weight = rater.slope * rater.slope * model->noise / rater.noise;
      record.flag = flag_of(own, rater, usual);
    }
    if (record.gold_votes == 0) continue;
    out.measures.push_back({id,
                            "gold_error",
                            std::sqrt(own.gold_squares / record.gold_votes),
                            {},
                            {},
                            record.gold_votes});
  }
  return out;
}

GoldScore score_ratings(const Ratings& ratings, const RatingFit& fit, Runtime& runtime) {
  Correlation correlation;
  double errors = 0;
  double squares = 0;
  double distances = 0;
  for (ItemId item = 0; item < ratings.items(); ++item) {
    runtime.poll(8);
    const std::optional<double> gold = ratings.gold(item);
    if (!gold || !ratings.rows().has(item)) continue;
    const double error = fit.estimates[item].value - *gold;
    correlation.add(fit.estimates[item].value, *gold);
    errors += error;
    squares += error * error;
    distances += std::abs(error);
  }
  const double count = correlation.count();
  if (count == 0) return {.notes = "no gold item has a rating"};
  std::string notes =
      concat("rmse ", format_digits(std::sqrt(squares / count), 5), "; mae ",
             format_digits(distances / count, 5), "; bias ", format_digits(errors / count, 5));
  if (const auto value = correlation.value()) notes += "; correlation " + format_fixed(*value, 3);
  return {.gold_items = correlation.count(), .notes = std::move(notes)};
}

}  // namespace crowd::ratings
