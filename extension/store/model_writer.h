#pragma once

#include <cstdint>

#include "extension/store/definition.h"
#include "extension/store/revision.h"

namespace crowd {

enum class Command : std::uint8_t { create, refresh, update };

// What a command leaves in the info table. The counts include the groups that it does not change.
struct ModelTotals {
  Command command;
  std::int64_t generation;
  KeyTypes types;
  std::size_t fits;
  std::size_t items = 0;
};

// Creates the shadow tables, with the definition and no fit.
void create_empty_model(const Shadow& shadow, Shadow::Tables tables, const Definition& definition);

// A model is marked incomplete from the first to the second.
void begin_writing(const Shadow& shadow);
void end_writing(const Shadow& shadow, const ModelTotals& totals);
// Ends writes that have left every fit's parameters as they were.
void end_item_writing(const Shadow& shadow, std::int64_t added_items);

// Stores the fitted groups.
void write_model(const Shadow& shadow, const GroupedData& inputs, Revision& revision,
                 const ModelTotals& totals, Runtime& runtime);

}  // namespace crowd
