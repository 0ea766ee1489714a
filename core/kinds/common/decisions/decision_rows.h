#pragma once

#include <array>

#include "core/engine/relation.h"
#include "core/kinds/common/decisions/options.h"
#include "core/kinds/common/decisions/predictions.h"

// The columns and rows of the relations that classes and ratings share.
namespace crowd {

inline constexpr std::array<ColumnSpec, 3> kSampleColumns = {
    {{"rank"}, {"item", ColumnKind::item}, {"part", ColumnKind::group}}};
inline constexpr std::array kSampleOptions = {
    integer_option("size", "50", 1, kLargestCount,
                   "The items in each part's sample, those that have gold included"),
    kPerOption, kPairOption};

// One row per item to check by hand, drawn at random within each part.
std::unique_ptr<Rows> sample_rows(const SamplingFrame& frame, const Query& query);

inline constexpr std::array<ColumnSpec, 10> kShareColumns = {{
    {"part", ColumnKind::group},
    {"label", ColumnKind::label},
    {"share"},
    {"low"},
    {"high"},
    {"judged_share"},
    {"items"},
    {"gold_items"},
    {"gold_needed"},
    {"notes"},
}};

// One row per part and quantity. `within` is the half-width that gold_needed aims at.
std::unique_ptr<Rows> share_rows(const Predictions& fit, double within, const Query& query);

inline constexpr std::array<ColumnSpec, 8> kCompareColumns = {{
    {"part_a", ColumnKind::group},
    {"part_b", ColumnKind::group},
    {"label", ColumnKind::label},
    {"difference"},
    {"low"},
    {"high"},
    {"higher", ColumnKind::group},
    {"notes"},
}};
inline constexpr std::array kCompareOptions = {kPerOption, kPairOption, population_option("items"),
                                               kLevelOption};

// One row per pair of parts and quantity, with the first part's mean less the second's.
std::unique_ptr<Rows> compare_rows(const Predictions& fit, const Query& query);

}  // namespace crowd
