// columns.Timestamp.

#include "kernels/core/text/columns/column.h"
#include "kernels/core/text/columns/scalar_reader.h"
#include "kernels/core/text/columns/time_cells.h"

namespace tfext::text {
namespace {

constexpr int64_t kNanosecondsInSecond = 1'000'000'000;

Status NoTime(std::string_view cell, const std::optional<TimeFormat>& format) {
  if (format) {
    return InvalidArgument(
        Quoted(cell), " is not a time in format=", Quoted(format->text()),
        format->text().find("%Z") != std::string::npos ? ", where %Z is UTC, GMT or Z" : "");
  }
  double number = 0;
  const char* hint = "; say how it is written with format=, such as '%d/%m/%Y %H:%M'";
  if (ParseNumber(cell, &number) == NumberError::kNone) {
    hint = "; read a count since 1970 as a Number with dtype='int64', or see format=";
  } else if (cell.find_first_of("0123456789") == std::string_view::npos) {
    hint = "; if it stands for no value, list it in missing=";
  }
  return InvalidArgument(Quoted(cell), " is not a time in ISO 8601, such as 2026-03-04 05:06:07",
                         hint);
}

}  // namespace

void TimestampColumn(Options& options, ColumnSpec* column) {
  std::optional<TimeFormat> format;
  if (!options.Get("format").is_none())
    options.Check(format.emplace(options.Text("format")).Check());
  constexpr int64_t kInSecond[] = {1, 1'000, 1'000'000, kNanosecondsInSecond};
  const int64_t units = kInSecond[options.Choice("unit", {"s", "ms", "us", "ns"})];
  const auto read_cell = [format, units](std::string_view cell, int64_t* value) {
    const std::optional<Instant> time = format ? format->Read(cell) : ReadIsoTime(cell);
    if (!time) return NoTime(cell, format);
    const __int128_t count =
        __int128_t{time->seconds} * units + time->nanoseconds * units / kNanosecondsInSecond;
    *value = static_cast<int64_t>(count);
    if (*value == count) return Status();
    return InvalidArgument(Quoted(cell), R"( overflows int64 with unit="ns"; give a larger unit)");
  };
  column->output.type = batch::Type::kInt64;
  ReadScalarsWith(options.OptionalInteger("default", {INT64_MIN}), column, read_cell);
}

}  // namespace tfext::text
