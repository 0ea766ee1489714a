#pragma once

#include "extension/store/model_writer.h"

// What a stored model does with its source: fit it, or read it again for a relation.
namespace crowd {

// The options that the model was created with, and `given` over them. Throws if one of `given`
// would change the fit.
Options options_for_model(const StoredModel& model, const Options& given,
                          std::span<const OptionSpec> extra, Input input);

// Scans the model's source again, and gives each group its stored fit if `input` needs one. Throws
// if the model is stale; for crowd_check that is among the problems instead.
GroupedData reread_model(const StoredModel& model, const Options& given,
                         std::span<const OptionSpec> extra, Input input);

// Whether anything that the model was fitted on has changed.
bool is_stale(const StoredModel& model);

// Reads the source and fits it, and only then writes.
void run_command(const Shadow& shadow, Command command);

}  // namespace crowd
