// The intraclass correlations of Shrout and Fleiss (1979), with the F intervals of McGraw and Wong
// (1996). A rating is item + rater + noise. With variances a, b and e,
//
//   icc1 = a / (a + e), where raters are part of the noise
//   icc2 = a / (a + b + e)
//   icc3 = a / (a + e)
//
// and the forms with k are those of the mean of k ratings. The papers need every cell. Here the
// variances come from Henderson's method III (1953), which gives the same on a full table: the mean
// squares of items and of raters are each adjusted for the other, by least squares. k is then the
// harmonic mean of the raters per item. Items with one rater are left out.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/base/text.h"
#include "core/math/disjoint_sets.h"
#include "core/math/distributions.h"
#include "core/math/rating_agreement.h"
#include "core/math/squared_gaps.h"

namespace crowd {
namespace {

constexpr int kMostSolverSteps = 300;
constexpr double kNegligibleSquares = 1e-13;  // As a share of the total.

// One value for each rater of each item that has two or more.
struct RatingCells {
  std::vector<std::uint32_t> starts{0};
  std::vector<WorkerId> workers;
  std::vector<double> values;

  ItemId items() const { return static_cast<ItemId>(starts.size() - 1); }
};

RatingCells rating_cells(const RatedItems& rated, bool needs_names, Runtime& runtime) {
  const int exponent = normalising_exponent(rated.values);
  RatingCells cells;
  cells.workers.reserve(rated.values.size());
  cells.values.reserve(rated.values.size());
  for (ItemId item = 0; item < rated.items(); ++item) {
    runtime.poll(1);
    rated.for_each_rater(item, [&](std::uint32_t begin, std::uint32_t end) {
      runtime.poll(end - begin);
      if (needs_names && rated.workers[begin] == rated.anonymous) return;
      SquaredGaps own;
      for (auto at = begin; at < end; ++at) own.add(std::ldexp(rated.values[at], exponent), 1);
      cells.workers.push_back(rated.workers[begin]);
      cells.values.push_back(own.mean());
    });
    if (cells.values.size() - cells.starts.back() > 1) {
      cells.starts.push_back(static_cast<std::uint32_t>(cells.values.size()));
    }
    cells.workers.resize(cells.starts.back());
    cells.values.resize(cells.starts.back());
  }
  return cells;
}

// A mean square. Its expectation is the noise plus `multiple` times the variance of its effect.
struct MeanSquare {
  double value = 0;
  double degrees = 0;
  double multiple = 1;
};

struct VarianceAnalysis {
  MeanSquare items, raters, noise;
  double harmonic_raters = 0;
  double unevenness = 0;  // The squared coefficient of variation of the raters per item.
  bool varies = false;
  bool converged = true;
};

// Adds each cell's value less its item's mean to its worker's sum.
template <class ValueAt>
void sum_centred(const RatingCells& cells, const ValueAt& value_at, std::vector<double>& sums,
                 Runtime& runtime) {
  std::ranges::fill(sums, 0);
  for (ItemId item = 0; item < cells.items(); ++item) {
    const std::uint32_t begin = cells.starts[item];
    const std::uint32_t end = cells.starts[item + 1];
    runtime.poll(2 * std::size_t{end - begin});
    const double first = value_at(begin);
    double mean = 0;
    for (auto at = begin; at < end; ++at) mean += value_at(at) - first;
    mean /= end - begin;
    for (auto at = begin; at < end; ++at) sums[cells.workers[at]] += value_at(at) - first - mean;
  }
}

// The squares within items that raters' offsets explain, by conjugate gradients.
double explained_by_raters(const RatingCells& cells, std::span<const double> counts, double within,
                           bool& converged, Runtime& runtime) {
  std::vector<double> residual(counts.size());
  std::vector<double> direction(counts.size());
  std::vector<double> image(counts.size());
  sum_centred(cells, [&](std::uint32_t at) { return cells.values[at]; }, residual, runtime);
  double explained = 0;
  double gain = 0;
  double last_norm = HUGE_VAL;
  for (int step = 0; step < kMostSolverSteps; ++step) {
    const auto scaled = [&](std::size_t id) { return residual[id] / std::max(counts[id], 1.0); };
    double norm = 0;
    for (std::size_t id = 0; id < counts.size(); ++id) norm += residual[id] * scaled(id);
    if (norm <= kNegligibleSquares * within / 100) return explained;
    for (std::size_t id = 0; id < counts.size(); ++id) {
      direction[id] = scaled(id) + (norm / last_norm * direction[id]);
    }
    sum_centred(
        cells, [&](std::uint32_t at) { return direction[cells.workers[at]]; }, image, runtime);
    const double curvature =
        std::inner_product(direction.begin(), direction.end(), image.begin(), 0.0);
    if (!(curvature > 0)) return explained;
    for (std::size_t id = 0; id < counts.size(); ++id) residual[id] -= norm / curvature * image[id];
    gain = norm * norm / curvature;
    explained += gain;
    last_norm = norm;
  }
  converged = gain * kMostSolverSteps < 1e-3 * (within - explained);
  return explained;
}

VarianceAnalysis analyse_variance(const RatingCells& cells, bool by_rater, Runtime& runtime) {
  const std::size_t ids = by_rater ? std::size_t{std::ranges::max(cells.workers)} + 1 : 0;
  std::vector<SquaredGaps> of_worker(ids);
  std::vector<double> counts(ids);
  DisjointSets linked(ids);
  SquaredGaps all;
  double links = 0;
  double within = 0;
  double squared_sizes = 0;
  double inverse_sizes = 0;
  for (ItemId item = 0; item < cells.items(); ++item) {
    SquaredGaps of_item;
    for (auto at = cells.starts[item]; at < cells.starts[item + 1]; ++at) {
      runtime.poll(8);
      const double value = cells.values[at] - cells.values[0];
      of_item.add(value, 1);
      all.add(value, 1);
      if (!by_rater) continue;
      of_worker[cells.workers[at]].add(value, 1);
      counts[cells.workers[at]] += 1;
      links += linked.join(cells.workers[cells.starts[item]], cells.workers[at]) ? 1 : 0;
    }
    const double size = cells.starts[item + 1] - cells.starts[item];
    within += of_item.around_mean();
    squared_sizes += size * size;
    inverse_sizes += 1 / size;
  }
  const double items = cells.items();
  const auto size = static_cast<double>(cells.values.size());
  const auto mean_square = [&](double squares, double degrees, double multiples) {
    if (degrees < 1) return MeanSquare{};
    const bool is_rounding = squares < kNegligibleSquares * all.around_mean();
    return MeanSquare{is_rounding ? 0 : squares / degrees, degrees, multiples / degrees};
  };
  VarianceAnalysis analysis;
  analysis.harmonic_raters = items / inverse_sizes;
  analysis.unevenness = std::max(0.0, (squared_sizes * items / (size * size)) - 1);
  analysis.varies = all.around_mean() > 0;
  if (!by_rater) {
    analysis.items =
        mean_square(all.around_mean() - within, items - 1, size - (squared_sizes / size));
    analysis.noise = mean_square(within, size - items, 0);
    return analysis;
  }
  const auto raters = static_cast<double>(ids - std::ranges::count(counts, 0.0));
  const double explained = explained_by_raters(cells, counts, within, analysis.converged, runtime);
  double within_raters = 0;
  for (const SquaredGaps& own : of_worker) within_raters += own.around_mean();
  // Each group of raters who share no item with the others costs a degree of freedom.
  const double groups = raters - links;
  analysis.items = mean_square(within_raters - (within - explained), items - groups, size - raters);
  analysis.raters = mean_square(explained, links, size - items);
  analysis.noise = mean_square(within - explained, size - items - links, 0);
  return analysis;
}

// Satterthwaite's, for the mix of two mean squares that icc2 sets against the items'.
double mixed_degrees(const VarianceAnalysis& analysis, double icc2) {
  const auto& [items, raters, noise] = std::tie(analysis.items, analysis.raters, analysis.noise);
  const double part = items.multiple * icc2 / raters.multiple;
  const double of_raters = part * raters.value;
  const double of_noise = (1 - icc2 + (part * (raters.multiple - 1))) * noise.value;
  const double spread =
      (of_raters * of_raters / raters.degrees) + (of_noise * of_noise / noise.degrees);
  const double degrees = (of_raters + of_noise) * (of_raters + of_noise) / spread;
  return degrees > 0 ? std::max(degrees, 0.5) : noise.degrees;
}

std::string intraclass_meaning(char model, double averaged, bool is_of_mean) {
  constexpr std::array kModels = {"one-way", "absolute agreement", "consistency"};
  const std::string raters = concat("the mean of ", std::round(averaged * 10) / 10, " ratings");
  return concat("ICC(", model, is_of_mean ? ",k): " : ",1): ", kModels[model - '1'], ", of ",
                is_of_mean ? raters : "one rating");
}

}  // namespace

Agreement intraclass_correlation(const RatedItems& rated, std::string_view name, Runtime& runtime) {
  runtime.require_memory((24 * static_cast<double>(rated.values.size())) + (12.0 * rated.items()),
                         "agreement");
  const char model = name[3];
  const bool is_of_mean = name.ends_with('k');
  const RatingCells cells = rating_cells(rated, model != '1', runtime);
  Agreement result{*std::ranges::find(kIntraclassNames, name)};
  result.items = cells.items();
  const auto undefined = [&](std::string_view cause) {
    explain(result, "");
    if (!cause.empty()) result.note = concat("undefined: ", cause);
    return result;
  };
  if (cells.items() == 0) {
    return undefined(model != '1' && rated.anonymous ? "it needs named workers; use icc1" : "");
  }
  if (cells.items() == 1) return undefined("it needs two items with two workers' votes each");
  const VarianceAnalysis analysis = analyse_variance(cells, model != '1', runtime);
  if (!analysis.varies) return undefined("");
  const auto& [items, raters, noise] = std::tie(analysis.items, analysis.raters, analysis.noise);
  if (items.degrees == 0 || noise.degrees == 0) {
    return undefined("the workers share too few items to tell their offsets from noise; use icc1");
  }

  const double error =
      noise.value + (model == '2' ? (raters.value - noise.value) / raters.multiple : 0);
  const auto correlation = [&](double items_square, double averaged) {
    const double signal = (items_square - noise.value) / items.multiple;
    const double total = signal + (error / averaged);
    return total > 1e-9 * error ? std::optional(signal / total) : std::nullopt;
  };
  const double averaged = is_of_mean ? analysis.harmonic_raters : 1;
  result.value = correlation(items.value, averaged);
  if (!result.value) return undefined("the items do not differ");
  const double degrees = model == '2'
                             ? mixed_degrees(analysis, correlation(items.value, 1).value_or(0))
                             : noise.degrees;
  // Items with more raters weigh more in their mean square, which costs it degrees of freedom.
  const double signal_share = items.value > noise.value ? 1 - (noise.value / items.value) : 0;
  const double item_degrees =
      items.degrees / (1 + (analysis.unevenness * signal_share * signal_share));
  const auto limit = [&](double tail) {
    return correlation(items.value / fisher_quantile(tail, item_degrees, degrees), averaged);
  };
  result.low = limit(0.975);
  result.high = limit(0.025);
  result.note = intraclass_meaning(model, averaged, is_of_mean);
  if (!analysis.converged) result.note += "; too low, since the workers are barely linked by items";
  return result;
}

}  // namespace crowd
