#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <map>

#include "core/matrix.hpp"
#include "core/text.hpp"
#include "shardgp/error.hpp"

namespace shardgp::test {

/// A test that runs in an empty folder of its own.
class InFolder : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  std::filesystem::path before_;
  std::filesystem::path folder_;
};

std::string read_text(const std::string& path);
void write_text(const std::string& path, const std::string& text);
void write_csv(const std::string& path, const std::string& header, const Matrix& rows);
/// The bytes of every file under `folder`, by path, except the logs of the tests' own processes.
std::map<std::string, std::string> contents_of(const std::string& folder);
/// The names of the unfinished files in `folder`.
Names drafts_in(const std::string& folder);
/// Rows × columns, through the library's reader.
Matrix read_table(const Names& paths, const Names& columns = {});

::testing::AssertionResult mentions(const std::string& text, const Names& parts);
/// `action` throws an `Error` with this fault, whose message has all the `parts`.
::testing::AssertionResult is_refused(const std::function<void()>& action, Fault fault,
                                      const Names& parts);

}  // namespace shardgp::test
