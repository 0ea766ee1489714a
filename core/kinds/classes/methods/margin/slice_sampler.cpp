#include "core/kinds/classes/methods/margin/slice_sampler.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace crowd {
namespace {

constexpr std::uint32_t kMostWidths = 32;

}  // namespace

SliceSampler::SliceSampler(Votes votes, const MarginSettings& settings, Runtime& runtime)
    : votes_(std::move(votes)),
      settings_(settings),
      runtime_(runtime),
      index_(votes_, runtime),
      scores_(std::size_t{votes_.items()} * votes_.classes()),
      repeats_(votes_.classes()) {}

std::span<double> SliceSampler::scores_of(ItemId item) {
  return std::span(scores_).subspan(std::size_t{item} * votes_.classes(), votes_.classes());
}

void SliceSampler::draw(std::span<const ClassId> labels, std::span<double> weights,
                        Random& random) {
  for (ItemId item = 0; item < votes_.items(); ++item) {
    const auto scores = scores_of(item);
    std::ranges::fill(scores, 0.0);
    for (const auto [worker, label] : votes_.on(item)) scores[label] += weights[worker];
    runtime_.poll(votes_.on(item).size() + scores.size());
  }
  for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
    const auto answers = index_.of(worker);
    lines_.clear();
    for (std::size_t first = 0, end = 0; first < answers.size(); first = end) {
      while (end < answers.size() && answers[end].item == answers[first].item) ++end;
      add_lines(answers.subspan(first, end - first), labels[answers[first].item]);
    }
    const double change = draw_change(weights[worker], random);
    weights[worker] += change;
    for (const auto [item, label] : answers) {
      scores_of(item)[label] += change;
      runtime_.poll(1);
    }
  }
}

// For one worker's answers to one item: a line per rival that they chose, and one for all others.
void SliceSampler::add_lines(std::span<const WorkerIndex::Answer> answers, ClassId label) {
  const auto scores = scores_of(answers.front().item);
  for (const auto& answer : answers) ++repeats_[answer.label];
  const double own_repeats = std::exchange(repeats_[label], 0.0);
  const double offset = settings_.hinge.margin - scores[label];
  double best_other = -HUGE_VAL;
  for (ClassId rival = 0; rival < scores.size(); ++rival) {
    if (repeats_[rival] > 0) {
      lines_.push_back({offset + scores[rival], repeats_[rival] - own_repeats, false});
      repeats_[rival] = 0;
    } else if (rival != label) {
      best_other = std::max(best_other, scores[rival]);
    }
  }
  if (best_other > -HUGE_VAL) lines_.push_back({offset + best_other, -own_repeats, false});
  lines_.back().ends_item = true;
  runtime_.poll(scores.size() + answers.size());
}

double SliceSampler::log_density(double weight, double change) {
  double shortfalls = 0;
  double shortfall = 0;
  for (const Line& line : lines_) {
    shortfall = std::max(shortfall, line.intercept + (line.slope * change));
    if (line.ends_item) shortfalls += std::exchange(shortfall, 0.0);
  }
  runtime_.poll(1 + lines_.size());
  return (-(weight + change) * (weight + change) / (2 * settings_.prior_variance)) -
         (settings_.hinge.c * shortfalls);
}

double SliceSampler::draw_change(double weight, Random& random) {
  const double level = log_density(weight, 0) + std::log(1 - random.uniform());
  const auto inside = [&](double change) { return log_density(weight, change) >= level; };
  const double width = std::sqrt(settings_.prior_variance);
  double low = -width * random.uniform();
  double high = low + width;
  std::uint32_t steps_down = random.below(kMostWidths);
  std::uint32_t steps_up = kMostWidths - 1 - steps_down;
  for (; steps_down > 0 && inside(low); --steps_down) low -= width;
  for (; steps_up > 0 && inside(high); --steps_up) high += width;
  // The interval closes in on 0, which is inside.
  for (;;) {
    const double change = low + ((high - low) * random.uniform());
    if (inside(change) || weight + change == weight) return change;
    (change < 0 ? low : high) = change;
  }
}

}  // namespace crowd
