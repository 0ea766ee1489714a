#include "core/kinds/classes/input/columns.h"

#include <algorithm>
#include <array>
#include <functional>

#include "core/base/text.h"
#include "core/ingest/column_finder.h"
#include "core/ingest/import_accidents.h"
#include "core/ingest/interner.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/misreadings/derived_columns.h"
#include "core/kinds/classes/misreadings/other_kinds.h"
#include "core/kinds/classes/misreadings/wide_sheet.h"

namespace crowd {
namespace {

using Names = std::vector<std::string>;

class ColumnSearch {
 public:
  ColumnSearch(SourceTable& source, const Options& options)
      : source_(source),
        options_(options),
        names_(source.column_names()),
        free_(source.title(), names_) {
    columns_.layout = layout_named(options.text("layout"));
  }

  VoteColumns run() && {
    try {
      find();
    } catch (const ProblemError& error) {
      // A file that was imported wrongly lacks whichever column is asked for first.
      refuse_import_accident(source_, names_);
      const std::string accident =
          error.problem().name == "unknown_column" ? diagnose_header(source_, names_) : "";
      if (accident.empty()) throw;
      refuse_column("unknown_column", error.problem().example,
                    concat(error.what(), ". ", accident));
    }
    // A sheet takes any names, so finding its columns proves little.
    if (columns_.layout != SourceLayout::long_table ||
        std::ranges::any_of(names_, holds_line_break)) {
      refuse_import_accident(source_, names_);
    }
    if (!columns_.gold.empty() && columns_.gold == columns_.label) {
      throw Error("label and gold_column name the same column; choose another for one of them");
    }
    if (!columns_.probability.empty() && columns_.probability == columns_.label) {
      throw Error(
          "label and probability name the same column; for a score of one class, make a view with "
          "that class as the label, and list both classes in classes=[...]");
    }
    return std::move(columns_);
  }

 private:
  static bool holds_line_break(const std::string& name) {
    return name.find('\r') != std::string::npos;
  }

  void find() {
    const bool is_transposed = columns_.layout == SourceLayout::transposed;
    columns_.by = named("by");
    columns_.time = named("time");
    columns_.gold = named("gold_column");
    columns_.probability = named("probability");
    for (const char* option : {"per", "pair"}) find_item_column(option);
    columns_.has_row_ids = says(is_transposed ? "worker" : "item", "rowid");
    const bool no_worker = columns_.layout == SourceLayout::long_table && says("worker", "none");
    columns_.is_anonymous = no_worker || columns_.layout == SourceLayout::counts;
    columns_.item = columns_.has_row_ids && !is_transposed ? "rowid" : named("item");
    if (no_worker) columns_.worker = "none";
    if (columns_.has_row_ids && is_transposed) columns_.worker = "rowid";
    if (columns_.worker.empty()) columns_.worker = named("worker");
    columns_.label = named("label");
    if (columns_.layout == SourceLayout::long_table) {
      find_long();
    } else if (columns_.layout == SourceLayout::counts && is_tally()) {
      find_tally();
    } else {
      find_sheet(is_transposed ? kWorkerColumn : kItemColumn,
                 is_transposed ? columns_.worker : columns_.item);
    }
  }

  void find_item_column(const std::string& option) {
    if (!options_.has(option)) return;
    if (columns_.layout == SourceLayout::transposed) {
      throw Error(concat("option ", option, " names a column that describes each item, and a ",
                         "transposed sheet has none; make a view of item, worker, label and it"));
    }
    // A column that is called item, worker or label keeps that role too.
    const std::string column = free_.lookup(options_.text(option));
    const bool has_role =
        columns_.layout == SourceLayout::long_table &&
        std::ranges::count(kVoteColumns, plain_name(column), &SourceColumn::name) > 0;
    columns_.of_items.push_back({option, has_role ? column : named(option)});
  }

  std::string named(std::string_view option) {
    return free_.take_named(option, options_.text(option));
  }

  // A column of that name wins over the word's own meaning.
  bool says(std::string_view option, std::string_view word) const {
    return ascii_lower(options_.text(option)) == word && free_.lookup(word).empty();
  }

  void find_long() {
    const std::array found = {&columns_.item, &columns_.worker, &columns_.label};
    for (std::size_t at = 0; at < found.size(); ++at) {
      if (found[at]->empty()) *found[at] = free_.take_usual(kVoteColumns[at]);
    }
    const bool by_position =
        source_.is_query() && names_.size() == (columns_.is_anonymous ? 2U : 3U);
    Names lacking;
    for (std::size_t at = 0; at < found.size(); ++at) {
      if (found[at]->empty() && by_position) *found[at] = free_.take_first();
      if (found[at]->empty()) lacking.emplace_back(kVoteColumns[at].name);
    }
    if (lacking.empty()) return;
    const std::string layout = suggest_for_long();
    // In a sheet, a column such as text or score is only a remark on the item.
    const std::string kind = suggest_other_kind(
        free_.names(), !columns_.label.empty() || (!layout.empty() && columns_.worker.empty()));
    refuse_lacking(lacking, kind + (kind.empty() || layout.empty() ? "" : " ") + layout);
  }

