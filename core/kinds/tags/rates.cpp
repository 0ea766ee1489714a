#include "core/kinds/tags/rates.h"

#include <bit>
#include <cmath>
#include <numeric>

namespace crowd::tags {
namespace {

// How many present tags, and how many stray ticks, at the level above each estimate starts with.
struct Pull {
  double present;
  double strays;
};
constexpr Pull kCrowdPull{20, 2};
constexpr Pull kGroupPull{20, 4};
constexpr Pull kWorkerPull{8, 2};
constexpr Pull kCellPull{12, 3};
constexpr double kTagPull = 6;  // In pairs.
constexpr double kUsualRecall = 0.85;
constexpr double kUsualStrays = 0.3;  // In one vote.
// How far a tempting tag's rate of ticks lies from an absent tag's towards a present one's.
constexpr double kTemptation = 0.3;
// Tempting tags for each present one. Without a bound, EM may call all but unanimous tags tempting.
constexpr double kMostTempting = 0.3;

double odds_of(double chance) { return chance / (1 - chance); }
double chance_of(double odds) { return odds / (1 + odds); }

struct Skill {
  double recall;
  double stray;  // The chance of a tick on an absent tag.
};

struct Evidence {
  double present = 0;
  double hits = 0;
  double absent = 0;
  double strays = 0;

