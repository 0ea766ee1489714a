#pragma once

#include "core/kinds/classes/result.h"
#include "extension/store/stored_model.h"

// From format 1 to format 2.
namespace crowd {

// Creates the tables that format 1 lacks, empty. A failed upgrade may have left some.
void create_added_tables(const Shadow& shadow);

// Upgrades a complete model, and changes none of its results. Format 1 does not say who voted on
// an item, so that is taken from today's `inputs`, where the item's votes are still the same.
void upgrade_model(const Shadow& shadow, const GroupedData& inputs, Runtime& runtime);

}  // namespace crowd
