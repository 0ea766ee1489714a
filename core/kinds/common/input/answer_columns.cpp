#include "core/kinds/common/input/answer_columns.h"

#include <algorithm>
#include <array>

#include "core/ingest/column_finder.h"
#include "core/ingest/import_accidents.h"

namespace crowd {
namespace {

// A column to find, and where its name goes.
struct Role {
  SourceColumn column;
  Presence presence;
  std::string* found;
};

std::vector<Role> roles_of(const AnswerForm& form, Presence worker, AnswerColumns& columns) {
  columns.fields.resize(form.fields.size());
  std::vector<Role> roles{{form.item_column, form.item, &columns.item},
                          {kWorkerColumn, worker, &columns.worker}};
  for (std::size_t at = 0; at < form.fields.size(); ++at) {
    roles.push_back({form.fields[at].column, form.fields[at].presence, &columns.fields[at]});
  }
  std::erase_if(roles, [](const Role& role) { return role.presence == Presence::absent; });
  return roles;
}

// Own names first, so that no role's synonym takes another's column. Among synonyms, label and its
// like come last: a table of ratings may have both a score and a label.
void take_usual_columns(std::span<const Role> roles, ColumnFinder& free) {
  for (const Role& role : roles) {
    if (role.found->empty()) *role.found = free.take_called(role.column, {role.column.name});
  }
  for (const Role& role : roles) {
    if (!role.found->empty()) continue;
    *role.found = free.take_only(role.column, [&](const std::string& name) {
      return is_usual_name(role.column, name) && plain_name(name) != kLabelColumn.name;
    });
    if (role.found->empty()) *role.found = free.take_usual(role.column);
  }
}

std::vector<std::string> lacking_roles(std::span<const Role> roles) {
  std::vector<std::string> lacking;
  for (const Role& role : roles) {
    if (role.presence == Presence::required && role.found->empty()) {
      lacking.emplace_back(role.column.name);
    }
  }
  return lacking;
}

// For a table with no other columns, in the roles' order.
void take_by_position(std::span<const Role> roles, ColumnFinder& free) {
  const bool all = std::ranges::count_if(roles, [](const Role& role) {
                     return role.found->empty();
                   }) == std::ssize(free.names());
  if (!all && lacking_roles(roles).size() != free.names().size()) return;
  for (const Role& role : roles) {
    if (role.found->empty() && (all || role.presence == Presence::required)) {
      *role.found = free.take_first();
    }
  }
}

class AnswerColumnSearch {
 public:
  AnswerColumnSearch(SourceTable& source, const AnswerForm& form, const Options& options)
      : source_(source),
        form_(form),
        options_(options),
        names_(source.column_names()),
        free_(source.title(), names_) {}

  AnswerColumns run() && {
    try {
      find();
    } catch (const ProblemError&) {
      refuse_import_accident(source_, names_);
      throw;
    }
    if (!columns_.cells.empty()) refuse_import_accident(source_, names_);
    return std::move(columns_);
  }

 private:
  void find() {
    columns_.is_transposed = options_.text("layout") == "transposed";
    columns_.by = named("by");
    columns_.time = named("time");
    columns_.gold = named("gold_column");
    for (const char* option : {"per", "pair"}) {
      if (!options_.has(option)) continue;
      const std::string column = free_.lookup(options_.text(option));
      columns_.of_items.push_back({option, plain_name(column) == "item" ? column : named(option)});
    }
    columns_.has_row_ids = says(columns_.is_transposed ? "worker" : "item", "rowid");
    const bool is_anonymous = says("worker", "none");
    std::vector<Role> roles =
        roles_of(form_, is_anonymous ? Presence::absent : form_.worker, columns_);
    if (form_.item == Presence::optional && says("item", "none")) roles.erase(roles.begin());
    for (const Role& role : roles) {
      const bool is_row_id = columns_.has_row_ids && role.found == &columns_.id();
      *role.found = is_row_id ? "rowid" : named(role.column.name);
    }
    if (columns_.is_transposed || options_.text("layout") == "wide") {
      find_sheet();
      return;
    }
    take_usual_columns(roles, free_);
    take_winner_and_loser(roles);
    if (source_.is_query() && !lacking_roles(roles).empty()) take_by_position(roles, free_);
    if (const auto lacking = lacking_roles(roles); !lacking.empty()) {
      refuse_lacking(lacking, suggestion(lacking));
    }
  }

  // Comparisons may have no sides. Then the winner's column also stands for the left.
  void take_winner_and_loser(std::span<const Role> roles) {
    if (lacking_roles(roles) != std::vector<std::string>{"left", "right"}) return;
    std::vector<std::string>& fields = columns_.fields;
    fields[1] = free_.take_usual({"loser", {}});
    if (!fields[1].empty()) fields[0] = fields[2];
  }

  std::string named(std::string_view option) {
    return free_.take_named(option, options_.text(option));
  }

