#include "core/ingest/encoding.h"

#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/ingest/interner.h"

namespace crowd {
namespace {

// With one mark for each run of other bytes: what the encodings of a name have in common.
std::string ascii_part(std::string_view text) {
  std::string out;
  for (const char c : trim(text)) {
    const bool is_plain = static_cast<unsigned char>(c) < 0x80;
    if (is_plain || !out.ends_with('\x80')) out += is_plain ? c : '\x80';
  }
  return out;
}

}  // namespace

void check_encoding(const ValueList& names, std::string_view noun, InputProblems& problems,
                    Runtime& runtime) {
  std::vector<Value> broken;
  for (std::size_t at = 0; at < names.size(); ++at) {
    runtime.poll(1);
    if (names[at].is_text() && !is_utf8(names[at].bytes())) broken.push_back(names[at]);
  }
  if (broken.empty()) return;
  constexpr std::string_view kConvert =
      "as UTF-8 (\"CSV UTF-8\" in Excel), or convert it from the encoding that it has, as in "
      "iconv -f WINDOWS-1252 -t UTF-8, and import it again";
  Interner parts;
  std::vector<Value> first_with_part;
  for (const Value& name : broken) {
    runtime.poll(1);
    if (parts.intern(ascii_part(name.bytes())) == first_with_part.size()) {
      first_with_part.push_back(name);
    }
  }
  for (std::size_t at = 0; at < names.size(); ++at) {
    runtime.poll(1);
    const Value name = names[at];
    if (!name.is_text() || is_ascii(name.bytes()) || !is_utf8(name.bytes())) continue;
    const std::uint32_t twin = parts.find(ascii_part(compose_accents(name.bytes())));
    if (twin == Interner::kAbsent) continue;
    const std::string pair = concat(describe(name), " and ", describe(first_with_part[twin]));
    problems.push_back(
        {"mixed_encoding", Severity::error, broken.size(), pair,
         concat("UTF-8 is mixed with another encoding, so the ", noun, "s ", pair,
                " would count as two; save each of the files that were joined ", kConvert)});
    return;
  }
  const std::string example = describe(broken.front());
  problems.push_back(
      misreading("not_utf8", broken.size(), example,
                 concat("the ", noun, ' ', example, " is not UTF-8 text, so it will ",
                        "not match what you type; save the file ", kConvert)));
}

}  // namespace crowd
