#pragma once

#include <span>

#include "extension/source/connection.h"
#include "extension/source/request.h"
#include "extension/source/source.h"
#include "extension/source/study.h"

namespace crowd {

// All that a fit reads: the source and its gold, and what the options history and model name.
struct Inputs {
  Request request;
  Study study;

  // Throws if the content holds an error. `extra` are the caller's own options.
  static Inputs read(Connection& connection, const Source& source, const Options& given,
                     std::span<const OptionSpec> extra = {});
  // The same for crowd_check: such errors are among the problems instead.
  static Inputs check(Connection& connection, const Source& source, const Options& given,
                      std::span<const OptionSpec> extra = {});
};

}  // namespace crowd
