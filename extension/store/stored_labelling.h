#pragma once

#include <map>
#include <vector>

#include "core/kinds/classes/next/labelling_state.h"
#include "extension/store/worker_ids.h"

namespace crowd {

// A fit's open items and its workers, read only as far as they are asked for. Not for format 1.
class StoredLabelling final : public LabellingState {
 public:
  StoredLabelling(const StoredModel& model, Runtime& runtime);

  // Turns to one of the model's fits. The statements serve them all.
  void select(const StoredFit& fit);

  std::uint32_t classes() const override { return fit_->classes; }
  bool next_item(const StoppingRule& rule, OpenItem& item) override;
  bool has_item(const Value& key) override;
  std::optional<WorkerProfile> find_worker(const Value& key) override;
  std::vector<WorkerProfile> all_workers() override;
  std::vector<double> mean_confusion() override;

 private:
  // The least sure of the items with some number of votes that have not been handed out.
  struct Candidate {
    double sureness;
    std::uint32_t votes;
    double confidence;
    OwnedValue lookup;
    std::int64_t id;
    std::vector<std::uint32_t> voters;

    bool operator>(const Candidate& other) const;
  };

  void offer(const ShadowRows& row, const StoppingRule& rule);
  void read_item(const Candidate& candidate, OpenItem& item);
  WorkerProfile record_of(const KnownWorker& worker, std::int64_t votes);

  const Shadow& shadow_;
  Runtime& runtime_;
  const StoredFit* fit_ = nullptr;
  WorkerIds ids_;
  ShadowRows first_with_more_votes_, next_with_same_votes_, item_by_id_, worker_votes_, cells_;
  std::optional<ShadowRows> item_by_key_;

  bool has_begun_ = false;
  std::vector<Candidate> candidates_;  // A heap.
  std::map<std::uint32_t, OwnedValue> names_;
};

}  // namespace crowd
