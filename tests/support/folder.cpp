#include "support/folder.hpp"

#include <fstream>
#include <sstream>

#include "tables/table.hpp"

namespace shardgp::test {

namespace fs = std::filesystem;

void InFolder::SetUp() {
  std::string name = fs::temp_directory_path() / "shardgp-test-XXXXXX";
  ASSERT_NE(::mkdtemp(name.data()), nullptr);
  folder_ = name;
  before_ = fs::current_path();
  fs::current_path(folder_);
}

void InFolder::TearDown() {
  fs::current_path(before_);
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void write_text(const std::string& path, const std::string& text) {
  std::ofstream(path, std::ios::binary) << text;
}

void write_csv(const std::string& path, const std::string& header, const Matrix& rows) {
  std::string text = header + '\n';
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index c = 0; c < rows.cols(); ++c)
      text += fmt::format("{}{}", rows(i, c), c + 1 < rows.cols() ? ',' : '\n');
  }
  write_text(path, text);
}

std::map<std::string, std::string> contents_of(const std::string& folder) {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.path().filename().string().starts_with("process"))
      files[entry.path()] = entry.is_regular_file() ? read_text(entry.path()) : "";
  }
  return files;
}

Names drafts_in(const std::string& folder) {
  Names names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".draft") names.push_back(entry.path().filename());
  }
  return names;
}

Matrix read_table(const Names& paths, const Names& columns) {
  Reducer alone;
  Team team(alone);
  Table table(TableFiles{paths}, team);
  table.count_rows(team);
  std::vector<Field> fields;
  for (const std::string& name : columns.empty() ? table.names() : columns) {
    const auto column = find_name(table.names(), name, false);
    if (!column) fail(Fault::options, "no column {} among {}", name, join(table.names(), "|"));
    fields.push_back({*column, false});
  }
  Chunk chunk;
  LabelCodes words;
  table.read(0, table.rows(), fields, chunk, words);
  return (*chunk.cells).transpose();
}

::testing::AssertionResult mentions(const std::string& text, const Names& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return ::testing::AssertionFailure() << "'" << part << "' is not in: " << text;
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult is_refused(const std::function<void()>& action, Fault fault,
                                      const Names& parts) {
  try {
    action();
  } catch (const Error& error) {
    if (error.fault() != fault)
      return ::testing::AssertionFailure() << "another fault: " << error.what();
    return mentions(error.what(), parts);
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace shardgp::test
