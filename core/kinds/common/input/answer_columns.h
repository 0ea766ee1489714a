#pragma once

#include <string>
#include <vector>

#include "core/engine/source_table.h"
#include "core/kinds/common/answers.h"

namespace crowd {

// Which columns of a source or of its gold hold what, under their own names. Empty means none.
struct AnswerColumns {
  std::string item, worker;
  std::vector<std::string> fields;  // One for each of the form's.
  std::vector<std::string> cells;   // Of a sheet, whose columns are workers or items.
  std::string by, time, gold;
  bool is_transposed = false;
  bool has_row_ids = false;                 // id() is no column, but the rowid or the row's number.
  std::vector<ItemColumns::Name> of_items;  // Those of per= and pair=.
  std::size_t form = 0;                     // Of gold: which of the forms it has.

  // The column that names a row.
  const std::string& id() const { return is_transposed ? worker : item; }
  // The options that would name these columns.
  Options as_options(const AnswerForm& of_form) const;
};

// Both throw a ProblemError that lists the columns and shows the option to pass.
AnswerColumns find_answer_columns(SourceTable& source, const AnswerForm& form,
                                  const Options& options);
// `named` are the options that name the source's columns, which the gold may share.
AnswerColumns find_gold_answer_columns(SourceTable& gold, std::span<const AnswerForm> forms,
                                       const Options& named);

}  // namespace crowd
