#include "core/kinds/tags/tag_names.h"

#include <array>

#include "core/ingest/common_words.h"
#include "core/ingest/encoding.h"
#include "core/ingest/skipped_names.h"
#include "core/kinds/tags/cell_lists.h"

namespace crowd::tags {
namespace {

// A separator may be given by name, since options and shells take most of them for their own.
std::string_view separator_named(std::string_view given) {
  constexpr auto kNamed =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"newline", "\n"},
                                                                    {"tab", "\t"},
                                                                    {"hash", "#"},
                                                                    {"semicolon", ";"},
                                                                    {"bar", "|"},
                                                                    {"comma", ","},
                                                                    {"ampersand", "&"},
                                                                    {"and", " and "},
                                                                    {"space", " "}});
  for (const auto& [name, separator] : kNamed) {
    if (given == name) return separator;
  }
  return given;
}

class TagNamer {
 public:
  TagNamer(Answers& answers, const Options& options, Runtime& runtime)
      : answers_(answers),
        problems_(answers.problems),
        options_(options),
        rule_(case_rule_named(options.text("case"))),
        runtime_(runtime) {}

  TagNames run() && {
    split_cells();
    const ValueList declared = listed_values(options_, "classes");
    if (options_.has("classes") && declared.empty()) {
      throw Error("option classes is an empty list; name the tags or leave the option out");
    }
    std::vector<std::uint32_t> declared_spellings;
    declared_spellings.reserve(declared.size());
    for (std::size_t at = 0; at < declared.size(); ++at) {
      declared_spellings.push_back(intern(declared[at], 0));
    }
    MergedColumn merged = merge();
    if (!declared.empty()) keep_declared(declared_spellings, merged);
    names_.tags = pick(spellings_.values(), merged.best_spelling, runtime_);
    for (std::size_t cell = 0; cell + 1 < split_.starts.size(); ++cell) {
      runtime_.poll(8 * split_[cell].size());
      for (const std::uint32_t spelling : split_[cell]) {
        const TagId tag = merged.id_of_spelling[spelling];
        if (tag != kUnused) names_.of_cell.tags.push_back(tag);
      }
      names_.of_cell.end_set();
    }
    check_encoding(names_.tags, "tag", problems_, runtime_);
    if (declared.empty()) doubt_tags(merged);
    return std::move(names_);
  }

 private:
  std::uint32_t intern(const Value& tag, std::uint32_t uses) {
    const std::uint32_t spelling = spellings_.intern(tag);
    uses_.resize(spellings_.size());
    uses_[spelling] += uses;
    return spelling;
  }

  void split_cells() {
    const ValueList& cells = answers_.dictionaries[0];
    std::vector<std::uint32_t> rows(cells.size());
    for (const NameId cell : answers_.rows.names[0]) {
      if (cell != kNoName) ++rows[cell];
    }
    const std::string_view separator = separator_named(options_.text("separator"));
    ProblemList broken(problems_);
    for (NameId cell = 0; cell < cells.size(); ++cell) {
      ValueList tags;
      const CellForm form = append_tags(cells[cell], separator, tags);
      names_.has_lists = names_.has_lists || form == CellForm::list;
      for (std::size_t at = 0; at < tags.size(); ++at) {
        runtime_.poll(32);
        split_.tags.push_back(intern(tags[at], rows[cell]));
      }
      runtime_.poll(32);
      split_.end_set();
      if (form != CellForm::broken_list) continue;
      broken.add(std::max(rows[cell], 1U), [&] {
        const std::string example = describe(cells[cell]);
        return InputProblem{
            "bad_list", Severity::error, 0, example,
            concat("the cell ", example, " is no JSON array of tags; mend it if it ",
                   "was cut off, or take the array out in a view, as with ",
                   "label ->> 'choices'")};
      });
    }
  }

  MergedColumn merge() {
    const ValueList& spellings = spellings_.values();
    const ValueList keys = name_keys(spellings, rule_, runtime_);
    SkippedNames missing(listed_values(options_, "missing"), rule_, runtime_);
    std::vector<std::uint32_t> order;
    for (std::uint32_t at = 0; at < keys.size(); ++at) {
      runtime_.poll(8);
      if (!keys[at].is_null() && !missing.has(spellings[at])) order.push_back(at);
    }
    std::ranges::sort(order, [&](std::uint32_t left, std::uint32_t right) {
      runtime_.poll(16);
      return keys[left] == keys[right] ? left < right : class_precedes(keys[left], keys[right]);
    });
    if (rule_ == CaseRule::refuse) {
      refuse_case_variants(keys, order, "label_case", "tag", "case", problems_, runtime_);
    }
    return merge_spellings({"tag", "label_spelling", spellings, uses_}, keys, order, problems_,
                           runtime_);
  }

