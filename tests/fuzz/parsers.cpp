// libFuzzer's entry to the parser that $SHARDGP_PARSER names. Refusing the input is no failure.
#include <sys/mman.h>
#include <unistd.h>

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

// The first byte chooses the options.
void parse_table(std::string_view bytes) {
  if (bytes.empty()) return;
  const auto choice = static_cast<unsigned char>(bytes[0]);
  ReadOptions reading{.delimiter = std::array{'\0', ',', ';', ' '}[choice % 4],
                      .decimal = std::array{'\0', ',', '.'}[choice / 4 % 3]};
  if (choice >= 128) reading.header_line = choice / 12 % 3;

  Reducer alone;
  Team team(alone);
  Table table(TableFiles{{file_holding(bytes.substr(1))}, reading}, team);
  table.count_rows(team);
  std::vector<Field> fields;
  for (std::size_t c = 0; c < table.names().size(); ++c) {
    const bool time = table.content(c) == Content::times;
    fields.push_back({c, !time && table.content(c) != Content::numbers, true, time});
  }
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
  complete_design(design, {"a", "b"});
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
