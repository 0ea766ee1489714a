#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/kinds/classes/next/next_request.h"

namespace crowd {

// The workers of one group who may be asked, numbered in key order.
class WorkerPool {
 public:
  WorkerPool(const Value& group_key, LabellingState& state, const NextRequest& request,
             Runtime& runtime);

  std::uint32_t size() const { return static_cast<std::uint32_t>(records_.size()); }
  Value name(std::uint32_t worker) const { return records_[worker].worker.view(); }
  std::uint64_t votes(std::uint32_t worker) const { return records_[worker].votes; }
  std::span<const double> confusion(std::uint32_t worker) {
    return records_[worker].confusion.empty() ? new_worker() : records_[worker].confusion;
  }
  // The confusion that is assumed of someone who has not voted yet.
  std::span<const double> new_worker();

  // Replaces `workers` with those who have voted on the item, in order.
  void list_voters(const OpenItem& item, std::vector<std::uint32_t>& workers);
  // Those whom a table of pairs allows for the item, in order, voters included.
  std::span<const std::uint32_t> paired_with(const Value& item) const;

 private:
  Value key_for(const Value& worker) { return name_key_of(worker, request_.worker_case, scratch_); }
  void add_everyone();
  void add_named(const ValueList& names);
  void index_pairs(const ListedNames& pairs);

  LabellingState& state_;
  const NextRequest& request_;
  Runtime& runtime_;
  Interner keys_;
  std::vector<WorkerProfile> records_;
  std::optional<std::vector<double>> mean_;
  Interner paired_items_;
  std::vector<std::vector<std::uint32_t>> paired_workers_;
  std::string scratch_;
};

// Of each distinct key the index of its plainest spelling, in key order.
std::vector<std::uint32_t> distinct_in_order(const ValueList& spellings, const ValueList& keys,
                                             Runtime& runtime);

}  // namespace crowd
