#include "extension/source/fit_cache.h"

namespace crowd {
namespace {

constexpr std::size_t kMostEntries = 16;
constexpr std::size_t kMostBytes = std::size_t{128} << 20;

}  // namespace

FitCache::Fits FitCache::find(const Digest& content) const {
  for (const Entry& entry : newest_first_) {
    if (entry.content == content) return entry.in_use.lock();
  }
  return nullptr;
}

void FitCache::keep(const Digest& content, const Fits& fits) {
  std::size_t bytes = 0;
  for (const Fit& fit : *fits) bytes += sizeof fit + fit.posterior.bytes() + fit.parameters.bytes();
  newest_first_.push_front({content, bytes, fits, fits});
  if (newest_first_.size() > kMostEntries) newest_first_.pop_back();
  std::size_t room = kMostBytes;
  for (Entry& entry : newest_first_) {
    if (entry.bytes > room) entry.kept.reset();
    if (entry.kept) room -= entry.bytes;
  }
}

}  // namespace crowd
