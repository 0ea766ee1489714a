#include "core/report/caption_columns.h"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <span>
#include <utility>

#include "core/ingest/column_finder.h"

namespace crowd {
namespace {

using Words = std::span<const std::string_view>;

constexpr auto kWholeNameWords =
    std::to_array<std::string_view>({"fullname", "displayname", "realname", "name"});
constexpr auto kFirstNameWords =
    std::to_array<std::string_view>({"firstname", "givenname", "forename"});
constexpr auto kLastNameWords =
    std::to_array<std::string_view>({"lastname", "familyname", "surname"});
constexpr auto kAccountWords = std::to_array<std::string_view>(
    {"username", "login", "nickname", "screenname", "handle", "email", "emailaddress", "mail"});
constexpr auto kTextWords = std::to_array<std::string_view>(
    {"text", "content", "question", "prompt", "sentence", "title", "body", "message", "tweet",
     "passage", "document", "input", "description", "caption", "name", "filename"});
constexpr auto kLinkWords = std::to_array<std::string_view>(
    {"link", "url", "href", "uri", "permalink", "imageurl", "audiourl", "videourl", "fileurl",
     "pageurl", "sourceurl", "image", "audio", "video"});

bool is_among(Words words, std::string_view plain) { return std::ranges::count(words, plain) > 0; }

// Whether the column is called `word`, alone or after its role, as in "annotator_name".
bool is_called(std::string_view word, const SourceColumn& role, const std::string& column) {
  std::string plain = plain_name(column);
  std::erase(plain, '-');
  if (plain == word) return true;
  return plain.ends_with(word) && !is_among(kAccountWords, plain) &&
         is_usual_name(role, plain.substr(0, plain.size() - word.size()));
}

// Takes the columns that have one of these names, in the order of the words.
CaptionColumns::Choices take_choices(ColumnFinder& free, const SourceColumn& role, Words words) {
  CaptionColumns::Choices choices;
  for (const std::string_view word : words) {
    for (const std::string& column : ColumnFinder::Names(free.names())) {
      if (is_called(word, role, column)) choices.push_back({free.take(column)});
    }
  }
  return choices;
}

CaptionColumns::Choices take_names(ColumnFinder& free) {
  CaptionColumns::Choices choices = take_choices(free, kWorkerColumn, kWholeNameWords);
  std::vector<std::string> parts;
  for (const Words words : {Words(kFirstNameWords), Words(kLastNameWords)}) {
    const auto found = take_choices(free, kWorkerColumn, words);
    if (!found.empty()) parts.push_back(found.front().front());
  }
  if (!parts.empty()) choices.push_back(parts);
  for (const auto& account : take_choices(free, kWorkerColumn, kAccountWords)) {
    choices.push_back(account);
  }
  return choices;
}

std::string take_key(ColumnFinder& free, const SourceColumn& role, std::string_view in_votes) {
  const std::string id = free.lookup("id");
  // In (id, worker) and (id, question), the second is what to show.
  if (free.names().size() == 2 && free.names().front() == id &&
      !plain_name(free.names().back()).ends_with("id")) {
    return free.take(id);
  }
  if (const std::string same = free.lookup(in_votes); !same.empty()) return free.take(same);
  if (const std::string exact = free.lookup(role.name); !exact.empty()) return free.take(exact);
  ColumnFinder::Names usual;
  std::ranges::copy_if(free.names(), std::back_inserter(usual), [&](const std::string& column) {
    return is_usual_name(role, column) && !is_among(kTextWords, plain_name(column));
  });
  const auto is_id = [](const std::string& column) { return plain_name(column).ends_with("id"); };
  if (std::ranges::any_of(usual, is_id)) std::erase_if(usual, std::not_fn(is_id));
  if (usual.size() > 1) return {};
  return free.take(usual.empty() ? id : usual.front());
}

}  // namespace

CaptionColumns find_caption_columns(SourceTable& table, bool is_source, CaptionTable kind,
                                    const Options& options) {
  const bool of_people = kind == CaptionTable::names;
  const SourceColumn& role = of_people ? kWorkerColumn : kItemColumn;
  ColumnFinder free(table.title(), table.column_names());
  CaptionColumns columns;
  columns.by = free.take(free.lookup(options.text("by")));
  const bool only_two = free.names().size() == 2;
  const std::string_view in_votes = options.text(role.name);

  // In the table of votes, their columns are no captions, whatever their names.
  ColumnFinder::Names of_votes{free.lookup(options.text(of_people ? "item" : "worker")),
                               free.lookup(options.text("label"))};
  if (const auto workers = options.list("workers"); !workers.empty()) {
    of_votes.clear();
    for (const std::string& worker : workers) of_votes.push_back(free.lookup(worker));
  }
  const bool holds_votes = is_source || std::ranges::count(of_votes, std::string()) == 0;
  if (holds_votes && ascii_lower(in_votes) == "rowid" && free.lookup(in_votes).empty()) {
    columns.key = "rowid";
    columns.counts_rows = !table.has_rowid();
  } else {
    columns.key = take_key(free, role, in_votes);
  }
  if (holds_votes) {
    for (const std::string& column : of_votes) free.take(column);
  }
  columns.text = of_people ? take_names(free) : take_choices(free, role, kTextWords);
  if (!of_people) columns.link = take_choices(free, role, kLinkWords);

  // by=name may mean a project's name in the votes, and a person's name here.
  const Words shown = of_people ? Words(kWholeNameWords) : Words(kTextWords);
  if (columns.text.empty() && is_among(shown, plain_name(columns.by))) {
    columns.text = {{std::exchange(columns.by, {})}};
  }
  const auto has_caption = [&] { return !columns.text.empty() || !columns.link.empty(); };
  if (only_two && columns.key.empty()) columns.key = free.take_first();
  if (only_two && !has_caption() && !free.names().empty()) columns.text = {{free.take_first()}};
  if (!columns.key.empty() && has_caption()) return columns;

  const std::string_view caption = of_people ? "name" : "text or link";
  throw Error(concat("cannot tell which column of ", table.title(), " holds the ",
                     columns.key.empty() ? role.name : caption, "; ", free.overview(),
                     ". Make a view with the columns ", role.name, " and ", caption));
}

}  // namespace crowd
