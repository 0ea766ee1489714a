// Krippendorff's alpha (Content Analysis, 2004), and Fleiss' kappa and AC1 in Gwet's forms for
// unequal rater counts (Handbook of Inter-Rater Reliability, 2014). Each is a function of a few
// sums over items, so the bootstrap resamples sums. It keeps the ordinal distances of the whole
// sample.

#include "core/kinds/classes/quality/agreement.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "core/base/random.h"

namespace crowd {
namespace {

// Beyond this many, items are dealt at random into bundles, and those are resampled.
constexpr std::size_t kMostBundles = 1000;
constexpr std::size_t kMostResamples = 1000;
constexpr std::size_t kFewestResamples = 200;
constexpr double kResamplingSteps = 2e7;

using Values = std::array<std::optional<double>, kMetricNames.size()>;

struct ClassSums {
  ClassId label = 0;
  double paired_votes = 0;  // On items with two votes or more.
  double share = 0;         // Of each item's votes.
};

// Sums over some items.
struct Bundle {
  double paired_items = 0;
  double agreeing = 0;  // Each item's share of agreeing pairs.
  double distance = 0;  // Within items, each weighted by 1 / (votes - 1).
  std::vector<ClassSums> classes;
};

// A bundle that lists every class, so that others can be added.
class Total {
 public:
  explicit Total(std::uint32_t classes) {
    for (ClassId label = 0; label < classes; ++label) sums_.classes.push_back({label});
  }

  void add(const Bundle& bundle) {
    sums_.paired_items += bundle.paired_items;
    sums_.agreeing += bundle.agreeing;
    sums_.distance += bundle.distance;
    for (const ClassSums& sums : bundle.classes) {
      sums_.classes[sums.label].paired_votes += sums.paired_votes;
      sums_.classes[sums.label].share += sums.share;
    }
  }

  Bundle without_empty_classes() const {
    Bundle bundle{sums_.paired_items, sums_.agreeing, sums_.distance, {}};
    std::ranges::copy_if(sums_.classes, std::back_inserter(bundle.classes),
                         [](const ClassSums& sums) { return sums.share > 0; });
    return bundle;
  }

  double paired_items() const { return sums_.paired_items; }
  Values metrics(const Distances& distances, Runtime& runtime) const;

 private:
  Bundle sums_;
};

Values Total::metrics(const Distances& distances, Runtime& runtime) const {
  if (sums_.paired_items == 0) return {};
  std::vector<ClassCount> pooled;
  double votes = 0;
  double items = 0;
  double squares = 0;
  for (const auto [label, paired_votes, share] : sums_.classes) {
    if (paired_votes > 0) pooled.push_back({label, paired_votes});
    votes += paired_votes;
    items += share;
    squares += share * share;
  }
  const double raw = sums_.agreeing / sums_.paired_items;
  const auto beyond = [raw](double chance) {
    return chance < 1 ? std::optional((raw - chance) / (1 - chance)) : std::nullopt;
  };
  const double expected = distances.total(pooled, runtime);
  const double alike = squares / (items * items);
  const auto other_classes = static_cast<double>(sums_.classes.size() - 1);
  return {
      expected > 0 ? std::optional(1 - ((votes - 1) * sums_.distance / expected)) : std::nullopt,
      beyond(alike), beyond(other_classes > 0 ? (1 - alike) / other_classes : 1), raw};
}

bool has_two_raters(std::span<const Vote> votes, std::optional<WorkerId> anonymous) {
  return votes.size() > 1 &&
         (votes.front().worker != votes.back().worker || votes.front().worker == anonymous);
}

// Calls visit(votes) with the votes of each person on the item, and returns how many there are.
template <class Visit>
double for_each_rater(std::span<const Vote> votes, std::optional<WorkerId> anonymous,
                      const Visit& visit) {
  double raters = 0;
  for (std::size_t at = 0, end = 0; at < votes.size(); at = end, raters += 1) {
    end = at + 1;
    while (end < votes.size() && votes[end].worker == votes[at].worker &&
           votes[at].worker != anonymous) {
      ++end;
    }
    visit(votes.subspan(at, end - at));
  }
  return raters;
}

// Turns items into bundles of one. A worker's several votes on an item share the weight of one, and
// are never paired with each other.
class ItemReader {
 public:
  ItemReader(const Votes& votes, const AgreementRequest& request, const Distances& distances,
             Runtime& runtime)
      : votes_(votes),
        anonymous_(request.anonymous),
        distances_(distances),
        runtime_(runtime),
        counts_(votes.classes()) {}

  bool is_paired(ItemId item) const { return has_two_raters(votes_.on(item), anonymous_); }

