#include "extension/source/query_context.h"

#include <cstdio>

#include "core/base/text.h"
#include "core/kinds/classes/registry.h"
#include "core/port/cpu.h"
#include "core/port/terminal.h"

namespace crowd {
namespace {

constexpr std::uint64_t kFewestVotesForThreads = 10000;

unsigned threads_for(const Options& options, std::uint64_t votes) {
  const auto asked = static_cast<unsigned>(options.has("threads") ? options.integer("threads") : 0);
  if (asked > 0) return asked;
  return votes < kFewestVotesForThreads ? 1 : available_cores();
}

}  // namespace

QueryContext::QueryContext(sqlite3* db, const Options& options, std::uint64_t votes)
    : probe_(db), context_(make_context(host(options, votes))) {}

QueryContext::~QueryContext() {
  if (drew_progress_) std::fputs("\r\033[K", stderr);
}

Host QueryContext::host(const Options& options, std::uint64_t votes) {
  Host host{.interrupted = [this] { return probe_.interrupted(); },
            .threads = threads_for(options, votes)};
  if (options.has("max_memory")) host.max_memory = options.bytes("max_memory");
  if (options.flag("progress") && stderr_is_terminal()) {
    host.show_progress = [this](double share_done) { draw_progress(share_done); };
  }
  return host;
}

void QueryContext::draw_progress(double share_done) {
  constexpr std::size_t kWidth = 40;
  const auto filled = static_cast<std::size_t>(share_done * kWidth);
  const std::string bar =
      concat("\rcrowd [", std::string(filled, '#'), std::string(kWidth - filled, '.'), "] ",
             static_cast<int>(100 * share_done), "%\033[K");
  std::fputs(bar.c_str(), stderr);
  drew_progress_ = true;
}

}  // namespace crowd
