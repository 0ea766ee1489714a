#pragma once

#include <memory>

#include "core/kinds/common/answer_kind.h"

namespace crowd::comparisons {

// AnswerKind::prepare.
std::unique_ptr<Panel> prepare_panel(Answers& answers, const Options& options, Runtime& runtime);

}  // namespace crowd::comparisons
