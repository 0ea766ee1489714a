#pragma once

#include "extension/store/stored_model.h"

// What the models of all kinds allow, and what they say when they refuse.
namespace crowd {

// The options of `given` that would change a stored fit. The others are those of the run, the
// relation's own (`extra`), and other gold if the relation's input does not use the stored fit.
Options fixed_options(const Options& given, std::span<const OptionSpec> extra, Input input);
// The options that the model was created with, and those of `given` that are not fixed.
Options with_free_options(const Definition& definition, const Options& given, const Options& fixed);

bool uses_stored_fit(Input input);
bool names_gold(const Options& options);

std::string stale_advice(const Shadow& shadow, const Definition& definition);
std::string old_parameters_advice(const Shadow& shadow);

// Advice to change an option or the method, completed for a model, which takes no new ones.
std::string advice_for_model(const Shadow& shadow, const Definition& definition,
                             const std::string& advice);

}  // namespace crowd
