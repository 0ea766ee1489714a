#pragma once

#include <array>

#include "core/kinds/common/answers.h"

// The columns of a source of spans or boxes, and of its gold.
namespace crowd::marks {

template <class... Names>
constexpr std::array<std::string_view, sizeof...(Names)> synonyms(const Names&... names) {
  return {names...};
}

inline constexpr auto kTextNames =
    synonyms("task", "example", "record", "question", "doc", "document", "sentence");
inline constexpr auto kImageNames = synonyms("task", "example", "record", "question", "image",
                                             "img", "imagename", "file", "filename");
inline constexpr auto kStartNames =
    synonyms("begin", "startoffset", "startchar", "charstart", "startindex", "spanstart", "onset");
inline constexpr auto kEndNames =
    synonyms("stop", "endoffset", "endchar", "charend", "endindex", "spanend");
inline constexpr auto kXNames = synonyms("left", "x1", "bboxx");
inline constexpr auto kYNames = synonyms("top", "y1", "bboxy");
inline constexpr auto kWidthNames = synonyms("w", "bboxwidth");
inline constexpr auto kHeightNames = synonyms("h", "bboxheight");
inline constexpr auto kXMaxNames = synonyms("right", "x2");
inline constexpr auto kYMaxNames = synonyms("bottom", "y2");
inline constexpr auto kRotationNames = synonyms("angle");
inline constexpr auto kMarkLabelNames =
    synonyms("class", "category", "tag", "labels", "answer", "type", "entitytype", "classname",
             "categoryname", "labelname");

inline constexpr AnswerField kMarkLabelField{{"label", kMarkLabelNames},
                                             CellType::name,
                                             "The source's label column, if it has one",
                                             Presence::optional};

constexpr AnswerField optional_number(SourceColumn column, std::string_view description) {
  return {column, CellType::number, description, Presence::optional};
}

// Places in the lists below.
constexpr std::size_t kLow = 0;  // The start, or x and then y.
constexpr std::size_t kEnd = 1;
constexpr std::size_t kSize = 2;
constexpr std::size_t kBoxLabel = 4;
constexpr std::size_t kSpanLabel = 2;
constexpr std::size_t kCorner = 5;
constexpr std::size_t kHigh = 7;
constexpr std::size_t kRotation = 9;

inline constexpr auto kSpanFields = std::to_array<AnswerField>({
    {{"start", kStartNames}, CellType::number, "The column of a span's first position"},
    {{"end", kEndNames}, CellType::number, "The column of the position after its last"},
    kMarkLabelField,
});

inline constexpr auto kBoxFields = std::to_array<AnswerField>({
    optional_number({"x", kXNames}, "The column of a box's left edge"),
    optional_number({"y", kYNames}, "The column of its top edge"),
    optional_number({"width", kWidthNames}, "The column of its width"),
    optional_number({"height", kHeightNames}, "The column of its height"),
    kMarkLabelField,
    optional_number({"xmin", {}}, "In place of x"),
    optional_number({"ymin", {}}, "In place of y"),
    optional_number({"xmax", kXMaxNames}, "The column of its right edge, in place of width"),
    optional_number({"ymax", kYMaxNames}, "The column of its bottom edge, in place of height"),
    optional_number({"rotation", kRotationNames}, "A column of angles, which must all be 0"),
});

}  // namespace crowd::marks
