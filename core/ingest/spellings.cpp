#include "core/ingest/spellings.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/ingest/interner.h"

namespace crowd {
namespace {

// Walks `indices` with the coming entries of `values` already on their way from memory.
template <class Visit>
void visit_with_prefetch(const ValueList& values, std::span<const std::uint32_t> indices,
                         Runtime& runtime, const Visit& visit) {
  for (std::size_t at = 0; at < indices.size(); ++at) {
    runtime.poll(1);
    if (at + 32 < indices.size()) values.prefetch_entry(indices[at + 32]);
    if (at + 16 < indices.size()) values.prefetch_bytes(indices[at + 16]);
    visit(at);
  }
}

}  // namespace

MergedColumn merge_spellings(const Column& column, const ValueList& keys,
                             std::span<const std::uint32_t> order, InputProblems& problems,
                             Runtime& runtime) {
  MergedColumn merged{std::vector(column.spellings.size(), kUnused), {}};
  merged.best_spelling.reserve(order.size());
  ProblemList others(problems);
  const auto is_better = [&](std::uint32_t left, std::uint32_t right) {
    if (column.uses[left] != column.uses[right]) return column.uses[left] > column.uses[right];
    return is_plainer_spelling(column.spellings[left], column.spellings[right]);
  };
  const auto choose = [&](std::span<const std::uint32_t> same) {
    std::vector ranked(same.begin(), same.end());
    std::ranges::sort(ranked, is_better);
    const Value best = column.spellings[ranked.front()];
    for (const std::uint32_t other : std::span(ranked).subspan(1)) {
      if (column.uses[other] == 0 || best.is_null()) continue;
      others.add(column.uses[other], [&] {
        const std::string example = describe(column.spellings[other]);
        return InputProblem{
            column.spelling_problem, Severity::warning, 0, example,
            concat("the ", column.noun, ' ', example, " is read as ", describe(best),
                   ", so a join back to the source misses these rows; spell it one way")};
      });
    }
    return ranked.front();
  };
  std::size_t first = 0;
  visit_with_prefetch(keys, order, runtime, [&](std::size_t at) {
    merged.id_of_spelling[order[at]] = static_cast<std::uint32_t>(merged.best_spelling.size());
    if (at + 1 < order.size() && keys[order[at + 1]] == keys[order[at]]) return;
    merged.best_spelling.push_back(at == first ? order[at]
                                               : choose(order.subspan(first, at + 1 - first)));
    first = at + 1;
  });
  return merged;
}

ValueList name_keys(const ValueList& values, CaseRule rule, Runtime& runtime) {
  ValueList keys;
  keys.reserve(values.size());
  std::string scratch;
  for (std::size_t at = 0; at < values.size(); ++at) {
    runtime.poll(1);
    keys.push_back(name_key_of(values[at], rule, scratch));
  }
  return keys;
}

Interner index_of(const ValueList& keys) {
  Interner index;
  for (std::size_t at = 0; at < keys.size(); ++at) index.intern(keys[at]);
  return index;
}

ValueList pick(const ValueList& values, std::span<const std::uint32_t> indices, Runtime& runtime) {
  ValueList picked;
  picked.reserve(indices.size());
  visit_with_prefetch(values, indices, runtime,
                      [&](std::size_t at) { picked.push_back(values[indices[at]]); });
  return picked;
}

void refuse_case_variants(const ValueList& keys, std::span<const std::uint32_t> order,
                          std::string_view problem, std::string_view noun, std::string_view option,
                          InputProblems& problems, Runtime& runtime) {
  Interner folded;
  std::vector<std::uint32_t> first_key;
  ProblemList clashes(problems);
  visit_with_prefetch(keys, order, runtime, [&](std::size_t at) {
    const Value key = keys[order[at]];
    if (!key.is_text() || (at > 0 && key == keys[order[at - 1]])) return;
    const std::uint32_t id = folded.intern(fold_case(key.bytes()));
    if (id == first_key.size()) {
      first_key.push_back(order[at]);
    } else if (const Value earlier = keys[first_key[id]]; earlier != key) {
      clashes.add(1, [&] {
        const std::string example = concat(describe(earlier), " and ", describe(key));
        return InputProblem{
            problem, Severity::error, 0, example,
            concat("the ", noun, "s ", example, " differ only in letter case; pass ", option,
                   "=fold if they are one ", noun, ", or ", option, "=keep if they are two")};
      });
    }
  });
}

}  // namespace crowd