  void keep_declared(std::span<const std::uint32_t> declared, MergedColumn& merged) {
    std::vector<std::uint32_t> place(merged.best_spelling.size(), kUnused);
    std::vector<std::uint32_t> best;
    for (const std::uint32_t spelling : declared) {
      const std::uint32_t id = merged.id_of_spelling[spelling];
      if (id == kUnused || place[id] != kUnused) {
        throw Error(concat("option classes lists ", describe(spellings_.values()[spelling]),
                           id == kUnused ? ", which is blank or missing" : " twice",
                           "; take it out"));
      }
      place[id] = static_cast<std::uint32_t>(best.size());
      best.push_back(merged.best_spelling[id]);
    }
    ProblemList skipped(problems_);
    for (std::uint32_t spelling = 0; spelling < uses_.size(); ++spelling) {
      std::uint32_t& id = merged.id_of_spelling[spelling];
      if (id == kUnused) continue;
      id = place[id];
      if (id != kUnused) continue;
      skipped.add(std::max(uses_[spelling], 1U), [&] {
        const std::string example = describe(spellings_.values()[spelling]);
        return InputProblem{uses_[spelling] > 0 ? "undeclared_label" : "undeclared_gold",
                            Severity::warning, 0, example,
                            concat("the tag ", example, " is not in classes, and is skipped; add ",
                                   "it there, or pass separator= if it is a list of tags")};
      });
    }
    merged.best_spelling = std::move(best);
  }

  // A name may well hold ", " or "#". With those it looks like a list only if it
  // is in brackets, or one of its parts occurs again.
  void doubt_lists(std::span<const std::uint32_t> uses) {
    constexpr auto kMarks = std::to_array<std::string_view>(
        {";", "|", ",", "\n", "\xEF\xBC\x8C", "\xEF\xBC\x9B",  // Full-width comma and semicolon
         "\xE3\x80\x81", "\xD8\x8C",                           // Japanese and Arabic commas
         "#"});
    for (const std::string_view mark : kMarks) {
      const auto holds_mark = [&](TagId tag) {
        runtime_.poll(8);
        return names_.tags[tag].is_text() &&
               names_.tags[tag].bytes().find(mark) != std::string_view::npos;
      };
      if (std::ranges::none_of(std::views::iota(TagId{0}, static_cast<TagId>(uses.size())),
                               holds_mark))
        continue;
      Interner parts;
      std::vector<std::uint32_t> holders;
      InputProblem problem = misreading("list_in_cell", 0, "", "");
      for (const bool is_counted : {false, true}) {
        for (TagId tag = 0; tag < uses.size(); ++tag) {
          runtime_.poll(64);
          if (!names_.tags[tag].is_text()) continue;
          const std::string_view name = names_.tags[tag].bytes();
          ValueList pieces;
          append_tags(names_.tags[tag], mark, pieces);
          bool is_list =
              name.starts_with('[') || (mark != "#" && name.find(", ") == std::string_view::npos);
          std::size_t named = 0;
          for (std::size_t at = 0; at < pieces.size(); ++at) {
            if (pieces[at].is_text() && pieces[at].bytes().empty()) continue;
            ++named;
            const std::uint32_t part = parts.intern(pieces[at]);
            holders.resize(parts.size());
            holders[part] += is_counted ? 0 : 1;
            is_list = is_list || holders[part] > 1;
          }
          if (!is_counted || !is_list || named < 2) continue;
          if (problem.count == 0) problem.example = quote(name);
          problem.count += std::max(uses[tag], 1U);
        }
      }
      if (problem.count == 0) continue;
      problem.advice =
          concat("the cell ", problem.example, " is read as one tag; if it is a list, ",
                 "pass separator=", quote(mark));
      problems_.push_back(std::move(problem));
      return;
    }
  }

  void doubt_tags(const MergedColumn& merged) {
    std::vector<std::uint32_t> uses(names_.tags.size());
    for (std::uint32_t spelling = 0; spelling < uses_.size(); ++spelling) {
      if (const TagId tag = merged.id_of_spelling[spelling]; tag != kUnused) {
        uses[tag] += uses_[spelling];
      }
    }
    if (!names_.has_lists) doubt_lists(uses);
    ProblemList lookalikes(problems_);
    ProblemList unticked(problems_);
    for (TagId tag = 0; tag < uses.size(); ++tag) {
      runtime_.poll(64);
      const Value name = names_.tags[tag];
      if (uses[tag] == 0) {
        unticked.add(1, [&] {
          return InputProblem{"gold_only_class", Severity::warning, 0, describe(name),
                              concat("nobody ticked the gold's tag ", describe(name),
                                     "; check that the gold spells its tags as the source does")};
        });
      } else if (name.is_text() &&
                 (is_placeholder(name.bytes()) || may_be_placeholder(name.bytes()))) {
        lookalikes.add(uses[tag], [&] {
          return InputProblem{
              "missing_lookalike", Severity::warning, 0, describe(name),
              concat(describe(name), " counts as a tag; if it means none, pass missing=",
                     option_list(listed_values(options_, "missing"), std::array{name}))};
        });
      }
    }
  }

  const Answers& answers_;
  InputProblems& problems_;
  const Options& options_;
  CaseRule rule_;
  Runtime& runtime_;
  Interner spellings_;
  std::vector<std::uint32_t> uses_;  // The rows that hold each spelling, gold aside.
  TagSets split_;                    // Each cell's spellings.
  TagNames names_;
};

}  // namespace

TagNames name_tags(Answers& answers, const Options& options, Runtime& runtime) {
  return TagNamer(answers, options, runtime).run();
}

}  // namespace crowd::tags
