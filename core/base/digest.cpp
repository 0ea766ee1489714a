#include "core/base/digest.h"

#include <xxhash.h>

#include <array>

namespace crowd {

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Digest& Digest::add_bytes(std::string_view bytes) {
  const XXH128_hash_t piece = XXH3_128bits(bytes.data(), bytes.size());
  const std::array chain = {low, high, piece.low64, piece.high64};
  const XXH128_hash_t next = XXH3_128bits(chain.data(), sizeof chain);
  return *this = {next.low64, next.high64};
}

Digest& Digest::add(const Value& value) {
  low += static_cast<std::uint64_t>(value.type());
  if (value.has_bytes()) return add_bytes(value.bytes());
  const std::int64_t bits = value.integer();
  return add_array(std::span(&bits, 1));
}

}  // namespace crowd
