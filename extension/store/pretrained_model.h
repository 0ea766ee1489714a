#pragma once

#include <optional>

#include "core/kinds/classes/request.h"
#include "extension/store/stored_parameters.h"

namespace crowd {

// The stored model in the option model=, whose parameters label another source without a fit.
class PretrainedModel {
 public:
  // Throws if `given` sets an option to another value than the model was fitted with.
  PretrainedModel(Connection& connection, const Source& source, const Options& given);

  // The caller's options, with the model's method and reading rules as defaults.
  const Options& options() const { return options_; }
  // Gives the group the model's classes, and its parameters for the group's workers.
  void apply(const Request& request, Group& group, Runtime& runtime);

 private:
  struct Loaded {
    const StoredFit* fit;
    ValueList classes;
    NameIndex class_index;
    StoredParameters parameters;
  };

  void inherit_reading(Connection& connection, const Source& source, const Options& given);
  const Loaded& load(const Request& request, const Group& group, Runtime& runtime);

  StoredModel model_;
  Options options_;
  std::optional<Loaded> loaded_;  // A model without by= serves every group with the same fit.
};

// Throws unless each of `given` has, once resolved, the value that the model was fitted with.
void refuse_other_values(const StoredModel& model, const Options& given, const Options& resolved);

Error option_changes_fit(std::string_view name, const Shadow& shadow, const Definition& definition);

}  // namespace crowd
