#pragma once

#include <span>
#include <string_view>

#include "core/base/options.h"
#include "core/base/value.h"
#include "core/kinds/classes/input/reading_rules.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/common/options.h"

namespace crowd {

// The options of every source and method.
std::span<const OptionSpec> general_options();

// A query's options, checked, with the method and the reading rules that they choose.
struct Request {
  const Estimator* estimator = nullptr;
  Options options;         // All of them, with their defaults.
  Options method_options;  // Those that the estimator takes.
  ReadingRules rules;

  // `extra` are the options of the relation or function that is called.
  static Request resolve(const Options& given, std::span<const OptionSpec> extra = {});
};

// Throws if an option names a table or a column, which means nothing to an aggregate.
void refuse_table_options(const Options& given);

}  // namespace crowd
