#pragma once

#include <functional>

#include "core/kinds/common/decisions/predictions.h"

// Which gold may support an interval or a promise: a random sample that the fit never saw.
namespace crowd {

std::vector<CheckedPart> checked_parts(const Predictions& fit, const Options& options,
                                       Runtime& runtime);

// How to get `size` random gold items for each part, as the end of a note.
std::string how_to_draw(const Options& options, std::size_t size);

// For a part without enough gold: the cause and the cure.
std::string why_no_interval(const CheckedPart& part, const Options& options);

// Gold that was also entered as votes has reached the fit that way. Such a worker votes on little
// but gold items, and is nearly always right. `right_workers` lists those who gave an item's gold.
std::optional<WorkerId> worker_with_gold(
    std::span<const CheckedPart> parts, std::span<const std::uint32_t> votes_by_worker,
    const std::function<std::vector<WorkerId>(ItemId)>& right_workers, Runtime& runtime);

}  // namespace crowd
