#include "core/ingest/timestamp.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <string>

#include "core/base/text.h"
#include "core/ingest/key.h"

namespace crowd {
namespace {

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});
constexpr auto kFillers =
    std::to_array<std::string_view>({"t", "at", "of", "st", "nd", "rd", "th"});

struct Zone {
  std::string_view name;
  double hours;
};

// A name with several meanings, such as CST, shifts a whole column alike and so keeps its order.
constexpr auto kZones = std::to_array<Zone>(
    {{"z", 0},     {"utc", 0},  {"ut", 0},   {"gmt", 0},  {"est", -5}, {"edt", -4},  {"cst", -6},
     {"cdt", -5},  {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"akst", -9}, {"akdt", -8},
     {"hst", -10}, {"ast", -4}, {"adt", -3}, {"brt", -3}, {"wet", 0},  {"west", 1},  {"bst", 1},
     {"cet", 1},   {"cest", 2}, {"eet", 2},  {"eest", 3}, {"msk", 3},  {"sast", 2},  {"ist", 5.5},
     {"sgt", 8},   {"hkt", 8},  {"jst", 9},  {"kst", 9},  {"awst", 8}, {"aest", 10}, {"aedt", 11},
     {"nzst", 12}, {"nzdt", 13}});

// Reads the parts of a date and a time in whatever order they come.
class TimeText {
 public:
  explicit TimeText(std::string_view text) : rest_(trim(text)) {
    while (is_valid_ && !(rest_ = trim(rest_)).empty()) is_valid_ = read_part();
  }

  double seconds(DateOrder order) const {
    if (!is_valid_ || (count_ == 0 && !clock_)) return NAN;
    return (count_ == 0 && month_ == 0 ? 0 : date(order)) + clock_.value_or(0) - zone_;
  }

  DateOrder proven_order() const {
    if (!is_valid_ || count_ != 3 || month_ != 0 || numbers_[0].size() > 2)
      return DateOrder::unknown;
    if ((number(0) > 12) == (number(1) > 12)) return DateOrder::unknown;
    return number(0) > 12 ? DateOrder::day_first : DateOrder::month_first;
  }

 private:
  static constexpr std::string_view kDigits = "0123456789";

  bool read_part() {
    const char first = rest_.front();
    if (kDigits.find(first) != std::string_view::npos) return read_number();
    if (first == '(' && rest_.ends_with(')')) {  // JavaScript ends with the zone's long name.
      rest_ = {};
      return true;
    }
    if (clock_ && accept("+-")) return read_offset(first == '-' ? -1 : 1);
    return accept(",./-_") || read_word();
  }

  bool read_number() {
    const std::string_view run = digits(20);
    if (!clock_ && run.size() <= 2 && accept(":")) return read_clock(run, digits(2));
    if (!clock_ && count_ == 3 && run.size() == 6) {  // 20240131T093000
      clock_ = (3600 * value_of(run.substr(0, 2))) + (60 * value_of(run.substr(2, 2))) +
               value_of(run.substr(4));
      return true;
    }
    if (count_ == 0 && run.size() == 8) {
      numbers_ = {run.substr(0, 4), run.substr(4, 2), run.substr(6)};
      count_ = 3;
      return true;
    }
    if (count_ == 3 || run.size() == 3 || run.size() > 4) return false;
    numbers_[count_++] = run;
    accept("-");
    return true;
  }

  bool read_clock(std::string_view hours, std::string_view minutes) {
    double seconds = (3600 * value_of(hours)) + (60 * value_of(minutes));
    if (accept(":")) seconds += value_of(digits(2));
    if (accept(".,")) {
      const std::string_view fraction = digits(12);
      if (!fraction.empty()) seconds += value_of(fraction) / std::pow(10, fraction.size());
    }
    clock_ = seconds;
    return minutes.size() == 2 && !std::isnan(seconds);
  }

  bool read_offset(double sign) {
    double offset = 3600 * value_of(digits(2));
    accept(":");
    if (const std::string_view minutes = digits(2); !minutes.empty()) {
      offset += 60 * value_of(minutes);
    }
    zone_ = sign * offset;
    has_offset_ = true;
    return !std::isnan(offset);
  }

  bool read_word() {
    std::size_t length = 0;
    while (length < rest_.size() && (rest_[length] | 0x20) >= 'a' &&
           (rest_[length] | 0x20) <= 'z') {
      ++length;
    }
    const std::string word = ascii_lower(rest_.substr(0, length));
    rest_.remove_prefix(length);
    if (std::ranges::count(kFillers, word) > 0) return true;
    if (clock_ && (word == "am" || word == "pm" || word == "a" || word == "p")) {
      if (word.size() == 1 && accept(".")) accept("mM");
      constexpr double kNoon = 12 * 3600;
      clock_ = std::fmod(*clock_, kNoon) + (word.front() == 'p' ? kNoon : 0);
      return true;
    }
    for (const Zone& zone : kZones) {
      if (zone.name != word) continue;
      if (!has_offset_) zone_ = 3600 * zone.hours;
      return true;
    }
    const auto is_short_for = [&](std::string_view name) {
      return word.size() >= 3 && name.starts_with(word);
    };
    for (std::size_t at = 0; at < kMonths.size() && month_ == 0; ++at) {
      if (!is_short_for(kMonths[at])) continue;
      month_ = static_cast<int>(at + 1);
      accept("-");
      return true;
    }
    return std::ranges::any_of(kWeekdays, is_short_for);
  }

  double date(DateOrder order) const {
    if (count_ != (month_ != 0 ? 2U : 3U)) return NAN;
    const bool year_first = numbers_[0].size() == 4;
    if (month_ != 0)
      return year_first ? day_at(0, month_, number(1)) : day_at(1, month_, number(0));
    if (year_first) return day_at(0, number(1), number(2));
    if (order == DateOrder::unknown) order = proven_order();
    if (order == DateOrder::unknown && number(0) != number(1)) return NAN;
    return order == DateOrder::day_first ? day_at(2, number(1), number(0))
                                         : day_at(2, number(0), number(1));
  }

  double day_at(std::size_t year_place, int month, int day) const {
    int year = number(year_place);
    if (numbers_[year_place].size() == 1 || month > 12 || day > 31) return NAN;
    if (numbers_[year_place].size() == 2) year += year < 69 ? 2000 : 1900;  // As POSIX does.
    const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
    if (!date.ok()) return NAN;
    return 86400 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  }

  int number(std::size_t place) const { return static_cast<int>(value_of(numbers_[place])); }
  static double value_of(std::string_view run) {
    const auto whole = parse_integer(run);
    return whole ? static_cast<double>(*whole) : NAN;
  }

  std::string_view digits(std::size_t most) {
    const auto run = rest_.substr(0, std::min(most, rest_.find_first_not_of(kDigits)));
    rest_.remove_prefix(run.size());
    return run;
  }

  bool accept(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view rest_;
  bool is_valid_ = true;
  std::array<std::string_view, 3> numbers_;  // Those of the date.
  std::size_t count_ = 0;
  int month_ = 0;  // If it is given by name.
  std::optional<double> clock_;
  double zone_ = 0;
  bool has_offset_ = false;
};

}  // namespace

double time_of(const Value& value, DateOrder order) {
  if (is_blank(value)) return -HUGE_VAL;
  if (const Value number = number_of(value); !number.is_null()) return number.real();
  return value.is_text() ? TimeText(value.bytes()).seconds(order) : NAN;
}

DateOrder date_order_of(const Value& value) {
  return value.is_text() ? TimeText(value.bytes()).proven_order() : DateOrder::unknown;
}

}  // namespace crowd
