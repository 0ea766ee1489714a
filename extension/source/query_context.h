#pragma once

#include <cstdint>

#include "core/base/options.h"
#include "core/kinds/classes/model/estimator.h"
#include "extension/sqlite/interrupt_probe.h"

namespace crowd {

// The Context in which a query computes: it stops when the statement is interrupted, and follows
// the options threads, max_memory and progress.
class QueryContext {
 public:
  // `votes` is the size of the work, which decides on threads unless the options do.
  QueryContext(sqlite3* db, const Options& options, std::uint64_t votes = 0);
  QueryContext(const QueryContext&) = delete;
  QueryContext& operator=(const QueryContext&) = delete;
  ~QueryContext();

  Context& get() { return context_; }
  // For another Context that stops with the same statement. It must not outlive this one.
  Host host(const Options& options, std::uint64_t votes);

 private:
  void draw_progress(double share_done);

  InterruptProbe probe_;
  bool drew_progress_ = false;
  Context context_;
};

}  // namespace crowd