  // Whether the counts have a row per item and label, as GROUP BY leaves them.
  bool is_tally() const {
    const Names& names = free_.names();
    const auto is_label = [](const std::string& name) { return is_usual_name(kLabelColumn, name); };
    return !columns_.label.empty() ||
           (names.size() == (columns_.item.empty() ? 3U : 2U) &&
            is_label(names[names.size() - 2]) && names_a_count(names.back()));
  }

  void find_tally() {
    if (columns_.label.empty()) columns_.label = free_.take_usual(kLabelColumn);
    if (columns_.item.empty()) columns_.item = free_.take_usual(kItemColumn);
    if (columns_.item.empty()) columns_.item = free_.take_called(kItemColumn, {"id"});
    if (columns_.item.empty()) refuse_lacking({"item"}, "");
    columns_.cells = free_.names();
    if (columns_.cells.size() > 1) std::erase_if(columns_.cells, std::not_fn(names_a_count));
    if (columns_.cells.size() == 1) return;
    refuse_column(
        "missing_column", "count",
        concat("with label=, layout=counts needs one column of counts in ", source_.title(), "; ",
               free_.overview(),
               ". Call only that one count, or leave out label= if each class has a column"));
  }

  void find_sheet(const SourceColumn& role, std::string& id) {
    const std::string_view option = columns_.layout == SourceLayout::counts ? "classes" : "workers";
    for (const std::string& name : options_.list(option)) {
      // A model may know classes that this sheet has no column for.
      if (option == "classes" && options_.has("model") && free_.lookup(name).empty()) continue;
      const std::string column = free_.take_named(option, name);
      if (column.empty() || std::ranges::count(columns_.cells, column) > 0) {
        throw Error(
            concat("option ", option, " lists ", quote(name), " twice or blank; correct the list"));
      }
      columns_.cells.push_back(column);
    }
    if (id.empty()) id = free_.take_usual(role);
    if (id.empty()) id = free_.take_called(role, {"id"});
    if (id.empty() && free_.names().empty() && free_.lookup("rowid").empty()) {
      id = "rowid";
      columns_.has_row_ids = true;
    }
    if (id.empty()) refuse_lacking({std::string(role.name)}, suggest_for_sheet(role));
    if (!options_.has(option)) columns_.cells = free_.names();
    if (columns_.layout == SourceLayout::counts) {
      std::erase_if(columns_.cells, [&](const std::string& name) {
        return std::ranges::count(options_.list("missing"), trim(name)) > 0;
      });
    }
    if (!columns_.cells.empty()) return;
    refuse_column("missing_column", "workers",
                  concat(source_.title(), " has no columns of votes; ", free_.overview(),
                         ". Check the file's separator, and the option layout"));
  }

  [[noreturn]] void refuse_lacking(const Names& lacking, const std::string& suggestion) {
    refuse_lacking_columns(source_, names_, free_, lacking, suggestion);
  }

  std::string suggest_for_long() {
    if (!columns_.label.empty()) {
      if (!columns_.worker.empty()) return {};
      const std::string item = columns_.item.empty() && !free_.names().empty()
                                   ? concat("item=", quote_name(free_.names().front()), ", ")
                                   : "";
      std::string anonymous = concat("If the votes are anonymous, pass ", item, "worker=none.");
      const auto count = std::ranges::find_if(free_.names(), names_a_count);
      if (count == free_.names().end()) return anonymous;
      return concat("If ", quote(*count), " counts each label's votes, pass ", item,
                    "layout=counts, label=", quote_name(columns_.label), ". ", anonymous);
    }
    if (!columns_.item.empty() && !columns_.worker.empty()) return {};
    if (free_.names().size() < 2 || columns_.is_anonymous) return {};
    if (!columns_.worker.empty()) {
      return "If it has one row per worker and one column per item, pass layout=transposed.";
    }
    std::string id = columns_.item.empty() ? free_.lookup("id") : columns_.item;
    const bool is_found = !id.empty();
    if (!is_found) id = likely_id();
    Names cells = free_.names();
    std::erase(cells, id);
    if (cells.size() < 2) return {};
    const std::string_view layout = layout_of(cells, id);
    if (layout.empty()) return {};
    if (layout == "transposed") {
      return concat("If it has one row per worker and one column per item, pass ",
                    "layout=transposed, worker=", quote_name(id), '.');
    }
    return concat(layout == "wide" ? "If it is a wide sheet, with one column per worker"
                                   : "If it counts votes, with one column per class",
                  ", pass layout=", layout, is_found ? "" : ", item=" + quote_name(id), '.');
  }

