#include "core/report/captions.h"

#include <algorithm>
#include <vector>

#include "core/base/text.h"
#include "core/base/unicode.h"

namespace crowd {
namespace {

constexpr std::size_t kLongestText = 300;
// A name is never cut shorter than this, so two that differ within it look different.
constexpr std::size_t kTellingCharacters = 20;

std::string look_of(std::string_view name) {
  std::string look = fold_forms(shortened(name, kTellingCharacters));
  std::erase_if(look, [](char byte) { return static_cast<unsigned char>(byte) <= ' '; });
  return look;
}

// The id that `text` starts with, as describe() writes it, and its length there.
std::pair<std::string, std::size_t> leading_id(std::string_view text) {
  if (!text.starts_with('\'')) {
    const std::string_view number = text.substr(0, text.find_first_not_of("-.0123456789"));
    return {std::string(number), number.size()};
  }
  std::string id;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\'') {
      ++at;  // A doubled quote stands for itself.
      if (!text.substr(at).starts_with('\'')) return {id, at};
    }
    id += text[at];
  }
  return {};
}

}  // namespace

std::string display(const Value& value) {
  return value.is_text() ? std::string(value.bytes()) : describe(value);
}

Captions::Captions(const SourceTable& source, CaptionTable kind, const Options& options,
                   CaseRule rule)
    : kind_(kind), rule_(rule) {
  const std::string_view option = option_for(kind);
  if (!options.has(option)) return;
  table_ = source.other_table(options.text(option));
  try {
    columns_ = find_caption_columns(
        *table_, ascii_lower(table_->title()) == ascii_lower(source.title()), kind, options);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::interrupted) throw;
    // The usual cure for a query, crowd_sql, cannot stand inside the options.
    const bool is_query = ascii_lower(options.text(option)).find("select ") != std::string::npos;
    throw Error(concat("option ", option, ": ",
                       is_query ? "it takes the name of a table or view; give the query one with "
                                  "CREATE TEMP VIEW"
                                : error.what()),
                error.code());
  }
}

void Captions::want(const Value& group, const Value& key) {
  if (!given() || is_blank(key)) return;
  std::string scratch;
  keys_.intern(kind_ == CaptionTable::names ? name_key_of(key, rule_, scratch) : key_of(key));
  if (!columns_.by.empty()) groups_.intern(key_of(group));
  entries_.try_emplace(place_of(group, key));
}

Captions::Place Captions::place_of(const Value& group, const Value& key) const {
  std::string scratch;
  return {keys_.find(kind_ == CaptionTable::names ? name_key_of(key, rule_, scratch) : key_of(key)),
          columns_.by.empty() ? 0 : groups_.find(key_of(group))};
}

const Captions::Entry* Captions::find(const Value& group, const Value& key) const {
  if (entries_.empty()) return nullptr;
  const auto found = entries_.find(place_of(group, key));
  return found == entries_.end() ? nullptr : &found->second;
}

// Uses up the cells of `choices`.
void Captions::Field::offer(const CaptionColumns::Choices& choices, Row& cells) {
  for (std::size_t at = 0; at < choices.size(); ++at) {
    const Row own = cells.first(choices[at].size());
    cells = cells.subspan(own.size());
    if (at > choice) continue;
    std::vector<std::string> parts;
    for (const Value& cell : own) {
      if (is_blank(cell)) continue;
      // Enough to see that it is too long for a link.
      parts.push_back(
          display(cell.is_text() ? trim(cell.bytes()).substr(0, kLongestLink + 1) : cell));
    }
    if (parts.empty()) continue;
    std::string offered = join(parts, " ");
    conflicts = at == choice && (conflicts || offered != value);
    if (at < choice || offered < value) value = std::move(offered);
    choice = at;
  }
}

