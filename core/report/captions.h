#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "core/engine/runtime.h"
#include "core/ingest/input_problem.h"
#include "core/ingest/interner.h"
#include "core/report/caption_columns.h"
#include "core/report/html.h"

namespace crowd {

// A key or a cell as the page shows it.
std::string display(const Value& value);

// Workers' names, or items' text and links, from a table of the user's. Say which keys are wanted,
// and then read: only their rows are kept. Without the option, every key stands for itself.
class Captions {
 public:
  // Throws if the option's table is missing, or its columns cannot be told.
  Captions(const SourceTable& source, CaptionTable kind, const Options& options, CaseRule rule);

  bool given() const { return table_ != nullptr; }
  void want(const Value& group, const Value& key);
  void read(InputProblems& problems, Runtime& runtime);

  // The name in at most so many characters, followed by the id if someone else has it too.
  Html name(const Value& group, const Value& worker, std::size_t characters) const;
  // A message with "worker 7 (Ann)" for each "worker 7".
  std::string with_names(const Value& group, std::string_view message) const;
  // The item's text and link; empty if it has neither.
  Html text_and_link(const Value& group, const Value& item) const;

 private:
  // Of several rows for one key, the least is kept, so that their order does not matter.
  struct Field {
    std::size_t choice = ~std::size_t{0};
    std::string value = {};
    bool conflicts = false;

    void offer(const CaptionColumns::Choices& choices, Row& cells);
  };
  struct Entry {
    Field text;
    Field link;
    bool has_namesake = false;
  };
  using Place = std::pair<std::uint32_t, std::uint32_t>;  // In keys_ and groups_.

  Place place_of(const Value& group, const Value& key) const;
  const Entry* find(const Value& group, const Value& key) const;
  void mark_namesakes(Runtime& runtime);
  void report_conflicts(InputProblems& problems) const;

  CaptionTable kind_;
  CaseRule rule_;
  std::unique_ptr<SourceTable> table_;
  CaptionColumns columns_;
  Interner keys_;
  Interner groups_;
  std::map<Place, Entry> entries_;
};

}  // namespace crowd
