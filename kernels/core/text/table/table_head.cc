#include "kernels/core/text/table/table_head.h"

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/core/text/scan/tokenizer.h"
#include "kernels/core/text/scan/unicode.h"
#include "kernels/core/text/table/cells.h"
#include "kernels/core/text/table/name_index.h"
#include "kernels/core/text/table/sample.h"

namespace tfext::text {
namespace {

// A sample has this many rows, or fewer if they are long.
constexpr size_t kSampleRows = 100;
constexpr size_t kLeastSampleRows = 8;
constexpr size_t kSampleBytes = size_t{256} << 10U;

std::string Shown(char delimiter) {
  return delimiter == '\t' ? "\"\\t\"" : Quoted({&delimiter, 1});
}

class HeadReader {
 public:
  HeadReader(const TableOptions& options, RowCutter* cutter) : options_(options), cutter_(*cutter) {
    for (const ColumnSpec& column : options.columns) {
      if (column.list_delimiter) inner_ += *column.list_delimiter;
      for (const CellSource& source : column.sources) {
        if (source.position == CellSource::kByName) wanted_.push_back(&source.name);
        least_width_ = std::max<size_t>(least_width_, source.position + 1);
      }
    }
    for (const auto& mark : {options.numbers.decimal, options.numbers.thousands}) {
      if (mark) inner_ += *mark;
    }
  }

  Status Read(TableHead* head) {
    const std::optional<char> declared = ReadPreamble();
    const char given = options_.delimiter.value_or(declared.value_or('\0'));
    for (const char delimiter : given != '\0' ? std::string(1, given) : ",\t;|") {
      samples_.push_back(TakeSample(delimiter));
    }
    if (too_long_) {
      return InvalidArgument("the first row is longer than ", cutter_.max_row_bytes(), " bytes");
    }
    TFEXT_RETURN_IF_ERROR(wanted_.empty() ? ChooseByWidth() : ChooseByNames());
    const Sample& sample = *chosen_;
    if (options_.finds_header) header_row_ = sample.CountTitles();
    head->dialect = sample.dialect;
    head->dialect.strip = options_.strip.value_or(sample.IsPadded(header_row_));
    head->has_row_names = options_.row_names.value_or(false);
    if (sample.rows.empty()) {
      // Rows of bare delimiters may still come.
      head->width =
          options_.header ? 0 : std::max(blank_width_[sample.dialect.delimiter], least_width_);
    } else if (options_.header || options_.finds_header) {
      head->names = sample.cells(header_row_);
      head->width = head->names.size();
      if (head->width == 0) return InvalidArgument("the header has a stray quote; see quote=");
      const Sample::Row& header = sample.rows[header_row_];
      cutter_.Pass(header.cut);
      if (options_.checks_utf8 && IsZeroed(header.text)) {
        return ZeroedRow(header.text).Within("line ", cutter_.line() - 1, " is the header, ");
      }
      FitRowsToHeader(head);
    } else {
      head->width = std::max<size_t>(sample.UsualWidth() - (head->has_row_names ? 1 : 0), 1);
    }
    if (head->width == 1 && samples_.size() > 1 && IsInner(head->dialect.delimiter)) {
      head->dialect.delimiter = Dialect::kNoDelimiter;
    }
    if (one_list_) {
      head->dialect.delimiter = Dialect::kNoDelimiter;
      head->width = 1;
    }
    cutter_.set_dialect(head->dialect);
    if (head->width == 0) {
      head->notice = "the file is empty: it has not even a header";
      return {};
    }
    TFEXT_RETURN_IF_ERROR(Locate(head));
    if (!options_.strip && !head->dialect.strip) head->notice = PaddingNotice(*head);
    return {};
  }

 private:
  // Whether the user has said that this stands within cells.
  bool IsInner(char delimiter) const { return inner_.find(delimiter) != std::string::npos; }

  // Passes the lines to skip, and Excel's "sep=;". Returns the delimiter that that declares.
  std::optional<char> ReadPreamble() {
    cutter_.set_dialect({});
    RowCutter::Row row;
    for (int64_t i = 0; i < options_.skip_lines && cutter_.Find(&row); ++i, row = {}) {
      cutter_.Pass(row);
    }
    if (!cutter_.Find(&row)) return std::nullopt;
    std::string_view text = row.text;
    if (StartsWith(text, "\"")) text.remove_prefix(1);
    if (text.size() < 5 || Folded(text.substr(0, 4)) != U"sep=") return std::nullopt;
    const char delimiter = text[4];
    if (std::isalnum(static_cast<uint8_t>(delimiter)) != 0 || delimiter == options_.quote ||
        text.find_first_not_of(std::string{delimiter, '"', ' '}, 5) != std::string_view::npos) {
      return std::nullopt;
    }
    cutter_.Pass(row);
    return delimiter;
  }

