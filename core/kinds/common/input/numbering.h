#pragma once

#include <vector>

#include "core/kinds/common/input/scan.h"

// From spellings to the ids of the whole source, and from those to the ids of one group.
namespace crowd {

// The items, the workers or one dictionary.
class Numbering {
 public:
  Numbering(std::vector<std::uint32_t> id_of_spelling, ValueList values)
      : id_of_spelling_(std::move(id_of_spelling)), values_(std::move(values)) {}

  // In the whole source, in key order; kUnused for a blank name.
  std::uint32_t id_of(std::uint32_t spelling) const { return id_of_spelling_[spelling]; }
  const ValueList& values() const { return values_; }

  // A group first uses its spellings, then calls number_group, and then asks for its own ids.
  void use(std::uint32_t spelling) {
    if (in_group_[spelling] != kUnused) return;
    in_group_[spelling] = 0;
    used_.push_back(spelling);
  }
  // For the only group: it uses every spelling that occurs in the votes.
  void use_all(std::span<const std::uint32_t> uses);
  void start_group();
  // The group's values.
  ValueList number_group(Runtime& runtime);
  std::uint32_t in_group(std::uint32_t spelling) const { return in_group_[spelling]; }
  // For each of the group's ids, that of the whole source.
  std::span<const std::uint32_t> source_ids() const { return source_ids_; }

 private:
  std::vector<std::uint32_t> id_of_spelling_;
  ValueList values_;
  std::vector<std::uint32_t> in_group_;  // By spelling.
  std::vector<std::uint32_t> used_;      // Spellings.
  std::vector<std::uint32_t> source_ids_;
};

// One for each entry of the vocabulary, whose spellings it takes.
std::vector<Numbering> number_vocabulary(ScannedSource& scanned, const Options& options,
                                         Runtime& runtime);

}  // namespace crowd
