#include "tests/support/ordinary_crowds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/random.h"
#include "core/base/text.h"
#include "tests/support/crowds.h"

namespace crowd::test {
namespace {

double between(Random& random, double low, double high) {
  return std::lerp(low, high, random.uniform());
}

// Small numbers are likelier: each doubling gets the same share.
std::uint32_t log_between(Random& random, std::uint32_t low, std::uint32_t high) {
  return std::min(high,
                  static_cast<std::uint32_t>(low * std::pow((high + 1.0) / low, random.uniform())));
}

struct Design {
  Design(CrowdRange range, Random& random) {
    constexpr std::array<std::array<double, 2>, 6> kAccuracies = {
        {{0.6, 0.75}, {0.6, 0.95}, {0.75, 0.9}, {0.85, 0.95}, {0.9, 0.99}, {0.97, 1}}};
    const bool large = range == CrowdRange::large_easy;
    classes = random.below(3) == 0 ? 2 : log_between(random, 2, 15);
    workers = range == CrowdRange::two_workers ? 2 : log_between(random, 3, large ? 40 : 150);
    items = large ? log_between(random, 5000, 20000) : log_between(random, 150, 1200);
    panel = workers;
    if (workers > 3 && random.below(3) > 0) {
      panel = log_between(random, 3, random.below(2) == 0 ? workers : std::min(workers, 7U));
    }
    ratio = random.below(5) < 2 ? 1 : between(random, 1, 12);
    one_common_class = random.below(2) == 0;
    accuracy = kAccuracies[large ? 3 + random.below(3) : random.below(6)];
    weak = random.below(3) == 0 ? 0 : random.below((workers / 3) + 1);
    related = random.below(2) == 0 ? 0 : std::min(1.0, between(random, 0.5, 1.2));
    weak_accuracy = between(random, 1.0 / classes, std::min(0.7, accuracy[0]));
    leaning = random.below(2) == 0 ? 0 : between(random, 0.1, 0.6);
    hard = random.below(2) == 0 ? 0 : 0.1;
  }

  std::string describe() const {
    const auto two = [](double number) { return format_fixed(number, 2); };
    return concat(items, " items, ", classes, " classes (", two(ratio), " to 1), ", panel, " of ",
                  workers, " workers at ", two(accuracy[0]), "-", two(accuracy[1]), ", ", weak,
                  " weak at ", two(weak_accuracy), " (related ", two(related), "), leaning ",
                  two(leaning), ", hard ", two(hard));
  }

