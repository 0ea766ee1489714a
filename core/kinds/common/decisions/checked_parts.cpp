#include "core/kinds/common/decisions/checked_parts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.h"
#include "core/math/distributions.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

constexpr std::size_t kUsualSampleSize = 50;
// A pattern this unlikely in random gold is taken for a fact.
constexpr double kNoCoincidence = 1e-6;

// The chance of `hits` or more.
double upper_tail(std::size_t hits, std::size_t trials, double rate) {
  return binomial_cdf(static_cast<double>(trials - hits), static_cast<double>(trials), 1 - rate);
}

double checked_share(const CheckedPart& part) {
  return static_cast<double>(part.gold.size()) / static_cast<double>(part.items.size());
}

// How many of the items in crowd_sample's order were drawn: the likeliest place at which the rate
// of answers falls.
std::size_t end_of_sample(const SamplingFrame& frame, const CheckedPart& part,
                          std::span<const ItemId> order, Runtime& runtime) {
  const double overall = checked_share(part);
  const auto evidence = [&](std::size_t answers, std::size_t items) {
    const auto count = static_cast<double>(items);
    return items == 0 ? 0
                      : count * binomial_divergence(static_cast<double>(answers) / count, overall);
  };
  std::size_t end = 0;
  std::size_t answers = 0;
  double best = 0;
  for (std::size_t size = 1; size <= order.size(); ++size) {
    runtime.poll(50);
    if (!frame.is_checked(order[size - 1])) continue;
    if (static_cast<double>(++answers) <= overall * static_cast<double>(size)) continue;
    const double total =
        evidence(answers, size) + evidence(part.gold.size() - answers, part.items.size() - size);
    if (total <= best) continue;
    best = total;
    end = size;
  }
  return end;
}

// If the gold holds a sample of crowd_sample, keeps only that: other answers in the same table are
// often corrections. Returns whether the sample is whole, which proves it random.
bool keep_drawn_sample(const SamplingFrame& frame, CheckedPart& part, std::uint64_t seed,
                       Runtime& runtime) {
  constexpr std::size_t kMostDrawnPerAnswer = 4;
  const auto& has_answer = frame.is_checked;
  const std::size_t checked = part.gold.size();
  std::vector<ItemId> sample =
      draw_sample(frame, part.items, kMostDrawnPerAnswer * checked, seed, runtime);
  const std::size_t unbroken = std::ranges::find_if_not(sample, has_answer) - sample.begin();
  if (unbroken == checked) return true;

  sample.resize(end_of_sample(frame, part, sample, runtime));
  const std::size_t answers = std::ranges::count_if(sample, has_answer);
  if (answers < kFewestGold ||
      upper_tail(answers, sample.size(), checked_share(part)) > kNoCoincidence) {
    return false;
  }
  // Gaps that begin only late are no skips: equal samples of unequal parts end at different places.
  const double rate = static_cast<double>(answers) / static_cast<double>(sample.size());
  if (unbroken >= kFewestGold && std::pow(rate, static_cast<double>(unbroken)) < kNoCoincidence) {
    sample.resize(unbroken);
  }
  std::ranges::sort(sample);
  part.gold.clear();
  for (const ItemId item : sample) (has_answer(item) ? part.gold : part.skipped).push_back(item);
  if (part.gold.size() < checked) {
    part.notes.push_back(concat("left out ", counted(checked - part.gold.size(), "gold item"),
                                " outside the sample; if all the gold is random, pass ",
                                "gold_sample=random"));
  }
  if (part.skipped.empty()) return true;
  part.notes.push_back(concat("the sample lacks the answers for ", part.skipped.size(), " of its ",
                              sample.size(), " items, so the worst is assumed of them; answer ",
                              "them, or if they were skipped at random, pass gold_sample=random"));
  return false;
}

// Whether the gold mostly fills in where the workers gave no answer.
bool lacks_votes(const CheckedPart& part) {
  const auto judged = static_cast<double>(std::ranges::count_if(
      part.gold, [&](ItemId item) { return std::ranges::binary_search(part.judged, item); }));
  const auto checked = static_cast<double>(part.gold.size());
  const double rate =
      static_cast<double>(part.judged.size()) / static_cast<double>(part.items.size());
  return judged < checked && binomial_cdf(judged, checked, rate) < 1e-3;
}

