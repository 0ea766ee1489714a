#pragma once

#include "core/kinds/common/answer_kind.h"

namespace crowd {

// Throws for an unknown name.
const MethodInfo& find_method(const AnswerKind& kind, std::string_view name);

// `given`, checked and with the defaults. `extra` are the options of the relation that is called.
Options resolve_options(const AnswerKind& kind, const Options& given,
                        std::span<const OptionSpec> extra);

}  // namespace crowd