  std::uint32_t classes, workers, items, panel, weak;
  double ratio;           // Of the commonest class to the rarest.
  bool one_common_class;  // Else each class is rarer than the one before.
  std::array<double, 2> accuracy;
  double weak_accuracy;
  double related;  // How often a weak worker gives the answer that the weak ones share.
  double leaning;  // The share of the workers who lean to a class.
  double hard;     // The share of the items on which most skill is lost.
};

struct Worker {
  double accuracy;
  double lean;  // How often it gives its favourite class without looking.
  ClassId favourite;
  bool is_weak;
};

std::vector<Worker> draw_workers(const Design& design, Random& random) {
  const ClassId favourite = random.below(design.classes);
  const bool one_favourite = random.below(2) == 0;
  std::vector<Worker> workers;
  for (std::uint32_t at = 0; at < design.workers; ++at) {
    const bool is_weak = at < design.weak;
    workers.push_back(
        {is_weak ? design.weak_accuracy : between(random, design.accuracy[0], design.accuracy[1]),
         random.uniform() < design.leaning ? between(random, 0.05, 0.35) : 0,
         one_favourite ? favourite : random.below(design.classes), is_weak});
  }
  random.shuffle(std::span(workers));
  return workers;
}

ClassId draw_class(const Design& design, Random& random) {
  while (true) {
    const ClassId label = random.below(design.classes);
    const double rank =
        design.one_common_class ? std::min(label, 1U) : label / (design.classes - 1.0);
    if (random.uniform() < std::pow(design.ratio, -rank)) return label;
  }
}

}  // namespace

std::vector<ClassId> pick_gold(const LabelSet& set, const Posterior& unpinned, Pick pick,
                               std::uint64_t seed) {
  Random random(seed, static_cast<std::uint64_t>(pick));
  std::vector<ItemId> items(set.votes.items());
  std::iota(items.begin(), items.end(), ItemId{0});
  random.shuffle(std::span(items));
  const std::size_t size = std::min<std::size_t>(
      random.below(2) == 0 ? log_between(random, 1, 200) : 20 + random.below(81), items.size() / 3);
  const auto is_right = [&](ItemId item) {
    return unpinned.verdict(item).label == set.truth[item];
  };
  const auto confidence = [&](ItemId item) { return unpinned.verdict(item).confidence; };
  if (pick == Pick::review || pick == Pick::review_errors) {
    std::ranges::stable_sort(items, {}, confidence);
  } else if (pick == Pick::easy) {
    std::ranges::stable_sort(items, std::greater(), confidence);
  } else if (pick == Pick::one_class) {
    const ClassId only = random.below(set.votes.classes());
    std::erase_if(items, [&](ItemId item) { return set.truth[item] != only; });
  } else if (pick == Pick::mixed) {
    const auto confirmed = static_cast<std::ptrdiff_t>(random.below(size));
    items.erase(std::remove_if(items.begin() + confirmed, items.end(), is_right), items.end());
  }
  if (pick == Pick::errors || pick == Pick::review_errors) std::erase_if(items, is_right);
  items.resize(std::min(size, items.size()));
  std::vector<ClassId> gold(set.votes.items(), kNoClass);
  for (const ItemId item : items) gold[item] = set.truth[item];
  return gold;
}

RandomCrowd random_crowd(CrowdRange range, std::uint64_t seed) {
  Random random(seed, static_cast<std::uint64_t>(range));
  const Design design(range, random);
  std::vector<Worker> workers = draw_workers(design, random);
  const bool screens = range == CrowdRange::screening;
  if (screens) workers[0] = {design.accuracy[1], 0, 0, false};
  const double hard_skill = between(random, 0, 0.5);

  RandomCrowd crowd;
  crowd.description = design.describe();
  std::vector<std::vector<Vote>> lists(design.items);
  std::vector<WorkerId> order(design.workers);
  std::iota(order.begin(), order.end(), WorkerId{0});
  for (auto& list : lists) {
    const ClassId truth = crowd.truth.emplace_back(draw_class(design, random));
    const double skill = random.uniform() < design.hard ? hard_skill : 1;
    const auto answer = [&](double accuracy) {
      if (random.uniform() < std::lerp(1.0 / design.classes, accuracy, skill)) return truth;
      return (truth + 1 + random.below(design.classes - 1)) % design.classes;
    };
    const ClassId shared = answer(design.weak_accuracy);
    random.shuffle(std::span(order).subspan(screens ? 1 : 0));
    for (const WorkerId id : std::span(order).first(design.panel)) {
      const Worker& worker = workers[id];
      const bool copies = worker.is_weak && random.uniform() < design.related;
      const bool leans = !copies && random.uniform() < worker.lean;
      const ClassId own = leans ? worker.favourite : answer(worker.accuracy);
      list.push_back({id, copies ? shared : own});
      if (screens && list.front().label == 0) break;
    }
  }
  crowd.votes = votes_from_lists(lists, design.workers, design.classes);
  return crowd;
}

std::array<double, kPickNames.size()> costs_of_pinning(const LabelSet& set, std::uint64_t seed) {
  const Posterior unpinned = fit_with("auto", set.votes).posterior;
  std::array<double, kPickNames.size()> costs{};
  for (std::size_t pick = 0; pick < costs.size(); ++pick) {
    const std::vector<ClassId> gold = pick_gold(set, unpinned, static_cast<Pick>(pick), seed);
    const std::vector<ClassId> others = without(set.truth, gold);
    costs[pick] = error_percent(fit_with("auto", set.votes.with_gold(gold)).posterior, others) -
                  error_percent(unpinned, others);
  }
  return costs;
}

std::vector<ClassId> without(std::vector<ClassId> truth, const std::vector<ClassId>& gold) {
  for (std::size_t item = 0; item < truth.size(); ++item) {
    if (gold[item] != kNoClass) truth[item] = kNoClass;
  }
  return truth;
}

}  // namespace crowd::test