void test_randomness(const Predictions& fit, const Options& options, CheckedPart& part,
                     Runtime& runtime) {
  const auto seed = static_cast<std::uint64_t>(options.integer("seed"));
  if (part.gold.size() == part.items.size() ||
      keep_drawn_sample(fit.frame(), part, seed, runtime)) {
    return;
  }
  if (lacks_votes(part) || fit.looks_picked(part, runtime)) {
    part.notes.clear();
    part.skipped.clear();
    part.refusal = concat("the gold looks picked, not drawn at random; ",
                          how_to_draw(options, kUsualSampleSize),
                          ". If it is a random sample, pass gold_sample=random");
  } else if (part.gold.back() == part.items[part.gold.size() - 1]) {
    part.notes.emplace_back(
        "the gold items are the first ones, which is a random sample only if the items are in "
        "random order");
  }
}

}  // namespace

std::vector<CheckedPart> checked_parts(const Predictions& fit, const Options& options,
                                       Runtime& runtime) {
  const SamplingFrame frame = fit.frame();
  std::vector<CheckedPart> parts;
  for (Part& plain : parts_of(frame, runtime)) {
    CheckedPart& part = parts.emplace_back(CheckedPart{std::move(plain), {}, {}, {}, {}, {}});
    for (const ItemId item : part.items) {
      runtime.poll(1);
      if (fit.is_judged(item)) part.judged.push_back(item);
      if (frame.is_checked(item)) part.gold.push_back(item);
    }
  }
  const std::string void_because =
      options.text("gold_sample") == "picked"
          ? concat("the gold was picked, so it says nothing about the other items; ",
                   how_to_draw(options, kUsualSampleSize), ", without gold_sample=picked")
          : fit.how_gold_was_seen(parts, options, runtime);
  for (CheckedPart& part : parts) {
    runtime.poll(1);
    if (!part.gold.empty()) part.refusal = void_because;
    if (part.refusal.empty() && part.has_enough_gold() && !fit.is_known_random()) {
      test_randomness(fit, options, part, runtime);
    }
    if (!part.refusal.empty()) part.gold.clear();
  }
  return parts;
}

std::string how_to_draw(const Options& options, std::size_t size) {
  std::string given = concat("size=", size);
  for (const std::string_view name : {"by", "per", "pair"}) {
    if (options.has(name)) given += concat(", ", name, '=', options.text(name));
  }
  if (options.integer("seed") != 0) given += concat(", seed=", options.text("seed"));
  return concat("check the items that crowd_sample lists with ", given,
                ", and pass the answers as gold");
}

std::string why_no_interval(const CheckedPart& part, const Options& options) {
  if (!part.refusal.empty()) return "no interval: " + part.refusal;
  const std::string cause =
      concat("no interval: it takes ", kFewestGold, " random gold items, and ");
  if (part.items.size() < kFewestGold) {
    return concat(cause, "this part has only ", counted(part.items.size(), "item"),
                  "; label more, or join it with another part");
  }
  return concat(cause, "this part has ", part.gold.size(), "; ",
                how_to_draw(options, std::min(kUsualSampleSize, part.items.size())));
}

std::optional<WorkerId> worker_with_gold(
    std::span<const CheckedPart> parts, std::span<const std::uint32_t> votes_by_worker,
    const std::function<std::vector<WorkerId>(ItemId)>& right_workers, Runtime& runtime) {
  const std::size_t workers = votes_by_worker.size();
  std::vector<std::uint32_t> right(workers);
  std::vector<double> likeliest(workers);  // The chance that an item of theirs has gold.
  for (const CheckedPart& part : parts) {
    for (const ItemId item : part.gold) {
      runtime.poll(16);
      for (const WorkerId worker : right_workers(item)) {
        ++right[worker];
        likeliest[worker] = std::max(likeliest[worker], checked_share(part));
      }
    }
  }
  for (WorkerId worker = 0; worker < workers; ++worker) {
    runtime.poll(1);
    const std::uint32_t all = votes_by_worker[worker];
    if (right[worker] == 0 || right[worker] < 0.9 * all) continue;
    const double chance = upper_tail(right[worker], all, likeliest[worker]);
    if (chance * static_cast<double>(workers) <= kNoCoincidence) return worker;
  }
  return {};
}

}  // namespace crowd
