#pragma once

#include <string>
#include <vector>

#include "files/file.hpp"

namespace shardgp {

struct IniEntry {
  std::string key;  ///< in lower case, with `_` replaced by `-`
  std::string value;
  std::string place;  ///< the location, for messages: "run.ini, line 3"
};

/// Reads a file of `key = value` lines, ignoring section headers. Outside quotes, `#` or `;` starts
/// a comment at the start of a line or after a space. Quotes around a whole value are removed.
std::vector<IniEntry> read_ini(const Path& path);

/// Returns a line that `read_ini` reads back as this key and value.
std::string ini_line(const std::string& key, const std::string& value);

}  // namespace shardgp
