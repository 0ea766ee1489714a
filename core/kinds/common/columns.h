#pragma once

#include <array>

#include "core/engine/relation.h"

// The columns of the relations that several kinds have.
namespace crowd {

inline constexpr auto kCheckColumns =
    std::to_array<ColumnSpec>({{"problem"}, {"severity"}, {"count"}, {"example"}, {"advice"}});

inline constexpr auto kSummaryColumns = std::to_array<ColumnSpec>({
    {"method"},
    {"options"},
    {"votes"},
    {"items"},
    {"workers"},
    {"classes"},
    {"skipped"},
    {"iterations"},
    {"converged"},
    {"objective"},
    {"log_likelihood"},
    {"notes"},
});

inline constexpr auto kWorkersColumns = std::to_array<ColumnSpec>({
    {"worker", ColumnKind::worker},
    {"votes"},
    {"accuracy"},
    {"accuracy_low"},
    {"accuracy_high"},
    {"weight"},
    {"gold_votes"},
    {"gold_accuracy"},
    {"flag"},
});

inline constexpr auto kMeasuresColumns = std::to_array<ColumnSpec>(
    {{"worker", ColumnKind::worker}, {"measure"}, {"value"}, {"low"}, {"high"}, {"votes"}});

inline constexpr auto kAgreementColumns =
    std::to_array<ColumnSpec>({{"metric"}, {"value"}, {"low"}, {"high"}, {"items"}, {"notes"}});

inline constexpr auto kEvaluateColumns = std::to_array<ColumnSpec>({
    {"method"},
    {"gold_items"},
    {"accuracy"},
    {"accuracy_low"},
    {"accuracy_high"},
    {"macro_f1"},
    {"log_loss"},
    {"ece"},
    {"seconds"},
    {"notes"},
});

}  // namespace crowd