  // A column of that name wins over the word's own meaning.
  bool says(std::string_view option, std::string_view word) const {
    return ascii_lower(options_.text(option)) == word && free_.lookup(word).empty();
  }

  void find_sheet() {
    const std::string_view answer = form_.fields.front().column.name;
    const bool names_items =
        columns_.is_transposed &&
        (options_.has("item") || !columns_.gold.empty() || !columns_.of_items.empty());
    if (options_.has(answer) || names_items) {
      throw Error(concat("a sheet has a column for each ",
                         columns_.is_transposed ? "item" : "worker",
                         ", so no option can name a column of the ", names_items ? "items" : answer,
                         "; leave that option out, or make a view of item, worker and ", answer));
    }
    for (const std::string& name : options_.list("workers")) {
      const std::string column = free_.take_named("workers", name);
      if (column.empty() || std::ranges::count(columns_.cells, column) > 0) {
        throw Error(concat("option workers lists ", quote(name), " twice or blank; correct it"));
      }
      columns_.cells.push_back(column);
    }
    const SourceColumn& role = columns_.is_transposed ? kWorkerColumn : form_.item_column;
    std::string& id = columns_.is_transposed ? columns_.worker : columns_.item;
    if (id.empty()) id = free_.take_usual(role);
    if (id.empty()) id = free_.take_called(role, {"id"});
    if (id.empty()) {
      refuse_lacking({std::string(role.name)},
                     concat("To number the rows, pass ", role.name, "=rowid."));
    }
    if (!options_.has("workers")) columns_.cells = free_.names();
    if (!columns_.cells.empty()) return;
    refuse_column("missing_column", "workers",
                  concat(source_.title(), " has no columns of votes; ", free_.overview(),
                         ". Check the file's separator, and the option layout"));
  }

  std::string suggestion(const std::vector<std::string>& lacking) const {
    if (lacking.size() == 1 && lacking.front() == "worker") {
      return "If the votes are anonymous, pass worker=none.";
    }
    if (!form_.is_one_cell || !columns_.fields.front().empty() || free_.names().size() < 2 ||
        (!columns_.item.empty() && !columns_.worker.empty())) {
      return {};
    }
    return columns_.worker.empty()
               ? "If it is a wide sheet, with one column per worker, pass layout=wide."
               : "If it has one row per worker and one column per item, pass layout=transposed.";
  }

  [[noreturn]] void refuse_lacking(const std::vector<std::string>& lacking,
                                   const std::string& suggestion) {
    refuse_lacking_columns(source_, names_, free_, lacking, suggestion);
  }

  SourceTable& source_;
  const AnswerForm& form_;
  const Options& options_;
  std::vector<std::string> names_;
  ColumnFinder free_;
  AnswerColumns columns_;
};

}  // namespace

Options AnswerColumns::as_options(const AnswerForm& of_form) const {
  Options options;
  if (!item.empty()) options.set("item", item);
  if (!worker.empty()) options.set("worker", worker);
  for (std::size_t at = 0; at < fields.size(); ++at) {
    if (!fields[at].empty()) options.set(of_form.fields[at].column.name, fields[at]);
  }
  return options;
}

AnswerColumns find_answer_columns(SourceTable& source, const AnswerForm& form,
                                  const Options& options) {
  return AnswerColumnSearch(source, form, options).run();
}

AnswerColumns find_gold_answer_columns(SourceTable& gold, std::span<const AnswerForm> forms,
                                       const Options& named) {
  const std::vector<std::string> names = gold.column_names();
  const ColumnFinder all("the gold " + gold.title(), names);
  std::vector<std::string> wanted;
  for (std::size_t at = 0; at < forms.size(); ++at) {
    ColumnFinder free = all;
    AnswerColumns columns;
    columns.form = at;
    columns.by = free.take(free.lookup(named.text("by")));
    const std::vector<Role> roles = roles_of(forms[at], Presence::absent, columns);
    wanted.push_back(join(lacking_roles(roles)));
    for (const Role& role : roles)
      *role.found = free.take(free.lookup(named.text(role.column.name)));
    take_usual_columns(roles, free);
    if (columns.item.empty() && forms[at].item == Presence::required) {
      columns.item = free.take_called(kItemColumn, {"id"});
    }
    if (forms[at].is_one_cell && columns.fields.front().empty()) {
      columns.fields.front() = free.take_called(roles.back().column, {"truth", "gold"});
    }
    if (forms[at].is_one_cell) take_by_position(roles, free);
    if (lacking_roles(roles).empty()) return columns;
  }
  refuse_import_accident(gold, names);
  refuse_column("missing_column", wanted.front(),
                concat("cannot find the columns of the gold ", gold.title(), "; ", all.overview(),
                       ". Make a view with the columns ", join(wanted, ", or with ")));
}

}  // namespace crowd
