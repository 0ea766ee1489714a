#include "core/kinds/classes/next/worker_pool.h"

#include <algorithm>

#include "core/ingest/key_order.h"
#include "core/ingest/spellings.h"

namespace crowd {
namespace {

void sort_distinct(std::vector<std::uint32_t>& workers) {
  std::ranges::sort(workers);
  workers.erase(std::unique(workers.begin(), workers.end()), workers.end());
}

}  // namespace

std::vector<std::uint32_t> distinct_in_order(const ValueList& spellings, const ValueList& keys,
                                             Runtime& runtime) {
  std::vector<std::uint32_t> distinct;
  for (const std::uint32_t at : key_order(keys, runtime)) {
    runtime.poll(1);
    if (distinct.empty() || keys[distinct.back()] != keys[at]) {
      distinct.push_back(at);
    } else if (is_plainer_spelling(spellings[at], spellings[distinct.back()])) {
      distinct.back() = at;
    }
  }
  return distinct;
}

WorkerPool::WorkerPool(const Value& group_key, LabellingState& state, const NextRequest& request,
                       Runtime& runtime)
    : state_(state), request_(request), runtime_(runtime) {
  const ListedNames& listed = request.available.of(group_key);
  if (request.limit != NextRequest::Available::everyone) {
    add_named(listed.workers);
  } else if (!request.only_worker.view().is_null()) {
    ValueList names;
    names.push_back(request.only_worker.view());
    add_named(names);
  } else {
    add_everyone();
  }
  if (request.limit == NextRequest::Available::pairs) index_pairs(listed);
}

void WorkerPool::add_everyone() {
  std::vector<WorkerProfile> all = state_.all_workers();
  ValueList keys;
  for (const WorkerProfile& record : all) {
    runtime_.poll(1);
    keys.push_back(key_for(record.worker.view()));
  }
  for (const std::uint32_t at : key_order(keys, runtime_)) {
    runtime_.poll(1);
    if (keys[at].is_null() || keys_.intern(keys[at]) < records_.size()) continue;
    records_.push_back(std::move(all[at]));
  }
}

void WorkerPool::add_named(const ValueList& names) {
  Interner spellings;  // A table of pairs names each worker many times.
  for (std::size_t at = 0; at < names.size(); ++at) {
    runtime_.poll(1);
    spellings.intern(names[at]);
  }
  const ValueList keys = name_keys(spellings.values(), request_.worker_case, runtime_);
  const OwnedValue only(key_for(request_.only_worker.view()));
  double bytes = 0;
  for (const std::uint32_t at : distinct_in_order(spellings.values(), keys, runtime_)) {
    runtime_.poll(1);
    if (!only.view().is_null() && only.view() != keys[at]) continue;
    // Their votes are not read, so they would be asked for the same item for ever.
    if (request_.skipped_workers.find(keys[at]) != Interner::kAbsent) continue;
    keys_.intern(keys[at]);
    std::optional<WorkerProfile> known = state_.find_worker(keys[at]);
    records_.push_back(known ? std::move(*known)
                             : WorkerProfile{OwnedValue(spellings.values()[at]), 0, {}});
    bytes += static_cast<double>(sizeof(double) * records_.back().confusion.size());
    runtime_.require_memory(bytes, "crowd_next");
  }
}

void WorkerPool::index_pairs(const ListedNames& pairs) {
  for (std::size_t row = 0; row < pairs.items.size(); ++row) {
    runtime_.poll(1);
    const std::uint32_t worker = keys_.find(key_for(pairs.workers[row]));
    if (worker == Interner::kAbsent) continue;
    const std::uint32_t item = paired_items_.intern(key_of(pairs.items[row]));
    if (item == paired_workers_.size()) paired_workers_.emplace_back();
    paired_workers_[item].push_back(worker);
  }
  for (std::vector<std::uint32_t>& workers : paired_workers_) {
    runtime_.poll(workers.size());
    sort_distinct(workers);
  }
}

std::span<const double> WorkerPool::new_worker() {
  if (!mean_) mean_ = state_.mean_confusion();
  return *mean_;
}

void WorkerPool::list_voters(const OpenItem& item, std::vector<std::uint32_t>& workers) {
  workers.clear();
  for (std::size_t at = 0; at < item.voters.size(); ++at) {
    runtime_.poll(1);
    const std::uint32_t worker = keys_.find(key_for(item.voters[at]));
    if (worker != Interner::kAbsent) workers.push_back(worker);
  }
  sort_distinct(workers);
}

std::span<const std::uint32_t> WorkerPool::paired_with(const Value& item) const {
  const std::uint32_t found = paired_items_.find(key_of(item));
  if (found == Interner::kAbsent) return {};
  return paired_workers_[found];
}

}  // namespace crowd
