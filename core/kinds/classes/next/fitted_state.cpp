#include "core/kinds/classes/next/fitted_state.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "core/base/text.h"
#include "core/ingest/spellings.h"
#include "core/kinds/classes/next/plan.h"
#include "core/kinds/classes/quality/confusion_table.h"
#include "core/kinds/classes/result.h"

namespace crowd {
namespace {

class FittedState final : public LabellingState {
 public:
  FittedState(const Group& group, const NextRequest& request, Runtime& runtime)
      : data_(group.data),
        votes_(group.data.votes),
        posterior_(group.fit->posterior),
        worker_case_(request.worker_case),
        runtime_(runtime),
        worker_keys_(index_of(name_keys(data_.workers, worker_case_, runtime))),
        worker_votes_(votes_.count_by_worker()) {
    if (has_matrices()) {
      confusion_.emplace(votes_, *group.fit, runtime);
    } else {
      count_right_answers();
    }
    queue_items(request.rule);
  }

  std::uint32_t classes() const override { return votes_.classes(); }

  bool next_item(const StoppingRule& /*rule*/, OpenItem& open) override {
    if (queue_.empty()) return false;
    std::ranges::pop_heap(queue_, std::greater());
    const ItemId item = std::get<2>(queue_.back());
    queue_.pop_back();
    open.item = OwnedValue(data_.items[item]);
    open.votes = 0;
    open.probabilities.clear();
    open.voters = {};
    if (item >= votes_.items()) return true;
    open.votes = static_cast<std::uint32_t>(votes_.on(item).size());
    open.confidence = posterior_.verdict(item).confidence;
    for (const Vote& vote : votes_.on(item)) open.voters.push_back(data_.workers[vote.worker]);
    if (!has_matrices()) {
      open.probabilities.assign(posterior_.row(item).begin(), posterior_.row(item).end());
      return true;
    }
    for (ClassId label = 0; label < classes(); ++label) {
      open.probabilities.push_back(posterior_.probability(item, label));
    }
    return true;
  }

  bool has_item(const Value& key) override {
    for (std::size_t item = item_keys_.size(); item < data_.items.size(); ++item) {
      runtime_.poll(1);
      item_keys_.intern(key_of(data_.items[item]));
    }
    return item_keys_.find(key) != Interner::kAbsent;
  }

  std::optional<WorkerProfile> find_worker(const Value& key) override {
    const WorkerId worker = worker_keys_.find(key);
    if (worker != Interner::kAbsent) return record_of(worker);
    if (worker_case_ == CaseRule::refuse) refuse_case_variant(key);
    return std::nullopt;
  }

  std::vector<WorkerProfile> all_workers() override {
    const double cells = has_matrices() ? classes() * classes() : 1;
    runtime_.require_memory(votes_.workers() * (sizeof(WorkerProfile) + (sizeof(double) * cells)),
                            "crowd_next");
    std::vector<WorkerProfile> records;
    records.reserve(votes_.workers());
    for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
      records.push_back(record_of(worker));
    }
    return records;
  }

 private:
  bool has_matrices() const { return classes() <= kMostMatrixClasses; }

  void count_right_answers() {
    right_answers_.resize(votes_.workers());
    for (ItemId item = 0; item < votes_.items(); ++item) {
      runtime_.poll(votes_.on(item).size());
      for (const auto [worker, label] : votes_.on(item)) {
        right_answers_[worker] += posterior_.probability(item, label);
      }
    }
  }

  // A heap, since a small budget takes few of them. Ids follow the keys among items with votes, and
  // among those without.
  void queue_items(const StoppingRule& rule) {
    for (ItemId item = 0; item < data_.items.size(); ++item) {
      runtime_.poll(classes());
      if (data_.pin_of(item) != kNoClass) continue;
      const auto votes =
          static_cast<std::uint32_t>(item < votes_.items() ? votes_.on(item).size() : 0);
      const double confidence = votes > 0 ? posterior_.verdict(item).confidence : 0;
      if (!rule.wants_vote(votes, confidence)) continue;
      queue_.emplace_back(sureness(votes, confidence, classes()), votes, item);
      std::ranges::push_heap(queue_, std::greater());
    }
  }

