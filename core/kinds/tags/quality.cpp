#include "core/kinds/tags/quality.h"

#include "core/base/random.h"
#include "core/kinds/classes/quality/evaluation.h"
#include "core/math/clustered_share.h"
#include "core/math/usual_answer.h"

namespace crowd::tags {
namespace {

double count_shared(std::span<const TagId> one, std::span<const TagId> other) {
  if (one.size() > other.size()) std::swap(one, other);
  return static_cast<double>(std::ranges::count_if(
      one, [&](TagId tag) { return std::ranges::binary_search(other, tag); }));
}

// Sets of tags against the true ones.
struct Matches {
  ClusteredShare precision;
  ClusteredShare recall;
  ClusteredShare jaccard;

  // Returns whether the two are the same.
  bool add(std::span<const TagId> given, std::span<const TagId> truth) {
    const double hits = count_shared(given, truth);
    const double either = static_cast<double>(given.size() + truth.size()) - hits;
    precision.add(hits, static_cast<double>(given.size()));
    recall.add(hits, static_cast<double>(truth.size()));
    jaccard.add(hits, either);
    return hits == either;
  }
};

double f1_of(double jaccard) { return 2 * jaccard / (1 + jaccard); }

struct Tagger {
  Matches matches;
  Matches gold;
  UsualAnswer usual;
  std::uint32_t checked = 0;
  double chance_hits = 0;  // If its ticks had fallen on other items.
};

// A guesser's precision and recall are both near those of the same ticks on other items.
std::string_view flag_of(const Tagger& worker) {
  constexpr std::uint32_t kFewestVotes = 10;
  constexpr double kLeastGain = 0.3;
  constexpr double kTellingChance = 0.8;
  const auto& [precision, recall, jaccard] = worker.matches;
  if (worker.checked < kFewestVotes) return "new";
  if (worker.usual.is_constant() && jaccard.high() < 0.75) return "constant";
  if (precision.empty() || recall.empty()) return jaccard.empty() ? "ok" : "new";
  bool is_worse = true;
  bool is_no_better = true;
  bool is_better = false;
  for (const ClusteredShare* share : {&precision, &recall}) {
    const double chance = worker.chance_hits / share->trials();
    is_worse = is_worse && share->high() < 0.6 * chance;
    is_no_better = is_no_better && share->high() < chance + (kLeastGain * (1 - chance));
    is_better = is_better || share->low() > chance ||
                share->value() > std::min(kTellingChance, chance + (kLeastGain * (1 - chance)));
  }
  if (is_worse) return "inverted";
  if (is_no_better && jaccard.high() < 0.6) return "random";
  return is_better ? "ok" : "new";
}

std::vector<double> prevalences(const TagFit& fit, Runtime& runtime) {
  std::vector<double> shares(fit.ticks.tags.size());
  std::vector<TagId> present;
  for (ItemId item = 0; item < fit.ticks.items(); ++item) {
    runtime.poll(4 * fit.ticks.pairs[item].size());
    fit.list_present(item, present);
    for (const TagId tag : present) shares[tag] += 1.0 / fit.ticks.items();
  }
  return shares;
}

Measure measure_of(WorkerId worker, std::string_view name, const ClusteredShare& share) {
  if (share.empty()) return {worker, name, {}};
  return {worker, name, share.value(), share.low(), share.high(), share.clusters()};
}

}  // namespace

double masi_distance(std::span<const TagId> one, std::span<const TagId> other) {
  const double shared = count_shared(one, other);
  const double either = static_cast<double>(one.size() + other.size()) - shared;
  if (shared == either) return 0;
  const bool is_subset = shared == static_cast<double>(std::min(one.size(), other.size()));
  return 1 - (shared / either * (is_subset ? 2 : 1) / 3);
}

Assessment assess_taggers(const TagFit& fit, Runtime& runtime) {
  const Ticks& ticks = fit.ticks;
  const std::size_t count = ticks.answers.workers.size();
  runtime.require_memory(700.0 * static_cast<double>(count), "judging the workers");
  Assessment out{std::vector<WorkerRecord>(count), {}};
  std::vector<Tagger> workers(count);
  const std::vector<double> prevalence = prevalences(fit, runtime);
  std::vector<TagId> present;
  for (ItemId item = 0; item < ticks.items(); ++item) {
    fit.list_present(item, present);
    for (const std::uint32_t vote : ticks.votes_on(item)) {
      const std::span<const TagId> given = ticks.votes[vote];
      runtime.poll(32 * (given.size() + 1));
      Tagger& worker = workers[ticks.workers[vote]];
      WorkerRecord& record = out.workers[ticks.workers[vote]];
      ++record.votes;
      if (ticks.has_gold(item)) {
        ++record.gold_votes;
        worker.gold.add(given, ticks.gold[item]);
      }
      if (ticks.voters(item) < 2 && !fit.is_pinned(item)) continue;
      ++worker.checked;
      std::uint64_t hash = 0;
      for (const TagId tag : given) {
        hash = mix_bits(hash + tag + 1);
        worker.chance_hits += prevalence[tag];
      }
      // The result of two votes would take the side of one of them.
      const auto both = ticks.votes_on(item);
      const std::span<const TagId> truth = ticks.voters(item) == 2 && !fit.is_pinned(item)
                                               ? ticks.votes[both[vote == both[0] ? 1 : 0]]
                                               : std::span<const TagId>(present);
      worker.usual.add(hash, !worker.matches.add(given, truth));
    }
  }
  for (WorkerId id = 0; id < count; ++id) {
    runtime.poll(128);
    const Tagger& worker = workers[id];
    WorkerRecord& record = out.workers[id];
    record.flag = "new";
    if (!fit.estimates.weights.empty()) record.weight = fit.estimates.weights[id];
    if (record.gold_votes > 0) {
      record.gold_accuracy = worker.gold.jaccard.empty() ? 1 : f1_of(worker.gold.jaccard.value());
    }
    if (id == ticks.answers.anonymous) continue;
    out.measures.push_back(measure_of(id, "precision", worker.matches.precision));
    out.measures.push_back(measure_of(id, "recall", worker.matches.recall));
    record.flag = flag_of(worker);
    if (worker.matches.jaccard.empty()) continue;
    record.accuracy = f1_of(worker.matches.jaccard.value());
    record.accuracy_low = f1_of(worker.matches.jaccard.low());
    record.accuracy_high = f1_of(worker.matches.jaccard.high());
  }
  return out;
}

GoldScore score_tags(const TagFit& fit, Runtime& runtime) {
  const Ticks& ticks = fit.ticks;
  Matches all;
  ClusteredShare exact;
  std::vector<std::pair<double, double>> by_tag(ticks.tags.size());  // Hits and mentions.
  std::vector<Prediction> predictions;
  std::vector<TagId> present;
  for (ItemId item = 0; item < ticks.items(); ++item) {
    if (!ticks.has_gold(item)) continue;
    runtime.poll(64 * (ticks.pairs[item].size() + ticks.gold[item].size()));
    fit.list_present(item, present);
    exact.add(all.add(present, ticks.gold[item]) ? 1 : 0, 1);
    for (const TagId tag : ticks.gold[item]) ++by_tag[tag].second;
    for (const TagId tag : present) {
      by_tag[tag].first += ticks.gold.has(item, tag) ? 1 : 0;
      ++by_tag[tag].second;
    }
    for (const std::uint32_t pair : ticks.pairs.places(item)) {
      const double probability = fit.of_pair(item, pair);
      const bool is_true = ticks.gold.has(item, ticks.pairs.tags[pair]);
      Prediction& prediction = predictions.emplace_back();
      prediction.confidence = std::max(probability, 1 - probability);
      prediction.truth_probability = is_true ? probability : 1 - probability;
      prediction.credit = is_present(probability) == is_true ? 1 : 0;
    }
  }
  GoldScore score{exact.clusters(), exact.value(), exact.low(), exact.high()};
  score.notes = "accuracy is the share of items whose tags are all right";
  ClusteredShare f1;
  for (const auto& [hits, mentions] : by_tag) {
    if (mentions > 0) f1.add(2 * hits / mentions, 1);
  }
  if (!f1.empty()) {
    score.macro_f1 = f1.value();
    score.notes += "; f1 " + format_fixed(f1_of(all.jaccard.value()), 3);
  }
  if (!all.precision.empty())
    score.notes += "; precision " + format_fixed(all.precision.value(), 3);
  if (!all.recall.empty()) score.notes += "; recall " + format_fixed(all.recall.value(), 3);
  if (predictions.empty()) return score;
  score.log_loss = log_loss(predictions);
  score.ece = expected_calibration_error(calibration_bins(predictions));
  return score;
}

}  // namespace crowd::tags
