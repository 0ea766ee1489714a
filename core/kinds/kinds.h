#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/kind.h"

namespace crowd {

// Every kind of answer, classes first. kinds.def lists them.
std::span<const Kind* const> all_kinds();

// One relation of each name.
std::vector<const Relation*> all_relations();

// Throws for an unknown name.
const Kind& find_kind(std::string_view name);

// Null if the kind has none of that name.
const Relation* find_relation(const Kind& kind, std::string_view name);

// The same, but it throws, and says what to use instead.
const Relation& require_relation(const Kind& kind, std::string_view name);

// The kind that a relation means without kind=: classes if they have it, else the one kind that
// has it, else null.
const Kind* implied_kind(std::string_view relation);

// For a relation that implies none: the kind whose columns these are. Throws if that is unclear.
const Kind& kind_with_columns(std::span<const std::string> names, std::string_view relation);

}  // namespace crowd
