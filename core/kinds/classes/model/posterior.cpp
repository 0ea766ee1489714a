#include "core/kinds/classes/model/posterior.h"

#include <algorithm>
#include <cmath>

#include "core/engine/large_arrays.h"

namespace crowd {
namespace {

constexpr std::uint32_t kMostDenseClasses = 16;

// Visits, in class order, the listed classes and the first two unlisted ones: no later unlisted
// class can come first or second.
template <class Visit>
void for_each_contender(const Posterior& posterior, ItemId item, const Visit& visit) {
  const auto row = posterior.row(item);
  ClassId next = 0;
  int unlisted_left = 2;
  for (std::size_t slot = 0; slot <= row.size(); ++slot) {
    const ClassId label = slot < row.size() ? posterior.class_at(item, slot) : posterior.classes();
    for (; next < label && unlisted_left > 0; ++next, --unlisted_left) {
      visit(next, posterior.unlisted(item));
    }
    if (slot < row.size()) visit(label, row[slot]);
    next = label + 1;
  }
}

template <class ForEach>
Verdict verdict_of(const ForEach& for_each) {
  double best = 0;
  double second = 0;
  for_each([&](ClassId /*label*/, double probability) {
    second = std::max(second, std::min(best, probability));
    best = std::max(best, probability);
  });
  Verdict verdict;
  verdict.tied = best - second <= kTieTolerance;
  // Rivals are compared by ratio: far behind the winner, all are within any fixed distance.
  const double rival_floor = verdict.tied ? best - kTieTolerance : second * (1 - 1e-9);
  for_each([&](ClassId label, double probability) {
    if (probability >= best - kTieTolerance && verdict.label == kNoClass) {
      verdict.label = label;
      verdict.confidence = probability;
    } else if (probability >= rival_floor && verdict.runner_up == kNoClass) {
      verdict.runner_up = label;
    }
  });
  return verdict;
}

}  // namespace

Posterior Posterior::dense(std::uint32_t items, std::uint32_t classes) {
  Posterior posterior;
  posterior.items_ = items;
  posterior.classes_ = classes;
  reserve_large(posterior.values_, std::size_t{items} * classes);
  posterior.values_.resize(std::size_t{items} * classes);
  return posterior;
}

Posterior Posterior::sparse(const Votes& votes) {
  Posterior posterior;
  posterior.items_ = votes.items();
  posterior.classes_ = votes.classes();
  auto& listed = posterior.listed_;
  posterior.starts_.reserve(votes.items() + 1);
  posterior.starts_.push_back(0);
  for (ItemId item = 0; item < votes.items(); ++item) {
    for (const Vote& vote : votes.on(item)) listed.push_back(vote.label);
    if (votes.gold(item) != kNoClass) listed.push_back(votes.gold(item));
    const auto first = listed.begin() + posterior.starts_.back();
    std::sort(first, listed.end());
    listed.erase(std::unique(first, listed.end()), listed.end());
    posterior.starts_.push_back(static_cast<std::uint32_t>(listed.size()));
  }
  posterior.values_.resize(listed.size());
  posterior.unlisted_.resize(votes.items());
  return posterior;
}

Posterior Posterior::compact(const Votes& votes) {
  return votes.classes() <= kMostDenseClasses ? dense(votes.items(), votes.classes())
                                              : sparse(votes);
}

std::size_t Posterior::bytes() const {
  return ((values_.size() + unlisted_.size()) * sizeof(double)) +
         ((starts_.size() + listed_.size()) * sizeof(ClassId));
}

std::size_t Posterior::find_slot(ItemId item, ClassId label) const {
  const auto labels = std::span(listed_).subspan(start(item), length(item));
  const auto found = std::ranges::lower_bound(labels, label);
  return found != labels.end() && *found == label ? found - labels.begin() : labels.size();
}

Verdict Posterior::verdict(ItemId item) const {
  if (is_sparse()) {
    return verdict_of([&](const auto& visit) { for_each_contender(*this, item, visit); });
  }
  const auto probabilities = row(item);
  return verdict_of([&](const auto& visit) {
    for (ClassId label = 0; label < classes_; ++label) visit(label, probabilities[label]);
  });
}

double Posterior::entropy_bits(ItemId item) const {
  const auto surprise = [](double p) { return p > 0 ? -p * std::log2(p) : 0; };
  double bits = static_cast<double>(classes_ - length(item)) * surprise(unlisted(item));
  for (const double probability : row(item)) bits += surprise(probability);
  return std::max(0.0, bits);
}

void Posterior::softmax_row(ItemId item) {
  const auto scores = row(item);
  const bool has_unlisted = scores.size() < classes_;
  double top = *std::ranges::max_element(scores);
  if (has_unlisted) top = std::max(top, 0.0);
  for (double& score : scores) score = std::exp(score - top);
  set_unlisted(item, has_unlisted ? std::exp(-top) : 0);
  normalise_row(item);
}

void Posterior::normalise_row(ItemId item) {
  double total = static_cast<double>(classes_ - length(item)) * unlisted(item);
  for (const double value : row(item)) total += value;
  const auto scaled = [&](double value) { return total > 0 ? value / total : 1.0 / classes_; };
  for (double& value : row(item)) value = scaled(value);
  if (is_sparse()) unlisted_[item] = scaled(unlisted_[item]);
}

void Posterior::pin(ItemId item, ClassId label) {
  const auto probabilities = row(item);
  std::ranges::fill(probabilities, 0.0);
  probabilities[slot_of(item, label)] = 1;
  set_unlisted(item, 0);
}

void Posterior::pin_gold(const Votes& votes) {
  if (!votes.has_gold()) return;
  for (ItemId item = 0; item < items_; ++item) {
    if (votes.gold(item) != kNoClass) pin(item, votes.gold(item));
  }
}

std::vector<double> mean_probabilities(const Posterior& posterior, std::span<const ItemId> items,
                                       Runtime& runtime) {
  std::vector<double> means(posterior.classes());
  double unlisted = 0;
  for (const ItemId item : items) {
    const auto row = posterior.row(item);
    runtime.poll(row.size());
    unlisted += posterior.unlisted(item);
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
      means[posterior.class_at(item, slot)] += row[slot] - posterior.unlisted(item);
    }
  }
  for (double& mean : means) {
    mean = items.empty() ? 1.0 / posterior.classes()
                         : std::max(0.0, mean + unlisted) / static_cast<double>(items.size());
  }
  return means;
}

Posterior posterior_of_items(const Posterior& whole, std::span<const ItemId> items,
                             const Votes& part, Runtime& runtime) {
  Posterior posterior =
      whole.is_sparse() ? Posterior::sparse(part) : Posterior::dense(part.items(), part.classes());
  for (ItemId at = 0; at < items.size(); ++at) {
    runtime.poll(1);
    const auto row = posterior.row(at);
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
      row[slot] = whole.probability(items[at], posterior.class_at(at, slot));
    }
    posterior.set_unlisted(at, whole.unlisted(items[at]));
  }
  return posterior;
}

}  // namespace crowd
