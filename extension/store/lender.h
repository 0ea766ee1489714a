#pragma once

#include <optional>

#include "extension/source/request.h"
#include "extension/store/stored_parameters.h"

namespace crowd {

// The model that the option model names, whose parameters label another source.
class Lender {
 public:
  // Throws if `given` holds an option that the model's fit has settled otherwise.
  Lender(Connection& connection, const Source& source, const Options& given);

  // Those given, over the model's method and those of its ways of reading that suit the source.
  const Options& options() const { return options_; }
  // Gives the group the model's classes, and its parameters for the group's workers.
  void lend(const Request& request, Group& group, Runtime& runtime);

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

}  // namespace crowd
