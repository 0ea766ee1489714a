#pragma once

#include <cstdint>
#include <optional>

#include "core/kinds/classes/methods/dawid_skene/em.h"

// Where EM starts, and how the classes of a start that knows no names get theirs.
namespace crowd {

enum class EmStart : std::uint8_t { vote, spectral, random };

// The fit's model with its classes renamed to agree best with the votes; nothing if they do so now.
std::optional<ConfusionModel> realigned(const Votes& votes, const Fit& fit, Runtime& runtime);

// Whether pins or a history give the classes their names.
inline bool has_anchors(const Problem& problem) {
  return problem.votes.has_gold() || !problem.history.empty();
}

// fit_em from the problem's warm start, or else from `start`.
Fit fit_em_from(EmStart start, const Problem& problem, const EmSettings& settings,
                Runtime& runtime);

// Peak bytes of fit_em_from with a spectral or a random start.
double em_start_memory(const Shape& shape);

}  // namespace crowd
