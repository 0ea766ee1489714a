// Options::parse: the one grammar of every relation, aggregate and model.

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/options.h"
#include "core/base/text.h"

namespace crowd {
namespace {

constexpr std::size_t kLongestOptions = std::size_t{64} * 1024;

void refuse_repeat(const Options& options, const std::string& name) {
  if (options.has(name)) throw Error(concat("option ", quote(name), " is given twice; keep one"));
}

class PairReader {
 public:
  explicit PairReader(std::string_view text) : rest_(text) {}

  Options read() {
    Options options;
    while (!at_end()) {
      if (accept(',')) continue;
      read_pair(options);
      if (!at_end() && !accept(',')) fail("expected a comma");
    }
    return options;
  }

 private:
  void read_pair(Options& options) {
    const std::string name = ascii_lower(word("=,"));
    if (name.empty()) fail("expected an option's name");
    if (!accept('=')) {
      if (options.has("method") || !options.entries().empty()) {
        throw Error(concat("option ", quote(name), " has no value; write name=value, and put a ",
                           "list in brackets, as in classes=[lo, mid, hi]"));
      }
      options.set("method", name);
      return;
    }
    refuse_repeat(options, name);
    if (!accept('[')) {
      options.set(name, word(","));
      return;
    }
    std::vector<std::string> values;
    while (!accept(']')) {
      if (at_end()) fail("a list lacks its closing ]");
      if (!values.empty() && !accept(',')) fail("expected a comma or ]");
      values.push_back(word(",]"));
    }
    options.set_list(name, std::move(values));
  }

  std::string word(std::string_view stops) {
    if (at_end()) return {};
    const char first = rest_.front();
    if (first == '\'' || first == '"' || first == '`') return quoted(first);
    const std::string_view bare = rest_.substr(0, rest_.find_first_of(stops));
    if (bare.find('=') != std::string_view::npos) {
      fail("separate options with commas, and quote a value that holds =");
    }
    rest_.remove_prefix(bare.size());
    return std::string(trim(bare));
  }

  std::string quoted(char mark) {
    std::string out;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      const bool at_mark = rest_[at] == mark;
      if (at_mark) ++at;  // A doubled mark stands for itself.
      if (at_mark && (at == rest_.size() || rest_[at] != mark)) {
        rest_.remove_prefix(at);
        return out;
      }
      out += rest_[at];
    }
    fail("a quote is not closed");
  }

  bool at_end() {
    rest_ = trim(rest_);
    return rest_.empty();
  }

  bool accept(char wanted) {
    if (at_end() || rest_.front() != wanted) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(concat("cannot read the options at ", rest_.empty() ? "their end" : quote(rest_),
                       ": ", cause, ". Options look like 'method=majority, classes=[lo, hi]'"));
  }

  std::string_view rest_;
};

// Events rather than a document: nothing recurses, and no destructor allocates.
class JsonReader {
 public:
  using Json = nlohmann::json;

  Options read(std::string_view text) {
    Json::sax_parse(text, this);
    return std::move(options_);
  }

  bool null() const { return !in_list_ || nested(); }
  bool boolean(bool value) { return add(value ? "true" : "false"); }
  bool number_integer(Json::number_integer_t value) { return add(concat(value)); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(concat(value)); }
  bool number_float(Json::number_float_t value, const std::string& /*text*/) {
    return add(concat(value));
  }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& /*value*/) const { return nested(); }
  bool start_object(std::size_t /*size*/) { return !std::exchange(in_object_, true) || nested(); }
  static bool end_object() { return true; }
  bool start_array(std::size_t /*size*/) { return !std::exchange(in_list_, true) || nested(); }
  bool end_array() {
    options_.set_list(name_, std::exchange(list_, {}));
    in_list_ = false;
    return true;
  }
  bool key(const std::string& name) {
    name_ = ascii_lower(name);
    refuse_repeat(options_, name_);
    return true;
  }
  static bool parse_error(std::size_t position, const std::string& token,
                          const Json::exception& /*error*/) {
    throw Error(concat("the options start with { but are not valid JSON at byte ", position, " (",
                       quote(token), "); write {\"method\": \"majority\"} or method=majority"));
  }

 private:
  bool add(const std::string& value) {
    if (in_list_) {
      list_.push_back(value);
    } else {
      options_.set(name_, value);
    }
    return true;
  }

  bool nested() const {
    throw Error(concat("option ", quote(name_), " must be a number, text or a flat list of those"));
  }

  Options options_;
  std::string name_;
  std::vector<std::string> list_;
  bool in_object_ = false;
  bool in_list_ = false;
};

}  // namespace

Options Options::parse(std::string_view text) {
  if (text.size() > kLongestOptions) {
    throw Error(concat("the options are ", text.size(), " bytes long, over the limit of 64 KiB; ",
                       "filter with a view rather than with a long list"),
                ErrorCode::over_limit);
  }
  text = trim(text);
  return text.starts_with('{') ? JsonReader().read(text) : PairReader(text).read();
}

}  // namespace crowd