void Captions::read(InputProblems& problems, Runtime& runtime) {
  if (entries_.empty()) return;
  std::vector<std::string> list;
  for (const auto* choices : {&columns_.text, &columns_.link}) {
    for (const auto& choice : *choices) list.insert(list.end(), choice.begin(), choice.end());
  }
  const std::size_t key_at = list.size();
  if (!columns_.counts_rows) list.push_back(columns_.key);
  if (!columns_.by.empty()) list.push_back(columns_.by);
  std::int64_t row_number = 0;
  std::string example;
  bool matched = false;
  table_->scan(list, [&](Row row) {
    runtime.poll(8);
    ++row_number;
    const Value key = columns_.counts_rows ? Value(row_number) : row[key_at];
    if (is_blank(key)) return;
    if (example.empty()) example = describe(key);
    const auto found = entries_.find(place_of(row.back(), key));
    if (found == entries_.end()) return;
    matched = true;
    found->second.text.offer(columns_.text, row);
    found->second.link.offer(columns_.link, row);
  });
  const bool of_people = kind_ == CaptionTable::names;
  if (!matched && !example.empty()) {
    problems.push_back(
        {of_people ? "names_unmatched" : "items_unmatched", Severity::warning, keys_.size(),
         example,
         concat("no row of ", table_->title(), " matches ",
                of_people ? "a worker" : "an item shown", ": its column ", quote(columns_.key),
                " has ids such as ", example, ", and the votes such as ",
                describe(keys_.values()[0]), "; give both the same ids",
                columns_.by.empty() ? "" : concat(" and the same ", quote(columns_.by)))});
  }
  report_conflicts(problems);
  if (of_people) mark_namesakes(runtime);
}

void Captions::report_conflicts(InputProblems& problems) const {
  const auto conflicts = [](const auto& entry) {
    return entry.second.text.conflicts || entry.second.link.conflicts;
  };
  const auto first = std::ranges::find_if(entries_, conflicts);
  if (first == entries_.end()) return;
  const std::string example = describe(keys_.values()[first->first.first]);
  problems.push_back(
      {kind_ == CaptionTable::names ? "names_differ" : "items_differ", Severity::warning,
       static_cast<std::uint64_t>(std::ranges::count_if(entries_, conflicts)), example,
       concat("the rows of ", table_->title(), " for ", example,
              " differ, and only one is shown; keep one row for each id")});
}

// A worker without a name is shown by its id, which may be another one's name.
void Captions::mark_namesakes(Runtime& runtime) {
  std::map<std::string, std::pair<std::uint32_t, bool>> bearers;  // The first; whether any other.
  const auto bearer_of = [&](std::uint32_t key, const Entry& entry) -> auto& {
    runtime.poll(64);
    const std::string& name = entry.text.value;
    const std::string look = look_of(name.empty() ? display(keys_.values()[key]) : name);
    return bearers.try_emplace(look, key, false).first->second;
  };
  for (const auto& [place, entry] : entries_) {
    auto& [first, shared] = bearer_of(place.first, entry);
    shared = shared || first != place.first;
  }
  for (auto& [place, entry] : entries_) entry.has_namesake = bearer_of(place.first, entry).second;
}

Html Captions::name(const Value& group, const Value& worker, std::size_t characters) const {
  const Entry* const entry = find(group, worker);
  if (entry == nullptr || entry->text.value.empty()) return name_tag(display(worker), characters);
  Html name = name_tag(entry->text.value, characters);
  if (!entry->has_namesake) return name;
  return name.add(" <small><bdi>(", shortened(display(worker), kLongestName), ")</bdi></small>");
}

std::string Captions::with_names(const Value& group, std::string_view message) const {
  constexpr std::string_view kMark = "worker ";
  std::string out;
  for (std::size_t at = message.find(kMark); at != std::string::npos; at = message.find(kMark)) {
    const auto [id, length] = leading_id(message.substr(at + kMark.size()));
    const std::size_t end = at + kMark.size() + length;
    out += message.substr(0, end);
    message.remove_prefix(end);
    const Entry* const entry = find(group, id);
    if (entry == nullptr || entry->text.value.empty()) continue;
    out += concat(" (", shortened(entry->text.value, kLongestName), ')');
  }
  return out.append(message);
}

Html Captions::text_and_link(const Value& group, const Value& item) const {
  const Entry* const entry = find(group, item);
  if (entry == nullptr) return Html();
  const std::string& text = entry->text.value;
  const std::string& link = entry->link.value;
  Html html;
  if (!text.empty() && text != link) {
    html.add("<div dir='auto'>",
             is_bare_link(text) ? link_to(text) : Html(shortened(text, kLongestText)), "</div>");
  }
  if (!link.empty()) html.add("<div dir='auto'><small>", link_to(link), "</small></div>");
  return html;
}

}  // namespace crowd