  void add(const Evidence& more) {
    present += more.present;
    hits += more.hits;
    absent += more.absent;
    strays += more.strays;
  }
  // The pull on a rate near 1 is as on one near 0.
  Skill skill(const Skill& usual, const Pull& pull) const {
    const double chances = pull.strays / std::min(usual.stray, 0.5);
    return {
        std::clamp((hits + (pull.present * usual.recall)) / (present + pull.present), 0.001, 0.999),
        std::clamp((strays + (chances * usual.stray)) / (absent + chances), 1e-12, 0.999)};
  }
};

Evidence evidence_of(const TickCounts& counts, const TagGroups& groups, std::size_t worker,
                     std::size_t group) {
  const TickCounts::Cell& cell = counts.cells[(worker * groups.size()) + group];
  const double absent =
      (counts.votes[worker] * groups.tags_in[group]) - cell.present - cell.tempting;
  return {cell.present, cell.hits, std::max(absent, cell.strays), cell.strays};
}

// A worker's odds and a group's, each against the crowd's, multiply.
Skill combined(const Skill& worker, const Skill& group, const Skill& crowd) {
  const auto both = [&](double Skill::* rate) {
    return chance_of(odds_of(worker.*rate) * odds_of(group.*rate) / odds_of(crowd.*rate));
  };
  return {both(&Skill::recall), both(&Skill::stray)};
}

// A worker who does worse than chance counts for nothing, and is not read in reverse.
TickRates::Cell logs_of(const Skill& skill) {
  const double recall = std::max(skill.recall, skill.stray);
  const ByState<double> rates{skill.stray, std::lerp(skill.stray, recall, kTemptation), recall};
  const auto log = [](double value) { return std::log(static_cast<float>(value)); };
  return {{log(1 - rates.absent), log(1 - rates.tempting), log(1 - rates.present)},
          {log(odds_of(rates.absent)), log(odds_of(rates.tempting)), log(odds_of(rates.present))}};
}

// A tag's prior is the share of items on which it was ticked, times the present and tempting tags
// that such a pair stands for.
void estimate_priors(const TickCounts& counts, const TagGroups& groups, ItemId items,
                     TickRates& rates, Runtime& runtime) {
  using Tag = TickCounts::Tag;
  const auto per_pair = [](const Tag& own, const Tag& usual, double pull) {
    return Tag{1, (own.present + (pull * usual.present)) / (own.pairs + pull),
               (own.tempting + (pull * usual.tempting)) / (own.pairs + pull)};
  };
  Tag all;
  std::vector<Tag> of_group(groups.size());
  for (TagId tag = 0; tag < counts.tags.size(); ++tag) {
    for (Tag* sum : {&all, &of_group[groups.of_tag[tag]]}) {
      sum->pairs += counts.tags[tag].pairs;
      sum->present += counts.tags[tag].present;
      sum->tempting += counts.tags[tag].tempting;
    }
  }
  constexpr Tag kUsualPair{1, 0.5, 0.3};
  all = per_pair(all, kUsualPair, kCrowdPull.present);
  for (Tag& group : of_group) group = per_pair(group, all, kTagPull);
  rates.priors.resize(counts.tags.size());
  for (TagId tag = 0; tag < counts.tags.size(); ++tag) {
    runtime.poll(64);
    const Tag own = per_pair(counts.tags[tag], of_group[groups.of_tag[tag]], kTagPull);
    const double ticked = std::max<double>(groups.pairs[tag], 0.5) / (items + 1.0);
    const double present = ticked * own.present;
    const double tempting = ticked * std::min(own.tempting, kMostTempting * own.present);
    const double absent = std::max(1 - present - tempting, 1 / (items + 1.0));
    rates.priors[tag] = {static_cast<float>(std::log(absent)),
                         static_cast<float>(std::log(tempting)),
                         static_cast<float>(std::log(present))};
  }
}

}  // namespace

TagGroups::TagGroups(const Ticks& ticks, Runtime& runtime)
    : of_tag(ticks.tags.size()), pairs(ticks.tags.size()) {
  constexpr std::size_t kMostAlone = 32;
  constexpr std::uint32_t kFewestPairsAlone = 10;
  for (const TagId tag : ticks.pairs.tags) ++pairs[tag];
  std::vector<TagId> order(pairs.size());
  std::iota(order.begin(), order.end(), TagId{0});
  std::ranges::sort(order, [&](TagId left, TagId right) {
    runtime.poll(1);
    return std::pair(pairs[right], left) < std::pair(pairs[left], right);
  });
  const std::size_t most_cells = 20'000 + (ticks.votes.tags.size() / 8);
  const std::size_t most =
      std::max<std::size_t>(2, most_cells / std::max<std::size_t>(ticks.answers.workers.size(), 1));
  const std::size_t alone =
      order.size() <= std::min(most, kMostAlone) ? order.size() : std::min(most / 2, kMostAlone);
  std::uint32_t largest = 0;  // The pairs of the open group's first tag, or 0 if it is closed.
  for (const TagId tag : order) {
    const bool is_alone = size() < alone && pairs[tag] >= kFewestPairsAlone;
    const bool is_apart = largest == 0 || pairs[tag] < largest / 4;
    if (tags_in.empty() || (is_apart && pairs[tag] > 0 && size() < most)) {
      tags_in.push_back(0);
      largest = is_alone ? 0 : pairs[tag];
    }
    of_tag[tag] = static_cast<std::uint32_t>(size() - 1);
    tags_in.back() += pairs[tag] > 0 ? 1 : 0;
  }
}

void estimate_rates(const TickCounts& counts, const TagGroups& groups, ItemId items,
                    TickRates& rates, Runtime& runtime) {
  const std::size_t workers = counts.votes.size();
  Evidence all;
  std::vector<Evidence> of_worker(workers);
  std::vector<Evidence> of_group(groups.size());
  for (std::size_t worker = 0; worker < workers; ++worker) {
    runtime.poll(8 * groups.size());
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const Evidence own = evidence_of(counts, groups, worker, group);
      for (Evidence* sum : {&all, &of_worker[worker], &of_group[group]}) sum->add(own);
    }
  }
  const double tags = std::accumulate(groups.tags_in.begin(), groups.tags_in.end(), 0.0);
  const Skill crowd = all.skill({kUsualRecall, kUsualStrays / (tags + 2)}, kCrowdPull);
  std::vector<Skill> group_skills;
  group_skills.reserve(groups.size());
  for (const Evidence& group : of_group) group_skills.push_back(group.skill(crowd, kGroupPull));
  rates.cells.resize(counts.cells.size());
  rates.weights.resize(workers);
  for (std::size_t worker = 0; worker < workers; ++worker) {
    runtime.poll(128 * groups.size());
    const Skill skill = of_worker[worker].skill(crowd, kWorkerPull);
    rates.weights[worker] =
        std::max(0.0, std::log(odds_of(skill.recall) / odds_of(skill.stray)) / 2);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const Skill usual = combined(skill, group_skills[group], crowd);
      rates.cells[(worker * groups.size()) + group] =
          logs_of(evidence_of(counts, groups, worker, group).skill(usual, kCellPull));
    }
  }
  estimate_priors(counts, groups, items, rates, runtime);
}

}  // namespace crowd::tags