  Sample TakeSample(char delimiter) {
    Sample sample = {options_.DialectWith(delimiter), {}};
    cutter_.set_dialect(sample.dialect);
    RowCutter::Row row;
    while (sample.rows.size() < (row.next < kSampleBytes ? kSampleRows : kLeastSampleRows) &&
           row.next <= cutter_.max_row_bytes() && cutter_.Find(&row) && !row.too_long) {
      if (sample.dialect.IsComment(row.text)) continue;
      const size_t width = CellsOf(sample.dialect, row.text).size();
      if (HasNoContent(sample.dialect, row.text)) {
        blank_width_[delimiter] = std::max(blank_width_[delimiter], width);
      } else {
        sample.rows.push_back({row, std::string(row.text), width});
      }
    }
    too_long_ |= row.too_long && sample.rows.empty();
    return sample;
  }

  // Explains rows that are wider or narrower than their header, where the sample allows it.
  void FitRowsToHeader(TableHead* head) const {
    const Sample& sample = *chosen_;
    if (header_row_ + 1 == sample.rows.size() || head->has_row_names) return;
    const size_t usual = sample.UsualWidth(header_row_ + 1);
    if (sample.HasTrailingDelimiters(header_row_)) {
      head->spare_cells = usual - head->width;
      head->rows_have_spare_cells = true;
    } else if (usual >= least_width_ && usual < head->width &&
               std::all_of(
                   head->names.begin() + static_cast<ptrdiff_t>(usual), head->names.end(),
                   [](const std::string& name) { return Unpadded(name).empty(); })) {
      head->spare_cells = head->width - usual;
      head->names.resize(head->width = usual);
    } else if (!options_.row_names) {
      head->has_row_names = sample.HasRowNames(header_row_);
    }
  }

  // Spaces around some text may be meant, as RFC 4180 says, or be a slip that changes its hash.
  std::string PaddingNotice(const TableHead& head) const {
    for (size_t row = options_.header ? header_row_ + 1 : 0; row < chosen_->rows.size(); ++row) {
      const std::vector<std::string> kept = CellsOf(head.dialect, chosen_->rows[row].text);
      const std::vector<std::string> stripped = chosen_->cells(row);
      if (kept.size() != head.width || stripped.size() != head.width) continue;
      for (size_t i = 0; i < options_.columns.size(); ++i) {
        if (!options_.columns[i].keeps_spaces) continue;
        for (const size_t position : head.positions[i]) {
          if (kept[position] == stripped[position]) continue;
          return Cat("from here on, the spaces around text such as ", Quoted(kept[position]),
                     " are kept; settle it with strip=True or False");
        }
      }
    }
    return {};
  }

  Status Ambiguous(const Sample& one, const Sample& other) const {
    return InvalidArgument("line ", cutter_.line(), ": both ", Shown(one.dialect.delimiter),
                           " and ", Shown(other.dialect.delimiter),
                           " could be the delimiter; say which with delimiter=");
  }

  // Keeps the samples that pass a test, unless none does.
  template <typename Test>
  static void Prefer(std::vector<const Sample*>* samples, const Test& test) {
    const auto end = std::stable_partition(samples->begin(), samples->end(), test);
    if (end != samples->begin()) samples->erase(end, samples->end());
  }

  Status ChooseByWidth() {
    std::vector<const Sample*> fitting;
    for (const Sample& sample : samples_) {
      if (sample.UsualWidth() > 1) fitting.push_back(&sample);
    }
    chosen_ = &samples_[0];
    if (fitting.empty()) {
      // Under its own delimiter, a file of bare delimiters has no rows to sample.
      for (const Sample& sample : samples_) {
        if (sample.rows.empty() && !chosen_->rows.empty()) chosen_ = &sample;
      }
      return {};
    }
    Prefer(&fitting, [this](const Sample* each) { return each->UsualWidth() >= least_width_; });
    Prefer(&fitting, [this](const Sample* each) { return !IsInner(each->dialect.delimiter); });
    // One bad row must not hand the choice to a rival, so an irregular one has to be far off.
    Prefer(&fitting, [](const Sample* each) {
      const size_t usual = each->UsualWidth();
      const size_t odd = std::count_if(each->rows.begin(), each->rows.end(),
                                       [usual](const auto& row) { return row.width != usual; });
      return odd <= each->rows.size() / 10;
    });
    // Decimal commas are in every row but the header.
    if (options_.finds_header) {
      Prefer(&fitting, [](const Sample* each) { return each->rows[0].width > 1; });
    }
    if (fitting.size() > 1) return Ambiguous(*fitting[0], *fitting[1]);
    chosen_ = fitting[0];
    const auto& rows = chosen_->rows;
    if (samples_.size() == 1 || least_width_ > 1 || !IsInner(chosen_->dialect.delimiter) ||
        std::any_of(rows.begin(), rows.end(),
                    [](const auto& row) { return row.cut.has_quoted_cell; })) {
      return {};
    }
    // Only the first cell is wanted, and the delimiter may be the one within it.
    one_list_ = !chosen_->IsRegular();
    if (one_list_) return {};
    return InvalidArgument("line ", cutter_.line(), ": ", Shown(chosen_->dialect.delimiter),
                           " could stand between cells or within the only one; give it as"
                           " delimiter=, or give one that the file does not use");
  }

