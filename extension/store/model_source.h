#pragma once

#include "extension/store/inputs.h"
#include "extension/store/stored_model.h"
#include "extension/table/relation.h"

// A model as the source of a relation or function.
namespace crowd {

// The model's definition, with those of `given` that leave its fit alone. Throws for any other.
Options options_for_model(const StoredModel& model, const Options& given,
                          std::span<const OptionSpec> extra, Input input);

// Scans the model's source again, and gives each group its stored fit if `input` needs one. Throws
// if the model is stale; for crowd_check that is among the problems instead.
Study reread_model(const StoredModel& model, const Options& given,
                   std::span<const OptionSpec> extra, Input input);

// Whether 'refresh' would read anything else than the stored fit did.
bool is_stale(const StoredModel& model);

}  // namespace crowd
