// libFuzzer's entry to the parser that $SHARDGP_PARSER names. Refusing the input is no failure.
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdlib>

#include "core/errors.hpp"
#include "methods/choice.hpp"
#include "options/config_file.hpp"
#include "tables/table.hpp"
#include "train/options.hpp"

namespace shardgp {
namespace {

std::string file_holding(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    std::abort();
  return fmt::format("/proc/self/fd/{}", file);
}

// Returns `text` as one gzip member, since random bytes seldom have the right checksum.
std::string gzip_member(std::string text) {
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 1, Z_DEFAULT_STRATEGY) != Z_OK)
    std::abort();
  std::string packed(deflateBound(&stream, text.size()) + 64, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) std::abort();
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// The first four bytes choose the options, and whether the rest is compressed.
void parse_table(std::string_view bytes) {
  if (bytes.size() < 4) return;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  ReadOptions reading{
      .delimiter = std::array{'\0', ',', ';', ' '}[byte(0) % 4],
      .decimal = std::array{'\0', ',', '.'}[byte(0) / 4 % 3],
      .missing = byte(3) / 4 % 2 == 0 ? Names{} : Names{"a=MM", "y=-99", "column1=1", "--"},
      .comment = std::array<std::optional<char>, 4>{std::nullopt, '\0', '#', '@'}[byte(1) % 4],
      .skip_rows = byte(1) / 4 % 4,
      .skip_footer = byte(1) / 16 % 4,
      .encoding = std::array{"", "", "LATIN1", "UTF-16"}[byte(2) % 4],
      .date_format = std::array{"", "%d/%m/%Y", "%Y%m%d", "%Y-%j %H:%M%z"}[byte(2) / 4 % 4],
      .keeps_empty_rows = byte(1) >= 128};
  if (byte(0) >= 128) reading.header_line = byte(0) / 12 % 3;

  std::string text(bytes.substr(4));
  const std::size_t half = text.size() / 2;
  if (byte(3) % 4 >= 2) text = gzip_member(text.substr(0, half)) + gzip_member(text.substr(half));
  if (byte(3) % 4 == 3) text.resize(text.size() - byte(2) / 16);

  Reducer alone;
  Team team(alone);
  Table table(TableFiles{{file_holding(text)}, reading}, team);
  table.count_rows(team);
  std::vector<Field> fields;
  for (std::size_t c = 0; c < table.names().size(); ++c) {
    const bool time = table.content(c) == Content::times;
    fields.push_back({c, !time && table.content(c) != Content::numbers, true, time});
    if (byte(3) >= 128)
      fields.back() = {.column = c, .label = true, .gaps = true, .verbatim = byte(3) >= 192};
  }
  if (table.omissions().notices.size() > 1) std::abort();
  table.locate(table.rows() - 1);
  scan_share(table, fields, team, [](Chunk& rows, const LabelCodes& /*words*/) {
    if ((*rows.cells).array().isInf().any()) std::abort();
    return true;
  });
}

void parse_config(std::string_view bytes) {
  const OptionMap settings = read_config(file_holding(bytes), train_options());
  check_combination(read_train_options(settings));
  config_text(settings, train_options());
}

void parse_kernel(std::string_view bytes) {
  Design design = read_train_options({{"kernel", std::string(bytes)}}).model.design;
  complete_design(design, {"a", "b"}, 100);
}

}  // namespace
}  // namespace shardgp

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto parse = std::map<std::string, void (*)(std::string_view)>{
      {"table", shardgp::parse_table},
      {"config", shardgp::parse_config},
      {"kernel",
       shardgp::parse_kernel}}.at(std::getenv("SHARDGP_PARSER"));
  try {
    parse({data, size});
  } catch (const shardgp::Error& error) {
    if (error.fault() == shardgp::Fault::internal) throw;
  }
  return 0;
}
