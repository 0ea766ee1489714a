// crowd_majority(label [, options]): the most frequent label of a group or a window.

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/ingest/interner.h"
#include "core/kinds/classes/request.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/function.h"

namespace crowd {
namespace {

constexpr std::array kMajorityOptions = {choice_option("case", "", "fold|keep", "")};

class Tally {
 public:
  explicit Tally(std::nullptr_t /*shared*/) {}

  void add(Arguments arguments) { count(arguments, 1); }
  void remove(Arguments arguments) { count(arguments, -1); }

  void result(sqlite3_context* call) const {
    const Spelling* best = nullptr;
    for (const Spelling& spelling : spellings_) {
      if (spelling.rows > 0 && (best == nullptr || precedes(spelling, *best))) best = &spelling;
    }
    set_result(call, best != nullptr ? label_of(*best) : Value());
  }

 private:
  struct Spelling {
    std::uint32_t key;
    std::int64_t rows = 0;
  };

  Value label_of(const Spelling& spelling) const {
    return labels_.values()[&spelling - spellings_.data()];
  }

  bool precedes(const Spelling& left, const Spelling& right) const {
    if (left.key == right.key) {
      if (left.rows != right.rows) return left.rows > right.rows;
      return is_plainer_spelling(label_of(left), label_of(right));
    }
    if (votes_[left.key] != votes_[right.key]) return votes_[left.key] > votes_[right.key];
    return class_precedes(keys_.values()[left.key], keys_.values()[right.key]);
  }

  void count(Arguments arguments, int change) {
    if (arguments.size() > 1 && spellings_.empty()) {
      const Options given = parse_options(read_value(arguments[1]));
      rule_ = case_rule_named(given.resolve(kMajorityOptions, "crowd_majority").text("case"));
    }
    const Value label = read_value(arguments[0]);
    if (is_blank(label)) return;
    const std::uint32_t id = labels_.intern(label);
    if (id == spellings_.size()) spellings_.push_back({key_for(label)});
    spellings_[id].rows += change;
    votes_[spellings_[id].key] += change;
  }

  std::uint32_t key_for(const Value& label) {
    std::string scratch;
    const Value key = name_key_of(label, rule_, scratch);
    const std::uint32_t id = keys_.intern(key);
    if (id < votes_.size()) return id;
    votes_.push_back(0);
    if (rule_ != CaseRule::refuse) return id;
    const std::string folded = key.is_text() ? fold_case(key.bytes()) : "";
    const std::uint32_t twin = folded_.intern(key.is_text() ? Value(folded) : key);
    if (twin == id) return id;
    throw Error(concat("the labels ", describe(keys_.values()[twin]), " and ", describe(key),
                       " differ only in letter case; pass 'case=fold' as a second argument if ",
                       "they are one label, or 'case=keep' if they are two"));
  }

  CaseRule rule_ = CaseRule::refuse;
  Interner labels_, keys_, folded_;
  std::vector<Spelling> spellings_;
  std::vector<std::int64_t> votes_;
};

}  // namespace

void register_crowd_majority(const SharedConnection& connection) {
  for (const int arguments : {1, 2}) {
    register_aggregate<Tally>(connection->db, {"crowd_majority", arguments, kPure}, nullptr);
  }
}

}  // namespace crowd
