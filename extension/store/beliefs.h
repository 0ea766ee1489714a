#pragma once

#include <string>
#include <vector>

#include "extension/source/study.h"
#include "extension/store/stored_model.h"

// The posterior column of the items table: [[class, probability, votes], ...].
namespace crowd {

class BeliefWriter {
 public:
  explicit BeliefWriter(const Group& group) : data_(group.data), posterior_(group.fit->posterior) {}
  // Lasts until the next call.
  std::string_view json(ItemId item);

 private:
  void append(ClassId label, double probability, std::size_t votes);

  const Dataset& data_;
  const Posterior& posterior_;
  std::vector<ClassId> voted_;
  std::string text_;
};

// The stored probabilities of one fit's items.
class Beliefs {
 public:
  Beliefs(const StoredModel& model, const StoredFit& fit) : model_(model), fit_(fit) {}

  void add(const Value& item, bool is_gold, double unlisted, std::string_view json);
  // Throws unless the items and their votes are as many as were written.
  void check_totals() const;

  // For the data that the model was fitted on.
  Posterior posterior_for(const Dataset& data, Runtime& runtime) const;
  // The items, pins and posterior, with as many votes for each class, all from one worker.
  Group stand_in(ValueList classes, Runtime& runtime) const;

 private:
  struct Belief {
    ClassId label;
    std::uint32_t votes;
    double probability;
  };

  std::span<const Belief> of(std::size_t row) const {
    return std::span(beliefs_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }
  // Item i of `votes` is the stored row rows[i].
  Posterior posterior_of(const Votes& votes, std::span<const std::size_t> rows,
                         Runtime& runtime) const;

  const StoredModel& model_;
  const StoredFit& fit_;
  ValueList items_;
  std::vector<ClassId> pins_;
  std::vector<double> unlisted_;
  std::vector<std::size_t> starts_{0};
  std::vector<Belief> beliefs_;
  std::uint64_t votes_ = 0;
  std::vector<double> numbers_;
};

// For each of the model's fits.
std::vector<Beliefs> read_beliefs(const StoredModel& model, Runtime& runtime);

}  // namespace crowd