  std::string suggest_for_sheet(const SourceColumn& role) {
    const std::string& first = free_.names().empty() ? names_.front() : free_.names().front();
    if (columns_.layout == SourceLayout::wide && is_usual_name(kWorkerColumn, first)) {
      return "If it has one row per worker and one column per item, pass layout=transposed.";
    }
    const std::string id = likely_id();
    return concat(id == "rowid" ? "To number the rows" : "If that column names the rows", ", pass ",
                  role.name, '=', id == "rowid" ? id : quote_name(id), '.');
  }

  std::size_t place_of(const std::string& column) const {
    return static_cast<std::size_t>(std::ranges::find(names_, column) - names_.begin());
  }

  // The first free column if its values all differ, and are not the other columns'; else "rowid".
  std::string likely_id() {
    if (free_.names().empty()) return "rowid";
    const std::size_t place = place_of(free_.names().front());
    const std::vector<ValueList> rows = source_.first_rows(kRowsToSuggest);
    Interner own;
    Interner others;
    std::size_t filled = 0;
    for (const ValueList& row : rows) {
      filled += is_blank(row[place]) ? 0 : 1;
      for (std::size_t at = 0; at < row.size(); ++at) {
        if (!is_blank(row[at])) (at == place ? own : others).intern(key_of(row[at]));
      }
    }
    std::size_t unshared = 0;
    for (std::size_t at = 0; at < own.size(); ++at) {
      unshared += others.find(own.values()[at]) == Interner::kAbsent ? 1 : 0;
    }
    const bool is_id = 2 * unshared > own.size() || (own.size() == filled && filled > 3);
    return is_id ? names_[place] : "rowid";
  }

  std::string_view layout_of(const Names& cells, std::string_view id) {
    SheetSample sample(cells, {});
    std::vector<std::size_t> places;
    for (const std::string& name : cells) places.push_back(place_of(name));
    std::vector<Value> values(cells.size());
    for (const ValueList& row : source_.first_rows(kRowsToSuggest)) {
      for (std::size_t at = 0; at < places.size(); ++at) values[at] = row[places[at]];
      sample.add(is_blank(row[0]) ? Value(0) : row[0], values);
    }
    return likely_layout(sample, id);
  }

  static constexpr int kRowsToSuggest = 200;

  SourceTable& source_;
  const Options& options_;
  Names names_;
  ColumnFinder free_;
  VoteColumns columns_;
};

}  // namespace

SourceLayout layout_named(std::string_view option_value) {
  const std::string name = ascii_lower(option_value);
  if (name == "wide") return SourceLayout::wide;
  if (name == "counts") return SourceLayout::counts;
  return name == "transposed" ? SourceLayout::transposed : SourceLayout::long_table;
}

Options VoteColumns::as_options() const {
  Options options;
  if (!item.empty()) options.set("item", item);
  if (!worker.empty()) options.set("worker", worker);
  if (!label.empty()) options.set("label", label);
  return options;
}

VoteColumns find_vote_columns(SourceTable& source, const Options& options) {
  return ColumnSearch(source, options).run();
}

GoldColumns find_gold_columns(SourceTable& gold, const VoteColumns& votes) {
  ColumnFinder free("the gold " + gold.title(), gold.column_names());
  GoldColumns columns;
  columns.by = free.take(free.lookup(votes.by));
  const bool only_two = free.names().size() == 2;
  columns.item = free.take(free.lookup(votes.item));
  if (columns.item.empty()) columns.item = free.take_usual(kItemColumn);
  columns.label = free.take(free.lookup(votes.label));
  if (columns.label.empty()) columns.label = free.take_usual(kLabelColumn);
  if (columns.item.empty()) columns.item = free.take_called(kItemColumn, {"id"});
  if (columns.label.empty()) {
    columns.label = free.take_called(kLabelColumn, {"truth", "gold", "truelabel", "goldlabel"});
  }
  if (only_two && columns.item.empty()) columns.item = free.take_first();
  if (only_two && columns.label.empty()) columns.label = free.take_first();
  if (!columns.item.empty() && !columns.label.empty()) return columns;
  refuse_import_accident(gold, gold.column_names());
  refuse_column(
      "missing_column", columns.item.empty() ? "item" : "label",
      concat("cannot find the item and label columns of the gold ", gold.title(), "; ",
             free.overview(), ". Make a view that calls them item and label, and if this is an ",
             "imported file, check its separator"));
}

}  // namespace crowd
