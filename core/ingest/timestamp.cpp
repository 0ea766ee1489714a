#include "core/ingest/timestamp.h"

#include <chrono>
#include <cmath>

#include "core/base/text.h"
#include "core/ingest/key.h"

namespace crowd {
namespace {

class IsoReader {
 public:
  explicit IsoReader(std::string_view text) : rest_(text) {}

  double read() {
    double seconds = 0;
    if (rest_.find(':') > 2) {
      seconds = date();
      if (rest_.empty()) return seconds;
      if (!accept("T ")) return NAN;
    }
    seconds += clock();
    rest_ = trim(rest_);
    if (rest_.empty() || rest_ == "Z" || rest_ == "UTC") return seconds;
    const double sign = rest_.front() == '-' ? -1 : 1;
    if (!accept("+-")) return NAN;
    double zone = 3600 * digits(2, 2);
    accept(":");
    if (!rest_.empty()) zone += 60 * digits(2, 2);
    return rest_.empty() ? seconds - (sign * zone) : NAN;
  }

 private:
  double date() {
    const double year = digits(4, 4);
    const double month = accept("-/") ? digits(1, 2) : NAN;
    const double day = accept("-/") ? digits(1, 2) : NAN;
    if (std::isnan(year + month + day)) return NAN;
    const std::chrono::year_month_day date =
        std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
    if (!date.ok()) return NAN;
    return 86400 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  }

  double clock() {
    double seconds = 3600 * digits(1, 2);
    seconds += accept(":") ? 60 * digits(2, 2) : NAN;
    if (accept(":")) seconds += digits(2, 2);
    if (!accept(".,")) return seconds;
    const std::size_t before = rest_.size();
    const double fraction = digits(1, 12);
    return seconds + (fraction / std::pow(10, before - rest_.size()));
  }

  double digits(std::size_t fewest, std::size_t most) {
    const auto run = rest_.substr(0, std::min(most, rest_.find_first_not_of("0123456789")));
    rest_.remove_prefix(run.size());
    return run.size() < fewest ? NAN : parse_real(run).value_or(NAN);
  }

  bool accept(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view rest_;
};

}  // namespace

double time_of(const Value& value) {
  if (is_blank(value)) return -HUGE_VAL;
  if (const Value number = number_of(value); !number.is_null()) return number.real();
  return value.is_text() ? IsoReader(trim(value.bytes())).read() : NAN;
}

}  // namespace crowd
