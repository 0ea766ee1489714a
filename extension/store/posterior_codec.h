#pragma once

#include <string>
#include <vector>

#include "core/kinds/classes/result.h"
#include "extension/store/stored_model.h"

// The posterior column of the items table: [[class, probability, votes], ...].
namespace crowd {

class PosteriorEncoder {
 public:
  explicit PosteriorEncoder(const Group& group) : group_(group) {}
  // Lasts until the next call.
  std::string_view json(ItemId item);

 private:
  const Group& group_;
  std::vector<ClassEntry> entries_;
  std::string text_;
};

// Replaces `entries` with those of one row. Returns whether they are well formed.
bool decode_posterior(std::string_view json, std::uint32_t classes,
                      std::vector<ClassEntry>& entries);

// The decoded posterior of one stored fit. Its items are numbered in the order of their rows.
class StoredPosterior final : public ClassEstimates {
 public:
  using ClassEstimates::ClassEstimates;

  // One for each of the model's fits, still without the names of the classes.
  static std::vector<StoredPosterior> read_all(const StoredModel& model, Runtime& runtime);
  // Adds those names, which a relation needs.
  void read_classes(const StoredModel& model, const StoredFit& fit, Runtime& runtime);
  // The same probabilities under the ids of `data`, which must be what the model was fitted on.
  Posterior for_data(const StoredModel& model, const StoredFit& fit, const Dataset& data,
                     Runtime& runtime) const;

  const ValueList& items() const override { return items_; }
  const ValueList& classes() const override { return classes_; }
  std::vector<ItemId> labelled_items() const override;
  double probability(ItemId item, ClassId label) const override;
  void list_entries(ItemId item, std::vector<ClassEntry>& entries) const override {
    entries.assign(of(item).begin(), of(item).end());
  }

 private:
  std::span<const ClassEntry> of(std::size_t row) const {
    return std::span(entries_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }
  // Takes one row's entries. Returns whether they are a sound distribution.
  bool add(std::span<const ClassEntry> row, std::uint32_t classes, bool is_gold, double unlisted);
  void check_dense(const StoredModel& model, const StoredFit& fit, std::size_t items) const;

  ValueList items_;
  ValueList classes_;
  std::vector<ItemId> voted_;
  std::vector<ItemId> only_pinned_;
  std::vector<double> unlisted_;
  std::vector<std::size_t> starts_{0};
  std::vector<ClassEntry> entries_;
  std::uint64_t votes_ = 0;
};

}  // namespace crowd
