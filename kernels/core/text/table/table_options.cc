#include "kernels/core/text/table/table_options.h"

#include <algorithm>
#include <cctype>

namespace tfext::text {
namespace {

std::optional<char> ReadCharacter(Options& options, const char* name, const char* or_else = "") {
  if (options.Get(name).is_none()) return std::nullopt;
  const std::string text = options.Text(name);
  const auto byte = static_cast<uint8_t>(text[0]);
  if (text.size() != 1 || byte == 0 || byte >= 0x80 || byte == '\r' || byte == '\n') {
    options.Fail(name, " must be one ASCII character other than a line end or NUL", or_else,
                 ", got ", options.Get(name).Repr());
  }
  return text[0];
}

std::optional<char> ReadMark(Options& options, const char* name, const Options::Names& marks) {
  const std::optional<size_t> choice = options.OptionalChoice(name, marks);
  return choice ? std::optional(marks[*choice][0]) : std::nullopt;
}

bool ReadHeader(Options& options, const std::vector<ColumnSpec>& columns) {
  const std::string* name = nullptr;
  for (const ColumnSpec& column : columns) {
    for (const CellSource& source : column.sources) {
      if (name == nullptr && source.position == CellSource::kByName) name = &source.name;
    }
  }
  const Value& given = options.Get("header");
  const auto* header = given.As<bool>();
  if (header == nullptr) {
    // pandas's header=0 means that there is one, so a number is not taken for a flag.
    if (!given.is_none()) options.FailType("header", "True, False or None", given);
    return name != nullptr;
  }
  if (name != nullptr && !*header) {
    options.Fail("the column ", Quoted(*name),
                 " needs a header; without one, give positions as sources");
  }
  return *header;
}

}  // namespace

NumberStyle ReadNumberStyle(Options& options) {
  NumberStyle style = {ReadMark(options, "decimal", {".", ","}),
                       ReadMark(options, "thousands", {",", ".", " ", "'", "_"}),
                       options.Texts("missing")};
  if (style.thousands == style.decimal.value_or('.')) {
    options.Fail("thousands=", options.Get("thousands").Repr(),
                 " is the decimal mark; give the other as decimal=");
  }
  return style;
}

TableOptions::TableOptions(Options& options) {
  options.ForEach("columns", [this](Options& column) { columns.emplace_back(column); });
  if (columns.empty()) options.Fail("columns is empty");
  const auto* named = options.Get("delimiter").As<std::string>();
  aligned = named != nullptr && *named == "whitespace";
  delimiter = aligned ? ' ' : ReadCharacter(options, "delimiter", R"(, or "whitespace")");
  quote = ReadCharacter(options, "quote");
  const std::string delimiters = delimiter ? std::string(1, *delimiter) : ",\t;|";
  if (quote && (delimiters + " \t").find(*quote) != std::string::npos) {
    options.Fail("quote cannot be a blank or a delimiter, got ", options.Get("quote").Repr());
  }
  escape = ReadCharacter(options, "escape");
  // PostgreSQL calls a doubled quote an escaped one.
  if (escape == quote) escape.reset();
  if (escape &&
      (std::isalnum(*escape) != 0 || (delimiters + " \t").find(*escape) != std::string::npos)) {
    options.Fail("escape cannot be a letter, a digit, a blank or a delimiter, got ",
                 options.Get("escape").Repr());
  }
  if (!options.Get("comment").is_none()) {
    comment = options.Text("comment");
    const std::string special =
        delimiters + " \t\r\n" + quote.value_or('\0') + escape.value_or('\0');
    if (comment.empty() || comment.find_first_of(special) != std::string::npos) {
      options.Fail(
          "comment must be a mark such as '#', with no blank, quote, escape or possible"
          " delimiter, got ",
          options.Get("comment").Repr());
    }
  }
  row_names = options.OptionalFlag("row_names");
  strip = options.OptionalFlag("strip");
  if (const auto choice = options.OptionalChoice("blank_rows", {"keep", "skip"})) {
    keep_blank_rows = *choice == 0;
  }
  header = ReadHeader(options, columns);
  skip_lines = options.Integer("skip_lines", {0});
  numbers = ReadNumberStyle(options);
  checks_utf8 = options.Flag("check_utf8", true);
}

Dialect TableOptions::DialectWith(char delimiter) const {
  return {{delimiter, quote, strip.value_or(true), aligned, escape}, comment};
}

bool TableOptions::AcceptsEmptyRow() const {
  return std::none_of(columns.begin(), columns.end(),
                      [](const ColumnSpec& column) { return column.needs_value; });
}

}  // namespace tfext::text