  WorkerProfile record_of(WorkerId worker) {
    WorkerProfile record{OwnedValue(data_.workers[worker]), worker_votes_[worker], {}};
    if (!confusion_) {
      runtime_.poll(1);
      record.confusion = {rate_of_right_answers(right_answers_[worker], worker_votes_[worker])};
      return record;
    }
    record.confusion.reserve(std::size_t{classes()} * classes());
    for (ClassId truth = 0; truth < classes(); ++truth) {
      runtime_.poll(std::size_t{16} * classes());
      for (ClassId given = 0; given < classes(); ++given) {
        record.confusion.push_back(confusion_->probability({worker, truth, given}));
      }
    }
    return record;
  }

  // Taken for a new worker, they would get their own items again, and the next fit would fail.
  void refuse_case_variant(const Value& key) {
    std::string scratch;
    if (!folded_keys_) folded_keys_ = index_of(name_keys(data_.workers, CaseRule::fold, runtime_));
    if (folded_keys_->find(name_key_of(key, CaseRule::fold, scratch)) == Interner::kAbsent) return;
    throw Error(concat("the worker ", describe(key), " differs only in letter case from one who ",
                       "has voted; spell it as the source does, or pass worker_case=fold if they ",
                       "are one worker and worker_case=keep if they are two"));
  }

  const Dataset& data_;
  const Votes& votes_;
  const Posterior& posterior_;
  CaseRule worker_case_;
  Runtime& runtime_;
  Interner worker_keys_;
  std::optional<Interner> folded_keys_;
  Interner item_keys_;  // Filled at the first has_item().
  std::vector<std::uint32_t> worker_votes_;
  std::optional<ConfusionTable> confusion_;
  std::vector<double> right_answers_;
  std::vector<std::tuple<double, std::uint32_t, ItemId>> queue_;  // Sureness, votes and item.
};

// With items=, the fit lets gold pass that matches no voted item, since pinned items get no votes.
void check_gold_matches(const Analysis& fitted, const NextRequest& request, Runtime& runtime) {
  Interner pinned;
  request.pinned.for_each_item([&](const Value& item) {
    runtime.poll(1);
    pinned.intern(key_of(item));
  });
  bool matches = pinned.size() == 0 || fitted.votes == 0;
  request.items.for_each_item([&](const Value& item) {
    runtime.poll(1);
    matches = matches || pinned.find(key_of(item)) != Interner::kAbsent;
  });
  for (const auto& group : fitted.groups) {
    matches = matches || !dynamic_cast<const Group&>(*group).data.gold.empty();
  }
  if (matches) return;
  throw Error(concat("no row of the gold ", quote(fitted.options.text("gold")),
                     " matches an item of the source or of ", quote(fitted.options.text("items")),
                     "; give them the same ids"));
}

}  // namespace

Analysis plan_from_fits(Analysis fitted, const Options& given, const SourceTable& source,
                        Runtime& runtime) {
  const NextRequest request(fitted.options, given, source, runtime);
  if (fitted.options.has("gold")) check_gold_matches(fitted, request, runtime);
  for (std::unique_ptr<const Result>& result : fitted.groups) {
    runtime.poll();
    std::unique_ptr<const Result> plan;
    naming_group(fitted.options, *result, [&] {
      FittedState state(dynamic_cast<const Group&>(*result), request, runtime);
      plan = plan_next_votes(result->key.view(), state, request, runtime);
    });
    result = std::move(plan);
  }
  add_unvoted_groups(fitted.groups, request, runtime);
  return fitted;
}

}  // namespace crowd
