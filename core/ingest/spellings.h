#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/base/value_list.h"
#include "core/engine/runtime.h"
#include "core/ingest/input_problem.h"
#include "core/ingest/interner.h"
#include "core/ingest/key.h"

// Merges the spellings of one item, worker or class, such as 1 and '1.0', under one id.
namespace crowd {

constexpr std::uint32_t kUnused = ~std::uint32_t{0};

struct Column {
  std::string_view noun;              // "item"
  std::string_view spelling_problem;  // "item_spelling"
  const ValueList& spellings;
  std::span<const std::uint32_t> uses;  // Rows per spelling.
};

struct MergedColumn {
  std::vector<std::uint32_t> id_of_spelling;  // kUnused for those left out.
  std::vector<std::uint32_t> best_spelling;   // Per id: the most frequent one.
};

// `order` lists the spellings to keep, so that equal `keys` are neighbours; ids follow it. Reports
// the spellings that are not returned.
MergedColumn merge_spellings(const Column& column, const ValueList& keys,
                             std::span<const std::uint32_t> order, InputProblems& problems,
                             Runtime& runtime);

// name_key_of every value.
ValueList name_keys(const ValueList& values, CaseRule rule, Runtime& runtime);

Interner index_of(const ValueList& keys);

ValueList pick(const ValueList& values, std::span<const std::uint32_t> indices, Runtime& runtime);

// Reports, as an error, keys that differ only in letter case. `order` lists the keys to compare.
void refuse_case_variants(const ValueList& keys, std::span<const std::uint32_t> order,
                          std::string_view problem, std::string_view noun, std::string_view option,
                          InputProblems& problems, Runtime& runtime);

}  // namespace crowd