  Status ChooseByNames() {
    struct Match {
      const Sample* sample = nullptr;
      size_t row = 0;
      size_t names = 0;
    };
    std::vector<Match> whole;
    Match closest;
    for (size_t row = 0; row < kSampleRows; ++row) {
      for (const Sample& sample : samples_) {
        if (row >= sample.rows.size()) continue;
        const std::vector<std::string> cells = sample.cells(row);
        const NameIndex index(cells);
        const size_t names = std::count_if(wanted_.begin(), wanted_.end(), [&](const auto* name) {
          return !index.Find(*name).empty();
        });
        if (closest.sample == nullptr || names > closest.names ||
            (names == closest.names && row == closest.row &&
             cells.size() > closest.sample->rows[row].width)) {
          closest = {&sample, row, names};
        }
        if (names < wanted_.size()) continue;
        // A title of one word may be the only name wanted. The header has rows like it below.
        const bool heads =
            row + 1 == sample.rows.size() || sample.rows[row + 1].width == cells.size();
        if (cells.size() > 1 && (heads || closest.row == row))
          whole.push_back({&sample, row, names});
      }
      if (whole.size() > 1) return Ambiguous(*whole[0].sample, *whole[1].sample);
      if (!whole.empty()) closest = whole[0];
      if (!whole.empty()) break;
    }
    chosen_ = closest.sample != nullptr ? closest.sample : &samples_[0];
    header_row_ = closest.row;
    return {};
  }

  Status Locate(TableHead* head) const {
    if (head->width > kMaxColumns) {
      return InvalidArgument("the table has ", head->width, " columns, and the limit is ",
                             kMaxColumns);
    }
    if (head->width < least_width_) {
      return InvalidArgument("a source is column ", least_width_ - 1, ", but with the delimiter ",
                             Shown(chosen_->dialect.delimiter), " the table has only ", head->width,
                             " (columns count from 0)", DelimiterHint(0));
    }
    const auto unnamed = [this](const std::string& name) { return Unnamed(name); };
    return LocateColumns(options_, head, unnamed).Within("line ", cutter_.line() - 1, ": ");
  }

  const char* DelimiterHint(size_t row) const {
    const bool spaced = !options_.aligned && row < chosen_->rows.size() &&
                        chosen_->rows[row].width == 1 &&
                        Unpadded(chosen_->rows[row].text).find(' ') != std::string::npos;
    return spaced ? R"(; see delimiter=, such as "whitespace", and skip_lines=)"
                  : "; see delimiter= and skip_lines=";
  }

  Status Unnamed(const std::string& name) const {
    const std::string& text = chosen_->rows[header_row_].text;
    return InvalidArgument("no column is named ", Quoted(name), " in the header ",
                           Quoted(text, 300),
                           IsUtf8(text) ? DelimiterHint(header_row_)
                                        : ", which is not UTF-8; give the file's encoding=");
  }

  const TableOptions& options_;
  RowCutter& cutter_;
  std::vector<const std::string*> wanted_;
  size_t least_width_ = 1;
  std::string inner_;

  std::vector<Sample> samples_;
  std::map<char, size_t> blank_width_;
  bool too_long_ = false;
  const Sample* chosen_ = nullptr;
  size_t header_row_ = 0;
  bool one_list_ = false;
};

}  // namespace

Status LocateColumns(const TableOptions& options, TableHead* head,
                     const std::function<Status(const std::string& name)>& unnamed) {
  const NameIndex index(head->names);
  for (const ColumnSpec& column : options.columns) {
    std::vector<size_t>& positions = head->positions.emplace_back();
    for (const CellSource& source : column.sources) {
      if (source.position != CellSource::kByName) {
        positions.push_back(source.position);
        continue;
      }
      const std::vector<size_t> found = index.Find(source.name);
      if (found.empty()) return unnamed(source.name);
      if (found.size() > 1) {
        return InvalidArgument("columns ", found[0], " and ", found[1], " are both named ",
                               Quoted(source.name), "; give a position as the source");
      }
      positions.push_back(found[0]);
    }
  }
  return {};
}

Status ReadTableHead(const TableOptions& options, RowCutter* cutter, TableHead* head) {
  *head = {};
  return HeadReader(options, cutter).Read(head);
}

}  // namespace tfext::text
