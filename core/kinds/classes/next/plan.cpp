// Which items to ask for: the unsettled ones, least sure first. Sureness is ActiveLab's score (Goh
// and Mueller, ActiveLab: Active Learning with Re-Labeling by Multiple Annotators, 2023) without
// its classifier. assignment.cpp then chooses the workers.

#include "core/kinds/classes/next/plan.h"

#include <algorithm>
#include <iterator>

#include "core/ingest/spellings.h"
#include "core/kinds/classes/next/assignment.h"

namespace crowd {
namespace {

ValueList item_keys(const ValueList& items, Runtime& runtime) {
  ValueList keys;
  keys.reserve(items.size());
  for (std::size_t at = 0; at < items.size(); ++at) {
    runtime.poll(1);
    keys.push_back(key_of(items[at]));
  }
  return keys;
}

class Planner {
 public:
  Planner(const Value& group_key, LabellingState& state, const NextRequest& request,
          Runtime& runtime)
      : state_(state),
        request_(request),
        runtime_(runtime),
        pool_(group_key, state, request, runtime),
        batch_(request.limit == NextRequest::Available::pairs),
        plan_(std::make_unique<NextVotes>(group_key)) {}

  std::unique_ptr<NextVotes> run() && {
    if (is_limited() && pool_.size() == 0) return std::move(plan_);
    add_new_items();
    for (OpenItem item; has_room() && state_.next_item(request_.rule, item);) add(item);
    assign_workers(batch_, pool_, state_.classes(), request_.spread, plan_->workers, plan_->gains,
                   runtime_);
    return std::move(plan_);
  }

 private:
  bool has_room() const { return batch_.size() < request_.budget; }
  // Otherwise an item that all known workers have voted on waits for a new one.
  bool is_limited() const {
    return request_.limit != NextRequest::Available::everyone ||
           !request_.only_worker.view().is_null();
  }

  void add_new_items() {
    const ValueList& items = request_.items.of(plan_->key.view()).items;
    const ValueList keys = item_keys(items, runtime_);
    const Interner pinned =
        index_of(item_keys(request_.pinned.of(plan_->key.view()).items, runtime_));
    std::string scratch;
    OpenItem item;
    for (const std::uint32_t at : distinct_in_order(items, keys, runtime_)) {
      runtime_.poll(1);
      if (!has_room()) break;
      const Value as_skipped = name_key_of(items[at], CaseRule::keep, scratch);
      if (request_.skipped_items.find(as_skipped) != Interner::kAbsent ||
          pinned.find(keys[at]) != Interner::kAbsent || state_.has_item(keys[at])) {
        continue;
      }
      item.item = OwnedValue(items[at]);
      add(item);
    }
  }

  void add(const OpenItem& item) {
    runtime_.poll(item.probabilities.size());
    pool_.list_voters(item, voters_);
    if (batch_.lists_allowed()) {
      allowed_.clear();
      std::ranges::set_difference(pool_.paired_with(item.item.view()), voters_,
                                  std::back_inserter(allowed_));
      if (allowed_.empty()) return;
    } else if (is_limited() && voters_.size() == pool_.size()) {
      return;
    }
    batch_.add(item.probabilities, batch_.lists_allowed() ? allowed_ : voters_);
    plan_->items.push_back(item.item.view());
    plan_->sureness.push_back(sureness(item.votes, item.confidence, state_.classes()));
    runtime_.require_memory(
        static_cast<double>(batch_.bytes()) + (48 * static_cast<double>(batch_.size())),
        "crowd_next");
  }

  LabellingState& state_;
  const NextRequest& request_;
  Runtime& runtime_;
  WorkerPool pool_;
  ItemBatch batch_;
  std::unique_ptr<NextVotes> plan_;
  std::vector<std::uint32_t> voters_, allowed_;
};

class NoVotes final : public LabellingState {
 public:
  explicit NoVotes(std::uint32_t classes) : classes_(classes) {}

  std::uint32_t classes() const override { return classes_; }
  bool next_item(const StoppingRule& /*rule*/, OpenItem& /*item*/) override { return false; }
  bool has_item(const Value& /*key*/) override { return false; }
  std::optional<WorkerProfile> find_worker(const Value& /*key*/) override { return std::nullopt; }
  std::vector<WorkerProfile> all_workers() override { return {}; }

 private:
  std::uint32_t classes_;
};

}  // namespace

std::unique_ptr<const Result> plan_next_votes(const Value& group_key, LabellingState& state,
                                              const NextRequest& request, Runtime& runtime) {
  return Planner(group_key, state, request, runtime).run();
}

void add_unvoted_groups(Results& groups, const NextRequest& request, Runtime& runtime) {
  Interner known;
  for (const auto& group : groups) known.intern(key_of(group->key.view()));
  NoVotes state(request.declared_classes);
  const ValueList& listed = request.items.groups();
  for (std::size_t at = 0; at < listed.size(); ++at) {
    runtime.poll();
    if (known.find(key_of(listed[at])) != Interner::kAbsent) continue;
    groups.push_back(plan_next_votes(listed[at], state, request, runtime));
  }
  if (groups.size() > known.size()) {
    std::ranges::sort(groups, [](const auto& left, const auto& right) {
      return compare_keys(key_of(left->key.view()), key_of(right->key.view())) < 0;
    });
  }
  // Items that serve every group are listed even before the first group has a vote.
  if (groups.empty()) groups.push_back(plan_next_votes({}, state, request, runtime));
}

}  // namespace crowd
