#pragma once

#include <string>
#include <vector>

#include "core/kinds/text/error_rates.h"

namespace crowd::text {

enum class Method : std::uint8_t { automatic, medoid, weighted_medoid, rover };

struct ItemText {
  OwnedValue text;  // NULL for an item with no answer.
  double support = 0;
  std::uint32_t agreeing = 0;
  bool is_composed = false;  // No worker wrote just these words.
};

struct TextFit {
  std::vector<ItemText> items;
  std::vector<std::vector<WordId>> words;  // By item.
  std::vector<double> weights;             // By worker.
  int rounds = 0;
  bool has_paraphrases = false;
};

// With fewer items, paraphrases are joined only where some answer joins them.
constexpr ItemId kFewItems = 10;

TextFit fit_texts(const Transcripts& transcripts, Method method, bool pins_gold, Runtime& runtime);

}  // namespace crowd::text
