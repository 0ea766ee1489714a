#pragma once

#include <vector>

#include "core/engine/source_table.h"
#include "core/kinds/classes/input/alignment.h"

namespace crowd {

// The option history: how often, in earlier work, each worker gave each label to each true class.
class History {
 public:
  // `rules` must outlive it.
  explicit History(const ReadingRules& rules);

  // A NULL group serves every group. Counts of the same cell add up. Throws for a count that is
  // no number or is negative, and for a blank label.
  void add(const Value& group, const Value& worker, const Value& truth, const Value& given,
           const Value& count);

  // Adds the rows of a table shaped like worker_confusion. `by` is the option of that name.
  void read(SourceTable& table, std::string_view by);

  // The counts of the workers of `data`, shaped as Problem::history; empty if none has a record.
  // Unless the classes are declared, those that only the record knows are added to `data`.
  std::vector<double> counts_for(const Value& group, Dataset& data, Runtime& runtime);

 private:
  struct Entry {
    std::uint32_t worker;
    std::uint32_t group;
    std::uint32_t truth;
    std::uint32_t given;
    double count;
    auto operator<=>(const Entry&) const = default;
  };

  // With today's ids for the workers.
  std::vector<Entry> entries_for(const Value& group, const Dataset& data, Runtime& runtime);
  // Today's id of each class of the record, or kNoClass.
  std::vector<ClassId> place_classes(const Dataset& data, Runtime& runtime) const;
  void add_classes(std::span<const Entry> entries, Dataset& data, Runtime& runtime) const;

  const ReadingRules& rules_;
  Interner groups_;
  NameIndex workers_;
  NameIndex classes_;
  std::vector<Entry> entries_;
  bool sorted_ = true;
};

}  // namespace crowd
