#include "extension/source/job.h"

#include <unistd.h>

#include <cstdio>

#include "core/base/text.h"
#include "core/kinds/classes/registry.h"

namespace crowd {
namespace {

constexpr std::uint64_t kFewestVotesForThreads = 10000;

unsigned threads_for(const Options& options, std::uint64_t votes) {
  const auto asked = static_cast<unsigned>(options.has("threads") ? options.integer("threads") : 0);
  if (asked > 0) return asked;
  return votes < kFewestVotesForThreads ? 1 : available_cores();
}

}  // namespace

Job::Job(sqlite3* db, const Options& options, std::uint64_t votes)
    : probe_(db), threads_(threads_for(options, votes)), context_(make_context(host(options))) {}

Job::~Job() {
  if (drew_progress_) std::fputs("\r\033[K", stderr);
}

Host Job::host(const Options& options) {
  Host host{.interrupted = [this] { return probe_.interrupted(); }, .threads = threads_};
  if (options.has("max_memory")) host.max_memory = options.bytes("max_memory");
  if (options.flag("progress") && isatty(STDERR_FILENO) != 0) {
    host.show_progress = [this](double share_done) { draw_progress(share_done); };
  }
  return host;
}

void Job::draw_progress(double share_done) {
  constexpr std::size_t kWidth = 40;
  const auto filled = static_cast<std::size_t>(share_done * kWidth);
  const std::string bar =
      concat("\rcrowd [", std::string(filled, '#'), std::string(kWidth - filled, '.'), "] ",
             static_cast<int>(100 * share_done), "%\033[K");
  std::fputs(bar.c_str(), stderr);
  drew_progress_ = true;
}

}  // namespace crowd
