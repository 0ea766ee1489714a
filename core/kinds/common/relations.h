#pragma once

#include <array>
#include <span>

#include "core/engine/relation.h"
#include "core/kinds/common/columns.h"

// The relations of an AnswerKind.
namespace crowd {

std::unique_ptr<Rows> open_consensus(const Query& query);
std::unique_ptr<Rows> open_agreement(const Query& query);

// A stored model indexes the first column, if that is the item.
constexpr Relation consensus_relation(std::string_view name, std::span<const ColumnSpec> columns) {
  return {.name = name, .columns = columns, .stored_in = "items", .open = open_consensus};
}

// With the option metric, only the row of that name is returned.
constexpr Relation agreement_relation(std::span<const OptionSpec> options) {
  return {.name = "crowd_agreement",
          .columns = kAgreementColumns,
          .options = options,
          .input = Input::votes,
          .open = open_agreement};
}

// For a kind whose agreement is agreement_by_distance.
inline constexpr std::array kDistanceAgreementOptions = {
    choice_option("metric", "", "alpha|raw", "Only this metric")};
inline constexpr Relation kDistanceAgreement = agreement_relation(kDistanceAgreementOptions);

}  // namespace crowd
