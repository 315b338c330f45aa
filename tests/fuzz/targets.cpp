#include "fuzz/targets.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zip.h>

#include <map>

#include "base/parallel.h"
#include "base/strings.h"
#include "containers/open.h"
#include "documents/homework.h"
#include "families/options.h"
#include "files/records.h"
#include "files/source.h"
#include "formats/checkpoint.h"
#include "formats/model_file.h"
#include "formats/packed.h"
#include "formats/safetensors.h"
#include "libsvm/ranges.h"
#include "sheet/layout.h"
#include "workflow/reading.h"
#include "xlsx/reader.h"

namespace workings::fuzz {
namespace {

constexpr size_t widest = 5000;  // a wider model is valid, and only slow

// A path that reads as these bytes.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) {
    if (write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes)) std::abort();
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = memfd_create("fuzz", 0);
};

// A data file of whichever format the bytes have.
void try_data(std::string_view bytes) {
  const MemoryFile file(bytes);
  const ReadOptions options{.open_container = open_container};
  const Table table = read_table(file.path(), options);
  if (table.has_images()) return;
  Notes notes;
  const TrainOptions training =
      parse_options({{"model", bytes.size() % 2 == 0 ? "mlp" : "kmeans"}});
  const Schema schema = make_training_set(table, training, nullptr, notes).schema;
  TableReader reader(file.path(), read_options_for(schema, options));
  while (const Table* block = reader.next(3))
    encode(schema, *block, match_columns(schema, *block), notes);
}

// The quick ways to split a line and to read a number, against the general ones. No table that the
// fuzzer makes is long enough to reach the second.
void try_shortcuts(std::string_view bytes) {
  const std::string line(bytes.substr(0, bytes.find_first_of("\"\r\n")));
  RecordParser quick(';');
  RecordParser general(';');
  quick.feed(line);
  general.feed(line + ";\"\"");
  if (!std::ranges::equal(quick.fields(), general.fields().first(general.fields().size() - 1)))
    std::abort();
  for (const std::string_view field : quick.fields()) {
    for (const Decimal decimal : {Decimal::point, Decimal::comma}) {
      Column column("", false, {decimal});
      column.limit_dictionary(1);
      for (const char* number : {"1", "2"}) column.add(number);
      column.add(field);
      const CellValue value = column.value(2);
      if (value.kind == CellKind::number && value.number != read_cell(field, {decimal}).number)
        std::abort();
    }
  }
}

// A zip file's sums would stop every change at the door. So the bytes are its parts' names and
// contents, with a zero after each.
std::string zipped(std::string_view bytes) {
  const std::vector<std::string> pieces = split(bytes, '\0');
  zip_source_t* buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_t* zip = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
  zip_source_keep(buffer);
  for (size_t i = 1; i < pieces.size(); i += 2) {
    zip_source_t* part = zip_source_buffer(zip, pieces[i].data(), pieces[i].size(), 0);
    const zip_int64_t index = zip_file_add(zip, pieces[i - 1].c_str(), part, 0);
    index < 0 ? zip_source_free(part) : void(zip_set_file_compression(zip, index, ZIP_CM_STORE, 0));
  }
  if (zip_close(zip) != 0) zip_discard(zip);
  std::string file(2 * bytes.size() + 200 * pieces.size(), '\0');
  const bool is_open = zip_source_open(buffer) == 0;
  file.resize(is_open ? zip_source_read(buffer, file.data(), file.size()) : 0);
  zip_source_free(buffer);
  return file;
}

void try_workbook(std::string_view bytes) {
  const std::string file = bytes.starts_with("PK") ? std::string(bytes) : zipped(bytes);
  if (file.find(".npy") != std::string::npos || Workbook(file, "w").names.empty())
    return try_data(file);
  mark_file(MemoryFile(file).path());
}

void use_model(const Pipeline& pipeline) {
  const Schema& schema = pipeline.schema;
  if (schema.width() > widest) return;
  const std::string saved = write_model(pipeline, ModelFormat::safetensors);
  try {
    if (write_model(read_model(saved, "m"), ModelFormat::safetensors) != saved) std::abort();
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
  Table table{.rows = 1};
  table.add_columns(
      std::vector<std::string>(schema.numbered ? schema.width() : schema.inputs.size()));
  ColumnMatch match;
  for (Column& column : table.columns) {
    column.add("1");
    match.inputs.push_back(match.inputs.size());
  }
  Notes notes;
  format_prediction(
      schema.target,
      predict_rows(pipeline, table, encode(schema, table, match, notes), {0}).values[0]);
}

// JSON or LIBSVM's text.
void try_model(std::string_view bytes) { use_model(read_model(bytes, "m")); }

// With its checksum made right again.
void try_safetensors(std::string_view bytes) {
  if (!looks_like_safetensors(bytes)) throw damaged_model("m");
  Safetensors content = read_safetensors(bytes, "m");
  const std::string forged =
      write_packed({parse_json(content.metadata["document"], "m"), std::move(content.tensors)});
  const Pipeline pipeline = read_model(forged, "m");
  use_model(pipeline);
  if (pipeline.training) parse_options(pipeline.training->options);
  if (forged.find("checkpoint") != std::string::npos) read_checkpoint(forged, "m");
}

void try_lesson(std::string_view bytes) {
  const Json document = parse_json(bytes, "l");
  const Worksheet sheet = work_out({document, "l"});
  for (const Section& section : sheet.sections) lay_out(sheet, section);
}

void try_ranges(std::string_view bytes) {
  cli::libsvm::format_ranges(cli::libsvm::read_ranges(MemoryFile(bytes).path()));
}

}  // namespace

bool run_target(std::string_view name, std::string_view bytes) try {
  // Those that share a function differ in their seeds.
  static const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"table", try_data},
      {"shortcuts", try_shortcuts},
      {"libsvm-data", try_data},
      {"array", try_data},
      {"arff", try_data},
      {"json-rows", try_data},
      {"xls", try_data},
      {"workbook", try_workbook},
      {"json-model", try_model},
      {"libsvm-model", try_model},
      {"safetensors", try_safetensors},
      {"lesson", try_lesson},
      {"ranges", try_ranges}};
  with_threads(1, [&] { targets.at(name)(bytes); });
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace workings::fuzz
