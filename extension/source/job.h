#pragma once

#include <cstdint>

#include "core/base/options.h"
#include "core/kinds/classes/model/estimator.h"
#include "extension/sqlite/interrupt_probe.h"

namespace crowd {

// A Context that serves a connection: it stops with the statement, and follows the options
// threads, max_memory and progress.
class Job {
 public:
  // `votes` is the size of the work, which decides on threads unless the options do.
  Job(sqlite3* db, const Options& options, std::uint64_t votes = 0);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  Context& context() { return context_; }
  unsigned threads() const { return threads_; }

 private:
  Host host(const Options& options);
  void draw_progress(double share_done);

  InterruptProbe probe_;
  unsigned threads_;
  bool drew_progress_ = false;
  Context context_;
};

}  // namespace crowd
