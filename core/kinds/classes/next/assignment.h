#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/kinds/classes/next/worker_pool.h"

namespace crowd {

// The items of one call, in order, as far as the choice of their workers needs them.
class ItemBatch {
 public:
  // The workers of an item are those who alone may be asked if `lists_allowed`, and else those who
  // may not.
  explicit ItemBatch(bool lists_allowed) : lists_allowed_(lists_allowed) {}

  void add(std::span<const double> probabilities, std::span<const std::uint32_t> workers) {
    probabilities_.insert(probabilities_.end(), probabilities.begin(), probabilities.end());
    workers_.insert(workers_.end(), workers.begin(), workers.end());
    starts_.push_back({probabilities_.size(), workers_.size()});
  }

  bool lists_allowed() const { return lists_allowed_; }
  std::size_t size() const { return starts_.size() - 1; }
  std::size_t bytes() const {
    return (sizeof(double) * probabilities_.size()) + (sizeof(std::uint32_t) * workers_.size()) +
           (sizeof(Start) * starts_.size());
  }
  std::span<const double> probabilities(std::size_t item) const {
    return std::span(probabilities_)
        .first(starts_[item + 1].probabilities)
        .subspan(starts_[item].probabilities);
  }
  std::span<const std::uint32_t> workers(std::size_t item) const {
    return std::span(workers_).first(starts_[item + 1].workers).subspan(starts_[item].workers);
  }

 private:
  struct Start {
    std::size_t probabilities = 0;
    std::size_t workers = 0;
  };

  bool lists_allowed_;
  std::vector<Start> starts_{Start{}};
  std::vector<double> probabilities_;
  std::vector<std::uint32_t> workers_;
};

// Gives each item a worker, NULL if none may be asked, and the gain from that vote.
void assign_workers(const ItemBatch& batch, WorkerPool& pool, std::uint32_t classes, double spread,
                    ValueList& workers, std::vector<double>& gains, Runtime& runtime);

}  // namespace crowd
