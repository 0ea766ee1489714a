#include "core/kinds/common/input/row_collector.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/ingest/common_words.h"

namespace crowd {
namespace {

constexpr std::size_t kWordsPerBlock = 1 << 18;
constexpr std::uint64_t kMostRows = std::numeric_limits<std::int32_t>::max();

// Whether it would be a number with a point for its comma, or without its per cent sign.
bool is_number_after(std::string text, char mark, std::string_view replacement) {
  const std::size_t at = text.find(mark);
  return at != std::string::npos && parse_real(trim(text.replace(at, 1, replacement))).has_value();
}

}  // namespace

RowLayout::RowLayout(const AnswerForm& of_form, std::vector<std::string> of_columns, bool with_time)
    : form(of_form), columns(std::move(of_columns)), has_time(with_time) {
  for (std::size_t field = 0; field < form.fields.size(); ++field) {
    if (columns[field].empty()) continue;
    (form.fields[field].type == CellType::number ? numbers : names).push_back(field);
  }
}

RowCollector::RowCollector(const RowLayout& layout, Vocabulary& vocabulary, const Options& options,
                           bool is_gold, Runtime& runtime)
    : layout_(layout),
      options_(options),
      is_gold_(is_gold),
      runtime_(runtime),
      targets_{&vocabulary[RowLayout::kItem], &vocabulary[RowLayout::kWorker]},
      missing_(listed_values(options, "missing"), CaseRule::keep, runtime),
      has_missing_(!missing_.empty()),
      batch_(layout.ids()),
      numbers_per_row_((layout.width() - layout.ids()) / 2),
      numbers_((Interner::kBatch * numbers_per_row_) + 1),
      ids_(Interner::kBatch * layout.ids()) {
  for (const std::size_t field : layout.names) {
    targets_.push_back(&vocabulary[RowLayout::kFirstName + layout.form.fields[field].dictionary]);
  }
}

void RowCollector::Unreadable::add(const Value& cell, std::size_t of_field) {
  constexpr std::size_t kMostListed = 5;
  if (count++ == 0 || compare_keys(cell, least.view()) < 0) {
    least = OwnedValue(cell);
    field = of_field;
  }
  const std::string spelling(cell.is_text() ? trim(cell.bytes()) : "");
  const auto place = std::ranges::lower_bound(first_spellings, spelling);
  if (spelling.empty() || (place != first_spellings.end() && *place == spelling)) return;
  first_spellings.insert(place, spelling);
  if (first_spellings.size() > kMostListed) first_spellings.pop_back();
}

double RowCollector::read_number(const Value& cell, std::size_t at) {
  constexpr double kBlank = std::numeric_limits<double>::quiet_NaN();
  if (is_blank(cell) || missing_.has(cell)) return kBlank;
  const Value number = number_of(cell);
  if (!number.is_null() && std::abs(number.real()) <= kLargest) return number.real() + 0.0;
  const bool means_none =
      cell.is_text() && (is_placeholder(cell.bytes()) || may_be_placeholder(cell.bytes()));
  (means_none ? placeholders_ : no_numbers_).add(cell, layout_.numbers[at]);
  return kBlank;
}

void RowCollector::flush(std::size_t next_bytes) {
  const std::size_t rows = batch_.rows();
  const std::size_t ids = layout_.ids();
  const std::size_t width = layout_.width();
  count_ += rows;
  if (count_ > kMostRows) {
    throw ProblemError({"too_many_votes", Severity::error, count_, "",
                        concat("the source is over the limit of ", kMostRows, " rows; filter it")},
                       ErrorCode::over_limit);
  }
  runtime_.poll(rows * width);
  for (std::size_t column = 0; column < ids; ++column) {
    SpellingCounts& target = *targets_[column];
    std::uint32_t* const found = &ids_[column * Interner::kBatch];
    target.spellings.intern(batch_.column(column), found, runtime_);
    target.uses.resize(target.spellings.size());
    for (std::size_t row = 0; row < rows && !is_gold_; ++row) ++target.uses[found[row]];
  }
  for (std::size_t row = 0; row < rows;) {
    const std::uint32_t group = groups_of_rows_[row];
    std::size_t end = row + 1;
    while (end < rows && groups_of_rows_[end] == group) ++end;
    if (group >= groups_.size()) groups_.resize(group + 1);
    RowBlocks& blocks = groups_[group];
    if (blocks.empty() || blocks.back().size() + ((end - row) * width) > kWordsPerBlock) {
      blocks.emplace_back().reserve(blocks.size() > 1 ? kWordsPerBlock : 0);
      // They are held twice while they are sorted.
      runtime_.require_memory(8.0 * static_cast<double>(count_ * width), "reading the source");
    }
    std::vector<std::uint32_t>& block = blocks.back();
    block.resize(block.size() + ((end - row) * width));
    for (std::uint32_t* out = &block[block.size() - ((end - row) * width)]; row < end; ++row) {
      for (std::size_t at = 0; at < ids; ++at) *out++ = ids_[(at * Interner::kBatch) + row];
      for (std::size_t at = 0; at < numbers_per_row_; ++at, out += 2) {
        std::memcpy(out, &numbers_[(row * numbers_per_row_) + at], sizeof(double));
      }
    }
  }
  batch_.restart(next_bytes, count_);
}

void RowCollector::report_unreadable(InputProblems& problems) const {
  const auto lead = [&](const Unreadable& cells) {
    return concat(is_gold_ ? "the gold's " : "the ", layout_.form.fields[cells.field].column.name,
                  ' ', describe(cells.least.view()), " is no number (",
                  counted(cells.count, "cell"), " in all)");
  };
  const auto as_missing = [&](const Unreadable& cells) {
    const std::vector<Value> added(cells.first_spellings.begin(), cells.first_spellings.end());
    return "missing=" + option_list(listed_values(options_, "missing"), added);
  };
  if (placeholders_.count > 0) {
    problems.push_back({"placeholder", Severity::warning, placeholders_.count,
                        describe(placeholders_.least.view()),
                        concat(lead(placeholders_), ", and is read as no answer; pass ",
                               as_missing(placeholders_), " to say so")});
  }
  if (no_numbers_.count == 0) return;
  const Value cell = no_numbers_.least.view();
  const std::string text(cell.is_text() ? cell.bytes() : "");
  const std::string column = quote_name(layout_.columns[no_numbers_.field]);
  std::string cure = concat("correct such cells, or if they mean no answer, pass ",
                            as_missing(no_numbers_), ". Words as answers are for crowd_truth");
  if (is_number_after(text, ',', ".")) {
    cure = concat("write decimals with a point and no thousands separator, as in a view with ",
                  "replace(", column, ", ',', '.') for a decimal comma");
  } else if (is_number_after(text, '%', "")) {
    cure = concat("drop the sign, as in a view with replace(", column, ", '%', '')");
  } else if (!cell.is_text() || !number_of(cell).is_null()) {
    cure = "give numbers between -1e100 and 1e100";
  }
  problems.push_back({"not_a_number", Severity::error, no_numbers_.count, describe(cell),
                      concat(lead(no_numbers_), "; ", cure)});
}

std::deque<RowBlocks> RowCollector::finish(InputProblems& problems) && {
  flush(0);
  report_unreadable(problems);
  return std::move(groups_);
}

}  // namespace crowd
