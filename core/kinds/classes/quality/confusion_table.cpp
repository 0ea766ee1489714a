#include "core/kinds/classes/quality/confusion_table.h"

#include <algorithm>
#include <utility>

#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/model/confusion.h"
#include "core/kinds/classes/model/worker_index.h"

namespace crowd {
namespace {

constexpr double kLeastEvidence = 1e-3;

constexpr auto kPlace = [](const auto& entry) { return std::pair(entry.truth, entry.given); };

}  // namespace

ConfusionTable::ConfusionTable(const Votes& votes, const Fit& fit, Runtime& runtime)
    : classes_(votes.classes()) {
  if (votes.reference() != nullptr) is_reference_ = votes.reference()->workers;
  if (fit.parameters.has(kConfusionBlock)) {
    own_ = fit.parameters.per_worker(kConfusionBlock, votes.workers(), classes_ * classes_);
  }
  // A full table that is small beside the votes is counted in item order, several times faster.
  if (!fit.posterior.is_sparse() && is_reference_.empty() &&
      votes.workers() * classes_ * classes_ <= votes.size() / 4) {
    count_by_item(votes, fit.posterior, runtime);
  } else {
    count_by_worker(votes, fit.posterior, runtime);
  }
}

void ConfusionTable::count_by_item(const Votes& votes, const Posterior& posterior,
                                   Runtime& runtime) {
  const std::vector<double> counts = expected_counts(votes, posterior, runtime).confusion;
  for (std::size_t worker = 0, at = 0; worker < votes.workers(); ++worker) {
    for (ClassId truth = 0; truth < classes_; ++truth) {
      for (ClassId given = 0; given < classes_; ++given, ++at) {
        runtime.poll(1);
        if (counts[at] != 0) entries_.push_back({truth, given, counts[at], 0});
      }
    }
    close_worker();
  }
}

void ConfusionTable::count_by_worker(const Votes& votes, const Posterior& posterior,
                                     Runtime& runtime) {
  const WorkerIndex index(votes, runtime);
  std::vector<WorkerIndex::Answer> answers;
  std::vector<double> sums(classes_);
  std::vector<ClassId> touched;
  const auto add = [&](ClassId truth, double count) {
    if (sums[truth] == 0) touched.push_back(truth);
    sums[truth] += count;
  };
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    answers.assign(index.of(worker).begin(), index.of(worker).end());
    std::ranges::stable_sort(answers, {}, &WorkerIndex::Answer::label);
    double spread = 0;
    for (std::size_t at = 0; at < answers.size(); ++at) {
      runtime.poll(1);
      const auto [item, given] = answers[at];
      if (is_reference(votes, worker)) {
        const ClassId truth = answer_for(votes, item, worker, votes.gold(item));
        if (truth != kNoClass) add(truth, 1);
      } else {
        const auto row = posterior.row(item);
        spread += posterior.unlisted(item);
        for (std::size_t slot = 0; slot < row.size(); ++slot) {
          add(posterior.class_at(item, slot), row[slot] - posterior.unlisted(item));
        }
      }
      if (at + 1 < answers.size() && answers[at + 1].label == given) continue;
      for (const ClassId truth : touched) {
        if (sums[truth] != 0) entries_.push_back({truth, given, std::exchange(sums[truth], 0), 0});
      }
      touched.clear();
      if (spread > 0) entries_.push_back({kNoClass, given, std::exchange(spread, 0), 0});
    }
    close_worker();
    runtime.require_memory(2.0 * sizeof(Entry) * static_cast<double>(entries_.size()),
                           "worker_confusion");
  }
}

void ConfusionTable::close_worker() {
  const auto entries = std::span(entries_).subspan(starts_.back());
  std::ranges::sort(entries, {}, kPlace);
  for (auto first = entries.begin(); first != entries.end();) {
    double total = 0;
    auto last = first;
    for (; last != entries.end() && last->truth == first->truth; ++last) total += last->count;
    for (; first != last; ++first) first->row_total = total;
  }
  starts_.push_back(entries_.size());
}

std::span<const ConfusionTable::Entry> ConfusionTable::entries_of(WorkerId worker) const {
  return std::span(entries_).subspan(starts_[worker], starts_[worker + 1] - starts_[worker]);
}

// The first entry of that row at or after `given`.
const ConfusionTable::Entry* ConfusionTable::find(WorkerId worker, ClassId truth,
                                                  ClassId given) const {
  const auto entries = entries_of(worker);
  const auto found = std::ranges::lower_bound(entries, std::pair(truth, given), {}, kPlace);
  return found != entries.end() && found->truth == truth ? &*found : nullptr;
}

double ConfusionTable::stored_count(WorkerId worker, ClassId truth, ClassId given) const {
  const Entry* const entry = find(worker, truth, given);
  return entry != nullptr && entry->given == given ? entry->count : 0;
}

double ConfusionTable::stored_total(WorkerId worker, ClassId truth) const {
  const Entry* const entry = find(worker, truth, 0);
  return entry != nullptr ? entry->row_total : 0;
}

double ConfusionTable::count(const ConfusionCell& cell) const {
  return std::max(0.0, stored_count(cell.worker, cell.truth, cell.given) +
                           stored_count(cell.worker, kNoClass, cell.given));
}

double ConfusionTable::probability(const ConfusionCell& cell) const {
  if (!own_.empty() && (is_reference_.empty() || !is_reference_[cell.worker])) {
    return own_[(((cell.worker * classes_) + cell.truth) * classes_) + cell.given];
  }
  // At most one pseudo-vote per row, however many classes there are.
  const auto classes = static_cast<double>(classes_);
  const double smoothing = std::min(0.1, 1 / classes);
  const double total = stored_total(cell.worker, cell.truth) + stored_total(cell.worker, kNoClass);
  return (count(cell) + smoothing) / (std::max(0.0, total) + (classes * smoothing));
}

std::vector<ConfusionCell> ConfusionTable::cells_with_evidence() const {
  std::vector<ConfusionCell> cells;
  for (WorkerId worker = 0; worker + 1 < starts_.size(); ++worker) {
    for (const Entry& entry : entries_of(worker)) {
      if (entry.truth == kNoClass || entry.count < kLeastEvidence) continue;
      cells.push_back({worker, entry.truth, entry.given});
    }
  }
  return cells;
}

}  // namespace crowd