  const Bundle& read(ItemId item) {
    present_.clear();
    double own_alike = 0;
    double own_distance = 0;
    const double size = for_each_rater(votes_.on(item), anonymous_, [&](std::span<const Vote> own) {
      runtime_.poll(own.size());
      own_.clear();
      for (const Vote& vote : own) {
        if (own_.empty() || own_.back().label != vote.label) own_.push_back({vote.label, 0});
        own_.back().count += 1;
      }
      for (auto& [label, share] : own_) {
        share /= static_cast<double>(own.size());
        if (counts_[label] == 0) present_.push_back({label, 0});
        counts_[label] += share;
        own_alike += share * share;
      }
      if (own_.size() > 1) own_distance += distances_.total(own_, runtime_);
    });
    const bool paired = size > 1;
    double alike = -own_alike;
    bundle_.classes.clear();
    for (auto& [label, count] : present_) {
      count = std::exchange(counts_[label], 0);
      alike += count * count;
      bundle_.classes.push_back({label, paired ? count : 0, count / size});
    }
    bundle_.paired_items = paired ? 1 : 0;
    bundle_.agreeing = paired ? alike / (size * (size - 1)) : 0;
    bundle_.distance =
        paired ? (distances_.total(present_, runtime_) - own_distance) / (size - 1) : 0;
    return bundle_;
  }

 private:
  const Votes& votes_;
  std::optional<WorkerId> anonymous_;
  const Distances& distances_;
  Runtime& runtime_;
  std::vector<double> counts_;
  std::vector<ClassCount> present_;
  std::vector<ClassCount> own_;
  Bundle bundle_;
};

// Items with and without a pair are resampled apart, since the design fixes their numbers.
using Strata = std::array<std::vector<Bundle>, 2>;

Strata deal_items(const Votes& votes, ItemReader& reader, Random& random, Runtime& runtime) {
  std::array<std::vector<std::vector<ItemId>>, 2> hands;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    auto& stratum = hands[reader.is_paired(item) ? 1 : 0];
    if (stratum.size() < kMostBundles) {
      stratum.push_back({item});
    } else {
      stratum[random.below(kMostBundles)].push_back(item);
    }
  }
  Strata strata;
  for (std::size_t at = 0; at < strata.size(); ++at) {
    for (const std::vector<ItemId>& hand : hands[at]) {
      runtime.poll();
      Total total(votes.classes());
      for (const ItemId item : hand) total.add(reader.read(item));
      strata[at].push_back(total.without_empty_classes());
    }
  }
  return strata;
}

std::vector<Values> resample(const Strata& strata, std::uint32_t classes,
                             const AgreementRequest& request, const Distances& distances,
                             Runtime& runtime) {
  double steps = classes * (request.scale == Scale::ratio ? 200.0 : 1.0);
  for (const auto& stratum : strata) {
    for (const Bundle& bundle : stratum) steps += static_cast<double>(bundle.classes.size());
  }
  std::vector<Values> resamples(std::clamp(static_cast<std::size_t>(kResamplingSteps / steps),
                                           kFewestResamples, kMostResamples));
  runtime.parallel_for(resamples.size(), [&](std::size_t index) {
    Random random(request.seed, index + 1);
    Total total(classes);
    for (const auto& stratum : strata) {
      for (std::size_t draw = 0; draw < stratum.size(); ++draw) {
        runtime.poll(256);
        total.add(stratum[random.below(static_cast<std::uint32_t>(stratum.size()))]);
      }
    }
    resamples[index] = total.metrics(distances, runtime);
  });
  return resamples;
}

void set_interval(Agreement& result, std::size_t metric, std::span<const Values> resamples) {
  std::vector<double> values;
  for (const Values& resample : resamples) {
    if (resample[metric]) values.push_back(*resample[metric]);
  }
  set_bootstrap_interval(result, std::move(values));
}

}  // namespace

std::array<Agreement, kMetricNames.size()> measure_agreement(const Votes& votes,
                                                             const AgreementRequest& request,
                                                             Runtime& runtime) {
  std::vector<double> paired_votes(votes.classes());
  for (ItemId item = 0; item < votes.items() && request.scale == Scale::ordinal; ++item) {
    runtime.poll(1);
    if (!has_two_raters(votes.on(item), request.anonymous)) continue;
    for_each_rater(votes.on(item), request.anonymous, [&](std::span<const Vote> own) {
      for (const Vote& vote : own) paired_votes[vote.label] += 1 / static_cast<double>(own.size());
    });
  }
  const Distances distances(request.scale, paired_votes, request.numbers);
  ItemReader reader(votes, request, distances, runtime);
  Total total(votes.classes());
  for (ItemId item = 0; item < votes.items(); ++item) total.add(reader.read(item));
  const Values values = total.metrics(distances, runtime);

  std::vector<Values> resamples;
  if (request.with_intervals && total.paired_items() > 1) {
    Random random(request.seed);
    resamples = resample(deal_items(votes, reader, random, runtime), votes.classes(), request,
                         distances, runtime);
  }
  std::array<Agreement, kMetricNames.size()> results;
  for (std::size_t metric = 0; metric < results.size(); ++metric) {
    Agreement& result = results[metric];
    result.metric = kMetricNames[metric];
    result.value = values[metric];
    result.items = static_cast<std::uint32_t>(total.paired_items());
    set_interval(result, metric, resamples);
    const Scale scale = result.metric == "alpha" ? request.scale : Scale::nominal;
    explain(result, meaning_of(static_cast<Metric>(metric), scale));
  }
  return results;
}

}  // namespace crowd
